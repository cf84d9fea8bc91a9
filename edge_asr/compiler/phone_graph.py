"""LG: each word as its phones and then its label, with an optional pause before it."""

import math
from functools import cache
from graphlib import TopologicalSorter

import numpy as np

from ..graphs.labels import NAT, Kind, Label
from ..model.phones import SILENCE
from .acceptor import Acceptor, Builder, optimised, with_costs_on_arcs
from .lexicon import Lexicon
from .network import reachable

SPOKEN = (Kind.WORD, Kind.CALL)


def phone_graph(words: Acceptor, lexicon: Lexicon) -> Acceptor:
    @cache
    def spellings(word: Label) -> list[list[Label]]:
        return [
            [*(Label(Kind.PHONE, phone) for phone in phones), word._replace(cost=word.cost + round(NAT * prior))]
            for phones, prior in lexicon.searched(str(word.value)).items()
        ]

    builder = Builder()
    unspoken = [[arc for arc in arcs if arc.label.kind not in SPOKEN] for arcs in words.arcs]
    # What comes before the first word is not a pause in the sentence, so the states up to it have a copy without one.
    for state in sorted(reachable([words.start], lambda state: (arc.target for arc in unspoken[state]))):
        builder.arc(("first", state), None, ("word", state))
        for arc in unspoken[state]:
            builder.arc(("first", state), arc.label, ("first", arc.target))
    for state, arcs in enumerate(words.arcs):
        builder.arc(state, None, ("word", state))
        builder.arc(state, Label(Kind.PHONE, SILENCE), ("word", state))
        for label, _, target in arcs:
            if label.kind != Kind.WORD:
                builder.arc(("word", state) if label.kind == Kind.CALL else state, label, target)
                continue
            for spelt in spellings(label):
                builder.path(("word", state), spelt, target)
        if state in words.finals:
            builder.arc(state, None, "end")
    return optimised(builder.graph(("first", words.start), "end"))


def pushed(phones: Acceptor) -> Acceptor:
    """Moves each word's cost towards its first phone, as determinizing in the log semiring does.

    Here the amounts are whole numbers, so that every path keeps its total exactly, and intents that share a sentence
    still tie. A pause, and all that follows a label, starts afresh.
    """
    inner = [
        [arc.target for arc in arcs if arc.label.kind == Kind.PHONE and arc.label.value != SILENCE]
        for arcs in phones.arcs
    ]
    inside_words = {target for targets in inner for target in targets} - {phones.start, *phones.finals}
    ahead, order = [0] * phones.n_states, TopologicalSorter({state: inner[state] for state in inside_words})
    for state in filter(inside_words.__contains__, order.static_order()):
        costs = [cost + label.cost + ahead[to] * (to in inner[state]) for label, cost, to in phones.arcs[state]]
        ahead[state] = least = min(costs)
        if len(costs) > 1:
            ahead[state] -= round(NAT * math.log(sum(math.exp((least - cost) / NAT) for cost in costs)))
    graph, moved = with_costs_on_arcs(phones), np.array(ahead, np.int32)
    graph.rows["cost"] += moved[graph.rows["target"]] - moved[graph.rows["source"]]
    return graph
