"""Work beside the audio loop: tasks, threads and child processes."""

import asyncio
import ctypes
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from ..errors import described
from .worker import module_command

Result = TypeVar("Result")
M_ARENA_MAX = -8  # From malloc.h.

log = logging.getLogger(__name__)
_running: set[asyncio.Task[Any]] = set()  # The loop holds its tasks only weakly.


def _log_failure(task: asyncio.Task[Any]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log.error("%s", described(error))


def spawn(work: Coroutine[Any, Any, Result], among: set[asyncio.Task[Result]] | None = None) -> asyncio.Task[Result]:
    """A task that nobody has to wait for, since its failure is logged. It is `among` those while it runs."""
    task = asyncio.create_task(work)
    for tasks in (_running, set() if among is None else among):
        tasks.add(task)
        task.add_done_callback(tasks.discard)
    task.add_done_callback(_log_failure)
    return task


async def stop(*tasks: asyncio.Task[Any] | None) -> None:
    for task in filter(None, tasks):
        task.cancel()
    await asyncio.gather(*filter(None, tasks), return_exceptions=True)


async def wait_at_most(seconds: float, work: Awaitable[object]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work


async def in_thread(work: Callable[[], Result]) -> Result:
    """As asyncio.to_thread, but a thread that hangs neither blocks others nor delays the exit."""
    future: Future[Result] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def keep_one_heap() -> None:
    """Before any thread starts. glibc gives each a heap of its own, which keeps what a reload has used for good."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def trim_heap() -> None:
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


async def start_child(module: str, *arguments: str) -> asyncio.subprocess.Process:
    pipe, command = asyncio.subprocess.PIPE, module_command(module, *arguments)
    return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)


async def kill(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
    await wait_at_most(0.5, child.communicate())  # A driver can hold even a killed process.
