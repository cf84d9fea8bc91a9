"""OpenFst's vector, const and text files, with standard arcs, and its symbol tables."""

import math
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError
from .reading import LARGEST_COST, Binary, Line, lines

MAGIC, SYMBOLS_MAGIC = struct.pack("<i", 2125659606), 2125658996
HAS_INPUT_SYMBOLS, HAS_OUTPUT_SYMBOLS, ALIGNED = 1, 2, 4
EXPANDED, MUTABLE = 1, 2
ARC = np.dtype([("input", "<i4"), ("output", "<i4"), ("cost", "<f4"), ("target", "<i4")])
CONST_STATE = np.dtype([("final", "<f4"), ("first", "<u4"), ("count", "<u4"), ("epsilons", "<u4", 2)])
Symbols = dict[int, str]
Row = tuple[int, int, int, float, int]  # An arc's source, input, output, cost and target.


@dataclass
class Fst:
    start: int
    finals: NDArray[np.float32]  # Infinite where a state is not final.
    sources: NDArray[np.int32]  # In rising order.
    arcs: NDArray[Any]
    input_symbols: Symbols | None = None
    output_symbols: Symbols | None = None

    @classmethod
    def of(cls, start: int, n_states: int, finals: dict[int, float], rows: list[Row], *symbols: Symbols | None) -> Self:
        rows = sorted(rows, key=lambda row: row[0])
        costs = np.array([finals.get(state, math.inf) for state in range(n_states)], np.float32)
        sources = np.array([row[0] for row in rows], np.int32)
        return cls(start, costs, sources, np.array([row[1:] for row in rows], ARC), *symbols)

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.sources, minlength=len(self.finals))


def _string(file: Binary, what: str) -> str:
    return str(file.take(file.fields("i", what)[0], what), "utf-8", "replace")


def _binary_symbols(file: Binary) -> Symbols:
    if file.fields("i", "a symbol table") != (SYMBOLS_MAGIC,):
        raise file.fault("a symbol table should begin here")
    _string(file, "a symbol table's name")
    pairs = [
        (_string(file, "a symbol"), file.fields("q", "a symbol")[0]) for _ in range(file.fields("qq", "symbols")[1])
    ]
    return {number: name for name, number in pairs}


def _const_body(file: Binary, n_states: int, n_arcs: int, aligned: bool) -> tuple[NDArray[Any], ...]:
    file.take(-file.at % 16 * aligned, "padding")
    states = file.array(CONST_STATE, n_states, f"{n_states} states")
    file.take(-file.at % 16 * aligned, "padding")
    arcs, ends = file.array(ARC, n_arcs, f"{n_arcs} arcs"), np.cumsum(states["count"], dtype=np.int64)
    if n_states and (ends[-1] != n_arcs or (ends - states["count"] != states["first"]).any()):
        raise file.fault("the states' ranges of arcs do not follow one another")
    return states["final"], states["count"], arcs[: n_arcs if n_states else 0]


def _vector_body(file: Binary, n_states: int) -> tuple[NDArray[Any], ...]:
    finals, counts, arcs = list[float](), list[int](), bytearray()
    while len(finals) < n_states or (n_states == -1 and file.at < len(file.content)):
        final, count = file.fields("fq", f"state {len(finals)}")
        arcs += file.take(count * ARC.itemsize, f"the arcs of state {len(finals)}")
        finals.append(final)
        counts.append(count)
    return np.array(finals, np.float32), np.array(counts, np.int64), np.frombuffer(arcs, ARC)


class Header(NamedTuple):
    kind: str
    arc_type: str
    aligned: bool
    start: int
    n_states: int
    n_arcs: int
    symbols: list[Symbols | None]


