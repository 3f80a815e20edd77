"""Times cells at the prompt, beside `trimaran run` on the same code.

    python3 bench/tri_repl.py target/release/trimaran

Each turn puts another number into the code, so neither side has seen that very program. The prompt
has run other cells before the first turn, and `run` has the C runtime in its cache. A cell's time is
from sending it until its value is read back. The two must print the same.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TURNS = 15


@dataclass(frozen=True)
class Workload:
    """`N` stands for the number of the turn."""

    name: str
    items: str
    statements: str
    value: str


WORKLOADS = (
    Workload("arithmetic", "", "", "N * 7 + 1"),
    Workload(
        "a new function",
        "fn steps(n: i64) -> i64 { if n < 2 { N } else { steps(n - 1) + steps(n - 2) } }",
        "",
        "steps(10)",
    ),
    Workload(
        "sorting and a map",
        "",
        'let mut words = "a rose is a rose N".split(" "); words.sort(); '
        "let mut counts = Map::new(); "
        "for word in words { counts[word] = counts.get(word).unwrap_or(0) + 1; }",
        "counts",
    ),
    Workload(
        "a type and floats",
        "struct Point { x: f64, y: f64 }",
        "let p = Point { x: N.5, y: 2.0 };",
        "(p, (p.x * p.x + p.y * p.y).sqrt().sin())",
    ),
)


def main(trimaran: Path) -> None:
    """Prints a Markdown table."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "cell.tri"
        environment = {**os.environ, "TRIMARAN_CACHE": f"{scratch}/cache"}
        source.write_text("fn main() {}")
        run(trimaran, source, environment)
        print("| Cell | First turn | Later turns, median | `trimaran run` | Share |")
        print("|---|--:|--:|--:|--:|")
        with subprocess.Popen(
            [trimaran, "repl"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as prompt:
            evaluate(prompt, "0")
            for it in WORKLOADS:
                cells, runs = [], []
                for turn in map(str, range(1, TURNS + 1)):
                    cell = f"{it.items} {it.statements} {it.value}"
                    shown = f'let value = {it.value}; println("{{value:?}}");'
                    program = f"{it.items} fn main() {{ {it.statements} {shown} }}"
                    source.write_text(program.replace("N", turn))
                    cell_seconds, cell_output = evaluate(prompt, cell.replace("N", turn))
                    run_seconds, run_output = run(trimaran, source, environment)
                    if cell_output != run_output:
                        sys.exit(f"{it.name}: {cell_output!r} is not {run_output!r}")
                    cells.append(1000 * cell_seconds)
                    runs.append(1000 * run_seconds)
                warm, whole = statistics.median(cells[1:]), statistics.median(runs)
                figures = f"{cells[0]:.1f} ms | {warm:.1f} ms | {whole:.1f} ms"
                print(f"| {it.name} | {figures} | {warm / whole:.2f} |")


def evaluate(prompt: "subprocess.Popen[str]", cell: str) -> tuple[float, str]:
    assert prompt.stdin and prompt.stdout
    started = time.perf_counter()
    print(cell, file=prompt.stdin, flush=True)
    output = prompt.stdout.readline()
    return time.perf_counter() - started, output


def run(trimaran: Path, source: Path, environment: dict[str, str]) -> tuple[float, str]:
    started = time.perf_counter()
    output = subprocess.check_output([trimaran, "run", source], env=environment, text=True)
    return time.perf_counter() - started, output


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
