"""Edges and bugs on real libraries, against libFuzzer and AFL++."""

import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from queue import Queue

from .contenders import CONTENDERS, OURS, SANITIZED, Trial, trial
from .lab import Lab, report
from .libraries import LIBRARIES, Library, unpack_sources


def measure(lab: Lab, library: Library, cores: "Queue[int]") -> dict[str, Trial]:
    """Returns the medians. A trial that the folder already has is not run again."""
    trials: dict[str, list[Trial]] = {contender: [] for contender in CONTENDERS}
    core = cores.get()
    for number in range(lab.trials):
        for contender in CONTENDERS:
            file = lab.folder / "trials" / f"{library.name} {contender} {lab.seconds} {number}.json"
            if not file.exists():
                file.parent.mkdir(exist_ok=True)
                file.write_text(json.dumps(asdict(trial(lab, library, contender, core))))
            trials[contender].append(Trial(**json.loads(file.read_text())))
    cores.put(core)
    return {contender: Trial([statistics.median_low(at) for at in zip(*(one.edges for one in some))],
                             statistics.median_low(one.bugs for one in some),
                             statistics.median(one.known_share for one in some))
            for contender, some in trials.items()}


def seconds_to_match(medians: dict[str, Trial]) -> int:
    """A miss counts as twice the time of a trial."""
    edges = medians[OURS].edges
    return next((at + 1 for at, count in enumerate(edges) if count >= medians[SANITIZED].edges[-1]), 2 * len(edges))


def against_best_peer(medians: dict[str, Trial]) -> float:
    return medians[OURS].edges[-1] / max(medians[peer].edges[-1] for peer in CONTENDERS if peer != OURS)


def summarize(lab: Lab, title: str, results: list[dict[str, Trial]]) -> None:
    seconds = statistics.geometric_mean(map(seconds_to_match, results))
    report(f"Time to the edges of sanitized libFuzzer, geometric mean of {title}", f"{seconds:.1f} s",
           f"{lab.seconds} s", seconds / lab.seconds, "at most 0.33", 3 * seconds <= lab.seconds)
    worst = min(map(against_best_peer, results))
    report(f"Edges against the best peer, worst of {title}", "", "", worst, "at least 0.98", worst >= 0.98)
    ours, theirs = (sum(medians[contender].bugs for medians in results) for contender in (OURS, SANITIZED))
    report(f"Distinct bugs in {title}", str(ours), f"sanitized libFuzzer: {theirs}", ours / max(theirs, 1),
           "at least 2", ours >= 2 * theirs)
    lost = max(medians[OURS].known_share for medians in results)
    report(f"Workers' time lost to known failures, worst of {title}", f"{lost:.0%}", "", lost, "under 0.1", lost < 0.1)


def real_libraries(lab: Lab) -> None:
    unpack_sources(lab.folder)
    chosen = [library for library in LIBRARIES if not lab.libraries or library.name in lab.libraries]
    cores: "Queue[int]" = Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    with ThreadPoolExecutor(cores.qsize()) as pool:
        results = dict(zip(chosen, pool.map(lambda library: measure(lab, library, cores), chosen)))

    summarize(lab, f"{len(results)} libraries", list(results.values()))
    aside = [medians for library, medians in results.items() if library.aside]
    if aside:
        summarize(lab, f"the {len(aside)} set aside", aside)
    print(f"\n| Library | {' | '.join(CONTENDERS)} | Time to match | Bugs, ours and theirs | Lost |\n|---{'|--:' * 7}|")
    for library, medians in results.items():
        edges = " | ".join(f"{medians[contender].edges[-1]:,}" for contender in CONTENDERS)
        seconds = seconds_to_match(medians)
        print(f"| {library.name}{' (aside)' * library.aside} | {edges} | "
              f"{f'{seconds} s' if seconds <= lab.seconds else 'missed'} | "
              f"{medians[OURS].bugs}, {medians[SANITIZED].bugs} | {medians[OURS].known_share:.0%} |")
