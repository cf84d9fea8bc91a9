"""Graphs with one label on each arc, made deterministic and minimal by kaldifst."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import kaldifst

from .labels import Label


class Arc(NamedTuple):
    label: Label
    cost: int
    target: int


@dataclass
class Acceptor:
    start: int
    arcs: list[list[Arc]]
    finals: dict[int, int]  # Each final state's cost.


class Builder:
    """States are named by any key, and made on first use."""

    def __init__(self) -> None:
        self._fst = kaldifst.StdVectorFst()
        self._states: dict[Hashable, int] = {}
        self._symbols: dict[Label | None, int] = {None: 0}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._states

    def _state(self, key: Hashable) -> int:
        if key not in self._states:
            self._states[key] = self._fst.add_state()
        return self._states[key]

    def _add(self, source: int, label: Label | None, cost: int, target: int) -> None:
        symbol = self._symbols.setdefault(label, len(self._symbols))
        self._fst.add_arc(source, kaldifst.StdArc(symbol, 0, cost, target))

    def arc(self, source: Hashable, label: Label | None, target: Hashable, cost: int = 0) -> None:
        self._add(self._state(source), label, cost, self._state(target))

    def path(self, source: Hashable, labels: Sequence[Label], target: Hashable) -> None:
        state = self._state(source)
        for label in labels[:-1]:
            self._add(state, label, 0, state := self._fst.add_state())
        self._add(state, labels[-1] if labels else None, 0, self._state(target))

    def finish(self, start: Hashable, final: Hashable) -> Acceptor:
        fst = self._fst
        fst.start = self._state(start)
        fst.set_final(self._state(final), 0)
        kaldifst.connect(fst)
        kaldifst.determinize_star(fst)
        kaldifst.minimize_encoded(fst)
        labels = [label for label in self._symbols if label is not None]
        states = range(fst.num_states)
        arcs = [
            [
                Arc(labels[arc.ilabel - 1], round(arc.weight.value), arc.nextstate)
                for arc in kaldifst.ArcIterator(fst, state)
            ]
            for state in states
        ]
        finals = {state: round(cost) for state in states if (cost := fst.final(state).value) != float("inf")}
        return Acceptor(fst.start, arcs, finals)
