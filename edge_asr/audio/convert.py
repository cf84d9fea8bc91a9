"""Any rate and any number of channels to what the engine takes."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..binding import RATE
from .channels import ChannelChoice

FOLLOWED_SECONDS = 0.25
Frames = NDArray[np.float32]  # One row for each instant, from -1 to 1.
Pcm = NDArray[np.int16]


class Converter:
    def __init__(self, name: str, rate: float, channels: int, channel: int | None) -> None:
        self._choice = ChannelChoice(name, rate, channels, channel)
        self._step = round(rate * FOLLOWED_SECONDS)
        self._resampler = None
        if rate != RATE:
            import soxr

            self._resampler = soxr.ResampleStream(rate, RATE, 1)

    def _followed(self, channels: Frames) -> Iterator[Frames]:
        for at in range(0, channels.shape[1], self._step):
            part = channels[:, at : at + self._step]
            movements = np.abs(np.diff(part)).sum(axis=1)  # Differences ignore an offset.
            yield part[self._choice.follow(part.shape[1], movements.tolist())]

    def convert(self, frames: Frames, last: bool = False) -> Pcm:
        mono = np.zeros(0, np.float32)
        if len(frames):
            channels = np.ascontiguousarray(frames.T[self._choice.candidates])
            if not np.abs(channels).max() <= 1:
                channels = np.nan_to_num(channels).clip(-1, 1)
            mono = channels[0] if len(channels) == 1 else np.concatenate(list(self._followed(channels)))
        if self._resampler:
            mono = self._resampler.resample_chunk(mono, last=last)
        return np.rint(mono * 32768).clip(-32768, 32767).astype(np.int16)

    def convert_all(self, blocks: Iterable[Frames]) -> Iterator[Pcm]:
        yield from map(self.convert, blocks)
        yield self.convert(np.zeros((0, 1), np.float32), last=True)
