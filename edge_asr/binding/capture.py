"""The samples of sound devices: taken from PortAudio's thread, measured, mixed and resampled, all with no NumPy."""

import fcntl
import io
import math
import os
import select
import struct
from array import array
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from . import RATE
from .core import ffi, lib

SAMPLES = ffi.typeof("int16_t[]")
HEADER = struct.Struct("=dII")
PIPE_BYTES = 1 << 20  # Five seconds of 48 kHz stereo.
RATE_STEP = 25  # Rates are rounded to this, which bounds the number of filters.
TAPS = 64  # At the lower of the two rates.
CUTOFF = 0.975  # Of half that rate.


class Taken(NamedTuple):
    frames: bytearray
    ended_at: float  # On the monotonic clock.
    after_gap: bool


class Inlet:
    """A callback for PortAudio that runs no Python, and the pipe through which its blocks come."""

    def __init__(self, channels: int) -> None:
        self._reading, self._writing = (io.FileIO(end, mode) for end, mode in zip(os.pipe(), "rw", strict=True))
        with suppress(OSError, AttributeError):  # Only Linux has it.
            fcntl.fcntl(self._writing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self._arrival = select.poll()
        self._arrival.register(self._reading, select.POLLIN)
        self._outlet = ffi.new("easr_host_outlet *", {"pipe": self._writing.fileno(), "channels": channels})
        self.hurry()
        self.callback = int(ffi.cast("uintptr_t", ffi.addressof(lib, "easr_host_pass_on")))
        self.user_data = ffi.cast("void *", self._outlet)

    def hurry(self) -> None:
        """For the next seconds, each block comes at once, as it does after a sound."""
        self._outlet.prompt_blocks = lib.EASR_HOST_PROMPT_BLOCKS

    def _read(self, size: int) -> bytearray:
        missing = memoryview(content := bytearray(size))
        while missing:  # The callback may still be writing.
            missing = missing[self._reading.readinto(missing) :]
        return content

    def take(self, patience: float) -> Taken | None:
        """None if nothing comes in `patience` seconds."""
        if not self._arrival.poll(1000 * patience):
            return None
        ended_at, size, after_gap = HEADER.unpack(self._read(HEADER.size))
        return Taken(self._read(size), ended_at, bool(after_gap))

    def stop_reading(self) -> None:
        """Before the stream is closed, since its callback may be waiting for room."""
        self._reading.close()

    def close(self) -> None:
        self._reading.close()
        self._writing.close()


def energy(samples: bytes) -> int:
    return int(lib.easr_host_energy(ffi.from_buffer(SAMPLES, samples), len(samples) // 2))


def one_channel(frames: bytes | bytearray, channels: int, channel: int) -> tuple[bytearray, int]:
    """Its samples, and the sum of their changes."""
    count = len(frames) // (2 * channels)
    out = bytearray(2 * count)
    moved = lib.easr_host_channel(
        ffi.from_buffer(SAMPLES, frames), count, channels, channel, ffi.from_buffer(SAMPLES, out)
    )
    return out, moved


def mixed(frames: "memoryview[float]", channels: int, gain: float) -> bytes:
    """As one channel of 16 bits. The gain is at most 1."""
    out = ffi.new(SAMPLES, len(frames) // channels)
    lib.easr_host_mix(ffi.from_buffer("float[]", frames), len(out), channels, gain, out)
    return bytes(ffi.buffer(out))


def _low_pass(taps: int, delay: float, cutoff: float) -> list[int]:
    """A sinc under Blackman's window."""
    weights = []
    for place in (at - taps / 2 + 1 - delay for at in range(taps)):
        turn, angle = 2 * math.pi * place / taps, math.pi * cutoff * place
        weights.append(
            (math.sin(angle) / angle if angle else 1) * (0.42 + 0.5 * math.cos(turn) + 0.08 * math.cos(2 * turn))
        )
    scale = (1 << 14) / sum(weights)
    return [round(scale * weight) for weight in weights]


@lru_cache(4)  # A speaker's sounds come at a few rates, and a small board takes a while over each.
def _filters(taps: int, phases: int, cutoff: float) -> Any:
    weights = (weight for phase in range(phases) for weight in _low_pass(taps, phase / phases, cutoff))
    return ffi.from_buffer(SAMPLES, array("h", weights))


class Resampler:
    """A polyphase filter between any two rates. Files go through soxr, which needs NumPy."""

    def __init__(self, rate: float, new_rate: float = RATE) -> None:
        rate, new_rate = (RATE_STEP * round(one / RATE_STEP) for one in (rate, new_rate))
        shared, ratio = math.gcd(rate, new_rate), max(rate / new_rate, 1)
        self._up, self._down = new_rate // shared, rate // shared
        self._taps = lib.EASR_HOST_LANES * math.ceil(TAPS * ratio / lib.EASR_HOST_LANES)
        self._filters = _filters(self._taps, self._up, CUTOFF / ratio)
        self._held, self._first = bytes(self._taps - 2), 0

    def convert(self, samples: bytes | bytearray) -> bytes:
        if self._up == self._down:
            return bytes(samples)
        held = self._held + samples
        places = (len(held) // 2 - self._taps + 1) * self._up - self._first
        count = max(-(-places // self._down), 0)
        out = ffi.new(SAMPLES, count)
        lib.easr_host_resample(
            ffi.from_buffer(SAMPLES, held), self._filters, self._taps, self._up, self._down, self._first, out, count
        )
        used, self._first = divmod(self._first + count * self._down, self._up)
        self._held = held[2 * used :]
        return bytes(ffi.buffer(out))

    def finish(self) -> bytes:
        """What the filter still holds."""
        return b"" if self._up == self._down else self.convert(bytes(self._taps))
