import numpy as np
import pytest

from edge_asr.binding.core import Block, ffi, lib
from edge_asr.compiler.acceptor import Acceptor, Arc, as_rows
from edge_asr.compiler.linking import linked
from edge_asr.graphs.labels import Kind, Label
from edge_asr.graphs.packed import pack

from ..reference.viterbi import best_paths

UNITS = 12


def acceptor(arcs, finals):
    rows = [(source, *arc) for source, own in enumerate(arcs) for arc in own]
    sources, labels, costs, targets = zip(*rows, strict=True)
    return Acceptor(0, len(arcs), list(labels), as_rows(sources, 1 + np.arange(len(rows)), costs, targets), finals)


def packed(graph):
    return pack(*linked(graph, [], lambda label: label.value))[0]


class Decoder:
    def __init__(self, graph, costs, tokens=512, history=4096, **changes):
        options = {"beam": lib.EASR_COST_DEAD, "max_active": 10**6, "grammar_scale_q8": 256, **changes}
        self.bytes = Block(graph if isinstance(graph, bytes) else packed(graph))
        assert lib.easr_graph_valid(self.bytes.pointer, self.bytes.size, [(9999, 999, 999, 999)])
        self.c, arena = ffi.new("easr_decoder *"), ffi.new("easr_arena *")
        layout = ([lib.easr_graph_view(self.bytes.pointer)], [options], tokens, history)
        lib.easr_decoder_layout(self.c, arena, *layout)
        self.block = Block(arena.used)
        lib.easr_decoder_layout(self.c, [(self.block.pointer, 0)], *layout)
        lib.easr_decoder_init(self.c, 0)
        for row in np.asarray(costs, np.int16):
            lib.easr_decoder_advance(self.c, ffi.from_buffer("int16_t[]", row))
        self.final = ffi.new("easr_token *")
        self.reached = lib.easr_decoder_best_final(self.c, self.final)

    def records(self, last):
        path = ffi.new("const easr_record *[]", 999)
        length = lib.easr_decoder_path(self.c, last, path, 999)
        return None if length < 0 else list(path[0:length])

    def result(self):
        return self.c.base + self.final.cost, tuple((r.kind, r.label, r.end) for r in self.records(self.final.history))


def unit(index, target, cost=0):
    return Arc(Label(Kind.UNIT, index), cost, target)


def word(number, target, cost=0):
    return Arc(Label(Kind.WORD, number), cost, target)


def random_graph(rng, n_states):
    def cost():
        return int(rng.integers(-500, 5000))

    arcs = [
        [unit(int(rng.integers(UNITS)), int(t), cost()) for t in rng.integers(n_states, size=3)]
        for _ in range(n_states)
    ]
    order = rng.permutation(n_states).tolist()
    for number in range(n_states):
        earlier, later = sorted(rng.choice(n_states, 2, replace=False))
        arcs[order[earlier]].append(Arc(Label(Kind(rng.integers(1, 3)), number), cost(), order[later]))
    return acceptor(arcs, {int(state): cost() for state in rng.integers(n_states, size=3)})


@pytest.mark.parametrize("seed", range(40))
def test_with_no_pruning_it_equals_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    graph, costs = random_graph(rng, int(rng.integers(3, 40))), rng.integers(-3000, 30000, (rng.integers(30), UNITS))
    scale, penalty = int(rng.integers(1, 4)), int(rng.integers(-200, 2000))
    best, complete = best_paths(graph, costs, scale, penalty)
    decoder = Decoder(graph, costs, grammar_scale_q8=256 * scale, word_penalty=penalty)
    assert decoder.c.base + lib.easr_decoder_best(decoder.c).cost == best
    assert lib.easr_decoder_best_final(decoder.c, ffi.new("easr_token *")) == bool(complete)
    if complete:
        assert decoder.result() == complete[0]


