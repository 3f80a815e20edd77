"""Links a Trimaran that needs no shared library but glibc's.

Only the last link differs from an ordinary build, so the two share every other crate.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from commands import REPOSITORY, output_of

STATIC_LIBRARIES = ["libstdc++.a", "libz.a", "libzstd.a", "libffi.a"]

GLIBCS_OWN = re.compile(r"lib[cm]\.so\.6|ld-linux-.+")


def build(profile: str, folder: Path) -> Path:
    """Gives the binary. `folder` is for the files that its link needs."""
    prepare_link(folder)
    cargo = ["cargo", "rustc", "--locked", f"--profile={profile}", "--package=trimaran"]
    cargo += ["--bin=trimaran", "--message-format=json-render-diagnostics"]
    rustc = [f"-Lnative={folder}", f"-Clink-arg={folder / 'arc4random.o'}", "-Cstrip=symbols"]
    messages = map(json.loads, output_of(*cargo, "--", *rustc).splitlines())
    (program,) = [Path(message["executable"]) for message in messages if message.get("executable")]
    check_libraries(program)
    return program


def prepare_link(folder: Path) -> None:
    """The linker searches this folder first, and finds there only the static form of a library."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in STATIC_LIBRARIES:
        library = Path(output_of("cc", f"-print-file-name={name}"))
        if not library.is_absolute():
            sys.exit(f"cc finds no {name}: install the library's development files")
        (folder / name).symlink_to(library)
    # Rust asks for the unwinder by the name of its shared form.
    (folder / "libgcc_s.a").write_text("GROUP(-lgcc_eh -lgcc)\n")
    source = REPOSITORY / "packaging/arc4random.c"
    output_of("cc", "-c", "-O2", "-fPIC", source, "-o", folder / "arc4random.o")


def check_libraries(program: Path) -> None:
    headers = output_of("objdump", "--private-headers", program)
    needed = re.findall(r"^\s*NEEDED\s+(\S+)", headers, re.MULTILINE)
    others = [name for name in needed if not GLIBCS_OWN.fullmatch(name)]
    if others:
        sys.exit(f"the binary needs {', '.join(others)}: add to STATIC_LIBRARIES in {__file__}")
