"""What is listened for when: contexts, confirmation, follow-up, mute, and sound that must not be obeyed.

All times are the stream's own, so the rules are the same for a microphone and for audio played at any speed.
docs/daemon.md has a diagram of the states.
"""

import math
from collections.abc import Collection, Iterable
from typing import Protocol

from ..binding.bundle import Bundle
from ..errors import UsageError
from ..events import Message
from ..recognizer import Recognizer
from .settings import Settings
from .stream import KEPT_SECONDS, Stream

CONFIRM_SECONDS = 8
TAIL_SECONDS = 0.3  # Speech this soon after lost or played sound may be its tail.
CHIME_DELAY = 0.3  # By now a command in the same breath has shown itself, and then there is no chime.
CHIME_SECONDS = 0.9  # By now a chime has come back through the microphone.
LEAD_IN_SECONDS = 0.5


class Audience(Protocol):
    def report(self, message: Message) -> None: ...
    def chime(self, name: str) -> None: ...
    def needs_yes(self, command: Message) -> bool: ...
    def is_own_speech(self, wake: Message) -> bool: ...
    def utterance(self, message: Message, start: float, announced: bool) -> bool:
        """Says whether it was handed on, so that there is no refusal to sound."""


class Dialogue:
    def __init__(self, bundle: Bundle, settings: Settings, audience: Audience) -> None:
        self.bundle, self.settings, self._audience = bundle, settings, audience
        self.stream = Stream(Recognizer(bundle, mode=settings.mode, sensitivity=settings.sensitivity))
        self.muted = False
        self.question: Message | None = None  # A command that waits for a yes.
        self.wake_phrases: Collection[str] | None = None  # Those that count, if not all do.
        self._next: tuple[Bundle, Settings] | None = None
        self._next_by = math.inf
        self._announced_at: float | None = None  # When a wake phrase or a client opened the command under way.
        self._window_until = 0.0  # Of a question or a follow-up; 0 if there is none.
        self._chime_at = math.inf
        self._chimed_at = -math.inf
        self._speaking_until = 0.0  # 0 if no client is speaking.
        self._deaf_until = -1.0
        self._holds = 0
        self._held_until = -1.0
        self.set_context(None)

    @property
    def state(self) -> str:
        if self.muted or self._speaking_until or self.question:
            return "muted" if self.muted else "speaking" if self._speaking_until else "confirming"
        return "listening" if self.stream.recognizer.awake else "asleep"

    @property
    def has_the_floor(self) -> bool:
        """Whether a person is, or may be about to be, speaking to the device."""
        announced = self._announced_at is not None and not self._holds
        return announced and (self.stream.recognizer.hears_speech or self._chime_at < math.inf)

    @property
    def _is_deaf(self) -> bool:
        """To commands."""
        return bool(self._speaking_until) or self._held_until == math.inf

    def feed(self, block: bytes) -> None:
        self._handle(self.stream.feed(bytes(len(block)) if self.muted else block))
        self._keep_time()

    def flush(self) -> None:
        self._handle(self.stream.flush())
        self._close_window("no_answer")

    def gap(self) -> None:
        """An utterance with lost audio in it is dropped: both the part before, and the part after."""
        self._close_window("interrupted")
        self._drop_utterance()
        self._keep_time()

    def set_context(self, name: str | None) -> None:
        """None is the default context."""
        chosen = self.settings.default_context if name is None else name
        self.stream.recognizer.set_context(chosen)
        self.context, self._active_at = chosen, self.stream.now

    def mute(self, muted: bool) -> None:
        if muted != self.muted:
            self.muted = muted
            self.gap()

    def speaking(self, seconds: float) -> None:
        """A client is playing sound for this long. With 0, it has stopped."""
        if seconds or self._speaking_until:
            self._speaking_until = self.stream.now + max(seconds, 1e-3)
            self._drop_utterance()

    def hold(self) -> None:
        """Only wake phrases count until `resume`: the daemon is playing sound, or the audio is for someone else."""
        self._holds, self._held_until = self._holds + 1, math.inf

    def resume(self) -> None:
        self._holds -= 1
        if not self._holds and self._held_until == math.inf:
            self._held_until = self.stream.now + TAIL_SECONDS
            if self._announced_at is not None and not self.question:
                self._announced_at = self.stream.now
                self.stream.recognizer.listen()
            self._reopen_window()

    def listen(self, *, held: bool = False) -> None:
        """Push-to-talk. A person who presses the button means it, even while sound is playing."""
        if self.muted:
            raise UsageError("the microphone is muted")
        self._speaking_until, self._deaf_until = 0, -1
        self._announce(self.stream.now)
        if self.question:
            self._open_window(CONFIRM_SECONDS)
        else:
            self._window_until = 0
        if held:
            self.stream.recognizer.press()
        elif not self.question:
            self.stream.recognizer.listen()

    def cancel(self) -> None:
        self._close_window("declined")
        self._end_utterance()
        self._keep_time()

    def replace(self, bundle: Bundle, settings: Settings) -> None:
        """Takes effect as soon as no command is under way, and at the latest when the longest would be over."""
        self._next, self._next_by = (bundle, settings), min(self._next_by, self.stream.now + KEPT_SECONDS)
        self._keep_time()

    def partial(self) -> tuple[str, ...]:
        return () if self._is_deaf else tuple(word.text for word in self.stream.recognizer.partial)

    def _chime(self, name: str) -> None:
        if name in self.settings.chimes:
            self._chimed_at = self.stream.now
            self._audience.chime(name)

    def _is_only_the_chime(self, message: Message) -> bool:
        within: bool = self._chimed_at - 0.1 <= message["start"] <= message["end"] <= self._chimed_at + CHIME_SECONDS
        return within and message.get("reason") not in (None, "no_speech")

    def _announce(self, at: float) -> None:
        self._announced_at, self._active_at, self._held_until = at, self.stream.now, -1
        self._chime_at = self.stream.now + (CHIME_DELAY if self.bundle.intents else 0)

    def _forget_announcement(self) -> None:
        self._announced_at, self._chime_at = None, math.inf

    def _end_utterance(self) -> None:
        self.stream.cancel()
        self._forget_announcement()

    def _drop_utterance(self) -> None:
        self._end_utterance()
        self._deaf_until = self.stream.now + TAIL_SECONDS

    def _open_window(self, seconds: float) -> None:
        self._window_until = self.stream.now + seconds
        (self.stream.recognizer.ask if self.question else self.stream.recognizer.listen)()

    def _reopen_window(self) -> None:
        """The time to answer starts when the sound is over."""
        self._active_at = self.stream.now
        if self._window_until:
            self._open_window(CONFIRM_SECONDS if self.question else self.settings.follow_up)

    def _continue_window(self) -> None:
        if self._window_until > self.stream.now:
            self._open_window(self._window_until - self.stream.now)
        else:
            self._close_window("no_answer")

    def _close_window(self, reason: str) -> None:
        question, self.question, self._window_until = self.question, None, 0
        if question:
            self._audience.report({**question, "event": "cancelled", "reason": reason, "at": round(self.stream.now, 3)})
            self._chime("refusal")

    def _handle(self, messages: Iterable[Message]) -> None:
        for message in messages:
            kind = message["event"]
            if self._speaking_until or self.muted or (kind != "wake" and self._held_until == math.inf):
                continue
            if self._is_only_the_chime(message):
                if self._window_until:
                    self._continue_window()
                elif self._announced_at is not None:
                    self.stream.recognizer.listen()
            elif not self._counts(message):
                if kind == "wake":
                    self.stream.cancel()
                self._forget_announcement()
                if self._held_until < math.inf:
                    self._continue_window()
            elif kind == "wake":
                self._woken(message)
            elif kind == "answer":
                self._answered(message)
            else:
                self._heard(message)

    def _counts(self, message: Message) -> bool:
        if message["start"] < self._deaf_until:
            return False
        if message["event"] == "wake":
            enabled = self.wake_phrases is None or message["phrase"] in self.wake_phrases
            return enabled and not self._audience.is_own_speech(message)
        if message.get("reason") == "no_speech":
            return not self._window_until
        return bool(message["start"] >= self._held_until)

    def _woken(self, message: Message) -> None:
        self._close_window("interrupted")
        self._announce(message["end"])
        self._audience.report(message)

    def _answered(self, message: Message) -> None:
        self._forget_announcement()
        if self.question and message["yes"]:
            question, self.question = self.question, None
            self._obey({**question, "confirmed": True, "at": message["at"]})
        else:
            self._close_window("declined")

    def _heard(self, message: Message) -> None:
        announced_at, handed_on = self._announced_at, False
        self._forget_announcement()
        if message.get("reason") != "no_speech":
            start = max(message["start"] - LEAD_IN_SECONDS, 0) if announced_at is None else announced_at
            handed_on = self._audience.utterance(message, start, announced_at is not None and not self.question)
        if message["event"] == "rejected":
            self._audience.report(message)
            if (announced_at is not None or self.question) and not handed_on:  # Other talk in the room gets no chime.
                self._chime("refusal")
            self._continue_window()
        elif self._audience.needs_yes(message):
            self._close_window("interrupted")
            self.question, self._active_at = message, self.stream.now
            self._open_window(CONFIRM_SECONDS)
            self._audience.report({**message, "event": "confirm"})
            self._chime("wake")
        else:
            self._obey(message)

    def _obey(self, command: Message) -> None:
        action = self.settings.actions.get(command["intent"])
        self._close_window("interrupted")
        self._active_at = self.stream.now
        if action and action.context:
            self.set_context(action.context)
        if self.settings.follow_up:
            self._open_window(self.settings.follow_up)
        self._audience.report(command)
        self._chime("success")

    def _keep_time(self) -> None:
        now, settings = self.stream.now, self.settings
        if 0 < self._speaking_until <= now:
            self._speaking_until = 0
            self._drop_utterance()
            self._reopen_window()
        if hearing := not self._is_deaf and self.stream.recognizer.hears_speech:
            self._chime_at = math.inf
        elif not self._is_deaf:
            self._keep_time_in_silence()
        if not (hearing or self._announced_at is not None or self.question):
            idle = not self._is_deaf and 0 < settings.context_timeout <= now - self._active_at
            if idle and self.context != settings.default_context:
                self.set_context(None)
            self._exchange()
        elif now >= self._next_by:
            self._close_window("interrupted")
            self._drop_utterance()
            self._exchange()

    def _keep_time_in_silence(self) -> None:
        if self.stream.now >= self._chime_at:
            self._chime_at = math.inf
            self._chime("wake")
        if not self.bundle.intents:
            self._announced_at = None
        if 0 < self._window_until <= self.stream.now:
            self._close_window("no_answer")
            self._end_utterance()

    def _exchange(self) -> None:
        if not self._next:
            return
        bundle, settings = self._next
        chosen = self.context in bundle.contexts and self.context != self.settings.default_context
        self.context = self.context if chosen else settings.default_context
        self.bundle, self.settings, self._next, self._next_by = bundle, settings, None, math.inf
        recognizer = Recognizer(bundle, mode=settings.mode, sensitivity=settings.sensitivity)
        recognizer.set_context(self.context)
        if self._window_until:
            recognizer.listen()
        self._handle(self.stream.exchange(recognizer))
