"""One C engine, with its events as Python objects."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import BundleError
from ..events import Answer, Command, Event, Meaning, Reason, Rejected, Wake, Word
from .bundle import Bundle
from .core import HOST_CPU, ffi, lib
from .memory import Block

Mode = Literal["wake", "always", "push-to-talk"]
MODES = {"wake": lib.EASR_MODE_WAKE, "always": lib.EASR_MODE_ALWAYS, "push-to-talk": lib.EASR_MODE_PUSH_TO_TALK}
REASONS = {getattr(lib, f"EASR_REASON_{reason.name}"): reason for reason in Reason}


@dataclass(frozen=True)
class Stats:
    seconds: float
    steps: int
    steps_scored: int
    token_overflows: int
    history_overflows: int
    kernels: str
    memory_bytes: int


def _seconds(samples: int) -> float:
    return float(round(samples / lib.EASR_SAMPLE_RATE, 3))


class Engine:
    def __init__(
        self, bundle: Bundle, mode: Mode | None = None, skip_silence: bool = True, cpu: int = HOST_CPU
    ) -> None:
        config = ffi.new("easr_config *", lib.easr_config_default(bundle.handle))
        config.cpu, config.skip_silence = cpu & HOST_CPU, skip_silence
        if mode is not None:
            if mode not in MODES:
                raise ValueError(f"the mode must be one of {', '.join(MODES)}, not {mode!r}")
            config.mode = MODES[mode]
        if not (size := lib.easr_engine_size(bundle.handle, config)):
            raise ValueError(
                f"the mode {mode!r} needs {'wake phrases' if mode == 'wake' else 'intents'}, and there are none"
            )
        self.bundle, self._block = bundle, Block(size)
        out = ffi.new("easr_engine **")
        status = lib.easr_engine_init(out, self._block.pointer, size, bundle.handle, config)
        assert status == lib.EASR_OK
        self.handle = out[0]
        self.last = ffi.new("easr_event *")  # The event just given, as C has it.

    def feed(self, samples: memoryview) -> Iterator[Event]:
        with ffi.from_buffer("int16_t[]", samples) as pcm:
            taken = 0
            while taken < len(pcm):
                taken += lib.easr_engine_feed(self.handle, pcm + taken, len(pcm) - taken, self.last)
                if self.last.kind != lib.EASR_EVENT_NONE:
                    yield self._event()

    def flush(self) -> Iterator[Event]:
        while lib.easr_engine_flush(self.handle, self.last):
            yield self._event()

    def partial(self) -> tuple[Word, ...]:
        words = ffi.new("easr_word[]", lib.EASR_MAX_WORDS)
        return self._words(words, lib.easr_engine_partial(self.handle, words))

    def stats(self) -> Stats:
        stats = lib.easr_engine_stats(self.handle)
        counts = (stats.steps, stats.steps_scored, stats.token_overflows, stats.history_overflows)
        return Stats(_seconds(stats.samples), *counts, ffi.string(stats.kernels).decode(), self._block.size)

    def _words(self, words: Any, count: int) -> tuple[Word, ...]:
        name = self.bundle.name
        return tuple(
            Word(name(lib.EASR_NAMES_WORD, w.word), _seconds(w.start), _seconds(w.end)) for w in words[0:count]
        )

    def _value(self, slot: Any) -> Any:
        if slot.value == lib.EASR_VALUE_NUMBER:
            return slot.thousandths / 1000 if slot.thousandths % 1000 else slot.thousandths // 1000
        try:
            return json.loads(self.bundle.name(lib.EASR_NAMES_VALUE, slot.value))
        except ValueError:
            raise BundleError("a slot's value in the bundle is damaged; compile it again") from None

    def _meaning(self, meaning: Any) -> Meaning:
        name = self.bundle.name
        slots = {name(lib.EASR_NAMES_SLOT, slot.slot): self._value(slot) for slot in meaning.slots[0 : meaning.n_slots]}
        return Meaning(name(lib.EASR_NAMES_INTENT, meaning.intent), slots)

    def _event(self) -> Event:
        event, name = self.last, self.bundle.name
        common = {"start": _seconds(event.start), "end": _seconds(event.end), "at": _seconds(event.at)}
        common["confidence"] = event.confidence / lib.EASR_ONE
        if event.kind == lib.EASR_EVENT_WAKE:
            return Wake(phrase=name(lib.EASR_NAMES_PHRASE, event.phrase), **common)
        if event.kind == lib.EASR_EVENT_ANSWER:
            return Answer(yes=bool(event.yes), **common)
        words = self._words(event.words, event.n_words)
        text = " ".join(word.text for word in words)
        if event.kind == lib.EASR_EVENT_REJECTED:
            torn = event.reason == lib.EASR_REASON_AMBIGUOUS and event.has_rival
            meanings = (self._meaning(event.meaning), self._meaning(event.rival)) if torn else ()
            return Rejected(reason=REASONS[event.reason], text=text, meanings=meanings, **common)
        meaning = self._meaning(event.meaning)
        sure = {
            key: slot.confidence / lib.EASR_ONE for key, slot in zip(meaning.slots, event.meaning.slots, strict=False)
        }
        return Command(
            intent=meaning.intent, slots=meaning.slots, slot_confidences=sure, text=text, words=words, **common
        )
