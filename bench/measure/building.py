"""The first instrumented build, on a project of many files."""

import shutil
import time

from .lab import ROOT, Lab, remove, report, run

COPIES = 14  # of zlib's 15 files
FLAGS = "-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"


def first_build(lab: Lab) -> None:
    zlib = lab.zlib()
    libraries = ""
    for number in range(COPIES):
        copy = shutil.copytree(zlib, lab.folder / f"zlib-{number}")
        sources = " ".join(f'"{file}"' for file in sorted(copy.glob("*.c"))
                           if file.stem not in ("example", "minigzip", "inflate_fuzz"))
        libraries += (f"add_library(z{number} {sources})\n"
                      f'target_include_directories(z{number} PUBLIC "{copy}")\n'
                      f"target_compile_definitions(z{number} PRIVATE HAVE_UNISTD_H)\n")
    names = " ".join(f"z{number}" for number in range(COPIES))
    harness = ROOT / "harnesses" / "zlib" / "inflate_fuzz.c"
    ours = lab.project("first-build", f'{libraries}add_fuzz_target(t SOURCES "{harness}" LIBRARIES {names})')
    by_hand = lab.write_project("by-hand", f'{libraries}add_executable(t "{harness}")\n'
                                f"target_link_libraries(t {names} -fsanitize=fuzzer)", fuzzkeep=False)

    def instrumented() -> float:
        remove(*(ours.build / "_fuzzkeep" / part for part in ("libfuzzer", "tools", "cache")))
        start = time.monotonic()
        run(ours.fuzzkeep("run", "--time=10x", "--jobs=1"))  # too few to find the bug in zlib
        return time.monotonic() - start

    def hand_made() -> float:
        remove(by_hand.build)
        start = time.monotonic()
        run(by_hand.configure_command("-DCMAKE_C_COMPILER=clang", f"-DCMAKE_C_FLAGS={FLAGS}"))
        run(["cmake", "--build", by_hand.build])
        return time.monotonic() - start

    mine, theirs = lab.medians(instrumented, hand_made)
    files = len(list((ours.build / "_fuzzkeep" / "libfuzzer" / "CMakeFiles").glob("*.dir/**/*.o")))
    report(f"The first instrumented build, {files} files", f"{mine:.1f} s",
           f"clang by hand: {theirs:.1f} s", mine / theirs)
