"""Keeps the last few utterances, each as a WAV file beside its event."""

import json
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import BoundedSemaphore

from ..errors import described
from ..events import Message
from .settings import Recording

OURS = re.compile(r"utterance-\d{8}-\d{6}-\d{6}-(command|rejected)\.wav")
MOST_WAITING = 8

log = logging.getLogger(__name__)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _delete(wav: Path) -> None:
    wav.unlink(missing_ok=True)
    wav.with_suffix(".json").unlink(missing_ok=True)


def _stamp(earlier: list[Path]) -> str:
    """The names give the order, so they go on rising where a board's clock has gone back."""
    now = datetime.now(UTC).replace(tzinfo=None)
    with suppress(IndexError, ValueError, OverflowError):
        day, time, microseconds = earlier[-1].name.split("-")[1:4]
        now = max(now, datetime.fromisoformat(f"{day}T{time}.{microseconds}") + timedelta(microseconds=1))
    return f"{now:%Y%m%d-%H%M%S-%f}"


def record(settings: Recording, message: Message, wav: bytes) -> None:
    """The old ones go only once the new one is on the card."""
    settings.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    earlier = sorted(path for path in settings.folder.iterdir() if OURS.fullmatch(path.name))
    new = settings.folder / f"utterance-{_stamp(earlier)}-{message['event']}.wav"
    try:
        for path, content in ((new.with_suffix(".json"), json.dumps(message).encode() + b"\n"), (new, wav)):
            with open(path, "xb", opener=_private) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError:
        _delete(new)
        raise
    for old in earlier[: max(len(earlier) + 1 - settings.keep, 0)]:
        _delete(old)


class Recorder:
    """Writes in the background, since a memory card can stall for seconds."""

    def __init__(self) -> None:
        self._writer, self._room = ThreadPoolExecutor(1), BoundedSemaphore(MOST_WAITING)

    def keep(self, settings: Recording, message: Message, wav: bytes) -> None:
        if self._room.acquire(blocking=False):
            self._writer.submit(self._write, settings, message, wav)

    def _write(self, settings: Recording, message: Message, wav: bytes) -> None:
        try:
            record(settings, message, wav)
        except Exception as error:
            log.warning(
                "cannot record in %s: %s", settings.folder, getattr(error, "strerror", None) or described(error)
            )
        finally:
            self._room.release()
