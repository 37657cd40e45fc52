"""The two programs in bench/property and bench/shrinking, whose figures are in docs/performance.md."""

from .lab import ROOT, Lab, run


def speed_and_shrinking(lab: Lab) -> None:
    for name in ("property", "shrinking"):
        tree = lab.folder / name
        run(["cmake", "-S", ROOT / "bench" / name, "-B", tree, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"])
        run(["cmake", "--build", tree])
        print("\n" + run([tree / f"{name}_bench"]), end="", flush=True)
