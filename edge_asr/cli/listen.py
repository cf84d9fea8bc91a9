"""edge-asr listen"""

import io
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from ..audio.convert import Pcm
from ..audio.file import read_file
from ..audio.microphone import read_microphone
from ..audio.pipe import read_pipe
from ..config.file import load_config
from ..errors import AudioError
from ..recognizer import Recognizer
from .display import Display, choose_display
from .status import BAD_INPUT, DONE, complain


def play(blocks: Iterable[Pcm | None], source: str, recognizer: Recognizer, display: Display) -> None:
    recognizer.reset()
    try:
        for block in blocks:
            if block is None:
                recognizer.cancel()
                continue
            for event in recognizer.feed(block):
                display.event(event, source)
            display.progress(block, recognizer)
        for event in recognizer.flush():
            display.event(event, source)
    finally:
        display.clear()


def run(options: Namespace) -> int:
    config, display, status = load_config(options.config), choose_display(), DONE
    recognizer = Recognizer.from_config(config, skip_silence=not options.no_silence_detector, nbest=options.nbest)
    recognizer.set_context(options.context)
    if not options.audio:
        display.heading("Speak now. Ctrl-C stops.")
        play(read_microphone(options.device or config.device, config.channel), "microphone", recognizer, display)
    for source in options.audio:
        if len(options.audio) > 1:
            display.heading(source)
        if source == "-":
            blocks = read_pipe(cast(io.BufferedReader, sys.stdin.buffer), "standard input", config.channel)
        else:
            blocks = read_file(Path(source), config.channel)
        try:
            play(blocks, source, recognizer, display)
        except AudioError as error:
            complain(error)
            status = BAD_INPUT
    return status
