"""Says once that the microphone has a problem, and once that it is back."""

import logging
import math
import time

from .capture_child import is_alive
from .systemd import Notifier

REPEAT_SECONDS = 60  # A fault that comes and goes is logged this often at most.

log = logging.getLogger(__name__)


class Faults:
    def __init__(self, notifier: Notifier) -> None:
        self._notifier = notifier
        self.problem: str | None = None
        self.count = 0
        self._logged_at: dict[str, float] = {}
        self._logged = False

    def lost(self, problem: str) -> None:
        if problem != self.problem:
            self._notifier.send(f"STATUS={problem}")
        if not self.problem:
            self.count += 1
            self._logged = time.monotonic() - self._logged_at.get(problem, -math.inf) > REPEAT_SECONDS
            if self._logged:
                self._logged_at[problem] = time.monotonic()
                log.warning("%s (trying again)", problem)
        self.problem = problem

    def heard(self, block: bytes) -> None:
        if self.problem and is_alive(block):
            self.problem = None
            self._notifier.send("STATUS=listening")
            if self._logged:
                log.info("the microphone is back")
