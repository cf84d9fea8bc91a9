"""Audio in, events out."""

import threading
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .binding.bundle import Bundle
from .binding.engine import Engine, Mode, Stats
from .bundle_cache import open_bundle
from .config.file import Config, load_config
from .config.grammar import Sensitivity
from .errors import AudioTypeError, UsageError
from .events import Event, Word

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SAMPLE_FORMATS = frozenset(order + code for order in ("", "<", "=", "@") for code in "hBbc")
WRONG_AUDIO = "audio must be bytes or one channel of int16 samples, at 16 kHz"
MOST_ALTERNATIVES = 100


def _check_samples(view: memoryview) -> None:
    has_channels = view.ndim > 1 and sum(size > 1 for size in view.shape or ()) > 1
    has_8_bits = getattr(view.obj, "itemsize", None) == 1  # An array of such samples, unlike plain bytes.
    if view.format not in SAMPLE_FORMATS or has_channels or has_8_bits:
        raise AudioTypeError(WRONG_AUDIO)


class Recognizer:
    """One stream of 16 kHz mono audio. Its methods may be called from any thread."""

    def __init__(
        self,
        bundle: Bundle,
        *,
        mode: Mode | None = None,
        skip_silence: bool = True,
        sensitivity: Sensitivity | None = None,
        nbest: int = 0,
    ) -> None:
        """The default mode is "wake" if there are wake phrases, and otherwise "always"."""
        self._engine: Engine | None = Engine(bundle, mode, skip_silence)
        self._lock = threading.Lock()
        self._file_lock = threading.Lock()
        self._odd_byte = b""
        self._device: str | None = None
        self._channel: int | None = None
        self._alternatives: Callable[[Event], Event] | None = None
        if not 0 <= nbest <= MOST_ALTERNATIVES:
            raise UsageError(f"nbest must be from 0 to {MOST_ALTERNATIVES}, not {nbest}")
        if nbest and bundle.intents:
            from .search.alternatives import Alternatives

            self._alternatives = Alternatives(self._engine, nbest).added_to
        for name, value in [(None, sensitivity.default), *sensitivity.own.items()] if sensitivity else []:
            if value is not None:
                self.set_sensitivity(value, name)

    @classmethod
    def from_config(
        cls, path: str | PathLike[str] | Config, *, mode: Mode | None = None, skip_silence: bool = True, nbest: int = 0
    ) -> Self:
        """From a YAML file, which is compiled or found in the cache, or from a bundle."""
        config = path if isinstance(path, Config) else load_config(Path(path))
        bundle = open_bundle(config)
        made = cls(bundle, mode=mode, skip_silence=skip_silence, sensitivity=config.sensitivity(bundle), nbest=nbest)
        made._device, made._channel = config.device, config.channel
        return made

    def _open(self) -> Engine:
        if self._engine is None:
            raise UsageError("the recognizer is closed")
        return self._engine

    @contextmanager
    def _locked(self) -> Iterator[Engine]:
        with self._lock:
            yield self._open()

    def _gather(self, events: Iterable[Event]) -> list[Event]:
        return list(map(self._alternatives, events) if self._alternatives else events)

    def _whole_samples(self, pcm: Any) -> bytes:
        try:
            view = memoryview(pcm)
        except TypeError:
            raise AudioTypeError(WRONG_AUDIO) from None
        _check_samples(view)
        data = self._odd_byte + view.tobytes()
        self._odd_byte = data[len(data) & ~1 :]
        return data[: len(data) & ~1]

    def feed(self, pcm: "bytes | bytearray | memoryview | NDArray[np.int16]") -> list[Event]:
        """Takes 16-bit samples, of any number. Bytes may end in the middle of a sample."""
        self._lock.acquire()  # This runs many times a second for years, and a `with` costs as much as all else here.
        try:
            engine = self._engine or self._open()
            if self._odd_byte or (found := engine.start(pcm, 0)) is None:
                found = engine.start(pcm := self._whole_samples(pcm), 0)
            return self._gather(engine.events_in(pcm, found)) if found else []
        finally:
            self._lock.release()

    def flush(self) -> list[Event]:
        """Ends the stream, and with it an open command. The next audio starts a new stream, at time 0."""
        with self._locked() as engine:
            self._odd_byte = b""
            return self._gather(engine.flush())

    def _block_by_block(
        self, blocks: "Generator[NDArray[np.int16] | None, None, None]"
    ) -> Generator[list[Event], None, None]:
        self.reset()
        with closing(blocks):
            for block in blocks:
                if block is None:
                    self.cancel()
                else:
                    yield self.feed(block)
        yield self.flush()

    def hear_file(self, path: str | PathLike[str], channel: int | None = None) -> list[Event]:
        """A WAV, FLAC, Ogg or MP3 file at any rate, as a stream of its own. Threads take turns."""
        from .audio.file import read_file  # NumPy and the codecs are loaded only for those who ask.

        with self._file_lock:
            return [event for events in self._block_by_block(read_file(Path(path), channel)) for event in events]

    def _from_microphone(self, device: str | None, channel: int | None) -> Generator[list[Event], None, None]:
        from .audio.microphone import read_microphone

        return self._block_by_block(
            read_microphone(device or self._device, self._channel if channel is None else channel)
        )

    def microphone(self, device: str | None = None, channel: int | None = None) -> Generator[Event, None, None]:
        """Events without end. By default it is the microphone of the configuration's `audio`, or else the system's."""
        with closing(self._from_microphone(device, channel)) as blocks:
            for events in blocks:
                yield from events

    async def microphone_async(
        self, device: str | None = None, channel: int | None = None
    ) -> AsyncGenerator[Event, None]:
        """The same for `async for`. The audio is read and searched in a thread."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        thread, blocks = ThreadPoolExecutor(1), self._from_microphone(device, channel)
        try:
            while True:
                for event in await asyncio.wrap_future(thread.submit(blocks.__next__)):
                    yield event
        finally:
            closed = thread.submit(blocks.close)
            thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closed))

    def reset(self) -> None:
        """Starts a new stream, and drops an open command."""
        with self._locked() as engine:
            self._odd_byte = b""
            engine.reset()

    def cancel(self) -> None:
        """Drops an open command with no event, as when audio was lost. Time goes on."""
        with self._locked() as engine:
            engine.cancel()

    def listen(self) -> None:
        """Takes one command now, as if a wake phrase had been said."""
        with self._locked() as engine:
            engine.listen()

    def ask(self) -> None:
        """Takes a spoken yes or no now, in place of a command."""
        with self._locked() as engine:
            engine.ask()

    def press(self) -> None:
        """Push-to-talk: takes a command that no pause ends, until `release`."""
        with self._locked() as engine:
            engine.press(True)

    def release(self) -> None:
        """The result comes with the next quarter of a second of audio, or with `flush`."""
        with self._locked() as engine:
            engine.press(False)

    def set_context(self, name: str | None) -> None:
        """Enables only the intents of one of the configuration's `contexts`; None enables all."""
        with self._locked() as engine:
            engine.set_context(name)

    def set_sensitivity(self, sensitivity: float, name: str | None = None) -> None:
        """For the wake phrase or intent `name`, or else for all that have none of their own."""
        if not 0 <= sensitivity <= 1:
            raise UsageError(f"the sensitivity must be from 0 to 1, not {sensitivity}")
        with self._locked() as engine:
            engine.set_sensitivity(sensitivity, name)

    @property
    def awake(self) -> bool:
        """Whether a command would be taken now."""
        with self._locked() as engine:
            return engine.awake

    @property
    def hears_speech(self) -> bool:
        """Whether speech has begun that an event may answer."""
        with self._locked() as engine:
            return engine.hears_speech

    @property
    def partial(self) -> tuple[Word, ...]:
        """The best words so far of an open command. They may still change."""
        with self._locked() as engine:
            return engine.partial()

    @property
    def stats(self) -> Stats:
        with self._locked() as engine:
            return engine.stats()

    def close(self) -> None:
        with self._lock:
            self._engine = self._alternatives = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
