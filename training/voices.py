"""Each speaker's phrases: as they were said, cut down to one word, or spliced into words that nobody said.

On a small corpus a network learns the vocabulary with the sounds, and then hears a frequent word in place of a rare
one. A spliced phrase jumps, in the middle of a phone, to the same phone elsewhere in the speaker's recordings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edge_asr.lang.en.rivals import TEENS
from edge_asr.model.phones import SILENCE

from .noises import Audio, loudness, pick
from .phones import PHONES
from .speech import FRAME, UNLABELLED, Aligned, Labels, phone_starts

SHORTEST_PAUSE = 15
LOUDNESS = 3000
JUMP_CHANCE = 0.4
RARITY_POWER = 0.7
LONE_WORD_SHARE = 0.15
LONGEST_SPLICE = 300
SHORTEST_LONE_WORD = 24  # Frames. A quicker one is too slurred to pass for a word said alone.
FADE = np.linspace(0, 1, FRAME // 2, dtype=np.float32)
MOST_READINGS = 450  # A text that is read more often counts no more, so that "bed" does not outweigh "off".
NUMBERS_WEIGHT = 2.5  # Tens and teens are rare in books, and nothing else is misheard as often.
# Everyday microphones count more; few voices and loose labels count less.
CORPUS_WEIGHTS = {
    "common_voice": 1.3,
    "transcribed": 1.2,
    "an4": 1.5,
    "synthesised": 2,
    "speechocean762": 0.5,
    "cmu_arctic": 0.5,
    "kathleen": 0.5,
}


def _weight(corpus: str, text: str) -> float:
    counts = any(word in TEENS or word in TEENS.values() for word in text.split())
    return max(CORPUS_WEIGHTS.get(corpus, 1), NUMBERS_WEIGHT * counts)


def _phrases(item: Aligned) -> list[slice]:
    spoken = np.flatnonzero(item.labels[:, 1] != SILENCE)
    runs = np.split(spoken, np.flatnonzero(np.diff(spoken) > SHORTEST_PAUSE) + 1)
    # Keep the middle of each pause too, up to a limit: its breaths and clicks are the speaker's own silence.
    cuts = [0, *((a[-1] + b[0]) // 2 for a, b in pairwise(runs)), len(item.labels)]
    return [slice(max(run[0] - 16, cuts[n]), min(run[-1] + 16, cuts[n + 1])) for n, run in enumerate(runs)]


class Voice:
    """One speaker's phrases, end to end and equally loud."""

    def __init__(self, items: list[Aligned]) -> None:
        pcm, labels, at = [], [], 0
        self.words: list[tuple[int, int]] = []  # Those beside a pause, which are the most like words said alone.
        self.texts: list[str] = []  # Of the recording that each phrase is from.
        for item in items:
            frames = item.pcm.reshape(-1, FRAME).astype(np.float32)
            frames *= np.float32(LOUDNESS / loudness(frames.ravel()))
            for phrase in _phrases(item):
                pcm.append(frames[phrase].clip(-32767, 32767).astype(np.int16))
                labels.append(item.labels[phrase])
                self.texts.append(item.text)
                inside = [word for word in item.words if phrase.start <= word.start and word.end <= phrase.stop]
                long = (word for word in inside[:1] + inside[1:][-1:] if word.end - word.start >= SHORTEST_LONE_WORD)
                if len(inside) > 1:
                    self.words += [(word.start + at - phrase.start, word.end + at - phrase.start) for word in long]
                at += len(labels[-1])
        self.pcm, self.labels = np.concatenate(pcm), np.concatenate(labels)
        self.edges = np.cumsum([0, *map(len, labels)])
        starts = phone_starts(self.labels)
        middles = (starts + np.append(starts[1:], len(self.labels))) // 2
        self.joints = middles[(self.labels[middles, 1] != SILENCE) & (self.labels[middles, 3] != UNLABELLED)]

    def splice(self, rng: np.random.Generator, start: int, rarity: NDArray[np.float64]) -> list[tuple[int, int]]:
        """Spans of frames from `start` on. A jump prefers a rare phone to follow."""
        _, phones, following, _ = self.labels[self.joints].T
        spans, length = list[tuple[int, int]](), 0
        while True:
            end = self.edges[np.searchsorted(self.edges, start, "right")]
            joint = np.searchsorted(self.joints, start, "right") + rng.geometric(JUMP_CHANCE) - 1
            if length > LONGEST_SPLICE or joint >= len(self.joints) or self.joints[joint] >= end:
                return [*spans, (start, end)]
            spans.append((start, self.joints[joint]))
            length += self.joints[joint] - start
            same = np.flatnonzero(phones == phones[joint])
            weights = rarity[phones[joint], following[same]].cumsum()
            start = self.joints[same[np.searchsorted(weights, rng.random() * weights[-1])]]

    def say(self, spans: list[tuple[int, int]]) -> tuple[Audio, Labels]:
        audio = np.concatenate([self.pcm[start:end] for start, end in spans], dtype=np.float32)
        labels, at = np.concatenate([self.labels[start:end] for start, end in spans]), 0
        for start, end in spans[:-1]:
            at += end - start
            audio[at, : len(FADE)] = FADE * audio[at, : len(FADE)] + (1 - FADE) * self.pcm[end, : len(FADE)]
            # The joined phone has the left neighbour of its first half, and the right one of its second.
            first, last = at, at
            while first and labels[first - 1, 1] == labels[at, 1]:
                first -= 1
            while last < len(labels) and labels[last, 1] == labels[at, 1]:
                last += 1
            labels[first:last, 0], labels[first:last, 2] = labels[first, 0], labels[last - 1, 2]
        return audio.ravel() / np.float32(LOUDNESS), labels

    def say_alone(self, start: int, end: int) -> tuple[Audio, Labels]:
        """One word, with silence for its neighbours."""
        audio, labels = self.say([(start, end)])
        audio[: len(FADE)] *= FADE
        audio[-len(FADE) :] *= FADE[::-1]
        edges = [*phone_starts(labels), len(labels)]
        labels[: edges[1], 0] = labels[edges[-2] :, 2] = SILENCE
        return np.pad(audio, SHORTEST_PAUSE * FRAME), np.pad(labels, ((SHORTEST_PAUSE, SHORTEST_PAUSE), (0, 0)))


