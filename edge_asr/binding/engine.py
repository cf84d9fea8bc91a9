"""One C engine, with its events as Python objects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ..errors import UsageError
from ..events import Answer, Command, Event, Meaning, Reason, Rejected, Wake, Word
from .bundle import Bundle
from .core import HOST_CPU, Block, bound_feed, ffi, lib
from .slots import reader_of
from .writing import Writing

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
    steps_looked_at: int


def _seconds(samples: int) -> float:
    return float(round(samples / lib.EASR_SAMPLE_RATE, 3))


def _text(words: tuple[Word, ...]) -> str:
    return " ".join(word.text for word in words)


def _span(event: Any, place: int) -> dict[str, float]:
    return {"start": _seconds(event.words[place].start), "end": _seconds(event.words[place].end)}


class Engine:
    def __init__(
        self, bundle: Bundle, mode: Mode | None = None, skip_silence: bool = True, cpu: int = HOST_CPU
    ) -> None:
        config = ffi.new("easr_config *", lib.easr_config_default(bundle.handle))
        config.cpu, config.skip_silence = cpu & HOST_CPU, skip_silence
        if mode is not None:
            if mode not in MODES:
                raise UsageError(f"the mode must be one of {', '.join(MODES)}, not {mode!r}")
            config.mode = MODES[mode]
        if not (size := lib.easr_engine_size(bundle.handle, config)):
            raise UsageError(
                f"the mode {mode!r} needs {'wake phrases' if mode == 'wake' else 'intents'}, and there are none"
            )
        self.bundle, self._block = bundle, Block(size)
        out = ffi.new("easr_engine **")
        status = lib.easr_engine_init(out, self._block.pointer, size, bundle.handle, config)
        assert status == lib.EASR_OK
        self.handle = out[0]
        self._looking: Block | None = None
        fast_enough = bool(config.cpu)  # Without SIMD, as on ARMv6, a second look would take seconds.
        # Held here, since of two threads that open it at once, only one's copy stays in the cache.
        self._second_look = bundle.open_second_look() if fast_enough else None
        if self._second_look:
            look = self._second_look[0]
            self._looking = Block(lib.easr_second_look_size(look, bundle.handle))
            status = lib.easr_engine_use_second_look(self.handle, self._looking.pointer, self._looking.size, look)
            assert status == lib.EASR_OK
        self.last = ffi.new("easr_event *")  # The event just given, as C has it.
        feeder = ffi.new("easr_host_feeder *", (self.handle, self.last))
        self.start = bound_feed(ffi.buffer(feeder)[:])  # See feed.h.
        self.writing = Writing(bundle)
        self._slots = reader_of(bundle, partial(_span, self.last))
        self._context: int = lib.EASR_ALL_INTENTS

    def reset(self) -> None:
        lib.easr_engine_reset(self.handle)

    def cancel(self) -> None:
        lib.easr_engine_cancel(self.handle)

    def listen(self) -> None:
        lib.easr_engine_listen(self.handle)

    def ask(self) -> None:
        lib.easr_engine_ask(self.handle)

    def press(self, down: bool) -> None:
        lib.easr_engine_press(self.handle, down)

    @property
    def awake(self) -> bool:
        return bool(lib.easr_engine_awake(self.handle))

    @property
    def hears_speech(self) -> bool:
        return bool(lib.easr_engine_hears_speech(self.handle))

    def set_sensitivity(self, sensitivity: float, name: str | None) -> None:
        value = round(sensitivity * lib.EASR_ONE)
        if name is None:
            lib.easr_engine_set_sensitivity(self.handle, value)
            return
        tables = {lib.EASR_NAMES_PHRASE: self.bundle.phrases, lib.EASR_NAMES_INTENT: self.bundle.intents}
        if not (found := [(table, names.index(name)) for table, names in tables.items() if name in names]):
            raise UsageError(f"{name!r} is neither a wake phrase nor an intent")
        for table, number in found:
            lib.easr_engine_set_own_sensitivity(self.handle, table, number, value)

    @property
    def measures(self) -> list[float]:
        """What the tests weighed for the last event, in the order of a model's settings."""
        values = ffi.new("int32_t[]", lib.EASR_MEASURES)
        lib.easr_measures(ffi.addressof(self.last.evidence), values)
        return [value / lib.EASR_NAT for value in values]

    def set_context(self, name: str | None) -> None:
        names = self.bundle.contexts
        if name is not None and name not in names:
            raise UsageError(f"unknown context {name!r}; the configuration has: {', '.join(names) or 'none'}")
        self._context = lib.EASR_ALL_INTENTS if name is None else names.index(name)
        lib.easr_engine_set_context(self.handle, self._context)

    @property
    def enabled_intents(self) -> list[str]:
        intents, masks = self.bundle.intents, self.bundle.section(lib.EASR_SECTION_CONTEXTS)
        if self._context == lib.EASR_ALL_INTENTS:
            return intents
        mask = masks[self._context * len(masks) // len(self.bundle.contexts) :]
        return [name for number, name in enumerate(intents) if mask[number // 8] >> number % 8 & 1]

    def feed(self, samples: bytes | memoryview) -> Iterator[Event]:
        """Whole samples. After each event, the engine waits until the next is asked for."""
        samples = bytes(samples)
        return self.events_in(samples, self.start(samples, 0))

    def events_in(self, samples: object, found: int) -> Iterator[Event]:
        """`found` is what `start` gave for them."""
        while found:
            yield self._event()
            found = self.start(samples, found - 1)

    def flush(self) -> Iterator[Event]:
        while lib.easr_engine_flush(self.handle, self.last):
            yield self._event()

    def partial(self) -> tuple[Word, ...]:
        words = ffi.new("easr_word[]", lib.EASR_MAX_WORDS)
        return self.writing.without_secret_words(self._words(words, lib.easr_engine_partial(self.handle, words)))

    def stats(self) -> Stats:
        stats = lib.easr_engine_stats(self.handle)
        counts = (stats.steps, stats.steps_scored, stats.token_overflows, stats.history_overflows)
        memory = self._block.size + (self._looking.size if self._looking else 0)
        kernels = ffi.string(stats.kernels).decode()
        return Stats(_seconds(stats.samples), *counts, kernels, memory, stats.steps_looked_at)

    def _words(self, words: Any, count: int) -> tuple[Word, ...]:
        name = self.bundle.name
        return tuple(
            Word(name(lib.EASR_NAMES_WORD, w.word), _seconds(w.start), _seconds(w.end)) for w in words[0:count]
        )

    def _meaning(self, meaning: Any) -> Meaning:
        return Meaning(self.bundle.name(lib.EASR_NAMES_INTENT, meaning.intent), self._slots.slots(meaning))

    def _event(self) -> Event:
        event, name = self.last, self.bundle.name
        common: dict[str, Any] = {"start": _seconds(event.start), "end": _seconds(event.end), "at": _seconds(event.at)}
        common["confidence"] = event.confidence / lib.EASR_ONE
        if event.kind == lib.EASR_EVENT_WAKE:
            return Wake(phrase=name(lib.EASR_NAMES_PHRASE, event.phrase), **common)
        if event.kind == lib.EASR_EVENT_ANSWER:
            return Answer(yes=bool(event.yes), **common)
        words = self._words(event.words, event.n_words)
        if event.kind == lib.EASR_EVENT_REJECTED:
            torn = event.reason == lib.EASR_REASON_AMBIGUOUS and event.has_rival
            meanings = (self._meaning(event.meaning), self._meaning(event.rival)) if torn else ()
            text, secret = self.writing.hidden(_text(words)), self.writing.has_secrets
            return Rejected(reason=REASONS[event.reason], text=text, meanings=meanings, secret=secret, **common)
        meaning = self._meaning(event.meaning)
        sure = {
            key: slot.confidence / lib.EASR_ONE for key, slot in zip(meaning.slots, event.meaning.slots, strict=False)
        }
        written, shown = self.writing.of_command(meaning.intent, event.meaning, words)
        common |= {"text": _text(shown), "written": written, "words": shown, "secret": shown != words}
        return Command(intent=meaning.intent, slots=meaning.slots, slot_confidences=sure, **common)
