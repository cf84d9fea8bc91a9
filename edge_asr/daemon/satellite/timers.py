"""Rings Home Assistant's timers. They are counted here too, since it forgets them when it restarts."""

import asyncio
from typing import Any

from ..background import spawn, stop
from ..services import Host
from .channel import api

GRACE_SECONDS = 2  # Home Assistant's own word comes first.
MOST_TIMERS = 100


class Timers:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._counted: dict[str, asyncio.TimerHandle] = {}
        self._rung: set[str] = set()  # Those that the last ringing was for.
        self._ringing: asyncio.Task[None] | None = None

    def update(self, event: Any) -> None:
        name = event.timer_id
        if handle := self._counted.pop(name, None):
            handle.cancel()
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
                seconds = event.seconds_left + GRACE_SECONDS
                self._counted[name] = asyncio.get_running_loop().call_later(seconds, self._ring, name)

    def _ring(self, name: str) -> None:
        self._counted.pop(name, None)
        if not self._ringing or self._ringing.done():
            self._rung, self._ringing = set(), spawn(self._host.playback.ring())
        self._rung.add(name)

    async def close(self) -> None:
        for handle in self._counted.values():
            handle.cancel()
        await stop(self._ringing)
