"""Runs one contender on one real library, on one core, and counts what it found."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Optional

from .lab import ROOT, Command, Lab, Project, remove, run
from .libraries import Library, write_seeds

OURS = "fuzzkeep"
INJECTING = "injecting"  # ours with INJECT
BASELINE = "baseline"  # an earlier FuzzKeep
SANITIZED = "sanitized"  # libFuzzer
PLAIN = "libfuzzer"  # without sanitizers
AFL = "aflplusplus"  # with CmpLog
CONTENDERS = (OURS, BASELINE, SANITIZED, PLAIN, AFL)

SANITIZERS = ["-O1", "-fsanitize=fuzzer,address,undefined,float-cast-overflow",
              "-fno-sanitize=object-size,function", "-fno-sanitize-recover=all"]
AFL_FUZZ = ["env", "AFL_NO_UI=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
            "afl-fuzz"]
RAW_REPORTS = {"ASAN_OPTIONS": "symbolize=0", "UBSAN_OPTIONS": "symbolize=0:report_error_type=1"}


@dataclass(frozen=True)
class Trial:
    edges: list[int]  # after each second
    bugs: int
    known_share: float  # of the workers' time; FuzzKeep only


def build(lab: Lab, library: Library, name: str, compiler: str, flags: list[str]) -> Path:
    binary = lab.folder / "binaries" / f"{library.name}-{name}"
    if not binary.exists():
        binary.parent.mkdir(exist_ok=True)
        code = library.code(lab)
        plus = ["++", "-std=gnu++17"] if library.harness.suffix == ".cpp" else ["", "-std=gnu11"]
        run(["env", *["AFL_LLVM_CMPLOG=1"] * (name == "cmplog"), compiler + plus[0], plus[1], "-g", "-w", *flags,
             *code.flags, library.harness, *code.sources, "-lm", "-lz", "-o", binary], cwd=lab.folder)
    return binary


def counter(lab: Lab, library: Library) -> Path:
    driver = lab.folder / f"count-{library.name}.o"
    run(["clang", "-O2", "-c", ROOT / "bench" / "real" / "count.c", "-o", driver])
    return build(lab, library, "count", "clang", ["-O1", "-fsanitize-coverage=trace-pc-guard", str(driver)])


@cache
def own_project(lab: Lab, library: Library, contender: str = OURS) -> Project:
    """A run with an endless budget makes every instrumented build, before any clock starts."""
    code = library.code(lab)
    sources = " ".join(f'"{lab.folder / source}"' for source in (str(library.harness), *code.sources))
    flags = " ".join(f"-I{lab.folder / flag[2:]}" if flag.startswith("-I") else flag for flag in code.flags)
    real = ROOT / "bench" / "real"
    project = (lab if contender == OURS else lab.at_baseline).project(library.name, f"""enable_language(CXX)
        set(CMAKE_CXX_STANDARD 17)
        add_library(code STATIC {sources})
        target_compile_options(code PRIVATE -w -DLLVMFuzzerTestOneInput=library_input {flags})
        target_link_libraries(code PUBLIC m z)
        add_fuzz_target(t SOURCES "{real}/plain.c" LIBRARIES code)
        add_fuzz_target(mutator SOURCES "{real}/plain.c" "{real}/mutator.c" LIBRARIES code)
        add_fuzz_target(property SOURCES "{real}/property.c" PROPERTY takes_any_bytes LIBRARIES code)""")
    project.forget("t")
    for flavor in ("fast", "aflplusplus"):  # a tree that exists is used without waiting
        (project.build / "_fuzzkeep" / flavor).mkdir(exist_ok=True)
    with subprocess.Popen(project.fuzzkeep("run", "t", "--time=forever", "--keep-going", "--minimize-time=0",
                                           "--jobs=1"), stdout=subprocess.DEVNULL) as warming:
        while warming.poll() is None and not list(project.build.glob("_fuzzkeep/aflplusplus/*.held-by-*")):
            time.sleep(0.05)
        warming.send_signal(signal.SIGINT)
    return project


def command(lab: Lab, library: Library, contender: str, folder: Path) -> tuple[Command, list[Path]]:
    """Also returns the folders in which the contender keeps inputs. The last has those that fail."""
    if contender in (OURS, INJECTING, BASELINE):
        project = own_project(lab, library, BASELINE if contender == BASELINE else OURS)
        options = ["--keep-going", "--minimize-time=0", *["--inject=allocation,io"] * (contender == INJECTING)]
        if contender == INJECTING:  # makes that build
            subprocess.run(project.fuzzkeep("run", "t", "--time=1x", *options), stdout=subprocess.DEVNULL, check=False)
        project.forget("t")
        kept = [project.build / "_fuzzkeep" / "cache" / "t", project.source / "corpus" / "t"]
        shutil.copytree(folder / "corpus", kept[1])
        return project.fuzzkeep("run", "t", f"--time={lab.seconds}", *options, "--json", folder / "report.json"), kept
    if contender == AFL:
        plain, logging = (build(lab, library, name, "afl-clang-fast", ["-O2", "-fsanitize=fuzzer"])
                          for name in ("afl", "cmplog"))
        return ([*AFL_FUZZ, "-i", "corpus", "-o", "out", "-c", logging, plain],
                [folder / "out" / "default" / "queue", folder / "out" / "default" / "crashes"])
    binary = (build(lab, library, "sanitized", "clang", SANITIZERS) if contender == SANITIZED else
              build(lab, library, "plain", "clang", ["-O2", "-fsanitize=fuzzer"]))
    (folder / "failures").mkdir()
    return [binary, "-timeout=10", "-artifact_prefix=failures/", "corpus"], [folder / "corpus", folder / "failures"]


def collect(kept: list[Path], into: Path, seen: dict[str, int], second: int) -> None:
    """An engine deletes inputs that it has bettered, so each is linked when it first shows."""
    for folder in filter(Path.exists, kept):
        for entry in os.scandir(folder):
            if entry.name not in seen and entry.name[0] != "." and entry.is_file():
                try:
                    os.link(entry.path, into / entry.name)
                    seen[entry.name] = second
                except FileNotFoundError:
                    pass


def count_bugs(lab: Lab, library: Library, failures: Path) -> int:
    """Two reports are one bug if they have one kind and place. Limits on time and memory do not count."""
    binary = build(lab, library, "sanitized", "clang", SANITIZERS)

    def summary(file: Path, options: dict[str, str]) -> Optional[str]:
        output = subprocess.run([binary, "-timeout=2", f"-artifact_prefix={lab.folder}/binaries/", file],
                                env={**os.environ, **options, "DEBUGINFOD_URLS": ""}, cwd=failures,
                                capture_output=True, text=True, errors="replace", check=False).stderr
        kind = re.search(r"SUMMARY: (\w+: [\d\w-]+)", output)
        if kind is None or re.search("timeout|out-of-memory|allocation-size", kind[1]):
            return None
        if "stack-overflow" in kind[1]:
            return kind[1]
        places = re.findall(r"(\S+:\d+):\d+: runtime error|#\d+ \S+ +(?:in .* (/\S+:\d+)|\((\S+)\))", output)
        own = [place for place in map("".join, places) if not re.search("/libc|/include/c|/nptl/|/stdlib/", place)]
        return re.sub(r": \d+", ": leak", kind[1]) + str(own[:6 if options else 1])

    examples = {summary(file, RAW_REPORTS): file for file in failures.glob("*-*")}
    return len({summary(file, {}) for raw, file in examples.items() if raw is not None} - {None})


def trial(lab: Lab, library: Library, contender: str, *cores: int) -> Trial:
    folder = lab.folder / f"trial-{cores[0]}"
    remove(folder)
    write_seeds(library.read_seeds(lab), folder / "corpus")
    (folder / "seen").mkdir()
    words, kept = command(lab, library, contender, folder)
    seen: dict[str, int] = {}
    collect([folder / "corpus"], folder / "seen", seen, 1)

    def start() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(["taskset", "-c", ",".join(map(str, cores)), *words], cwd=folder, stdout=log, stderr=log,
                                env={**os.environ, **RAW_REPORTS} if contender == SANITIZED else None)

    with open(folder / "log" if contender == OURS else os.devnull, "wb") as log:
        began = time.monotonic()
        process = start()
        for second in range(1, lab.seconds + 1):
            while time.monotonic() < began + second:
                time.sleep(0.01)
                if process.poll() is not None and contender in (SANITIZED, PLAIN):
                    process = start()
            collect(kept, folder / "seen", seen, second)
        failures = folder / "failing"
        failures.mkdir()
        collect(kept[-1:], failures, {}, 0)
        process.send_signal(signal.SIGINT if contender not in (SANITIZED, PLAIN) else signal.SIGKILL)
        process.wait()

    names = sorted(seen, key=seen.__getitem__)
    counts = subprocess.run([counter(lab, library)], input="\n".join(names) + "\n", cwd=folder / "seen", text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout.split()
    reached = {seen[name]: int(count) for name, count in zip(names, counts)}
    edges = [max(count for at, count in reached.items() if at <= second) for second in range(1, lab.seconds + 1)]
    target = json.loads((folder / "report.json").read_text())["targets"][0] if contender == OURS else {}
    return Trial(edges, count_bugs(lab, library, failures) if contender in (OURS, BASELINE, SANITIZED) else 0,
                 target.get("known_ms", 0) / max(target.get("worker_ms", 0), 1))
