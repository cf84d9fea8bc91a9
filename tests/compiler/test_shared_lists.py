"""A list that is shared gives what it gives when it is written out, and is paid for once."""

import json
import random

import numpy as np
import pytest

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle
from edge_asr.compiler import build, shared_lists
from edge_asr.compiler.build import carried_on, compile_grammar
from edge_asr.compiler.earlier import Earlier
from edge_asr.compiler.linking import linked
from edge_asr.compiler.sentences import read_sentences
from edge_asr.compiler.vocabulary import Vocabulary
from edge_asr.diagnosis.pitfalls import pitfalls
from edge_asr.diagnosis.sentence_text import samples, understand
from edge_asr.graphs.cost_layout import ANYTHING, any_speech
from edge_asr.graphs.labels import Kind
from edge_asr.graphs.packed import pack

from ..binding.test_decoder import Decoder
from ..reference.viterbi import best_cost_with_calls
from ..support import COMMANDS, LIGHT_ON, compiled, gist, grammar, hear, model, recognizer, scene
from .test_word_graph import random_template

POLITE = COMMANDS + "skip_words: [please, 'could you [please]']"


@pytest.fixture
def all_shared(monkeypatch):
    monkeypatch.setattr(shared_lists, "WRITTEN_OUT", 0)
    return lambda text, **options: Recognizer(Bundle(compile_grammar(grammar(text), model()).bundle), **options)


@pytest.mark.parametrize("seed", range(20))
def test_typed_sentences_mean_the_same(seed, all_shared):
    rng = random.Random(seed)

    def block():
        sentence = f"{rng.choice(['go', '[go]'])} {{thing}}{rng.choice(['', '[s]'])} "
        sentence += random_template(rng, ["room", "1..30:n", "@room"])
        return {"sentences": sentence, "requires_context": {"kind": {"value": rng.sample("abc", 2), "slot": True}}}

    things = [("red", "a"), ("red light", "b"), ("(fan|big fan)", "c"), ("door", "a")]
    read = grammar(
        json.dumps(
            {
                "intents": {name: [block(), block()] for name in ("start", "stop")},
                "lists": {
                    "room": ["hall", {"in": "(lounge|living room)", "out": 7}, "light"],
                    "thing": [{"in": words, "context": {"kind": kind}} for words, kind in things],
                },
                "expansion_rules": {"polite": "(please|kindly)"},
                "skip_words": ["um", "you know"],
            }
        )
    )
    shared, flat = (read_sentences(read, model(), shared=shared) for shared in (True, False))
    assert len(shared.commands.parts) > 1 and not flat.commands.parts
    for text in (text for one in (shared, flat) for intent in (0, 1) for text in samples(one.commands, intent, 5, rng)):
        words = text.split()
        words.insert(rng.randrange(len(words) + 1), rng.choice(["", "um", "you know", "door"]))
        found = [
            understand(one.commands, " ".join(words), Vocabulary(one.lexicon), ["a", "b"]) for one in (shared, flat)
        ]
        assert found[0] == found[1] or all(isinstance(reason, str) for reason in found), words


@pytest.mark.parametrize("seed", range(4))
def test_the_decoder_finds_the_best_path_through_calls(seed, all_shared):
    text = "intents: {a: '[{x:y}] go {x}'}\nlists: {x: [a, a b, c]}\nskip_words: [um, oh a]"
    sentences = read_sentences(grammar(text), model())
    main = carried_on(sentences.commands.acceptor, sentences.lexicon)
    parts = [carried_on(part.acceptor, sentences.lexicon, is_part=True) for part in sentences.commands.parts]
    costs = np.random.default_rng(seed).integers(0, 900, (16, any_speech(model().weights) + 1))
    costs[:, ANYTHING] = 900
    packed = pack(*linked(main, parts, lambda label: label.value if isinstance(label.value, int) else 0))[0]
    assert Decoder(packed, costs, tokens=4096).result()[0] == best_cost_with_calls(main, parts, costs)


def test_speech_gives_the_same_commands(all_shared):
    pcm = scene(0.5, "light_off", 2, "polite", 2, "number", 1)
    shared, flat = (
        [e for e in hear(one, pcm) if e.kind == "command"] for one in (all_shared(POLITE), recognizer(POLITE))
    )
    assert len(flat) == 3 and [(e.slots, e.written) for e in shared] == [(e.slots, e.written) for e in flat]


