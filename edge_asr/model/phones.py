"""What a model says of itself: its language, its phones, and how a phone is modelled."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ..lang import Sounds

Phones = tuple[int, ...]
SILENCE = 0
STATES_PER_PHONE = 3  # EASR_STATES_PER_PHONE
MOST_PHONES = 64  # EASR_MAX_PHONES, without silence.
CONTEXTS = ("triphone", "monophone")


@dataclass(frozen=True)
class Description:
    language: str
    phones: tuple[str, ...]  # Silence first.
    vowels: tuple[str, ...]
    states_per_phone: int = STATES_PER_PHONE  # From left to right.
    context: str = CONTEXTS[0]

    def __post_init__(self) -> None:
        if not 1 < len(set(self.phones)) == len(self.phones) <= 1 + MOST_PHONES or set(self.vowels) - set(self.phones):
            raise ValueError(f"its phones must be silence and 1 to {MOST_PHONES} others, with the vowels among them")
        if self.states_per_phone != STATES_PER_PHONE or self.context not in CONTEXTS:
            raise ValueError(f"the engine takes {' or '.join(CONTEXTS)} models with {STATES_PER_PHONE} states a phone")

    @classmethod
    def load(cls, path: Path) -> "Description":
        keys = json.loads(path.read_bytes())
        return cls(**{**keys, "phones": tuple(keys["phones"]), "vowels": tuple(keys["vowels"])})

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.phones)}

    @cached_property
    def _with_stress(self) -> dict[str, int]:
        return {name + digit: number for name, number in self.numbers.items() for digit in "012"} | self.numbers

    def ids(self, entry: str) -> Phones:
        """Stress digits are ignored. Raises KeyError for what is no phone."""
        return tuple(map(self._with_stress.__getitem__, entry.split()))

    @cached_property
    def sounds(self) -> Callable[[Phones], Sounds]:
        return cache(lambda phones: tuple(map(self.phones.__getitem__, phones)))

    def of_sounds(self, sounds: Sounds) -> Phones:
        return tuple(map(self.numbers.__getitem__, sounds))

    def names(self, phones: Iterable[int]) -> str:
        return " ".join(self.phones[phone] for phone in phones)
