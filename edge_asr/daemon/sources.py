"""Where the daemon's audio comes from: a microphone that may come and go, or a file at its own pace."""

import asyncio
import json
import logging
import math
import time
from asyncio.subprocess import Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..audio.microphone import OVERFLOWED, REPEAT_SECONDS, STEADY_SAMPLES, Block
from ..binding import RATE
from . import capture_child
from .background import kill, start_child
from .frames import receive
from .settings import Microphone
from .systemd import Notifier

FILE_BLOCK_BYTES = 2 * RATE // 50
STALL_SECONDS = 1.8  # In a quiet room, audio comes once a second.
START_SECONDS = 35  # Starting Python and PortAudio is slow on a busy Pi Zero.
STALE_SECONDS = 3  # Audio that has waited longer, as when the daemon was frozen, would be obeyed late.

log = logging.getLogger(__name__)


class Gap(NamedTuple):
    """Audio was lost here, or with no problem, none is wanted."""

    problem: str | None


Item = Block | Gap


async def microphone(settings: Microphone, children: set[Process]) -> AsyncGenerator[Item, None]:
    """Never ends, and is never silent for long: while it retries, it gives gaps. Its process is among `children`."""
    while True:
        child = await start_child(capture_child.__name__, json.dumps([settings.device, settings.channel]))
        assert child.stdout
        children.add(child)
        try:
            patience: float = START_SECONDS
            while True:
                async with asyncio.timeout(patience):
                    kind, content, ended_at = await receive(child.stdout)
                # Opening a device may take longer than a block may.
                patience = STALL_SECONDS if kind == capture_child.AUDIO else 1 + STALL_SECONDS
                if kind != capture_child.AUDIO:
                    yield Gap(content.decode())
                else:
                    yield Gap(OVERFLOWED) if time.monotonic() - ended_at > STALE_SECONDS else Block(content, ended_at)
        except TimeoutError:
            pause = 0.0
        except asyncio.IncompleteReadError:
            pause = capture_child.RETRY_SECONDS
        finally:
            children.discard(child)
            await kill(child)
        yield Gap("the microphone has stopped giving audio; it may be unplugged")
        await asyncio.sleep(pause)


def hurry(children: set[Process]) -> None:
    """Somebody is about to speak, so the microphone is not to wait for a sound."""
    for child in children:
        with suppress(ProcessLookupError):
            child.send_signal(capture_child.HURRY)


async def no_microphone() -> AsyncGenerator[Item, None]:
    while True:
        yield Gap(None)
        await asyncio.sleep(1)


async def file_in_real_time(path: Path, channel: int | None) -> AsyncGenerator[Item, None]:
    from ..audio.file import read_file  # With a microphone, the daemon needs no NumPy.

    due = time.monotonic()
    for data in (block.tobytes() for block in read_file(path, channel)):
        for at in range(0, len(data), FILE_BLOCK_BYTES):
            block = data[at : at + FILE_BLOCK_BYTES]
            due += len(block) / 2 / RATE
            await asyncio.sleep(due - time.monotonic())
            yield Block(block, due)


class Faults:
    """Says once that the microphone has a problem, and once that it is back."""

    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.problem: str | None = None
        self.count = 0
        self._logged_at: dict[str, float] = {}
        self._logged = False
        self._owed_samples = 0

    def lost(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            self._notifier.send(f"STATUS={problem}")
        if problem and not self.problem:
            self.count += 1
            self._logged = time.monotonic() - self._logged_at.get(problem, -math.inf) > REPEAT_SECONDS
            if self._logged:
                self._logged_at[problem] = time.monotonic()
                log.warning("%s (trying again)", problem)
        self.problem = problem
        self._owed_samples = STEADY_SAMPLES if problem == OVERFLOWED else 0

    def heard(self, pcm: bytes) -> None:
        if self.problem and capture_child.is_alive(pcm):
            self._owed_samples -= len(pcm) // 2
            if self._owed_samples < 0:
                self.problem = None
                self._notifier.send("STATUS=listening")
                if self._logged:
                    log.info("the microphone is back")
