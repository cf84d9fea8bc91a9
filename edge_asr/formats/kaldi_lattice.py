"""Kaldi's archives of lattices: text or binary, compact or not."""

import logging
import math
import re
from collections.abc import Iterator
from itertools import groupby

from .lattice import Lattice, WordArc, ordered
from .openfst import Symbols, read_header
from .reading import LARGEST_COST, Binary, Line, lines

END = -1
# Each type of arc's pair of costs, and whether its input labels follow them.
ARC_TYPES = {"lattice4": ("ff", False), "lattice8": ("dd", False), "compactlattice44": ("ff", True),
             "compactlattice84": ("dd", True)}  # fmt: skip
BINARY_KEY = re.compile(rb"\s*(\S{1,4096}) (?:\0B)?(?=\xd6\xfd\xb2\x7e)")

log = logging.getLogger(__name__)


def _word(place: Line | Binary, number: int, symbols: Symbols | None) -> str:
    if number and symbols and number not in symbols:
        raise place.fault(f"word {number} is not in the symbol table")
    return "" if not number else symbols[number] if symbols else str(number)


def _arc(line: Line, symbols: Symbols | None) -> WordArc | None:
    fields = line.text.split()
    weight = fields.pop().split(",") if "," in fields[-1] else ["0", "0"]
    if len(fields) not in (1, 3, 4) or len(weight) > 3:
        raise line.fault("an arc is: source, target, word, and graph cost,acoustic cost,labels")
    graph, acoustic = (line.real(cost, "a cost", math.inf) for cost in weight[:2])
    labels = fields[2:-1] or "".join(weight[2:]).split("_")
    inputs = tuple(line.whole(label, "an input label") for label in labels if label not in ("", "0"))
    source, target = line.whole(fields[0], "a state"), line.whole(fields[1], "a state") if fields[1:] else END
    word = fields[-1] if fields[1:] and fields[-1] != "<eps>" else ""
    word = _word(line, line.whole(word, "a word"), symbols) if word.isdecimal() else word
    arc = WordArc(source, target, word, graph, acoustic, inputs)
    return arc if graph + acoustic < math.inf else None


def _text_lattices(content: bytes, name: str, symbols: Symbols | None) -> Iterator[Lattice]:
    for filled, group in groupby(lines(content, name, empty=True), lambda line: bool(line.text)):
        key, *rows = group
        if not filled:
            continue
        found = [(arc, line) for line in rows if (arc := _arc(line, symbols))]
        if len(key.text.split()) != 1:
            raise key.fault("a lattice begins with its key, alone on a line")
        arcs, places = [arc for arc, _ in found], [line for _, line in found]
        yield ordered(key.text, {}, arcs, arcs[0].source, END, places) if arcs else Lattice(key.text, [], [])


def _binary_lattice(file: Binary, key: str, symbols: Symbols | None) -> Lattice:
    header, arcs = read_header(file), list[WordArc]()
    if header.kind != "vector" or header.arc_type not in ARC_TYPES:
        raise file.fault(f"'{key}' is no lattice, but has arcs of the type '{header.arc_type[:20]}'")
    layout, compact = ARC_TYPES[header.arc_type]

    def weight() -> tuple[float, float, tuple[int, ...]]:
        graph, acoustic = file.fields(layout, "a lattice")
        labels = file.array("<i4", file.fields("i", "a lattice")[0], "a lattice").tolist() if compact else ()
        if not all(abs(cost) < LARGEST_COST or cost == math.inf for cost in (graph, acoustic)):
            raise file.fault("a cost is no number")
        return graph, acoustic, tuple(labels)

    for state in range(header.n_states):
        arcs.append(WordArc(state, END, "", *weight()))
        for _ in range(file.fields("q", "a lattice")[0]):
            (label, word), (graph, acoustic, labels) = file.fields("ii", "a lattice"), weight()
            if not 0 <= (target := file.fields("i", "a lattice")[0]) < header.n_states:
                raise file.fault("an arc leads to no state")
            inputs = labels if compact or not label else (label,)
            arcs.append(WordArc(state, target, _word(file, word, symbols), graph, acoustic, inputs))
    if not (arcs := [arc for arc in arcs if arc.graph_cost + arc.acoustic_cost < math.inf]) or header.start < 0:
        return Lattice(key, [], [])
    return ordered(key, {}, arcs, header.start, END, [file] * len(arcs))


def _binary_lattices(content: bytes, name: str, symbols: Symbols | None) -> Iterator[Lattice]:
    file = Binary(content, name)
    while file.at < len(file.content):
        if not (key := BINARY_KEY.match(file.content, file.at)):
            raise file.fault("a key and a lattice should begin here")
        file.at = key.end()
        yield _binary_lattice(file, key[1].decode(errors="replace"), symbols)


def read_kaldi_lattices(content: bytes, name: str, symbols: Symbols | None, step_seconds: float) -> Iterator[Lattice]:
    read = _binary_lattices if b"\0" in content[:8192] else _text_lattices
    for lattice in read(content, name, symbols):
        for arc in lattice.arcs:
            lattice.times[arc.target] = round(lattice.times[arc.source] + len(arc.inputs) * step_seconds, 6)
        if lattice.arcs:
            yield lattice
        else:  # As Kaldi writes where it found no path.
            log.warning("%s: the lattice '%s' is empty, and is left out", name, lattice.name[:80])


def text_kaldi_lattice(lattice: Lattice, numbers: dict[str, int]) -> str:
    """A compact lattice. A word that `numbers` lacks is added to it."""
    rows = [
        f"{arc.source} {arc.target} {numbers.setdefault(arc.word, len(numbers)) if arc.word else 0} "
        f"{arc.graph_cost + arc.pronunciation_cost:.4f},{arc.acoustic_cost:.4f},{'_'.join(map(str, arc.inputs))}"
        for arc in lattice.arcs
    ]
    return "\n".join(["_".join(lattice.name.split()), *rows, f"{len(lattice.times) - 1} 0,0,", "", ""])
