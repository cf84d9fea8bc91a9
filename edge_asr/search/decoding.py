"""What a search found, read out as hypotheses."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from ..binding import toolkit
from ..binding.toolkit import Trellis
from ..formats.lattice import Scales
from ..formats.transcripts import Segment
from ..graphs.labels import ENDS, Kind, Tag
from ..graphs.packed import KIND_SHIFT, Array, unpack
from ..graphs.slots import fold_slots
from .graph import Graph

Distinct = Literal["words", "meaning"]
SAME_MEANING_FACTOR = 4  # Slots said in another order are other tags, so more paths are drawn than are wanted.


class Step(NamedTuple):
    start: float
    end: float
    input: int
    column: int
    acoustic_cost: float
    stays: bool  # In the state of the step before.


@dataclass(frozen=True)
class Hypothesis:
    """Costs are in nats. A word's score is its acoustic cost, negated."""

    words: list[Segment]
    intent: str | None
    slots: dict[str, Any]
    cost: float
    graph_cost: float
    acoustic_cost: float
    read_steps: Callable[[], list[Step]] = field(default=list, repr=False, compare=False)
    phones: list[Segment] = field(default_factory=list)  # Where the graph marks their ends.

    @cached_property
    def steps(self) -> list[Step]:
        """Made when they are asked for, since that can take as long as the search."""
        return self.read_steps()

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def _steps(parts: dict[str, Array], seconds: float) -> list[Step]:
    emitting = parts["input"] > 0
    times = (np.arange(emitting.sum() + 1) * seconds).round(4).tolist()
    columns = (parts[name][emitting].tolist() for name in ("input", "column", "acoustic", "stays"))
    return list(map(Step, times, times[1:], *columns))


def link_parts(graph: Graph, trellis: Trellis, exact: Callable[[Array, Array], Array]) -> dict[str, Array]:
    """For each link: its labels, and its costs apart, unscaled and unrounded. `exact` takes steps and columns."""
    links, real = trellis.links, trellis.links["arc"] != toolkit.NONE
    (start, by_state, packed), arcs = unpack(graph.packed), links["arc"][real]

    def spread(values: Array, kind: type = int) -> Array:
        found: Array = np.zeros(len(links), kind)
        found[real] = values
        return found

    kinds, targets = np.divmod(spread(packed["next_and_kind"][arcs]), 1 << KIND_SHIFT)
    inputs, columns, costs = spread(graph.inputs[arcs]), spread(packed["label"][arcs]), spread(graph.costs[arcs], float)
    sources = spread(np.searchsorted(by_state["first_arc"], arcs, "right") - 1)
    states = np.full(trellis.n_nodes, start)
    states[links["to"]] = targets
    costs[~real] = 0 if trellis.partial else graph.final_costs[states[links["from"][~real]]]
    acoustic = np.zeros(len(links)) if graph.transitions is None else spread(graph.transitions[arcs], float)
    acoustic[inputs > 0] += exact(links["step"][inputs > 0] - 1, columns[inputs > 0])
    return {
        "input": inputs, "column": columns, "output": spread(graph.outputs[arcs]), "word": kinds == Kind.WORD,
        "graph": costs, "acoustic": acoustic, "stays": sources == targets,
    }  # fmt: skip


@dataclass(frozen=True)
class Decoding:
    graph: Graph
    trellis: Trellis
    parts: dict[str, Array]
    trace: Array
    cut_short: bool
    scales: Scales
    step_seconds: float

    @property
    def partial(self) -> bool:
        """No path reached a final state at the last step, so the hypotheses end anywhere."""
        return self.trellis.partial or self.cut_short

    @property
    def mean_active(self) -> float:
        return float(self.trace["active"].mean()) if len(self.trace) else 0

    @property
    def link_costs(self) -> Array:
        return np.asarray(self.scales.total(self.parts["graph"], self.parts["acoustic"], self.parts["word"]))

    def seconds(self, steps: int) -> float:
        return round(steps * self.step_seconds * 10_000) / 10_000  # As NumPy rounds.

    def _segments(self, marks: list[tuple[str, int]], parts: dict[str, Array]) -> list[Segment]:
        """Each mark has its place on the path. A word's pause is left out, and so is a word with no text."""
        emitting, segments = parts["input"] > 0, []
        steps, costs = (np.concatenate([[0], values.cumsum()]).tolist() for values in (emitting, parts["acoustic"]))
        sounds, places = emitting & (parts["column"] >= self.graph.n_fillers), [place for _, place in marks]
        edges = [0, *places] if self.graph.marks_ends else [*places, len(emitting)]
        for (text, _), start, end in zip(marks, edges, edges[1:], strict=False):
            while self.graph.n_fillers and start < end and not sounds[start]:
                start += 1
            times = self.seconds(steps[start]), self.seconds(steps[end])
            segments += [Segment(text, *times, costs[start] - costs[end])] * bool(text)
        return segments

    def _hypothesis(self, path: list[int]) -> Hypothesis:
        places = np.array(path, np.intp)
        parts = {name: values[places] for name, values in self.parts.items()}
        marks: dict[Kind, list[tuple[str, int]]] = {Kind.WORD: [], Kind.PHONE: []}
        tags, intent = [], None
        for place in np.flatnonzero(parts["output"]).tolist():
            kind, value, _ = self.graph.labels[parts["output"][place]]
            if kind in marks:
                marks[kind].append((str(value), place + (kind == Kind.PHONE)))  # Its arc has its last transition.
            elif isinstance(value, Tag):
                tags.append((value, len(marks[Kind.WORD]) - 1))
            elif kind != Kind.NONE:
                intent = str(value)
        words, phones = (self._segments(found, parts) if found else [] for found in marks.values())
        spans = [{"start": word.start, "end": word.end} for word in words] or [{}]
        slots = fold_slots((tag, spans[word]) for tag, word in tags)
        graph, acoustic, n_words = (float(parts[name].sum()) for name in ("graph", "acoustic", "word"))
        cost = self.scales.total(graph, acoustic, n_words)
        return Hypothesis(
            words, intent, slots, cost, graph, acoustic, partial(_steps, parts, self.step_seconds), phones
        )

    def nbest(self, count: int = 1, distinct: Distinct = "words") -> list[Hypothesis]:
        """The best first. There are no more than the lattice beam has kept."""
        outputs, places = np.unique(self.parts["output"], return_inverse=True)
        labels, numbers = [self.graph.labels[output] for output in outputs.tolist()], dict[object, int]()
        counted = (Kind.WORD,) if distinct == "words" else (Kind.TAG, *ENDS)
        keys = [
            numbers.setdefault(label.value, len(numbers) + 1) if label.kind in counted and label.value != "" else 0
            for label in labels
        ]
        drawn = count * SAME_MEANING_FACTOR if distinct == "meaning" and count > 1 else count
        by_link = np.array(keys, np.uint32)[places]
        paths = toolkit.best_paths(self.trellis.links, self.link_costs, self.trellis.n_nodes, by_link, drawn)
        found: dict[object, Hypothesis] = {}
        for one in map(self._hypothesis, paths):
            key = one.text if distinct == "words" else json.dumps([one.intent, one.slots], sort_keys=True)
            found.setdefault(key, one)
            if len(found) == count:
                break
        return list(found.values())

    @property
    def best(self) -> Hypothesis:
        return self.nbest()[0]
