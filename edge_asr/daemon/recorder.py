"""Keeps the last few utterances, each as a WAV file beside its event."""

import json
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import BoundedSemaphore

from .actions.placeholders import Message
from .settings import Recording

OURS = re.compile(r"utterance-\d{8}-\d{6}-\d{6}-(command|rejected)\.wav")
MOST_WAITING = 8

log = logging.getLogger(__name__)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Recorder:
    """Writes in the background, since a memory card can stall for seconds."""

    def __init__(self) -> None:
        self._writer, self._room = ThreadPoolExecutor(1), BoundedSemaphore(MOST_WAITING)

    def keep(self, settings: Recording, message: Message, wav: bytes) -> None:
        if self._room.acquire(blocking=False):
            name = f"utterance-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{message['event']}"
            self._writer.submit(self._write, settings, name, json.dumps(message).encode() + b"\n", wav)

    def _write(self, settings: Recording, name: str, event: bytes, wav: bytes) -> None:
        try:
            settings.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            earlier = sorted(path for path in settings.folder.iterdir() if OURS.fullmatch(path.name))
            for old in earlier[: max(len(earlier) + 1 - settings.keep, 0)]:
                old.unlink()
                old.with_suffix(".json").unlink(missing_ok=True)
            for suffix, content in ((".wav", wav), (".json", event)):
                with open(settings.folder / (name + suffix), "xb", opener=_private) as file:
                    file.write(content)
        except OSError as error:
            log.warning("cannot record in %s: %s", settings.folder, error.strerror)
        finally:
            self._room.release()
