"""Runs the benchmarks and prints their figures as Markdown: `./dev bench [NAME]...`."""

import argparse
from collections.abc import Callable
from pathlib import Path

import matrix_prelude
import matrix_scale
import matrix_shared
import matrix_speed
import matrix_ssh
import projects
import tri_builds
import tri_editor
import tri_idioms
import tri_repl
import tri_scale
import tri_speed
import tri_tasks

BENCHMARKS: dict[str, Callable[[Path], None]] = {
    "matrix-prelude": matrix_prelude.main,
    "matrix-shared": matrix_shared.main,
    "matrix-speed": matrix_speed.main,
    "matrix-scale": matrix_scale.main,
    "matrix-ssh": matrix_ssh.main,
    "projects": projects.main,
    "tri-speed": tri_speed.main,
    "tri-tasks": tri_tasks.main,
    "tri-idioms": tri_idioms.main,
    "tri-builds": tri_builds.main,
    "tri-scale": tri_scale.main,
    "tri-editor": tri_editor.main,
    "tri-repl": tri_repl.main,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trimaran", type=Path, help="a release build")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"unknown benchmark {name}; there are {', '.join(BENCHMARKS)}")
    for name in arguments.names or BENCHMARKS:
        print(f"## {name}\n", flush=True)
        BENCHMARKS[name](arguments.trimaran.resolve())
        print(flush=True)


if __name__ == "__main__":
    main()
