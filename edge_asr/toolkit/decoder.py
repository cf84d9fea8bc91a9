"""Searching a graph, for the best path or for a lattice of them."""

import math
from dataclasses import dataclass

import numpy as np

from ..binding import search
from ..binding.search import Array
from ..errors import UsageError
from ..graphs.labels import NAT
from ..model.frontend import STEP_SECONDS
from .decoding import Decoding
from .graph import Graph

BLOCK_STEPS = 64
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
    """The lattice's pool, at 24 bytes each."""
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
        self.graph, self.options, self._n_columns = graph, options or Options(), graph.n_columns
        chosen = self.options
        nats = {name: getattr(chosen, name) for name in ("beam", "word_beam", "lattice_beam", "word_penalty")}
        config = {name: round(min(value * search.NAT, search.WIDEST)) for name, value in nats.items()}
        config |= {"max_active": chosen.max_active, "min_active": min(chosen.min_active, chosen.max_active)}
        config |= {"grammar_scale_q8": round(256 * chosen.grammar_scale), "max_links": chosen.max_links}
        self._config = config
        self._search = search.Search(graph.states, graph.arcs, graph.start, self._n_columns, config)

    def decode(self, log_likelihoods: Array) -> Decoding:
        """A row for each step, and a column for each pdf or unit."""
        return self._decode(np.asarray(log_likelihoods), -search.NAT)

    def decode_costs(self, costs: Array) -> Decoding:
        """As `Acoustics` gives them."""
        return self._decode(costs, search.NAT / NAT)

    def _decode(self, rows: Array, factor: float) -> Decoding:
        if rows.ndim != 2 or (rows.size and rows.shape[1] < self._n_columns):
            raise UsageError(f"the graph needs {self._n_columns} scores for each step, and their shape is {rows.shape}")
        self._search.restart()
        traces, scale = [np.zeros(0, search.TRACE)], np.float32(factor * self.options.acoustic_scale)
        for first in range(0, len(rows) if rows.size else 0, BLOCK_STEPS):
            block = rows[first : first + BLOCK_STEPS, : self._n_columns] * scale
            np.rint(block.clip(-search.MOST_COST, search.MOST_COST, out=block), out=block)
            traces.append(self._search.advance(block.astype(np.int32, order="C")))
            if len(traces[-1]) < len(block):
                break
        trace, scales = np.concatenate(traces), (self._config["grammar_scale_q8"], self._config["word_penalty"])
        cut_short = bool(rows.size) and len(trace) < len(rows)
        return Decoding(
            self.graph,
            self._search.finish(),
            trace,
            cut_short,
            *scales,
            self.options.acoustic_scale,
            self.options.step_seconds,
        )
