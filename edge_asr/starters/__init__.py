"""The configurations that `edge-asr init` writes."""

from pathlib import Path

FOLDER = Path(__file__).parent
