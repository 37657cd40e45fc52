"""The real libraries of `tools/bench real`. Each has a harness of its name in bench/real."""

import binascii
import glob
import os
import re
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from typing import Callable, TypeVar, Union

from .lab import ROOT, Lab, run
from .sources import Code, Package, code_of, unpack

PACKAGES = ("libstb-dev duktape-dev libtinyobjloader-dev libtomlplusplus-dev libtinyexr-dev libcpptoml-dev "
            "nlohmann-json3-dev zlib1g-dev sound-theme-freedesktop fonts-katex fonts-mathjax afl++").split()

Figure = TypeVar("Figure")


@dataclass(frozen=True)
class Library:
    name: str
    seeds: Callable[[Path], list[bytes]]  # is given the package's tree
    origin: Union[Code, Package] = Code()
    aside: bool = False  # nothing was tuned on it
    always_fails: bool = False  # under sanitizers, so a report counts no edges

    @property
    def harness(self) -> Path:
        return next((ROOT / "bench" / "real").glob(f"{self.name}.c*"))

    def code(self, lab: Lab) -> Code:
        return code_of(lab.folder, self.origin) if isinstance(self.origin, Package) else self.origin

    def read_seeds(self, lab: Lab) -> list[bytes]:
        seeds = self.seeds(unpack(lab.folder, self.origin) if isinstance(self.origin, Package) else lab.folder)
        assert seeds, f"{self.name} has no seeds"
        return seeds


def write_seeds(seeds: list[bytes], folder: Path) -> None:
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed)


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


def one(seed: Callable[[], bytes]) -> Callable[[Path], list[bytes]]:
    return lambda tree: [seed()]


def files(*patterns: str) -> Callable[[Path], list[bytes]]:
    return lambda tree: [Path(file).read_bytes() for pattern in patterns
                         for file in sorted(glob.glob(str(tree / pattern)))]


def archives(tree: Path) -> list[bytes]:
    names = ("7zip_copy_2.7z ar.ar cab_1.cab cab_2.cab cpio_bin_be.cpio lha_header2.lzh lha_lh6.lzh rar.rar "
             "rar5_compressed.rar tar_concatenated.tar zip.zip zip_zip64a.zip").split()
    texts = [(tree / "libarchive" / "test" / f"test_read_format_{name}.uu").read_text() for name in names]
    return [b"".join(map(binascii.a2b_uu, text[text.index("begin "):text.rindex("end")].splitlines()[1:]))
            for text in texts]


def patterns(tree: Path) -> list[bytes]:
    return re.findall(rb"^/(.+)/\w*$", (tree / "testdata" / "testinput1").read_bytes(), re.MULTILINE)[::50]


LIBRARIES = (
    Library("stb_image", one(png)),
    Library("stb_vorbis", files("/usr/share/sounds/freedesktop/stereo/audio-volume-change.oga")),
    Library("duktape", one(lambda: b"var a = [1, 'b']; a.length + 2;"), Code(("/usr/share/duktape/duktape.c",)),
            always_fails=True),
    Library("demangler", one(lambda: b"_ZN3foo3barEi"),
            Code(("libiberty/cp-demangle.c",), ("-Iinclude", "-DHAVE_STDLIB_H", "-DHAVE_STRING_H", "-DHAVE_LIMITS_H"))),
    Library("tinyobj", one(lambda: b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")),
    Library("tomlplusplus", one(toml)),
    Library("tinyexr", one(exr), aside=True),
    Library("cpptoml", one(toml), aside=True),
    Library("nlohmann", one(lambda: b"\xa2\x61a\x01\x61b\x82\x02\x03"), aside=True),
    Library("libarchive", archives,
            Package("libarchive", "archive_static", " ".join(f"ENABLE_{feature}=OFF" for feature in (
                "OPENSSL LIBB2 LZ4 LZMA ZSTD BZip2 LIBXML2 EXPAT PCREPOSIX XATTR ACL ICONV TEST TAR CPIO CAT").split()))),
    Library("freetype", files("/usr/share/fonts/truetype/katex/KaTeX_Size3-Regular.[tw]*f",
                              "/usr/share/javascript/mathjax/fonts/HTML-CSS/TeX/otf/MathJax_Size3-Regular.otf"),
            Package("freetype", "freetype", " ".join(
                f"FT_DISABLE_{feature}=ON" for feature in "ZLIB BZIP2 PNG HARFBUZZ BROTLI".split()))),
    Library("libpng", files("contrib/pngsuite/basn?[cpa]08.png", "contrib/pngsuite/ftbbn3p08.png", "pngtest.png"),
            Package("libpng1.6", "png_static", "PNG_SHARED=OFF PNG_TESTS=OFF PNG_HARDWARE_OPTIMIZATIONS=OFF")),
    Library("libxml2", files("doc/examples/*.xml", "example/gjobs.xml", "python/tests/valid.xml", "doc/news.xsl"),
            Package("libxml2", "LibXml2", " ".join(f"LIBXML2_WITH_{feature}=OFF" for feature in (
                "C14N CATALOG DEBUG DOCB FTP HTML HTTP ICONV LZMA MODULES PATTERN PROGRAMS PYTHON READER SCHEMAS "
                "SCHEMATRON TESTS WRITER XINCLUDE XPATH XPTR ZLIB").split()))),
    Library("libtiff", files(*(f"test/images/{name}.tif*" for name in (
        "logluv-3c-16b minisblack-2c-8b-alpha palette-1c-1b test_float64_predictor2_le_lzw test_two_ifds").split())),
            Package("tiff", "tiff", " ".join(f"{feature}=OFF" for feature in (
                "tiff-tools tiff-tests tiff-contrib tiff-docs cxx libdeflate jbig jpeg old-jpeg lerc lzma webp zstd"
            ).split())), aside=True),
    Library("pcre2", patterns, Package("pcre2", "pcre2-8-static", "PCRE2_BUILD_PCRE2GREP=OFF PCRE2_BUILD_TESTS=OFF"),
            aside=True),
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
    assert lab.program.exists()  # before any thread needs it
    chosen = [library for library in LIBRARIES if (not lab.libraries or library.name in lab.libraries)
              and not (sanitized and library.always_fails)]
    with ThreadPoolExecutor(cores.qsize()) as pool:
        return dict(zip(chosen, pool.map(on_a_core, chosen)))
