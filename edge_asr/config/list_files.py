"""A list's values from a text file, one on each line, or from a table saved as CSV."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .tables import SEPARATORS, heading, lines_of, read_table, read_text, rows_of
from .tree import Items, Node, Table, Text, as_text, fault, named_path

TABLE_SUFFIXES = (".csv", ".tsv")
NAME_COLUMNS = ["in", "name", "names"]
HEADINGS = ("name", "names", "value", "values", "item", "items", "entry", "entries")
ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")  # As a spreadsheet saves a long number.

log = logging.getLogger(__name__)


def as_template(name: str) -> str:
    """A name is no template: "Lamp (left)" is said without its brackets."""
    return re.sub(r"[][(){}<>|;\\]", " ", name)


def _entry(name: Text, value: Text | None = None) -> Table:
    if value and ROUNDED.fullmatch(value):
        log.warning("%s", fault(value, f"a spreadsheet may have rounded {value}; format its column as text"))
    plain = name.replace("\N{NO-BREAK SPACE}", " ")
    spoken, as_written = (Text(text, name.place, quoted=True) for text in (as_template(plain), plain))
    return Table.at(name.place, {"in": spoken, "out": value or as_written})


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


def _one_column(text: str, path: Path) -> list[Text] | None:
    for separator in SEPARATORS:
        if any(sum(map(bool, row)) > 1 for row in rows_of(text, separator, path, checked=False)):
            return None
    separator = max(SEPARATORS, key=lambda sign: len(re.findall(rf"(?m)^[{sign}]|[{sign}]\s*$", text)))
    names = [cell for row in rows_of(text, separator, path) for cell in row if cell]
    for name in (name for name in names if re.search("[\r\n]", name)):
        raise fault(name, "a cell here takes in the next rows; close its quote on this line")
    return names[bool(names) and names[0].lower().startswith("sep=") :]


def _from_table(text: str, path: Path, keys: dict[Any, Node], list_name: str) -> Iterator[Table]:
    spoken = [heading(as_text(keys["in"], "`in`"))] if "in" in keys else NAME_COLUMNS
    value = heading(as_text(keys["out"], "`out`")) if "out" in keys else "out"
    if (rows := read_table(text, path, spoken)) is None and "in" not in keys:
        rows = read_table(text, path, own := _own_headings(list_name))
        spoken = [*spoken, *own]
    if rows is None:
        raise fault(
            keys["file"],
            f"{path} has no column '{spoken[0]}'; give the heading of the column to listen for as `in`, and that of "
            "the slot's values as `out`",
        )
    if "out" in keys and not any(value in row for row in rows):
        raise fault(keys["out"], f"{path} has no column '{keys['out']}', or it is empty")
    column = next((name for name in spoken if any(name in row for row in rows)), spoken[0])
    for row in rows:
        if column not in row:
            raise fault(next(iter(row.values())), f"this row has nothing under '{column}'")
        yield _entry(row[column], row.get(value))


def read_list(keys: dict[Any, Node], folder: Path, name: str) -> Items:
    path = named_path(as_text(keys["file"], "`file`"), folder)
    text, names = read_text(path), None
    if len(keys) == 1 and path.suffix.lower() in TABLE_SUFFIXES:
        names = _one_column(text, path)
    elif len(keys) == 1:
        lines = enumerate(lines_of(text), 1)
        names = [Text(line.strip(), f"{path}, line {number}") for number, line in lines if line.strip()]
    if names is None:
        return Items(_from_table(text, path, keys, name))
    return Items(map(_entry, _under_heading(names, name, path)))
