"""The compiler's stages, run in order."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from ..config.file import Recipe
from ..config.grammar import Block, Grammar
from ..config.tree import Text, fault
from ..errors import ConfigError, ModelError
from ..model import folder
from ..model.frontend import mfcc_tables
from ..model.settings import Settings
from ..model.weights import Weights
from . import sections
from .acceptor import Acceptor
from .labels import NAT, Label, Tag
from .lexicon import Lexicon, read_dictionary
from .network import TooLargeError
from .phone_graph import phone_graph
from .templates import Vocabulary, expand
from .unit_graph import unit_graph
from .word_graph import Clash, WordGraph

MOST_LABELS = 65535
Key = TypeVar("Key")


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

    def graphs(self) -> list[tuple[Acceptor, list[Clash]] | None]:
        """For the wake phrases, and for the commands."""
        vocabulary, costs = Vocabulary(self.lexicon), self.model.settings.costs
        skip_words = [vocabulary.read(text, text) for text in self.grammar.skip_words]
        groups: list[dict[Text, list[Block]]] = [self.grammar.wake, self.grammar.intents]
        networks = [expand(group, vocabulary) for group in groups]
        vocabulary.require_known()
        found: list[tuple[Acceptor, list[Clash]] | None] = []
        for group, network, wake in zip(groups, networks, (True, False), strict=True):
            if not group:
                found.append(None)
                continue
            try:
                words = WordGraph(network, [] if wake else skip_words, round(NAT * costs.skip_word), weighted=not wake)
            except TooLargeError:
                raise fault(
                    next(iter(group)), "the sentences overlap in too many ways; use fewer optional parts"
                ) from None
            units = unit_graph(phone_graph(words.acceptor, self.lexicon), self.model.weights, costs, wake=wake)
            found.append((units, words.clashes))
        return found

    def compile(self) -> Compiled:
        grammar, weights, settings = self.grammar, self.model.weights, self.model.settings
        graphs = self.graphs()
        packed = [sections.graph(graph[0], self.label_id) if graph else b"" for graph in graphs]
        slots: _Ids[str] = _Ids()
        values: _Ids[str] = _Ids()
        tags = sections.tags(
            (operation, slots[slot] if slot else 0, values[operand] if isinstance(operand, str) else operand)
            for operation, slot, operand in self.tags
        )
        intents = {name: number for number, name in enumerate(grammar.intents)}
        tables = (grammar.wake, intents, grammar.contexts, self.words, slots, values, [grammar.source])
        bundle = sections.bundle(
            [
                mfcc_tables(),
                sections.features(weights),
                sections.network(weights),
                sections.costs(weights, settings.costs),
                sections.settings(settings, float(grammar.sensitivity)),
                *packed,
                tags,
                bytes(min(map(len, self.lexicon[word])) for word in self.words),
                sections.masks((map(intents.__getitem__, names) for names in grammar.contexts.values()), len(intents)),
                *map(sections.names, tables),
            ]
        )
        arcs = [state for graph in graphs if graph for state in graph[0].arcs]
        wake_clashes, clashes = (graph[1] if graph else [] for graph in graphs)
        return Compiled(bundle, len(self.words), len(arcs), sum(map(len, arcs)), wake_clashes, clashes)


def compile_grammar(grammar: Grammar, model: Model) -> Compiled:
    return _Compiler(grammar, model).compile()


def compile_recipe(recipe: Recipe) -> Compiled:
    return compile_grammar(recipe.grammar, Model.load(recipe.model))
