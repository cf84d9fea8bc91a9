"""One word of a configuration, and the takes of it so far."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ..audio.convert import Pcm
from ..bundle_cache import recipe_of
from ..compiler.sentences import read_sentences
from ..config.file import Config
from ..config.grammar import Block, Grammar
from ..config.tree import Text
from ..errors import AudioError, ConfigError, UsageError
from ..model.loaded import Model
from .pronunciations import Lesson, learn
from .takes import Take, TakeFinder

MOST_TAKES = 20

log = logging.getLogger(__name__)


def _narrowed(grammar: Grammar, has_word: Callable[[str], bool]) -> Grammar:
    """A list that has the word keeps only those entries, since here it is written out at each use."""

    def block_with(block: Block) -> Block:
        lists = {
            name: (isinstance(entries, list) and [entry for entry in entries if has_word(entry.spoken)]) or entries
            for name, entries in block.scope.lists.items()
        }
        return replace(block, scope=replace(block.scope, lists=lists))

    return replace(grammar, intents={name: list(map(block_with, blocks)) for name, blocks in grammar.intents.items()})


class Teacher:
    def __init__(self, config: Config, word: str) -> None:
        if len(word.split()) != 1:
            raise UsageError(f"teach one word at a time, not '{word}'")
        recipe = recipe_of(config)
        grammar, model = recipe.grammar, Model.load(recipe.model)
        fold = cache(model.language.fold)
        self.word = fold(word.strip())
        unreadable = not model.language.can_be_guessed(self.word) and self.word not in map(fold, grammar.pronunciations)
        if unreadable:  # Any pronunciation lets the sentences compile, with it as one word.
            stand_in = {Text(self.word, "the word"): [Text("a", "the word")]}
            grammar = replace(grammar, pronunciations=grammar.pronunciations | stand_in)
        sentences = read_sentences(grammar, model)
        self._lexicon = sentences.lexicon
        self._lexicon.learn([self.word])
        self.known = [] if unreadable else self._lexicon.spelt(self.word)
        self._words = set[str]().union(*(graph.words for graph in (sentences.wake, sentences.commands) if graph))
        commands = None
        if sentences.commands and self.word in sentences.commands.words:
            try:
                narrowed = _narrowed(grammar, lambda text: self.word in fold(text))
                commands = read_sentences(narrowed, model, shared=False).commands
            except ConfigError:
                log.warning("there are too many sentences to find '%s' in them, so it must be said alone", word)
        self._finder = TakeFinder(self.word, self._lexicon, commands.acceptor if commands else None)
        self.takes: list[Take] = []

    def hear(self, pcm: Pcm, source: str) -> int:
        """Gives the number of takes in it."""
        before = len(self.takes)
        for take in self._finder.takes(pcm, source):
            if len(self.takes) == MOST_TAKES:
                raise AudioError(f"{source} brings the takes to over {MOST_TAKES}; three to five are enough")
            self.takes.append(take)
        return len(self.takes) - before

    def lesson(self) -> Lesson:
        if not self.takes:
            raise AudioError("no speech was heard; `edge-asr doctor` checks the microphone")
        if not (lesson := learn(self._lexicon.model, self.takes, self.known)).pronunciations:
            raise AudioError(
                f"no pronunciation fits these takes; say '{self.word}' alone, with a pause after each time"
            )
        return lesson

    def sounding_like(self, phones: str) -> list[str]:
        return sorted(word for word in self._words - {self.word} if phones in self._lexicon.spelt(word))
