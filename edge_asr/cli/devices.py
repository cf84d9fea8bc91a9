"""edge-asr devices

List the microphones.
Help: when it does not hear you, 1
"""

from argparse import Namespace

from ..audio.devices import NO_MICROPHONE, microphones
from ..errors import AudioError
from .output import DONE, show


def run(options: Namespace) -> int:
    if not (found := microphones()):
        raise AudioError(f"{NO_MICROPHONE}; `edge-asr doctor` looks for the cause")
    for one in found:
        row = {"event": "device", **one._asdict(), "line": one.line}
        line = f"{one.name}{' (the default)' * one.default}: {one.channels} channels, {one.rate} Hz"
        show(row, [line, f"  {one.line}"])
    return DONE
