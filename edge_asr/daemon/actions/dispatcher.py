"""Starts actions in the order spoken, and never makes the audio wait."""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import quote

from ..background import stop
from . import http, run
from .failure import ActionError
from .placeholders import Message, fill, fill_json
from .settings import Action, Publish, Run, Step

MOST_RUNNING = 16
MOST_WAITING = 32
STALE_SECONDS = 5  # A light that switches long after the command is a fault, not a success.

log = logging.getLogger(__name__)


class Job(NamedTuple):
    name: str
    step: Step
    timeout: float
    message: Message
    wav: bytes | None
    queued_at: float


def _topic_level(value: str) -> str:
    return "".join(
        quote(letter, safe="") if letter in "/+#%$" or not letter.isprintable() else letter for letter in value
    )


def _encoded(template: object, message: Message) -> bytes:
    return json.dumps(message if template is None else fill_json(template, message)).encode()


class Dispatcher:
    def __init__(self, counters: Counter[str], publish: Callable[[str, bytes, bool], None]) -> None:
        self._counters, self._publish = counters, publish
        self._waiting: asyncio.Queue[Job] = asyncio.Queue(MOST_WAITING)
        self._running: set[asyncio.Task[None]] = set()

    def submit(self, name: str, action: Action, message: Message, wav: bytes | None = None) -> None:
        for step in action.steps:
            try:
                self._waiting.put_nowait(Job(name, step, action.timeout, message, wav, time.monotonic()))
            except asyncio.QueueFull:
                self._failed(name, "too many actions are waiting")

    def _failed(self, name: str, why: object) -> None:
        self._counters["actions_failed"] += 1
        log.warning("the action for %s failed: %s", name, why)

    async def _start(self, job: Job) -> Awaitable[None]:
        step, message = job.step, job.message
        if time.monotonic() - job.queued_at > STALE_SECONDS:
            raise ActionError("it waited too long behind others")
        if isinstance(step, Run):
            return await run.start(step, message, job.wav or _encoded(None, message) + b"\n")
        if isinstance(step, Publish):
            payload = (
                fill(step.payload, message).encode()
                if isinstance(step.payload, str)
                else _encoded(step.payload, message)
            )
            self._publish(fill(step.topic, message, _topic_level), payload, step.retain)
            return asyncio.sleep(0)
        content = (job.wav, "audio/wav") if job.wav else (_encoded(step.body, message), "application/json")
        return http.request(step, message, *content, job.timeout)

    async def _finish(self, job: Job, ending: Awaitable[None]) -> None:
        try:
            async with asyncio.timeout(job.timeout):
                await ending
            self._counters["actions_done"] += 1
        except TimeoutError:
            self._failed(job.name, f"it was stopped after {job.timeout:g} s")
        except ActionError as error:
            self._failed(job.name, error)
        finally:
            self._waiting.task_done()

    async def run(self) -> None:
        try:
            while True:
                job = await self._waiting.get()
                while len(self._running) >= MOST_RUNNING:
                    await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
                try:
                    task = asyncio.create_task(self._finish(job, await self._start(job)))
                except ActionError as error:
                    self._failed(job.name, error)
                    self._waiting.task_done()
                    continue
                self._running.add(task)
                task.add_done_callback(self._running.discard)
                await asyncio.sleep(0)  # So that it begins before the next.
        finally:
            await stop(*self._running)

    async def drain(self) -> None:
        await self._waiting.join()
