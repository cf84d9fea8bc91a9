"""edge-asr daemon -c home.yaml

Listen, print events and act on them, until stopped.
Help: running, 1
"""

import json
import logging
import queue
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..daemon.footprint import spare_the_daemon
from ..events import Message
from .arguments import add_config
from .output import DONE, printable, readable

MOST_UNPRINTED = 1000


class _Printer(logging.Handler):
    """Prints from a thread, so that a full pipe or a paused terminal cannot stop the listening."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._lines: queue.Queue[str | None] = queue.Queue(MOST_UNPRINTED)
        self._thread = threading.Thread(target=self._print_all, args=[descriptor], daemon=True)
        self._thread.start()

    def _print_all(self, descriptor: int) -> None:
        with suppress(OSError), open(descriptor, "w", 1, "utf-8", closefd=False) as output:
            while (line := self._lines.get()) is not None:
                output.write(line + "\n")

    def put(self, line: str | None) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def emit(self, record: logging.LogRecord) -> None:
        self.put(printable(f"edge-asr: {self.format(record)}"))

    def finish(self) -> None:
        self.put(None)
        self._thread.join(0.2)


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--input", type=Path, metavar="AUDIO", help="play this file in real time, wait for its actions and exit"
    )


def run(options: Namespace) -> int:
    spare_the_daemon()
    from ..daemon.background import keep_one_heap
    from ..daemon.daemon import serve

    keep_one_heap()
    events, messages = _Printer(sys.stdout.fileno()), _Printer(sys.stderr.fileno())
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[messages], force=True)
    line: Callable[[Message], str] = readable if sys.stdout.isatty() else json.dumps
    try:
        serve(options.config, options.input, lambda message: events.put(line(message)))
    finally:
        events.finish()
        messages.finish()
    return DONE
