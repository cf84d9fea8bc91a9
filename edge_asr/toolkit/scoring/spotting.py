"""NIST's figure of merit for word spotting: the share that is found, averaged over 1 to 10 false alarms an hour."""

import math
from bisect import bisect_left, insort
from collections import defaultdict
from typing import Any

from ...errors import UsageError
from ...formats.transcripts import Segment, spoken
from .comparison import Recording


def _timed(name: str, word: Segment) -> tuple[float, float]:
    if word.start is None or word.end is None:
        raise UsageError(f"'{word.text}' in '{name}' has no times, which word spotting needs; use MLF or CTM")
    return word.start, word.end


def figure_of_merit(hits: list[bool], occurrences: int, hours: float) -> float:
    """`hits` is for each spot, the best first."""
    before_alarms, found = [], 0
    for hit in hits:
        found += hit
        before_alarms += [] if hit else [found]
    whole = max(math.ceil(10 * hours - 0.5), 0)
    *first, last = (before_alarms + [found] * (whole + 1))[: whole + 1]
    return 100 * (sum(first) + (10 * hours - whole) * last) / (10 * hours * occurrences)


def spotting(recordings: list[Recording], keywords: list[str], hours: float | None) -> dict[str, Any]:
    """A spot is a hit if it covers the middle of the same word in the reference, and no better spot has."""
    middles: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    references = {one.name: [word for turn in one.said for word in spoken(turn.words)] for one in recordings}
    for name, words in references.items():
        for word in words:
            insort(middles[word.text][name], sum(_timed(name, word)) / 2)
    hours = hours or sum(words[-1].end or 0 for words in references.values() if words) / 3600
    if not hours:
        raise UsageError("the references have no length; give it with --hours")
    spots = [(one.name, word) for one in recordings if one.heard for word in spoken(one.heard[0])]
    spots.sort(key=lambda spot: -(spot[1].score or 0))
    table, by_text, total, weighed = {}, defaultdict(list), 0, 0.0
    for name, word in spots:
        by_text[word.text].append((name, _timed(name, word)))
    for keyword in keywords or sorted(by_text):
        occurrences, hits = sum(map(len, middles[keyword].values())), []
        for name, (start, end) in by_text[keyword]:
            waiting = middles[keyword][name]
            hits.append((at := bisect_left(waiting, start)) < len(waiting) and waiting[at] <= end)
            del waiting[at : at + hits[-1]]
        merit = round(figure_of_merit(hits, occurrences, hours), 2) if occurrences else None
        counts = {"hits": sum(hits), "false_alarms": hits.count(False), "occurrences": occurrences}
        table[keyword] = {**counts, "merit": merit}
        total, weighed = total + occurrences, weighed + occurrences * (merit or 0)
    return {"merit": round(weighed / total, 2) if total else None, "hours": round(hours, 4), "keywords": table}
