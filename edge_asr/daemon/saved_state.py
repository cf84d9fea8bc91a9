"""The little that outlasts a restart, such as mute and the volume. Each configuration file has its own."""

import hashlib
import json
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..files import keep

log = logging.getLogger(__name__)


class SavedState:
    def __init__(self, configuration: Path) -> None:
        folder = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
        self.name = hashlib.sha256(bytes(configuration.absolute())).hexdigest()[:16]
        self._path = Path(folder, "edge-asr", f"{self.name}.json")
        self._writer = ThreadPoolExecutor(1)  # A memory card can stall for seconds.
        try:
            self._values: dict[str, Any] = dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            self._values = {}

    def get(self, key: str, default: Any = None) -> Any:
        return self._values.get(key, default)

    def set(self, key: str, value: Any) -> None:
        if value != self._values.get(key):
            self._values[key] = value
            self._writer.submit(self._write, key, json.dumps(self._values).encode())

    def _write(self, key: str, content: bytes) -> None:
        try:
            keep(self._path, content)
        except UsageError as error:
            log.warning("`%s` will not outlast a restart: %s", key, error)
