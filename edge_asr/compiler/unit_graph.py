"""HCLG: each phone as the states that it has between its neighbours, across words too.

A phone's units depend on the phone after it, so a path commits to that phone before it passes the labels in between.
Kaldi's context transducer would pass the labels a phone early instead, and word times would be out by a phone.
"""

from collections.abc import Hashable
from typing import cast

from ..model.phones import SILENCE, STATES_PER_PHONE
from ..model.settings import Costs
from ..model.weights import Weights
from .acceptor import Acceptor, Builder
from .labels import NAT, Kind, Label

# The layout of a step's costs, as in csrc/scorer/costs.h.
ANYTHING, FIRST_UNIT = 0, 1
N_FILLERS = 2
EDGE = -1  # The neighbour of a sentence's first and last phone, which may be any sound.


def _unit(index: int) -> Label:
    return Label(Kind.UNIT, index)


class _Expander:
    def __init__(self, phones: Acceptor, weights: Weights, costs: Costs, pause_step: float) -> None:
        self.phones, self.builder = phones, Builder()
        self.units, self.first_phone_state = weights.units, FIRST_UNIT + weights.n_units
        self.skip, self.pause, self.pause_step = (
            round(NAT * c) for c in (costs.skipped_state, costs.pause, pause_step)
        )
        self._next_phones: dict[int, dict[int, None]] = {}

    def next_phones(self, state: int) -> dict[int, None]:
        if state not in self._next_phones:
            found = self._next_phones[state] = dict.fromkeys([EDGE] if state in self.phones.finals else [])
            for label, _, target in self.phones.arcs[state]:
                found |= {cast(int, label.value): None} if label.kind == Kind.PHONE else self.next_phones(target)
        return self._next_phones[state]

    def _states_of(self, left: int, phone: int, right: int) -> list[int]:
        states = [FIRST_UNIT + unit for unit in self.units[max(left, SILENCE), phone, max(right, SILENCE)].tolist()]
        in_any_context = self.first_phone_state + STATES_PER_PHONE * (phone - 1)
        if left == EDGE:
            states[0] = in_any_context
        if right == EDGE:
            states[2] = in_any_context + 2
        return states

    def _add_phone(self, source: Hashable, states: list[int], target: Hashable) -> None:
        """A step is 30 ms and a phone may be as short, so its outer states, or the middle one, may be left out."""
        # Phones that end alike share those states.
        keys = [*((*states[number:], target) for number in range(STATES_PER_PHONE)), target]
        labels = [*map(_unit, states), None]
        for number in (number for number in reversed(range(STATES_PER_PHONE)) if keys[number] not in self.builder):
            self.builder.arc(keys[number], labels[number], keys[number])
            for onward, cost in zip(range(number + 1, len(keys)), (0, self.skip), strict=False):
                self.builder.arc(keys[number], labels[onward], keys[onward], cost)
        self.builder.arc(source, labels[0], keys[0])
        self.builder.arc(source, labels[1], keys[1], self.skip)

    def _add_pause(self, source: Hashable, target: Hashable) -> None:
        key, silence = ("pause", target), _unit(FIRST_UNIT + SILENCE)
        if key not in self.builder:
            self.builder.arc(key, silence, key, self.pause_step)
            self.builder.arc(key, None, target)
        self.builder.arc(source, silence, key, self.pause)

    def expand(self) -> None:
        """A node is a state of the phone graph, the phone before it, and the phone that is committed to."""
        stack = [(self.phones.start, EDGE, phone) for phone in self.next_phones(self.phones.start)]
        seen = set(stack)
        for node in stack:
            self.builder.arc("start", None, ("node", node))
        while stack:
            state, left, phone = node = stack.pop()
            reached = []
            if state in self.phones.finals:
                self.builder.arc(("node", node), None, "end")
            for label, _, target in self.phones.arcs[state]:
                if label.kind != Kind.PHONE and phone in self.next_phones(target):
                    reached.append((target, left, phone))
                    self.builder.arc(("node", node), label, ("node", reached[-1]))
                elif label.kind == Kind.PHONE and label.value == phone:
                    for right in self.next_phones(target):
                        reached.append((target, SILENCE if right in (SILENCE, EDGE) else phone, right))
                        if phone == SILENCE:
                            self._add_pause(("node", node), ("node", reached[-1]))
                        else:
                            self._add_phone(("node", node), self._states_of(left, phone, right), ("node", reached[-1]))
            stack += [new for new in reached if new not in seen]
            seen.update(reached)


def unit_graph(phones: Acceptor, weights: Weights, costs: Costs, *, wake: bool) -> Acceptor:
    """Any sound may come before a sentence, and after a command. A wake phrase is final only as it ends."""
    expander = _Expander(phones, weights, costs, costs.wake_pause_step if wake else 0)
    expander.expand()
    for state in ("start",) if wake else ("start", "end"):
        expander.builder.arc(state, _unit(ANYTHING), state)
    return expander.builder.finish("start", "end")
