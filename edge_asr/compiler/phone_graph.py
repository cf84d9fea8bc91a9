"""LG: each word as its phones and then its label, with an optional pause before it."""

from ..model.phones import SILENCE
from .acceptor import Acceptor, Builder
from .labels import Kind, Label
from .lexicon import Lexicon


def _first_word_states(words: Acceptor) -> set[int]:
    found, stack = set(), [words.start]
    while stack:
        found.add(state := stack.pop())
        stack += [arc.target for arc in words.arcs[state] if arc.label.kind == Kind.TAG and arc.target not in found]
    return found


def phone_graph(words: Acceptor, lexicon: Lexicon) -> Acceptor:
    builder = Builder()
    # What comes before the first word is not a pause in the sentence, so the states up to it have a copy without one.
    for state in _first_word_states(words):
        builder.arc(("first", state), None, ("word", state))
        for arc in (arc for arc in words.arcs[state] if arc.label.kind == Kind.TAG):
            builder.arc(("first", state), arc.label, ("first", arc.target))
    for state, arcs in enumerate(words.arcs):
        builder.arc(state, None, ("word", state))
        builder.arc(state, Label(Kind.PHONE, SILENCE), ("word", state))
        for label, _, target in arcs:
            if label.kind != Kind.WORD:
                builder.arc(state, label, target)
                continue
            for phones in lexicon[str(label.value)]:
                builder.path(("word", state), [*(Label(Kind.PHONE, phone) for phone in phones), label], target)
    (final,) = words.finals
    return builder.finish(("first", words.start), final)
