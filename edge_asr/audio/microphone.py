"""A microphone, through PortAudio. Capturing imports neither NumPy nor logging, since the daemon does it all day."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..binding import RATE
from ..binding.capture import Inlet, Resampler, one_channel
from ..errors import AudioError
from .channels import ChannelChoice
from .devices import NO_MICROPHONE, portaudio

if TYPE_CHECKING:
    from .convert import Pcm

BLOCK_SECONDS = 0.08  # As binding/capture.h expects.
STEADY_SAMPLES = RATE  # Less unbroken audio than this holds no command.
OVERFLOWED = "the microphone's audio overflowed, so some was lost; the machine may be too busy"
REPEAT_SECONDS = 60  # A fault that comes and goes is logged this often at most.


class Block(NamedTuple):
    pcm: bytes
    ended_at: float  # On the monotonic clock.


@contextmanager
def _opened(found: dict[str, Any], name: str, channels: int) -> Iterator[Inlet]:
    rate = found["default_samplerate"]  # Many refuse 16 kHz, and PortAudio prints errors when it is tried.
    layout = {"samplerate": rate, "blocksize": round(rate * BLOCK_SECONDS), "channels": channels, "dtype": "int16"}
    with closing(Inlet(channels)) as inlet, portaudio(name) as sounddevice:
        # Only the base class takes a callback in C. The library's manual has it under "Expert Mode".
        calling = {"callback": inlet.callback, "userdata": inlet.user_data, "wrap_callback": None}
        with sounddevice._StreamBase("input", device=found["index"], dither_off=True, **layout, **calling):
            try:
                yield inlet
            finally:
                inlet.stop_reading()


def _find(sounddevice: Any, device: str | None) -> dict[str, Any]:
    try:
        return dict(sounddevice.query_devices(int(device) if device and device.isdecimal() else device, "input"))
    except (ValueError, OverflowError, sounddevice.PortAudioError):
        names = [repr(found["name"]) for found in sounddevice.query_devices() if found["max_input_channels"]]
        if not names:
            raise AudioError(
                f"{NO_MICROPHONE}: plug one in, or give a file; `edge-asr doctor` looks for the cause"
            ) from None
        wanted = f"no single microphone matches {device!r}" if device else "there is no default microphone"
        raise AudioError(f"{wanted}; choose with --device from: {', '.join(names)}") from None


def capture(
    device: str | None, channel: int | None, patience: float, opened: Callable[[Inlet], object] = lambda inlet: None
) -> Generator[Block | None, None, None]:
    """Blocks without end. None marks a place where audio was lost.

    An unplugged card only stops calling back, so `patience` seconds with no audio count as its loss.
    """
    with portaudio() as sounddevice:
        found = _find(sounddevice, device)
    name = f"the microphone {found['name']!r}"
    channels = min(found["max_input_channels"], 2 if channel is None else channel + 1)
    choice = ChannelChoice(name, found["default_samplerate"], channels, channel)
    resampler = Resampler(found["default_samplerate"])

    def converted(frames: bytearray) -> bytes:
        samples, moved = zip(*(one_channel(frames, channels, one) for one in choice.candidates), strict=True)
        return resampler.convert(samples[choice.follow(len(samples[0]) // 2, moved)])

    with _opened(found, name, channels) as inlet:
        opened(inlet)
        while taken := inlet.take(patience):
            if taken.after_gap:
                yield None
            yield Block(converted(taken.frames), taken.ended_at)
            del taken  # Or a quiet room's next second would need room beside this one.
    raise AudioError(f"{name} has stopped giving audio; it may be unplugged")


def read_microphone(
    device: str | None = None, channel: int | None = None, patience: float = 3
) -> Generator["Pcm | None", None, None]:
    """As `capture`, for a program with nobody to try again. It tells of lost audio, and gives up if that is all."""
    import logging

    import numpy as np

    unbroken = unusable = 0
    warned_at = -math.inf
    with closing(capture(device, channel, patience)) as blocks:
        for block in blocks:
            if block:
                unbroken += len(block.pcm) // 2
                yield np.frombuffer(block.pcm, np.int16)
                continue
            unusable, unbroken = 0 if unbroken >= STEADY_SAMPLES else unusable + unbroken, 0
            if unusable > patience * RATE:
                raise AudioError("the microphone overflows all the time, so nothing can be heard; try another USB port")
            if time.monotonic() - warned_at > REPEAT_SECONDS:
                warned_at = time.monotonic()
                logging.getLogger(__name__).warning(OVERFLOWED)
            yield None
