"""A CMake project on three targets, beside building and testing for each in turn, with two jobs."""

import json
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from matrix_runs import Command, timed
from matrix_speed import row

MODULES = 40
FUNCTIONS = 24
TESTS = 20
JOBS = 2
ROUNDS = 3
TARGETS = ("aarch64-linux-musl", "riscv64-linux-musl", "s390x-linux-musl")

# Both sides compile at -O2. At -O3 they would differ, since zig cc takes that for -O2.
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(generated C)
add_compile_options(-O2)
enable_testing()
file(GLOB modules src/*.c)
add_library(modules STATIC ${modules})
file(GLOB tests tests/*.c)
foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  add_executable(${name} ${test})
  target_link_libraries(${name} modules)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
"""

HEADERS = "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"

FUNCTION = """
uint32_t NAME(uint32_t seed) {
    uint32_t table[16];
    for (int i = 0; i < 16; i++) table[i] = seed = seed * FACTORu + OFFSETu;
    for (int i = 1; i < 16; i++)
        for (int j = i; j > 0 && table[j - 1] > table[j]; j--) {
            uint32_t held = table[j];
            table[j] = table[j - 1];
            table[j - 1] = held;
        }
    return table[5] ^ table[11];
}
"""


def value_of(seed: int, factor: int, offset: int) -> int:
    """What FUNCTION gives."""
    table = []
    for _ in range(16):
        seed = (seed * factor + offset) % 2**32
        table.append(seed)
    table.sort()
    return table[5] ^ table[11]


def write_project(folder: Path) -> None:
    """The numbers are new each time, so no compiler's cache has seen these sources."""
    for name in ("src", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "CMakeLists.txt").write_text(CMAKE)
    checks: list[list[str]] = [[] for _ in range(TESTS)]
    for module in range(MODULES):
        text = HEADERS
        for number in range(FUNCTIONS):
            name, factor, offset = f"mix_{module}_{number}", *random.sample(range(2**32), 2)
            function = FUNCTION.replace("FACTOR", str(factor)).replace("OFFSET", str(offset))
            text += function.replace("NAME", name)
            checks[module % TESTS].append(
                f"    uint32_t {name}(uint32_t);\n"
                f"    if ({name}(7) != {value_of(7, factor, offset)}u) return 1;\n"
            )
        (folder / "src" / f"module{module}.c").write_text(text)
    for number, lines in enumerate(checks):
        body = f"{HEADERS}int main(void) {{\n{''.join(lines)}    return 0;\n}}\n"
        (folder / "tests" / f"check{number}.c").write_text(body)


def by_hand(trimaran: Path, tools: Path) -> Command:
    """Uses the zig and the QEMU that Trimaran does."""
    tools.mkdir()
    listed = json.loads(subprocess.check_output([trimaran, "print-targets", "--json"]))
    steps = []
    for found in (it for it in listed if it["target"] in TARGETS):
        target, zig = found["target"], found["driver"][0]
        options = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_LINK_DEPENDS_USE_LINKER=OFF"]
        for name, words in (
            ("C_COMPILER", [*found["driver"], "-target", target]),
            ("AR", [zig, "ar"]),
            ("RANLIB", [zig, "ranlib"]),
        ):
            script = tools / f"{target}-{name}"
            script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            script.chmod(0o755)
            options.append(f"-DCMAKE_{name}={script}")
        options += [
            f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(found['runner'])}",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_C_FLAGS_RELEASE=-O3",
        ]
        steps += [
            f"cmake -S . -B out/{target} -GNinja {shlex.join(options)}",
            f"cmake --build out/{target} -j{JOBS}",
            f"ctest --test-dir out/{target} -j{JOBS}",
        ]
    return ["sh", "-ec", "\n".join(steps)]


def clone(project: Path, parent: Path) -> Path:
    """A copy at another path, whose files are new and whose cache is the original's."""
    copy = parent / project.name
    left_out = shutil.ignore_patterns("out", ".cache", ".trimaran")
    shutil.copytree(project, copy, ignore=left_out, copy_function=shutil.copy)
    (copy / ".cache").symlink_to(project / ".cache")
    return copy


def main(trimaran: Path) -> None:
    matrix = [str(trimaran), "matrix", "--project", "cmake", "--jobs", str(JOBS)]
    matrix += ["--target", ",".join(TARGETS)]
    rounds = []
    with tempfile.TemporaryDirectory() as scratch:
        peer = by_hand(trimaran, Path(scratch, "tools"))
        for number in range(ROUNDS + 1):
            project = Path(scratch, f"first{number}", "generated")
            write_project(project)
            first = timed(matrix, project)
            ours = clone(project, Path(scratch, f"clone{number}"))
            theirs = clone(project, Path(scratch, f"peer{number}"))
            rounds.append((first, timed(matrix, ours), timed(peer, theirs)))
    # The first round does not count: in it zig may build its C libraries, for either side.
    first, warm, in_turn = map(statistics.median, zip(*rounds[1:]))
    print("| Work | Trimaran | Peer | Peer's time | Trimaran is |")
    print("|---|--:|---|--:|--:|")
    row("a CMake project, nothing cached", first, "cmake and ctest in turn", in_turn)
    row("a fresh clone of it, cache warm", warm, "cmake and ctest in turn", in_turn)
