"""Edges and bugs on real libraries, against an earlier FuzzKeep, libFuzzer and AFL++."""

import json
import os
import statistics
from dataclasses import asdict, replace
from functools import partial

from .contenders import AFL, BASELINE, CONTENDERS, INJECTING, OURS, PLAIN, SANITIZED, Trial, trial
from .lab import Lab, report
from .libraries import LIBRARIES, Library, on_each_library
from .sources import Package

Trials = dict[str, list[Trial]]  # of each contender

PACKAGED = tuple(library.name for library in LIBRARIES if isinstance(library.origin, Package))


def measure(lab: Lab, library: Library, *cores: int) -> Trials:
    """A trial that the folder already has is not run again."""
    trials: Trials = {contender: [] for contender in lab.contenders}
    for number in range(lab.trials):
        for contender in trials:
            file = lab.trial_file(f"{library.name} {contender} {lab.seconds}x{len(cores)} {number}")
            if not file.exists():
                file.write_text(json.dumps(asdict(trial(lab, library, contender, *cores))))
            trials[contender].append(Trial(**json.loads(file.read_text())))
    return trials


def edges(some: list[Trial], second: int = 0) -> float:
    """The median after that second, or at the end."""
    return statistics.median(one.edges[second - 1] for one in some)


def bugs(some: list[Trial]) -> float:
    return statistics.median(one.bugs for one in some)


def with_spread(some: list[Trial]) -> str:
    ends = [one.edges[-1] for one in some]
    return f"{edges(some):,.0f}" + f" ±{(max(ends) - min(ends)) / 2 / edges(some):.0%}" * (len(ends) > 1)


def best_peer(trials: Trials) -> float:
    return max(edges(trials[peer]) for peer in (SANITIZED, PLAIN, AFL) if peer in trials)


def seconds_to_match(trials: Trials) -> int:
    """A miss counts as twice the time of a trial."""
    seconds = len(trials[OURS][0].edges)
    return next((at for at in range(1, seconds + 1) if edges(trials[OURS], at) >= best_peer(trials)), 2 * seconds)


def compare(figure: str, ratios: list[float]) -> None:
    report(figure, f"worst library: {min(ratios):.2f}", "", statistics.geometric_mean(ratios))


def summarize(lab: Lab, title: str, results: list[Trials]) -> None:
    if BASELINE in lab.contenders:
        compare(f"Edges against {lab.baseline}, {title}",
                [edges(trials[OURS]) / edges(trials[BASELINE]) for trials in results])
    if {SANITIZED, PLAIN, AFL} & set(lab.contenders):
        compare(f"Edges against the best peer, {title}", [edges(trials[OURS]) / best_peer(trials) for trials in results])
        seconds = statistics.geometric_mean(map(seconds_to_match, results))
        report(f"Time to the best peer's edges, {title}", f"{seconds:.1f} s", f"{lab.seconds} s", seconds / lab.seconds)
    for other in [name for name in (BASELINE, SANITIZED) if name in lab.contenders]:
        ours, theirs = (sum(bugs(trials[contender]) for trials in results) for contender in (OURS, other))
        report(f"Distinct bugs, {title}", f"{ours:g}", f"{other}: {theirs:g}", ours / max(theirs, 1))


def side_by_side(lab: Lab) -> None:
    results = on_each_library(lab, partial(measure, lab))
    aside = [trials for library, trials in results.items() if library.aside]
    if OURS in lab.contenders:
        summarize(lab, f"{len(results)} libraries", list(results.values()))
    if OURS in lab.contenders and aside:
        summarize(lab, f"the {len(aside)} set aside", aside)
    finders = [contender for contender in lab.contenders if contender not in (PLAIN, AFL)]
    print(f"\n| Library | {' | '.join(lab.contenders)} | Bugs: {', '.join(finders)} |\n"
          f"|---{'|--:' * (len(lab.contenders) + 1)}|")
    for library, trials in results.items():
        print(f"| {library.name}{' (aside)' * library.aside} | {' | '.join(map(with_spread, trials.values()))} | "
              f"{', '.join(f'{bugs(trials[finder]):g}' for finder in finders)} |")


def one_minute(lab: Lab) -> None:
    side_by_side(replace(lab, contenders=lab.contenders or CONTENDERS))


def ten_minutes(lab: Lab) -> None:
    side_by_side(replace(lab, seconds=10 * lab.seconds, libraries=lab.libraries or PACKAGED,
                         contenders=lab.contenders or (OURS, BASELINE, PLAIN, AFL)))


def with_injection(lab: Lab) -> None:
    lab = replace(lab, libraries=lab.libraries or PACKAGED, contenders=(OURS, INJECTING))
    compare(f"Edges with INJECT against without, after {lab.seconds} s",
            [edges(trials[INJECTING]) / edges(trials[OURS])
             for trials in on_each_library(lab, partial(measure, lab)).values()])


def two_workers(lab: Lab) -> None:
    lab = replace(lab, libraries=lab.libraries or PACKAGED, contenders=(OURS,))
    cores = sorted(os.sched_getaffinity(0))[:2]
    alone = on_each_library(lab, partial(measure, lab))
    compare(f"Edges of two workers in {lab.seconds // 2} s against one in {lab.seconds} s",
            [edges(measure(replace(lab, seconds=lab.seconds // 2), library, *cores)[OURS]) / edges(trials[OURS])
             for library, trials in alone.items()])
