"""What only the toolkit asks of C, on arrays: its search, N-best, scoring, Gaussians and word errors."""

from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError
from .bundle import Bundle
from .core import HOST_CPU, Block, ffi, lib
from .engine import Engine

WIDEST: int = lib.EASR_FST_WIDEST
NONE: int = lib.EASR_FST_NONE
LINK = np.dtype([("from", "u4"), ("to", "u4"), ("arc", "u4"), ("cost", "i4"), ("step", "u4")])
TRACE = np.dtype([("active", "u4"), ("beam", "i4")])
MOST_ENTRIES = 1 << 22
Array = NDArray[Any]

MOST_VALUES: int = lib.EASR_MOST_VALUES
LARGEST = 2**30 - 1


def pointer(kind: str, array: Array) -> Any:
    """Valid while the array lives."""
    assert array.flags.c_contiguous
    return ffi.cast(f"{kind} *", array.ctypes.data)


@dataclass(frozen=True)
class Trellis:
    links: Array
    n_nodes: int
    partial: bool
    lattice_beam: int
    tightenings: int


class AcousticModel(Protocol):
    """One that C scores as the search goes."""

    handle: Any
    n_costs: int
    n_steps: int

    def exact(self, steps: Array, units: Array) -> Array:
        """Those costs again, in nats, before any scaling or rounding."""


class Search:
    def __init__(self, packed: Array, n_columns: int, config: dict[str, int]) -> None:
        self._borrowed, out = packed, ffi.new("easr_search **")
        arguments = [(pointer("void", packed), packed.nbytes)], n_columns, [config]
        if not (size := lib.easr_search_size(*arguments)):
            raise UsageError("a search option is out of range, or max links needs more memory than can be addressed")
        self._block = Block(size)
        lib.easr_search_init(out, self._block.pointer, size, *arguments)
        self._handle = out[0]

    def restart(self) -> None:
        lib.easr_search_restart(self._handle)

    def advance(self, costs: NDArray[np.int16]) -> Array:
        """The trace of the steps that could be taken."""
        trace = np.empty(len(costs), TRACE)
        rows = pointer("int16_t", costs)
        return trace[: lib.easr_search_advance(self._handle, rows, len(costs), pointer("easr_search_trace", trace))]

    def run(self, model: AcousticModel, n_steps: int) -> Array:
        trace, active = np.empty(n_steps, TRACE), ffi.new("uint8_t[]", model.n_costs)
        return trace[
            : lib.easr_search_run(self._handle, model.handle, active, n_steps, pointer("easr_search_trace", trace))
        ]

    def finish(self) -> Trellis:
        found = lib.easr_search_finish(self._handle)
        links = np.frombuffer(ffi.buffer(found.links, found.n_links * LINK.itemsize), LINK).copy()
        return Trellis(links, found.n_nodes, found.partial, found.lattice_beam, found.tightenings)


def best_paths(links: Array, costs: Array, n_nodes: int, keys: NDArray[np.uint32], count: int) -> list[list[int]]:
    """The links of the cheapest paths that differ in their keys. The costs are rounded as finely as 32 bits allow."""
    links = links.copy()
    links["cost"] = np.rint(np.ldexp(costs, 30 - np.frexp(np.abs(costs).max(initial=1))[1]))
    lattice = ffi.new("easr_lattice *", (pointer("easr_link", links), len(links), n_nodes))
    size = min(count * len(links), max(MOST_ENTRIES, len(links))) + 1
    memory, ends = Block(lib.easr_nbest_size(lattice, size)), ffi.new("uint32_t[]", count)
    found = lib.easr_nbest(lattice, pointer("uint32_t", keys), memory.pointer, size, ends, count)
    entries, paths = ffi.cast("easr_path_entry *", memory.pointer), []
    for entry in (entries[end] for end in ends[0:found]):
        path = []
        while entry.link != NONE:
            path.append(entry.link)
            entry = entries[entry.previous]
        paths.append(path[::-1])
    return paths


def score(bundle: Bundle, bands_q8: NDArray[np.int16]) -> NDArray[np.int16]:
    steps, memory = len(bands_q8) // lib.EASR_FRAMES_PER_STEP, Block(lib.easr_score_size(bundle.handle))
    costs = np.empty((steps, lib.easr_cost_columns(bundle.handle)), np.int16)
    bands = pointer("int16_t", bands_q8)
    return costs[: lib.easr_score(bundle.handle, HOST_CPU, memory.pointer, bands, steps, pointer("int16_t", costs))]


