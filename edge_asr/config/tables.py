"""Text files and tables as people save them: any common separator, a title above the heading, and empty rows."""

import csv
import io
from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import ConfigError
from .tree import MOST_BYTES, Text, fault

SEPARATORS = ",;\t|"
HEADING_WITHIN = 20
MOST_LINES = 60_000
Row = list[Text]


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8")
    if len(text) > MOST_BYTES or text.count("\n") > MOST_LINES:
        raise ConfigError(f"{path} has over {MOST_BYTES >> 20} MB or {MOST_LINES} lines")
    return text


def rows_of(text: str, separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield [Text(cell.strip(), f"{path}, line {reader.line_num}") for cell in cells]
    except csv.Error as error:
        raise ConfigError(f"{path}, line {reader.line_num}: {error}") from None


def heading(cell: str) -> str:
    return " ".join(cell.casefold().split())


def read_table(text: str, path: Path, wanted: Collection[str]) -> list[dict[str, Text]] | None:
    """The filled cells of each row, by heading; or None if no row near the top has one of the `wanted` headings."""
    headed = [
        (rows, at)
        for rows in (list(rows_of(text, separator, path)) for separator in SEPARATORS)
        for at, row in enumerate(rows[:HEADING_WITHIN])
        if any(heading(cell) in wanted for cell in row)
    ]
    if not headed:
        return None
    rows, at = max(headed, key=lambda found: sum(map(bool, found[0][found[1]])))
    headings, found = list(map(heading, rows[at])), []
    for name in (name for name in wanted if headings.count(name) > 1):
        raise fault(rows[at][0], f"two columns have the heading '{name}'")
    for row in (row for row in rows[at + 1 :] if list(map(heading, row)) != headings):
        if any(row[len(headings) :]):
            raise fault(
                row[0], "this row has more cells than the heading; put quotes around a cell that holds the separator"
            )
        found.append({name: cell for name, cell in zip(headings, row, strict=False) if cell})
    return found
