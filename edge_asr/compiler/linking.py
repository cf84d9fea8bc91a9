"""A graph and the shared lists that it calls, joined into the arrays of one graph. csrc/search/graph.h has the rules.

In the graphs that come here, a CALL leads to a state whose RETURN arcs say how to go on after each of the list's
exits, and a list ends in intents. For the search, each list gets a table of states instead, with a row for each place
that calls it and a column for each exit. A call notes its row, and a return adds that to its own column.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..graphs.labels import ENDS, Kind, Label
from ..graphs.packed import MOST_LABELS, Array
from .acceptor import Acceptor
from .network import TooLargeError

ARC = np.dtype([(name, "<i4") for name in ("source", "target", "kind", "label", "cost")])


class Linked(NamedTuple):
    """The arguments of `pack`."""

    start: int
    finals: Array
    sources: Array
    targets: Array
    emitting: Array
    kinds: Array
    labels: Array
    costs: Array
    also_upward: list[tuple[int, int]]


def _arcs(graph: Acceptor, first_state: int, label_id: Callable[[Label], int]) -> Array:
    rows, labels = graph.rows, np.zeros((1 + len(graph.labels), 3), np.int32)
    for symbol in np.unique(rows["symbol"]):
        label = graph.labels[symbol - 1]
        labels[symbol] = label.kind, label_id(label) if label.kind else 0, label.cost
    arcs = np.empty(len(rows), ARC)
    arcs["kind"], arcs["label"], arcs["cost"] = labels[rows["symbol"]].T
    arcs["source"], arcs["target"] = rows["source"] + first_state, rows["target"] + first_state
    arcs["cost"] += rows["cost"]
    return arcs


def _table(resuming: Array, sites: Array, n_exits: int, first: int) -> Array:
    """The arcs out of a list's table: those of the states in `sites`, each moved to its row and column."""
    arcs = resuming[np.isin(resuming["source"], sites) & (resuming["label"] < n_exits)]
    arcs["source"] = first + np.searchsorted(sites, arcs["source"]) * n_exits + arcs["label"]
    arcs["kind"] = arcs["label"] = Kind.NONE
    return arcs


def linked(main: Acceptor, parts: list[Acceptor], label_id: Callable[[Label], int]) -> Linked:
    graphs = [main, *parts]
    *firsts, n_states = np.cumsum([0, *(graph.n_states for graph in graphs)]).tolist()
    arcs = np.concatenate([_arcs(graph, first, label_id) for graph, first in zip(graphs, firsts, strict=True)])
    resuming, arcs = arcs[arcs["kind"] == Kind.RETURN], arcs[arcs["kind"] != Kind.RETURN]
    calls, ends = np.flatnonzero(arcs["kind"] == Kind.CALL), np.flatnonzero(np.isin(arcs["kind"], ENDS))
    callees, tables, upward = arcs["label"][calls], [], list[tuple[int, int]]()
    for number, (part, first) in enumerate(zip(parts, firsts[1:], strict=True)):
        entries = calls[callees == number]
        exits = ends[(arcs["source"][ends] >= first) & (arcs["source"][ends] < first + part.n_states)]
        columns = 2 * arcs["label"][exits] + (arcs["kind"][exits] == Kind.OPEN_INTENT)
        sites, rows = np.unique(arcs["target"][entries], return_inverse=True)
        n_exits = int(columns.max()) + 1
        if len(sites) * n_exits > MOST_LABELS:
            raise TooLargeError
        # One more state lies above all exits and below the table, which keeps the table's states together.
        gate, table = n_states, n_states + 1
        n_states = table + max(len(sites), 1) * n_exits
        upward += [(state, gate) for state in arcs["source"][exits].tolist()]
        upward += [(gate, state) for state in range(table, n_states)]
        tables.append(_table(resuming, sites, n_exits, table))
        arcs["label"][entries], arcs["target"][entries] = rows * n_exits, first + part.start
        arcs["kind"][exits], arcs["label"][exits], arcs["target"][exits] = Kind.RETURN, 0, table + columns
    arcs, finals = np.concatenate([arcs, *tables]), np.full(n_states, np.inf)
    finals[list(main.finals)] = list(main.finals.values())
    moves = arcs["source"], arcs["target"], arcs["kind"] == Kind.UNIT
    return Linked(main.start, finals, *moves, arcs["kind"], arcs["label"], arcs["cost"], upward)
