"""Compares Tri's compiled code with twins in C and Rust.

    python3 bench/tri_speed.py target/release/trimaran [PROGRAM...]

Tri is built as a user gets it, with every check on. C is built by `clang-22 -O2` and Rust by
`rustc -O`, both against the system's libc. So is the file that Tri's C back end writes, by
`gcc -O2`. Each figure is the least of several runs, which take turns. Time is user and system CPU
time, and memory is the peak resident size.
"""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
RUNS = 5

# The argument of each program. Word counts read the text on stdin instead.
SIZES = {
    "n_body": 5_000_000,
    "spectral_norm": 2_500,
    "fannkuch": 10,
    "sieve": 2_000_000,
    "matrix_product": 500,
    "binary_trees": 17,
    "red_black_tree": 100_000,
    "word_counts": 0,
    "string_building": 100_000,
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    kibibytes: int


def main(trimaran: Path, names: Sequence[str] = tuple(SIZES)) -> None:
    """Prints a Markdown table. Exits if the twins of a program disagree."""
    print(
        "| Program | C | Tri's time ÷ C | Rust's time ÷ C | C's peak | Tri's peak ÷ C | Rust's peak ÷ C "
        "| Through gcc ÷ Tri's time |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        text = write_words(folder / "words.txt")
        rows = []
        for name in names:
            c, tri, rust, through_c = measure(
                build_twins(trimaran, name, folder), SIZES[name], text
            )
            ratios = [it.seconds / c.seconds for it in (tri, rust)]
            ratios += [it.kibibytes / c.kibibytes for it in (tri, rust)]
            ratios.append(through_c.seconds / tri.seconds)
            rows.append(ratios)
            print_row(
                name.replace("_", " "),
                f"{c.seconds:.2f} s",
                f"{c.kibibytes / 1024:.1f} MiB",
                ratios,
            )
        print_row(
            "**geometric mean**", "", "", [statistics.geometric_mean(it) for it in zip(*rows)]
        )
        hello = build_tri(trimaran, "hello", folder)
        print(f"\nA stripped static hello world takes {hello.stat().st_size:,} bytes.")


def print_row(name: str, time: str, peak: str, ratios: Sequence[float]) -> None:
    shown = [f"{ratio:.2f}" for ratio in ratios]
    print("|", " | ".join([name, time, *shown[:2], peak, *shown[2:]]), "|", flush=True)


def write_words(path: Path) -> Path:
    """Writes four million words, of which a few are common and most are rare, as in prose."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 12))) for _ in range(100_000)
    ]
    text = chance.choices(
        words, weights=[1 / rank for rank in range(1, len(words) + 1)], k=4_000_000
    )
    path.write_text("".join(" ".join(text[at : at + 10]) + "\n" for at in range(0, len(text), 10)))
    return path


def build_tri(trimaran: Path, name: str, folder: Path) -> Path:
    program = folder / f"{name}-tri"
    subprocess.run(
        [trimaran, "build", PROGRAMS / f"{name}.tri", "--release", "-o", program], check=True
    )
    return program


def build_through_c(trimaran: Path, name: str, folder: Path) -> Path:
    program, source = folder / f"{name}-gcc", folder / f"{name}-gcc.c"
    emit = ["--release", "--emit", "c", "-o", str(source)]
    subprocess.run([str(trimaran), "build", str(PROGRAMS / f"{name}.tri"), *emit], check=True)
    subprocess.run(["gcc", "-O2", source, "-lm", "-o", program], check=True)
    return program


def build_twins(trimaran: Path, name: str, folder: Path) -> list[Path]:
    c, rust = folder / f"{name}-c", folder / f"{name}-rust"
    # Tri never fuses a multiplication and an addition, and the outputs must be equal.
    subprocess.run(
        ["clang-22", "-O2", "-ffp-contract=off", PROGRAMS / f"{name}.c", "-lm", "-o", c], check=True
    )
    subprocess.run(
        ["rustc", "-O", "--edition=2024", PROGRAMS / f"{name}.rs", "-o", rust], check=True
    )
    return [c, build_tri(trimaran, name, folder), rust, build_through_c(trimaran, name, folder)]


def measure(programs: Sequence[Path], size: int, text: Path) -> list[Cost]:
    rounds = [[run(program, size, text) for program in programs] for _ in range(RUNS)]
    if len({output for runs in rounds for output, _ in runs}) != 1:
        sys.exit(f"the outputs of {programs[0].name} and its twins differ")
    return [
        Cost(min(cost.seconds for _, cost in runs), min(cost.kibibytes for _, cost in runs))
        for runs in zip(*rounds)
    ]


def run(program: Path, size: int, text: Path) -> tuple[bytes, Cost]:
    # A child of this process would be charged with the interpreter's memory from before its exec.
    # GNU time is small, and starts the program itself.
    command = ["time", "--format=%M", str(program), str(size)]
    with text.open("rb") as stdin:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, stdin=stdin, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout, Cost(seconds, int(done.stderr))


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SIZES):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or tuple(SIZES))
