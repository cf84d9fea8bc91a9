"""For each word, what else a person would have said there. A sentence is doubted if one of those fits better."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping
from heapq import merge
from itertools import accumulate, islice, starmap
from operator import ne
from typing import NamedTuple

from ..graphs.cost_layout import any_speech, in_any_context
from ..graphs.labels import NAT, WILDCARD, Kind
from ..model.phones import STATES_PER_PHONE, Phones
from ..model.weights import Weights
from .earlier import Earlier
from .lexicon import Lexicon
from .sentences import Sentences
from .word_graph import WordGraph

MOST_STATES = 768  # EASR_MAX_DECOY_STATES
MOST_FOR_A_WORD, MOST_IN_ALL, FEWEST_FOR_A_WORD = 48, 60_000, 4
# Priors, in nats. A likely word wins on a small margin, and a rare sound-alike needs a large one.
SOUND_ALIKE = 6.0
LIKELIER_WORD, LONG_WORD = -3.0, 5  # A much commoner word, one sound away from one of so many phones: "kitchen".
RANK_COST = 0.3  # For each factor of e by which a sound-alike is rarer than its word.
SIBLINGS_EXCUSE = 0.2  # The share that counts of it: "in" for "on" is no mere accent.
LISTED_ELSEWHERE, NEGATED, RUN_ON = 1.0, 2.0, -6.0
OTHER_OPENING, MOST_OPENINGS = 0.0, 8
UNLISTED_TWIN = -11.0  # "Seventy", where a range has only "seventeen".
UNDONE = 0.0  # "Unlock" for "lock".
UNDONE_VERB = -11.0  # Before a sentence, any sound explains the "un" nearly as well.
OPPOSITE_VERB = -8.0  # If it shares sounds, as "start" and "stop" do. "Go" fits "call" only by an accent.
COMMONEST = 200  # So many words, such as "he" and "get", are said too carelessly to be held to what a verb is.
# What wakes a device by mistake mostly begins as its name does, whatever the accent: "computing", "jerry".
BEGINS_AS_A_NAME, SHARED_PHONES, UNLIKE_A_NAME = 0.0, 3, 7.0
FOR_EACH_PHONE_MORE = -2.0  # Up to two either way. Fewer phones fit any sound more easily.
# As `slack` in csrc/bundle/decoys.h. A sentence's first word, and one such as "on", decide it wherever they stand.
SLACKS, DECIDING_SLACKS, WAKING_SLACKS = (0.75, 6.0), (0.5, 0.5), (0.5, 0.0)
Priors = Iterable[tuple[Phones, float]]


def _next_words(words: WordGraph, state: int | None = None) -> set[str]:
    graph = words.acceptor
    found, stack = set[str](), [graph.start if state is None else state]
    seen = set(stack)
    while stack:
        for label, _, target in graph.arcs[stack.pop()]:
            if label.kind == Kind.WORD:
                found.add(str(label.value))
            elif label.kind == Kind.CALL:
                found |= _next_words(words.parts[label.number]) if state is None else set()
            elif target not in seen:
                seen.add(target)
                stack.append(target)
    return found


def _before_wildcards(words: WordGraph) -> set[str]:
    """With all the words of a shared list that stands there."""
    arcs = [arc for own in words.acceptor.arcs for arc in own if arc.label.kind in (Kind.WORD, Kind.CALL)]
    states = {state for state in {arc.target for arc in arcs} if WILDCARD in _next_words(words, state)}
    labels = {arc.label for arc in arcs if arc.target in states}
    calls = (words.parts[label.number].words for label in labels if label.kind == Kind.CALL)
    return {str(label.value) for label in labels if label.kind == Kind.WORD}.union(*calls)


def _without_their_twins(words: WordGraph, twins: Mapping[str, str]) -> set[str]:
    graphs = (graph.acceptor for graph in (words, *words.parts) if not twins.keys().isdisjoint(graph.words))
    choices = ({arc.label.value for arc in arcs} for graph in graphs for arcs in graph.arcs)
    return {word for choice in choices for word, twin in twins.items() if word in choice and twin not in choice}


class Place(NamedTuple):
    """Where a word stands, as far as that decides its rivals."""

    waking: bool = False
    only_waking: bool = False
    opening: bool = False
    verb: bool = False  # It opens a sentence, and most likely says what is to be done: not "he", "two" or "oh".
    before_wildcard: bool = False
    without_twin: bool = False  # Somewhere it is listed, and the word that is mistaken for it is not.
    listed_alike: tuple[Phones, ...] = ()  # Listed words with the same first two phones.
    other_openings: tuple[Phones, ...] = ()  # For a minor word that opens a sentence: "how fine" is not "I am fine".


def places_of(sentences: Sentences) -> dict[str, Place]:
    """Of the words that are judged."""
    commands, waking = sentences.commands, sentences.wake.words if sentences.wake else set()
    in_sentences = {word for graph in (commands, sentences.answers) if graph for word in graph.words}
    judged = waking | in_sentences - {WILDCARD, *(commands.skip_words if commands else ())}
    lexicon, by_start = sentences.lexicon, defaultdict(list)
    for word in sorted(judged):
        by_start[lexicon[word][0][:2]].append(lexicon[word][0])
    opening = _next_words(commands) if commands else set()
    minor = {word for word in opening if word in lexicon.language.rivals.MINOR}
    others = tuple(lexicon[word][0] for word in sorted(opening & judged - minor))[:MOST_OPENINGS]
    rarer = opening.difference(lexicon.model.common_words[:COMMONEST])
    before = _before_wildcards(commands) if commands and WILDCARD in commands.words else set()
    twinless = _without_their_twins(commands, lexicon.language.rivals.MISTAKEN_FOR) if commands else set()
    return {
        word: Place(
            waking=word in waking,
            only_waking=word not in in_sentences,
            opening=word in opening,
            verb=word in rarer and len(lexicon[word][0]) > 1 and not lexicon.language.rivals.in_a_class(word),
            before_wildcard=word in before,
            without_twin=word in twinless,
            listed_alike=tuple(by_start[lexicon[word][0][:2]][:4]),
            other_openings=others * (word in minor),
        )
        for word in judged
    }


def _in_its_place(word: str, lexicon: Lexicon, place: Place) -> Priors:
    own, rivals, phone_set = lexicon[word][0], lexicon.language.rivals, lexicon.model.description
    yield from ((other, OTHER_OPENING) for other in place.other_openings)
    if place.without_twin:
        yield from ((other, UNLISTED_TWIN) for other in lexicon[rivals.MISTAKEN_FOR[word]])
    if place.waking:
        yield from ((phone_set.of_sounds(part), 0.0) for part in rivals.parts(phone_set.sounds(own)))
    undone = (lexicon.usual(other) for other in rivals.undoing(word) if other in lexicon.model.dictionary)
    yield from ((other, UNDONE_VERB if place.verb else UNDONE) for other in undone)
    if place.opening:
        yield from ((phone_set.of_sounds(negation) + own, NEGATED) for negation in rivals.NEGATIONS)
    if place.before_wildcard:  # "Place an order" is not "play" and then some speech.
        model = lexicon.model  # But "played the" is no command, and sounds just like "play the".
        ranks = (rank for _, rank in model.neighbours.near(own) if not model.common_words[rank].startswith(word))
        near = (other for rank in ranks if (other := model.neighbours.pronunciations[rank])[:-1] == own)
        for longer in islice((other for other in dict.fromkeys(near) if _excuse([own], other, lexicon) < math.inf), 2):
            yield from ((longer + phone_set.of_sounds(follower), RUN_ON) for follower in rivals.FOLLOWERS)
    yield from ((other, LISTED_ELSEWHERE) for other in place.listed_alike)


def _excuse(own: Iterable[Phones], other: Phones, lexicon: Lexicon) -> float:
    sounds, excuse = lexicon.model.description.sounds, lexicon.language.rivals.excuse
    return max([excuse(sounds(phones), sounds(other)) for phones in own])


def _relaxed(phones: Phones, lexicon: Lexicon) -> dict[Phones, float]:
    phone_set = lexicon.model.description
    ways = lexicon.language.rivals.relaxed(phone_set.sounds(phones))
    return {phone_set.of_sounds(way): prior for way, prior in ways.items()}


def _siblings(word: str, lexicon: Lexicon, place: Place) -> Priors:
    """Those that sound most like it first, since the phone loop catches the others."""
    model, own = lexicon.model, set(lexicon[word][0])
    priors = model.siblings.of(word) | model.language.rivals.siblings(word)
    found = [(lexicon.usual(other), prior) for other, prior in priors.items() if other in model.dictionary]
    if place.verb:
        found = [(phones, prior + OPPOSITE_VERB * (len(own.intersection(phones)) > 1)) for phones, prior in found]
    # In England, "start" is close to "stop".
    found += [(way, prior) for phones, prior in found for way in _relaxed(phones, lexicon) if way != phones]
    return sorted(found, key=lambda pair: pair[1] / 2 + len(own.symmetric_difference(pair[0])))


def _sound_alikes(word: str, lexicon: Lexicon) -> Priors:
    model = lexicon.model
    own, own_rank = lexicon[word][0], model.ranks.get(word, len(model.ranks))
    for _, rank in merge(*map(model.neighbours.near, lexicon[word])):
        other, rarity = model.neighbours.pronunciations[rank], math.log((rank + 1) / (own_rank + 1))
        likelier = rarity < -1 and len(other) == len(own) >= LONG_WORD and sum(map(ne, own, other)) == 1
        yield other, LIKELIER_WORD if likelier else SOUND_ALIKE + RANK_COST * max(rarity, 0)


def decoys_of(word: str, lexicon: Lexicon, place: Place, most: int) -> dict[Phones, float]:
    """The likeliest first, each with its prior."""
    found: dict[Phones, float] = {}
    own = lexicon[word]
    for candidates, excused, up_to in (
        (_in_its_place(word, lexicon, place), SIBLINGS_EXCUSE, most // 3),
        (_siblings(word, lexicon, place), SIBLINGS_EXCUSE, most // 2),
        (_sound_alikes(word, lexicon), 1, most),
    ):
        for other, prior in candidates:
            if len(found) >= up_to:
                break
            if (excuse := _excuse(own, other, lexicon)) == math.inf:
                continue
            if place.only_waking:
                found[other] = BEGINS_AS_A_NAME if other[:SHARED_PHONES] == own[0][:SHARED_PHONES] else UNLIKE_A_NAME
            else:
                more = min(max(len(other) - len(own[0]), -2), 2)
                found[other] = min(prior + excused * excuse + FOR_EACH_PHONE_MORE * more, found.get(other, math.inf))
    return found


def _edge(weights: Weights, phones: Phones) -> list[int]:
    firsts = (in_any_context(weights, phone, 0) for phone in (phones * 2)[:2])
    return [first + state for first in firsts for state in range(STATES_PER_PHONE)]


def _candidate(phones: Phones, prior: float) -> bytes:
    """easr_candidate"""
    return struct.pack(f"<{2 + len(phones)}H", len(phones), round(NAT * prior), *phones)


def _record(word: str, lexicon: Lexicon, place: Place, most: int) -> bytes:
    """easr_decoy_word, and its candidates"""
    spoken, weights, rivals = lexicon[word], lexicon.model.weights, lexicon.language.rivals
    if word == WILDCARD:
        return struct.pack("<15H", *[any_speech(weights)] * 12, 0, 0, 0)
    edges = [*_edge(weights, spoken[0]), *_edge(weights, spoken[0][::-1])]
    own = dict.fromkeys(spoken, 0.0) | lexicon.searched(word)
    for way, prior in (pair for phones in spoken for pair in _relaxed(phones, lexicon).items()):
        own.setdefault(way, prior)
    candidates = [*own.items(), *(decoys_of(word, lexicon, place, most).items() if most else ())]
    lowest = min(prior for _, prior in candidates)
    candidates = [(phones, prior - lowest) for phones, prior in candidates]  # None may be below 0.
    sizes = accumulate(STATES_PER_PHONE * len(phones) + 2 for phones, _ in candidates)
    fitting = [candidate for candidate, size in zip(candidates, sizes, strict=True) if size <= MOST_STATES]
    n_own = min(len(own), len(fitting))
    deciding = rivals.in_a_class(word) or place.opening
    for_each_step, if_fixed = WAKING_SLACKS if place.only_waking else DECIDING_SLACKS if deciding else SLACKS
    slack = round(4 * for_each_step) | round(2 * if_fixed) << 4
    minor = word in rivals.MINOR and 1 + sum(phones in place.other_openings for phones, _ in fitting[n_own:])
    head = struct.pack("<12H2B2H", *edges, minor, slack, n_own, len(fitting) - n_own)
    return head + b"".join(starmap(_candidate, fitting))


def decoy_section(words: list[str], sentences: Sentences, earlier: Earlier) -> bytes:
    """As csrc/bundle/decoys.h describes it."""
    places, lexicon = places_of(sentences), sentences.lexicon
    most = min(max(MOST_IN_ALL // max(len(places), 1), FEWEST_FOR_A_WORD), MOST_FOR_A_WORD)
    most -= most % FEWEST_FOR_A_WORD  # In steps, so that a few new words leave the others' records as they were.

    def record(word: str) -> bytes:
        place, own_most = places.get(word, Place()), most * (word in places)
        made_from = (word, lexicon[word], lexicon.given, place, own_most)
        return earlier.piece(made_from, lambda: _record(word, lexicon, place, own_most))

    records = list(map(record, words))
    offsets = list(accumulate(map(len, records), initial=4 * len(records)))[:-1]
    return struct.pack(f"<{len(offsets)}I", *offsets) + b"".join(records)
