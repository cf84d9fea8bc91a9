import zlib
from collections import defaultdict

import numpy as np
import pytest

from edge_asr.compiler import sections
from edge_asr.compiler.decoys import decoys_of, places_of
from edge_asr.compiler.lexicon import Lexicon
from edge_asr.graphs.cost_layout import states_of
from edge_asr.graphs.labels import EDGE
from edge_asr.model.guesser import LETTERS, Guesser
from training.phones import ENGLISH, phone_ids

from ..support import MODEL_FOLDER, compiled, gist, grammar, hear, model, recognizer, scene
from .stages import lexicon


def test_most_held_out_words_get_their_right_pronunciation():
    """The shipped model, with one word in 100 taken out of it."""
    with np.load(MODEL_FOLDER / "spellings.npz") as file:
        tokens, sounds = file["tokens"], file["sounds"]
    spelt = "".join(np.where(tokens > 0, np.array(list(LETTERS))[sounds[tokens, 0]], " ")).split()
    held_out = np.array([zlib.crc32(word.encode()) % 100 == 0 for word in spelt])
    right = defaultdict(set)
    for key, entry in model().dictionary.items():
        right[key.split("(")[0]].add(phone_ids(entry))
    words = sorted({word[::-1] for word, out in zip(spelt, held_out, strict=True) if out})
    guesses = Guesser(tokens[~np.repeat(held_out, [len(word) + 1 for word in spelt])], sounds).guess(words)
    assert len(words) > 1000 and 0.8 <= np.mean([bool(right[word] & set(guesses[word])) for word in words]) < 0.95


def test_a_word_outside_the_dictionary_is_guessed_heard_and_reported():
    assert gist(hear(recognizer("wake: kompyooter"), scene(1, "computer", 1))) == [("wake", "kompyooter")]
    (note,) = compiled("wake: kompyooter").sentences.notes
    assert "line 1: 'kompyooter' is not in the dictionary; guessed K " in note and "M P Y UW T ER" in note


@pytest.mark.parametrize(
    ("given", "phones"),
    [("zig bee", "Z IH G B IY"), ("Zig-bee", "Z IH G B IY"), ("Z IH1 G B IY0", "Z IH G B IY"),
     ("z ih g", "Z IH G"), ("t v", "T IY V IY"), ("zigg", "Z IH G")],
)  # fmt: skip
def test_a_pronunciation_is_phones_or_what_it_sounds_like(given, phones):
    own = grammar(f"wake: a\npronunciations: {{Q7: {given}}}").pronunciations
    assert ENGLISH.names(Lexicon(model(), own)["q7"][0]) == phones


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("calm", "K AA L M"),
        ("pasta", "P AE S T AH"),
        ("bath", "B AA TH"),
        ("i'd", "AY W UH D"),
        ("um", "ER M"),
        ("coffees", "K AO F IY S"),
    ],
)
def test_other_accents_have_their_pronunciations(word, phones):
    assert phone_ids(phones) in lexicon()[word]


@pytest.mark.parametrize(
    ("word", "phones"), [("lattes", "L AA T EY Z"), ("espressos", "EH S P R EH S OW Z"), ("latte's", "L AA T EY Z")]
)
def test_a_known_words_plural_is_not_guessed_from_its_spelling(word, phones):
    assert compiled(f"wake: {word}").sentences.lexicon.spelt(word)[0] == phones


def test_decoys_are_other_words_and_not_other_forms_or_accents():
    places = places_of(compiled("intents: {a: go (fan|dark|roast)}").sentences)
    fan, dark, roast = (
        set(map(ENGLISH.names, decoys_of(word, lexicon(), places[word], 400))) for word in ("fan", "dark", "roast")
    )
    assert {"V AE N", "F OW N", "M AE N"} <= fan and not {"F AE N", "F AE N Z"} & fan
    assert "P AA R K" in dark and "D AA K" not in dark and "T OW S T" in roast


def priors_of(word, config):
    found = decoys_of(word, lexicon(), places_of(compiled(config).sentences)[word], 48)
    return {ENGLISH.names(phones): prior for phones, prior in found.items()}


@pytest.mark.parametrize(("word", "opposite"), [("stop", "S T AA R T"), ("lock", "AH N L AA K")])
def test_an_opposite_counts_most_as_the_first_word_also_if_it_is_listed(word, opposite):
    others = ", b: (start|unlock) a timer}"
    first, later = (priors_of(word, f"intents: {{a: {text} it{others}") for text in (word, f"now {word}"))
    assert first[opposite] < later[opposite] - 5


def test_a_code_that_opens_a_sentence_has_no_verb():
    config = "intents: {a: '[dial] {n}'}\nlists: {n: {code: digits, length: 4}}"
    places = places_of(compiled(config).sentences)
    assert {word for word, place in places.items() if place.verb} <= {"dial", "double", "triple"}


def test_a_word_that_begins_as_a_wake_word_does_is_its_likeliest_rival():
    priors = priors_of("jeremy", "wake: hey jeremy")
    assert priors["JH EH R IY"] == min(priors.values()) < max(priors.values())


def test_a_wake_word_that_is_only_slurred_is_no_part_of_it():
    assert "M IH R" not in priors_of("mirror", "wake: smart mirror")


def test_a_wildcards_neighbour_has_no_rival_in_its_own_past_tense():
    priors = priors_of("play", "intents: {a: 'play {x}'}\nlists: {x: {wildcard: true}}")
    assert "P L EY S DH AH" in priors and "P L EY D DH AH" not in priors


def test_the_table_of_triphones_gives_the_states_that_the_graphs_have():
    weights = model().weights
    n_phones, *rest = np.frombuffer(sections.triphones(weights), "<u2").tolist()
    terms, indices = np.split(rest, [6 * n_phones**2])
    terms = terms.reshape(n_phones, 3, 2, n_phones)
    rng = np.random.default_rng(0)
    lefts, rights = rng.integers(EDGE, n_phones - 1, (2, 5000))
    phones = rng.integers(1, n_phones - 1, 5000)
    found = indices[terms[phones, :, 0, lefts] + terms[phones, :, 1, rights]]
    assert np.array_equal(found, states_of(weights, np.stack([lefts, phones, rights], 1)))
