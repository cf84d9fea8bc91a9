"""What a recogniser reports. Times are seconds from the start of the stream."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, ClassVar

HIDDEN = "***"

# An event as the daemon passes it round. It has its secrets, so all but actions get it through `without_secrets`.
Message = dict[str, Any]


class Secret(str):
    """The value of a list with `secret: true`. It is ordinary text, except to `repr` and `to_dict`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(HIDDEN)


def changed_where(value: Any, wanted: Callable[[Any], bool], change: Callable[[Any], Any]) -> Any:
    """A copy, in which each `wanted` part is changed, at any depth of tables and lists."""
    if wanted(value):
        return change(value)
    if isinstance(value, dict):
        return {key: changed_where(inner, wanted, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(changed_where(inner, wanted, change) for inner in value)
    return value


def without_secrets(value: Any) -> Any:
    return changed_where(value, lambda part: isinstance(part, Secret), lambda _: HIDDEN)


def later(times: dict[str, Any], seconds: float) -> dict[str, Any]:
    """An event, a word or a wildcard's span, in a stream that began this much earlier."""
    return times | {key: round(times[key] + seconds, 3) for key in ("start", "end", "at") if key in times}


class Reason(StrEnum):
    NO_SPEECH = "no_speech"
    NO_MATCH = "no_match"
    LOW_CONFIDENCE = "low_confidence"
    AMBIGUOUS = "ambiguous"
    TOO_LONG = "too_long"


@dataclass(frozen=True)
class Word:
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Meaning:
    intent: str
    slots: dict[str, Any]

    def __str__(self) -> str:
        values = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.slots.items())
        return " ".join([self.intent, *values]).strip()


@dataclass(frozen=True)
class Alternative:
    intent: str
    slots: dict[str, Any]
    text: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class _Event:
    kind: ClassVar[str]
    start: float
    end: float
    at: float
    """How much audio had been consumed when the event came out."""
    confidence: float
    secret: bool = False
    """A secret may have been said, so the audio must not be kept or sent on."""

    def to_dict(self, *, secrets: bool = False) -> dict[str, Any]:
        """The event as JSON has it. A secret slot is `***`, unless `secrets` are asked for."""
        fields = {key: value for key, value in asdict(self).items() if value != () and key != "secret"}
        fields = fields if secrets else without_secrets(fields)
        last: list[str] = ["start", "end", "at", "confidence", "words", "alternatives"]
        keys = [key for key in fields if key not in last] + [key for key in last if key in fields]
        return {"event": self.kind, **{key: fields[key] for key in keys}}


@dataclass(frozen=True, kw_only=True)
class Wake(_Event):
    kind: ClassVar[str] = "wake"
    phrase: str


@dataclass(frozen=True, kw_only=True)
class Command(_Event):
    kind: ClassVar[str] = "command"
    intent: str
    slots: dict[str, Any]
    slot_confidences: dict[str, float]
    text: str
    written: str = ""
    """The text with its names as they were typed, and its numbers as digits."""
    words: tuple[Word, ...]
    alternatives: tuple[Alternative, ...] = ()
    """If `nbest` was asked for: this meaning, and the next best."""


@dataclass(frozen=True, kw_only=True)
class Rejected(_Event):
    kind: ClassVar[str] = "rejected"
    reason: Reason
    text: str
    """The nearest words, which may be far from what was said."""
    meanings: tuple[Meaning, ...] = ()
    """If it is ambiguous, the two that it could be."""
    alternatives: tuple[Alternative, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Answer(_Event):
    """Only after `Recognizer.ask`."""

    kind: ClassVar[str] = "answer"
    yes: bool


Event = Wake | Command | Rejected | Answer
