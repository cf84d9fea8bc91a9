"""One endless stream through recognisers that can be exchanged, with its recent audio at hand."""

import io
import wave
from collections import deque
from collections.abc import Iterator
from functools import partial

from ..binding import RATE
from ..events import Command, Event, Message, changed_where, later
from ..graphs.labels import WILDCARD
from ..recognizer import Recognizer

KEPT_SECONDS = 22  # The wait for speech, the longest command and its closing pause.
REPLAYED_SECONDS = 3  # Longer than a wake phrase.


def as_wav(pcm: bytes, rate: int = RATE, width: int = 2, channels: int = 1) -> bytes:
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(pcm)
    return content.getvalue()


def wildcard_spans(message: Message) -> list[dict[str, float]]:
    """As its slots have them."""
    return [{"start": w["start"], "end": w["end"]} for w in message.get("words", ()) if w["text"] == WILDCARD]


class Stream:
    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self._recent: deque[bytes] = deque()
        self._kept_samples = self._samples = 0
        self._origin = 0  # The sample at which the recogniser's own time begins.
        self._settled = 0  # Audio before this sample has had its events, or is to have none.
        self._secret_until = 0.0

    @property
    def now(self) -> float:
        return self._samples / RATE

    def _messages(self, events: list[Event]) -> Iterator[Message]:
        for event in events:
            message: Message = event.to_dict(secrets=True) | ({"secret": True} if event.secret else {})
            shift, spans = partial(later, seconds=self._origin / RATE), wildcard_spans(message)
            message = shift(message)
            if isinstance(event, Command):
                message["slots"] = changed_where(message["slots"], spans.__contains__, shift)
                message["words"] = tuple(map(shift, message["words"]))
            self._settled = max(self._settled, round(message["end"] * RATE))
            if event.secret:
                self._secret_until = message["at"]
            yield message

    def feed(self, block: bytes) -> Iterator[Message]:
        self._recent.append(block)
        self._samples += len(block) // 2
        self._kept_samples += len(block) // 2
        while self._kept_samples > KEPT_SECONDS * RATE:
            self._kept_samples -= len(self._recent.popleft()) // 2
        return self._messages(self.recognizer.feed(block))

    def flush(self) -> Iterator[Message]:
        return self._messages(self.recognizer.flush())

    def cancel(self) -> None:
        self.recognizer.cancel()
        self._settled = self._samples

    def _since(self, sample: int) -> bytes:
        return b"".join(self._recent)[2 * max(sample - (self._samples - self._kept_samples), 0) :]

    def exchange(self, recognizer: Recognizer) -> Iterator[Message]:
        """The new one hears the last seconds again, so a phrase that was under way is not lost."""
        audio = self._since(max(self._settled, self._samples - REPLAYED_SECONDS * RATE))
        self.recognizer, self._origin = recognizer, self._samples - len(audio) // 2
        return self._messages(recognizer.feed(audio))

    def audio(self, start: float, end: float | None = None) -> bytes:
        """As much of it as is still kept, and nothing from before the end of a secret."""
        pcm = self._since(round(max(start, self._secret_until) * RATE))
        later = 0 if end is None else max(self._samples - round(end * RATE), 0)
        return pcm[: max(len(pcm) - 2 * later, 0)]

    def level_db(self) -> int:
        """The peak of the last block, to the nearest 3 dB or so."""
        samples = memoryview(self._recent[-1] if self._recent else b"").cast("h")[::3]
        return max(3 * (max(map(abs, samples), default=0) ** 2).bit_length() - 90, -90)
