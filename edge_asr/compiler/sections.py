"""The bytes of a bundle. The C headers named here define each layout, and docs/architecture.md gives the overview."""

import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from graphlib import TopologicalSorter
from itertools import accumulate

import numpy as np

from ..config.file import BUNDLE_MAGIC
from ..model import frontend
from ..model.phones import PHONES
from ..model.settings import MEASURES, TESTS, Costs, Judge, Search, Settings
from ..model.weights import Weights
from .acceptor import Acceptor
from .labels import NAT, Kind, Label
from .unit_graph import N_FILLERS

FORMAT_VERSION = 1
ALIGNMENT = 64  # A cache line, so that no load of weights straddles two.
STEP_SECONDS = 0.03
NOT_FINAL = 0x7FFF
DEFAULT_SENSITIVITY = 0xFFFF
TILE_ROWS, TILE_COLUMNS = 16, 4


def integers(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}i", *map(round, values))


def features(weights: Weights) -> bytes:
    """easr_feature_tables"""
    return integers(frontend.PEAK_FALL, frontend.FLOOR_RISE, *weights.feature_mean_q8, *weights.feature_gain_q16)


def network(weights: Weights) -> bytes:
    """easr_network_header, then easr_layer_header and the arrays for each layer"""
    parts = [integers(frontend.FEATURES, len(weights.layers), weights.look_ahead).ljust(64, b"\0")]
    for layer in weights.layers:
        rows = len(layer.weights)
        tiles = layer.weights.reshape(rows // TILE_ROWS, TILE_ROWS, -1, TILE_COLUMNS).swapaxes(1, 2)
        parts += [
            integers(rows, layer.taps, layer.gap, layer.floor, layer.skip_q10, layer.offset_q10).ljust(64, b"\0"),
            tiles.astype(np.int8).tobytes(),
            np.array([layer.biases, layer.scales, layer.weights.sum(1)], "<i4").tobytes(),
        ]
    return b"".join(parts)


def costs(weights: Weights, chosen: Costs) -> bytes:
    """easr_cost_header"""
    nats = (chosen.ceiling, chosen.loop_phone, chosen.skipped_state, chosen.other_speech)
    header = integers(weights.n_units, len(PHONES) - 1, *(NAT * cost for cost in nats))
    return header + weights.state_ends.astype("<u2").tobytes()


def _search(search: Search) -> bytes:
    scaled = (NAT * search.beam, search.max_active, 256 * search.grammar_scale, NAT * search.word_penalty)
    return integers(*scaled, NAT * search.stretch_slack, N_FILLERS, True)


def _judge(judge: Judge) -> bytes:
    weights = [judge.tests.get(test, {"one": 20}).get(measure, 0) for test in TESTS for measure in MEASURES]
    return integers(*(NAT * judge.caps.get(measure, 1000) for measure in MEASURES), *(4096 * w for w in weights))


def settings(chosen: Settings, sensitivity: float) -> bytes:
    """easr_settings"""
    head = integers(1000 * sensitivity, *(seconds / STEP_SECONDS for seconds in astuple(chosen.waits)))
    searches = _search(chosen.wake_search) + _search(chosen.command_search)
    return head + searches + _judge(chosen.wake_judge) + _judge(chosen.command_judge)


def sensitivities(values: Iterable[float | None]) -> bytes:
    return b"".join(
        struct.pack("<H", DEFAULT_SENSITIVITY if value is None else round(1000 * value)) for value in values
    )


def graph(acceptor: Acceptor, label_id: Callable[[Label], int]) -> bytes:
    """easr_graph_header, states and arcs. Labels become outputs of epsilon arcs, which must lead upwards."""
    epsilons = [[arc for arc in arcs if arc.label.kind != Kind.UNIT] for arcs in acceptor.arcs]
    sorter = TopologicalSorter({state: [arc.target for arc in arcs] for state, arcs in enumerate(epsilons)})
    order = list(sorter.static_order())[::-1]
    number = {state: place for place, state in enumerate(order)}
    states: list[bytes] = []
    packed: list[bytes] = []
    for state in order:
        states.append(struct.pack("<IHh", len(packed), len(epsilons[state]), acceptor.finals.get(state, NOT_FINAL)))
        for label, cost, target in [
            *epsilons[state],
            *(arc for arc in acceptor.arcs[state] if arc.label.kind == Kind.UNIT),
        ]:
            kind = 0 if label.kind == Kind.UNIT else label.kind
            packed.append(struct.pack("<IHh", kind << 28 | number[target], label_id(label), cost + label.cost))
    header = integers(len(order), len(packed), number[acceptor.start], 0)
    return b"".join([header, *states, struct.pack("<IHh", len(packed), 0, NOT_FINAL), *packed])


def tags(rows: Iterable[tuple[int, int, int]]) -> bytes:
    """easr_tag"""
    return b"".join(struct.pack("<HHi", *row) for row in rows)


def masks(sets: Iterable[Iterable[int]], n_bits: int) -> bytes:
    return b"".join(sum({1 << bit for bit in bits}).to_bytes((n_bits + 31) // 32 * 4, "little") for bits in sets)


def names(texts: Iterable[str]) -> bytes:
    encoded = [text.encode() + b"\0" for text in texts]
    offsets = list(accumulate(map(len, encoded), initial=4 + 4 * len(encoded)))[:-1]
    return integers(len(encoded), *offsets) + b"".join(encoded)


def bundle(sections: Sequence[bytes]) -> bytes:
    """easr_bundle_header, and the sections in the order of easr_section"""

    def aligned(size: int) -> int:
        return -(-size // ALIGNMENT) * ALIGNMENT

    *offsets, size = accumulate(
        (aligned(len(section)) for section in sections), initial=aligned(20 + 8 * len(sections))
    )
    table = integers(
        size, *(n for offset, section in zip(offsets, sections, strict=True) for n in (offset, len(section)))
    )
    checked = table.ljust(offsets[0] - 16, b"\0") + b"".join(part.ljust(aligned(len(part)), b"\0") for part in sections)
    return BUNDLE_MAGIC + struct.pack("<II", FORMAT_VERSION, zlib.crc32(checked)) + checked
