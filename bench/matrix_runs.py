"""Runs commands for the matrix benchmarks, and watches what Trimaran's own processes use."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    open_files: int


def environment(folder: Path) -> dict[str, str]:
    """Gives each folder a cache of its own, which starts empty."""
    return {**os.environ, "TRIMARAN_CACHE": str(folder / ".cache")}


def timed(command: Command, folder: Path) -> float:
    """The wall time of a command, which must succeed."""
    started = time.perf_counter()
    ran = subprocess.run(
        command, cwd=folder, env=environment(folder), capture_output=True, check=False
    )
    seconds = time.perf_counter() - started
    if ran.returncode != 0:
        sys.exit(f"{command} failed:\n{(ran.stdout + ran.stderr).decode()[-3000:]}")
    return seconds


def watched(command: Command, folder: Path) -> Usage:
    """Samples the resident memory and open files of Trimaran and its helpers, added together."""
    started = time.perf_counter()
    pages, files = 0, 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, env=environment(folder), stdout=quiet, stderr=quiet
    ) as run:
        while run.poll() is None:
            samples = [sample(process) for process in family(run.pid)]
            pages = max(pages, sum(resident for resident, _ in samples))
            files = max(files, sum(opened for _, opened in samples))
            time.sleep(0.1)
    if run.returncode != 0:
        sys.exit(f"{command} failed")
    return Usage(time.perf_counter() - started, pages * os.sysconf("SC_PAGESIZE") / 1e6, files)


def family(pid: int) -> list[Path]:
    """A process and its children. Trimaran's children are all its own helpers."""
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False).stdout
    return [Path("/proc", member) for member in [str(pid), *listed.decode().split()]]


def sample(process: Path) -> tuple[int, int]:
    try:
        return int((process / "statm").read_text().split()[1]), len(os.listdir(process / "fd"))
    except OSError:
        return 0, 0
