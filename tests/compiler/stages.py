import json
from functools import cache

from edge_asr.compiler.lexicon import Lexicon
from edge_asr.compiler.sentences import read_sentences
from edge_asr.compiler.vocabulary import Vocabulary
from edge_asr.diagnosis.sentence_text import understand

from ..support import grammar, model


@cache
def lexicon():
    return Lexicon(model(), {})


def word_graph(text, skip_words=()):
    skips = f"\nskip_words: {json.dumps(skip_words)}" if skip_words else ""
    return read_sentences(grammar(text + skips), model(), shared=False).commands


def typed(source):
    """A function from a typed sentence to its intent and slots, or to None."""
    read = grammar(source) if isinstance(source, str | bytes) else source
    sentences = read_sentences(read, model())

    def meaning(text):
        found = understand(sentences.commands, text, Vocabulary(sentences.lexicon), list(read.intents))
        return None if isinstance(found, str) else (found.intent, found.slots)

    return meaning