def read_header(file: Binary) -> Header:
    if file.take(len(MAGIC), "a header") != MAGIC:
        raise file.fault("an FST should begin here")
    types = _string(file, "the FST's type"), _string(file, "the type of arc")
    version, flags, _, start, n_states, n_arcs = file.fields("iiQqqq", "a header")
    symbols = [_binary_symbols(file) if flags & flag else None for flag in (HAS_INPUT_SYMBOLS, HAS_OUTPUT_SYMBOLS)]
    return Header(*types, version == 1 or bool(flags & ALIGNED), start, n_states, n_arcs, symbols)


def _read_binary(file: Binary) -> Fst:
    kind, arc_type, aligned, start, n_states, n_arcs, symbols = read_header(file)
    if kind not in ("vector", "const") or arc_type != "standard":
        raise file.fault(
            f"only vector and const FSTs with standard arcs are read, not '{kind[:20]}', '{arc_type[:20]}'"
        )
    if kind == "const":
        finals, counts, arcs = _const_body(file, n_states, n_arcs, aligned)
    else:
        finals, counts, arcs = _vector_body(file, n_states)
    repeats = counts.astype(np.intp)  # A 32-bit NumPy takes no other.
    sources = np.repeat(np.arange(len(finals), dtype=np.int32), repeats)
    return Fst(start, finals, sources, arcs, *symbols)


def read_symbols(content: bytes, name: str) -> Symbols:
    symbols = {}
    for line in lines(content, name):
        if len(fields := line.text.split()) != 2:
            raise line.fault("a symbol table has a symbol and its number on each line")
        symbols[line.whole(fields[1], "a symbol's number")] = fields[0]
    return symbols


class _Labels:
    """With no table given, the labels are numbers if all of them are, and otherwise symbols."""

    def __init__(self, fields: list[str], given: Symbols | None) -> None:
        self.symbols = given
        if given is None and not all(map(str.isdecimal, fields)):
            self.symbols = dict(enumerate(dict.fromkeys(["<eps>", *fields])))
        self._numbers = {name: number for number, name in (self.symbols or {}).items()}
        self._named = any(field in self._numbers and not field.isdecimal() for field in fields)

    def number(self, line: Line, field: str) -> int:
        if self._named and field not in self._numbers:
            raise line.fault(f"'{field[:40]}' is not in the symbol table")
        return self._numbers[field] if self._named else line.whole(field, "a label")


def _read_text(content: bytes, name: str, given: list[Symbols | None], acceptor: bool) -> Fst:
    rows = [(line, line.text.split()) for line in lines(content, name)]
    acceptor = acceptor or any(len(fields) == 3 for _, fields in rows)
    cost_at = 3 if acceptor else 4
    given = [given[0] or given[1]] * 2 if acceptor else given
    columns = ([fields[at] for _, fields in rows if len(fields) > at] for at in (2, cost_at - 1))
    inputs, outputs = map(_Labels, columns, given)
    states: dict[int, int] = {}
    finals, arcs = {}, []
    for line, fields in rows:
        if len(fields) > cost_at + 1:
            raise line.fault(f"an arc has at most {cost_at + 1} fields")
        ends = fields[: 2 if len(fields) > 2 else 1]
        source, *target = (states.setdefault(line.whole(field, "a state"), len(states)) for field in ends)
        cost = line.real(fields[-1], "a cost", math.inf) if len(fields) in (2, cost_at + 1) else 0
        if target:
            labels = inputs.number(line, fields[2]), outputs.number(line, fields[cost_at - 1])
            arcs.append((source, *labels, cost, target[0]))
        else:
            finals[source] = cost
    return Fst.of(0, len(states), finals, arcs, inputs.symbols, outputs.symbols)


