"""Any rate and any number of channels to what the engine takes."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr
from numpy.typing import NDArray

from ..errors import AudioError
from ..model.frontend import RATE

LOWEST_RATE, HIGHEST_RATE = 4000, 384000
MOST_CHANNELS = 64
Frames = NDArray[np.float32]  # One row for each instant, from -1 to 1.
Pcm = NDArray[np.int16]


class Converter:
    """With no channel given it follows the loudest, since mixing would cancel an inverted one."""

    def __init__(self, name: str, rate: float, channels: int, channel: int | None) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise AudioError(f"{name} has {rate:g} samples a second; {LOWEST_RATE} to {HIGHEST_RATE} can be used")
        if not 0 < channels <= MOST_CHANNELS:
            raise AudioError(f"{name} has {channels} channels; 1 to {MOST_CHANNELS} can be used")
        if channel is not None and channel >= channels:
            raise AudioError(f"{name} has no channel {channel}: it has {channels}, counted from 0")
        self._channel = channel or 0
        self._activity = np.zeros(channels) if channel is None and channels > 1 else None
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, 1)

    def convert(self, frames: Frames, last: bool = False) -> Pcm:
        channels = np.ascontiguousarray(frames.T)
        if not np.abs(channels).max(initial=0) <= 1:
            channels = np.nan_to_num(channels).clip(-1, 1)
        if self._activity is not None and len(frames):
            self._activity += np.abs(channels[:, 1:] - channels[:, :-1]).sum(axis=1)  # Differences ignore an offset.
            if self._activity.max() > 3 * self._activity[self._channel]:  # Only a far louder one is worth the click.
                self._channel = int(self._activity.argmax())
        mono = channels[self._channel] if len(frames) else np.zeros(0, np.float32)
        if self._resampler:
            mono = self._resampler.resample_chunk(mono, last=last)
        return np.rint(mono * 32768).clip(-32768, 32767).astype(np.int16)

    def convert_all(self, blocks: Iterable[Frames]) -> Iterator[Pcm]:
        yield from map(self.convert, blocks)
        yield self.convert(np.zeros((0, 1), np.float32), last=True)
