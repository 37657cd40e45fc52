"""Shards against one long run, and corpus work on many inputs against libFuzzer's -merge=1."""

import hashlib
import os
import random
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Callable

from .contenders import SANITIZERS, build, counter, own_project
from .lab import EXAMPLES, Lab, Project, remove, report, run, timed
from .libraries import LIBRARIES, Library, on_each_library, unpack_sources, write_seeds
from .real import PACKAGED, compare

SHARDS = 4
INPUTS = 20_000


def cache_of(project: Project) -> Path:
    return project.build / "_fuzzkeep" / "cache" / "t"


def shards_and_one_run(lab: Lab, library: Library, core: int) -> tuple[int, int]:
    """The edges of the merged cache, and of one run with all the time. Each shard starts cold."""
    project = own_project(lab, library)
    folders = [project.source / f"shard-{number}" for number in range(1, SHARDS + 1)]

    def from_the_seeds(*arguments: str) -> None:
        project.forget("t")
        write_seeds(library.read_seeds(lab), project.source / "corpus" / "t")
        done = subprocess.run(["taskset", "-c", str(core), *project.fuzzkeep(*arguments, "--minimize-time=0")],
                              stdout=subprocess.DEVNULL, check=False)
        assert done.returncode in (0, 1), f"{library.name}: {arguments} ended with {done.returncode}"

    def edges() -> int:
        paths = [*(project.source / "corpus" / "t").glob("seed*"), *cache_of(project).iterdir()]
        return int(subprocess.run([counter(lab, library)], input="".join(f"{path}\n" for path in paths), text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout.split()[-1])

    remove(*folders)
    for number, folder in enumerate(folders, 1):
        from_the_seeds("run", "t", "--keep-going", f"--time={lab.seconds}", f"--shard={number}/{SHARDS}", f"--out={folder}")
    from_the_seeds("merge", *map(str, folders))
    merged = edges()
    from_the_seeds("run", "t", "--keep-going", f"--time={SHARDS * lab.seconds}")
    alone = edges()
    report(f"{library.name}: edges of {SHARDS} shards of {lab.seconds} s", f"{merged:,}", f"one run: {alone:,}", merged / alone)
    return merged, alone


def against_one_run(lab: Lab) -> None:
    lab = replace(lab, libraries=lab.libraries or PACKAGED)
    compare(f"Edges of {SHARDS} shards against one run",
            [merged / alone for merged, alone in on_each_library(lab, partial(shards_and_one_run, lab)).values()])


def write_variations(project: Project, folder: Path, count: int) -> None:
    """What a short search keeps, and copies of that with two bytes changed."""
    remove(folder, cache_of(project))
    run(project.fuzzkeep("run", "t", "--time=100000x", "--seed=1", "--jobs=1"))
    kept = [path.read_bytes() for path in sorted(cache_of(project).iterdir())]
    inputs = set(kept[:count])
    chance = random.Random(1)
    while len(inputs) < count:
        data = bytearray(chance.choice(kept) + chance.randbytes(1))
        for _ in range(2):
            data[chance.randrange(len(data))] = chance.randrange(256)
        inputs.add(bytes(data))
    folder.mkdir()
    for number, content in enumerate(sorted(inputs)):
        (folder / f"{number:040x}").write_bytes(content)


def corpus_work(lab: Lab, project: Project, inputs: Path, peer: Path) -> list[float]:
    """The seconds of merge, promote, prune and the peer."""
    shard, output, corpus = project.source / "shard", project.source / "merged", project.source / "corpus"

    def fill_cache() -> None:
        remove(cache_of(project), corpus)
        cache_of(project).mkdir(parents=True)
        for entry in os.scandir(inputs):
            os.link(entry.path, cache_of(project) / entry.name)

    def merge() -> float:
        remove(cache_of(project), corpus)
        return timed(project.fuzzkeep("merge", shard))

    def on_the_cache(verb: str) -> Callable[[], float]:
        def measure() -> float:
            fill_cache()
            return timed(project.fuzzkeep(verb, "t"))
        return measure

    def libfuzzer() -> float:
        remove(output)
        output.mkdir()
        return timed([peer, "-merge=1", output, inputs])

    fill_cache()
    run(project.fuzzkeep("promote", "t", "--dry-run"))  # makes that build
    remove(shard)
    run(project.fuzzkeep("run", "t", "--shard=1/1", f"--out={shard}", "--jobs=1",
                         f"--time={len(os.listdir(inputs)) + 2000}x"))
    return lab.medians(merge, on_the_cache("promote"), on_the_cache("prune"), libfuzzer)


def prune_seeds(project: Project, inputs: Path) -> float:
    corpus = project.source / "corpus" / "t"
    remove(cache_of(project), corpus)
    corpus.mkdir(parents=True)
    for path in inputs.iterdir():
        os.link(path, corpus / f"promoted-{hashlib.sha1(path.read_bytes()).hexdigest()}")
    return timed(project.fuzzkeep("prune", "t"))


def many_inputs(lab: Lab) -> None:
    unpack_sources(lab.folder)
    sources = [EXAMPLES / "pair_fuzz.c", EXAMPLES / "pair_fixed.c"]
    small = lab.project("many", f'add_fuzz_target(t SOURCES "{sources[0]}" "{sources[1]}")')
    small_peer = lab.folder / "pair-sanitized"
    run(["clang", "-g", *SANITIZERS, *sources, "-o", small_peer])
    library = next(each for each in LIBRARIES if each.name == (lab.libraries or ("libxml2",))[0])
    large = own_project(lab, library)
    large.forget("t")
    write_seeds(library.read_seeds(lab), large.source / "corpus" / "t")
    for name, project, peer, count in (
            ("pair", small, small_peer, INPUTS), ("pair", small, small_peer, 10 * INPUTS),
            (library.name, large, build(lab, library, "sanitized", "clang", SANITIZERS), INPUTS)):
        write_variations(project, lab.folder / "inputs", count)
        *ours, theirs = corpus_work(lab, project, lab.folder / "inputs", peer)
        for verb, seconds in zip(("merge", "promote", "prune"), ours):
            report(f"`{verb}` on {count:,} inputs of {name}", f"{seconds:.1f} s", f"`-merge=1`: {theirs:.1f} s",
                   seconds / theirs)
        if (project, count) == (small, INPUTS):
            seconds, = lab.medians(partial(prune_seeds, project, lab.folder / "inputs"))
            report("`prune` on the same as promoted seeds", f"{seconds:.1f} s", f"`-merge=1`: {theirs:.1f} s", seconds / theirs)
