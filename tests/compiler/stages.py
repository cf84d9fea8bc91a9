from functools import cache

from edge_asr.compiler.lexicon import Lexicon
from edge_asr.compiler.templates import Vocabulary, expand
from edge_asr.compiler.word_graph import WordGraph

from ..support import grammar, model


@cache
def lexicon():
    return Lexicon(model().dictionary, {})


def word_graph(text, skip_words=()):
    network = expand(grammar(text).intents, Vocabulary(lexicon()))
    return WordGraph(network, [words.split() for words in skip_words], 100, weighted=True)
