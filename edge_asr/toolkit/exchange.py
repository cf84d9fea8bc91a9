"""The compiler's acceptors as OpenFst's transducers, and back. Sounds are inputs; words and meanings are outputs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..compiler.acceptor import Acceptor, Builder
from ..errors import FormatError
from ..formats import openfst
from ..graphs.labels import ENDS, NAT, Kind, Label
from ..graphs.packed import CycleError, upward_numbers
from ..graphs.symbols import EPSILON, input_label, output_label, phone_names, symbol_of
from ..search.graph import labels_for

INPUTS = {"LG": Kind.PHONE, "CLG": Kind.TRIPHONE, "HCLG": Kind.UNIT}
MOST_NATS = 250


def whole_cost(nats: float) -> int:
    return round(NAT * min(max(nats, -MOST_NATS), MOST_NATS))


def as_fst(graph: Acceptor, stage: str, intents: list[str], phones: Sequence[str] = ()) -> openfst.Fst:
    """G has its labels on both sides. A unit's number is its column plus 1, whatever units the graph uses.
    Only LG and CLG need the model's `phones`.
    """
    fst, names = graph.as_fst(), phone_names(phones)
    inputs, outputs, sides = {EPSILON: 0}, {EPSILON: 0}, np.zeros((len(graph.labels) + 1, 3), np.int32)
    for symbol in filter(None, np.unique(graph.rows["symbol"]).tolist()):
        label = graph.labels[symbol - 1]
        if label.kind in ENDS and isinstance(label.value, int):
            label = label._replace(value=intents[label.value])
        sides[symbol, 2], name = label.cost, symbol_of(label, names)
        if label.kind == INPUTS.get(stage):
            sides[symbol, 0] = inputs.setdefault(name, int(str(label.value)) + 1 if stage == "HCLG" else len(inputs))
        elif label.kind != Kind.NONE or stage != "HCLG":
            sides[symbol, 1] = outputs.setdefault(name, len(outputs))
    arcs = fst.arcs
    arcs["input"], arcs["output"], own_costs = sides[arcs["input"]].T
    arcs["cost"] = (arcs["cost"] + own_costs) / NAT
    if stage == "G":
        arcs["input"], inputs = arcs["output"], outputs
    tables = ({number: name for name, number in table.items()} for table in (inputs, outputs))
    return openfst.Fst(fst.start, fst.finals / np.float32(NAT), fst.sources, arcs, *tables)


def from_fst(fst: openfst.Fst, stage: str, name: str, phones: Sequence[str] = ()) -> Acceptor:
    """Not yet deterministic. Every cost is part of a label, so that determinizing ends, whatever the graph's cycles."""
    if not fst.output_symbols or (stage in ("LG", "CLG") and not fst.input_symbols):
        raise FormatError(f"{name} has numbers for labels; give its symbol tables")
    outputs = labels_for(fst.arcs["output"], fst.output_symbols, output_label, name)
    inputs, numbers = {}, {phone: number for number, phone in phone_names(phones).items()}
    if stage != "G":
        read = partial(input_label, kind=INPUTS[stage], numbers=numbers)
        inputs = labels_for(fst.arcs["input"], fst.input_symbols, read, name)
    builder, timeless = Builder(), []
    for source, (sound, output, cost, target) in zip(fst.sources.tolist(), fst.arcs.tolist(), strict=True):
        labels = [label for label in (inputs.get(sound), outputs[output]) if label and label.kind != Kind.NONE]
        first, *rest = labels or [Label(Kind.NONE, 0)]
        builder.path(source, [first._replace(cost=whole_cost(cost)), *rest], target)
        timeless.append(first.kind != INPUTS.get(stage, Kind.WORD))
    try:
        upward_numbers(len(fst.finals), fst.sources[timeless], fst.arcs["target"][timeless])
    except CycleError as error:
        raise FormatError(f"{name}: state {error.state} lies on a cycle that can be passed with nothing said") from None
    for state in np.flatnonzero(fst.finals != np.inf).tolist():
        builder.arc(state, Label(Kind.NONE, 0, whole_cost(float(fst.finals[state]))), "end")
    return builder.graph(fst.start, "end")
