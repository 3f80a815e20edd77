"""Measures what tasks gain and cost.

    python3 bench/tri_tasks.py target/release/trimaran

The ray tracer is built as it is, and again with `map` in the place of each `par_map`, which makes
it a program without tasks. Both run on two cores. Each figure is the least wall-clock time of
several runs, which take turns.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

RAY_TRACER = Path(__file__).resolve().parent.parent / "examples/tri/raytracer"
PICTURES = {"as text": ["4000"], "in colour": ["--ppm", "2000"]}
RUNS = 7

MESSAGES = 1_000_000
PIPELINE = f"""
use std::task::{{channel, spawn}};

fn main() {{
    let (sender, receiver) = channel::<i64>(1000);
    let producer = spawn(|| for n in 0..{MESSAGES} {{ sender.send(n); }});
    let mut total = 0;
    while let Some(n) = receiver.recv() {{
        total += n;
    }}
    producer.join();
    println(total);
}}
"""

SPAWNS = 20_000
SHORT_TASKS = f"""
use std::task::spawn;

fn main() {{
    let mut total = 0;
    for n in 0..{SPAWNS} {{
        total += spawn(|| n).join();
    }}
    println(total);
}}
"""


def main(trimaran: Path) -> None:
    """Prints a Markdown table. Exits if the two ray tracers disagree."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("this benchmark needs two cores")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tracers = [
            build(trimaran, without_tasks(folder), folder / "plain"),
            build(trimaran, RAY_TRACER, folder / "parallel"),
        ]
        print("| Ray tracer | `map` | `par_map` | Speed-up |")
        print("|---|--:|--:|--:|")
        for name, arguments in PICTURES.items():
            plain, parallel = measure(tracers, arguments, cores)
            print(f"| {name} | {plain:.2f} s | {parallel:.2f} s | {plain / parallel:.2f} |")
        print()
        for what, text, count in [
            ("A number through a channel", PIPELINE, MESSAGES),
            ("A `spawn` and its `join`", SHORT_TASKS, SPAWNS),
        ]:
            source = folder / "small.tri"
            source.write_text(text)
            [seconds] = measure([build(trimaran, source, folder / "small")], [], cores)
            print(f"{what} takes {seconds / count * 1e6:.2f} µs.")


def without_tasks(folder: Path) -> Path:
    project = shutil.copytree(RAY_TRACER, folder / "raytracer")
    for source in project.glob("*.tri"):
        source.write_text(source.read_text().replace(".par_map(", ".map("))
    return project


def build(trimaran: Path, source: Path, program: Path) -> Path:
    subprocess.run([trimaran, "build", source, "--release", "-o", program], check=True)
    return program


def measure(
    programs: Sequence[Path], arguments: Sequence[str], cores: Sequence[int]
) -> list[float]:
    rounds = [[run(program, arguments, cores) for program in programs] for _ in range(RUNS)]
    if len({output for runs in rounds for output, _ in runs}) != 1:
        sys.exit("the outputs differ")
    return [min(seconds for _, seconds in runs) for runs in zip(*rounds)]


def run(program: Path, arguments: Sequence[str], cores: Sequence[int]) -> tuple[bytes, float]:
    command = ["taskset", "--cpu-list", ",".join(map(str, cores)), str(program), *arguments]
    # The reader of a pipe would compete for the cores.
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        subprocess.run(command, stdout=output, check=True)
        seconds = time.perf_counter() - start
        output.seek(0)
        return output.read(), seconds


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
