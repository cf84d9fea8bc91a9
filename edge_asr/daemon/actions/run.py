"""Starts a program, with no shell."""

import asyncio
import os
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress

from .failure import ActionError
from .placeholders import Message, fill
from .settings import Run

# With these a program could speak for the service, or find its secrets.
WITHHELD = ("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "CREDENTIALS_DIRECTORY")


async def start(step: Run, message: Message, content: bytes) -> Coroutine[None, None, None]:
    """Returns once the program runs. Await the result for its end; cancelling that kills it, with its children."""
    try:
        process = await asyncio.create_subprocess_exec(
            *(fill(argument, message) for argument in step.arguments),
            stdin=asyncio.subprocess.PIPE,
            stdout=sys.stderr,  # Standard output carries events alone.
            cwd=step.folder,
            env={name: value for name, value in os.environ.items() if name not in WITHHELD},
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ActionError(f"cannot start {step.arguments[0]}: {getattr(error, 'strerror', error)}") from None

    async def finish() -> None:
        try:
            await process.communicate(content)
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise ActionError(f"{step.arguments[0]} ended with status {process.returncode}")

    return finish()
