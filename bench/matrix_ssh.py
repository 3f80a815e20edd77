"""200 small cells on another machine, against `scp` and `ssh` for each: a real sshd, two jobs."""

import shutil
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, Popen

from matrix_runs import Command, timed
from matrix_shared import free_ports
from matrix_speed import ROUNDS

CELLS = 200
BOARD = Path(__file__).parent.parent / "qemu/ssh/loopback-board.sh"

# Takes the name of a case whose program is built, and then more options for ssh.
ONE_CELL = """\
case=$1; shift
scp -q -O "$@" "$case" "board:/tmp/$case" &&
    ssh "$@" board "/tmp/$case; rm /tmp/$case" | cmp - "$case.expected"
"""


@contextmanager
def board(folder: Path) -> Iterator[Path]:
    """Gives the config by which ssh reaches it."""
    sshd = shutil.which("sshd") or sys.exit("sshd is not on the PATH")
    [port] = free_ports(1)
    with Popen([str(BOARD), sshd, str(folder), str(port)], stderr=DEVNULL) as server:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if server.poll() is not None:
                    sys.exit("sshd did not start")
                time.sleep(0.1)
            yield folder / "ssh_config"
        finally:
            server.kill()


def write_suite(trimaran: Path, suite: Path, config: Path) -> None:
    suite.mkdir()
    (suite / "trimaran.toml").write_text(
        '[matrix]\ntargets = ["x86_64"]\n[[suite]]\ncases = ["*.c"]\n'
        f'[target.x86_64]\nssh = "board"\nssh-args = ["-F", "{config}"]\n'
    )
    (suite / "cell.sh").write_text(ONE_CELL)
    (suite / "names").write_text("".join(f"case{n}\n" for n in range(CELLS)))
    for n in range(CELLS):
        source = f'#include <stdio.h>\nint main(void) {{ printf("%d\\n", {n} * {n}); }}\n'
        (suite / f"case{n}.c").write_text(source)
        (suite / f"case{n}.expected").write_text(f"{n * n}\n")
        timed([trimaran, "build", f"case{n}.c", "--release", "-o", f"case{n}"], suite)


def main(trimaran: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, board(Path(scratch, "board")) as config:
        suite = Path(scratch, "suite")
        write_suite(trimaran, suite, config)
        each = ["xargs", "-a", "names", "-P2", "-I@", "sh", "cell.sh", "@", "-F", str(config)]
        shared = ["-oControlMaster=auto", f"-oControlPath={scratch}/master", "-oControlPersist=2"]
        commands: dict[str, Command] = {
            "`trimaran matrix`": [trimaran, "matrix", "--jobs", "2"],
            "`scp` and `ssh` for each": each,
            "the same, with `ControlMaster`": [*each, *shared],
        }
        timed(commands["`trimaran matrix`"], suite)
        rounds = [[timed(command, suite) for command in commands.values()] for _ in range(ROUNDS)]
    times = [statistics.median(column) for column in zip(*rounds)]
    print(f"| {CELLS} cells whose programs are built | Time | Times Trimaran's |")
    print("|---|--:|--:|")
    for name, seconds in zip(commands, times):
        print(f"| {name} | {seconds:.2f} s | {seconds / times[0]:.1f} |")
