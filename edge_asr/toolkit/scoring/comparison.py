"""Two sets of transcripts, paired by name, channel and time, and compared."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from ...errors import UsageError
from ...formats.transcripts import CLOSE, NOTHING, OPEN, OR, SENTENCE_MARKS, Segment, Turn, name_key, units
from .words import Pair, Scored, align_words, bare, figures

PUNCTUATION = '.,;:!?"…¿¡“”„«»'  # Not - and ', which mark cut words.
NOT_SCORED = re.compile("ignore_?time_?segment_?in_?scoring", re.IGNORECASE)
PART_WORDS = 50
Item = TypeVar("Item")
Span = tuple[float, float] | None


@dataclass(frozen=True)
class Rules:
    equivalent: dict[str, str] = field(default_factory=dict)  # Each label, and the one that stands for it.
    ignored: frozenset[str] = frozenset()
    case_sensitive: bool = False
    verbatim: bool = False

    def folded(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        if not self.verbatim:  # After a semicolon, NIST's files have a word's tags.
            text = re.split(r"(?<!\\);", text)[0].strip(PUNCTUATION).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
            text = "" if text.lower() in SENTENCE_MARKS or not text.strip("-\N{EN DASH}\N{EM DASH}") else text
        return text if self.case_sensitive else text.casefold()

    def apply(self, turns: list[Turn]) -> list[Turn]:
        equivalent = {self.folded(label): self.folded(head) for label, head in self.equivalent.items()}
        ignored = set(map(self.folded, self.ignored))

        @cache
        def cleaned(text: str) -> str:
            if text in (OPEN, OR, CLOSE, NOTHING):
                return text
            word = (text := self.folded(text)) and bare(text)
            head = equivalent.get(word, word)
            if not word or {word, head, text} & ignored or head in (OPEN, CLOSE):
                return ""
            return head if word == text else f"({head})"

        def words(turn: Turn) -> list[Segment]:
            named = ((word, cleaned(word.text)) for word in turn.words)
            return [word if text == word.text else Segment(text, *word[1:]) for word, text in named if text]

        return [Turn(turn.name, words(turn), *turn[2:]) for turn in turns]


class Recording(NamedTuple):
    """One channel of it, where they are told apart."""

    name: str
    said: list[Turn]
    heard: list[list[Segment]]  # The alternatives, the best first.


def _grouped(items: Iterable[Item], key: str) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[getattr(item, key)].append(item)
    return groups


def _joined(turns: list[Turn]) -> list[Segment]:
    if len(turns) == 1:
        return turns[0].words
    return list(chain(*sorted((unit for turn in turns for unit in units(turn.words)), key=_middle)))


def _channels(name: str, said: list[Turn], heard: list[Turn]) -> Iterator[Recording]:
    if len(said) > 1 and not said[0].channel:
        raise UsageError(f"the reference for '{name}' is given twice")
    ours, theirs = _grouped(said, "channel"), _grouped(heard, "channel")
    if "" in theirs:
        yield Recording(name, said, [turn.words for turn in heard])
    elif "" in ours or len(ours) == len(theirs) == 1:
        yield Recording(name, said, [_joined(heard)] * bool(heard))
    else:
        for channel in theirs.keys() - ours.keys():
            raise UsageError(f"there is a result for channel {channel} of '{name}', and no reference")
        for channel, turns in ours.items():
            own = f"{name}-{channel}" if len(ours) > 1 else name
            yield Recording(own, turns, [_joined(theirs[channel])] if channel in theirs else [])


def paired(references: list[Turn], results: list[Turn]) -> list[Recording]:
    """Kaldi numbers alternatives as name-1, name-2 and so on."""
    if not references:
        raise UsageError("the reference has no transcripts")
    said, heard = _grouped(references, "name"), defaultdict(list)
    keys = {name_key(name): name for name in said}
    for turn in results:
        key = name_key(turn.name)
        known = turn.name if turn.name in said else keys.get(key) or keys.get(re.sub(r"-\d+$", "", key))
        if not known:
            raise UsageError(f"there is a result for '{turn.name}', and no reference")
        heard[known].append(turn)
    return [recording for name, turns in said.items() for recording in _channels(name, turns, heard[name])]


def _middle(unit: list[Segment]) -> float:
    return max(((word.start + (word.end or 0)) / 2 for word in unit if word.start is not None), default=0)


def _texts(words: list[Segment]) -> list[str]:
    return [word.text for word in words]


def _last_shared_pause(spans: list[list[Span]], firsts: list[int], size: int) -> list[int] | None:
    """The first word of each side after it. The words before it must overlap too."""
    ends = [min(first + size, len(side) - 2) for side, first in zip(spans, firsts, strict=True)]
    while ends[0] > firsts[0] and ends[1] > firsts[1]:
        (said, next_said), (heard, next_heard) = (side[end : end + 2] for side, end in zip(spans, ends, strict=True))
        if said and heard and next_said and next_heard:
            together = max(said[0], heard[0]) <= min(said[1], heard[1])
            if together and max(said[1], heard[1]) <= min(next_said[0], next_heard[0]):
                return [end + 1 for end in ends]
        ends[0 if not said or (heard and said[0] > heard[0]) else 1] -= 1
    return None


def _spans(words: list[Segment]) -> list[Span]:
    """A choice has no times, so that it is never parted. One more follows the last word."""
    timed = ((word, len(unit) == 1 and word.start is not None) for unit in units(words) for word in unit)
    return [*((word.start or 0, word.end or 0) if alone else None for word, alone in timed), (math.inf, math.inf)]


def _timed_alignment(said: list[Segment], heard: list[Segment]) -> list[Pair]:
    """In parts that end where both pause, as sclite does, so that a word is not matched with one a minute away."""
    sides, spans = (said, heard), [_spans(said), _spans(heard)]
    firsts, lengths, size, pairs = [0, 0], [len(said), len(heard)], PART_WORDS, []
    while firsts != lengths:
        whole = all(length - first <= size for length, first in zip(lengths, firsts, strict=True))
        if ends := lengths if whole else _last_shared_pause(spans, firsts, size):
            pairs += align_words(*(_texts(side[a:b]) for side, a, b in zip(sides, firsts, ends, strict=True)))
        firsts, size = (ends, PART_WORDS) if ends else (firsts, 2 * size)
    return pairs


def _scored_turns(recording: Recording, counts: dict[str, int]) -> Iterator[Scored]:
    """A word belongs to the first turn that ends after its middle. Turns are numbered by speaker."""
    heard = units(recording.heard[0] if recording.heard else [])[::-1]
    if len(recording.said) > 1 and heard and not any(map(_middle, heard)):
        raise UsageError(f"the result for '{recording.name}' has no times, which an STM reference needs; use CTM")
    for turn in recording.said:
        words = []
        while heard and (turn is recording.said[-1] or _middle(heard[-1]) < turn.end):
            words += heard.pop()
        if not any(NOT_SCORED.fullmatch(word.text) for word in turn.words):
            name, counts[turn.speaker] = f"{turn.speaker}-{counts[turn.speaker]:03}", counts[turn.speaker] + 1
            yield Scored(name, turn.speaker, align_words(_texts(turn.words), _texts(words)))


def compare(recordings: list[Recording], best_of: int, speakers: dict[str, str]) -> Iterator[Scored]:
    """A reference with no result counts as all deleted. A speaker is the part of a name before - or _, if not given."""
    counts = defaultdict[str, int](int)
    for recording in recordings:
        name, turns, heard = recording
        if turns[0].speaker:
            yield from _scored_turns(recording, counts)
            continue
        said, speaker = _joined(turns), speakers.get(name) or re.split("[-_]", name)[0]
        tried = (
            _timed_alignment(said, words) if turns[0].channel else align_words(_texts(said), _texts(words))
            for words in heard[:best_of] or [[]]
        )
        yield min((Scored(name, speaker, pairs) for pairs in tried), key=lambda scored: len(scored.errors))


def report(scored: list[Scored], part: str) -> Any:
    """`part` is "alignments", "confusions", "files" or "speakers"."""
    if part == "alignments":
        return {utterance.name: utterance.pairs for utterance in scored}
    if part == "confusions":
        confusions = Counter(pair for utterance in scored for pair in utterance.errors).most_common()
        return [{"said": said, "heard": heard, "count": count} for (said, heard), count in confusions]
    return {name: figures(own) for name, own in _grouped(scored, "name" if part == "files" else "speaker").items()}
