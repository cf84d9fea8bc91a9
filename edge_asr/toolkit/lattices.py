"""Lattices of words: gathered from a search's lattice of states, read from a file, and weighed anew."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..binding import toolkit
from ..errors import FormatError, UsageError
from ..formats import arpa
from ..formats.kaldi_lattice import read_kaldi_lattices
from ..formats.lattice import Lattice, WordArc
from ..formats.openfst import Symbols
from ..formats.reading import read_bytes
from ..formats.slf import read_slf
from ..formats.transcripts import Segment
from ..graphs.labels import NAT
from ..search.decoding import Decoding, Hypothesis

MOST_ARCS = 2_000_000


# The cost from the start; and since the last word's or pause's end, the graph's cost, the acoustic cost and the input
# labels. Those are nested pairs, the newest outermost, so that a step adds to them without copying.
_Way = tuple[float, float, float, Any]
NO_WAY: _Way = (math.inf, 0, 0, None)


def _unrolled(inputs: Any) -> tuple[int, ...]:
    found = []
    while inputs:
        label, inputs = inputs
        found.append(label)
    return tuple(reversed(found))


def _limits(decoding: Decoding, sources: list[int], targets: list[int], costs: list[float]) -> list[float]:
    """What a path may cost up to each node, and still end within the lattice beam."""
    rest = [math.inf] * (decoding.trellis.n_nodes - 1) + [0]
    for source, target, cost in zip(reversed(sources), reversed(targets), reversed(costs), strict=True):
        rest[source] = min(rest[source], cost + rest[target])
    return [rest[0] + decoding.trellis.lattice_beam / NAT + 0.001 - cost for cost in rest]


def word_lattice(decoding: Decoding, name: str, *, with_inputs: bool = True) -> Lattice:
    """The best path for each word between two places."""
    links, parts, graph, end = decoding.trellis.links, decoding.parts, decoding.graph, decoding.trellis.n_nodes - 1
    moves = links["from"].tolist(), links["to"].tolist(), decoding.link_costs.tolist()
    limits = _limits(decoding, *moves)
    columns = (parts[key].tolist() for key in ("input", "output", "word", "graph", "acoustic"))
    # For each node, the ways to it by their origins, and by whether they are a pause so far.
    ways: dict[int, dict[tuple[int, bool], _Way]] = defaultdict(dict, {0: {(0, False): (0, 0, 0, None)}})
    arcs: dict[tuple[int, int, str], _Way] = {}
    for source, target, cost, label, output, is_word, graph_cost, acoustic in zip(*moves, *columns, strict=True):
        filler, limit, arrived = 0 < label <= graph.n_fillers, limits[target] - cost, ways[target]
        word = str(graph.labels[output].value) if is_word else "" if target == end else None
        for key, way in ways[source].items():
            if (total := way[0]) > limit:
                continue
            if key[1] and label and not filler:
                if total < arcs.get((key[0], source, ""), NO_WAY)[0]:
                    arcs[key[0], source, ""] = way
                key, way = (source, False), (total, 0, 0, None)
            elif filler and not way[3]:
                key = key[0], True
            way = total + cost, way[1] + graph_cost, way[2] + acoustic, (label, way[3]) if label else way[3]
            if word is not None:
                if way[0] < arcs.get((key[0], target, word), NO_WAY)[0]:
                    arcs[key[0], target, word] = way
                key, way = (target, False), (way[0], 0, 0, None)
            if way[0] < arrived.get(key, NO_WAY)[0]:
                arrived[key] = way
    used, steps = {node for key in arcs for node in key[:2]}, np.zeros(end + 1, int)
    steps[links["to"]] = links["step"]
    numbers = {
        node: number for number, node in enumerate(node for node in dict.fromkeys([*moves[0], end]) if node in used)
    }
    found = [
        WordArc(numbers[source], numbers[target], word, way[1], way[2], _unrolled(way[3]) if with_inputs else ())
        for (source, target, word), way in arcs.items()
    ]
    return Lattice(name, list(map(decoding.seconds, steps[list(numbers)].tolist())), sorted(found), decoding.scales)


def read_lattices(path: Path, symbols: Symbols | None, step_seconds: float) -> Iterator[Lattice]:
    content = read_bytes(path)
    if b"\0" not in content[:4096] and re.search(rb"(?m)^[ \t]*\w+=", content):
        yield read_slf(content, str(path))
        return
    found = read_kaldi_lattices(content, str(path), symbols, step_seconds)
    if not (first := next(found, None)):
        raise FormatError(f"{path} holds no lattice")
    yield from chain([first], found)


def with_model(lattice: Lattice, model: arpa.NGrams, old_share: float = 0) -> Lattice:
    """The model's costs, and `old_share` of the graph's. A node is split only for the histories that reach it."""
    histories: dict[int, dict[arpa.Words, None]] = defaultdict(dict, {0: {model.shortened((arpa.START,)): None}})
    moves, unknown, end = [], "", len(lattice.times) - 1
    advance = cache(model.step)
    for arc in lattice.arcs:
        for history in histories[arc.source]:
            if not (step := advance(history, arc.word) if arc.word else (0, history)):
                unknown = arc.word
                continue
            cost, after = step
            if arc.target == end:
                cost, after = cost + (advance(after, arpa.END) or (0,))[0], ()
            histories[arc.target][after] = None
            moves.append((arc, cost + old_share * arc.graph_cost, history, after))
        if len(moves) > MOST_ARCS:
            raise UsageError(
                f"with this model, '{lattice.name}' would have over {MOST_ARCS} arcs; use a narrower lattice"
            )
    if not histories[end]:
        raise UsageError(f"every path of '{lattice.name}' has a word that the model lacks, such as '{unknown}'")
    numbers = {
        key: n for n, key in enumerate((node, history) for node in range(end + 1) for history in histories[node])
    }
    arcs = [
        WordArc(numbers[arc.source, before], numbers[arc.target, after], arc.word, cost, *arc[4:])
        for arc, cost, before, after in moves
    ]
    times = [lattice.times[node] for node, _ in numbers]
    return replace(lattice, times=times, arcs=sorted(arcs, key=lambda arc: arc.source))


def nbest(lattice: Lattice, count: int) -> list[Hypothesis]:
    """By distinct words."""

    def cost(arc: WordArc) -> float:
        return float(lattice.scales.total(arc.graph_cost, arc.acoustic_cost, bool(arc.word), arc.pronunciation_cost))

    def hypothesis(arcs: list[WordArc]) -> Hypothesis:
        times = lattice.times
        words = [
            Segment(arc.word, times[arc.source], times[arc.target], -arc.acoustic_cost) for arc in arcs if arc.word
        ]
        parts = sum(arc.graph_cost for arc in arcs), sum(arc.acoustic_cost for arc in arcs)
        return Hypothesis(words, None, {}, sum(map(cost, arcs)), *parts)

    links, numbers = np.zeros(len(lattice.arcs), toolkit.LINK), {"": 0}
    links["from"], links["to"] = [arc.source for arc in lattice.arcs], [arc.target for arc in lattice.arcs]
    costs = np.array([cost(arc) for arc in lattice.arcs], float)
    keys = np.array([numbers.setdefault(arc.word, len(numbers)) for arc in lattice.arcs], np.uint32)
    paths = toolkit.best_paths(links, costs, len(lattice.times), keys, count)
    return [hypothesis([lattice.arcs[n] for n in path]) for path in paths]


def oracle_errors(lattice: Lattice, reference: list[str]) -> int:
    """The fewest substitutions, deletions and insertions that any path has."""
    said, places = np.array([word.casefold() for word in reference], object), np.arange(len(reference) + 1)
    rows = {0: places}
    for arc in (arc for arc in lattice.arcs if arc.source in rows):
        row = rows[arc.source]
        if arc.word:
            row = np.minimum(row + 1, np.concatenate([row[:1] + 1, row[:-1] + (said != arc.word.casefold())]))
            row = np.minimum.accumulate(row - places) + places
        rows[arc.target] = np.minimum(row, rows.get(arc.target, row))
    return int(rows[len(lattice.times) - 1][-1])
