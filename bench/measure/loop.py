"""The main loop: finding, executing, minimizing, and the program's own memory."""

import random
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .contenders import AFL_FUZZ, SANITIZERS
from .lab import EXAMPLES, ROOT, Lab, remove, report, run, timed
from .libraries import write_seeds

SECONDS = 10
HEALTHY = f'SOURCES "{EXAMPLES}/pair_fuzz.c" "{EXAMPLES}/pair_fixed.c"'


def whole_loop(lab: Lab) -> None:
    project = lab.fuzzing_project("loop", f'''
        add_library(magic "{EXAMPLES}/magic_buggy.c")
        add_fuzz_target(magic SOURCES "{EXAMPLES}/magic_fuzz.c" LIBRARIES magic TIME 5m
                        SEEDS "{ROOT}/corpus/magic/hello" "{ROOT}/corpus/magic/Gx")''')
    go_folder = shutil.copytree(ROOT / "bench" / "loop", lab.folder / "go",
                                ignore=shutil.ignore_patterns("*.c"), dirs_exist_ok=True)
    go_test = ["env", f"GOCACHE={lab.folder}/go-cache", "go", "test", "-fuzz=FuzzMagic"]

    def ours() -> float:
        project.forget("magic")
        seconds = timed(["cmake", "--build", project.build, "--target", "fuzz-magic"], fails=True)
        assert Path(project.last_target()["findings"][0]["file"]).read_bytes() == b"Go!?"
        return seconds

    def go() -> float:
        remove(go_folder / "testdata", lab.folder / "go-cache" / "fuzz")
        seconds = timed(go_test, cwd=go_folder, fails=True)
        assert (go_folder / "testdata").exists()
        return seconds

    go()  # compiles
    mine, theirs = lab.medians(ours, go, factor=3)
    report("Build command to a saved, minimized `Go!?`", f"{mine:.2f} s",
           f"`go test -fuzz`: {theirs:.2f} s", mine / theirs)


def executions(lab: Lab) -> None:
    project = lab.bundled_project("executions", f"add_fuzz_target(t {HEALTHY})")

    def ours(jobs: int) -> float:
        project.forget("t")
        run(project.fuzzkeep("run", f"--time={SECONDS}", f"--jobs={jobs}"))
        assert not (project.build / "_fuzzkeep" / "fast").exists()  # every execution had sanitizers
        target = project.last_target()  # the workers' time includes their start, as the peer's does
        return int(target["executions"]) / (int(target["worker_ms"]) / 1000 / jobs)

    def bare(binary: Path, jobs: int = 1) -> float:
        start = time.monotonic()
        with ThreadPoolExecutor(jobs) as pool:
            outputs = list(pool.map(run, [[binary, f"-max_total_time={SECONDS - 1}"]] * jobs))
        runs = sum(int(re.findall(r"Done (\d+) runs", output)[0]) for output in outputs)
        return runs / (time.monotonic() - start)

    two, one, stock, stock_twice = lab.medians(
        lambda: ours(2), lambda: ours(1), lambda: bare(project.stock_binary("t")),
        lambda: bare(project.stock_binary("t"), 2), factor=3)
    report("Executions a second, one worker", f"{one:,.0f}", f"bare libFuzzer: {stock:,.0f}", one / stock)
    report("The same on two workers", f"{two:,.0f}", f"two bare libFuzzers: {stock_twice:,.0f}", two / stock_twice)


def program_executions(lab: Lab) -> None:
    sources = [ROOT / "bench" / "loop" / "program.c", EXAMPLES / "pair_fuzz.c", EXAMPLES / "pair_fixed.c"]
    renaming = "-DLLVMFuzzerTestOneInput=library_input"
    project = lab.fuzzing_project("program_executions", f"""add_executable(tool "{'" "'.join(map(str, sources))}")
        target_compile_options(tool PRIVATE {renaming})
        add_fuzz_target(t PROGRAM tool ARGS @@)""")
    run(["afl-clang-fast", "-g", renaming, *(flag.replace("fuzzer,", "") for flag in SANITIZERS), *sources, "-o", "afl"],
        cwd=project.source)

    def ours() -> float:
        project.forget("t")
        run(project.fuzzkeep("run", f"--time={SECONDS}", "--jobs=1"))
        assert not (project.build / "_fuzzkeep" / "fast").exists()
        target = project.last_target()
        return int(target["executions"]) / (int(target["worker_ms"]) / 1000)

    def fork_server() -> float:
        remove(project.source / "in", project.source / "out")
        write_seeds([b"a=b"], project.source / "in")
        run([*AFL_FUZZ, "-i", "in", "-o", "out", "-V", str(SECONDS), "./afl", "@@"], cwd=project.source)
        stats = (project.source / "out" / "default" / "fuzzer_stats").read_text()
        return float(re.findall(r"execs_per_sec +: ([\d.]+)", stats)[0])

    mine, theirs = lab.medians(ours, fork_server)
    report("Executions a second of a program, one worker", f"{mine:,.0f}", f"AFL++: {theirs:,.0f}", mine / theirs)


def minimizing(lab: Lab) -> None:
    project = lab.bundled_project(
        "minimizing", f'add_fuzz_target(t SOURCES "{ROOT}/bench/loop/scattered_fuzz.c")')
    noise = random.Random(1)
    content = bytearray(noise.choice(b"abcdefghijklmnopqrstuvwxyz") for _ in range(4096))
    for place, letter in zip(sorted(noise.sample(range(4096), 6)), b"SECRET"):
        content[place] = letter
    failing = project.source / "input"
    failing.write_bytes(content)
    peer_sizes: list[int] = []

    def ours() -> float:
        project.forget("t")
        seconds = timed(project.fuzzkeep("import", "t", failing), fails=True)
        assert Path(project.last_target()["findings"][0]["file"]).read_bytes() == b"SECRET"
        return seconds

    def peer() -> float:
        folder = project.source / "peer"
        remove(folder)
        folder.mkdir()
        start = time.time()
        run([project.stock_binary("t"), "-minimize_crash=1", "-runs=100000", failing], cwd=folder)
        best = min((file.stat() for file in folder.iterdir()), key=lambda s: (s.st_size, s.st_mtime))
        peer_sizes.append(best.st_size)
        return best.st_mtime - start

    mine, theirs = lab.medians(ours, peer)
    report("Minimizing 4 KB to 6 scattered bytes", f"{mine:.2f} s, 6 bytes",
           f"`-minimize_crash=1`: {theirs:.1f} s, {min(peer_sizes)} bytes", mine / theirs)


def memory(lab: Lab) -> None:
    project = lab.fuzzing_project("memory", f"add_fuzz_target(t {HEALTHY})")
    cache = project.build / "_fuzzkeep" / "cache" / "t"
    for number in range(200_000):
        (cache / f"{number:040x}").write_text(f"name:{number}")
    peaks: list[float] = []
    with subprocess.Popen(project.fuzzkeep("run", f"--time={lab.memory_seconds}", "--jobs=1"),
                          stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peaks += [int(found[1]) / 1024] if found else []
            time.sleep(1)
    assert process.returncode == 0
    early, last = peaks[len(peaks) // 10], peaks[-1]
    report(f"Peak memory of `fuzzkeep`, 200,000 cached inputs, {lab.memory_seconds} s",
           f"{last:.1f} MB", f"after a tenth of the run: {early:.1f} MB", last / early)
