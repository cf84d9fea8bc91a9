"""What a recogniser reports. Times are seconds from the start of the stream."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, ClassVar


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

    def to_dict(self) -> dict[str, Any]:
        """The event as `edge-asr listen` prints it."""
        fields = {key: value for key, value in asdict(self).items() if value != ()}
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
