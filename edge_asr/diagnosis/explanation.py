"""Why a recording was, or was not, understood."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..binding import BATCH
from ..binding.bundle import Bundle
from ..config.grammar import Sensitivity
from ..events import Command, Event, Reason, Rejected, Wake
from ..formats.transcripts import Segment
from ..graphs.labels import WILDCARD
from ..model.frontend import RATE, STEP_SECONDS
from ..recognizer import Recognizer
from ..search.decoder import Decoder, Options
from ..search.decoding import Hypothesis
from ..search.graph import Graph
from ..toolkit.acoustics import Acoustics, FreePhones
from . import health

STEP = round(STEP_SECONDS * RATE)
RIVALS = 4
FAINT = 0.2  # Below this confidence, a wake phrase was more likely not said.
MARGIN = 0.15  # Seconds around an event's words.
POOR_FIT = 1.0  # Nats for each phone, behind free phones.


@dataclass(frozen=True)
class Explanation:
    events: list[dict[str, Any]]  # Each as `listen` prints it, with more keys.
    advice: list[str]
    scoring: list[bool]  # For each step: whether the silence detector let the network run.


class Explainer:
    def __init__(self, bundle: Bundle, sensitivity: Sensitivity, pcm: NDArray[np.int16]) -> None:
        self.bundle, self.sensitivity, self.pcm, self.acoustics = bundle, sensitivity, pcm, Acoustics(bundle)
        self.costs, self.free = self.acoustics.costs(pcm), FreePhones(self.acoustics)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(Graph.from_bundle(self.bundle), Options(beam=80, lattice_beam=30))

    def _threshold(self, name: str | None) -> float:
        default = self.bundle.default_sensitivity if self.sensitivity.default is None else self.sensitivity.default
        return round(1 - self.sensitivity.own.get(name or "", default), 3)

    def _word(self, word: Segment, found: Hypothesis, first: int) -> dict[str, Any]:
        start, end = word.start or 0, word.end or 0
        phones = self.acoustics.segments(found, "phones")
        expected = [phone.text for phone in phones if start <= (phone.start or 0) < end - 0.01]
        heard = self.free.phones(self.costs[first + round(start / STEP_SECONDS) : first + round(end / STEP_SECONDS)])
        times = {"start": round(start + first * STEP_SECONDS, 2), "end": round(end + first * STEP_SECONDS, 2)}
        score = round((word.score or 0) / max(len(expected), 1), 2)
        return {"text": word.text, **times, "score": score, "expected": " ".join(expected), "heard": " ".join(heard)}

    def _sentence(self, event: Command | Rejected) -> dict[str, Any]:
        first = max(round((event.start - MARGIN) / STEP_SECONDS), 0)
        costs = self.costs[first : round((event.end + MARGIN) / STEP_SECONDS)]
        decoding = self._decoder.decode_costs(costs)
        found = [] if decoding.partial else decoding.nbest(8, "words")
        nearest = next((one for one in found if one.text == event.text), found[0] if found else None)
        heard = " ".join(self.free.phones(costs))
        if not nearest:
            return {"heard": heard}
        others = decoding.nbest(1 + RIVALS, "meaning")
        rivals = [
            {"text": one.text, "intent": one.intent, "slots": one.slots, "behind": round(one.cost - nearest.cost, 1)}
            for one in others
            if (one.intent, one.slots) != (nearest.intent, nearest.slots)
        ]
        row = {"nearest": nearest.text, "threshold": self._threshold(nearest.intent), "heard": heard}
        return {**row, "words": [self._word(word, nearest, first) for word in nearest.words], "rivals": rivals[:RIVALS]}

    def _row(self, event: Event) -> dict[str, Any]:
        row = {"threshold": self._threshold(getattr(event, "phrase", None)), **event.to_dict()}
        if isinstance(event, Command) or (isinstance(event, Rejected) and event.reason != Reason.NO_SPEECH):
            row |= self._sentence(event)
            row["advice"] = list(_advice(row))
        return row

    def _hear(self, recognizer: Recognizer) -> tuple[list[Event], list[bool]]:
        events, scored = [], [0]
        for at in range(0, len(self.pcm), BATCH * STEP):
            events += recognizer.feed(self.pcm[at : at + BATCH * STEP])
            scored.append(recognizer.stats.steps_scored)
        return events + recognizer.flush(), np.repeat(np.diff(scored) > 0, BATCH).tolist()

    def _unwoken(self) -> Iterator[str]:
        keenest = Recognizer(self.bundle, sensitivity=Sensitivity(1, dict.fromkeys(self.bundle.phrases, 1)))
        faint = [event for event in self._hear(keenest)[0] if isinstance(event, Wake)]
        if (best := max(faint, key=lambda event: event.confidence, default=None)) and best.confidence > FAINT:
            yield (
                f"'{best.phrase}' was heard at {best.start:.2f} s with confidence {best.confidence:.2f}, below the "
                f"threshold {self._threshold(best.phrase)}; raise `sensitivity`, or pause before it"
            )
        else:
            heard = " ".join(self.free.phones(self.costs)[:40])
            phrases = ", ".join(self.bundle.phrases)
            yield f"No wake phrase ({phrases}) was heard, so no command was taken. The sounds were: {heard or 'none'}"

    def explain(self) -> Explanation:
        events, scoring = self._hear(Recognizer(self.bundle, sensitivity=self.sensitivity))
        advice: list[str] = []
        if self.bundle.phrases and not any(isinstance(event, Wake) for event in events):
            advice += self._unwoken()
            if self.bundle.intents:
                events, _ = self._hear(Recognizer(self.bundle, mode="always", sensitivity=self.sensitivity))
            if events:
                advice.append("The events are those that would have followed a wake phrase.")
        elif not events:
            advice.append("No speech was heard.")
        if len(self.pcm) >= health.FRAME and not any(isinstance(event, Command) for event in events):
            advice += [f"{found.found.capitalize()}: {found.fix}" for found in health.recording(self.pcm) if found.fix]
        return Explanation(list(map(self._row, events)), advice, scoring)


def _advice(row: dict[str, Any]) -> Iterator[str]:
    words = [word for word in row.get("words", ()) if word["text"] != WILDCARD]
    words = [word for word in words if word["heard"] not in ("", word["expected"])]
    worst = min(words, key=lambda word: word["score"] * len(word["expected"].split()), default=None)
    if row.get("reason") == Reason.AMBIGUOUS and row.get("rivals"):
        yield f"'{row['rivals'][0]['text']}' fits about as well; give the two meanings words that differ more"
    elif row.get("reason") in (Reason.NO_MATCH, Reason.TOO_LONG):
        yield (
            "It was no whole sentence, or other words came with it; add what was said as "
            "a sentence, or under `skip_words`"
        )
    elif worst and (row.get("reason") or worst["score"] < -POOR_FIT):
        word, said = worst["text"], f"[{worst['expected']}, {worst['heard']}]"
        yield f"If '{word}' was said, it is said otherwise here; add: pronunciations: {{{word}: {said}}}"
