"""Memory and speed over a long run, and with many workers."""

import os
import re
import statistics
import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .contenders import own_project
from .lab import Lab
from .libraries import Library, on_each_library, write_seeds

LIBRARY = "libxml2"


@dataclass(frozen=True)
class Sample:
    executions: float  # so far
    edges: int
    megabytes: float
    own_seconds: float  # of the program's processor time, without its workers


def family(process: int) -> list[int]:
    with suppress(OSError):
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return [process, *(member for child in children for member in family(int(child)))]
    return []


def megabytes(process: int) -> float:
    """A page that several processes have counts once."""
    with suppress(OSError):
        return sum(map(int, re.findall(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(),
                                       re.MULTILINE))) / 1024
    return 0


def own_seconds(process: int) -> float:
    with suppress(OSError):
        if Path(f"/proc/{process}/exe").resolve().name == "fuzzkeep":
            ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
            return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return 0


def samples(lab: Lab, library: Library, seconds: int, jobs: int) -> list[Sample]:
    """One for each line of progress, which comes every five seconds."""
    project = own_project(lab, library)
    project.forget("t")
    write_seeds(library.read_seeds(lab), project.source / "corpus" / "t")
    taken: list[Sample] = []
    with subprocess.Popen(project.fuzzkeep("run", "t", f"--time={seconds}", f"--jobs={jobs}", "--keep-going",
                                           "--minimize-time=0"), stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            progress = re.match(r"t: (?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)? of .*, ([\d,]+) executions/s, coverage ([\d,]+)",
                                line)
            if progress:
                elapsed = sum(int(count or 0) * unit for count, unit in zip(progress.groups(), (3600, 60, 1)))
                members = family(process.pid)
                speed, edges = (int(number.replace(",", "")) for number in progress.groups()[3:])
                taken.append(Sample(elapsed * speed, edges, sum(map(megabytes, members)),
                                    sum(map(own_seconds, members))))
    assert project.last_target()["verdict"] in ("PASS", "FAIL")
    return taken


def one_library(lab: Lab) -> Lab:
    return replace(lab, libraries=lab.libraries or (LIBRARY,))


def sixths(lab: Lab, library: Library, core: int) -> list[str]:
    os.sched_setaffinity(0, {core})  # of this thread
    taken = [Sample(0, 0, 0, 0), *samples(lab, library, 60 * lab.seconds, 1)]
    step = (len(taken) - 1) // 6
    return [f"| {library.name} | {part + 1} | {taken[(part + 1) * step].edges:,} | "
            f"{(taken[(part + 1) * step].executions - taken[part * step].executions) / step / 5:,.0f} | "
            f"{max(one.megabytes for one in taken[part * step:(part + 1) * step + 1]):.0f} MB |" for part in range(6)]


def one_hour(lab: Lab) -> None:
    print("\n| Library | Sixth of the run | Edges | Executions a second | Most memory |\n|---|--:|--:|--:|--:|")
    for rows in on_each_library(one_library(lab), partial(sixths, lab)).values():
        print("\n".join(rows), flush=True)


def many_workers(lab: Lab) -> None:
    """With more workers than cores this says nothing of speed."""
    print("\n| Library | Workers | Memory, median | The program's processor time |\n|---|--:|--:|--:|")
    for library in on_each_library(one_library(lab), lambda library, core: own_project(lab, library)):
        for jobs in (2, 8, 32):
            taken = samples(lab, library, lab.seconds, jobs)
            print(f"| {library.name} | {jobs} | {statistics.median(one.megabytes for one in taken):,.0f} MB | "
                  f"{taken[-1].own_seconds:.1f} s |", flush=True)
