"""edge-asr demo

Show a wake phrase and commands being understood.
Help: first steps, 1
"""

import sys
from argparse import Namespace

from ..audio.file import read_file
from ..demo import CLIPS, CONFIG, FOLDER
from ..recognizer import Recognizer
from .listen import Display
from .output import DONE


def run(options: Namespace) -> int:
    display = Display()
    if sys.stdout.isatty():
        print(f"With this configuration:\n\n{CONFIG.read_text()}\nand a synthesised voice saying:")
    with Recognizer.from_config(CONFIG) as recognizer:
        for name, text in CLIPS.items():
            display.heading(f'\n"{text}"')
            display.play(read_file(FOLDER / name), name, recognizer)
    if sys.stdout.isatty():
        print(f"\nNow try your own voice:\n  {sys.argv[0]} listen -c {CONFIG}")
    return DONE
