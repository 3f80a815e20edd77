"""A second machine beside the first, with SeaweedFS on loopback as their shared cache: two jobs."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from matrix_runs import timed
from matrix_speed import ROUNDS, Tools
from prelude_suite import write_suite

KEY, SECRET = "key", "secret"
PARTS = ["s3", "filer", "master", "volume"]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [it.getsockname()[1] for it in sockets]


@contextmanager
def seaweed(folder: Path) -> Iterator[str]:
    """Gives the endpoint of an S3 server that has the bucket `cache`."""
    credentials = [{"accessKey": KEY, "secretKey": SECRET}]
    user = {"name": "bench", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    flags = [f"-{part}.{port}" for part in PARTS for port in ["port", "port.grpc"]]
    ports = free_ports(len(flags))
    command = [
        *["weed", "server", "-dir=.", "-ip=127.0.0.1", "-master.peers=none"],
        *["-master.telemetry=false", "-volume.minFreeSpace=0"],
        *["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"],
        *["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"],
        *(f"{flag}={port}" for flag, port in zip(flags, ports)),
    ]
    endpoint = f"http://127.0.0.1:{ports[0]}"
    first_object = [
        *["curl", "--silent", "--fail", "--noproxy", "*", "--user", f"{KEY}:{SECRET}"],
        *["--aws-sigv4", "aws:amz:us-east-1:s3", "--request", "PUT", "--data", "first"],
        *["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", f"{endpoint}/cache/first"],
    ]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            while subprocess.run(first_object, check=False).returncode != 0:
                if server.poll() is not None:
                    sys.exit("SeaweedFS did not start")
                time.sleep(0.25)
            yield endpoint
        finally:
            server.kill()


def on_new_machine(tools: Tools, suite: Path, variables: list[str], has_libraries: bool) -> float:
    """The time of a run in a new checkout, whose cache is empty."""
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Path(scratch, "checkout")
        shutil.copytree(suite, checkout)
        if not has_libraries:
            variables = [*variables, f"ZIG_GLOBAL_CACHE_DIR={scratch}/zig"]
        return timed(["env", *variables, *tools.matrix()], checkout)


def main(trimaran: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("AWS_", "TRIMARAN_REMOTE"))]:
        del os.environ[name]
    tools = Tools.find(trimaran)
    with tempfile.TemporaryDirectory() as scratch, seaweed(Path(scratch)) as endpoint:
        suite = Path(scratch, "suite")
        write_suite(suite)
        reading = [
            "TRIMARAN_REMOTE_CACHE=s3://cache",
            f"AWS_ENDPOINT_URL={endpoint}",
            f"AWS_ACCESS_KEY_ID={KEY}",
            f"AWS_SECRET_ACCESS_KEY={SECRET}",
            "NO_PROXY=127.0.0.1",
        ]
        # By default a run would not wait until a new SeaweedFS has taken all its entries.
        writing = [*reading, "TRIMARAN_REMOTE_CACHE_WRITE=1", "TRIMARAN_REMOTE_CACHE_WAIT=60"]
        first = on_new_machine(tools, suite, writing, True)
        rounds = [
            (on_new_machine(tools, suite, [], True), on_new_machine(tools, suite, reading, False))
            for _ in range(ROUNDS)
        ]
        warm_zig, second = map(statistics.median, zip(*rounds))
        cold = on_new_machine(tools, suite, [], False)
    print("| Machine with an empty cache | Time | Times the second machine's |")
    print("|---|--:|--:|")
    for machine, seconds in [
        ("alone, and zig has yet to build its C libraries", cold),
        ("alone, with those libraries built", warm_zig),
        ("the first: with those libraries built, it fills the shared cache", first),
        ("the second: without them, it reads the shared cache", second),
    ]:
        print(f"| {machine} | {seconds:.2f} s | {seconds / second:.1f} |")
