"""Rings Home Assistant's timers. They are counted here too, since it forgets them when it restarts."""

import asyncio
from typing import Any

from ..background import spawn
from ..services import Host
from .channel import api

GRACE_SECONDS = 2  # Home Assistant's own word comes first.
MOST_TIMERS = 100


class Timers:
    def __init__(self, host: Host, tasks: set[asyncio.Task[None]]) -> None:
        self._host, self._tasks = host, tasks
        self._counted: dict[str, asyncio.Task[None]] = {}
        self._rung: set[str] = set()  # Those that the last ringing was for.
        self._ringing: asyncio.Task[None] | None = None

    def update(self, event: Any) -> None:
        name = event.timer_id
        if counting := self._counted.pop(name, None):
            counting.cancel()
        if event.event_type == api.VOICE_ASSISTANT_TIMER_FINISHED:
            if name not in self._rung:
                self._ring(name)
        elif event.event_type == api.VOICE_ASSISTANT_TIMER_CANCELLED:
            self._rung.discard(name)
            if self._ringing and not self._rung:
                self._ringing.cancel()
        else:
            self._rung.discard(name)
            if event.is_active and len(self._counted) < MOST_TIMERS:
                self._counted[name] = spawn(self._count(name, event.seconds_left), self._tasks)

    async def _count(self, name: str, seconds: float) -> None:
        await asyncio.sleep(seconds + GRACE_SECONDS)
        del self._counted[name]
        self._ring(name)

    def _ring(self, name: str) -> None:
        if not self._ringing or self._ringing.done():
            self._rung, self._ringing = set(), spawn(self._host.playback.ring(), self._tasks)
        self._rung.add(name)
