"""A packed graph with the names of its labels: from a bundle, from an exported HCLG, or from another system."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..binding.bundle import Bundle
from ..errors import FormatError, UsageError
from ..formats import openfst
from ..formats.kaldi_model import read_pdfs
from ..formats.reading import read_bytes
from ..graphs.cost_layout import N_FILLERS
from ..graphs.labels import ENDS, NAT, Kind, Label
from ..graphs.packed import KIND_SHIFT, MOST_LABELS, NOT_FINAL, Array, CycleError, pack, unpack
from ..graphs.slots import tag_in
from ..graphs.symbols import output_label

NO_LABEL = Label(Kind.NONE, 0)


def load_symbols(path: str | Path | None) -> openfst.Symbols | None:
    return openfst.read_symbols(read_bytes(Path(path)), str(path)) if path else None


def labels_for(
    numbers: Array, symbols: openfst.Symbols | None, read: Callable[[str], Label], name: str
) -> dict[int, Label]:
    labels = {0: NO_LABEL}
    for number in filter(None, np.unique(numbers).tolist()):
        try:
            labels[number] = read(symbols[number] if symbols else str(number))
        except KeyError:
            raise FormatError(f"{name}: label {number} is not in the symbol table") from None
        except (ValueError, RecursionError):
            symbol = (symbols or {}).get(number, number)
            raise FormatError(f"{name}: '{symbol}' is no label for this stage of graph") from None
    return labels


@dataclass(frozen=True)
class Graph:
    packed: Array  # Its bytes.
    inputs: Array  # Each arc's input label, which is 0 if it takes no step.
    outputs: Array
    labels: dict[int, Label]  # By output.
    costs: Array  # Of each arc, in nats, before they were rounded.
    final_costs: Array
    n_fillers: int = N_FILLERS  # The columns below this are pauses. In another system's graph none is known.
    marks_ends: bool = True  # Kaldi marks a word somewhere near its start instead.
    transitions: Array | None = None  # Costs on the arcs that belong to the acoustic model, as HTK counts them.

    @property
    def arcs(self) -> Array:
        return unpack(self.packed)[2]

    @cached_property
    def n_columns(self) -> int:
        return int(self.arcs["label"][self.inputs > 0].max(initial=0)) + 1

    @property
    def has_intents(self) -> bool:
        return any(label.kind in ENDS for label in self.labels.values())

    def as_fst(self) -> openfst.Fst:
        """For its figures alone: a return from a shared list leads to only one of its sites."""
        start, states, packed = unpack(self.packed)
        first, end = states["first_arc"][[0, -1]]
        arcs = np.empty(len(packed), openfst.ARC)
        arcs["input"], arcs["output"], arcs["cost"] = self.inputs, self.outputs, self.costs
        arcs["target"] = packed["next_and_kind"] % (1 << KIND_SHIFT)
        sources = np.repeat(np.arange(len(states) - 1, dtype=np.int32), np.diff(states["first_arc"]).astype(np.intp))
        finals = np.where(states["final_cost"] == NOT_FINAL, np.inf, states["final_cost"] / NAT)[:-1]
        return openfst.Fst(start, finals.astype(np.float32), sources, arcs[first:end])

    @classmethod
    def from_fst(cls, fst: openfst.Fst, name: str, *, pdfs: list[int] | None = None, foreign: bool = False) -> "Graph":
        """Input label n reads column n - 1 of the costs, or the column that `pdfs` has at that place."""
        graph = cls.from_labels(fst, labels_for(fst.arcs["output"], fst.output_symbols, output_label, name), name, pdfs)
        return replace(graph, n_fillers=0, marks_ends=False) if foreign else graph

    @classmethod
    def from_labels(
        cls,
        fst: openfst.Fst,
        labels: dict[int, Label],
        name: str,
        pdfs: list[int] | None,
        transitions: Array | None = None,
    ) -> "Graph":
        inputs, outputs, targets, costs = (fst.arcs[field] for field in ("input", "output", "target", "cost"))
        highest = inputs.max(initial=0)
        known = MOST_LABELS if pdfs is None else len(pdfs)
        if highest > known or not all(0 <= pdf < MOST_LABELS for pdf in pdfs or ()):
            raise FormatError(f"{name}: input label {highest} is beyond the model's, or beyond {MOST_LABELS} columns")
        columns = (inputs - 1).clip(0) if pdfs is None else np.array([0, *pdfs])[inputs]
        kinds = Kind.WORD * np.isin(outputs, [n for n, label in labels.items() if label.kind == Kind.WORD])
        try:
            packed, numbers, order = pack(
                fst.start, NAT * fst.finals, fst.sources, targets, inputs > 0, kinds, columns, NAT * costs
            )
        except CycleError as error:
            raise FormatError(f"{name}: state {error.state} lies on a cycle of arcs with no input label") from None
        by_arc = inputs[order], outputs[order], labels, costs[order], fst.finals[np.argsort(numbers)]
        ordered = None if transitions is None else transitions[order]
        return cls(np.frombuffer(packed, np.uint8), *by_arc, transitions=ordered)

    @classmethod
    def from_kaldi(cls, hclg: str | Path, model: str | Path | None = None, words: str | Path | None = None) -> "Graph":
        """`model` is the final.mdl that maps transition ids to pdfs. Without it, an input label is a pdf plus 1."""
        fst = openfst.read_fst(read_bytes(Path(hclg)), str(hclg), outputs=load_symbols(words))
        pdfs = read_pdfs(read_bytes(Path(model)), str(model)) if model else None
        return cls.from_fst(fst, str(hclg), pdfs=pdfs, foreign=True)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Graph":
        """The graph of its commands. It may outlive the bundle."""
        if not len(packed := np.array(bundle.command_graph)):
            raise UsageError(
                "the configuration has no intents, so there is nothing to decode; `listen` hears wake phrases"
            )
        _, states, arcs = unpack(packed)
        places = np.arange(len(arcs))
        sources = states[np.searchsorted(states["first_arc"], places, "right") - 1]
        used = (places >= states["first_arc"][0]) & (places < states["first_arc"][-1])  # No other was checked.
        emitting, ids = used & (places >= sources["first_arc"] + sources["n_epsilon"]), arcs["label"].astype(np.int32)
        outputs = ((arcs["next_and_kind"] >> KIND_SHIFT).astype(np.int32) * MOST_LABELS + ids) * (used & ~emitting)
        labels = _bundle_labels(bundle, [0, *np.unique(outputs).tolist()])
        return cls(packed, (ids + 1) * emitting, outputs, labels, arcs["cost"] / NAT, states["final_cost"] / NAT)


def _bundle_labels(bundle: Bundle, outputs: list[int]) -> dict[int, Label]:
    intents = bundle.intents

    def label(kind: int, number: int) -> Label:
        if kind == Kind.TAG:
            return Label(Kind.TAG, tag_in(bundle, number))
        if kind == Kind.WORD:
            return Label(Kind.WORD, bundle.word(number))
        return Label(Kind(kind), intents[number]) if kind in ENDS else NO_LABEL

    return {output: label(*divmod(output, MOST_LABELS)) for output in outputs}
