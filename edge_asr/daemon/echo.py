"""What the speaker has played, set against what the microphone hears.

The speaker is opened afresh for each spell of sound, so its delay changes, and the canceller must learn the room again.
Left alone that takes it ten seconds, and it never catches up with a speaker whose clock drifts. So it keeps going over
the last second, and learns eight times as fast.
"""

import logging
import math
from collections import deque
from itertools import pairwise

from ..audio.speex import FRAME, FRAME_BYTES, TAIL, Canceller
from ..binding import RATE
from ..binding.bundle import Bundle
from ..binding.capture import energy
from ..config.grammar import Sensitivity
from ..errors import AudioError
from ..events import Message, Wake
from ..recognizer import Recognizer
from .frames import Frame
from .playback_child import OPENED

KEPT_SECONDS = 6
LONGEST_DELAY = 20 * FRAME  # From the speaker to the microphone. Bluetooth takes half of that.
MARGIN = FRAME  # The filter starts this long before the echo is thought to.
HOP_BYTES, FEWEST_HOPS = 256, 12
# In frames. At first it rehearses more often, and looks for the delay.
REHEARSED, REHEARSAL_STEP, EARLY = 28, 4, 64
LIKENESS = 0.95  # The sensitivity at which a phrase is looked for in what was played.
# So soon after a sound begins, much of its echo is left, and is garbled enough to be a doubtful phrase.
UNLEARNT_SECONDS, SURE = 0.6, 0.8

log = logging.getLogger(__name__)


def _rises(pcm: bytes) -> list[float]:
    """Where sound sets in, which a room blurs less than where it ends."""
    levels = [math.sqrt(energy(pcm[at : at + HOP_BYTES])) for at in range(0, len(pcm), HOP_BYTES)]
    return [later - earlier for earlier, later in pairwise(levels)]


def _delay(heard: bytes, played: bytes) -> int | None:
    """In samples, if one stands out."""
    ours, theirs = _rises(heard), _rises(played)
    lags = range(min(2 * LONGEST_DELAY // HOP_BYTES, len(ours) - FEWEST_HOPS))

    def likeness(lag: int) -> float:
        ahead = theirs[: len(ours) - lag]
        return sum(a * b for a, b in zip(ours[lag:], ahead, strict=False)) / (math.hypot(*ahead) + 1)

    best = max(lags, key=likeness, default=0)
    return best * HOP_BYTES // 2 if likeness(best) > 0.4 * math.hypot(*ours) else None


class Echo:
    def __init__(self) -> None:
        self._played = bytearray()
        self._played_from = 0.0  # On the monotonic clock.
        self._heard_until = 0.0
        self._opened_at = -math.inf
        self._place: int | None = None  # In `_played`, of the sample that goes with the first of `_held`.
        self._held = b""  # Less than a frame.
        self._owed: bytes | None = None  # The frame that is inside the canceller, while that runs.
        self._delay = 0
        self._canceller: Canceller | None = None
        self._lesson: deque[bytes] = deque(maxlen=EARLY)  # The last frames that were heard.
        self._taught = 0
        self._unable = False

    def played(self, frame: Frame) -> None:
        if frame.kind == OPENED:
            since = min(round((frame.time - self._played_from) * RATE), len(self._played) // 2 + KEPT_SECONDS * RATE)
            since = max(since, 0)  # What came before is kept, since `holds` may yet be asked about it.
            self._played, self._played_from = bytearray(self._between(0, since)), frame.time - since / RATE
            self._opened_at = frame.time
            self.lose_place()
        self._played += frame.content
        if (old := len(self._played) // 2 - KEPT_SECONDS * RATE) > 0:
            del self._played[: 2 * old]
            self._played_from += old / RATE
            self._place = None if self._place is None else self._place - old

    def lose_place(self) -> None:
        """Audio was lost, on either side."""
        self._place, self._canceller, self._taught = None, None, 0
        self._lesson.clear()

    def removed(self, block: bytes, ended_at: float) -> bytes:
        """While there is an echo, the audio comes out up to two frames late. No sample is lost or added."""
        self._heard_until = ended_at
        if self._unable or (self._owed is None and ended_at > self._played_from + len(self._played) / 2 / RATE + 2):
            return block
        held, out = self._held + block, b""
        if self._place is None:
            self._place = round((ended_at - self._played_from) * RATE) - len(held) // 2
        while len(held) >= FRAME_BYTES:
            out += self._frame(held[:FRAME_BYTES], self._place)
            held, self._place = held[FRAME_BYTES:], self._place + FRAME
        if self._owed is None:
            out, held, self._place = out + held, b"", self._place + len(held) // 2
        self._held = held
        return out

    def holds(self, wake: Message, bundle: Bundle) -> bool:
        """Whether the speaker was saying this phrase, or anything like it, as the microphone heard it."""
        heard_at = self._heard_until - (wake["at"] - wake["start"])
        began_at = heard_at - LONGEST_DELAY / RATE
        if not energy(played := bytes(self._played[2 * max(round((began_at - self._played_from) * RATE), 0) :])):
            return False
        if 0 <= heard_at - self._opened_at < UNLEARNT_SECONDS and wake["confidence"] < SURE:
            return True
        listener = Recognizer(bundle, mode="wake", sensitivity=Sensitivity(LIKENESS))
        events = listener.feed(bytes(RATE) + played) + listener.flush()
        return any(isinstance(event, Wake) and event.phrase == wake["phrase"] for event in events)

    def _between(self, start: int, end: int) -> bytes:
        known = self._played[2 * max(start, 0) : 2 * max(end, 0)]
        return (bytes(2 * min(max(-start, 0), end - start)) + known).ljust(2 * (end - start), b"\0")

    def _frame(self, heard: bytes, place: int) -> bytes:
        owed, self._owed = self._owed, None
        if not energy(self._between(place - self._delay - 2 * TAIL, place + FRAME)):
            self._lesson.clear()
            return (owed or b"") + heard
        try:
            canceller = self._rehearsed(place)
        except AudioError as error:
            log.warning("%s", error)
            self._unable = True
            return heard
        cleaned = canceller.clean(heard, self._between(place - self._delay, place - self._delay + FRAME))
        self._owed, self._taught = heard, self._taught + 1
        self._lesson.append(heard)
        return cleaned if owed else b""

    def _rehearsed(self, place: int) -> Canceller:
        """`place` is where the lesson ends."""
        lesson, early = list(self._lesson), self._taught < EARLY
        times = 2 * (self._taught % 2 == 0) if self._taught < REHEARSED else int(self._taught % REHEARSAL_STEP == 0)
        if early and times:
            found = _delay(b"".join(lesson), self._between(place - len(lesson) * FRAME, place))
            if found is not None and abs((wanted := max(found - MARGIN, 0)) - self._delay) > MARGIN * 3 // 4:
                self._delay, self._canceller, times = wanted, None, 6
        self._canceller = self._canceller or Canceller()
        for back in [*range(min(len(lesson), REHEARSED), 0, -1)] * times:
            start = place - self._delay - back * FRAME
            self._canceller.learn(lesson[-back], self._between(start, start + FRAME))
        return self._canceller
