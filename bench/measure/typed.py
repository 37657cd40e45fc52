"""C++ draws against the same draws in C, and what their header adds to compiling a file."""

from functools import partial
from pathlib import Path

from .lab import ROOT, Lab, Project, report, timed

SOURCES = ROOT / "bench" / "typed"
COUNTS = {"numbers": 2000000, "record": 100000, "table": 20000}
EXAMPLE = """
#include <map>
#include <string>
#include <vector>
using Table = std::map<std::string, std::vector<int>>;
Table round_trip(const Table &, int);
#ifdef TYPED
#include <fuzzkeep/fuzzkeep.hpp>
FK_PROPERTY(round_trip, t) {
  auto table = fk::draw<Table>(t, "table");
  auto level = fk::draw(t, "level", fk::range(0, 9));
  FK_CHECK_EQ(t, round_trip(table, level), table);
}
#else
bool survives(Table table, int level) { return round_trip(table, level) == table; }
#endif
"""


def _random_seconds(project: Project, target: str) -> float:
    return timed(["env", "FUZZ_SEED=1", "ctest", "--test-dir", project.build, "--no-tests=error",
                  "-R", f"^{target}/@random"])


def _sanitized_seconds(project: Project, target: str, data: Path) -> float:
    return timed([project.stock_binary(target), "-runs=200000", data])


def _compare(lab: Lab, figure: str, typed: "partial[float]", plain: "partial[float]") -> None:
    ours, theirs = lab.medians(typed, plain)
    report(figure, f"{ours:.2f} s", f"C: {theirs:.2f} s", theirs / ours)


def _speed(lab: Lab) -> None:
    body = "enable_language(CXX)\n" + "".join(
        f'add_fuzz_target({language}_{name} SOURCES "{SOURCES / file}" PROPERTY {name} MAX_COUNT {count})\n'
        for language, file in (("cxx", "typed.cpp"), ("c", "plain.c")) for name, count in COUNTS.items())
    release = lab.bundled_project("typed", body, "-DCMAKE_BUILD_TYPE=Release")
    unoptimized = lab.project("typed-unoptimized", body)
    items = (b"\1" + bytes(7) + b"\5\0") * 4 + b"\0"
    entries = [bytes(7) + b"\4key" + bytes([65 + number]) + items for number in range(4)]
    inputs = {"numbers": bytes(10), "record": bytes(9) + entries[0],
              "table": b"".join(b"\1" + entry for entry in entries)}
    for name, data in inputs.items():
        file = lab.folder / f"typed-{name}"
        file.write_bytes(data)
        for label, project in (("-O3", release), ("-O0", unoptimized)):
            _compare(lab, f"Typed `{name}`, `@random` at {label}",
                     partial(_random_seconds, project, f"cxx_{name}"), partial(_random_seconds, project, f"c_{name}"))
        _compare(lab, f"Typed `{name}`, instrumented", partial(_sanitized_seconds, release, f"cxx_{name}", file),
                 partial(_sanitized_seconds, release, f"c_{name}", file))


def _compiling(lab: Lab) -> None:
    files = {"example": EXAMPLE, "alone": "#ifdef TYPED\n#include <fuzzkeep/fuzzkeep.hpp>\n#endif\n"}
    for name, text in files.items():
        source = lab.folder / f"{name}.cpp"
        source.write_text(text)
        for compiler in ("g++", "clang++"):
            command = [compiler, "-std=c++17", "-O2", f"-I{ROOT}/lib/include", "-c", str(source), "-o", "/dev/null"]
            ours, theirs = lab.medians(partial(timed, [*command, "-DTYPED"]), partial(timed, command))
            report(f"Compiling the header, {name}, {compiler}", f"{ours:.2f} s", f"without: {theirs:.2f} s",
                   ours / theirs)


def typed_draws(lab: Lab) -> None:
    _speed(lab)
    _compiling(lab)
