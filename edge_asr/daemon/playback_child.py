"""Plays the sounds that come on standard input. A speaker can hang, and a process can be killed.

usage: python -m edge_asr.daemon.playback_child [DEVICE]
"""

import io
import math
import os
import select
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..audio.devices import portaudio, rescan
from ..binding import RATE
from ..errors import AudioError
from .frames import HEADER, Frame

FILE, CHIME = b"f", b"c"  # Each begins a sound, and gets one DONE, which holds any error.
STOP, VOLUME = b"x", b"v"
DONE, OPENED, PLAYED = b"d", b"o", b"a"  # PLAYED is 16 kHz audio, unbroken since the time of OPENED.

# Pure notes, which are no words to the model, so a person may speak over a chime.
NOTES_HZ = {"wake": (1319, 1760), "success": (1047, 1319, 1568), "refusal": (880, 659)}
NOTE_SECONDS = 0.07
AMPLITUDE = 6000
BLOCK_SECONDS = 0.04
LATENCY_SECONDS = 0.12
# An open speaker keeps its delay to the microphone, so what the echo canceller has learnt holds for the next sound.
LINGER_SECONDS = 10


def tones(notes_hz: tuple[int, ...], rate: int, amplitude: float = AMPLITUDE) -> bytes:
    length = int(NOTE_SECONDS * rate)
    swell = [amplitude * math.sin(math.pi * n / length) for n in range(length)]
    notes = (round(swell[n] * math.sin(2 * math.pi * hertz * n / rate)) for hertz in notes_hz for n in range(length))
    return array("h", notes).tobytes()


def _read(size: int) -> bytes:
    content = bytearray()
    while len(content) < size:
        if not (more := os.read(0, size - len(content))):
            raise EOFError
        content += more
    return bytes(content)


def _receive(patience: float | None) -> Frame | None:
    if not select.select([0], [], [], patience)[0]:
        return None
    kind, _, size = HEADER.unpack(_read(HEADER.size))
    return Frame(kind, _read(size))


class _Output:
    """An open speaker. NumPy is imported only for sounds other than chimes."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.rate = stream, int(stream.samplerate)
        self.silence = bytes(2 * int(BLOCK_SECONDS * self.rate))
        self._written_until = time.monotonic()
        self._copier: Any = None

    @property
    def reporting(self) -> bool:
        return self._copier is not None

    def report_from_now(self) -> None:
        import soxr

        if not self._copier:
            self._copier = soxr.ResampleStream(self.rate, RATE, 1, "int16", "MQ")
            Frame(OPENED, time=self._written_until).send()

    @property
    def ahead(self) -> float:
        return self._written_until - time.monotonic()

    def write(self, samples: bytes) -> None:
        time.sleep(max(self.ahead - 2 * LATENCY_SECONDS, 0))  # Some devices take audio at any speed.
        if self._stream.write(samples) or self.ahead < -LATENCY_SECONDS:  # It ran dry, so all that follows is later.
            self._written_until = time.monotonic()
            if self._copier:
                self._copier = None
                self.report_from_now()
        self._written_until += len(samples) / 2 / self.rate
        if self._copier:
            import numpy as np

            Frame(PLAYED, self._copier.resample_chunk(np.frombuffer(samples, np.int16)).tobytes()).send()


class _Player:
    def __init__(self) -> None:
        self._volume = 1.0

    def take(self, patience: float | None) -> Frame | None:
        """The next frame that begins or stops a sound."""
        while frame := _receive(patience):
            if frame.kind != VOLUME:
                return frame
            self._volume = float(frame.content) ** 2  # So that a slider's steps sound even.
        return None

    def _blocks(self, sound: Frame, output: _Output) -> Iterator[bytes]:
        if sound.kind == CHIME:
            yield tones(NOTES_HZ[sound.content.decode()], output.rate, AMPLITUDE * self._volume)
            return
        import numpy as np
        import soxr

        from ..audio.file import decode_file

        def pieces(samples: Any) -> Iterator[bytes]:
            for at in range(0, len(samples), size := len(output.silence) // 2):
                scaled = np.nan_to_num(samples[at : at + size]).clip(-1, 1) * (32767 * self._volume)
                yield scaled.astype(np.int16).tobytes()

        output.report_from_now()
        resampler = None
        for frames, rate in decode_file(io.BytesIO(sound.content), "the sound"):
            resampler = resampler or soxr.ResampleStream(rate, output.rate, 1)
            yield from pieces(resampler.resample_chunk(frames.mean(axis=1)))
        if resampler:
            yield from pieces(resampler.resample_chunk(np.zeros(0, np.float32), last=True))

    def play(self, sound: Frame, output: _Output) -> None:
        for block in self._blocks(sound, output):
            output.write(block)
            if self.take(0):
                return
        for _ in range(round(output.ahead / BLOCK_SECONDS)):  # Until the last of it has come out.
            output.write(output.silence)

    def linger(self, output: _Output) -> Frame | None:
        """The next sound, if it comes soon."""
        for _ in range(round(LINGER_SECONDS / BLOCK_SECONDS) * output.reporting):
            if (frame := self.take(0)) and frame.kind != STOP:
                return frame
            output.write(output.silence)
        return None


def _main(device: str | None = None) -> None:
    player = _Player()
    with suppress(AudioError), portaudio():
        pass  # Loading it now makes the first sound prompt.
    while sound := player.take(None):
        if sound.kind == STOP:
            continue
        try:
            layout = {"device": device, "channels": 1, "dtype": "int16", "latency": LATENCY_SECONDS}
            with portaudio("the speaker") as sounddevice, sounddevice.RawOutputStream(**layout) as stream:
                output = _Output(stream)
                while sound:
                    player.play(sound, output)
                    sound = None
                    Frame(DONE).send()
                    sound = player.linger(output)
        except (AudioError, ValueError) as error:  # The second is for a name that matches no device.
            if sound:
                Frame(DONE, str(error).encode()).send()
            rescan()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _main(*sys.argv[1:])
    os._exit(0)
