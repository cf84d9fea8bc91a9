import pytest

from edge_asr.compiler.build import carried_on
from edge_asr.graphs.cost_layout import ANYTHING, FIRST_UNIT
from edge_asr.graphs.labels import Kind
from training.phones import PHONE_IDS

from ..reference.meaning import paths
from ..support import model
from .stages import lexicon, word_graph


@pytest.fixture(scope="module")
def graph():
    return carried_on(word_graph("intents: {a: 'see (the|a) (moon|sun|keys)'}").acceptor, lexicon())


def units(text):
    """Each phone's three states between its neighbours, and one step for a pause."""
    weights, phones, found = model().weights, [0, *(PHONE_IDS[name] for name in text.split()), 0], []
    for left, phone, right in zip(phones, phones[1:], phones[2:], strict=False):
        found += (FIRST_UNIT + weights.units[left, phone, right, : 3 if phone else 1]).tolist()
    any_context = FIRST_UNIT + weights.n_units
    return [any_context + 3 * (phones[1] - 1), *found[1:-1], any_context + 3 * (phones[-2] - 1) + 2]


def word_ends(graph, inputs):
    return [
        [(label.value, at) for label, at in path if label.kind == Kind.WORD] for path in paths(graph, Kind.UNIT, inputs)
    ]


def test_words_end_exactly_at_their_last_step_in_each_pronunciation(graph):
    for the in ("DH AH", "DH IY"):
        assert word_ends(graph, units(f"S IY {the} M UW N")) == [[("see", 6), ("the", 12), ("moon", 21)]]


def test_pauses_and_other_sound_are_optional(graph):
    inputs = [ANYTHING, ANYTHING, *units("S IY SIL DH AH SIL S AH N"), ANYTHING]
    assert word_ends(graph, inputs) == [[("see", 8), ("the", 15), ("sun", 25)]]


def test_context_crosses_words(graph):
    before_moon, before_keys = units("S IY DH AH M UW N"), units("S IY DH AH K IY Z")
    assert before_moon[:12] != before_keys[:12]
    assert not word_ends(graph, before_moon[:12] + before_keys[12:])


def test_a_phone_may_last_one_step_or_many(graph):
    inputs = units("S IY DH AH M UW N")
    assert word_ends(graph, inputs[1::3]) == [[("see", 2), ("the", 4), ("moon", 7)]]
    assert word_ends(graph, [unit for unit in inputs for _ in range(3)]) == [[("see", 18), ("the", 36), ("moon", 63)]]


def test_it_is_deterministic_and_no_two_states_are_alike(graph):
    assert all(len({arc.label for arc in arcs}) == len(arcs) for arcs in graph.arcs)
    assert len({(frozenset(arcs), graph.finals.get(state)) for state, arcs in enumerate(graph.arcs)}) == len(graph.arcs)
