"""Graphs with one label on each arc, in arrays, made deterministic and minimal by kaldifst."""

import tempfile
from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import kaldifst
import numpy as np
from numpy.typing import NDArray

from ..formats import openfst
from ..graphs.labels import Label
from .network import TooLargeError

MOST_STATES = 2_000_000
ROW = np.dtype([("source", "<i4"), ("symbol", "<i4"), ("cost", "<i4"), ("target", "<i4")])


class Arc(NamedTuple):
    label: Label
    cost: int
    target: int


@dataclass
class Acceptor:
    start: int
    n_states: int
    labels: list[Label]  # Symbol n is label n - 1, and symbol 0 is no label.
    rows: NDArray[Any]
    finals: dict[int, int]  # Each final state's cost.

    @cached_property
    def arcs(self) -> list[list[Arc]]:
        """By state, for a graph in which every arc has a label."""
        arcs: list[list[Arc]] = [[] for _ in range(self.n_states)]
        for source, symbol, cost, target in self.rows.tolist():
            arcs[source].append(Arc(self.labels[symbol - 1], cost, target))
        return arcs

    @cached_property
    def sources(self) -> list[list[int]]:
        """By state: those that lead to it."""
        sources: list[list[int]] = [[] for _ in range(self.n_states)]
        for source, _, _, target in self.rows.tolist():
            sources[target].append(source)
        return sources

    def as_fst(self) -> openfst.Fst:
        """With its symbols as the inputs, and its costs as they are."""
        rows = self.rows[np.argsort(self.rows["source"], kind="stable")]
        arcs, finals = np.zeros(len(rows), openfst.ARC), np.full(self.n_states, np.inf, np.float32)
        arcs["input"], arcs["cost"], arcs["target"] = rows["symbol"], rows["cost"], rows["target"]
        finals[list(self.finals)] = list(self.finals.values())
        return openfst.Fst(self.start, finals, rows["source"], arcs)


def optimised(graph: Acceptor, *, minimal: bool = True) -> Acceptor:
    """With no arc that lacks a label, and no two of one state that have the same.

    The graph passes through a file, since kaldifst takes and gives arcs only one at a time otherwise.
    """
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(openfst.binary_fst(graph.as_fst(), "vector"))
        fst = kaldifst.StdVectorFst.read(file.name)
        kaldifst.connect(fst)
        if not fst.num_states:
            return Acceptor(0, 1, graph.labels, np.zeros(0, ROW), {})
        try:
            kaldifst.determinize_star(fst, max_states=MOST_STATES)
        except RuntimeError:
            raise TooLargeError from None
        if minimal:
            kaldifst.minimize_encoded(fst)
        kaldifst.StdConstFst(fst).write(file.name)
        del fst
        result = openfst.read_fst(file.read(), "a graph")
    columns = [result.sources, result.arcs["input"], np.rint(result.arcs["cost"]), result.arcs["target"]]
    finals = {int(state): round(float(result.finals[state])) for state in np.flatnonzero(result.finals != np.inf)}
    return replace(graph, start=result.start, n_states=len(result.finals), rows=as_rows(*columns), finals=finals)


def with_costs_on_arcs(graph: Acceptor) -> Acceptor:
    """Out of the labels, where they were safe from determinizing."""
    rows = graph.rows.copy()
    rows["cost"] += np.array([0, *(label.cost for label in graph.labels)])[rows["symbol"]]
    return replace(graph, rows=rows, labels=[label._replace(cost=0) for label in graph.labels])


def as_rows(*columns: Any) -> NDArray[Any]:
    """From sources, symbols, costs and targets, any of which may be one number for all."""
    return np.stack(np.broadcast_arrays(*columns), 1, dtype="<i4", casting="unsafe").view(ROW).ravel()


class Builder:
    """States are named by any key, and made on first use."""

    def __init__(self) -> None:
        self._rows, self._n_states = array("i"), 0
        self._states: dict[Hashable, int] = {}
        self._symbols: dict[Label | None, int] = {None: 0}

    def _new_state(self) -> int:
        if self._n_states == MOST_STATES:
            raise TooLargeError
        self._n_states += 1
        return self._n_states - 1

    def _state(self, key: Hashable) -> int:
        if key not in self._states:
            self._states[key] = self._new_state()
        return self._states[key]

    def _add(self, source: int, label: Label | None, cost: int, target: int) -> None:
        self._rows.extend((source, self._symbols.setdefault(label, len(self._symbols)), cost, target))

    def arc(self, source: Hashable, label: Label | None, target: Hashable, cost: int = 0) -> None:
        self._add(self._state(source), label, cost, self._state(target))

    def path(self, source: Hashable, labels: Sequence[Label], target: Hashable) -> None:
        state = self._state(source)
        for label in labels[:-1]:
            self._add(state, label, 0, state := self._new_state())
        self._add(state, labels[-1] if labels else None, 0, self._state(target))

    def graph(self, start: Hashable, final: Hashable) -> Acceptor:
        first, last = self._state(start), self._state(final)
        labels = [label for label in self._symbols if label is not None]
        return Acceptor(first, self._n_states, labels, np.frombuffer(self._rows, ROW), {last: 0})


def single_path(labels: Sequence[Label]) -> Acceptor:
    builder = Builder()
    builder.path("start", labels, "end")
    return builder.graph("start", "end")
