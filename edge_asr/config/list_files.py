"""A list's values from a text file, one on each line, from a table saved as CSV, or from JSON or YAML."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .tables import SEPARATORS, as_number, heading, lines_of, read_table, read_text, rows_of, without_total
from .tree import JSON_LITERAL, Items, Node, Table, Text, as_items, as_text, fault, named_path, parse_file

TABLE_SUFFIXES, TREE_SUFFIXES = (".csv", ".tsv"), (".json", ".yaml", ".yml")
NAME_COLUMNS = ["in", "name", "names"]
HEADINGS = ("name", "names", "value", "values", "item", "items", "entry", "entries")
BULLET = re.compile(r"(?:[-*•]|(\d+)[.)])\s+(.+)")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
ROUNDED = re.compile(r"\d[.,]\d+E\+[1-9]\d")  # As a spreadsheet saves a long number.

log = logging.getLogger(__name__)


def as_template(name: str) -> str:
    """A name is no template: "Lamp (left)" is said without its brackets."""
    return re.sub(r"[][(){}<>|;\\]", " ", name)


def _entry(name: Text, value: Text | None = None) -> Table:
    if value and ROUNDED.fullmatch(value):
        log.warning("%s", fault(value, f"a spreadsheet may have rounded {value}; format its column as text"))
    plain = " ".join(unicodedata.normalize("NFC", name).split())
    spoken, as_written = (Text(text, name.place, quoted=True) for text in (as_template(plain), plain))
    return Table.at(name.place, {"in": spoken, "out": value or as_written})


def _as_json(values: list[Text], separator: str) -> dict[str, str]:
    """A spreadsheet's column of flags, or of numbers with fractions. Without any, 255,128,128 may be a colour."""
    if {*values} <= {"TRUE", "FALSE"}:
        return {value: value.lower() for value in values}
    if all(map(JSON_LITERAL.fullmatch, values)) or any(map(ROUNDED.fullmatch, values)):
        return {}
    points = [point for point in ".," if all(as_number(value, point) is not None for value in values)]
    if not (fraction := next((value for value in values if points and points[-1] in value), None)):
        return {}
    if points in ([".", ","], [separator]):
        log.warning("%s", fault(fraction, f"{fraction} may be no number, or another, so it stays text; for a number, "
                                "write it as in 1250.5"))  # fmt: skip
        return {}
    return {value: f"{as_number(value, points[0]):f}" for value in values}


def _line(cell: Text) -> int:
    return int(cell.place.rpartition(" ")[2])


def _own_headings(list_name: str) -> list[str]:
    kind = heading(re.sub("[-_]", " ", list_name)).removesuffix("s")
    return [kind + ending for ending in ("", "s", "es", " name", " names")]


def _under_heading(names: list[Text], list_name: str, path: Path) -> list[Text]:
    """One column needs no heading. It has one if a name near its top only says what the list is."""
    headings = {*HEADINGS, *(own := _own_headings(list_name))}
    headings |= {heading(path.stem)} if path.stem.endswith("s") else set()
    for place, name in enumerate(names[:3]):
        said = heading(name).removesuffix(":").strip()
        if said in headings or (not place and said == "in" and path.suffix.lower() in TABLE_SUFFIXES):
            if not place or _line(name) > _line(names[place - 1]) + 1:  # A title stands apart.
                return [other for other in names[place + 1 :] if other != name]
            if said != own[0]:
                raise fault(name, f"'{name}' looks like a heading; put # before it and the lines above it")
    return names


def _without_bullets(names: list[Text]) -> list[Text]:
    """Where all have one, or all are numbered in turn. "1. FC Köln" is a name."""
    plain = [
        Text(found[2], name.place)
        for place, name in enumerate(names, 1)
        if (found := BULLET.match(name)) and found[1] in (None, str(place))
    ]
    return plain if len(plain) == len(names) > 1 else names


def _one_column(text: str, path: Path) -> list[Text] | None:
    for separator in SEPARATORS:
        if any(sum(map(bool, row)) > 1 for row in rows_of(text, separator, path, checked=False)):
            return None
    separator = max(SEPARATORS, key=lambda sign: len(re.findall(rf"(?m)^[{sign}]|[{sign}]\s*$", text)))
    names = [cell for row in rows_of(text, separator, path) for cell in row if cell]
    for name in (name for name in names if re.search("[\r\n]", name)):
        raise fault(name, "a cell here takes in the next rows; close its quote on this line")
    rows = without_total([{"": name} for name in names[bool(names) and names[0].lower().startswith("sep=") :]])
    return [row[""] for row in rows]


def _from_table(text: str, path: Path, keys: dict[Any, Node], list_name: str) -> Iterator[Table]:
    spoken = [heading(as_text(keys["in"], "`in`"))] if "in" in keys else NAME_COLUMNS
    value = heading(as_text(keys["out"], "`out`")) if "out" in keys else "out"
    if (sheet := read_table(text, path, spoken)) is None and "in" not in keys:
        sheet = read_table(text, path, own := _own_headings(list_name))
        spoken = [*spoken, *own]
    if sheet is None:
        raise fault(
            keys["file"],
            f"{path} has no column '{spoken[0]}'; give the heading of the column to listen for as `in`, and that of "
            "the slot's values as `out`",
        )
    rows, values = sheet.rows, [row[value] for row in sheet.rows if value in row]
    if "out" in keys and not values:
        raise fault(keys["out"], f"{path} has no column '{keys['out']}', or it is empty")
    column = next((name for name in spoken if any(name in row for row in rows)), spoken[0])
    numbers = _as_json(values, sheet.separator)
    for row in rows:
        if column not in row:
            raise fault(next(iter(row.values())), f"this row has nothing under '{column}'")
        out = row.get(value)
        yield _entry(row[column], out and Text(numbers.get(out, out), out.place))


def _from_lines(text: str, path: Path) -> list[Text] | None:
    """None for a table, which a spreadsheet saves as text with tabs. It also puts quotes around a name with a comma."""
    lines = {number: line.strip() for number, line in enumerate(lines_of(text), 1) if line.strip()}
    if sum("\t" in line and not BULLET.match(line) for line in lines.values()) > max(len(lines) / 2, 1):
        return None
    plain = (found[1].replace('""', '"') if (found := QUOTED.fullmatch(line)) else line for line in lines.values())
    return [Text(name, f"{path}, line {number}") for number, name in zip(lines, plain, strict=True)]


def read_list(keys: dict[Any, Node], folder: Path, name: str) -> Items:
    path = named_path(as_text(keys["file"], "`file`"), folder)
    if len(keys) == 1 and path.suffix.lower() in TREE_SUFFIXES and isinstance(tree := parse_file(path), Items):
        return Items(_entry(item) if isinstance(item, Text) else item for item in as_items(tree))
    text, read_names = read_text(path), _one_column if path.suffix.lower() in TABLE_SUFFIXES else _from_lines
    if len(keys) > 1 or (names := read_names(text, path)) is None:
        return Items(_from_table(text, path, keys, name))
    return Items(map(_entry, _without_bullets(_under_heading(names, name, path))))
