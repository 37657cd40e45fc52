"""Libraries from Debian's source packages, configured by their own CMake files."""

import json
import re
import shlex
import threading
from dataclasses import dataclass
from pathlib import Path

from .lab import run

FETCHING = threading.Lock()


@dataclass(frozen=True)
class Package:
    name: str
    target: str  # of its CMake files
    options: str = ""


@dataclass(frozen=True)
class Code:
    sources: tuple[str, ...] = ()  # absolute, or from the folder of the benchmark
    flags: tuple[str, ...] = ()


def apt(folder: Path) -> list[str]:
    """apt-get, with the machine's archives as sources. The machine's own lists stay as they are."""
    sources = folder / "sources.list"
    command = ["apt-get", f"-oDir::Etc::sourcelist={sources}", "-oDir::Etc::sourceparts=-",
               f"-oDir::State::lists={folder}/lists", "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache="]
    if not list(folder.glob("lists/*_Sources*")):
        (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        lines = run(["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main", "Origin: Debian"])
        sources.write_text("\n".join(sorted(set(lines.splitlines()))))
        run([*command, "update"])
    return command


def unpack(folder: Path, package: Package) -> Path:
    tree = folder / "packages" / package.name
    with FETCHING:
        if not tree.exists():
            run([*apt(tree.parent), "source", "--tar-only", "--download-only", package.name], cwd=tree.parent)
            tree.mkdir()
            run(["tar", "-xf", next(tree.parent.glob(f"{package.name}_*.orig.tar.*")), "--strip-components=1"],
                cwd=tree)
    return tree


def code_of(folder: Path, package: Package) -> Code:
    tree = unpack(folder, package)
    build = tree / "configured"
    if not (build / ".ninja_log").exists() or not (build / "compile_commands.json").exists():
        run(["cmake", "-S", tree, "-B", build, "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
             "-DBUILD_SHARED_LIBS=OFF", *(f"-D{option}" for option in package.options.split())])
        run(["ninja", "-C", build, f"cmake_object_order_depends_target_{package.target}"])  # its generated headers
    steps = [step for step in json.loads((build / "compile_commands.json").read_text())
             if f"/{package.target}.dir/" in step["command"] and step["file"].endswith(".c")]
    return Code(tuple(step["file"] for step in steps),
                tuple(word for word in shlex.split(steps[0]["command"]) if re.fullmatch(r'-[ID][^"]+', word)))
