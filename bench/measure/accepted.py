"""What accepted failures cost the search, on the real libraries."""

import os
import shutil
import subprocess
from functools import partial

from .contenders import own_project
from .lab import Lab
from .libraries import Library, on_each_library, write_seeds


def row(lab: Lab, library: Library, core: int) -> str:
    """One run finds the failures, unless the folder has them. The next starts with an empty cache."""
    os.sched_setaffinity(0, {core})  # of this thread
    project = own_project(lab, library)
    corpus = project.source / "corpus" / "t"
    kept = lab.folder / "accepted" / library.name
    search = project.fuzzkeep("run", "t", f"--time={lab.seconds}", "--keep-going", "--minimize-time=1s")
    if not kept.exists():
        project.forget("t")
        write_seeds(library.read_seeds(lab), corpus)
        subprocess.run(search, stdout=subprocess.DEVNULL, check=False)
        for file in sorted(corpus.glob("*-*")):  # it refuses one that fails only sometimes
            subprocess.run(project.fuzzkeep("accept", file, "--reason=benchmark"), stdout=subprocess.DEVNULL,
                           check=False)
        shutil.copytree(corpus, kept)
    project.forget("t")
    shutil.copytree(kept, corpus)
    subprocess.run(search, stdout=subprocess.DEVNULL, check=False)
    report = project.last_target()
    # An accepted failure that every input has leaves nothing for the sanitizers to check.
    assert report["verdict"] in ("INCONCLUSIVE" if library.always_fails else "PASS", "FAIL"), report["reason"]
    accepted = [finding for finding in report["findings"] if finding["state"] == "accepted"]
    return (f"{len(accepted)} | {sum(finding['hits'] for finding in accepted):,} | "
            f"{len(report['findings']) - len(accepted)} | {report['known_ms'] / report['worker_ms']:.0%}")


def time_lost(lab: Lab) -> None:
    rows = on_each_library(lab, partial(row, lab))
    print("\n| Library | Accepted regressions | Hits | New findings | Lost |\n|---|--:|--:|--:|--:|")
    for library, text in rows.items():
        print(f"| {library.name} | {text} |", flush=True)
