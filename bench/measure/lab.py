"""Scratch projects, clocks and result lines, for all measurements."""

import glob
import json
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "harnesses" / "examples"

Command = Sequence[Union[str, Path]]


def run(command: Command, cwd: Optional[Path] = None, fails: bool = False) -> str:
    """Returns the output. A command that does not end as expected would spoil the figure."""
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", check=False)
    if (done.returncode != 0) != fails:
        raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stdout[-3000:]}")
    return done.stdout


def timed(command: Command, cwd: Optional[Path] = None, fails: bool = False) -> float:
    start = time.monotonic()
    run(command, cwd, fails)
    return time.monotonic() - start


def remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def report(figure: str, ours: str, peer: str, ratio: float) -> None:
    print(f"| {figure} | {ours} | {peer} | {ratio:.2f} |", flush=True)


@dataclass(frozen=True)
class Project:
    source: Path

    @property
    def build(self) -> Path:
        return self.source / "build"

    def configure_command(self, *options: str) -> Command:
        return ["cmake", "-S", self.source, "-B", self.build, "-G", "Ninja", *options]

    def fuzzkeep(self, *arguments: Union[str, Path]) -> Command:
        return [self.build / "bin" / "fuzzkeep", *arguments, "--built"]

    def stock_binary(self, name: str) -> Path:
        """The same code and flags, with nothing of FuzzKeep's. Needs Lab.bundled_project()."""
        return self.source / "bundle" / name

    def last_target(self) -> Any:
        return json.loads((self.build / "_fuzzkeep" / "last-run.json").read_text())["targets"][0]

    def forget(self, name: str) -> None:
        """Makes the next run of a target start cold."""
        remove(self.source / "corpus" / name, self.build / "_fuzzkeep" / "cache",
               self.build / "_fuzzkeep" / "findings")


@dataclass(frozen=True)
class Lab:
    folder: Path
    trials: int
    cap: float
    subjects: Path
    memory_seconds: int
    seconds: int
    libraries: tuple[str, ...]
    contenders: tuple[str, ...]  # empty for the figure's usual ones
    baseline: str  # a revision
    root: Path = ROOT

    @cached_property
    def program(self) -> Path:
        tree = self.folder / "program"
        run(["cmake", "-S", self.root / "tools" / "fuzzkeep", "-B", tree, "-G", "Ninja", "-DCMAKE_C_FLAGS=-O1"])
        run(["cmake", "--build", tree])
        return tree / "fuzzkeep"

    @cached_property
    def at_baseline(self) -> "Lab":
        lab = replace(self, folder=self.folder / self.baseline, root=self.folder / self.baseline / "checkout")
        if not lab.root.exists():
            lab.root.mkdir(parents=True)
            run(["git", "archive", "-o", lab.folder / "checkout.tar", self.baseline], cwd=ROOT)
            run(["tar", "-xf", lab.folder / "checkout.tar"], cwd=lab.root)
        return lab

    def trial_file(self, name: str) -> Path:
        (self.folder / "trials").mkdir(exist_ok=True)
        return self.folder / "trials" / f"{name}.json"

    def write_project(self, name: str, body: str, fuzzkeep: bool = True) -> Project:
        source = self.folder / name
        source.mkdir(exist_ok=True)
        module = f'set(FUZZKEEP_PROGRAM "{self.program}" CACHE FILEPATH "")\n'
        module += f'add_subdirectory("{self.root}" fuzzkeep)\n'
        (source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(bench C)\nenable_testing()\n"
            f"{module if fuzzkeep else ''}{body}\n")
        return Project(source)

    def project(self, name: str, body: str, *options: str, fuzzkeep: bool = True) -> Project:
        project = self.write_project(name, body, fuzzkeep)
        run(project.configure_command(*options))
        run(["cmake", "--build", project.build])
        return project

    def fuzzing_project(self, name: str, body: str, *options: str) -> Project:
        """Its instrumented harnesses are built too."""
        project = self.project(name, body, *options)
        subprocess.run(project.fuzzkeep("run", "--time=1ms"), stdout=subprocess.DEVNULL, check=False)
        return project

    def bundled_project(self, name: str, body: str, *options: str) -> Project:
        project = self.project(name, body, *options)
        run([project.build / "bin" / "fuzzkeep", "bundle", project.source / "bundle"])
        subprocess.run(project.fuzzkeep("run", "--time=1ms"), stdout=subprocess.DEVNULL, check=False)
        return project

    def zlib(self) -> Path:
        """The sources of zlib 1.2.12."""
        run(["tar", "-xf", glob.glob("/usr/src/binutils/binutils-*.tar.xz")[0], "--strip-components=1",
             "--wildcards", "*/zlib/*.[ch]"], cwd=self.folder)
        return self.folder / "zlib"

    def medians(self, *measurements: Callable[[], float], factor: int = 1) -> list[float]:
        """Takes the measurements in turn, so that a change in the machine's load meets them all."""
        rounds = [[measure() for measure in measurements] for _ in range(self.trials * factor)]
        return [statistics.median(values) for values in zip(*rounds)]
