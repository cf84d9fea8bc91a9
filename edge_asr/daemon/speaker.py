"""The process that plays sound, seen from the daemon."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from ..errors import ActionError
from . import playback_child as child
from .background import kill, spawn, start_child, stop
from .frames import Frame, receive

STALL_SECONDS = 35  # Starting Python and PortAudio is slow on a busy Pi Zero.


class Speaker:
    """Plays one sound at a time. The process starts on first use, and again after it has died or hung."""

    def __init__(self, device: str | None, volume: float, played: Callable[[Frame], None]) -> None:
        self.device, self.volume, self._played = device, volume, played
        self._process: asyncio.subprocess.Process | None = None
        self._reading: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._unanswered: deque[asyncio.Future[bytes]] = deque()
        self._patience: asyncio.Timeout | None = None

    async def start(self) -> None:
        async with self._starting:
            if not self._process:
                self._process = await start_child(child.__name__, *filter(None, [self.device]))
                self._reading = spawn(self._read(self._process))
                self.set_volume(self.volume)
                await asyncio.sleep(0)

    async def close(self) -> None:
        if self._unanswered:
            await asyncio.wait(self._unanswered, timeout=0.5)  # For the last chime.
        await stop(self._reading)

    def set_volume(self, volume: float) -> None:
        self.volume = volume
        self._send(Frame(child.VOLUME, str(volume).encode()))

    async def play(self, kind: bytes, content: bytes) -> None:
        """Cancelling it stops the sound."""
        await self.start()
        self._unanswered.append(done := asyncio.Future[bytes]())
        self._expect_life()
        self._send(Frame(kind, content))
        try:
            if problem := await asyncio.shield(done):
                raise ActionError(f"cannot play sound: {problem.decode()}")
        finally:
            if not done.done():
                self._send(Frame(child.STOP))

    def _send(self, frame: Frame) -> None:
        if self._process and self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(frame.packed())

    def _expect_life(self, *, afresh: bool = False) -> None:
        if self._patience and not self._patience.expired() and (afresh or self._patience.when() is None):
            self._patience.reschedule(asyncio.get_running_loop().time() + STALL_SECONDS if self._unanswered else None)

    async def _read(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        try:
            with suppress(TimeoutError, asyncio.IncompleteReadError):
                async with asyncio.timeout(None) as self._patience:
                    while True:
                        if (frame := await receive(process.stdout)).kind == child.DONE:
                            self._unanswered.popleft().set_result(frame.content)
                        else:
                            self._played(frame)
                        self._expect_life(afresh=True)
        finally:
            self._process = self._patience = None
            while self._unanswered:
                self._unanswered.popleft().set_result(b"the speaker has stopped taking audio")
            await kill(process)
