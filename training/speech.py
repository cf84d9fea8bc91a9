"""Aligned speech, as the recipe's stages hand it to each other."""

import pickle
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FRAME = 160
UNLABELLED = -1
GUESSED = "_"  # Ends a word that is outside the dictionary.
DEVELOPMENT_CORPORA = ("common_voice_held_out", "CREMA-D", "alphanumeric")
Labels = NDArray[np.int8]  # For each frame: left phone, phone, right phone, state or UNLABELLED.


@dataclass
class Word:
    text: str
    start: int  # In frames of 10 ms.
    end: int


@dataclass
class Aligned:
    corpus: str
    speaker: str
    pcm: NDArray[np.int16]
    labels: Labels
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def held_out(self) -> bool:
        """Whole corpora, and one speaker in 23 of the others, are kept for choosing checkpoints and fitting tests."""
        return self.corpus in DEVELOPMENT_CORPORA or zlib.crc32(self.speaker.encode()) % 23 == 0


def phone_starts(labels: Labels) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(labels[:, :3], axis=0, prepend=-1).any(1))


def save(path: Path, value: object) -> None:
    """Write whole or not at all, so that a stopped stage can be run again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(value))
    partial.replace(path)


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def load_aligned(work: Path, *, held_out: bool) -> Iterator[Aligned]:
    shards = (load(path) for path in sorted(work.glob("aligned/*.pkl")))
    return (item for shard in shards for item in shard if item.held_out == held_out)


def load_units(work: Path) -> NDArray[np.int16]:
    return np.asarray(load(work / "units.pkl"))
