"""Words to phones, from the model's dictionary and the user's own entries."""

import re
from pathlib import Path

from ..config.tree import Text, fault
from ..model.phones import PHONE_IDS, PHONES
from .spelling import fold

Phones = tuple[int, ...]
LONGEST_WORD = 60


def read_dictionary(path: Path) -> dict[str, str]:
    """In CMUdict's layout: "word PHONES", then "word(2) PHONES" and so on."""
    return dict(re.findall(r"(?m)^(\S+)[ \t]+(.+)$", path.read_text("utf-8")))


def _parse_phones(text: Text) -> Phones:
    names = [name.rstrip("012") for name in text.upper().split()]
    for name in (name for name in names if name not in PHONES[1:]):
        raise fault(text, f"'{name}' is no phone; write phones with spaces between them, from: {' '.join(PHONES[1:])}")
    if not 0 < len(names) <= LONGEST_WORD:
        raise fault(text, f"a pronunciation has 1 to {LONGEST_WORD} phones")
    return tuple(PHONE_IDS[name] for name in names)


class Lexicon:
    def __init__(self, dictionary: dict[str, str], own: dict[Text, list[Text]]) -> None:
        self._entries = dictionary
        self._own: dict[str, list[Phones]] = {}
        for word, texts in own.items():
            if len(word.split()) != 1 or not texts:
                raise fault(word, f"give one word and its phones, as in `zigbee: Z IH G B IY`, not '{word}'")
            self._own[fold(word)] = [_parse_phones(text) for text in texts]

    def __contains__(self, word: object) -> bool:
        return word in self._own or word in self._entries

    def is_own(self, word: str) -> bool:
        return word in self._own

    def __getitem__(self, word: str) -> list[Phones]:
        if word in self._own:
            return self._own[word]
        texts = [self._entries[word]]
        while variant := self._entries.get(f"{word}({len(texts) + 1})"):
            texts.append(variant)
        return [_parse_phones(Text(text, f"the model's dictionary, at '{word}'")) for text in texts]
