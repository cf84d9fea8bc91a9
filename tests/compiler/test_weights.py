"""Each step of compiling keeps the weighted language."""

import math
import random
from itertools import product

import kaldifst
import numpy as np
import pytest

from edge_asr.compiler.acceptor import Builder, optimised
from edge_asr.compiler.context_graph import context_graph
from edge_asr.compiler.phone_graph import phone_graph, pushed
from edge_asr.compiler.unit_graph import unit_graph
from edge_asr.formats import openfst
from edge_asr.graphs.labels import NAT, Kind, Label
from edge_asr.model.phones import SILENCE
from edge_asr.toolkit import Decoder, Graph, Options
from edge_asr.toolkit.exchange import as_fst
from edge_asr.toolkit.graph_facts import graph_facts

from ..reference.transducers import weighted_language
from ..support import model
from .stages import lexicon, word_graph

WORDS = "a the to two see seed seat go goal".split()  # noqa: SIM905


def random_words(seed):
    rng = random.Random(seed)
    first, second, third = ("|".join(rng.sample(WORDS, rng.randint(1, 3))) for _ in range(3))
    return word_graph(f"intents: {{a: '({first}) [{second}]', b: '{{x}} ({third})'}}\nlists: {{x: [see, go]}}").acceptor


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("minimal", [False, True])
def test_determinizing_and_minimizing(seed, minimal):
    rng, builder = random.Random(seed), Builder()
    for _ in range(16):
        source, target = sorted(rng.sample(range(7), 2))
        builder.arc(
            source, rng.choice([None, Label(Kind.WORD, "a"), Label(Kind.WORD, "b", 5)]), target, rng.randrange(-20, 99)
        )
    graph = builder.graph(0, 6)
    assert weighted_language(optimised(graph, minimal=minimal), 9) == weighted_language(graph, 9)


def spelt_out(labels):
    """Every pronunciation of each word, and every way of pausing between them."""
    first, ways = next(n for n, (kind, _) in enumerate(labels) if kind == Kind.WORD), []
    for place, label in enumerate(labels):
        pauses = [(), ((Kind.PHONE, SILENCE),)] if label[0] == Kind.WORD and place > first else [()]
        sounds = (
            [tuple((Kind.PHONE, phone) for phone in phones) for phones in lexicon()[label[1]]]
            if label[0] == Kind.WORD
            else [()]
        )
        ways.append([(*pause, *phones, label) for pause in pauses for phones in sounds])
    return (sum(parts, ()) for parts in product(*ways))


@pytest.mark.parametrize("seed", range(12))
def test_the_lexicon_pushing_and_context(seed):
    words = random_words(seed)
    expected = {spoken: cost for labels, cost in weighted_language(words, 99).items() for spoken in spelt_out(labels)}
    phones = phone_graph(words, lexicon())
    assert weighted_language(phones, 99) == weighted_language(pushed(phones), 99) == expected
    in_context = weighted_language(context_graph(pushed(phones)), 99)
    centres = {
        tuple((Kind.PHONE, v[1]) if kind == Kind.TRIPHONE else (kind, v) for kind, v in labels): cost
        for labels, cost in in_context.items()
    }
    assert centres == expected and len(in_context) == len(expected)


@pytest.mark.parametrize("seed", range(8))
def test_the_units_graph_decodes_alike_with_or_without_pushing_and_minimizing(seed):
    phones, rng, results = phone_graph(random_words(seed), lexicon()), np.random.default_rng(seed), []
    costs = rng.integers(0, 600, (14, 900)).astype(np.int16)
    for graph, minimal in product((phones, pushed(phones)), (False, True)):
        units = unit_graph(context_graph(graph), model().weights, model().settings.costs, wake=False, minimal=minimal)
        decoder = Decoder(
            Graph.from_fst(as_fst(units, "HCLG", ["a", "b"]), ""), Options(beam=math.inf, lattice_beam=math.inf)
        )
        results.append({one.text: one.cost for one in decoder.decode_costs(costs).nbest(99)})
    assert results[0] and all(result == results[0] for result in results)


def test_pushing_gives_what_kaldi_gets_by_determinizing_in_the_log_semiring(tmp_path):
    words = word_graph("intents: {a: [see, seed, seat, seal, go, goal, boy]}").acceptor
    ours, builder = pushed(phone_graph(words, lexicon())), Builder()
    for label, _, _ in words.arcs[words.start]:
        (phones,) = lexicon()[label.value]
        builder.path(
            "start",
            [
                Label(Kind.PHONE, phones[0], label.cost),
                *(Label(Kind.PHONE, phone) for phone in phones[1:]),
                label._replace(cost=0),
            ],
            "end",
        )
    tree = as_fst(builder.graph("start", "end"), "G", [], model().description.phones)
    tree.input_symbols, names, tree.output_symbols = None, tree.output_symbols, None
    (tmp_path / "L.fst").write_bytes(openfst.binary_fst(tree, "vector"))
    kaldifst.determinize_star(theirs := kaldifst.StdVectorFst.read(str(tmp_path / "L.fst")), use_log=True)
    ours_fst, stack, compared = as_fst(ours, "G", ["a"], model().description.phones), [(ours.start, theirs.start)], 0
    while stack:
        state, other = stack.pop()
        own = {ours_fst.input_symbols[arc[0]]: arc for arc in ours_fst.arcs[ours_fst.sources == state].tolist()}
        for arc in kaldifst.ArcIterator(theirs, other):
            assert own[names[arc.ilabel]][2] == pytest.approx(arc.weight.value, abs=2 / NAT)
            stack.append((own[names[arc.ilabel]][3], arc.nextstate))
            compared += 1
    assert compared > 15
    for stage, graph in (("G", words), ("LG", ours)):
        assert graph_facts(as_fst(graph, stage, ["a"], model().description.phones))["stochastic"] == pytest.approx(
            [0, 0], abs=0.02
        )
