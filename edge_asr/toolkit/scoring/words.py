"""Word errors, counted as NIST's sclite counts them when it is told that words in brackets are optional."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from ...binding.toolkit import Items, align_items
from ...errors import UsageError
from ...formats.transcripts import CLOSE, DEPTHS, NOTHING, OPEN, OR

# In a unit in which sclite's 0.001 is as exact as it is there.
SUBSTITUTION, GAP, OPTIONAL_GAP, NOTHING_GAP = (round(cost * 2**33) for cost in (4, 3, 2, 0.001))
MOST_CELLS = 50_000_000
UNCUT_CELLS = 4_000_000  # A longer text is cut in the middle of runs of words that stand once on each side.
RUN, SHORTEST_PART = 8, 200
KINDS = ("hits", "deletions", "substitutions", "insertions")
Pair = tuple[str | None, str | None]  # What was said, and what was heard.


def bare(word: str) -> str:
    """Without the brackets of an optional word."""
    return word[1:-1] if word[0] == "(" and word[-1] == ")" and len(word) > 2 else word


def _network(words: list[str]) -> tuple[list[str], list[list[int]]]:
    """The start, the words and the end; and for each, those that it may follow."""
    if OPEN not in words:
        return [NOTHING, *words, NOTHING], [[], *([n] for n in range(len(words) + 1))]
    texts, before, ends = [NOTHING], [list[int]()], [0]
    choices: list[tuple[list[int], list[int]]] = []  # What each open one follows, and where its ways so far end.
    for word in words:
        closes_way = bool(choices) and word in (OR, CLOSE)
        if word == OPEN:
            choices.append((ends, []))
        elif not closes_way or ends is choices[-1][0]:
            texts.append(NOTHING if closes_way else word)
            before.append(ends)
            ends = [len(texts) - 1]
        if closes_way:
            choices[-1][1].extend(ends)
            ends = choices[-1][0] if word == OR else choices.pop()[1]
    return [*texts, NOTHING], [*before, ends]


def _aligned(said: list[str], heard: list[str]) -> list[Pair]:
    if len(said) * len(heard) > MOST_CELLS:
        raise UsageError(
            f"{len(said)} words are too many to align with {len(heard)} so unlike them; cut them into parts"
        )
    numbers, sides = dict[str, int](), (_network(said), _network(heard))
    items = [
        Items(
            [numbers.setdefault(bare(text), len(numbers)) if text != NOTHING else nothing for text in texts],
            [NOTHING_GAP if text == NOTHING else GAP if bare(text) == text else OPTIONAL_GAP for text in texts],
            before,
        )
        for nothing, (texts, before) in enumerate(sides, 2**31)  # It is like no word, not even itself.
    ]
    left, right = ([None if text == NOTHING else text for text in texts] for texts, _ in sides)
    return [(left[a], right[b]) for a, b in align_items(items[0], items[1], SUBSTITUTION) if left[a] or right[b]]


def _single_runs(words: list[str]) -> dict[tuple[str, ...], int]:
    """The middle of each run that stands only once, outside any choice."""
    runs = list(zip(*(words[n:] for n in range(RUN)), strict=False))
    counts, depths = Counter(runs), list(accumulate(DEPTHS.get(word, 0) for word in words))
    return {run: at for at, run in enumerate(runs, RUN // 2) if counts[run] == 1 and not depths[at - 1]}


def _cuts(said: list[str], heard: list[str]) -> Iterator[tuple[int, int]]:
    """From the longest chain of shared runs that are in one order on both sides."""
    theirs, chain_ends, shared = _single_runs(heard), list[int](), []
    for cut in ((at, theirs[run]) for run, at in _single_runs(said).items() if run in theirs):
        length = bisect_left(chain_ends, cut[1])
        chain_ends[length : length + 1] = [cut[1]]
        shared.append((length, cut))
    wanted, last = len(chain_ends) - 1, len(said)
    for length, cut in reversed(shared):
        if length == wanted:
            wanted -= 1
            if last - cut[0] >= SHORTEST_PART:
                last = cut[0]
                yield cut


def align_words(said: list[str], heard: list[str]) -> list[Pair]:
    if len(said) * len(heard) <= UNCUT_CELLS:
        return _aligned(said, heard)
    cuts = [(0, 0), *sorted(_cuts(said, heard)), (len(said), len(heard))]
    return [pair for (a, b), (c, d) in pairwise(cuts) for pair in _aligned(said[a:c], heard[b:d])]


def kind_of(pair: Pair) -> str:
    said, heard = pair
    if said and heard:
        return "hits" if bare(said) == bare(heard) else "substitutions"
    return "hits" if bare(word := said or heard or "") != word else "deletions" if said else "insertions"


@dataclass(frozen=True)
class Scored:
    name: str
    speaker: str
    pairs: list[Pair]

    @cached_property
    def errors(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair[0] != pair[1] and kind_of(pair) != "hits"]


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def figures(utterances: list[Scored]) -> dict[str, Any]:
    kinds = Counter(kind_of(pair) for utterance in utterances for pair in utterance.errors)
    errors = kinds.total()
    kinds["hits"] = sum(len(utterance.pairs) for utterance in utterances) - errors
    words, right = kinds.total() - kinds["insertions"], sum(not utterance.errors for utterance in utterances)
    return {
        "sentences": len(utterances),
        "sentences_right": right,
        "sentences_correct": percent(right, len(utterances)),
        "words": words,
        **{kind: kinds[kind] for kind in KINDS},
        "correct": percent(kinds["hits"], words),
        "accuracy": percent(kinds["hits"] - kinds["insertions"], words),
        "wer": percent(errors, words),
    }
