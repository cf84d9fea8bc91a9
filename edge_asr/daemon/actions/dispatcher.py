"""Starts actions in the order spoken, never makes the audio wait, and tells how each has ended."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable

from ...errors import ActionError, described
from ...events import Message
from ..background import spawn
from .settings import Action
from .steps import Occasion, Step

MOST_RUNNING = 16
MOST_WAITING = 32
STALE_SECONDS = 5  # A light that switches long after the command is a fault, not a success.

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, counters: Counter[str], report: Callable[[Message], None]) -> None:
        self._counters, self._report = counters, report
        self._places = asyncio.Semaphore(MOST_RUNNING)  # First come, first served.
        self._n_steps = 0  # Those that run, and those that wait.
        self.running: set[asyncio.Task[None]] = set()

    def submit(self, name: str, action: Action, occasion: Occasion) -> None:
        async def act() -> None:
            deadline = time.monotonic() + STALE_SECONDS
            steps = (
                self._take(name, step, occasion, action.timeout or step.timeout, deadline) for step in action.steps
            )
            self._tell(name, occasion.message, await asyncio.gather(*steps))

        if action.steps:
            spawn(act(), self.running)

    def refuse(self, name: str, message: Message, error: str) -> None:
        self._tell(name, message, [self._counted(name, error)])

    async def _take(self, name: str, step: Step, occasion: Occasion, timeout: float, deadline: float) -> str | None:
        """Gives the error, if there is one."""
        self._n_steps += 1
        try:
            if self._n_steps > MOST_RUNNING + MOST_WAITING:
                raise ActionError("too many actions are waiting")
            async with self._places, asyncio.timeout(timeout):
                if time.monotonic() > deadline:
                    raise ActionError("it waited too long behind others")
                await step.run(occasion)
        except TimeoutError:
            return self._counted(name, f"it was stopped after {timeout:g} s")
        except Exception as error:
            return self._counted(name, described(error))
        finally:
            self._n_steps -= 1
        return self._counted(name, None)

    def _counted(self, name: str, error: str | None) -> str | None:
        self._counters["actions_failed" if error else "actions_done"] += 1
        if error:
            log.warning("the action for %s failed: %s", name, error)
        return error

    def _tell(self, name: str, message: Message, errors: list[str | None]) -> None:
        outcome = {"ok": False, "error": "; ".join(filter(None, errors))} if any(errors) else {"ok": True}
        self._report({"event": "action", "name": name, "at": message["at"], **outcome})
