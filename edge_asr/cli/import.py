"""edge-asr import sentences.ini

Print Rhasspy's, JSGF's or Rhino's sentences as a configuration.
Help: first steps, 5
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..config.importers.conversion import convert
from .output import DONE, complain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="Rhasspy's sentences.ini, a JSGF grammar, or Rhino's YAML")
    parser.add_argument(
        "--slots", type=Path, metavar="FOLDER", help="Rhasspy's slot files; by default slots/ beside it"
    )


def run(options: Namespace) -> int:
    document, notes = convert(options.file, options.slots)
    sys.stdout.buffer.write(document.encode())  # A configuration is UTF-8 in any locale.
    for note in notes:
        complain(note)
    return DONE
