"""What the readers share: whole files, numbered lines and checked fields, with errors that say where."""

import gzip
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import FormatError

MOST_BYTES = 1 << 30
LARGEST_ID = 2**31 - 2
LARGEST_COST = 1e12


@contextmanager
def open_packed(path: Path) -> Iterator[BinaryIO]:
    try:
        with cast(BinaryIO, gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (OSError, EOFError, ValueError, zlib.error) as error:  # The third is for a name with a NUL in it.
        raise FormatError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_bytes(path: Path) -> bytes:
    with open_packed(path) as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise FormatError(f"{path} has over {MOST_BYTES >> 30} GB")
    return content


class Line(NamedTuple):
    name: str
    number: int
    text: str

    def fault(self, message: str) -> FormatError:
        return FormatError(f"{self.name}, line {self.number}: {message}")

    def whole(self, field: str, what: str, largest: int = LARGEST_ID) -> int:
        if not (field.isascii() and field.isdecimal() and len(field) < 20 and int(field) <= largest):
            raise self.fault(f"{what} must be a whole number from 0 to {largest}, not '{field[:40]}'")
        return int(field)

    def real(self, field: str, what: str, infinite: float | None = None) -> float:
        """`infinite` is the one infinity that the field may be."""
        try:
            value = float(field)
        except ValueError:
            value = math.nan
        if not (abs(value) < LARGEST_COST or value == infinite):
            raise self.fault(f"{what} must be a number, not '{field[:40]}'")
        return value


def lines(content: bytes, name: str, *, empty: bool = False) -> Iterator[Line]:
    """Without their ends' spaces, and without the empty ones unless they are asked for."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{name}, line {line}: this is not UTF-8 text") from None
    found = (Line(name, number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    return (line for line in found if empty or line.text)


class Binary:
    """Little-endian fields, front to back."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.name, self.at = content, name, 0

    def fault(self, message: str) -> FormatError:
        return FormatError(f"{self.name}, byte {self.at}: {message}")

    def take(self, size: int, what: str) -> memoryview:
        if not 0 <= size <= len(self.content) - self.at:
            raise self.fault(f"the file is too short for {what}")
        self.at += size
        return memoryview(self.content)[self.at - size : self.at]

    def fields(self, layout: str, what: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout), what))

    def array(self, dtype: DTypeLike, count: int, what: str) -> NDArray[Any]:
        return np.frombuffer(self.take(count * np.dtype(dtype).itemsize, what), dtype)
