"""What will disappoint: weak wake phrases, meanings that sound alike, and sentences with two meanings."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice

from ..compiler.lexicon import Lexicon
from ..compiler.sentences import Sentences
from ..compiler.word_graph import MOST_CLASHES, SKIP_WORDS, WordGraph
from ..graphs.labels import ENDS, WILDCARD, Kind, Operation, Tag
from .sentence_text import clashes_across_lists, samples

FEWEST_SYLLABLES, FEWEST_PHONES = 3, 7
MOST_ALIKE = 20
COUNTING = (Operation.ADD, Operation.CHARACTER)  # Their words are not the user's to rename.


def _weak_phrases(words: WordGraph, names: list[str], lexicon: Lexicon) -> Iterator[str]:
    model = lexicon.model.description
    for phrase in (phrase for number in range(len(names)) for phrase in samples(words, number, 8, random.Random(0))):
        spoken = (min(lexicon[word], key=len) for word in phrase.split() if word != WILDCARD)
        phones = model.names(phone for own in spoken for phone in own).split()
        if sum(phone in model.vowels for phone in phones) < FEWEST_SYLLABLES and len(phones) < FEWEST_PHONES:
            yield (
                f"the wake phrase '{phrase}' is short, so it will be missed or heard by mistake; "
                "add a word, as in 'hey computer', or choose a longer one"
            )


def _alike(words: WordGraph, skipped: set[object], lexicon: Lexicon) -> Iterator[str]:
    """Words in the same place, which lead to other meanings and can be followed by the same."""
    arcs, pairs = words.acceptor.arcs, dict[tuple[str, ...], None]()
    groups = map(lexicon.model.description.ids, lexicon.language.easily_confused())
    same_group = {phone: group[0] for group in groups for phone in group}

    def onward(state: int) -> tuple[set[object], set[object]]:
        """The tags and intents that come before any other word, and those words."""
        meanings, following = set[object](), set[object]()
        for label, _, target in arcs[state]:
            if label.kind in (Kind.TAG, Kind.RANK):
                more = onward(target)
                meanings, following = meanings | more[0] | {label.value}, following | more[1]
            elif label.kind in ENDS:
                meanings, following = meanings | {label.value}, following | {""}
            elif label.value not in skipped:
                following.add(label.value)
        return meanings, following

    for own in arcs:
        by_sound: dict[tuple[int, ...], dict[str, int]] = defaultdict(dict)
        for label, _, target in (arc for arc in own if arc.label.kind == Kind.WORD):
            for phones in lexicon[str(label.value)]:
                by_sound[tuple(same_group.get(phone, phone) for phone in phones)][str(label.value)] = target
        for (first, a), (second, b) in (pair for group in by_sound.values() for pair in combinations(group.items(), 2)):
            if a == b or len(pairs) == MOST_ALIKE:
                continue
            meanings, following = onward(a)
            is_number = any(isinstance(tag, Tag) and tag.operation in COUNTING for tag in meanings)
            if following & onward(b)[1] and not is_number:
                pairs[tuple(sorted((first, second)))] = None
    for first, second in pairs:
        yield (
            f"'{first}' and '{second}' sound alike and mean different things, so they may "
            "be refused as ambiguous; rename one"
        )


def pitfalls(sentences: Sentences, phrases: list[str], intents: list[str]) -> Iterator[str]:
    yield from sentences.left_out
    if sentences.wake:
        yield from _weak_phrases(sentences.wake, phrases, sentences.lexicon)
    for whole in filter(None, (sentences.wake, sentences.commands)):
        lists = [part for part in whole.parts if part.name != SKIP_WORDS]
        for words in (whole, *lists):
            across = lists and words is whole
            clashes = clashes_across_lists(whole, intents) if across else words.clashes
            for said, kept, dropped in islice(clashes, MOST_CLASHES):
                yield f"'{' '.join(said)}' has two meanings: it gives {kept}, which comes first, and not {dropped}"
            yield from _alike(words, {*whole.skip_words, len(lists)}, sentences.lexicon)
