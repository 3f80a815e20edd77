"""Generates a large project of ordinary Tri, and a twin of it in Rust that prints the same.

    python3 bench/tri_project.py FOLDER LINES

Its modules are copies of those in `modules/`. Each copy has types of its own, other constants, and
other fields in one struct. `main` runs every module for as many rounds as its argument says.
"""

import itertools
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

MODULES = Path(__file__).resolve().parent / "modules"
KINDS = ("warehouse", "calculator", "maze")

MANIFEST = '[package]\nname = "twin"\nversion = "0.1.0"\nedition = "2024"\n\n[workspace]\n'

TRI_MAIN = Template("""\
use std::env;
$modules
fn main() {
    let rounds = env::args()[1].parse_int().unwrap();
    let mut total = 0;
$calls    println(total);
}
""")

RUST_MAIN = Template("""\
#![allow(dead_code)]
mod shared;
$modules
fn main() {
    let rounds: i64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut total = 0;
$calls    println!("{total}");
}
""")


@dataclass(frozen=True)
class Field:
    """The type and a value of a field, by the suffix of the language."""

    types: dict[str, str]
    values: dict[str, str]


FIELDS = (
    Field({"tri": "i64", "rs": "i64"}, {"tri": "1", "rs": "1"}),
    Field({"tri": "u8", "rs": "u8"}, {"tri": "2", "rs": "2"}),
    Field({"tri": "f64", "rs": "f64"}, {"tri": "0.5", "rs": "0.5"}),
    Field({"tri": "bool", "rs": "bool"}, {"tri": "true", "rs": "true"}),
    Field({"tri": "String", "rs": "String"}, {"tri": '""', "rs": "String::new()"}),
    Field({"tri": "[i64]", "rs": "Vec<i64>"}, {"tri": "[]", "rs": "Vec::new()"}),
    Field({"tri": "Option<i32>", "rs": "Option<i32>"}, {"tri": "None", "rs": "None"}),
)


@dataclass(frozen=True)
class Twins:
    """The folders of the two projects."""

    tri: Path
    rust: Path


def write_twins(folder: Path, lines: int) -> Twins:
    """The Tri project has at least `lines` lines. The same arguments give the same files."""
    twins = Twins(folder / "tri", folder / "rust")
    sources = {"tri": twins.tri, "rs": twins.rust / "src"}
    for suffix, source in sources.items():
        source.mkdir(parents=True)
        (source / f"shared.{suffix}").write_text((MODULES / f"shared.{suffix}").read_text())
    (twins.rust / "Cargo.toml").write_text(MANIFEST)

    names: list[str] = []
    kinds = itertools.cycle(KINDS)
    while lines > 0:
        kind = next(kinds)
        name = f"{kind}{len(names)}"
        for suffix, source in sources.items():
            (source / f"{name}.{suffix}").write_text(module(kind, len(names), suffix))
        lines -= (twins.tri / f"{name}.tri").read_text().count("\n")
        names.append(name)

    modules = "".join(f"mod {name};\n" for name in names)
    calls = "".join(f"    total += {name}::run(rounds);\n" for name in names)
    for suffix, main in (("tri", TRI_MAIN), ("rs", RUST_MAIN)):
        text = main.substitute(modules=modules, calls=calls)
        (sources[suffix] / f"main.{suffix}").write_text(text)
    return twins


def module(kind: str, number: int, suffix: str) -> str:
    chance = random.Random(number)
    fields = list(enumerate(chance.choices(FIELDS, k=chance.randint(1, 4))))
    return Template((MODULES / f"{kind}.{suffix}").read_text()).substitute(
        n=number,
        a=chance.randint(20, 90),
        b=chance.randint(3, 15),
        c=chance.randint(2, 6),
        fields="\n    ".join(f"extra{at}: {it.types[suffix]}," for at, it in fields),
        values=", ".join(f"extra{at}: {it.values[suffix]}" for at, it in fields),
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_twins(Path(sys.argv[1]), int(sys.argv[2]))
