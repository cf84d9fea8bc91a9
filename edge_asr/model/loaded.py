"""All of a model's files, in memory."""

import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..lang import Language, find_language
from . import folder
from .guesser import Guesser
from .neighbours import Neighbours
from .phones import Description
from .settings import Settings
from .siblings import Siblings
from .weights import Weights


class Dictionary(Mapping[str, str]):
    """In CMUdict's layout: "word PHONES", then "word(2) PHONES" and so on. Sorted lines are smaller than a dict."""

    def __init__(self, text: str) -> None:
        self._lines = sorted(line for line in text.replace("\t", " ").splitlines() if " " in line.rstrip())

    def get(self, word: str, default: Any = None) -> Any:
        at = bisect_left(self._lines, start := word + " ")
        found = at < len(self._lines) and self._lines[at].startswith(start) and " " not in word
        return self._lines[at][len(start) :].strip() if found else default

    def __contains__(self, word: object) -> bool:
        return self.get(str(word)) is not None

    def __getitem__(self, word: str) -> str:
        if (entry := self.get(word)) is None:
            raise KeyError(word)
        return str(entry)

    def __iter__(self) -> Iterator[str]:
        return (line.partition(" ")[0] for line in self._lines)

    def __len__(self) -> int:
        return len(self._lines)


def read_dictionary(path: Path) -> Dictionary:
    return Dictionary(path.read_text("utf-8"))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"cannot read the model in {path}: {error}") from None


@dataclass(frozen=True)
class Model:
    path: Path
    weights: Weights
    settings: Settings
    dictionary: Mapping[str, str]
    common_words: list[str]  # The commonest first.
    description: Description

    @classmethod
    def load(cls, path: Path) -> "Model":
        with _reading(path):
            weights, settings = Weights.load(path / folder.WEIGHTS), Settings.load(path / folder.SETTINGS)
            dictionary = read_dictionary(folder.model_file(path, folder.DICTIONARY))
            common = folder.model_file(path, folder.COMMON_WORDS).read_text("utf-8").split()
            description = Description.load(folder.model_file(path, folder.DESCRIPTION))
            if weights.units.shape != (*[len(description.phones)] * 3, description.states_per_phone):
                raise ValueError(f"its units are not those of the phones in {folder.DESCRIPTION}")
            common = [word for word in common if word in dictionary]
            return cls(path, weights, settings, dictionary, common, description)

    @cached_property
    def language(self) -> Language:
        if not (found := find_language(self.description.language)):
            raise ModelError(f"the model in {self.path} is for '{self.description.language}', which cannot be read")
        return found

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.common_words)}

    @cached_property
    def neighbours(self) -> Neighbours:
        with _reading(self.path):
            return Neighbours([self.description.ids(self.dictionary[word]) for word in self.common_words])

    @cached_property
    def siblings(self) -> Siblings:
        with _reading(self.path):
            return Siblings.load(folder.model_file(self.path, folder.SIBLINGS))

    @cached_property
    def guesser(self) -> Guesser:
        with _reading(self.path):
            return Guesser.load(folder.model_file(self.path, folder.SPELLINGS))
