"""CMake and CTest with many files and many targets."""

from pathlib import Path

from .lab import EXAMPLES, ROOT, Command, Lab, Project, remove, report, run, timed

SOURCES = f'"{EXAMPLES}/pair_fuzz.c" "{EXAMPLES}/pair_fixed.c"'
READER = ROOT / "bench" / "loop" / "reader.c"


def corpus(lab: Lab, count: int) -> Path:
    folder = lab.folder / f"corpus-{count}"
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:040x}").write_text(f"name:{number}")
    return folder


def with_fuzzkeep(lab: Lab, folder: Path, keywords: str = "") -> Project:
    return lab.project(f"ours-{folder.name}{keywords}",
                       f'add_fuzz_target(t SOURCES {SOURCES} CORPUS "{folder}" {keywords})')


def with_add_test(lab: Lab, folder: Path) -> Project:
    """The list has no properties, which is the cheapest that CTest can be given."""
    project = lab.project(f"bare-{folder.name}", f'add_executable(reader "{READER}")', fuzzkeep=False)
    (project.build / "CTestTestfile.cmake").write_text("".join(
        f'add_test(t/{file.name} "{project.build}/reader" "{file}")\n' for file in folder.iterdir()))
    return project


def ctest(project: Project, option: str) -> Command:
    return ["ctest", "--test-dir", project.build, option]


def listing(lab: Lab) -> None:
    folder = corpus(lab, 20_000)
    large, bare = with_fuzzkeep(lab, folder), with_add_test(lab, folder)
    small = with_fuzzkeep(lab, corpus(lab, 2_000))
    assert "Total Tests: 20001" in run(ctest(large, "-N"))
    mine, theirs, tenth = lab.medians(lambda: timed(ctest(large, "-N")), lambda: timed(ctest(bare, "-N")),
                                      lambda: timed(ctest(small, "-N")))
    report("`ctest -N` on 20,000 files", f"{mine:.2f} s", f"bare `add_test`: {theirs:.2f} s",
           mine / theirs)
    report("The same against 2,000 files", f"{mine:.2f} s", f"2,000 files: {tenth:.3f} s",
           mine / tenth)


def replaying(lab: Lab) -> None:
    folder = corpus(lab, 5_000)
    each, batch = with_fuzzkeep(lab, folder), with_fuzzkeep(lab, folder, "BATCH")
    bare = with_add_test(lab, folder)
    mine, theirs, batched = lab.medians(lambda: timed(ctest(each, "-j2")), lambda: timed(ctest(bare, "-j2")),
                                        lambda: timed(ctest(batch, "-j2")))
    report("`ctest -j2` on 5,000 files, a case each", f"{mine:.1f} s",
           f"bare `add_test`: {theirs:.1f} s", mine / theirs)
    report("The same corpus with `BATCH`", f"{batched:.2f} s", f"a case each: {mine:.1f} s",
           batched / mine)


def configuring(lab: Lab) -> None:
    ours = lab.write_project("ours-100", "\n".join(
        f"add_fuzz_target(t{number} SOURCES {SOURCES})" for number in range(100)))
    bare = lab.write_project("bare-100", "\n".join(
        f"add_executable(t{number} {SOURCES})" for number in range(100)), fuzzkeep=False)

    def configure(project: Project) -> float:
        remove(project.build)
        return timed(project.configure_command())

    mine, theirs = lab.medians(lambda: configure(ours), lambda: configure(bare), factor=3)
    report("Configuring 100 fuzz targets", f"{mine:.2f} s", f"100 `add_executable`: {theirs:.2f} s",
           mine / theirs)
