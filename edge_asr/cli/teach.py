"""edge-asr teach -c home.yaml Siobhan

Hear a name a few times, and print how it is pronounced.
Help: when it does not hear you, 4
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

import numpy as np
import yaml

from ..audio.microphone import read_microphone
from ..config.file import Config, load_config
from ..model.frontend import RATE
from ..teaching.takes import ends_in_pause
from ..teaching.teacher import MOST_TAKES, Teacher
from ..toolkit.features import read_audio
from .arguments import DEVICE_HELP, add_config, number
from .output import DONE, complain

PATIENCE_SECONDS = 10


def _record(teacher: Teacher, config: Config, options: Namespace) -> None:
    pcm = np.zeros(0, np.int16)
    with closing(read_microphone(options.device or config.device, config.channel)) as blocks:
        complain(f"say '{options.word}' {options.times} times, with a pause after each")
        for block in blocks:
            pcm = pcm[:0] if block is None else np.concatenate([pcm, block])
            if len(teacher.takes) >= options.times or len(pcm) > PATIENCE_SECONDS * RATE:
                return
            if ends_in_pause(pcm):
                if teacher.hear(pcm, f"take {len(teacher.takes) + 1}"):
                    complain(f"heard {len(teacher.takes)} of {options.times}")
                pcm = pcm[:0]


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("word", help="as it is written in the configuration")
    parser.add_argument(
        "audio", nargs="*", type=Path, help="the word alone, or in one of the sentences; none: the microphone"
    )
    parser.add_argument("--device", help=DEVICE_HELP)
    parser.add_argument("--times", type=number(int, 1, MOST_TAKES), default=3, help="to say it to the microphone (3)")


def run(options: Namespace) -> int:
    teacher = Teacher(config := load_config(options.config), options.word)
    for path in options.audio:
        if not teacher.hear(read_audio(path, config.channel), str(path)):
            complain(f"{path} has no speech")
    if not options.audio:
        _record(teacher, config, options)
    pronunciations, left_out = teacher.lesson()
    entry = {"pronunciations": {teacher.word: pronunciations}}
    sys.stdout.buffer.write(yaml.safe_dump(entry, default_flow_style=None, allow_unicode=True, width=1000).encode())
    for take in left_out:
        complain(f"{take.place} does not sound like the others, and was left out")
    for phones in pronunciations:
        for other in teacher.sounding_like(phones):
            complain(f"{phones} is also how '{other}' sounds, so the two cannot be told apart")
    if dropped := [phones for phones in teacher.known if phones not in pronunciations]:
        complain(f"this takes the place of {' and '.join(dropped)}; keep those in the list if others say it so")
    return DONE
