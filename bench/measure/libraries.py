"""The real libraries of `tools/bench real`. Each has a harness of its name in bench/real."""

import glob
import os
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from typing import Callable, TypeVar

from .lab import ROOT, Lab, run

PACKAGES = ("libstb-dev duktape-dev libtinyobjloader-dev libtomlplusplus-dev libtinyexr-dev libcpptoml-dev "
            "nlohmann-json3-dev zlib1g-dev sound-theme-freedesktop afl++").split()

Figure = TypeVar("Figure")


@dataclass(frozen=True)
class Library:
    name: str
    seed: Callable[[], bytes]
    sources: tuple[str, ...] = ()  # absolute, or from the folder of the benchmark
    flags: tuple[str, ...] = ()
    aside: bool = False  # nothing was tuned on it
    always_fails: bool = False  # under sanitizers, so a report counts no edges

    @property
    def harness(self) -> Path:
        return next((ROOT / "bench" / "real").glob(f"{self.name}.c*"))


def png() -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 2, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(b"\0abcdef\0ghijkl")) + chunk(b"IEND", b""))


def exr() -> bytes:
    def attribute(name: bytes, kind: bytes, value: bytes) -> bytes:
        return name + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value

    window = struct.pack("<4i", 0, 0, 1, 0)
    head = b"v/1\x01\x02\0\0\0" + b"".join([
        attribute(b"channels", b"chlist", b"R\0" + struct.pack("<4i", 1, 0, 1, 1) + b"\0"),
        attribute(b"compression", b"compression", b"\0"),
        attribute(b"dataWindow", b"box2i", window),
        attribute(b"displayWindow", b"box2i", window),
        attribute(b"lineOrder", b"lineOrder", b"\0"),
        attribute(b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        attribute(b"screenWindowCenter", b"v2f", bytes(8)),
        attribute(b"screenWindowWidth", b"float", struct.pack("<f", 1))]) + b"\0"
    return head + struct.pack("<Qii", len(head) + 8, 0, 4) + b"\0<\0<"


def toml() -> bytes:
    return b'[a]\nb = 1\nc = "d"\n'


LIBRARIES = (
    Library("stb_image", png),
    Library("stb_vorbis", Path("/usr/share/sounds/freedesktop/stereo/audio-volume-change.oga").read_bytes),
    Library("duktape", lambda: b"var a = [1, 'b']; a.length + 2;", ("/usr/share/duktape/duktape.c",),
            always_fails=True),
    Library("demangler", lambda: b"_ZN3foo3barEi", ("libiberty/cp-demangle.c",),
            ("-Iinclude", "-DHAVE_STDLIB_H", "-DHAVE_STRING_H", "-DHAVE_LIMITS_H")),
    Library("tinyobj", lambda: b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
    Library("tomlplusplus", toml),
    Library("tinyexr", exr, aside=True),
    Library("cpptoml", toml, aside=True),
    Library("nlohmann", lambda: b"\xa2\x61a\x01\x61b\x82\x02\x03", aside=True),
)


def unpack_sources(folder: Path) -> None:
    if (folder / "libiberty").exists():
        return
    run(["tar", "-xf", glob.glob("/usr/src/binutils/binutils-*.tar.xz")[0], "--strip-components=1",
         "--wildcards", "--no-wildcards-match-slash", "*/libiberty/cp-demangle.[ch]", "*/include/*.h"], cwd=folder)


def on_each_library(lab: Lab, measure: Callable[[Library, int], Figure],
                    sanitized: bool = False) -> dict[Library, Figure]:
    """Gives each call a core of its own. `sanitized` leaves out those that always fail."""
    cores: "Queue[int]" = Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def on_a_core(library: Library) -> Figure:
        core = cores.get()
        try:
            return measure(library, core)
        finally:
            cores.put(core)

    unpack_sources(lab.folder)
    chosen = [library for library in LIBRARIES if (not lab.libraries or library.name in lab.libraries)
              and not (sanitized and library.always_fails)]
    with ThreadPoolExecutor(cores.qsize()) as pool:
        return dict(zip(chosen, pool.map(on_a_core, chosen)))
