"""Times builds of a large Tri project, beside cargo on its twin in Rust.

    python3 bench/tri_builds.py target/release/trimaran [LINES]

With `TRIMARAN_BASELINE` set to another build of Trimaran, that one gets a row too. A first build
finds Trimaran's cache as a hello world left it, so the C runtime is built, as Rust's library is.
Each edit adds a line to another module. Each figure is the median of several builds, and the
programs must all print the same.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tri_project import write_twins

HELLO = Path(__file__).resolve().parent / "programs" / "hello.tri"
LINES = 20_000
FIRST_BUILDS = 3
EDITS = 7
ROUNDS = "3000"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float


@dataclass(frozen=True)
class Builder:
    """One binary of Trimaran in one profile, with a cache of its own."""

    trimaran: Path
    flags: Sequence[str]
    folder: Path

    @property
    def program(self) -> Path:
        return self.folder / "program"

    def build(self, source: Path) -> Cost:
        command = [str(self.trimaran), "build", str(source), *self.flags, "-o", str(self.program)]
        return timed(command, {"TRIMARAN_CACHE": str(self.folder / "cache")})

    def first_build(self, source: Path) -> Cost:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.build(HELLO)
        return self.build(source)


def main(trimaran: Path, lines: int = LINES) -> None:
    """Prints a Markdown table. Exits if the programs disagree."""
    print(f"| Build of {lines:,} lines | Time | CPU time | The program's CPU time |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        twins = write_twins(folder, lines)
        twin = twins.rust / "target" / "release" / "twin"
        report("`cargo build --release`", repeated(partial(cargo, twins.rust)), twin, twin)

        release = Builder(trimaran, ["--release"], folder / "release")
        debug = Builder(trimaran, [], folder / "debug")
        builders = {"`trimaran build --release`": release, "`trimaran build`": debug}
        if baseline := os.environ.get("TRIMARAN_BASELINE"):
            other = Builder(Path(baseline), ["--release"], folder / "baseline")
            report(
                "the baseline's `--release`", [other.first_build(twins.tri)], other.program, twin
            )

        modules = sorted(twins.tri.glob("*[0-9].tri"))
        edited = modules[:: max(1, len(modules) // EDITS)][:EDITS]
        for name, builder in builders.items():
            report(name, repeated(partial(builder.first_build, twins.tri)), builder.program, twin)
            costs = []
            for module in edited:
                add_line(module)
                costs.append(builder.build(twins.tri))
            report("the same after a one-line edit", costs, builder.program, twin)


def repeated(build: Callable[[], Cost]) -> list[Cost]:
    return [build() for _ in range(FIRST_BUILDS)]


def cargo(project: Path) -> Cost:
    target = project / "target"
    shutil.rmtree(target, ignore_errors=True)
    # A wrapper such as sccache would answer from its own cache.
    variables = {"RUSTC_WRAPPER": "", "CARGO_TARGET_DIR": str(target)}
    manifest = f"--manifest-path={project / 'Cargo.toml'}"
    return timed(["cargo", "build", "--release", "--quiet", manifest], variables)


def add_line(module: Path) -> None:
    header = "pub fn run(rounds: i64) -> i64 {\n"
    before, after = module.read_text().split(header)
    module.write_text(f"{before}{header}    assert(rounds > 0);\n{after}")


def report(name: str, costs: Sequence[Cost], program: Path, twin: Path) -> None:
    outputs = {subprocess.check_output([it, ROUNDS]) for it in (program, twin)}
    if len(outputs) != 1:
        sys.exit(f"the program of {name} and its twin print different things")
    running = min(timed([str(program), ROUNDS], {}).cpu for _ in range(3))
    wall = statistics.median(it.wall for it in costs)
    cpu = statistics.median(it.cpu for it in costs)
    print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | {running:.2f} s |", flush=True)


def timed(command: Sequence[str], variables: dict[str, str]) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
