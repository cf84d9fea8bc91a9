"""Short tones, played by a child process so that a stuck speaker cannot stop the listening.

They are pure notes, which the model takes for silence: nothing has to be ignored while one plays.
"""

import math
import os
import subprocess
import sys
from array import array
from contextlib import suppress

from ..errors import AudioError

NOTES_HZ = {"wake": (1319, 1760), "success": (1047, 1319, 1568), "refusal": (880, 659)}
NOTE_SECONDS = 0.07
AMPLITUDE = 6000


def tones(name: str, rate: int) -> bytes:
    length = int(NOTE_SECONDS * rate)
    swell = [AMPLITUDE * math.sin(math.pi * n / length) for n in range(length)]
    notes = (
        round(swell[n] * math.sin(2 * math.pi * hertz * n / rate)) for hertz in NOTES_HZ[name] for n in range(length)
    )
    return array("h", notes).tobytes()


class Chimes:
    def __init__(self, device: str | None) -> None:
        self.device = device
        self._start()

    def _start(self) -> None:
        command = [sys.executable, "-P", "-m", __name__, *([self.device] if self.device else [])]
        self._child = subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        )
        assert self._child.stdin
        self._pipe = self._child.stdin
        os.set_blocking(self._pipe.fileno(), False)

    def play(self, name: str) -> None:
        if self._child.poll() is not None:
            self.close()
            self._start()
        with suppress(OSError):
            self._pipe.write(bytes([list(NOTES_HZ).index(name)]))

    def close(self) -> None:
        self._pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(0.5)  # For the last chime.
        self._child.kill()


def _main(device: str | None = None) -> None:
    from ..audio.portaudio import load_sounddevice, rescan

    complained = False
    with suppress(AudioError):
        load_sounddevice()
    while waiting := os.read(0, 4096):  # Only the latest is still of use.
        try:
            sounddevice = load_sounddevice()
            with sounddevice.RawOutputStream(device=device, channels=1, dtype="int16", latency="low") as speaker:
                speaker.write(tones(list(NOTES_HZ)[waiting[-1]], int(speaker.samplerate)))
            complained = False
        except Exception as error:  # PortAudio's errors have no base class that can be named before it is loaded.
            if not complained:
                print(f"edge-asr: cannot play chimes: {error}", file=sys.stderr)
            complained = True
            rescan()


if __name__ == "__main__":
    _main(*sys.argv[1:])
