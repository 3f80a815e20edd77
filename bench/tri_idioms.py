"""Shows that natural Tri code is not quadratic by accident.

    python3 bench/tri_idioms.py target/release/trimaran [IDIOM...]

Each idiom of `idioms.tri` runs at n and at 10n: built for release, built for debugging, and in the
interpreter. Its cost is the instructions that Valgrind counts, less those of a run at n = 1, so the
figures do not depend on the machine's load. It fails if any cost grows more than 15 times.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "idioms.tri"
N = 1_000
MAX_GROWTH = 15

Command = list[str | Path]


def main(trimaran: Path, names: Sequence[str] = ()) -> None:
    """Prints a Markdown table. Exits if an idiom grows too much, or its runs print other things."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        ways: dict[str, Command] = {
            "Release": build(trimaran, Path(scratch) / "release", ["--release"]),
            "Debug": build(trimaran, Path(scratch) / "debug", []),
            "Interpreted": [trimaran, "eval", SOURCE, "--"],
        }
        names = names or subprocess.check_output(ways["Release"], text=True).split()
        print(f"| Growth from n = {N:,} to {10 * N:,} | {' | '.join(ways)} |")
        print(f"|---|{'--:|' * len(ways)}")
        failed = []
        for name in names:
            runs = list(pool.map(growth, ([*way, name] for way in ways.values())))
            cells = " | ".join(f"{ratio:.1f}" for ratio, _ in runs)
            print(f"| {name.replace('_', ' ')} | {cells} |", flush=True)
            if len({output for _, output in runs}) > 1:
                sys.exit(f"the runs of {name} disagree")
            if any(ratio > MAX_GROWTH for ratio, _ in runs):
                failed.append(name)
    if failed:
        sys.exit(f"these grow more than {MAX_GROWTH} times: {', '.join(failed)}")


def build(trimaran: Path, executable: Path, flags: list[str]) -> Command:
    subprocess.run([trimaran, "build", SOURCE, "-o", executable, *flags], check=True)
    return [executable]


def growth(command: Command) -> tuple[float, str]:
    """How many times the cost grows, and what the largest run prints."""
    (start, _), (small, _), (large, output) = (count([*command, str(n)]) for n in (1, N, 10 * N))
    return (large - start) / (small - start), output


def count(command: Command) -> tuple[int, str]:
    """The instructions of a run, and what it prints."""
    valgrind = [
        "valgrind",
        "--tool=cachegrind",
        "--cache-sim=no",
        "--cachegrind-out-file=/dev/null",
    ]
    run = subprocess.run([*valgrind, *command], capture_output=True, text=True, check=False)
    total = re.search(r"I\s+refs:\s+([\d,]+)", run.stderr)
    if run.returncode != 0 or total is None:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
    return int(total[1].replace(",", "")), run.stdout


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
