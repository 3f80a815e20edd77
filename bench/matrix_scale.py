"""How a matrix grows from 3,000 to 30,000 cells, and whether many jobs make it fail."""

import subprocess
import tempfile
from pathlib import Path

from matrix_runs import environment, watched
from workloads import write_programs

TARGETS = 3
REPEATS = 20


def growth(trimaran: Path, scratch: Path) -> None:
    print("| Cells, nothing cached | Time | Peak memory | Most open files |")
    print("|--:|--:|--:|--:|")
    seconds = []
    for cells in (3_000, 30_000):
        folder = scratch / str(cells)
        write_programs(folder / "cases", cells // TARGETS, ".ll")
        reports = ["--junit", "out.xml", "--json", "out.json", "--html", "out.html"]
        usage = watched([trimaran, "matrix", "cases", "--jobs", "2", *reports], folder)
        seconds.append(usage.seconds)
        figures = f"{usage.seconds:.1f} s | {usage.megabytes:.0f} MB | {usage.open_files}"
        print(f"| {cells:,} | {figures} |", flush=True)
    print(f"\nTen times the cells took {seconds[1] / seconds[0]:.1f} times as long.")


def steadiness(trimaran: Path, folder: Path) -> None:
    """Every fifth repeat builds everything again."""
    write_programs(folder / "cases", 600 // TARGETS, ".ll")
    failed = 0
    for repeat in range(REPEATS):
        flags = ["--no-cache"] if repeat % 5 == 4 else []
        command = [str(trimaran), "matrix", "cases", "--jobs", "16", *flags]
        ran = subprocess.run(
            command, cwd=folder, env=environment(folder), capture_output=True, check=False
        )
        failed += ran.returncode != 0
    print(f"{failed} of {REPEATS} runs of 600 cells with 16 jobs had a failure.")


def main(trimaran: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        growth(trimaran, Path(scratch))
        steadiness(trimaran, Path(scratch) / "steady")
