"""What may be said, from a configuration or from a file of words, as a graph at any stage."""

import logging
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..binding.bundle import Bundle
from ..bundle_cache import recipe_of
from ..compiler.acceptor import Acceptor, Builder, optimised, with_costs_on_arcs
from ..compiler.build import carried_on, compile_grammar
from ..compiler.lexicon import Lexicon
from ..compiler.sentences import read_sentences
from ..compiler.vocabulary import Vocabulary
from ..config.file import Config, parse_config
from ..config.grammar import Grammar
from ..config.tree import Text
from ..errors import ConfigError, FormatError, ModelError, UsageError
from ..formats import arpa, openfst, slf
from ..formats.dictionary import read_dictionary
from ..formats.lattice import WordArc
from ..formats.reading import read_bytes
from ..graphs.labels import Kind, Label
from ..graphs.symbols import EPSILON
from ..model.folder import NO_MODEL, find_model
from ..model.loaded import Model
from ..search.graph import Graph
from .exchange import as_fst, from_fst, whole_cost

MOST_NAMED = 100
log = logging.getLogger(__name__)


def _pronunciations(dictionary: Path | None, model: Model) -> dict[Text, list[Text]]:
    found = defaultdict(list)
    for entry in read_dictionary(read_bytes(dictionary), str(dictionary)) if dictionary else ():
        if not entry.phones:
            raise entry.line.fault(f"'{entry.word}' has no phones")
        if entry.arpabet:
            place = f"{entry.line.name}, line {entry.line.number}"
            found[Text(model.language.fold(entry.word), place)].append(Text(entry.arpabet, place))
    return found


def load_model(name: str) -> Model:
    if not (path := find_model(name, Path())):
        raise ModelError(NO_MODEL.format(name))
    return Model.load(path)


def load_lexicon(name: str, dictionary: Path | None) -> Lexicon:
    return Lexicon(model := load_model(name), _pronunciations(dictionary, model))


def _with_dictionary(config: Config, dictionary: Path | None) -> tuple[Grammar, Model]:
    recipe = recipe_of(config)
    grammar, model = recipe.grammar, Model.load(recipe.model)
    return replace(grammar, pronunciations=grammar.pronunciations | _pronunciations(dictionary, model)), model


def bundle_with_dictionary(config: Config, dictionary: Path) -> Bundle:
    return Bundle(compile_grammar(*_with_dictionary(config, dictionary)).bundle)


def bundle_of(model: Model) -> Bundle:
    """For its acoustic model alone. A bundle must listen for something, so this one has a phrase."""
    phrase = f"{{wake: a, pronunciations: {{a: '{model.description.vowels[0]}'}}}}"
    recipe = recipe_of(parse_config(phrase.encode(), "", Path()))
    return Bundle(compile_grammar(recipe.grammar, model).bundle)


def ngram_graph(model: arpa.NGrams, words: Container[str]) -> Acceptor:
    """A state for each history. Backing off is an arc of its own, so that the graph grows only as the model does."""
    builder = Builder()
    for (*history, word), cost in model.costs.items():
        if word == arpa.END:
            builder.arc(tuple(history), Label(Kind.NONE, 1, whole_cost(cost)), "end")
        elif word in words and cost < arpa.IMPOSSIBLE * arpa.LN_10:
            builder.arc(tuple(history), Label(Kind.WORD, word, whole_cost(cost)), model.shortened((*history, word)))
    for past in sorted(filter(None, model.histories)):
        builder.arc(past, Label(Kind.NONE, 0, whole_cost(model.back_offs.get(past, 0))), model.shortened(past[1:]))
    return optimised(builder.graph(model.shortened((arpa.START,)), "end"))


def arcs_graph(arcs: list[WordArc], start: int, end: int, name: str) -> Acceptor:
    """With their graph costs alone."""
    nodes = {node: n for n, node in enumerate(sorted({start, end, *(node for arc in arcs for node in arc[:2])}))}
    words = {word: n for n, word in enumerate(dict.fromkeys(["", *(arc.word for arc in arcs)]))}
    rows = [(nodes[arc.source], 0, words[arc.word], arc.graph_cost, nodes[arc.target]) for arc in sorted(arcs)]
    symbols = {n: word or EPSILON for word, n in words.items()}
    fst = openfst.Fst.of(nodes[start], len(nodes), {nodes[end]: 0}, rows, None, symbols)
    return optimised(from_fst(fst, "G", name))


