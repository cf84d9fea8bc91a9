"""Where the daemon's audio comes from: a microphone that may come and go, or a file at its own pace."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import capture_child
from .settings import Microphone

BYTES_A_SECOND = 32000
FILE_BLOCK_BYTES = BYTES_A_SECOND // 50
STALL_SECONDS = 1.2
START_SECONDS = 35  # Importing NumPy takes many seconds on a Pi Zero.


@dataclass(frozen=True)
class Gap:
    """Audio was lost here."""

    problem: str


Item = bytes | Gap
PROBLEMS = {
    capture_child.OVERFLOW: "the microphone's audio overflowed, so some was lost; the machine may be too busy",
    capture_child.ZEROS: "the microphone gives only zeros; it may be muted",
}


async def microphone(settings: Microphone) -> AsyncGenerator[Item, None]:
    """Never ends, and is never silent for long: while it retries, it gives gaps."""
    command = [sys.executable, "-P", "-m", capture_child.__name__, json.dumps([settings.device, settings.channel])]
    while True:
        child = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE, start_new_session=True
        )
        assert child.stdout
        try:
            patience: float = START_SECONDS
            while True:
                async with asyncio.timeout(patience):
                    kind, size = capture_child.HEADER.unpack(await child.stdout.readexactly(capture_child.HEADER.size))
                    content = await child.stdout.readexactly(size)
                # Opening a device may take longer than a block may.
                patience = STALL_SECONDS if kind == capture_child.AUDIO else 2 * STALL_SECONDS
                yield content if kind == capture_child.AUDIO else Gap(PROBLEMS.get(kind) or content.decode())
        except TimeoutError:
            pause = 0.0
        except asyncio.IncompleteReadError:
            pause = capture_child.RETRY_SECONDS
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            with suppress(TimeoutError):  # A driver can hold even a killed process.
                await asyncio.wait_for(child.communicate(), 0.5)
        yield Gap("the microphone has stopped giving audio; it may be unplugged")
        await asyncio.sleep(pause)


async def no_microphone() -> AsyncGenerator[Item, None]:
    while True:
        yield b""
        await asyncio.sleep(1)


async def file_in_real_time(path: Path, channel: int | None) -> AsyncGenerator[Item, None]:
    from ..audio.file import read_file  # With a microphone, only the child needs NumPy.

    due = time.monotonic()
    for data in (block.tobytes() for block in read_file(path, channel)):
        for at in range(0, len(data), FILE_BLOCK_BYTES):
            block = data[at : at + FILE_BLOCK_BYTES]
            due += len(block) / BYTES_A_SECOND
            await asyncio.sleep(due - time.monotonic())
            yield block
