"""Makes Trimaran's tarball, .deb and wheel for this machine's architecture. `./dev package` runs it."""

import argparse
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import binary
import formats
import notices
from commands import REPOSITORY, output_of

# Ubuntu 22.04's.
GLIBC = "2.35"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, help="Cargo's folder; the files go to its `packages`")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    arguments = parser.parse_args()
    target = arguments.target.resolve()

    program = binary.build(arguments.profile, target / "static-link")
    os.umask(0o022)
    # Only now, or Cargo would build every crate with C code again.
    os.environ.setdefault("SOURCE_DATE_EPOCH", output_of("git", "log", "-1", "--format=%ct"))
    with tempfile.TemporaryDirectory(dir=target) as temporary:
        package = describe(stage(program, Path(temporary) / "files"))
        made = Path(temporary) / "packages"
        made.mkdir()
        # The tarball comes first, since making it checks the binary.
        for make in (formats.tarball, formats.deb, formats.wheel):
            make(package, made)
        write_checksums(made)
        shutil.rmtree(target / "packages", ignore_errors=True)
        made.rename(target / "packages")
    for file in sorted((target / "packages").iterdir()):
        print(file)


def stage(program: Path, folder: Path) -> Path:
    """Gathers all that ships in one folder."""
    documents = output_of("git", "ls-files", "README.md", "CHANGELOG.md", "LICENSE-*", "docs")
    for name in documents.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(REPOSITORY / name, folder / name)
    shutil.copy(program, folder / "program")
    (folder / "THIRD-PARTY-NOTICES").write_bytes(notices.gather())
    return folder


def describe(files: Path) -> formats.Package:
    workspace = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]
    crate = tomllib.loads((REPOSITORY / "cli/Cargo.toml").read_text())["package"]
    installer = (REPOSITORY / "sysroots/find/src/install.rs").read_text()
    (zig_version,) = re.findall(r'ZIG_VERSION: &str = "(.+)"', installer)
    return formats.Package(
        files=files,
        version=workspace["version"],
        summary=crate["description"],
        licence=workspace["license"],
        machine=platform.machine(),
        glibc=GLIBC,
        zig_version=zig_version,
    )


def write_checksums(folder: Path) -> None:
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(folder.iterdir())
    ]
    (folder / "SHA256SUMS").write_text("".join(lines))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"nothing was packaged: {error}")
