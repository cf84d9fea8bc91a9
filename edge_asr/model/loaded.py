"""All of a model's files, in memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import ModelError
from ..lang import Language, find_language
from . import folder
from .guesser import Guesser
from .neighbours import Neighbours
from .phones import Description
from .settings import Settings
from .siblings import Siblings
from .weights import Weights

ENTRY = re.compile(r"(?m)^(\S+)[ \t]+(.*\S)")


def read_dictionary(path: Path) -> dict[str, str]:
    """In CMUdict's layout: "word PHONES", then "word(2) PHONES" and so on."""
    return {entry[1]: entry[2] for entry in ENTRY.finditer(path.read_text("utf-8"))}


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
    dictionary: dict[str, str]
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
