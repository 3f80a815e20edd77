"""Writes the same binary into a tarball, a .deb and a wheel."""

import base64
import hashlib
import os
import shutil
import stat
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from commands import REPOSITORY, output_of

LICENCES = ["LICENSE-APACHE", "LICENSE-MIT", "THIRD-PARTY-NOTICES"]

# A zip file has no earlier date.
START_OF_1980 = 315532800


@dataclass(frozen=True)
class Package:
    """What ships. `files` is a folder with the documents, and the binary as `program`."""

    files: Path
    version: str
    summary: str
    licence: str
    machine: str
    glibc: str
    zig_version: str

    @property
    def program(self) -> Path:
        return self.files / "program"


def tarball(package: Package, into: Path) -> None:
    """The binary releases itself, and refuses to if it needs a newer glibc."""
    shutil.copy(REPOSITORY / "packaging/trimaran.toml", package.files)
    target = f"--target={package.machine}-linux-gnu.{package.glibc}"
    for command in (["setup", "--quiet"], ["release", f"--version={package.version}"]):
        output_of(package.program, *command, target, "--no-cache", folder=package.files)
    (archive,) = (package.files / "dist").glob("*.tar.gz")
    shutil.move(archive, into)


def deb(package: Package, into: Path) -> None:
    root = package.files.with_name("deb")
    documents = root / "usr/share/doc/trimaran"
    shutil.copytree(package.files / "docs", documents / "docs")
    for name in ["README.md", "CHANGELOG.md", *LICENCES]:
        shutil.copy(package.files / name, documents)
    completions = root / "usr/share/bash-completion/completions"
    for folder in (root / "usr/bin", root / "DEBIAN", completions):
        folder.mkdir(parents=True)
    shutil.copy(package.program, root / "usr/bin/trimaran")
    (completions / "trimaran").write_text(output_of(package.program, "completions", "bash") + "\n")

    size = sum(file.stat().st_size for file in root.rglob("*") if file.is_file())
    control = [
        "Package: trimaran",
        # dpkg sorts a `~` before the release, as Cargo does a `-`.
        f"Version: {package.version.replace('-', '~')}",
        f"Architecture: {output_of('dpkg', '--print-architecture')}",
        "Maintainer: Trimaran's developers",
        f"Installed-Size: {size // 1024}",
        f"Depends: libc6 (>= {package.glibc})",
        "Recommends: python3-pip",
        "Section: devel",
        "Priority: optional",
        f"Description: {package.summary}",
        " Run `trimaran setup` as the user who will test. It gets zig with pip, and QEMU with apt.",
    ]
    (root / "DEBIAN/control").write_bytes(lines(control))
    output_of("dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", root, into)


def wheel(package: Package, into: Path) -> None:
    # Python spells the pre-release 1.0.0-rc.1 as 1.0.0rc1.
    release, _, pre_release = package.version.partition("-")
    version = release + pre_release.replace(".", "")
    tag = f"py3-none-manylinux_{package.glibc.replace('.', '_')}_{package.machine}"
    script, info = f"trimaran-{version}.data/scripts/trimaran", f"trimaran-{version}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: trimaran",
        f"Version: {version}",
        f"Summary: {package.summary}",
        f"License-Expression: {package.licence}",
        *(f"License-File: {name}" for name in LICENCES),
        f"Requires-Dist: ziglang=={package.zig_version}",
        "Description-Content-Type: text/markdown",
        "",
    ]
    layout = ["Wheel-Version: 1.0", "Generator: trimaran", "Root-Is-Purelib: false", f"Tag: {tag}"]
    entries = {
        script: package.program.read_bytes(),
        **{f"{info}/licenses/{name}": (package.files / name).read_bytes() for name in LICENCES},
        f"{info}/METADATA": lines(metadata) + (package.files / "README.md").read_bytes(),
        f"{info}/WHEEL": lines(layout),
    }
    record = [f"{name},sha256={wheel_hash(data)},{len(data)}" for name, data in entries.items()]
    entries[f"{info}/RECORD"] = lines([*record, f"{info}/RECORD,,"])

    date = time.gmtime(max(int(os.environ["SOURCE_DATE_EPOCH"]), START_OF_1980))[:6]
    with zipfile.ZipFile(into / f"trimaran-{version}-{tag}.whl", "w") as archive:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name, date)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == script else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def wheel_hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
