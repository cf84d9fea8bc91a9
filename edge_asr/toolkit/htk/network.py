"""A word network, expanded to the states of HTK's models by HVite's rules for contexts."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import accumulate

import numpy as np

from ...errors import FormatError, UsageError
from ...formats import openfst
from ...formats.dictionary import Entry
from ...formats.htk import Configuration
from ...formats.htk_models import Hmm, State
from ...formats.lattice import WordArc
from ...graphs.labels import Kind, Label
from ...graphs.packed import CycleError, upward_numbers
from ...search.graph import NO_LABEL, Graph

EDGE = ""  # The context of a word's or a sentence's end.
MOST_ARCS = 5_000_000
PARTS = re.compile(r"(?:([^-]*)-)?(.*?)(?:\+([^+]*))?", re.DOTALL)


def _nearer(far: str, near: str | None) -> str:
    return far if near is None else near


class Contexts:
    """Which model stands for a phone among its neighbours. A phone that is no model's neighbour, as sp, is skipped."""

    def __init__(self, hmms: dict[str, Hmm], entries: Iterable[Entry], config: Configuration) -> None:
        self._hmms, pronunciations = hmms, {entry.phones for entry in entries}
        names = [found.groups() for name in hmms if (found := PARTS.fullmatch(name))]
        lefts, rights = {left for left, _, _ in names if left}, {right for _, _, right in names if right}
        only_left, only_right = config.flag("FORCELEFTBI"), config.flag("FORCERIGHTBI")
        forced = config.flag("FORCECXTEXP") or only_left or only_right
        closed = all(phone in hmms for phones in pronunciations for phone in phones)
        self._neighbours = lefts | rights if config.flag("ALLOWCXTEXP", True) and (forced or not closed) else set()
        self._sides = bool(lefts) and not only_right, bool(rights) and not only_left
        self._skipped = {phone for _, phone, _ in names} - self._neighbours
        self._skips, self.cross_word = not config.flag("CFWORDBOUNDARY", True), False
        if self._neighbours:
            lacking = sum(bool(self.missing_inside(phones)) for phones in pronunciations)
            # Without ALLOWXWRDEXP, HVite gives up on models that plainly need it. Here they get it.
            allowed = config.flag("ALLOWXWRDEXP", 2 * lacking > len(pronunciations))
            self.cross_word = allowed and (forced or lacking > 0)
            self._skips |= self.cross_word

    def missing_inside(self, phones: tuple[str, ...]) -> str | None:
        """A model that these phones lack, with no neighbouring words."""
        return next((self.name(*triple) for triple in self.triples(phones, EDGE, EDGE) if not self.find(*triple)), None)

    def of(self, phone: str) -> str | None:
        """What it is to its neighbours, or None if they look past it."""
        return phone if phone in self._neighbours else None if self._skips and phone in self._skipped else EDGE

    def triples(self, phones: tuple[str, ...], left: str, right: str) -> list[tuple[str, str, str]]:
        own = [self.of(phone) for phone in phones]
        lefts, rights = (
            list(accumulate(side, _nearer, initial=edge)) for side, edge in ((own, left), (own[::-1], right))
        )
        return list(zip(lefts, phones, rights[-2::-1], strict=False))

    def name(self, left: str, phone: str, right: str) -> str:
        return f"{left}-" * (self._sides[0] and bool(left)) + phone + f"+{right}" * (self._sides[1] and bool(right))

    def find(self, left: str, phone: str, right: str) -> Hmm | None:
        return self._hmms.get(self.name(left, phone, right)) or self._hmms.get(phone)