@pytest.mark.parametrize("seed", range(15))
def test_the_rival_is_the_best_path_with_another_meaning(seed):
    """Three places, each with four words, of which two mean the same."""
    rng, arcs = np.random.default_rng(seed), [[] for _ in range(4)]
    for place in range(3):
        for choice in range(4):
            sound, state = int(rng.integers(UNITS)), len(arcs)
            arcs[place].append(unit(sound, state, int(rng.integers(300))))
            arcs.append([unit(sound, state), word(4 * place + choice, state + 1)])
            arcs.append([Arc(Label(Kind.TAG, 4 * place + max(choice, 1)), 0, place + 1)])
    graph, costs = acceptor(arcs, {3: 0}), rng.integers(1000, size=(9, UNITS))
    first, second, *_ = best_paths(graph, costs, keep_meanings=True)[1]
    decoder = Decoder(graph, costs, history=96)
    rival = decoder.final.rival
    theirs, ours = (
        [r.label for r in decoder.records(h) if r.kind == Kind.TAG] for h in (rival.history, decoder.final.history)
    )
    assert rival.behind == second[0] - first[0] and decoder.c.history_overflows == 0
    assert theirs + ours[rival.own_parts :] == [value for kind, value, _ in second[1] if kind == Kind.TAG]


def late_winner():
    """Word 1 starts 500 behind word 0, and ends 500 ahead."""
    graph = acceptor([[unit(2, 1), unit(3, 2)], [unit(4, 1), word(0, 3)], [unit(5, 2), word(1, 3)], []], {3: 0})
    return graph, [[0, 0, 0, 500, 0, 0] * 2, [0, 0, 0, 0, 1000, 0] * 2]


@pytest.mark.parametrize(
    ("options", "winner"), [({"beam": 500}, 1), ({"beam": 499}, 0), ({"max_active": 2}, 0), ({"max_active": 3}, 1)]
)
def test_pruning(options, winner):
    assert Decoder(*late_winner(), **options).result()[1] == ((Kind.WORD, winner, 2),)


def test_a_words_times_and_cost_leave_out_the_silence_around_it():
    graph = acceptor([[unit(1, 0), unit(2, 1)], [unit(2, 1), word(7, 2)], [unit(1, 2)]], {2: 0})
    silence, sound = [900, 5, 900] * 4, [900, 900, 10] * 4
    decoder = Decoder(graph, [silence] * 3 + [sound] * 4 + [silence] * 2, n_fillers=2)
    assert [(r.label, r.start, r.end, r.cost) for r in decoder.records(decoder.final.history)] == [(7, 3, 7, 40)]


def fan(costs_of_branches):
    count = len(costs_of_branches)
    entries = [unit(0, 1 + n, int(cost)) for n, cost in enumerate(costs_of_branches)]
    branches = [[word(n, 1 + count + n)] for n in range(count)] + [[unit(0, 1 + count + n)] for n in range(count)]
    return acceptor([entries, *branches], dict.fromkeys(range(1 + count, 1 + 2 * count), 0))


@pytest.mark.parametrize("pool", ["token", "history"])
def test_a_full_pool_drops_the_worst_counts_it_and_goes_on(pool):
    costs = np.random.default_rng(0).permutation(200)
    decoder = Decoder(fan(costs), np.zeros((3, UNITS)), **{"tokens" if pool == "token" else "history": 16})
    assert decoder.result() == (0, ((Kind.WORD, costs.argmin(), 1),))
    assert getattr(decoder.c, f"{pool}_overflows") > 0


def test_history_is_reclaimed_over_a_long_stream():
    graph = acceptor([[unit(0, 0), unit(1, 1)], [word(3, 2)], []], {2: 0})
    decoder = Decoder(graph, np.full((20000, UNITS), 30000), history=8)
    assert decoder.result() == (20000 * 30000, ((Kind.WORD, 3, 20000),))
    assert decoder.c.history_overflows == 0


def test_a_path_longer_than_the_history_says_that_it_is_not_whole():
    graph = acceptor([[unit(0, 1)], [word(3, 0)]], {0: 0})
    decoder = Decoder(graph, np.zeros((100, UNITS)), history=16)
    assert decoder.reached and decoder.records(decoder.final.history) is None and decoder.c.history_overflows
