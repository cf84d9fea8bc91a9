"""What is listened for when: contexts, confirmation, follow-up, mute, and sound that must not be obeyed.

All times are the stream's own, so the rules are the same for a microphone and for audio played at any speed.
"""

import math
from collections.abc import Iterable
from typing import Any, Protocol

from ..binding.bundle import Bundle
from ..recognizer import Recognizer
from .actions.placeholders import Message
from .ear import Ear
from .settings import Settings

CONFIRM_SECONDS = 8
RINGING_SECONDS = 0.3  # Speech this soon after lost or announced sound may be its tail.
CHIME_DELAY = 0.3  # By now a command in the same breath has shown itself, and then there is no chime.
LEAD_IN_SECONDS = 0.5


class Audience(Protocol):
    def report(self, message: Message) -> None: ...
    def chime(self, name: str) -> None: ...
    def utterance(self, message: Message, wav: bytes, announced: bool) -> None: ...


class Dialogue:
    def __init__(self, bundle: Bundle, settings: Settings, audience: Audience) -> None:
        self._bundle, self.settings, self._audience = bundle, settings, audience
        self.ear = Ear(Recognizer(bundle, mode=settings.mode, sensitivity=settings.sensitivity))
        self.muted = False
        self.question: Message | None = None  # A command that waits for a yes.
        self._next: tuple[Bundle, Settings] | None = None
        self._announced_at: float | None = None  # When a wake phrase or a client opened the command under way.
        self._window_until = 0.0  # Of a question or a follow-up; 0 if there is none.
        self._chime_at = math.inf
        self._speaking_until = 0.0  # 0 if no client is speaking.
        self._deaf_until = -1.0
        self.set_context(None)

    @property
    def state(self) -> str:
        if self.muted or self._speaking_until or self.question:
            return "muted" if self.muted else "speaking" if self._speaking_until else "confirming"
        return "listening" if self.ear.recognizer.awake else "asleep"

    def feed(self, block: bytes) -> None:
        self._handle(self.ear.feed(bytes(len(block)) if self.muted else block))
        self._keep_time()

    def flush(self) -> None:
        self._handle(self.ear.flush())
        self._close_window("no_answer")

    def gap(self) -> None:
        """An utterance with lost audio in it is dropped: both the part before, and the part after."""
        self._close_window("interrupted")
        self._drop_utterance()

    def set_context(self, name: str | None) -> None:
        """None is the default context."""
        chosen = self.settings.default_context if name is None else name
        self.ear.recognizer.set_context(chosen)
        self.context, self._active_at = chosen, self.ear.now

    def mute(self, muted: bool) -> None:
        if muted != self.muted:
            self.muted = muted
            self.gap()

    def speaking(self, seconds: float) -> None:
        """A client is playing sound for this long. With 0, it has stopped."""
        if seconds or self._speaking_until:
            self._speaking_until = self.ear.now + max(seconds, 1e-3)
            self._drop_utterance()

    def listen(self, *, held: bool = False) -> None:
        """Push-to-talk. A person who presses the button means it, even while a client is speaking."""
        if self.muted:
            raise ValueError("the microphone is muted")
        self._speaking_until, self._deaf_until, self._announced_at = 0, -1, self.ear.now
        self._chime_at = self.ear.now + CHIME_DELAY
        if self.question:
            self._open_window(CONFIRM_SECONDS)
        else:
            self._window_until = 0
        if held:
            self.ear.recognizer.press()
        elif not self.question:
            self.ear.recognizer.listen()

    def cancel(self) -> None:
        self._close_window("declined")
        self.ear.cancel()
        self._announced_at, self._chime_at = None, math.inf

    def replace(self, bundle: Bundle, settings: Settings) -> None:
        """Takes effect as soon as no command is under way."""
        self._next = bundle, settings
        self._keep_time()

    def _drop_utterance(self) -> None:
        self.ear.cancel()
        self._announced_at, self._chime_at = None, math.inf
        self._deaf_until = self.ear.now + RINGING_SECONDS

    def _open_window(self, seconds: float) -> None:
        self._window_until = self.ear.now + seconds
        (self.ear.recognizer.ask if self.question else self.ear.recognizer.listen)()

    def _continue_window(self) -> None:
        if self._window_until > self.ear.now:
            self._open_window(self._window_until - self.ear.now)
        else:
            self._close_window("no_answer")

    def _close_window(self, reason: str) -> None:
        question, self.question, self._window_until = self.question, None, 0
        if question:
            self._audience.report({**question, "event": "cancelled", "reason": reason, "at": round(self.ear.now, 3)})
            self._audience.chime("refusal")

    def _handle(self, messages: Iterable[Message]) -> None:
        for message in messages:
            kind = message["event"]
            if self._speaking_until:
                continue
            if message["start"] < self._deaf_until or (self._window_until and message.get("reason") == "no_speech"):
                if kind == "wake":
                    self.ear.cancel()
                self._continue_window()
            elif kind == "wake":
                self._woken(message)
            elif kind == "answer":
                self._answered(message)
            else:
                self._heard(message)

    def _woken(self, message: Message) -> None:
        self._close_window("interrupted")
        self._announced_at, self._active_at = message["end"], self.ear.now
        self._chime_at = self.ear.now + (CHIME_DELAY if self._bundle.intents else 0)
        self._audience.report(message)

    def _answered(self, message: Message) -> None:
        self._announced_at, self._chime_at = None, math.inf
        if self.question and message["yes"]:
            question, self.question = self.question, None
            self._obey({**question, "confirmed": True, "at": message["at"]})
        else:
            self._close_window("declined")

    def _heard(self, message: Message) -> None:
        announced_at, self._announced_at, self._chime_at = self._announced_at, None, math.inf
        if (self.settings.record or self.settings.fallback) and message.get("reason") != "no_speech":
            wav = self.ear.wav(max(message["start"] - LEAD_IN_SECONDS, 0) if announced_at is None else announced_at)
            self._audience.utterance(message, wav, announced_at is not None and not self.question)
        if message["event"] == "rejected":
            self._audience.report(message)
            if announced_at is not None or self.question:  # Other talk in the room gets no chime.
                self._audience.chime("refusal")
            self._continue_window()
        elif (action := self.settings.actions.get(message["intent"])) and action.confirm:
            self._close_window("interrupted")
            self.question, self._active_at = message, self.ear.now
            self._open_window(CONFIRM_SECONDS)
            self._audience.report({**message, "event": "confirm"})
            self._audience.chime("wake")
        else:
            self._obey(message)

    def _obey(self, command: Message) -> None:
        action = self.settings.actions.get(command["intent"])
        self._active_at, self._window_until = self.ear.now, 0
        if action and action.context:
            self.set_context(action.context)
        if self.settings.follow_up:
            self._open_window(self.settings.follow_up)
        self._audience.report(command)
        self._audience.chime("success")

    def _keep_time(self) -> None:
        now, settings = self.ear.now, self.settings
        if self._speaking_until:
            if now < self._speaking_until:
                return
            self._speaking_until, self._active_at = 0, now
            self._drop_utterance()
            if self._window_until:  # The time to answer starts when the question has been asked.
                self._open_window(CONFIRM_SECONDS if self.question else settings.follow_up)
        if self.ear.recognizer.hears_speech:
            self._chime_at = math.inf
            return
        if now >= self._chime_at:
            self._chime_at = math.inf
            self._audience.chime("wake")
        if not self._bundle.intents:
            self._announced_at = None
        if self._window_until and now >= self._window_until:
            self._close_window("no_answer")
            self.ear.cancel()
        if self._announced_at is None and not self.question:
            if self.context != settings.default_context and 0 < settings.context_timeout <= now - self._active_at:
                self.set_context(None)
            if self._next:
                self._exchange(*self._next)

    def _exchange(self, bundle: Bundle, settings: Settings) -> None:
        kept = (
            self.context if self.context in bundle.contexts and self.context != self.settings.default_context else None
        )
        self._bundle, self.settings, self._next = bundle, settings, None
        self.context = kept or settings.default_context
        recognizer = Recognizer(bundle, mode=settings.mode, sensitivity=settings.sensitivity)
        recognizer.set_context(self.context)
        if self._window_until:
            recognizer.listen()
        self._handle(self.ear.exchange(recognizer))

    def status(self) -> dict[str, Any]:
        words = () if self._speaking_until else self.ear.recognizer.partial
        return {"level_db": self.ear.level_db(), "partial": " ".join(word.text for word in words)}
