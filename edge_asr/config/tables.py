"""Text files and tables as people save them: any common separator, a title above the heading, and empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..errors import ConfigError
from .tree import MOST_BYTES, Text, fault, read_document

SEPARATORS = ",;\t|"
HEADING_WITHIN = 20
MOST_LINES = 60_000
# "#1 combo" is a name, "#" the heading of a column of numbers, and "#ff0000,red" a row.
# What is pasted from a chat comes between fences.
COMMENT = re.compile(rf"\s*#+(\s+[^\s{SEPARATORS}].*|[^\d{SEPARATORS}][^{SEPARATORS}]*|)\s*|```\w*\s*")
Row = list[Text]


def read_text(path: Path) -> str:
    content = read_document(path)
    if len(content) > MOST_BYTES or len(content.splitlines()) > MOST_LINES:
        raise ConfigError(f"{path} has over {MOST_BYTES >> 20} MB or {MOST_LINES} lines")
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8")


def lines_of(text: str) -> list[str]:
    """With each comment as an empty line."""
    return ["\n" if COMMENT.fullmatch(line) else line for line in io.StringIO(text, newline="")]


def _is_closed(lines: list[str], separator: str) -> bool:
    """Whether a row's quotes are. A quote that was forgotten takes in the rows up to the next quote, or to the end."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        return len(lines) == 1 and "end of data" not in str(error)
    return True


def rows_of(text: str, separator: str, path: Path, *, checked: bool = True) -> Iterator[Row]:
    lines, done = lines_of(text), 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    unclosed = "a quote here is not closed; close it, or write it twice inside quotes"
    try:
        for cells in reader:
            place, own, done = f"{path}, line {done + 1}", lines[done : reader.line_num], reader.line_num
            if checked and (len(own) > 1 or done == len(lines)) and not _is_closed(own, separator):
                raise ConfigError(f"{place}: {unclosed}")
            if (filled := [cell for cell in cells if cell.strip()]) and not re.match(r"\s*#\s", filled[0]):
                yield [Text(cell.strip(), place) for cell in cells]
    except csv.Error as error:
        if checked:
            raise ConfigError(f"{path}, line {done + 1}: {unclosed if 'limit' in str(error) else error}") from None


def heading(cell: str) -> str:
    return " ".join(cell.casefold().split())


def read_table(text: str, path: Path, wanted: Collection[str]) -> list[dict[str, Text]] | None:
    """The filled cells of each row, by heading; or None if no row near the top has one of the `wanted` headings."""
    headed = [
        (sum(map(bool, row)), separator, at)
        for separator in SEPARATORS
        for at, row in enumerate(islice(rows_of(text, separator, path, checked=False), HEADING_WITHIN))
        if any(heading(cell) in wanted for cell in row)
    ]
    if not headed:
        return None
    _, separator, at = max(headed, key=lambda found: found[0])
    rows = list(rows_of(text, separator, path))
    headings, found = list(map(heading, rows[at])), []
    for name in (name for name in wanted if headings.count(name) > 1):
        raise fault(rows[at][0], f"two columns have the heading '{name}'")
    for row in (row for row in rows[at + 1 :] if list(map(heading, row)) != headings):
        if any(row[len(headings) :]):
            raise fault(
                row[0], "this row has more cells than the heading; put quotes around a cell that holds the separator"
            )
        found.append({name: cell for name, cell in zip(headings, row, strict=False) if cell})
        if any(separator in cell and re.search("[\r\n]", cell) for name, cell in found[-1].items() if name in wanted):
            raise fault(row[0], "a cell here takes in the next rows; close its quote on this line")
    return found