def learn_words(words: Iterable[str], lexicon: Lexicon, place: str) -> dict[str, ConfigError]:
    """They keep their spelling, "TV" and "2nd" too, and the lexicon learns how they are said. Gives those it cannot."""
    vocabulary, ways, faults = Vocabulary(lexicon), {}, {}
    for word in (word for word in dict.fromkeys(words) if word not in lexicon):
        try:
            ways[word] = vocabulary.phrase(Text(word, place))
        except ConfigError as error:
            faults[word] = error
    vocabulary.guess_unknown()
    for word, readings in ways.items():
        try:
            lexicon.say_as(Text(word, place), readings)
        except ConfigError as error:
            faults[word] = error
    return faults


def read_words(
    path: Path, lexicon: Lexicon, symbols: openfst.Symbols | None = None, *, acceptor: bool = False
) -> Acceptor:
    """An n-gram model is counted from text, so some of its words may not be sayable. They are left out, and named."""
    content, name = read_bytes(path), str(path)
    if not content.startswith(openfst.MAGIC) and (b"\\data\\" in content[:65536] or ".arpa" in path.suffixes):
        model = arpa.read_arpa(content, name)
        if left_out := learn_words(model.vocabulary, lexicon, name):
            shown = " ".join(list(left_out)[:MOST_NAMED]) + " ..." * (len(left_out) > MOST_NAMED)
            log.warning("%s: left out, since they cannot be said without a --dictionary: %s", name, shown)
        return ngram_graph(model, model.vocabulary - left_out.keys())
    if not content.startswith(openfst.MAGIC) and b"J=" in content:
        network = slf.read_network(content, name)
        return arcs_graph(network.spoken_arcs, network.start, network.end, name)
    if not content.startswith(openfst.MAGIC) and not re.match(rb"(\xef\xbb\xbf)?\s*\d", content):
        raise FormatError(f"{name} is none of these: an ARPA model as text, an OpenFst graph, an SLF network")
    return optimised(from_fst(openfst.read_fst(content, name, symbols, symbols, acceptor), "G", name))


@dataclass(frozen=True)
class StagedGraph:
    graph: Acceptor
    lexicon: Lexicon
    stage: str = "G"
    intents: tuple[str, ...] = ()
    wake: bool = False

    @classmethod
    def of_config(cls, config: Config, dictionary: Path | None = None, *, wake: bool = False) -> "StagedGraph":
        """Its commands, or its wake phrases if they are asked for or it has nothing else."""
        grammar, model = _with_dictionary(config, dictionary)
        sentences = read_sentences(grammar, model, shared=False)
        wake = wake or not sentences.commands
        if not (words := sentences.wake if wake else sentences.commands):
            raise UsageError("the configuration has no wake phrases")
        return cls(words.acceptor, sentences.lexicon, "G", tuple(grammar.wake if wake else grammar.intents), wake)

    @classmethod
    def of_words(cls, words: Acceptor, lexicon: Lexicon, place: str) -> "StagedGraph":
        if not words.finals:
            raise UsageError(f"{place}: no path leads from its start to an end")
        said = (str(label.value) for label in words.labels if label.kind == Kind.WORD)
        for error in learn_words(said, lexicon, place).values():
            raise error
        return cls(words, lexicon)

    @classmethod
    def of_fst(cls, fst: openfst.Fst, stage: str, lexicon: Lexicon, name: str) -> "StagedGraph":
        """Of a stage before HCLG."""
        graph = optimised(from_fst(fst, stage, name, lexicon.model.description.phones))
        if stage == "G":
            return cls.of_words(graph, lexicon, name)
        if not any(label.kind in (Kind.PHONE, Kind.TRIPHONE) for label in graph.labels):
            raise UsageError(f"{name} has no phones")
        return cls(with_costs_on_arcs(graph), lexicon, stage)

    def at(self, stage: str) -> "StagedGraph":
        return replace(self, graph=carried_on(self.graph, self.lexicon, self.stage, stage, wake=self.wake), stage=stage)

    def as_fst(self) -> openfst.Fst:
        return as_fst(self.graph, self.stage, list(self.intents), self.lexicon.model.description.phones)

    def decoding_graph(self) -> Graph:
        return Graph.from_fst(self.at("HCLG").as_fst(), "the graph")
