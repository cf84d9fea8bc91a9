"""A grammar as graphs of words: the stage at which text can be tried and meanings compared."""

from dataclasses import dataclass, replace

from ..config.grammar import Block, Grammar, Scope
from ..config.tree import Text, fault
from ..graphs.labels import NAT, Kind, Label
from ..lang import base_code
from ..model.loaded import Model
from .acceptor import single_path
from .lexicon import Lexicon
from .network import Network, TooLargeError
from .shared_lists import SharedLists
from .templates import expand, expand_skip_words
from .vocabulary import Vocabulary, Writing
from .word_graph import SKIP_WORDS, Surroundings, WordGraph


@dataclass(frozen=True)
class Sentences:
    lexicon: Lexicon
    wake: WordGraph | None
    commands: WordGraph | None
    answers: WordGraph | None
    left_out: list[str]  # A message for each sentence that can never be heard.
    guesses: dict[str, Text]  # Each word outside the dictionary, and where it first stands.
    writing: Writing

    @property
    def notes(self) -> list[str]:
        """What the user must be told, whichever command compiles."""
        return self.left_out + [
            f"{origin.place}: '{word}' is not in the dictionary; guessed {' or '.join(self.lexicon.spelt(word))}"
            for word, origin in self.guesses.items()
        ]


def _graph(network: Network, around: Surroundings) -> WordGraph:
    try:
        return WordGraph(network, around)
    except TooLargeError:
        raise fault(network.at_work, f"'{network.at_work[:80]}' overlaps itself or other sentences in too many "
                    "ways; use fewer optional parts and lists") from None  # fmt: skip


def _commands(grammar: Grammar, vocabulary: Vocabulary, writing: Writing, share: bool) -> tuple[WordGraph, Network]:
    shared = SharedLists(grammar.blocks)
    network = expand(grammar.intents, vocabulary, writing, shared if share else None)
    letters_left = shared.write_out_the_cheapest()
    if shared.letters:
        network = expand(grammar.intents, vocabulary, writing, shared)
    lists, around = [part.network for part in shared.parts.values()], Surroundings(list(grammar.intents))

    skip_parts = []
    if (skips := expand_skip_words(grammar.skip_words, grammar.scope, vocabulary)).words:
        cost = round(NAT * vocabulary.lexicon.model.settings.costs.skip_word)
        skip_graph = _graph(skips, Surroundings([SKIP_WORDS], word_cost=cost))
        letters = skips.letters * sum(any(arc.word for arc in arcs) for arcs in network.arcs)
        skip_parts = [skip_graph] if lists or (share and letters > letters_left) else []
        call = [Label(Kind.CALL, len(lists)), Label(Kind.RETURN, 0), Label(Kind.INTENT, 0)]
        loop = single_path(call) if skip_parts else skip_graph.acceptor
        around = replace(around, skips=loop, skip_words=frozenset(skips.words))

    followed, words = network.followed_words if lists else set(), [one.words for one in lists]
    parts = []
    for n, part in enumerate(shared.parts.values()):
        contested = followed.union(*words[:n], *words[n + 1 :])
        own = Surroundings([part.name], skips=around.skips, contested=contested, is_part=True)
        parts.append(_graph(part.network, own))
    around = replace(around, parts=parts + skip_parts, contested=set[str]().union(*words), ranked=bool(lists))
    return _graph(network, around), network


def read_sentences(grammar: Grammar, model: Model, *, shared: bool = True) -> Sentences:
    """Unless lists may be `shared`, the graph of the commands has no calls, however large that makes it."""
    if grammar.language and base_code(grammar.language) != model.description.language:
        raise fault(grammar.language, f"the model is for the language '{model.description.language}'")
    vocabulary, writing = Vocabulary(Lexicon(model, grammar.pronunciations, distinct=True)), Writing()
    wake = commands = answers = None
    left_out = []
    if grammar.wake:
        wake = _graph(expand(grammar.wake, vocabulary), Surroundings(list(grammar.wake), word_cost=0))
    if grammar.intents:
        commands, network = _commands(grammar, vocabulary, writing, shared)
        left_out = network.left_out
        # In every bundle with intents, so that a command can be confirmed where there is no compiler.
        templates = {Text("no", ""): model.language.NO, Text("yes", ""): model.language.YES}
        blocks = {name: [Block([Text(text, "the built-in answers")], Scope())] for name, text in templates.items()}
        answers = _graph(expand(blocks, vocabulary), Surroundings(list(blocks)))
    vocabulary.guess_unknown()
    return Sentences(vocabulary.lexicon, wake, commands, answers, left_out, vocabulary.unknown, writing)
