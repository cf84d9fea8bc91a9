"""The parts, joined: audio into the dialogue, and the requests that services make."""

import asyncio
import logging
import signal
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from ..audio.microphone import Block
from ..binding import RATE
from ..binding.bundle import rest_second_looks
from ..errors import ActionError, EdgeAsrError, UsageError, described
from ..events import Message, without_secrets
from . import loading, sources
from .actions.steps import Say
from .background import in_thread, spawn, trim_heap, wait_at_most
from .dialogue import Dialogue
from .loading import Loaded
from .playback import Playback
from .requests import Requests
from .responder import Responder
from .saved_state import SavedState
from .services import Services
from .settings import serves_home_assistant
from .systemd import Notifier
from .text_to_speech import Speech

SETTLING_SECONDS = 60
QUIET_BLOCK_SECONDS = 0.2  # Only a quiet room's audio comes in longer blocks.
MOST_UNREAD_BLOCKS = 500
COUNTERS = ("wake", "command", "rejected", "confirm", "cancelled", "actions_done", "actions_failed", "reloads")

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, path: Path, loaded: Loaded, recording: Path | None, show: Callable[[Message], None]) -> None:
        self._path, self.loaded, self._recording = path, loaded, recording
        self.saved = SavedState(path)
        self._counters = Counter(dict.fromkeys(COUNTERS, 0))
        self._notifier = Notifier()
        self._faults = sources.Faults(self._notifier)
        self.services = Services(self)
        self.requests = Requests(self)
        self._responder = Responder(self, self._counters, str(recording or "microphone"), show)
        self.dialogue = Dialogue(loaded.bundle, loaded.settings, self._responder)
        self.playback = Playback(self.dialogue, self.saved.get("volume", 1.0), self.show_state)
        self._speech = Speech()
        self._capturing: set[asyncio.subprocess.Process] = set()
        self._readers: set[asyncio.Queue[bytes]] = set()  # Of the live audio.
        self._started, self._changing = asyncio.Event(), asyncio.Lock()
        self._quiet = False
        self._shown: tuple[object, ...] = ()
        self._started_at = self._heard_until = time.monotonic()
        if self.saved.get("muted") and not recording:
            log.warning("the microphone is still muted; SIGUSR2 unmutes it")
            self.dialogue.mute(True)

    async def run(self) -> None:
        """Until it is cancelled, or a recording and its actions are over."""
        try:
            await self._apply(self.loaded)
            self._started.set()
            trim_heap()
            self._notifier.send("READY=1", "STATUS=listening")
            await (self._hear_recording(self._recording) if self._recording else self._hear_microphone())
        finally:
            self._notifier.send("STOPPING=1")
            await self._responder.close()
            await asyncio.gather(self.services.close(), self.playback.close())

    # Audio

    async def _hear_recording(self, recording: Path) -> None:
        await wait_at_most(SETTLING_SECONDS, asyncio.gather(*(service.settled() for service in self.services)))
        await self._consume(sources.file_in_real_time(recording, self.loaded.config.channel))
        self.dialogue.flush()
        self._end_live_audio()
        await self._responder.drain()

    async def _hear_microphone(self) -> None:
        while True:
            microphone = self.loaded.settings.microphone
            source = sources.microphone(microphone, self._capturing) if microphone else sources.no_microphone()
            await self._consume(source)
            self._gap()
            self._faults.problem = None

    async def _consume(self, source: AsyncGenerator[sources.Item, None]) -> None:
        """Until the source ends, or a reload names another microphone."""
        microphone = self.loaded.settings.microphone
        async with aclosing(source):
            async for item in source:
                self._notifier.feed_watchdog()
                if isinstance(item, sources.Gap):
                    self._gap()
                    self._faults.lost(item.problem)
                else:
                    self._faults.heard(item.pcm)
                    self._hear(self.playback.heard(item.pcm, item.ended_at))
                    self._note_pace(item)
                self.show_state()
                self.services.progress()
                if self.loaded.settings.microphone != microphone and not self._recording:
                    return

    def _note_pace(self, block: Block) -> None:
        was_quiet, self._quiet = self._quiet, len(block.pcm) / 2 / RATE > QUIET_BLOCK_SECONDS
        self._heard_until = block.ended_at
        if self._quiet and not was_quiet:
            rest_second_looks()
            trim_heap()

    def _hear(self, pcm: bytes) -> None:
        if not pcm:
            return
        for reader in self._readers:
            if reader.qsize() <= MOST_UNREAD_BLOCKS:
                reader.put_nowait(pcm if reader.qsize() < MOST_UNREAD_BLOCKS else b"")
        self.dialogue.feed(pcm)

    def _gap(self) -> None:
        self._end_live_audio()
        self.playback.echo.lose_place()
        self.dialogue.gap()

    def _end_live_audio(self) -> None:
        while self._readers:
            self._readers.pop().put_nowait(b"")

    def audio(self, start: float, end: float | None = None) -> bytes:
        """16 kHz samples, from the last 22 s."""
        return self.dialogue.stream.audio(start, end)

    async def live_audio(self, start: float | None = None) -> AsyncGenerator[bytes, None]:
        """From `start`, or from now, until a mute or a gap. While it is open, no command is taken here."""
        if self.dialogue.muted:
            return
        self._readers.add(reader := asyncio.Queue[bytes]())
        self.dialogue.cancel()
        self.dialogue.hold()
        try:
            if start is not None and (earlier := self.audio(start)):
                yield earlier
            while (pcm := await reader.get()) and not self.dialogue.muted:
                yield pcm
        finally:
            self._readers.discard(reader)
            self.dialogue.resume()

    # What clients see

    def state(self) -> Message:
        dialogue, sayable = self.dialogue, self.loaded.sayable
        enabled = sayable["contexts"].get(dialogue.context, sayable["sentences"])
        return {
            "event": "state",
            "state": dialogue.state,
            "muted": dialogue.muted,
            "volume": self.playback.speaker.volume,
            "ringing": bool(self.playback.ringing),
            "mode": self.loaded.settings.mode,
            "context": dialogue.context,
            "context_timeout": self.loaded.settings.context_timeout,
            "question": without_secrets(dialogue.question),
            "microphone_problem": self._faults.problem,
            "wake": self.loaded.bundle.phrases,
            "sentences": {name: sayable["sentences"][name] for name in enabled},
            "lists": sayable["lists"],
            "rules": sayable["rules"],
        }

    def status(self) -> Message:
        return {"level_db": self.dialogue.stream.level_db(), "partial": " ".join(self.dialogue.partial())}

    def health(self) -> dict[str, Any]:
        stats = self.dialogue.stream.recognizer.stats
        return {
            "ok": not self._faults.problem,
            "state": self.dialogue.state,
            "microphone_problem": self._faults.problem,
            "uptime_seconds": round(time.monotonic() - self._started_at),
            "audio_seconds": round(self.dialogue.stream.now, 2),
            "counters": {
                **self._counters,
                "gaps": self._faults.count,
                "pool_overflows": stats.token_overflows + stats.history_overflows,
            },
            **self.services.health(),
        }

    def show_state(self) -> None:
        """Tells the services, if it has changed."""
        if self.services.running:
            dialogue, playback = self.dialogue, self.playback
            current = (
                dialogue.state,
                dialogue.context,
                self._faults.problem,
                playback.speaker.volume,
                playback.ringing,
            )
            if (shown := (*current, self._counters["reloads"])) != self._shown:
                self._shown = shown
                self.services.report(self.state())

    # Requests

    def listen(self, *, held: bool = False) -> None:
        self.dialogue.listen(held=held)
        sources.hurry(self._capturing)
        self.playback.interrupt()
        self.show_state()

    def mute(self, muted: bool) -> None:
        self.dialogue.mute(muted)
        if muted:
            self._end_live_audio()
        self.saved.set("muted", muted)
        self.show_state()

    def speaking(self, seconds: float) -> None:
        behind = min(max(time.monotonic() - self._heard_until, 0), sources.STALL_SECONDS)  # Quiet audio comes late.
        self.dialogue.speaking(seconds and seconds + behind)

    async def publish(self, topic: str, payload: bytes, retain: bool) -> None:
        if not (broker := self.services.running.get("mqtt")):
            raise ActionError("there is no MQTT broker")
        await broker.publish(topic, payload, retain)  # type: ignore[attr-defined]

    # Sound

    async def say(self, text: str) -> bool:
        return not text.strip() or await self.playback.play(self._speech.of(text, self.loaded.settings.voice))

    def set_volume(self, level: float) -> None:
        if not 0 <= level <= 1:
            raise UsageError("the volume is from 0 to 1")
        self.playback.speaker.set_volume(level)
        self.saved.set("volume", level)
        self.show_state()

    # Changes

    async def reload(self) -> None:
        await self._started.wait()
        await self._change(lambda: loading.load(self._path, self.loaded.lists), with_settings=True)

    async def refresh(self) -> None:
        """Compiles the keys in force again, with whatever `read_config` now lays over them. It reads no settings."""
        await self._change(lambda: loading.refresh(self._path, self.loaded))

    async def replace_list(self, name: str, values: list[Any] | None) -> None:
        await self._change(lambda: loading.replace_list(self._path, self.loaded, name, values))

    async def _change(self, prepare: Callable[[], Loaded], *, with_settings: bool = False) -> None:
        """The old configuration listens until the new one is ready, and stays if that fails."""
        async with self._changing:
            if with_settings:
                self._notifier.send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
            try:
                loaded = await in_thread(prepare)
                if with_settings:
                    await self._apply(loaded)
            except Exception as error:
                log.error("the old configuration stays: %s", described(error))
                if with_settings:
                    await asyncio.wait([spawn(self._apply(self.loaded))])  # If that fails too, it is logged.
                raise EdgeAsrError(described(error)) from None
            finally:
                if with_settings:
                    self._notifier.send("READY=1")
            self.loaded = loaded
            self.dialogue.replace(loaded.bundle, loaded.settings)
            self._counters["reloads"] += 1
            log.info("reloaded")
            trim_heap()
            self.show_state()

    async def _apply(self, loaded: Loaded) -> None:
        settings = loaded.settings
        await self.services.apply(settings.services)
        speech = settings.has_step(Say) or serves_home_assistant(loaded.config)
        await self.playback.prepare(settings.speaker, chimes=bool(settings.chimes), speech=speech)
        self._shown = ()


async def _serve(path: Path, recording: Path | None, show: Callable[[Message], None]) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, task.cancel)
    early: list[int] = []  # Loading may take minutes.
    for number in (signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
        loop.add_signal_handler(number, early.append, number)
    daemon = Daemon(path, await in_thread(lambda: loading.load(path, {})), recording, show)
    handlers: dict[int, Callable[[], object]] = {
        signal.SIGHUP: lambda: daemon.requests.answer('{"type": "reload"}', lambda _: None),
        signal.SIGUSR1: lambda: daemon.requests.answer('{"type": "listen"}', lambda _: None),
        signal.SIGUSR2: lambda: daemon.mute(not daemon.dialogue.muted),
    }
    for kind, handler in handlers.items():
        loop.add_signal_handler(kind, handler)
    for kind in (kind for kind in early if kind != signal.SIGUSR1):  # That one would listen late.
        handlers[kind]()
    await daemon.run()


def serve(path: Path, recording: Path | None, show: Callable[[Message], None]) -> None:
    """Until a signal stops it, or the recording is over."""
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve(path, recording, show))