def recall(engine: Engine, sample: int, most_steps: int) -> tuple[NDArray[np.int16], int]:
    """The costs of what the engine has heard since about `sample`, and the sample at which they begin."""
    costs, first = np.empty((most_steps, lib.easr_cost_columns(engine.bundle.handle)), np.int16), ffi.new("uint64_t *")
    count = lib.easr_engine_recall(engine.handle, sample, pointer("int16_t", costs), most_steps, first)
    return costs[:count], first[0]


def _fixed(values: Array, bits: int) -> Array:
    return np.ascontiguousarray(np.rint(np.ldexp(values, bits).clip(-LARGEST, LARGEST)), np.int32)


class Mixtures:
    """`counts` has each unit's number of Gaussians, and the others a row or a number for each Gaussian."""

    def __init__(self, counts: list[int], means: Array, variances: Array, least_costs: Array) -> None:
        self.n_units, self.n_values = len(counts), means.shape[1]
        # Each value in its own typical unit, so that one fixed point suits them all.
        self._centre, self._unit = np.median(means, 0), np.sqrt(np.median(variances, 0))
        gaps = np.arange(lib.EASR_LOG_ADD_NATS * lib.EASR_LOG_ADD_STEPS + 1) / lib.EASR_LOG_ADD_STEPS
        self._firsts = np.cumsum([0, *counts], dtype=np.uint32)
        self._tables = [
            self.fixed_frames(means),
            _fixed(self._unit / np.sqrt(2 * variances), 20),
            _fixed(least_costs, 12),
            _fixed(np.log1p(np.exp(-gaps)), 16),
        ]
        tables = (pointer("int32_t", table) for table in self._tables)
        self.handle = ffi.new(
            "easr_mixtures *", (self.n_units, self.n_values, pointer("uint32_t", self._firsts), *tables)
        )

    def fixed_frames(self, frames: Array) -> Array:
        return _fixed((frames - self._centre) / self._unit, 16)


class Gaussians:
    """The mixtures on one recording, as an acoustic model for the search."""

    def __init__(self, mixtures: Mixtures, features: Array, scale: float) -> None:
        self.n_steps, self._model = len(features), ffi.new("easr_gaussians *")
        frames = mixtures.fixed_frames(features.reshape(-1, mixtures.n_values))
        room = ffi.new("int64_t[]", mixtures.n_units), ffi.new("int16_t[]", mixtures.n_units)
        self._borrowed = mixtures, frames, room
        lib.easr_gaussians_init(
            self._model, mixtures.handle, pointer("int32_t", frames), self.n_steps, round(scale * 2**16), *room
        )
        self.handle, self.n_costs = ffi.cast("easr_acoustic *", self._model), mixtures.n_units

    def exact(self, steps: Array, units: Array) -> Array:
        pairs, places = np.unique(steps.astype(np.int64) * self.n_costs + units, return_inverse=True)
        columns, costs = np.array(np.divmod(pairs, self.n_costs), np.uint32), np.empty(len(pairs), np.int64)
        lib.easr_gaussians_exact(
            self._model, *(pointer("uint32_t", column) for column in columns), len(pairs), pointer("int64_t", costs)
        )
        return np.asarray(costs[places] / 2**16)


class Items(NamedTuple):
    """As easr_transcript: the start, the words and the end."""

    words: list[int]
    gap_costs: list[int]
    before: list[list[int]]


def align_items(said: Items, heard: Items, substitution_cost: int) -> list[tuple[int, int]]:
    """0 stands for nothing."""
    sides = [
        (
            len(side.words),
            ffi.new("uint32_t[]", side.words),
            ffi.new("int64_t[]", side.gap_costs),
            ffi.new("uint32_t[]", [0, *accumulate(map(len, side.before))]),
            ffi.new("uint32_t[]", list(chain.from_iterable(side.before))),
        )
        for side in (said, heard)
    ]
    table = ffi.new("int64_t[]", len(said.words) * len(heard.words))
    pairs = ffi.new("uint32_t[]", 2 * (len(said.words) + len(heard.words)))
    found = ffi.unpack(pairs, 2 * lib.easr_align_words(sides[:1], sides[1:], substitution_cost, table, pairs))
    return list(zip(found[-2::-2], found[::-2], strict=True))
