"""Shows Tri's strings, arrays, enums and functions in gdb. Every debug build carries this script."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import gdb  # type: ignore[import-untyped]


class Text:
    """Something that is shown as one piece of text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


class String:
    def __init__(self, header: gdb.Value) -> None:
        self.header = header

    def to_string(self) -> gdb.LazyString:
        return self.header["elements"].lazy_string("utf-8", int(self.header["length"]))

    def display_hint(self) -> str:
        return "string"


class Array:
    def __init__(self, header: gdb.Value) -> None:
        self.header = header

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        for index in range(int(self.header["length"])):
            yield f"[{index}]", self.header["elements"][index]

    def display_hint(self) -> str:
        return "array"


class Variant:
    def __init__(self, name: str, fields: gdb.Value) -> None:
        self.name = name
        self.fields = fields

    def to_string(self) -> str:
        return self.name

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        for field in self.fields.type.fields():
            yield field.name, self.fields[field]

    def display_hint(self) -> str | None:
        return "array" if self.fields.type.fields()[0].name == "0" else None


def number(value: gdb.Value) -> Text | None:
    """gdb takes a byte for a character, and Tri's `char` for C's."""
    if value.type.name == "char" and value.type.sizeof == 4:
        return Text(repr(chr(int(value))) if int(value) <= sys.maxunicode else str(int(value)))
    return Text(str(int(value))) if value.type.name in ("u8", "i8") else None


def variant(enum: gdb.Value, name: str) -> Variant | Text:
    has_fields = any(field.name == name for field in enum.type.fields())
    return Variant(name, enum[name]) if has_fields else Text(name)


def boxed_variant(cell: gdb.Value) -> Variant | Text:
    tag, *with_fields = cell.type.target().fields()
    names = [field.name for field in tag.type.fields()]
    # A variant without fields has no cell, and its number stands in for the pointer.
    if int(cell) < len(names):
        return Text(names[int(cell)])
    index = int(cell[tag]) if len(with_fields) > 1 else names.index(with_fields[0].name)
    return variant(cell.dereference(), names[index])


def printer_for(value: gdb.Value) -> Text | String | Array | Variant | None:
    if value.type.name is None or value.is_optimized_out:
        return None
    if value.type.code != gdb.TYPE_CODE_STRUCT or not value.type.fields():
        return number(value)
    marker = value.type.fields()[0].name
    if marker is None or not marker.startswith("tri_"):
        return None
    inner = value[marker]
    if marker == "tri_string":
        return String(inner) if inner["length"] > 0 else Text('""')
    if marker == "tri_array":
        return Array(inner) if inner["length"] > 0 else Text("{}")
    if marker == "tri_tag":
        return variant(value, str(inner))
    if marker == "tri_cell":
        return boxed_variant(inner)
    if marker == "tri_function":
        return Text(f"fn {inner['code']}")
    return None


gdb.current_objfile().pretty_printers.append(printer_for)
