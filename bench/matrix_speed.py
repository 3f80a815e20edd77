"""The matrix beside lit, zig cc and QEMU: 200 programs on three targets, with two jobs."""

import json
import random
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matrix_runs import Command, timed, watched
from workloads import Program, write_programs, write_runtime

PROGRAMS = 200
JOBS = 2
ROUNDS = 3
TARGETS = ("x86_64-linux-musl", "aarch64-linux-musl", "riscv64-linux-musl")

OWN_COMPILER = """[[suite]]
cases = ["cases/*.my"]
frontend = { command = ["cat", "{file}"] }
sources = ["runtime/*.c"]
"""

HELLO_TRI = 'fn main() { println("hello NUMBER"); }\n'
HELLO_C = '#include <stdio.h>\nint main(void) { puts("hello NUMBER"); return 0; }\n'


@dataclass(frozen=True)
class Tools:
    """Both sides use the same zig, with its C libraries built, and the same QEMU."""

    trimaran: Path
    zig: str
    runners: dict[str, str]

    @staticmethod
    def find(trimaran: Path) -> "Tools":
        listed = json.loads(subprocess.check_output([trimaran, "print-targets", "--json"]))
        rows = [row for row in listed if row["target"] in TARGETS]
        runners = {row["target"]: shlex.join(row["runner"]) for row in rows}
        return Tools(trimaran, shlex.join(rows[0]["driver"]), runners)

    def matrix(self) -> Command:
        return [self.trimaran, "matrix", "cases", "--jobs", str(JOBS)]

    def lit(self, folder: Path, sources: list[Path]) -> Command:
        """One lit test for each program, which builds, runs and compares it on each target."""
        tests = folder / "lit"
        tests.mkdir()
        (tests / "lit.cfg").write_text(
            "import os, lit.formats\nconfig.name = 'glue'\nconfig.suffixes = ['.test']\n"
            "config.test_format = lit.formats.ShTest()\nconfig.environment.update(os.environ)\n"
        )
        for source in sources:
            has_front_end = source.suffix == ".my"
            lines = [f"cat {source} > %t.ll"] if has_front_end else []
            for target in TARGETS:
                inputs = f"%t.ll {folder}/{target}.a" if has_front_end else source
                lines += [
                    f"{self.zig} -target {target} -O2 {inputs} -o %t",
                    f"{self.runners[target]} %t > %t.out",
                    f"cmp %t.out {source.with_suffix('.expected')}",
                ]
            (tests / f"{source.stem}.test").write_text("".join(f"RUN: {it}\n" for it in lines))
        return ["lit", "--quiet", f"-j{JOBS}", tests]


def row(work: str, ours: float, peer: str, theirs: float) -> None:
    ratio = f"{theirs / ours:.1f}× faster" if ours < theirs else f"{ours / theirs:.2f}× as long"
    print(f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {ratio} |", flush=True)


def in_turns(rounds: int, *runs: Callable[[], float]) -> list[float]:
    """The median time of each. Taking turns spreads the machine's moods over all of them."""
    times = [[run() for run in runs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def against_lit(tools: Tools, parent: Path, kind: str, suffix: str) -> tuple[Path, Command]:
    """Each round has new programs in a new folder. Gives the last folder, and lit's command."""
    rounds = []
    for number in range(ROUNDS):
        folder = parent / str(number)
        lit = tools.lit(folder, write_programs(folder / "cases", PROGRAMS, suffix))
        times = []
        for command in (tools.matrix(), lit):
            times += [timed(command, folder), timed(command, folder)]
        rounds.append(times)
    ours, our_second, theirs, their_second = map(statistics.median, zip(*rounds))
    row(f"{kind} cases, nothing cached", ours, "lit", theirs)
    row(f"{kind} cases, second run", our_second, "lit's second run", their_second)
    return folder, lit


def only_what_changed(tools: Tools, folder: Path, lit: Command) -> None:
    def after_an_edit(command: Command) -> float:
        Program.random(random.Random()).write(folder / "cases" / "case00000.ll")
        return timed(command, folder)

    changed = [*tools.matrix(), "--changed"]
    timed(changed, folder)
    [ours] = in_turns(7, lambda: after_an_edit(changed))
    row("IR cases, `--changed` after one is edited", ours, "lit", after_an_edit(lit))


def against_execution(tools: Tools, folder: Path) -> None:
    """The peer is one shell for each job, which starts the binaries and discards their output."""
    scripts = [["set -e"] for _ in range(JOBS)]
    for index, source in enumerate(sorted(folder.glob("cases/*.ll"))):
        for target in TARGETS:
            binary = folder / "bin" / f"{source.stem}-{target}"
            build = ["build", "--release", "--target", target]
            timed([tools.trimaran, *build, source, "-o", binary], folder)
            scripts[index % JOBS].append(f"{tools.runners[target]} {binary}")
    for job, lines in enumerate(scripts):
        (folder / f"job{job}.sh").write_text("\n".join(lines))
    shells = ["sh", "-c", f"ls job*.sh | xargs -n1 -P{JOBS} env -i /bin/sh > /dev/null"]
    ours, theirs = in_turns(7, lambda: timed(tools.matrix(), folder), lambda: timed(shells, folder))
    row("IR cases, second run", ours, "only executing the binaries", theirs)


def with_own_compiler(tools: Tools, folder: Path) -> None:
    sources = write_programs(folder / "cases", PROGRAMS, ".my")
    write_runtime(folder / "runtime")
    (folder / "trimaran.toml").write_text(OWN_COMPILER)
    for target in TARGETS:
        compile_each = (
            f'for c in runtime/*.c; do {tools.zig} -target {target} -O2 -c "$c" -o "$c.o"; done'
        )
        timed(["sh", "-ec", f"{compile_each}; ar rc {target}.a runtime/*.o"], folder)
    lit = tools.lit(folder, sources)
    timed(lit, folder)
    timed(tools.matrix(), folder)

    def after_an_edit(command: Command) -> float:
        Program.random(random.Random()).write(sources[0])
        return timed(command, folder)

    [ours] = in_turns(3, lambda: after_an_edit(tools.matrix()))
    row("own front end, one case changed", ours, "lit, runtime prebuilt", after_an_edit(lit))


def edit_and_run(tools: Tools, folder: Path) -> None:
    folder.mkdir()

    def after_an_edit(name: str, text: str, line: str) -> float:
        (folder / name).write_text(text.replace("NUMBER", str(random.getrandbits(60))))
        return timed(["sh", "-c", line], folder)

    ours, theirs = in_turns(
        21,
        lambda: after_an_edit("hello.tri", HELLO_TRI, f"{tools.trimaran} run hello.tri"),
        lambda: after_an_edit("hello.c", HELLO_C, f"{tools.zig} hello.c && ./a.out"),
    )
    row("`trimaran run hello.tri` after an edit", ours, "`zig cc hello.c && ./a.out`", theirs)


def main(trimaran: Path) -> None:
    tools = Tools.find(trimaran)
    print("| Work | Trimaran | Peer | Peer's time | Trimaran is |")
    print("|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ir, lit = against_lit(tools, folder / "ir", "IR", ".ll")
        only_what_changed(tools, ir, lit)
        against_execution(tools, ir)
        against_lit(tools, folder / "c", "C", ".c")
        with_own_compiler(tools, folder / "own")
        edit_and_run(tools, folder / "hello")
        usage = watched([*tools.matrix(), "--no-cache"], ir)
    print(f"\nTrimaran's own processes together, building the IR cases: {usage.megabytes:.0f} MB.")
