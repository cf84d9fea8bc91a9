"""Made-up tasks on held-out speakers: their phrases become commands and wake phrases, listed and not.

Each trial gives the engine's own measures of a result, and whether accepting it would have been right.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from edge_asr.binding.bundle import Bundle
from edge_asr.binding.engine import Engine
from edge_asr.compiler import sections
from edge_asr.compiler.build import compile_grammar
from edge_asr.config.grammar import read_grammar
from edge_asr.config.tree import Table, parse
from edge_asr.events import Command, Event, Wake
from edge_asr.lang.en import rivals
from edge_asr.model.frontend import RATE
from edge_asr.model.loaded import Model

from .corpora import DIGITS
from .noises import Audio, loudness, pick
from .phones import phone_ids
from .scenes import Surroundings
from .speech import FRAME, UNLABELLED, Aligned, Word
from .voices import SHORTEST_PAUSE

Pcm = NDArray[np.int16]
KINDS = {
    "listed": 0.52, "sibling": 0.17, "unlisted value": 0.08, "close word": 0.07, "extra words": 0.1,
    "two talkers": 0.02, "unrelated": 0.04,
}  # fmt: skip
CONDITIONS = {"quiet": 0.25, "noise": 0.33, "far": 0.17, "second talker": 0.2, "8 kHz": 0.05}
# Each corpus's share of the trials. The last three give single words.
CORPORA = {
    "LibriSpeech": 0.2, "common_voice": 0.2, "common_voice_held_out": 0.2, "CREMA-D": 0.1,
    "speech_commands": 0.15, "alphanumeric": 0.1, "an4": 0.05,
}  # fmt: skip
FIXED_WORD_SHARE = 0.3  # Of the traps: the other word stands in the sentence itself, and not in a list.
WAKES_IN_MID_SENTENCE = 0.15
INTENTS_IN_A_GRAMMAR = 16
CODE_LENGTH = 5
WORDS_IN_A_MENU, FEWEST_SAYINGS = 8, 4
PHRASES_IN_A_GRAMMAR = 12
LONGEST_FRAMES = 480
MARGIN = 7
MODEL_SECTIONS = 6  # A bundle begins with these, and ends with one more.
LEAD_SECONDS = 2  # A second talker must have been heard for a while, as a television has.
ROOM_RINGS = RATE // 2


@dataclass(frozen=True)
class Trial:
    kind: str
    right: bool
    measures: list[float] | None  # None if nothing was offered.
    corpus: str = ""
    condition: str = ""
    number: int = -1  # Trials with the same number and seed are on the same audio.


@dataclass(frozen=True)
class Said:
    corpus: str
    words: list[str]
    ends: list[float]  # Of each word, in seconds.
    pcm: Pcm


def _phrases(item: Aligned) -> Iterator[Said]:
    """Between pauses. One with a word that the aligner doubted is left out, since its text may be wrong."""
    cuts = [n + 1 for n, (a, b) in enumerate(pairwise(item.words)) if b.start - a.end >= SHORTEST_PAUSE]
    for first, last in pairwise([0, *cuts, len(item.words)]):
        words: list[Word] = item.words[first:last]
        start, end = max(words[0].start - MARGIN, 0), words[-1].end + MARGIN
        if end - start <= LONGEST_FRAMES and UNLABELLED not in item.labels[start:end, 3]:
            ends = [(word.end - start) * FRAME / RATE for word in words]
            yield Said(item.corpus, [word.text for word in words], ends, item.pcm[start * FRAME : end * FRAME])


class Trials:
    def __init__(self, work: Path, items: list[Aligned], model: Model) -> None:
        self.model, self.rng, self.surroundings = model, np.random.default_rng(), Surroundings(work, held_out=True)
        self._graphs: dict[str, list[bytes]] = {}
        self.talk = [item for item in items if len(item.words) > 3 and item.corpus.startswith(("Libri", "common"))]
        known = model.dictionary.__contains__
        self.said: dict[str, list[Said]] = defaultdict(list)
        for said in (said for item in items for said in _phrases(item) if all(map(known, said.words))):
            self.said[said.corpus].append(said)
        lone = defaultdict(list)
        for said in (said for own in self.said.values() for said in own if len(said.words) == 1):
            lone[said.words[0]].append(said)
        self.digits = [said for own in self.said.values() for said in own if " ".join(said.words) in DIGITS]
        self.lone = {word: own for word, own in lone.items() if len(own) >= FEWEST_SAYINGS and word not in rivals.MINOR}
        self.by_length: dict[int, list[str]] = defaultdict(list)
        for word in filter(known, Counter(word.text for item in items for word in item.words)):
            self.by_length[len(self.phones(word))].append(word)
        self.by_stem: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for word in model.common_words:
            if parts := rivals.parts(tuple(self.phones(word))):
                self.by_stem[parts[2]].append(word)

    def phones(self, *words: str) -> list[str]:
        return [phone for word in words for phone in self.model.dictionary[word].split()]

    def _draw(self, count: int) -> list[Said]:
        shares = np.array([CORPORA.get(corpus, 0.05) for corpus in self.said])
        return [
            pick(self.rng, self.said[corpus])
            for corpus in self.rng.choice(list(self.said), count, p=shares / shares.sum())
        ]

    def _choose(self, shares: dict[str, float]) -> str:
        return str(self.rng.choice(list(shares), p=list(shares.values())))

    def _sections(self, model: Model, config: dict[str, object]) -> list[bytes]:
        root = parse(json.dumps({**config, "sensitivity": 1}).encode(), "a trial")
        assert isinstance(root, Table)
        return Bundle(compile_grammar(read_grammar(root), model).bundle).sections()

    def _start(self, model: Model, seed: int) -> None:
        self.rng, self._path = np.random.default_rng(seed), model.path
        self._of_the_model = self._sections(model, {"intents": {"long": "one two three four five six"}})

    def _engine(self, config: dict[str, object]) -> Engine:
        """Compiling costs more than listening, so graphs are kept for the next model, which has the same units."""
        if (key := json.dumps(config)) not in self._graphs:
            self._graphs[key] = self._sections(self.model, config)[MODEL_SECTIONS:-1]
        parts = [*self._of_the_model[:MODEL_SECTIONS], *self._graphs[key], self._of_the_model[-1]]
        return Engine(Bundle(sections.bundle(parts), self._path))

    def _other_talk(self, samples: int) -> Audio:
        parts: list[Pcm] = []
        while sum(map(len, parts)) < samples:
            parts.append(pick(self.rng, self.talk).pcm)
        return self.surroundings.elsewhere(self.rng, np.concatenate(parts)[:samples].astype(np.float32))

    def _staged(self, pcm: NDArray[Any], condition: str, other_db: float | None = None) -> Pcm:
        """After the lead, with two seconds and a half behind it."""
        rng, audio = self.rng, np.pad(pcm.astype(np.float32), (0, ROOM_RINGS))
        audio = self.surroundings.echo(rng, audio) if condition == "far" else audio
        audio = np.pad(audio, (LEAD_SECONDS * RATE, 2 * RATE))[: 1 << 17]
        audio /= loudness(audio)
        if other_db is not None or condition == "second talker":
            audio += self._other_talk(len(audio)) * 10 ** (
                -(rng.uniform(10, 25) if other_db is None else other_db) / 20
            )
        snr_db = {"noise": rng.uniform(6, 24), "far": rng.uniform(14, 30)}.get(condition, rng.uniform(24, 55))
        mix = audio + self.surroundings.noise(rng, len(audio)) * 10 ** (-snr_db / 20)
        if condition == "8 kHz":
            mix = soxr.resample(soxr.resample(mix, RATE, RATE / 2), RATE / 2, RATE)
        return np.asarray(mix / np.abs(mix).max() * 32767 * 10 ** (rng.uniform(-30, -3) / 20), np.int16)

    @staticmethod
    def _hear(engine: Engine, pcm: Pcm) -> Iterator[tuple[Event, list[float]]]:
        for events in (engine.feed(pcm.data), engine.flush()):
            yield from ((event, engine.measures) for event in events)

    def _can_be_told(self, word: str, other: str) -> bool:
        known = other in self.model.dictionary and other not in rivals.MINOR
        return known and rivals.excuse(tuple(self.phones(word)), tuple(self.phones(other))) < np.inf

    def _others(self, word: str, near: bool) -> list[str]:
        """Values to stand beside `word` in a list. With `near`, one differs from it in few phones."""
        own = self.phones(word)
        pool = [other for size in range(max(len(own) - 1, 2), len(own) + 2) for other in self.by_length[size]]
        chosen = [pick(self.rng, pool or [word]) for _ in range(self.rng.integers(1, 7))]
        if near and pool:
            shared = set(pairwise(["", *own, ""]))
            sample = (pick(self.rng, pool) for _ in range(50))
            chosen.append(max(sample, key=lambda other: len(shared & set(pairwise(["", *self.phones(other), ""])))))
        return [other for other in chosen if self._can_be_told(word, other)]

    def _siblings(self, word: str) -> list[str]:
        others = rivals.siblings(word) | ({} if rivals.in_a_class(word) else self.model.siblings.of(word))
        found = [other for other in others if self._can_be_told(word, other)]
        chosen = [pick(self.rng, found) for _ in range(self.rng.integers(1, 4))] if found else []
        if found and self.rng.random() < 0.5:  # The hardest kind: "start" and "stop".
            chosen.append(
                max(found, key=lambda other: SequenceMatcher(None, self.phones(word), self.phones(other)).ratio())
            )
        return chosen

    def _close_to(self, word: str) -> list[str]:
        """A word that is one or two phones away, and not just another form of it."""
        near = sorted({*self.model.neighbours.near(phone_ids(self.model.dictionary[word]))})[:60]
        words = (self.model.common_words[rank] for _, rank in near)
        close = [other for other in words if other[:3] != word[:3] and self._can_be_told(word, other)]
        return [pick(self.rng, close)] if close else []

    def _without_some_words(self, said: Said) -> tuple[Said, list[str]]:
        """The listed sentence lacks its first words or its last. A pause may follow the first, as after "don't"."""
        order = 1 if self.rng.random() < 0.6 else -1
        words = said.words[::order]
        dropped = 1 if len(words) < 3 or len(self.phones(words[0])) > 2 else 2  # Not "a" or "the" alone.
        if order == 1 and self.rng.random() < 0.4:
            pause = np.zeros(int(self.rng.uniform(0.3, 1.2) * RATE))
            said = replace(said, pcm=np.insert(said.pcm, int(said.ends[dropped - 1] * RATE), pause))
        return said, words[dropped:][::order]

    def _intent(self, said: Said, kind: str) -> tuple[Said, str, dict[str, Any], dict[str, str]]:
        """What is said, the kind that could be made of it, a block of sentences, and the true slots."""
        words, rng = list(said.words), self.rng
        if kind == "extra words" and len(words) > 1:
            said, words = self._without_some_words(said)
        elif kind == "extra words":
            kind = "unrelated"
        small = kind == "sibling" or (kind == "listed" and rng.random() < 0.4)

        def weight(place: int) -> float:
            own = 4 * rivals.in_a_class(words[place]) if small else len(self.phones(words[place]))
            return float(own + 3 * rng.random() - 20 * (words[place] in rivals.MINOR))

        lists, truth = {}, {}
        for number, place in enumerate(sorted(range(len(words)), key=weight, reverse=True)[: 1 + len(words) // 5]):
            word, name = words[place], f"s{place}"
            others = self._siblings(word) if small and not number else self._others(word, rng.random() < 0.3)
            if number or kind not in ("sibling", "unlisted value", "close word"):
                others.append(word)
            elif kind == "close word":
                others += self._close_to(word)
            if not others or word in rivals.MINOR:
                others, kind = [word], kind if number or kind in ("extra words", "unrelated") else "listed"
            if kind != "listed" and not number and rng.random() < FIXED_WORD_SHARE:
                words[place] = others[-1]
            else:
                lists[name], truth[name], words[place] = others, word, f"{{{name}}}"
        return said, kind, {"sentences": " ".join(words), "lists": lists}, truth

    def _code(self) -> Iterator[Trial]:
        """Digits that were said one by one, where any may stand in any place."""
        digits = [pick(self.rng, self.digits) for _ in range(CODE_LENGTH)] if self.digits else []
        gaps = (np.zeros(int(self.rng.uniform(0, 0.25) * RATE)) for _ in digits)
        parts = [
            part for said, gap in zip(digits, gaps, strict=True) for part in (said.pcm / np.abs(said.pcm).max(), gap)
        ]
        if parts:
            engine = self._engine({"intents": {"a": "{n}"}, "lists": {"n": {"code": "digits", "length": [4, 7]}}})
            heard = self._hear(engine, self._staged(np.concatenate(parts), condition := self._choose(CONDITIONS)))
            meant = {"n": "".join(str(DIGITS.index(said.words[0])) for said in digits)}
            right, measures = next(((e.slots == meant, m) for e, m in heard if isinstance(e, Command)), (False, None))
            yield Trial("listed", right, measures, "codes", condition)

    def _menu(self, first_number: int) -> Iterator[Trial]:
        """A few single words, where little sound has to tell a listed word from any other."""
        words = [str(word) for word in self.rng.permutation(list(self.lone))[: 2 * WORDS_IN_A_MENU]]
        listed = words[:WORDS_IN_A_MENU]
        others = [word for word in words[WORDS_IN_A_MENU:] if all(self._can_be_told(own, word) for own in listed)]
        engine = self._engine({"intents": {f"say {word}": word for word in listed}})
        for number, word in enumerate([*listed, *others, *others], first_number):
            said, condition = pick(self.rng, self.lone[word]), self._choose(CONDITIONS)
            heard = self._hear(engine, self._staged(said.pcm, condition))
            right, measures = next(((e.text == word, m) for e, m in [*heard] if isinstance(e, Command)), (False, None))
            yield Trial("listed" if word in listed else "off the menu", right, measures, said.corpus, condition, number)

    def commands(self, model: Model, grammars: int, seed: int) -> Iterator[Trial]:
        self._start(model, seed)
        for grammar in range(grammars):
            group = {said.words[0]: said for said in self._draw(INTENTS_IN_A_GRAMMAR)}.values()
            cases = [self._intent(said, self._choose(KINDS) if n else "listed") for n, said in enumerate(group)]
            engine = self._engine({"intents": {str(n): c[2] for n, c in enumerate(cases) if c[1] != "unrelated"}})
            for number, (said, kind, _, truth) in enumerate(cases, grammar * INTENTS_IN_A_GRAMMAR):
                condition = self._choose(CONDITIONS)
                pcm = self._staged(said.pcm, condition, self.rng.uniform(-3, 3) if kind == "two talkers" else None)
                trial = Trial(kind, False, None, said.corpus, condition, number)
                for event, measures in (pair for pair in self._hear(engine, pcm) if isinstance(pair[0], Command)):
                    assert isinstance(event, Command)
                    if not 0 < (event.start + event.end) / 2 - LEAD_SECONDS < len(said.pcm) / RATE:
                        yield Trial("background", False, measures)
                    elif trial.measures:
                        continue  # It was judged as if the first had been understood.
                    elif event.text.split() == said.words:  # Another intent's list may hold the very words.
                        trial = replace(
                            trial, kind=kind if kind == "two talkers" else "listed", right=True, measures=measures
                        )
                    else:
                        trial = replace(trial, right=kind == "listed" and event.slots == truth, measures=measures)
                yield trial
            yield from self._code()
            talk = [pick(self.rng, self.talk) for _ in range(4)]
            spoken = f" {' '.join(word.text for item in talk for word in item.words)} "
            for other, measures in self._hear(engine, np.concatenate([item.pcm for item in talk])):
                if isinstance(other, Command) and f" {other.text} " not in spoken:
                    yield Trial("talk", False, measures)
        for menu in range(grammars // 5 if self.lone else 0):
            yield from self._menu(grammars * INTENTS_IN_A_GRAMMAR + 3 * WORDS_IN_A_MENU * menu)

    def _wake_words(self, said: Said) -> slice | None:
        """Words that would make a wake phrase: few and long, as chosen phrases are, and mostly after a pause."""
        if said.corpus == "speech_commands":
            return slice(0, 1) if self.rng.random() < 0.3 and len(self.phones(*said.words)) > 2 else None
        first = int(self.rng.integers(len(said.words))) if self.rng.random() < WAKES_IN_MID_SENTENCE else 0
        spans = (slice(first, first + n) for n in (1, 2, 3) if first + n <= len(said.words))
        return next((s for s in spans if max(5, 3 * (s.stop - first)) <= len(self.phones(*said.words[s])) <= 12), None)

    def _nearly(self, said: Said, words: list[str]) -> tuple[str, list[str]]:
        """A phrase of which only a part was said: it has another word, or its last word has another end."""
        own = tuple(self.phones(words[-1]))
        stems = [own, *rivals.parts(own)[2:3]]
        longer = [
            word for stem in stems if len(stem) > 2 for word in self.by_stem[stem] if self._can_be_told(words[-1], word)
        ]
        if longer and said.words[-1] == words[-1]:
            return "part", [*words[:-1], pick(self.rng, longer)]
        if self.rng.random() < 0.5 and (close := self._close_to(words[-1])):
            return "close word", [*words[:-1], *close]
        extra = pick(
            self.rng, [word for word in self.by_length[int(self.rng.integers(2, 5))] if word not in said.words]
        )
        return "half", [extra, *words] if self.rng.random() < 0.7 else [*words, extra]

    def _nearly_said(self, drawn: Sequence[tuple[Said, slice]]) -> Iterator[Trial]:
        cases = {}
        for said, span in drawn:
            if self.rng.random() < 0.6:  # The speaker stops there.
                said = replace(
                    said, words=said.words[: span.stop], pcm=said.pcm[: int(said.ends[span.stop - 1] * RATE)]
                )
            kind, words = self._nearly(said, said.words[span])
            cases[" ".join(words)] = kind, said
        engine = self._engine({"wake": list(cases)})
        for phrase, (kind, said) in cases.items():
            heard = self._hear(engine, self._staged(said.pcm, self._choose(CONDITIONS)))
            yield Trial(kind, False, next((m for e, m in [*heard] if isinstance(e, Wake) and e.phrase == phrase), None))

    def wakes(self, model: Model, grammars: int, talk_seconds: float, seed: int) -> tuple[list[Trial], float]:
        """Trials, and the hours of talk that were heard, counted once for each phrase."""
        self._start(model, seed)
        trials, hours = list[Trial](), 0.0
        for _ in range(grammars):
            usable = (
                said for said in self._draw(10 * PHRASES_IN_A_GRAMMAR) if said.corpus not in ("an4", "alphanumeric")
            )
            drawn = [(said, span) for said in usable if (span := self._wake_words(said))][:PHRASES_IN_A_GRAMMAR]
            group = {
                " ".join(said.words[span]): (said, LEAD_SECONDS + said.ends[span.stop - 1]) for said, span in drawn
            }
            engine = self._engine({"wake": list(group)})
            for phrase, (said, end) in [*group.items()] * 2:
                heard = self._hear(engine, self._staged(said.pcm, condition := self._choose(CONDITIONS)))
                hits = [m for e, m in heard if isinstance(e, Wake) and e.phrase == phrase and abs(e.end - end) < 0.3]
                trials.append(Trial("said", bool(hits), hits[0] if hits else None, said.corpus, condition))
            trials += self._nearly_said(drawn)
            noise = np.concatenate([self.surroundings.noise(self.rng, 8 * RATE) for _ in range(8)])
            trials += [Trial("noise", False, m) for _, m in self._hear(engine, (2000 * noise).astype(np.int16))]
            sounds = {phrase: f" {' '.join(self.phones(*phrase.split()))} " for phrase in group}
            seconds = 0.0
            while seconds < talk_seconds:
                item = pick(self.rng, self.talk)
                spoken = f" {' '.join(self.phones(*(w.text for w in item.words if w.text in self.model.dictionary)))} "
                seconds += len(item.pcm) / RATE
                woken = ((e.phrase, m) for e, m in self._hear(engine, item.pcm) if isinstance(e, Wake))
                trials += [Trial("talk", False, measures) for phrase, measures in woken if sounds[phrase] not in spoken]
            hours += len(group) * seconds / 3600
        return trials, hours
