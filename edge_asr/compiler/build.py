"""The compiler's stages, run in order."""

import gc
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..config.file import Recipe
from ..config.grammar import Grammar
from ..config.tree import fault
from ..errors import ConfigError, UsageError
from ..graphs.labels import WILDCARD, Kind, Label, Operation, Tag
from ..graphs.packed import pack
from ..graphs.slots import Ids, numbered
from ..model.frontend import mfcc_tables
from ..model.loaded import Model
from ..model.settings import Settings
from . import sections
from .acceptor import Acceptor
from .context_graph import context_graph
from .decoys import decoy_section
from .earlier import Earlier
from .lexicon import Lexicon
from .linking import linked
from .phone_graph import phone_graph, pushed
from .sentences import Sentences, read_sentences
from .unit_graph import unit_graph
from .word_graph import WordGraph

STAGES = ("G", "LG", "CLG", "HCLG")

# How far back the engine must remember to hear a sentence again, by the most words that it may have.
PAST_STEPS = ((2, 128), (5, 256))
# A model with no second look is for microcontrollers. These still leave each word three quarters of a second.
FRUGAL_PAST_STEPS = ((2, 128), (9, 256))
LONGEST_PAST = 512
FEW_WORDS, WIDEST = 100, 3


def carried_on(
    graph: Acceptor,
    lexicon: Lexicon,
    first: str = "G",
    last: str = "HCLG",
    *,
    wake: bool = False,
    is_part: bool = False,
) -> Acceptor:
    model = lexicon.model
    for stage in STAGES[STAGES.index(first) + 1 : STAGES.index(last) + 1]:
        if stage == "LG":
            graph = pushed(phone_graph(graph, lexicon))
        elif stage == "CLG":
            graph = context_graph(graph)
        else:
            # A list's tags keep its words' ends apart, so minimizing its units would gain next to nothing.
            costs = model.settings.costs
            graph = unit_graph(graph, model.weights, costs, wake=wake, minimal=not is_part, is_part=is_part)
    return graph


@dataclass(frozen=True)
class Compiled:
    bundle: bytes
    sentences: Sentences
    n_words: int
    n_states: int
    n_arcs: int


class _Compiler:
    def __init__(self, grammar: Grammar, model: Model, earlier: Earlier) -> None:
        self.grammar, self.model, self.sentences = grammar, model, read_sentences(grammar, model)
        self.words, self.tags = Ids[str](), Ids[Tag]()
        self.n_states = self.n_arcs = 0
        self.earlier = earlier

    def label_id(self, label: Label) -> int:
        if isinstance(label.value, int):
            return label.value
        return self.tags[label.value] if isinstance(label.value, Tag) else self.words[str(label.value)]

    def units(self, words: WordGraph, *, is_part: bool = False) -> Acceptor:
        graph, lexicon, wake = words.acceptor, self.sentences.lexicon, words is self.sentences.wake
        sounds = [lexicon.searched(str(label.value)) for label in graph.labels if label.kind == Kind.WORD]
        made_from = (graph.start, graph.finals, graph.labels, graph.rows.tobytes(), sounds, wake, is_part)
        return self.earlier.piece(made_from, lambda: carried_on(graph, lexicon, wake=wake, is_part=is_part))

    def graph(self, words: WordGraph | None) -> bytes:
        if not words:
            return b""
        try:
            graph = linked(self.units(words), [self.units(part, is_part=True) for part in words.parts], self.label_id)
            self.n_states, self.n_arcs = self.n_states + len(graph.finals), self.n_arcs + len(graph.sources)
            return pack(*graph)[0]
        except (ConfigError, UsageError) as error:
            raise fault(words.last_sentence, f"with '{words.last_sentence[:80]}' {error}") from None

    def breadth(self) -> float:
        """Where many words may come in one place, more hypotheses are needed until they part. So they are where
        the same words come again and again, since each is then followed in several places at once."""
        commands = self.sentences.commands
        if (commands and commands.parts) or any(
            tag.operation in (Operation.CHARACTER, Operation.REPEAT) for tag in self.tags
        ):
            return WIDEST
        widest = max(map(len, commands.acceptor.arcs)) if commands else 0
        return min(max(widest / FEW_WORDS, 1) ** 0.3, WIDEST)

    def pauses(self) -> list[float]:
        """For each intent."""
        pause = self.grammar.pause
        return [pause.own.get(name) or pause.default or self.model.settings.waits.open for name in self.grammar.intents]

    def settings(self, settings: Settings) -> bytes:
        grammar, commands = self.grammar, self.sentences.commands
        search: dict[str, Any] = {"max_active": settings.command_search.max_active * self.breadth(), **grammar.search}
        # No unfinished sentence is given up sooner than a finished one.
        waits = replace(settings.waits, incomplete=max([settings.waits.incomplete, *self.pauses()]))
        settings = replace(settings, waits=waits, command_search=replace(settings.command_search, **search))
        table = PAST_STEPS if settings.second_look else FRUGAL_PAST_STEPS
        fitting = (steps for words, steps in table if not commands or commands.most_words <= words)
        sensitivity = 0.5 if grammar.sensitivity.default is None else grammar.sensitivity.default
        return sections.settings(settings, sensitivity, next(fitting, LONGEST_PAST))

    def compile(self) -> Compiled:
        grammar, weights, sentences = self.grammar, self.model.weights, self.sentences
        graphs = [self.graph(sentences.wake), self.graph(sentences.commands)]
        sizes = len(self.words), self.n_states, self.n_arcs
        graphs.append(self.graph(sentences.answers))
        settings = self.model.settings.among(len(self.words))
        rows, slots, values = numbered(self.tags)
        intents = {name: number for number, name in enumerate(grammar.intents)}
        tables: list[Iterable[str]] = [grammar.wake, intents, grammar.contexts, self.words, slots, values]
        bundle = sections.bundle(
            [
                mfcc_tables(),
                sections.features(weights),
                sections.network(weights.layers, weights.look_ahead),
                sections.network(weights.gate, 0),
                sections.costs(weights, settings.costs),
                self.settings(settings),
                sections.sensitivities(map(grammar.sensitivity.own.get, [*grammar.wake, *intents])),
                *graphs,
                sections.tags(rows),
                bytes(min(map(len, sentences.lexicon[word])) * (word != WILDCARD) for word in self.words),
                decoy_section(list(self.words), sentences, self.earlier),
                sections.masks((map(intents.__getitem__, names) for names in grammar.contexts.values()), len(intents)),
                *map(sections.names, tables),
                sections.names([grammar.source, sentences.writing.as_json(self.model.description)]),
                sections.pauses(self.pauses()),
                sections.triphones(weights),
                sections.second_look(settings.second_look, weights),
            ]
        )
        return Compiled(bundle, sentences, *sizes)


def compile_grammar(grammar: Grammar, model: Model, earlier: Earlier | None = None) -> Compiled:
    compiler = _Compiler(grammar, model, earlier or Earlier())
    if not (earlier and (commands := compiler.sentences.commands) and commands.parts):
        return compiler.compile()
    earlier.load()
    compiled = compiler.compile()
    earlier.keep()
    return compiled


def compile_recipe(recipe: Recipe, earlier: Earlier | None = None) -> Compiled:
    """Compiling makes millions of small objects and no cycles, so looking for cycles would only cost a tenth more."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return compile_grammar(recipe.grammar, Model.load(recipe.model), earlier)
    finally:
        if collecting:
            gc.enable()
