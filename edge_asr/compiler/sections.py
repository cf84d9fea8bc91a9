"""The bytes of a bundle. The C headers named here define each layout, and docs/architecture.md gives the overview."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..binding.bundle import BUNDLE_MAGIC
from ..graphs.cost_layout import N_FILLERS, states_of
from ..graphs.labels import EDGE, NAT
from ..graphs.packed import TAG
from ..graphs.slots import Ids
from ..model import frontend
from ..model.phones import SILENCE
from ..model.settings import MEASURES, PASSING, TESTS, Costs, Judge, Search, SecondLook, Settings
from ..model.weights import Layer, Weights

FORMAT_VERSION = 2
ALIGNMENT = 64  # A cache line, so that no load of weights straddles two.
DEFAULT_SENSITIVITY = 0xFFFF
TILE_ROWS, TILE_COLUMNS = 16, 4
CURVE_STEPS = 8


def integers(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}i", *map(round, values))


def features(weights: Weights) -> bytes:
    """easr_feature_tables"""
    return integers(frontend.PEAK_FALL, frontend.FLOOR_RISE, *weights.feature_mean_q8, *weights.feature_gain_q16)


def tiled(matrix: NDArray[np.int8]) -> bytes:
    tiles = matrix.reshape(len(matrix) // TILE_ROWS, TILE_ROWS, -1, TILE_COLUMNS).swapaxes(1, 2)
    return tiles.astype(np.int8).tobytes()


def network(layers: list[Layer], look_ahead: int) -> bytes:
    """easr_network_header, then easr_layer_header and the arrays for each layer"""
    parts = [integers(frontend.FEATURES, len(layers), look_ahead).ljust(64, b"\0")]
    for layer in layers:
        rows = len(layer.weights)
        parts += [
            integers(rows, layer.taps, layer.gap, layer.floor, layer.skip_q10, layer.offset_q10).ljust(64, b"\0"),
            tiled(layer.weights),
            np.array([layer.biases, layer.scales, layer.weights.sum(1)], "<i4").tobytes(),
        ]
    return b"".join(parts)


def costs(weights: Weights, chosen: Costs) -> bytes:
    """easr_cost_header"""
    nats = (chosen.ceiling, chosen.loop_phone, chosen.skipped_state, chosen.other_speech)
    header = integers(weights.n_units, weights.units.shape[1] - 1, *(NAT * cost for cost in nats))
    return header + weights.state_ends.astype("<u2").tobytes()


def triphones(weights: Weights) -> bytes:
    """easr_triphones. A state tells few classes of neighbours apart, so few rows and columns of its table differ."""
    n_phones = weights.units.shape[1] + 1
    around = np.array([*range(n_phones - 1), EDGE])
    # Neither silence nor the unknown neighbour is ever looked up, so any phone may stand in for them.
    every = np.stack(np.meshgrid(around, around.clip(SILENCE + 1), around, indexing="ij"), -1)
    states = states_of(weights, every.reshape(-1, 3)).astype("<u2").reshape(*every.shape)
    terms, indices = list[int](), list[int]()
    for table in states.transpose(1, 3, 0, 2).reshape(-1, n_phones, n_phones):
        rows, columns = Ids[bytes](), Ids[bytes]()
        lefts = [rows[row.tobytes()] for row in table]
        rights = [columns[column.tobytes()] for column in table.T]
        terms += [*(len(indices) + left * len(columns) for left in lefts), *rights]
        few = np.empty((len(rows), len(columns)), int)
        few[np.ix_(lefts, rights)] = table
        indices += few.ravel().tolist()
    return np.array([n_phones, *terms, *indices], "<u2").tobytes()


def _search(search: Search) -> bytes:
    scaled = (NAT * search.beam, search.max_active, 256 * search.grammar_scale, NAT * search.word_penalty)
    return integers(*scaled, NAT * search.stretch_slack, N_FILLERS, True)


def _judge(judge: Judge) -> bytes:
    weights = [judge.tests.get(test, PASSING).get(measure, 0) for test in TESTS for measure in MEASURES]
    caps, products = (NAT * judge.caps.get(measure, 1000) for measure in MEASURES), np.linspace(0.5, 1, CURVE_STEPS + 1)
    curve = 1 / (1 + (1 / products - 1) ** judge.sharpness)
    return integers(*caps, *(4096 * weight for weight in weights), *(32768 * curve))


def settings(chosen: Settings, sensitivity: float, past_steps: int) -> bytes:
    """easr_settings"""
    head = integers(
        1000 * sensitivity, past_steps, *(seconds / frontend.STEP_SECONDS for seconds in astuple(chosen.waits))
    )
    searches = _search(chosen.wake_search) + _search(chosen.command_search)
    return head + searches + _judge(chosen.wake_judge) + _judge(chosen.command_judge)


def second_look(chosen: SecondLook | None, weights: Weights) -> bytes:
    """easr_look_settings"""
    if not chosen:
        return b""
    doubts = (integers(1000 * d.hopeless, 1000 * d.sure) + _judge(d.judge) for d in (chosen.wake, chosen.command))
    return integers(weights.units_id, 256 * chosen.share) + b"".join(doubts)


def pauses(seconds: Iterable[float]) -> bytes:
    return b"".join(struct.pack("<H", round(pause / frontend.STEP_SECONDS)) for pause in seconds)


def sensitivities(values: Iterable[float | None]) -> bytes:
    return b"".join(
        struct.pack("<H", DEFAULT_SENSITIVITY if value is None else round(1000 * value)) for value in values
    )


def tags(rows: Iterable[tuple[int, int, int]]) -> bytes:
    """easr_tag"""
    return np.array(list(rows), TAG).tobytes()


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

    *offsets, _ = accumulate((aligned(len(section)) for section in sections), initial=aligned(20 + 8 * len(sections)))
    table = integers(*(n for offset, section in zip(offsets, sections, strict=True) for n in (offset, len(section))))
    padded = b"".join(part.ljust(aligned(len(part)), b"\0") for part in sections)
    return with_header(BUNDLE_MAGIC, FORMAT_VERSION, table.ljust(offsets[0] - 20, b"\0") + padded)


def with_header(magic: bytes, version: int, content: bytes) -> bytes:
    """easr_file_header"""
    checked = integers(20 + len(content)) + content
    return magic + struct.pack("<II", version, zlib.crc32(checked)) + checked
