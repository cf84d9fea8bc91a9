"""Which of a source's channels to listen to."""

from collections import deque
from collections.abc import Sequence

from ..errors import AudioError

LOWEST_RATE, HIGHEST_RATE = 4000, 384000
MOST_CHANNELS = 64
MEMORY_SECONDS = 1.5  # Longer than a pause in a command, and so short that a dead channel is soon left.


def check_layout(name: str, rate: float, channels: int) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise AudioError(f"{name} has {rate:g} samples a second; {LOWEST_RATE} to {HIGHEST_RATE} can be used")
    if not 0 < channels <= MOST_CHANNELS:
        raise AudioError(f"{name} has {channels} channels; 1 to {MOST_CHANNELS} can be used")


class ChannelChoice:
    """With no channel given it follows the loudest, since mixing would cancel an inverted one."""

    def __init__(self, name: str, rate: float, channels: int, channel: int | None) -> None:
        check_layout(name, rate, channels)
        if channel is not None and channel >= channels:
            raise AudioError(f"{name} has no channel {channel}: it has {channels}, counted from 0")
        self.candidates = list(range(channels)) if channel is None else [channel]
        self._most_frames = MEMORY_SECONDS * rate
        self._recent: deque[tuple[int, Sequence[float]]] = deque()
        self._frames = self._chosen = 0

    def follow(self, frames: int, movements: Sequence[float]) -> int:
        """Takes how much each candidate moved in a block, and gives the place among them of the one to use."""
        self._recent.append((frames, movements))
        self._frames += frames
        while self._frames > self._most_frames and len(self._recent) > 1:
            self._frames -= self._recent.popleft()[0]
        totals = [sum(column) for column in zip(*(moved for _, moved in self._recent), strict=True)]
        if max(totals) > 3 * totals[self._chosen]:  # Only a far louder one is worth the click.
            self._chosen = totals.index(max(totals))
        return self._chosen
