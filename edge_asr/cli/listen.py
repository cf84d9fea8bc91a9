"""edge-asr listen -c home.yaml

Print the events heard in a microphone, files or a pipe.
Help: first steps, 4
"""

import io
import json
import math
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import cast

import numpy as np

from ..audio.convert import Pcm
from ..audio.file import read_file
from ..audio.microphone import read_microphone
from ..audio.pipe import read_pipe
from ..config.file import load_config
from ..errors import AudioError
from ..events import Event
from ..recognizer import Recognizer
from .arguments import DEVICE_HELP, add_config, number
from .output import BAD_INPUT, BOLD, DONE, complain, printable, readable, styled

METER_CELLS, METER_FLOOR_DB = 20, -60
REDRAW_SECONDS = 0.08


class Display:
    """JSON lines for a program. A person gets text, with a meter below it."""

    def __init__(self) -> None:
        self._terminal, self._drawn_at, self._peak, self._showing = sys.stdout.isatty(), 0.0, 1, False

    def heading(self, text: str) -> None:
        if self._terminal:
            print(styled(text, BOLD), flush=True)

    def _show(self, events: list[Event], source: str) -> None:
        for event in events:
            self._clear_meter()
            row = {**event.to_dict(secrets=not self._terminal), "source": source}
            print(readable(row) if self._terminal else json.dumps(row), flush=True)

    def _draw_meter(self, block: Pcm, recognizer: Recognizer) -> None:
        self._peak = max(self._peak, int(np.abs(block.astype(np.int32)).max(initial=0)))
        if time.monotonic() - self._drawn_at < REDRAW_SECONDS:
            return
        decibels = max(20 * math.log10(self._peak / 32768), METER_FLOOR_DB)
        filled = round(METER_CELLS * (1 - decibels / METER_FLOOR_DB))
        state = " ".join(["listening", *(word.text for word in recognizer.partial)]) if recognizer.awake else "asleep"
        line = f"[{'#' * filled:.<{METER_CELLS}}] {decibels:3.0f} dB  {printable(state)}"
        print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", flush=True)
        self._drawn_at, self._peak, self._showing = time.monotonic(), 1, True

    def _clear_meter(self) -> None:
        if self._showing:
            print("\r\x1b[K", end="", flush=True)
        self._showing = False

    def play(self, blocks: Iterable[Pcm | None], source: str, recognizer: Recognizer) -> None:
        recognizer.reset()
        try:
            for block in blocks:
                if block is None:
                    recognizer.cancel()
                    continue
                self._show(recognizer.feed(block), source)
                if self._terminal:
                    self._draw_meter(block, recognizer)
            self._show(recognizer.flush(), source)
        finally:
            self._clear_meter()


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "audio", nargs="*", help="files, or - for WAV or raw 16 kHz s16le on standard input; none: the microphone"
    )
    parser.add_argument("--device", help=DEVICE_HELP)
    parser.add_argument("--context", help="enable only the intents of this context")
    parser.add_argument("--nbest", type=number(int, 1, 100), default=0, metavar="N", help="add the N best meanings")
    parser.add_argument("--no-silence-detector", action="store_true", help="run the network on silence too")


def run(options: Namespace) -> int:
    config, display, status = load_config(options.config), Display(), DONE
    recognizer = Recognizer.from_config(config, skip_silence=not options.no_silence_detector, nbest=options.nbest)
    recognizer.set_context(options.context)
    if not options.audio:
        display.heading("Speak now. Ctrl-C stops.")
        display.play(read_microphone(options.device or config.device, config.channel), "microphone", recognizer)
    for source in options.audio:
        if len(options.audio) > 1:
            display.heading(source)
        if source == "-":
            blocks = read_pipe(cast(io.BufferedReader, sys.stdin.buffer), "standard input", config.channel)
        else:
            blocks = read_file(Path(source), config.channel)
        try:
            display.play(blocks, source, recognizer)
        except AudioError as error:
            complain(error)
            status = BAD_INPUT
    return status
