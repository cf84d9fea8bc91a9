"""Searching a graph, for the best path or for a lattice of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..binding import toolkit
from ..errors import UsageError
from ..formats.lattice import Scales
from ..graphs.labels import NAT
from ..graphs.packed import Array, rounded, unpack
from ..model.frontend import STEP_SECONDS
from .decoding import Decoding, link_parts
from .graph import Graph

BLOCK_STEPS = 64
FARTHEST = 1e6  # What a log likelihood of minus infinity costs.
TIE_BEAM = 0.5  # Nats. Paths this near may change places once the search's rounded costs give way to the exact ones.
LIMITS = {
    "beam": (0.01, math.inf), "word_beam": (0.01, math.inf), "lattice_beam": (0, math.inf), "max_active": (1, 2**31),
    "min_active": (0, 2**31), "grammar_scale": (0, 32), "word_penalty": (-1000, 1000), "acoustic_scale": (0.001, 100),
    "max_links": (64, 2**26), "step_seconds": (0.001, 1),
}  # fmt: skip


@dataclass(frozen=True)
class Options:
    """Beams and penalties are in nats."""

    beam: float = 40
    word_beam: float = math.inf
    lattice_beam: float = 0
    """With 0, only the best path is kept."""
    max_active: int = 7000
    min_active: int = 20
    grammar_scale: float = 1
    word_penalty: float = 0
    acoustic_scale: float = 1
    max_links: int = 1_000_000
    """The lattice's pool, at 28 bytes each."""
    step_seconds: float = STEP_SECONDS

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise UsageError(
                    f"the {name.replace('_', ' ')} must be from {low} to {high}, not {getattr(self, name)}"
                )


class Decoder:
    """For one thread at a time. Any number may share a graph."""

    def __init__(self, graph: Graph, options: Options | None = None) -> None:
        self.graph, self.options = graph, (chosen := options or Options())
        self._scales = Scales(chosen.grammar_scale, chosen.word_penalty, chosen.acoustic_scale)
        nats = {name: getattr(chosen, name) for name in ("beam", "word_beam", "lattice_beam", "word_penalty")}
        if not graph.n_fillers:  # Our own model's costs are whole numbers from the start.
            nats["lattice_beam"] += TIE_BEAM
        config = {name: round(min(value * NAT, toolkit.WIDEST)) for name, value in nats.items()}
        config |= {"max_active": chosen.max_active, "min_active": min(chosen.min_active, chosen.max_active)}
        config |= {"grammar_scale_q8": round(256 * chosen.grammar_scale), "max_links": chosen.max_links}
        packed = graph.packed
        if graph.transitions is not None:  # The search has one scale for an arc, and these need two.
            packed, config["grammar_scale_q8"] = packed.copy(), 256
            unpack(packed)[2]["cost"] = rounded(NAT * self._scales.total(graph.costs, graph.transitions, 0))
        self._search = toolkit.Search(packed, graph.n_columns, config)

    def decode(self, log_likelihoods: Array) -> Decoding:
        """A row for each step, and a column for each pdf or unit."""
        return self._decode_rows(np.asarray(log_likelihoods), -1)

    def decode_costs(self, costs: Array) -> Decoding:
        """As `Acoustics` gives them."""
        return self._decode_rows(costs, 1 / NAT)

    def _decode_rows(self, rows: Array, to_nats: float) -> Decoding:
        n_columns, scale = self.graph.n_columns, np.float32(NAT * to_nats * self.options.acoustic_scale)
        if rows.ndim != 2 or (rows.size and rows.shape[1] < n_columns):
            raise UsageError(f"the graph needs {n_columns} scores for each step, and their shape is {rows.shape}")

        def advance(first: int, count: int) -> Array:
            block = rows[first : first + count, :n_columns] * scale
            block -= block.min(1, keepdims=True).clip(-FARTHEST, FARTHEST)
            return self._search.advance(rounded(block))

        def exact(steps: Array, columns: Array) -> Array:
            return np.asarray((rows[steps, columns].astype(float) * to_nats).clip(-FARTHEST, FARTHEST))

        return self._decode(len(rows) if rows.size else 0, advance, exact)

    def decode_model(self, model: toolkit.AcousticModel) -> Decoding:
        """It has the acoustic scale already."""
        return self._decode(model.n_steps, lambda _, count: self._search.run(model, count), model.exact)

    def _decode(
        self, n_steps: int, advance: Callable[[int, int], Array], exact: Callable[[Array, Array], Array]
    ) -> Decoding:
        self._search.restart()
        traces = [np.zeros(0, toolkit.TRACE)]
        for first in range(0, n_steps, BLOCK_STEPS):
            traces.append(advance(first, count := min(BLOCK_STEPS, n_steps - first)))
            if len(traces[-1]) < count:
                break
        trace, trellis = np.concatenate(traces), self._search.finish()
        parts, cut_short = link_parts(self.graph, trellis, exact), len(trace) < n_steps
        return Decoding(self.graph, trellis, parts, trace, cut_short, self._scales, self.options.step_seconds)
