"""Edges and bugs on real libraries, against libFuzzer and AFL++."""

import json
import statistics
from dataclasses import asdict
from functools import partial

from .contenders import CONTENDERS, OURS, SANITIZED, Trial, trial
from .lab import Lab, report
from .libraries import Library, on_each_library


def measure(lab: Lab, library: Library, core: int) -> dict[str, Trial]:
    """Returns the medians. A trial that the folder already has is not run again."""
    trials: dict[str, list[Trial]] = {contender: [] for contender in (CONTENDERS if lab.peers else [OURS])}
    for number in range(lab.trials):
        for contender in trials:
            file = lab.trial_file(f"{library.name} {contender} {lab.seconds} {number}")
            if not file.exists():
                file.write_text(json.dumps(asdict(trial(lab, library, contender, core))))
            trials[contender].append(Trial(**json.loads(file.read_text())))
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
           f"{lab.seconds} s", seconds / lab.seconds)
    worst = min(map(against_best_peer, results))
    report(f"Edges against the best peer, worst of {title}", "", "", worst)
    ours, theirs = (sum(medians[contender].bugs for medians in results) for contender in (OURS, SANITIZED))
    report(f"Distinct bugs in {title}", str(ours), f"sanitized libFuzzer: {theirs}", ours / max(theirs, 1))
    lost = max(medians[OURS].known_share for medians in results)
    report(f"Workers' time lost to known failures, worst of {title}", f"{lost:.0%}", "", lost)


def real_libraries(lab: Lab) -> None:
    results = on_each_library(lab, partial(measure, lab))
    if not lab.peers:
        print("\n| Library | Edges | Bugs | Lost |\n|---|--:|--:|--:|")
        for library, ours in ((library, medians[OURS]) for library, medians in results.items()):
            print(f"| {library.name} | {ours.edges[-1]:,} | {ours.bugs} | {ours.known_share:.0%} |")
        return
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
