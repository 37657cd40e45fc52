"""Time to a bug over the suite in bench/subjects, and zlib 1.2.12."""

import gzip
import os
import shutil
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

from .lab import ROOT, Lab, Project, remove, report
from .libraries import write_seeds

JOBS = min(len(os.sched_getaffinity(0)), 8)


def seeds_of(lab: Lab, name: str) -> list[bytes]:
    if name == "zlib_1_2_12":
        return [gzip.compress(b"An ordinary file, with nothing odd.", mtime=0)]
    return [file.read_bytes() for file in lab.subjects.glob(f"{name}.seed")]


def ours(lab: Lab, project: Project, name: str) -> float:
    """From the command's start until the failure is confirmed and saved."""
    project.forget(name)
    write_seeds(seeds_of(lab, name), project.source / "corpus" / name)
    start = time.monotonic()
    code = subprocess.run(project.fuzzkeep("run", name, f"--time={lab.cap}", "--minimize-time=0"),
                          stdout=subprocess.DEVNULL, check=False).returncode
    assert code == 0 or Path(project.last_target()["findings"][0]["file"]).match("crash-*")
    return min(time.monotonic() - start, lab.cap) if code == 1 else lab.cap


def bare(lab: Lab, project: Project, name: str) -> float:
    """One process for each core on one corpus folder, until the first has reported a failure."""
    folder = project.source / "bare"
    remove(folder)
    write_seeds(seeds_of(lab, name), folder / "corpus")
    start = time.monotonic()
    workers = [subprocess.Popen([project.stock_binary(name), "corpus"], cwd=folder,
                                stderr=subprocess.DEVNULL) for _ in range(JOBS)]
    while time.monotonic() - start < lab.cap and all(worker.poll() is None for worker in workers):
        time.sleep(0.005)
    seconds = min(time.monotonic() - start, lab.cap)
    for worker in workers:
        worker.kill()
        worker.wait()
    assert seconds == lab.cap or any(folder.glob("crash-*"))
    return seconds


def subjects_project(lab: Lab) -> Project:
    shutil.copy(ROOT / "harnesses" / "zlib" / "inflate_fuzz.c", lab.zlib())
    parts = ("inflate_fuzz", "adler32", "crc32", "inffast", "inflate", "inftrees", "zutil")
    subjects = {file.stem: f'"{file}"' for file in sorted(lab.subjects.glob("*.c"))}
    subjects["zlib_1_2_12"] = " ".join(f"../zlib/{part}.c" for part in parts)
    return lab.bundled_project("bugs", "include_directories(../zlib)\n" + "\n".join(
        f"add_fuzz_target({name} SOURCES {sources})" for name, sources in subjects.items()))


def time_to_bug(lab: Lab) -> None:
    project = subjects_project(lab)
    pairs = []
    for name in [*sorted(file.stem for file in lab.subjects.glob("*.c")), "zlib_1_2_12"]:
        mine, theirs = lab.medians(partial(ours, lab, project, name), partial(bare, lab, project, name))
        pairs.append((mine, theirs))
        report(f"Time to the bug in {name}", f"{mine:.2f} s",
               f"bare libFuzzer: {theirs:.2f} s{' (missed)' if theirs == lab.cap else ''}",
               mine / theirs)
    mine, theirs = (statistics.geometric_mean(times) for times in zip(*pairs))
    found = sum(seconds < lab.cap for _, seconds in pairs)
    report(f"Time to a bug, geometric mean of those {len(pairs)} (bare libFuzzer finds {found} "
           f"within the cap of {lab.cap:g} s)", f"{mine:.2f} s",
           f"bare libFuzzer: {theirs:.2f} s", mine / theirs)
