"""Features and log likelihoods: HTK parameter files, Kaldi archives and NumPy files."""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError
from . import htk
from .htk import Parameters
from .reading import MOST_BYTES, open_packed, read_bytes

Matrix = NDArray[np.float32]
HTK_SUFFIXES, KALDI_SUFFIX, NUMPY_SUFFIX = (".htk", ".mfc", ".fbank"), ".ark", ".npy"
KALDI_TYPES = {b"FM": "<f4", b"DM": "<f8", b"CM": "u1", b"CM2": "<u2", b"CM3": "u1"}
KALDI_KNOTS = (0, 64, 192, 255)  # The bytes that stand for a column's least value, its quartiles and its greatest.


def kaldi_bytes(key: str, matrix: Matrix) -> bytes:
    size = struct.pack("<bibi", 4, len(matrix), 4, matrix.shape[1] * bool(len(matrix)))
    return "_".join(key.split()).encode() + b" \0BFM " + size + matrix.astype("<f4").tobytes()


def _read_numpy(path: Path) -> Matrix:
    try:
        matrix: Matrix = np.lib.format.read_array(io.BytesIO(read_bytes(path))).astype(np.float32)
    except (ValueError, TypeError, MemoryError) as error:
        raise FormatError(f"{path} is no NumPy array of numbers: {error}") from None
    return matrix


def _kaldi_word(file: BinaryIO) -> bytes:
    return b"".join(islice(iter(lambda: file.read(1).replace(b" ", b""), b""), 4096))


def _binary_kaldi_matrix(file: BinaryIO, where: str) -> Matrix:
    """Not by kaldi_native_io, which takes an archive that was cut short for a whole one."""
    if (kind := _kaldi_word(file)) not in KALDI_TYPES:
        raise FormatError(f"{where} is no matrix")
    head = struct.Struct("<ffii" if kind.startswith(b"C") else "<xixi")
    *bounds, n_rows, n_columns = head.unpack(file.read(head.size).ljust(head.size, b"\xff"))
    dtype, knot_bytes = np.dtype(KALDI_TYPES[kind]), 8 * n_columns * (kind == b"CM")
    size = knot_bytes + n_rows * n_columns * dtype.itemsize
    possible = all(0 <= count <= MOST_BYTES for count in (n_rows, n_columns, size))
    if not possible or len(content := file.read(size)) < size:
        raise FormatError(f"{where} should have {n_rows} rows of {n_columns}, and is cut short or too large")
    values = np.frombuffer(content, dtype, offset=knot_bytes)
    if not bounds:
        return values.reshape(n_rows, n_columns)
    if knot_bytes:
        knots, columns = np.frombuffer(content, "<u2", 4 * n_columns).reshape(-1, 4), values.reshape(n_columns, n_rows)
        spread = [np.interp(column, KALDI_KNOTS, own) for column, own in zip(columns, knots, strict=True)]
        shares = np.array(spread).T / 65535
    else:
        shares = values.reshape(n_rows, n_columns) / np.iinfo(dtype).max
    with np.errstate(all="ignore"):
        return np.asarray(bounds[0] + bounds[1] * shares, np.float32)


def _kaldi_matrix(file: BinaryIO, where: str) -> Matrix:
    if (first := file.read(2)) != b"\0B":
        rows = [first + (b"" if first.endswith(b"\n") else file.readline())]
        while rows[-1] and b"]" not in rows[-1]:
            rows.append(file.readline())
        try:
            (inner,) = re.findall(rb"(?s)^\s*\[(.*)\]\s*$", b"".join(rows))
            return np.array([row.split() for row in inner.splitlines() if row.split()], np.float32, ndmin=2)
        except ValueError:
            raise FormatError(f"{where} is no matrix: rows of equally many numbers, between [ and ]") from None
    return _binary_kaldi_matrix(file, where)


def kaldi_matrices(file: BinaryIO, name: str) -> Iterator[tuple[str, Parameters]]:
    while key := _kaldi_word(file).strip().decode(errors="replace"):
        yield key, Parameters(_kaldi_matrix(file, f"{name}: '{key[:80]}'"))


def _read_kaldi(path: Path, offset: int | None) -> Iterator[tuple[str, Parameters]]:
    with open_packed(path) as file:
        if offset is None:
            yield from kaldi_matrices(file, str(path))
        else:
            file.seek(offset)
            yield path.stem, Parameters(_kaldi_matrix(file, f"{path}:{offset}"))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _is_htk(path: Path) -> bool:
    """HTK has no rule for their names, and a file of its kind WAVEFORM is audio."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(htk.HEADER.size)
            if head[8:] == b"\0\2\0\0" or htk.parameter_file_size(head) == path.stat().st_size:
                return head[8:] != b"\0\2\0\0"
    return _suffix(path) in HTK_SUFFIXES


def holds_matrices(path: Path) -> bool:
    return _suffix(path) in (KALDI_SUFFIX, NUMPY_SUFFIX) or _is_htk(path)


def read_matrices(path: Path, offset: int | None = None) -> Iterator[tuple[str, Parameters]]:
    """What is neither HTK's nor NumPy's is taken for a Kaldi archive, of which `offset` picks one matrix."""
    found: Iterable[tuple[str, Parameters]] = _read_kaldi(path, offset)
    if _suffix(path) == NUMPY_SUFFIX:
        found = [(path.stem, Parameters(_read_numpy(path)))]
    elif _is_htk(path):
        found = [(path.stem, htk.read_parameters(read_bytes(path), str(path)))]
    for key, parameters in found:
        if parameters.matrix.ndim != 2 or np.isnan(parameters.matrix).any():
            raise FormatError(f"{path}: '{key}' must be a matrix of numbers, with a row for each frame")
        yield key, parameters
