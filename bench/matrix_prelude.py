"""A suite with a prelude in every case, beside a script that builds it with zig cc: two jobs."""

import statistics
import tempfile
from pathlib import Path

from matrix_runs import timed
from matrix_speed import JOBS, ROUNDS, TARGETS, Tools, row
from prelude_suite import write_suite


def script(tools: Tools, folder: Path) -> list[str]:
    """Builds the runtime ahead. The script then runs the front end once for each case."""
    lines = ["set -e", 'cat "$1" > "$1.ll"']
    for target in TARGETS:
        compile_for = f"{tools.zig} -target {target} -O2"
        timed(["sh", "-c", f"{compile_for} -c runtime.c -o {target}.o"], folder)
        lines += [
            f'{compile_for} -Wno-override-module "$1.ll" {target}.o -o "$1.exe"',
            f'{tools.runners[target]} "$1.exe" | cmp - "${{1%.my}}.expected"',
        ]
    (folder / "case.sh").write_text("\n".join(lines))
    return ["sh", "-c", f"ls cases/*.my | xargs -n1 -P{JOBS} sh case.sh"]


def main(trimaran: Path) -> None:
    tools = Tools.find(trimaran)
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_suite(folder)
            ours = timed(tools.matrix(), folder)
            rounds.append((ours, timed(script(tools, folder), folder)))
    ours, theirs = map(statistics.median, zip(*rounds))
    print("| Work | Trimaran | Peer | Peer's time | Trimaran is |")
    print("|---|--:|---|--:|--:|")
    row("cases with a prelude, nothing cached", ours, "a script with zig cc", theirs)