class _Expander:
    """Builds each word from its end backwards, so that the ways to one place share their models.

    Words meet in junctions: a node of the network, the context that came last, and the one that must come next.
    """

    def __init__(self, contexts: Contexts, arcs: list[tuple[WordArc, Entry | None]], end: int, name: str) -> None:
        self.contexts, self.end, self.name, self.n_states = contexts, end, name, 0
        self.rows: list[tuple[int, int, int, float, int, float]] = []  # Source, an OpenFst arc, and its transition.
        self.inputs: dict[tuple[Hmm, int], int] = {}
        self.labels: dict[Label, int] = {NO_LABEL: 0}
        self.junctions: dict[tuple[int, str, str], int] = {}
        self.waiting: list[tuple[int, str, str]] = []
        self.leaving: dict[tuple[int, str | None], list[tuple[WordArc, Entry | None]]] = defaultdict(list)
        self.nexts: dict[int, set[str]] = defaultdict(set, {end: {EDGE}})
        for arc, entry in arcs:
            context = self._across(entry.phones) if entry else None
            self.leaving[arc.source, context].append((arc, entry))
            self.nexts[arc.source] |= set() if context is None else {context}
        self._through_nulls([arc for arc, entry in arcs if not entry])
        self.model, self.ending, self.word = cache(self._model), cache(self._ending), cache(self._word)

    def _across(self, phones: Iterable[str]) -> str:
        found = (self.contexts.of(phone) for phone in phones if self.contexts.cross_word)
        return next((context for context in found if context is not None), EDGE)

    def _through_nulls(self, nulls: list[WordArc]) -> None:
        nodes, ends = np.unique(np.array([arc[:2] for arc in nulls], int).ravel(), return_inverse=True)
        try:
            numbers = upward_numbers(len(nodes), ends[::2], ends[1::2])
        except CycleError as error:
            raise FormatError(f"{self.name}: node {nodes[error.state]} lies on a cycle that has no word") from None
        for at in np.argsort(-numbers[ends[::2]]).tolist():
            self.nexts[nulls[at].source] |= self.nexts[nulls[at].target]

    def state(self) -> int:
        if len(self.rows) > MOST_ARCS:
            raise UsageError(f"{self.name} would have over {MOST_ARCS} arcs with these models")
        self.n_states += 1
        return self.n_states - 1

    def empty(self, source: int, target: int, label: Label = NO_LABEL, cost: float = 0, transition: float = 0) -> None:
        self.rows.append((source, 0, self.labels.setdefault(label, len(self.labels)), cost, target, transition))

    def fork(self, targets: list[int]) -> int:
        if len(targets) == 1:
            return targets[0]
        source = self.state()
        for target in targets:
            self.empty(source, target)
        return source

    def junction(self, node: int, left: str, right: str) -> int:
        if (key := (node, left, right)) not in self.junctions:
            self.junctions[key] = self.state()
            self.waiting.append(key)
        return self.junctions[key]

    def _model(self, hmm: Hmm, after: int) -> int:
        states = [self.state() for _ in range(1 + len(hmm.states))]
        for source, target, cost in hmm.moves:
            if target == len(states):
                self.empty(states[source], after, Label(Kind.PHONE, hmm.name), transition=cost)
            else:
                label = self.inputs.setdefault((hmm, target + 1), len(self.inputs) + 1)
                self.rows.append((states[source], label, 0, 0, states[target], cost))
        return states[0]

    def models(self, entry: Entry, triples: list[tuple[str, str, str]]) -> tuple[Hmm, ...]:
        found = []
        for triple in triples:
            if not (hmm := self.contexts.find(*triple)):
                raise entry.line.fault(
                    f"'{entry.word}' needs the model '{self.contexts.name(*triple)}', and there is none"
                )
            found.append(hmm)
        return tuple(found)

    def chain(self, hmms: tuple[Hmm, ...], after: int) -> int:
        for hmm in reversed(hmms):
            after = self.model(hmm, after)
        return after

    def _ending(self, entry: Entry, phones: tuple[str, ...], left: str, target: int) -> int:
        """The phones that the next word may change, once for each group of next words that choose the same models."""
        groups, last, starts = defaultdict(list), self._across(reversed(entry.phones)), []
        for right in sorted(self.nexts[target]):
            groups[self.models(entry, self.contexts.triples(phones, left, right))].append(right)
        for hmms, rights in groups.items():
            after = self.fork([self.junction(target, last, right) for right in rights])
            self.empty(mark := self.state(), after, Label(Kind.WORD, entry.output))
            starts.append(self.chain(hmms, mark))
        return self.fork(starts)

    def _word(self, entry: Entry, left: str, target: int) -> int:
        last = max((at for at, phone in enumerate(entry.phones) if self.contexts.of(phone) is not None), default=0)
        triples = self.contexts.triples(entry.phones, left, EDGE)
        ending = self.ending(entry, entry.phones[last:], triples[last][0], target)
        return self.chain(self.models(entry, triples[:last]), ending)

    def expand(self, start: int) -> tuple[int, list[int]]:
        """The first state, and the final ones."""
        first = self.fork([self.junction(start, EDGE, right) for right in sorted(self.nexts[start])])
        while self.waiting:
            node, left, right = key = self.waiting.pop()
            for arc, entry in [*self.leaving.get((node, right), ()), *self.leaving.get((node, None), ())]:
                if entry:
                    target, cost = self.word(entry, left, arc.target), -math.log(entry.probability)
                    self.empty(self.junctions[key], target, cost=arc.graph_cost, transition=cost)
                elif right in self.nexts[arc.target]:
                    self.empty(self.junctions[key], self.junction(arc.target, left, right), cost=arc.graph_cost)
        return first, [state for (node, _, right), state in self.junctions.items() if (node, right) == (self.end, EDGE)]


def expanded(
    arcs: list[WordArc], start: int, end: int, entries: Callable[[str], list[Entry]], contexts: Contexts,
    units: dict[State, int], name: str,
) -> tuple[Graph, list[tuple[Hmm, int]]]:  # fmt: skip
    """Also gives the model and the state's number in it, for input label 1 and on.

    A word with no phones is no word. A state's column is its number in `units`.
    """
    ways = [
        (arc, entry if entry and entry.phones else None)
        for arc in arcs
        for entry in (entries(arc.word) if arc.word else [None])
    ]
    expander = _Expander(contexts, ways, end, name)
    first, last = expander.expand(start)
    if not last or not expander.inputs:
        raise FormatError(f"{name}: no path with a word leads from its start to its end")
    rows = np.array(expander.rows, [("source", "<i4"), *openfst.ARC.descr, ("transition", "<f4")])
    finals = np.full(expander.n_states, np.inf, np.float32)
    finals[last] = 0
    fst = openfst.Fst(first, finals, rows["source"], rows)
    pdfs = [units[hmm.states[n - 2]] for hmm, n in expander.inputs]
    graph = Graph.from_labels(fst, dict(enumerate(expander.labels)), name, pdfs, rows["transition"])
    return replace(graph, n_fillers=0), list(expander.inputs)
