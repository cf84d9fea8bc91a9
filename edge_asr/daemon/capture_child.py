"""Reads the microphone and writes frames to standard output. PortAudio can hang, and a process can be killed.

usage: python -m edge_asr.daemon.capture_child '[DEVICE, CHANNEL]'
"""

import json
import os
import signal
import sys
import time
from contextlib import closing

from ..audio.devices import rescan
from ..audio.microphone import OVERFLOWED, capture
from ..binding import RATE
from ..binding.capture import Inlet
from ..errors import AudioError
from .footprint import spare_a_sound_process
from .frames import Frame

AUDIO, PROBLEM = b"a", b"p"
HURRY = signal.SIGURG  # It is ignored until there is a handler.
RETRY_SECONDS = 0.5
# Some microphones give zeros whenever the room is quiet, so the first wait is the longer.
FIRST_ZERO_SECONDS, LATER_ZERO_SECONDS = 5, 2.2


def is_alive(block: bytes) -> bool:
    """A muted or dead microphone gives constant samples."""
    return block[2:] != block[:-2]


def _hurry_when_asked(inlet: Inlet) -> None:
    signal.signal(HURRY, lambda *_: inlet.hurry())


def _main(device: str | None, channel: int | None) -> None:
    patience: float = FIRST_ZERO_SECONDS
    while True:
        try:
            flat_samples = 0
            # The daemon notices a stall sooner than this.
            with closing(capture(device, channel, patience=60, opened=_hurry_when_asked)) as blocks:
                for block in blocks:
                    if block is None:
                        Frame(PROBLEM, OVERFLOWED.encode()).send()
                        continue
                    Frame(AUDIO, block.pcm, block.ended_at).send()
                    if is_alive(block.pcm):
                        flat_samples, patience = 0, FIRST_ZERO_SECONDS
                    elif (flat_samples := flat_samples + len(block.pcm) // 2) > patience * RATE:
                        break
            patience = LATER_ZERO_SECONDS
            Frame(PROBLEM, b"the microphone gives only zeros; it may be muted").send()
        except AudioError as error:
            Frame(PROBLEM, str(error).encode()).send()
            time.sleep(RETRY_SECONDS)
        rescan()


if __name__ == "__main__":
    spare_a_sound_process()
    try:
        _main(*json.loads(sys.argv[1]))
    except BrokenPipeError:
        os._exit(0)
