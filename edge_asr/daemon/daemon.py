"""The parts, joined: audio into the dialogue, and its events out to actions and services."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import EdgeAsrError
from . import control, loading, sources
from .actions.dispatcher import Dispatcher
from .actions.placeholders import Message
from .background import in_thread, stop
from .chimes import Chimes
from .dialogue import Dialogue
from .faults import Faults
from .loading import Loaded
from .recorder import Recorder
from .services import Services
from .systemd import Notifier

STATUS_SECONDS = 0.08
BROKER_WAIT_SECONDS = 2
COUNTERS = ("wake", "command", "rejected", "confirm", "cancelled", "actions_done", "actions_failed", "reloads")

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, path: Path, loaded: Loaded, recording: Path | None, show: Callable[[Message], None]) -> None:
        self._path, self._loaded, self._recording, self._show = path, loaded, recording, show
        self._counters = Counter(dict.fromkeys(COUNTERS, 0))
        self.notifier = Notifier()
        self.dialogue = Dialogue(loaded.bundle, loaded.settings, self)
        self._services = Services(self, partial(control.answer, self))
        self._dispatcher = Dispatcher(self._counters, self._services.publish)
        self._recorder = Recorder()
        self._chimes: Chimes | None = None
        self._changing = asyncio.Lock()
        self._faults = Faults(self.notifier)
        self._shown: tuple[object, ...] = ()
        self._started_at = self._status_at = time.monotonic()

    async def run(self) -> None:
        """Until it is cancelled, or a recording and its actions are over."""
        dispatching = asyncio.create_task(self._dispatcher.run())
        try:
            await self._services.apply(self._loaded.settings)
            self._adopt()
            self.notifier.send("READY=1", "STATUS=listening")
            if self._recording:
                await self._play(self._recording)
            else:
                await self._listen()
        finally:
            self.notifier.send("STOPPING=1")
            await stop(dispatching)
            await self._services.close()
            if self._chimes:
                self._chimes.close()

    async def _play(self, recording: Path) -> None:
        deadline = time.monotonic() + BROKER_WAIT_SECONDS
        while self._services.mqtt and not self._services.mqtt.connected and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        await self._consume(sources.file_in_real_time(recording, self._loaded.config.channel))
        self.dialogue.flush()
        await self._dispatcher.drain()

    async def _listen(self) -> None:
        while True:
            microphone = self._loaded.settings.microphone
            await self._consume(sources.microphone(microphone) if microphone else sources.no_microphone())
            self.dialogue.gap()
            self._faults.problem = None

    async def _consume(self, source: AsyncGenerator[sources.Item, None]) -> None:
        """Until the source ends, or a reload names another microphone."""
        microphone = self._loaded.settings.microphone
        async with aclosing(source):
            async for item in source:
                self.notifier.feed_watchdog()
                if isinstance(item, sources.Gap):
                    self.dialogue.gap()
                    self._faults.lost(item.problem)
                elif item:
                    self._faults.heard(item)
                    self.dialogue.feed(item)
                self._show_progress()
                if self._loaded.settings.microphone != microphone and not self._recording:
                    return

    # What the dialogue tells

    def report(self, message: Message) -> None:
        kind, settings = message["event"], self.dialogue.settings
        message = {**message, "source": str(self._recording or "microphone")}
        self._counters[kind] += 1
        name = message["intent"] if kind == "command" else kind
        if action := (settings.actions if kind == "command" else settings.event_actions).get(name):
            self._dispatcher.submit(name, action, message)
        self._services.report(message)
        self._show(message)

    def chime(self, name: str) -> None:
        if self._chimes and name in self._loaded.settings.chimes:
            self._chimes.play(name)

    def utterance(self, message: Message, wav: bytes, announced: bool) -> None:
        settings = self._loaded.settings
        if settings.record:
            self._recorder.keep(settings.record, message, wav)
        # Only what was meant for the device is handed on, never other talk in the room.
        if settings.fallback and announced and message["event"] == "rejected":
            self._dispatcher.submit("the fallback", settings.fallback, message, wav)

    # What clients see

    def loaded(self) -> Loaded:
        return self._loaded

    def state(self) -> Message:
        dialogue, sayable = self.dialogue, self._loaded.sayable
        enabled = sayable["contexts"].get(dialogue.context, sayable["sentences"])
        return {
            "event": "state",
            "state": dialogue.state,
            "mode": self._loaded.settings.mode,
            "context": dialogue.context,
            "question": dialogue.question,
            "microphone_problem": self._faults.problem,
            "wake": self._loaded.bundle.phrases,
            "sentences": {name: sayable["sentences"][name] for name in enabled},
            "lists": sayable["lists"],
            "rules": sayable["rules"],
        }

    def health(self) -> dict[str, Any]:
        stats = self.dialogue.ear.recognizer.stats
        return {
            "ok": not self._faults.problem,
            "state": self.dialogue.state,
            "microphone_problem": self._faults.problem,
            "uptime_seconds": round(time.monotonic() - self._started_at),
            "audio_seconds": round(self.dialogue.ear.now, 2),
            "counters": {
                **self._counters,
                "gaps": self._faults.count,
                "pool_overflows": stats.token_overflows + stats.history_overflows,
            },
            **self._services.health(),
        }

    def show_state(self) -> None:
        """Tells the web clients, if it has changed."""
        current = (self.dialogue.state, self.dialogue.context, self._faults.problem, self._counters["reloads"])
        if self._services.web and current != self._shown:
            self._shown = current
            self._services.web.report(self.state())

    def _show_progress(self) -> None:
        if web := self._services.web:
            self.show_state()
            if web.clients and time.monotonic() - self._status_at > STATUS_SECONDS:
                self._status_at = time.monotonic()
                web.report({"event": "status", **self.dialogue.status()})

    # Changes

    async def reload(self) -> None:
        await self._change(lambda: loading.load(self._path, self._loaded.lists))

    async def replace_list(self, name: str, values: list[Any] | None) -> None:
        await self._change(lambda: loading.replace_list(self._path, self._loaded, name, values))

    async def _change(self, prepare: Callable[[], Loaded]) -> None:
        """The old configuration listens until the new one is ready, and stays if that fails."""
        async with self._changing:
            self.notifier.send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")
            try:
                loaded = await in_thread(prepare)
                await self._services.apply(loaded.settings)
                self._loaded = loaded
            except EdgeAsrError as error:
                log.error("the old configuration stays: %s", error)
                await self._services.apply(self._loaded.settings)
                raise
            else:
                self.dialogue.replace(loaded.bundle, loaded.settings)
                self._counters["reloads"] += 1
                log.info("reloaded")
            finally:
                self._adopt()
                self.notifier.send("READY=1")

    def _adopt(self) -> None:
        settings = self._loaded.settings
        if self._services.mqtt:
            self._services.mqtt.set_intents(self._loaded.bundle.intents)
        if self._chimes and (not settings.chimes or self._chimes.device != settings.speaker):
            self._chimes.close()
            self._chimes = None
        if settings.chimes and not self._chimes:
            self._chimes = Chimes(settings.speaker)
