"""Text files and tables as people save them: any common separator, a title above the heading, and empty rows."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice, starmap
from pathlib import Path
from typing import NamedTuple

from ..errors import ConfigError
from .tree import MOST_BYTES, Text, fault, read_document

SEPARATORS = ",;\t|"
HEADING_WITHIN = 20
MOST_LINES = 60_000
# "#1 combo" is a name, "#" the heading of a column of numbers, and "#ff0000,red" a row.
# What is pasted from a chat comes between fences.
COMMENT = re.compile(rf"\s*#+(\s+[^\s{SEPARATORS}].*|[^\d{SEPARATORS}][^{SEPARATORS}]*|)\s*|```\w*\s*")
BLANK = re.compile(r"\s*(:?--+:?\s*)?")  # Or a part of the rule under a heading.
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)( ?:[\s\d.,]*)?")
# By its decimal sign: a number as a spreadsheet shows it. With a zero in front, it is a code.
NUMBERS = {
    point: re.compile(
        rf"-?(0|[1-9]\d{{0,2}}([{mark}\u00a0\u202f]\d{{3}})+|[1-9]\d*)([{point}]\d+)?(E[-+]\d\d)?", re.ASCII
    )
    for point, mark in ((".", ","), (",", "."))
}
Row = list[Text]

log = logging.getLogger(__name__)


class Sheet(NamedTuple):
    rows: list[dict[str, Text]]  # The filled cells of each, by heading.
    separator: str


def read_text(path: Path) -> str:
    content = read_document(path)
    if len(content) > MOST_BYTES or len(content.splitlines()) > MOST_LINES:
        raise ConfigError(f"{path} has over {MOST_BYTES >> 20} MB or {MOST_LINES} lines")
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8 (a spreadsheet as CSV)")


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
            filled = [cell for cell in cells if not BLANK.fullmatch(cell)]
            if filled and not re.match(r"\s*#\s", filled[0]):
                yield [Text(cell.strip(), place) for cell in cells]
    except csv.Error as error:
        if checked:
            raise ConfigError(f"{path}, line {done + 1}: {unclosed if 'limit' in str(error) else error}") from None


def heading(cell: str) -> str:
    """The same however it was typed."""
    plain = unicodedata.normalize("NFKC", cell).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


def as_number(cell: str, point: str) -> Decimal | None:
    if len(cell) > 40 or not NUMBERS[point].fullmatch(cell):
        return None
    return Decimal(re.sub(rf"[^-+\dE{point}]", "", cell).replace(",", "."))


def _sums_up(cell: str, above: list[str]) -> bool:
    """Whether it cannot be one more cell of its column: it is empty, their sum, or a count under text."""
    if not cell:
        return all(above)
    for point in NUMBERS:
        *numbers, own = (as_number(text.strip("$£€ \N{NO-BREAK SPACE}"), point) for text in (*above, cell))
        if own is not None and not any(numbers):
            return own == len(above)
        if own and own == sum(filter(None, numbers)) and own - 1 != numbers[-1]:  # 1, 2, 3 only counts on.
            return True
    return False


def without_total(rows: list[dict[str, Text]]) -> list[dict[str, Text]]:
    """A last row that begins with "Total" may also be that of a name, so another cell must show that it is none."""
    if len(rows) < 2 or not (label := TOTAL.fullmatch(first := next(iter(rows[-1].values())))):
        return rows
    *above, last = rows
    columns = ((last.get(name, ""), [row.get(name, "") for row in above]) for name in {*above[0], *last})
    if label[1] or label[3] or any(starmap(_sums_up, columns)):
        return above
    log.warning("%s", fault(first, f"'{first}' is taken for a name; if it is the table's total, delete this row"))
    return rows


def read_table(text: str, path: Path, wanted: Collection[str]) -> Sheet | None:
    """None if no row near the top has one of the `wanted` headings."""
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
    return Sheet(without_total(found), separator)