@pytest.mark.parametrize(
    ("intents", "context", "expected"),
    [
        ("{a: 'turn on the {name}', b: 'turn on the {room} light'}", None, ("a", {"name": "kitchen light"})),
        ("{b: 'turn on the {room} light', a: 'turn on the {name}'}", None, ("b", {"room": "kitchen"})),
        ("{b: 'turn on the {room} light', a: 'turn on the {name}'}", "c", ("a", {"name": "kitchen light"})),
        ("{a: ['turn on the {name}', 'turn on the {room} light']}", None, ("a", {"name": "kitchen light"})),
        ("{a: ['turn on the {room} light', 'turn on the {name}']}", None, ("a", {"room": "kitchen"})),
    ],
)
def test_of_two_meanings_the_first_enabled_one_wins_whatever_it_costs(all_shared, intents, context, expected):
    lists = "{name: [kitchen light, fan, heater, radio, oven, door, blinds, pump], room: [kitchen]}"
    listener = all_shared(f"intents: {intents}\nlists: {lists}\ncontexts: {{c: [a]}}")
    listener.set_context(context)
    assert gist(hear(listener, scene(0.5, "light_on", 1))) == [("command", *expected)]


def test_two_meanings_by_way_of_shared_lists_are_reported(all_shared):
    names = "[fan, kitchen light, oven, {in: oven, out: 2}]"
    text = f"intents: {{a: 'go {{name}}', b: 'go {{room}} light'}}\nlists: {{name: {names}, room: [hall, kitchen]}}"
    assert list(pitfalls(read_sentences(grammar(text + "\nskip_words: um"), model()), [], ["a", "b"])) == [
        """'go kitchen light' has two meanings: it gives a name="kitchen light", which comes first, and not b """
        'room="kitchen"',
        """'oven' has two meanings: it gives {name}="oven", which comes first, and not {name}=2""",
    ]


def test_a_sentence_knows_whether_it_may_go_on(all_shared):
    text = "intents: {a: 'go {x}', b: 'go fan club', c: 'go big'}\nlists: {x: [lamp, lamp two, fan, door, big top]}"
    commands = read_sentences(grammar(text), model()).commands
    (names,) = (part.acceptor for part in commands.parts)

    def ending(graph, state, words):
        for label, _, target in graph.arcs[state]:
            if label.kind == Kind.TAG or (words and label.value == words[0]):
                return ending(graph, target, words[label.kind == Kind.WORD :])
        return next(arc.label.kind for arc in graph.arcs[state] if arc.label.kind != Kind.WORD)

    going_on = [ending(names, names.start, [word]) == Kind.OPEN_INTENT for word in ("lamp", "fan", "door")]
    assert going_on == [True, True, False]
    assert ending(commands.acceptor, commands.acceptor.start, ["go", "big"]) == Kind.OPEN_INTENT


def test_the_other_meanings_are_found_through_shared_lists(all_shared):
    """In hiss, since clean speech leaves every other meaning outside the lattice's beam."""
    (event,) = hear(all_shared(POLITE, nbest=3), scene(0.5, "light_on", 1, hiss=900))
    assert gist([event]) == [LIGHT_ON] and len({json.dumps(one.slots) for one in event.alternatives}) > 1


def test_a_list_and_skip_words_are_paid_for_once(all_shared):
    words = model().common_words[2000:]

    def states(intents, skips):
        lists = {"name": [" ".join(words[n : n + 2]) for n in range(0, 200, 2)]}
        sentences = {word: f"{word} [the] {{name:{word}}} [now]" for word in words[400 : 400 + intents]}
        return compiled(json.dumps({"intents": sentences, "lists": lists, "skip_words": words[500:][:skips]})).n_states

    assert states(20, 20) < 2 * states(3, 2)


def test_replacing_a_list_compiles_only_that_list_and_gives_the_same_bundle(all_shared, tmp_path, monkeypatch):
    def bundle(names, earlier=None, more=""):
        text = f"intents: {{a: 'call {{name}} in {{room}}'}}\nlists: {{name: {names}, room: [hall, den]}}\n{more}"
        return compile_grammar(grammar(text), model(), earlier).bundle

    def kept(made_by="a model"):
        return Earlier(tmp_path / "pieces", made_by)

    bundle("[anna, bob]", kept())
    expected, made = bundle("[anna, carl]"), []
    monkeypatch.setattr(build, "carried_on", lambda graph, *a, **k: made.append(graph) or carried_on(graph, *a, **k))
    assert bundle("[anna, carl]", kept()) == expected
    assert [{label.value for label in one.labels if label.kind == Kind.WORD} for one in made] == [{"anna", "carl"}]
    for more in ("pronunciations: {hall: howl}", "wake: anna", "skip_words: um"):
        assert bundle("[anna, carl]", kept(), more) == bundle("[anna, carl]", more=more)
    made.clear()
    (tmp_path / "pieces").write_bytes((tmp_path / "pieces").read_bytes()[:-9])
    assert bundle("[anna, carl]", kept()) == bundle("[anna, carl]", kept("another")) == expected and len(made) == 8