@dataclass
class Phrase:
    voice: Voice
    start: int
    end: int


class Voices:
    def __init__(self, items: Iterable[Aligned]) -> None:
        speakers: dict[tuple[str, str], list[Aligned]] = defaultdict(list)
        readings = Counter[str]()
        for item in items:
            speakers[item.corpus, item.speaker].append(item)
            readings[item.text] += 1
        self.phrases, weights, pairs = [], [], np.full((len(PHONES), len(PHONES)), 100.0)
        for key in list(speakers):
            voice = Voice(speakers.pop(key))
            self.phrases += [Phrase(voice, *span) for span in pairwise(voice.edges)]
            weights += [_weight(key[0], text) * min(MOST_READINGS / readings[text], 1) for text in voice.texts]
            np.add.at(pairs, tuple(voice.labels[voice.joints, 1:3].T), 1)
        self.weights, self.rarity = np.cumsum(weights), pairs**-RARITY_POWER

    def phrase(self, rng: np.random.Generator, *, spliced: bool) -> tuple[Audio, Labels]:
        phrase = self.phrases[np.searchsorted(self.weights, rng.random() * self.weights[-1])]
        voice = phrase.voice
        if voice.words and rng.random() < LONE_WORD_SHARE:
            return voice.say_alone(*pick(rng, voice.words))
        return voice.say(voice.splice(rng, phrase.start, self.rarity) if spliced else [(phrase.start, phrase.end)])
