"""Starts actions in the order spoken, never makes the audio wait, and tells how each has ended."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import described
from ...events import Message
from ..background import spawn, stop
from .settings import Action
from .steps import Occasion, Step

MOST_RUNNING = 16
MOST_WAITING = 32
STALE_SECONDS = 5  # A light that switches long after the command is a fault, not a success.

log = logging.getLogger(__name__)


@dataclass
class Progress:
    name: str
    occasion: Occasion
    steps_left: int
    errors: list[str] = field(default_factory=list)
    queued_at: float = field(default_factory=time.monotonic)


class Job(NamedTuple):
    step: Step
    timeout: float
    of: Progress


class Dispatcher:
    def __init__(self, counters: Counter[str], report: Callable[[Message], None]) -> None:
        self._counters, self._report = counters, report
        self._waiting: asyncio.Queue[Job] = asyncio.Queue(MOST_WAITING)
        self._running: set[asyncio.Task[None]] = set()

    def submit(self, name: str, action: Action, occasion: Occasion) -> None:
        progress = Progress(name, occasion, len(action.steps))
        for step in action.steps:
            try:
                self._waiting.put_nowait(Job(step, action.timeout or step.timeout, progress))
            except asyncio.QueueFull:
                self._step_ended(progress, "too many actions are waiting")

    def refuse(self, name: str, occasion: Occasion, error: str) -> None:
        self._step_ended(Progress(name, occasion, 1), error)

    def _step_ended(self, progress: Progress, error: str | None) -> None:
        self._counters["actions_failed" if error else "actions_done"] += 1
        progress.steps_left -= 1
        if error:
            progress.errors.append(error)
            log.warning("the action for %s failed: %s", progress.name, error)
        if not progress.steps_left:
            outcome = {"ok": False, "error": "; ".join(progress.errors)} if progress.errors else {"ok": True}
            self._report({"event": "action", "name": progress.name, "at": progress.occasion.message["at"], **outcome})

    def _ended(self, job: Job, error: str | None) -> None:
        self._step_ended(job.of, error)
        self._waiting.task_done()

    async def _finish(self, job: Job, ending: Awaitable[object]) -> None:
        try:
            async with asyncio.timeout(job.timeout):
                await ending
        except TimeoutError:
            self._ended(job, f"it was stopped after {job.timeout:g} s")
        except Exception as error:
            self._ended(job, described(error))
        else:
            self._ended(job, None)

    async def _begin(self, job: Job) -> None:
        if time.monotonic() - job.of.queued_at > STALE_SECONDS:
            return self._ended(job, "it waited too long behind others")
        try:
            ending = await job.step.start(job.of.occasion)
        except Exception as error:
            return self._ended(job, described(error))
        spawn(self._finish(job, ending), self._running)
        return await asyncio.sleep(0)  # So that it begins before the next.

    async def run(self) -> None:
        try:
            while True:
                job = await self._waiting.get()
                while len(self._running) >= MOST_RUNNING:
                    await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
                await self._begin(job)
        finally:
            await stop(*self._running)

    async def drain(self) -> None:
        await self._waiting.join()
