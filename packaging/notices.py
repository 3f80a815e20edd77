"""Gathers the licences of what is linked into the binary."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from commands import output_of

# The Debian packages whose static libraries are linked.
PACKAGES = ["llvm-22-dev", "liblld-22-dev", "libstdc++6", "zlib1g-dev", "libzstd-dev", "libffi-dev"]

LICENCE_FILES = ("licen", "copying", "notice", "unlicense")


def gather() -> bytes:
    """Gives each text once, below the names of all that it covers."""
    covered: dict[bytes, list[str]] = defaultdict(list)
    for package in PACKAGES:
        covered[Path("/usr/share/doc", package, "copyright").read_bytes()].append(package)
    for name, text in crates_licences():
        covered[text].append(name)
    rule = "=" * 80
    return b"\n".join(
        "\n".join([rule, *names, rule, ""]).encode() + text for text, names in covered.items()
    )


def crates_licences() -> Iterator[tuple[str, bytes]]:
    tree = ["cargo", "tree", "--locked", "--package=trimaran", "--edges=normal,no-proc-macro"]
    linked = {tuple(line.split()[:2]) for line in output_of(*tree, "--prefix=none").splitlines()}
    host = output_of("rustc", "--print=host-tuple")
    metadata = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"]
    for crate in json.loads(output_of(*metadata))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            name = f"{crate['name']} {crate['version']} ({crate['license']})"
            folder = Path(crate["manifest_path"]).parent
            # A crate that wraps a C library may have only that library's, in a folder below.
            texts = licences_among(folder.glob("*")) or licences_among(folder.glob("*/*"))
            for text in texts or [b"These crates name their licence, and hold no copy of it.\n"]:
                yield name, text


def licences_among(paths: Iterable[Path]) -> list[bytes]:
    files = (it for it in sorted(paths) if it.name.lower().startswith(LICENCE_FILES))
    return [file.read_bytes() for file in files if file.is_file()]