def read_fst(
    content: bytes, name: str, inputs: Symbols | None = None, outputs: Symbols | None = None, acceptor: bool = False
) -> Fst:
    """Symbols that are given take the place of the file's own. `acceptor` is for text with one label on each arc."""
    if content.startswith(MAGIC):
        fst = _read_binary(Binary(content, name))
        fst.input_symbols, fst.output_symbols = inputs or fst.input_symbols, outputs or fst.output_symbols
    else:
        fst = _read_text(content, name, [inputs, outputs], acceptor)
    if not 0 <= fst.start < len(fst.finals):
        raise FormatError(f"{name}: the FST is empty, or its start is no state")
    if len(bad := np.flatnonzero(~((np.abs(fst.finals) < LARGEST_COST) | (fst.finals == math.inf)))):
        raise FormatError(f"{name}: the final cost of state {bad[0]} is no number")
    arcs = fst.arcs
    faults = {
        "leads to no state": (arcs["target"] < 0) | (arcs["target"] >= len(fst.finals)),
        "has a negative label": (arcs["input"] < 0) | (arcs["output"] < 0),
        "has a cost that is no number": ~((np.abs(arcs["cost"]) < LARGEST_COST) | (arcs["cost"] == math.inf)),
    }
    for fault, bad_arcs in faults.items():
        if bad_arcs.any():
            raise FormatError(f"{name}: an arc of state {fst.sources[bad_arcs.argmax()]} {fault}")
    if not (passable := arcs["cost"] != math.inf).all():
        fst.sources, fst.arcs = fst.sources[passable], arcs[passable]
    return fst


def _packed(text: str) -> bytes:
    return struct.pack("<i", len(encoded := text.encode())) + encoded


def _symbols_bytes(symbols: Symbols, name: str) -> bytes:
    head = struct.pack("<i", SYMBOLS_MAGIC) + _packed(name) + struct.pack("<qq", max(symbols) + 1, len(symbols))
    return head + b"".join(_packed(symbol) + struct.pack("<q", number) for number, symbol in symbols.items())


def binary_fst(fst: Fst, kind: str) -> bytes:
    """`kind` is "vector" or "const"."""
    counts, tables = fst.counts, {"inputs": fst.input_symbols, "outputs": fst.output_symbols}
    flags = HAS_INPUT_SYMBOLS * bool(fst.input_symbols) + HAS_OUTPUT_SYMBOLS * bool(fst.output_symbols)
    properties = EXPANDED + MUTABLE * (kind == "vector")
    head = [MAGIC, _packed(kind), _packed("standard")]
    head.append(struct.pack("<iiQqqq", 2, flags, properties, fst.start, len(counts), len(fst.arcs)))
    head += [_symbols_bytes(symbols, name) for name, symbols in tables.items() if symbols]
    firsts = np.cumsum(counts) - counts
    if kind == "const":
        states = np.zeros(len(counts), CONST_STATE)
        states["final"], states["first"], states["count"] = fst.finals, firsts, counts
        for side, field in enumerate(("input", "output")):
            states["epsilons"][:, side] = np.bincount(fst.sources[fst.arcs[field] == 0], minlength=len(counts))
        return b"".join([*head, states.tobytes(), fst.arcs.tobytes()])
    # Each state is three 32-bit words, its final cost and its count, and then four for each of its arcs.
    starts = np.column_stack([fst.finals.astype("<f4").view("<i4"), counts, 0 * counts]).ravel()
    return b"".join([*head, np.insert(fst.arcs.view("<i4"), np.repeat(4 * firsts, 3), starts).tobytes()])


def text_fst(fst: Fst) -> str:
    """With symbols where it has them. The first line's state is the start."""
    inputs, outputs = fst.input_symbols or {}, fst.output_symbols or {}
    rows = [
        (source, f"{target}\t{inputs.get(label, label)}\t{outputs.get(output, output)}\t{cost:.9g}")
        for source, (label, output, cost, target) in zip(fst.sources.tolist(), fst.arcs.tolist(), strict=True)
    ]
    rows += [(state, f"{cost:.9g}") for state, cost in enumerate(fst.finals.tolist()) if cost != math.inf]
    return "".join(f"{state}\t{rest}\n" for state, rest in sorted(rows, key=lambda row: (row[0] != fst.start, row[0])))


def text_symbols(symbols: Symbols) -> str:
    return "".join(f"{name}\t{number}\n" for number, name in symbols.items())
