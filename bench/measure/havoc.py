"""FuzzKeep against itself on the real libraries: other kinds of target, and havoc without each part."""

import json
import os
import re
import statistics
import subprocess
from dataclasses import dataclass
from functools import partial

from .bugs import seeds_of, subjects_project
from .contenders import own_project
from .lab import ROOT, Lab, Project
from .libraries import Library, on_each_library, write_seeds

PLANTED_EXECUTIONS = 300_000


@dataclass(frozen=True)
class Result:
    edges: int  # as the report counts them
    bugs: int
    executions: int


def search(project: Project, target: str, seeds: list[bytes], words: list[str], without: str = "") -> Result:
    project.forget(target)
    write_seeds(seeds, project.source / "corpus" / target)
    subprocess.run(project.fuzzkeep("run", target, "--jobs=1", "--minimize-time=0", *words),
                   env={**os.environ, "FUZZKEEP_HAVOC_WITHOUT": without}, stdout=subprocess.DEVNULL, check=False)
    report = project.last_target()
    assert report["verdict"] in ("PASS", "FAIL"), report["reason"]
    return Result(report["coverage"] or 0, len(report["findings"]), report["executions"])


def trials(lab: Lab, library: Library, core: int, *, target: str = "t", budget: str = "",
           without: str = "") -> Result:
    """Returns the medians. A trial that the folder already has is not run again."""
    os.sched_setaffinity(0, {core})  # of this thread
    budget = budget or f"{lab.seconds}s"
    seeds = [len(seed).to_bytes(8, "big") * (target == "property") + seed for seed in library.read_seeds(lab)]
    results: list[list[int]] = []
    for number in range(lab.trials):
        file = lab.trial_file(f"{library.name} {target} {budget} without {without} {number}")
        if not file.exists():
            result = search(own_project(lab, library), target, seeds, [f"--time={budget}", "--keep-going"], without)
            file.write_text(json.dumps([result.edges, result.bugs, result.executions]))
        results.append(json.loads(file.read_text()))
    return Result(*(int(statistics.median_low(column)) for column in zip(*results)))


def kinds_of_target(lab: Lab) -> None:
    def ratios(library: Library, core: int) -> list[float]:
        plain = trials(lab, library, core)
        others = [trials(lab, library, core, target="property"), trials(lab, library, core, target="mutator"),
                  trials(lab, library, core, budget=f"{plain.executions}x")]
        return [other.edges / plain.edges for other in others]

    rows = {library.name: row for library, row in on_each_library(lab, ratios, sanitized=True).items()}
    rows["Geometric mean"] = [statistics.geometric_mean(column) for column in zip(*rows.values())]
    print("\n| Library | Property | Custom mutator | Budget of executions |\n|---|--:|--:|--:|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{ratio:.2f}' for ratio in row)} |", flush=True)


def planted_bugs(lab: Lab, project: Project, without: str) -> str:
    results = {file.stem: [search(project, file.stem, seeds_of(lab, file.stem),
                                  [f"--time={PLANTED_EXECUTIONS}x", f"--seed={seed + 1}"],
                                  without) for seed in range(max(lab.trials, 3))]
               for file in sorted(lab.subjects.glob("*.c"))}
    mean = statistics.geometric_mean(one.executions for some in results.values() for one in some)
    missed = [name for name, some in results.items() if 2 * sum(one.bugs for one in some) < len(some)]
    return f"{mean:,.0f} | {', '.join(missed)}"


def without_each_part(lab: Lab) -> None:
    names = re.findall(r"FK_PART_(\w+),", (ROOT / "lib" / "havoc" / "parts.h").read_text())
    project = subjects_project(lab)
    whole = on_each_library(lab, partial(trials, lab), sanitized=True)
    print("\n| Without | Edges | On the worst library | Bugs | Executions to a planted bug | Planted bugs missed |\n"
          "|---|--:|---|--:|--:|---|")
    for part in ["", *map(str.lower, names)]:
        results = on_each_library(lab, partial(trials, lab, without=part), sanitized=True)
        ratios = {library.name: result.edges / whole[library].edges for library, result in results.items()}
        worst = min(ratios, key=ratios.__getitem__)
        print(f"| {part or 'nothing'} | {statistics.geometric_mean(ratios.values()):.2f} | {worst}: {ratios[worst]:.2f} | "
              f"{sum(result.bugs for result in results.values())} | {planted_bugs(lab, project, part)} |", flush=True)
