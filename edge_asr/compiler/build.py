"""The compiler's stages, run in order."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..config.file import Recipe
from ..config.grammar import Block, Grammar, Scope
from ..config.tree import Text
from ..errors import ConfigError, ModelError
from ..model import folder
from ..model.frontend import mfcc_tables
from ..model.settings import Settings
from ..model.weights import Weights
from . import sections
from .acceptor import Arc
from .labels import NAT, Label, Tag
from .lexicon import Lexicon, read_dictionary
from .network import Network, TooLargeError
from .phone_graph import phone_graph
from .templates import Vocabulary, expand
from .unit_graph import unit_graph
from .word_graph import Clash, WordGraph

MOST_LABELS = 65535
Key = TypeVar("Key")
# In every bundle with intents, so that a command can be confirmed where there is no compiler.
ANSWERS = {
    Text(name, ""): [Block([Text(template, "the built-in answers")], Scope())]
    for name, template in (("no", "no [thanks]|nope|cancel|stop"), ("yes", "yes [please]|yeah|confirm"))
}


@dataclass(frozen=True)
class Model:
    weights: Weights
    settings: Settings
    dictionary: dict[str, str]

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            weights, settings = Weights.load(path / folder.WEIGHTS), Settings.load(path / folder.SETTINGS)
            return cls(weights, settings, read_dictionary(path / folder.DICTIONARY))
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(f"cannot read the model in {path}: {error}") from None


@dataclass(frozen=True)
class Compiled:
    bundle: bytes
    n_words: int
    n_states: int
    n_arcs: int
    wake_clashes: list[Clash]
    clashes: list[Clash]


class _Graph(NamedTuple):
    packed: bytes
    arcs: list[list[Arc]]
    clashes: list[Clash]


class _Ids(dict[Key, int], Generic[Key]):
    def __missing__(self, key: Key) -> int:
        if len(self) == MOST_LABELS:
            raise ConfigError(f"the sentences have over {MOST_LABELS} different words or slot values")
        return self.setdefault(key, len(self))


class _Compiler:
    def __init__(self, grammar: Grammar, model: Model) -> None:
        self.grammar, self.model = grammar, model
        self.lexicon = Lexicon(model.dictionary, grammar.pronunciations)
        self.words: _Ids[str] = _Ids()
        self.tags: _Ids[Tag] = _Ids()

    def label_id(self, label: Label) -> int:
        if isinstance(label.value, int):
            return label.value
        return self.tags[label.value] if isinstance(label.value, Tag) else self.words[label.value]

    def graph(self, network: Network, skip_words: list[list[str]], *, wake: bool) -> _Graph:
        if not network.intents:
            return _Graph(b"", [], [])
        costs = self.model.settings.costs
        try:
            words = WordGraph(network, skip_words, round(NAT * costs.skip_word), weighted=not wake)
        except TooLargeError:
            raise ConfigError("the sentences overlap in too many ways; use fewer optional parts and lists") from None
        units = unit_graph(phone_graph(words.acceptor, self.lexicon), self.model.weights, costs, wake=wake)
        return _Graph(sections.graph(units, self.label_id), units.arcs, words.clashes)

    def compile(self) -> Compiled:
        grammar, weights, settings = self.grammar, self.model.weights, self.model.settings
        vocabulary = Vocabulary(self.lexicon)
        skip_words = [vocabulary.read(text, text) for text in grammar.skip_words]
        groups = (grammar.wake, grammar.intents, ANSWERS if grammar.intents else {})
        networks = [expand(group, vocabulary) for group in groups]
        vocabulary.require_known()
        wake = self.graph(networks[0], [], wake=True)
        commands = self.graph(networks[1], skip_words, wake=False)
        n_words = len(self.words)
        answers = self.graph(networks[2], [], wake=False)
        slots: _Ids[str] = _Ids()
        values: _Ids[str] = _Ids()
        tags = sections.tags(
            (operation, slots[slot] if slot else 0, values[operand] if isinstance(operand, str) else operand)
            for operation, slot, operand in self.tags
        )
        intents = {name: number for number, name in enumerate(grammar.intents)}
        tables: list[Iterable[str]] = [
            grammar.wake,
            intents,
            grammar.contexts,
            self.words,
            slots,
            values,
            [grammar.source],
        ]
        bundle = sections.bundle(
            [
                mfcc_tables(),
                sections.features(weights),
                sections.network(weights),
                sections.costs(weights, settings.costs),
                sections.settings(
                    settings, 0.5 if grammar.sensitivity.default is None else grammar.sensitivity.default
                ),
                sections.sensitivities(map(grammar.sensitivity.own.get, [*grammar.wake, *intents])),
                *(graph.packed for graph in (wake, commands, answers)),
                tags,
                bytes(min(map(len, self.lexicon[word])) for word in self.words),
                sections.masks((map(intents.__getitem__, names) for names in grammar.contexts.values()), len(intents)),
                *map(sections.names, tables),
            ]
        )
        arcs = wake.arcs + commands.arcs
        return Compiled(bundle, n_words, len(arcs), sum(map(len, arcs)), wake.clashes, commands.clashes)


def compile_grammar(grammar: Grammar, model: Model) -> Compiled:
    return _Compiler(grammar, model).compile()


def compile_recipe(recipe: Recipe) -> Compiled:
    return compile_grammar(recipe.grammar, Model.load(recipe.model))
