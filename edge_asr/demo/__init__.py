"""A configuration, and clips of a synthesised voice. See README.md beside this file."""

from pathlib import Path

FOLDER = Path(__file__).parent
CONFIG = FOLDER / "home.yaml"
CLIPS = {
    "light.flac": "Computer, turn on the kitchen light.",
    "dim.flac": "Computer, dim the living room to forty percent.",
    "timer.flac": "Computer, set a timer for twenty five minutes.",
    "unlisted.flac": "Computer, what is the capital of France?",
}
