"""Sounds take turns, and a person can end them. While one plays, the dialogue takes only wake phrases."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from ..binding import RATE
from ..binding.bundle import Bundle
from ..config.grammar import Sensitivity
from ..errors import ActionError, EdgeAsrError
from ..recognizer import Recognizer
from . import playback_child
from .background import in_thread, spawn, stop
from .dialogue import Dialogue
from .echo import Echo
from .loading import stop_word
from .speaker import Speaker
from .stream import as_wav

ALARM_HZ = (1568, 1568, 0, 1568, 1568, 0, 2093, 2093, 2093, *[0] * 10)
ALARM_AMPLITUDE = 16000
RINGING_SECONDS = 900
STOP_SENSITIVITY = Sensitivity(0.8)  # A wrong "stop" only ends a sound.
LONGEST_WAIT_SECONDS = 10  # For a person to finish a command.

log = logging.getLogger(__name__)


class Playback:
    def __init__(self, dialogue: Dialogue, volume: float, changed: Callable[[], None]) -> None:
        self._dialogue, self._changed = dialogue, changed
        self.echo = Echo()
        self.speaker = Speaker(dialogue.settings.speaker, volume, self.echo.played)
        self._turn = asyncio.Lock()
        self._sounds: set[asyncio.Task[None]] = set()
        self._chime_failed = False
        self.ringing = 0
        self._stop_word: asyncio.Task[Bundle | None] | None = None
        self._stop_listener: Recognizer | None = None

    async def prepare(self, device: str | None, *, chimes: bool, speech: bool) -> None:
        """Starts what the configuration will need, so that its first sound is prompt."""
        if device != self.speaker.device:
            old, self.speaker = self.speaker, Speaker(device, self.speaker.volume, self.echo.played)
            await old.close()
        if chimes:
            await self.speaker.start()
        if speech:
            self._stop_bundle()

    async def close(self) -> None:
        await stop(*self._sounds)
        await self.speaker.close()

    def chime(self, name: str) -> None:
        """It is of use only now, so it is left out while another sound plays."""
        if not self._turn.locked():
            spawn(self._chime(name))

    async def play(self, sound: bytes | Awaitable[bytes]) -> bool:
        """A WAV, FLAC, MP3 or Ogg file, which may still be in the making. False if a person ended it."""
        return await self._interruptible(self._play(sound))

    async def ring(self) -> None:
        """Until a person ends it."""

        async def repeat(alarm: bytes) -> None:
            while time.monotonic() < until:
                await self._play(alarm)

        until = time.monotonic() + RINGING_SECONDS
        self.ringing += 1
        self._changed()
        try:
            await self._interruptible(repeat(as_wav(playback_child.tones(ALARM_HZ, RATE, ALARM_AMPLITUDE))))
        finally:
            self.ringing -= 1
            self._changed()

    def interrupt(self) -> None:
        """Ends what is playing, and what waits for its turn."""
        for sound in self._sounds:
            sound.cancel()

    def heard(self, block: bytes, ended_at: float) -> bytes:
        """A block from the microphone, less the echo of what is playing."""
        block = self.echo.removed(block, ended_at)
        if not self._sounds or self._dialogue.muted:
            self._stop_listener = None
        elif bundle := self._stop_bundle():
            self._stop_listener = self._stop_listener or Recognizer(bundle, sensitivity=STOP_SENSITIVITY)
            if any(not self.echo.holds(wake.to_dict(), bundle) for wake in self._stop_listener.feed(block)):
                self.interrupt()
                self._dialogue.cancel()
        return block

    def _stop_bundle(self) -> Bundle | None:
        async def compiled() -> Bundle | None:
            try:
                return await in_thread(stop_word)
            except EdgeAsrError as error:
                log.warning('only a wake phrase can end a sound, and not "stop": %s', error)
                return None

        self._stop_word = self._stop_word or spawn(compiled())
        return self._stop_word.result() if self._stop_word.done() else None

    async def _chime(self, name: str) -> None:
        try:
            async with self._turn:
                await self.speaker.play(playback_child.CHIME, name.encode())
            self._chime_failed = False
        except ActionError as error:
            if not self._chime_failed:
                log.warning("%s", error)
            self._chime_failed = True

    async def _interruptible(self, playing: Coroutine[Any, Any, None]) -> bool:
        self._sounds.add(task := asyncio.create_task(playing))
        task.add_done_callback(self._sounds.discard)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        if not task.cancelled():
            task.result()
        return not task.cancelled()

    async def _play(self, sound: bytes | Awaitable[bytes]) -> None:
        sound = await sound if isinstance(sound, Awaitable) else sound
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while self._dialogue.has_the_floor and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        async with self._turn:
            self._dialogue.hold()
            try:
                await self.speaker.play(playback_child.FILE, sound)
            finally:
                self._dialogue.resume()
