"""Audio in, events out."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from .binding.bundle import Bundle
from .binding.core import lib
from .binding.engine import Engine, Mode, Stats
from .config.file import Config, load_config
from .config.sensitivity import Sensitivity
from .events import Event, Word
from .store import open_bundle

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Recognizer:
    """One stream of 16 kHz mono audio. Its methods may be called from any thread."""

    def __init__(
        self,
        bundle: Bundle,
        *,
        mode: Mode | None = None,
        skip_silence: bool = True,
        sensitivity: Sensitivity | None = None,
    ) -> None:
        """The default mode is "wake" if there are wake phrases, and otherwise "always"."""
        self._engine: Engine | None = Engine(bundle, mode, skip_silence)
        self._lock = threading.Lock()
        self._odd_byte = b""
        for name, value in [(None, sensitivity.default), *sensitivity.own.items()] if sensitivity else []:
            if value is not None:
                self.set_sensitivity(value, name)

    @classmethod
    def from_config(
        cls, path: str | PathLike[str] | Config, *, mode: Mode | None = None, skip_silence: bool = True
    ) -> Self:
        """From a YAML file, which is compiled or found in the cache, or from a bundle."""
        config = path if isinstance(path, Config) else load_config(Path(path))
        bundle = open_bundle(config)
        return cls(
            bundle,
            mode=mode,
            skip_silence=skip_silence,
            sensitivity=config.sensitivity(bundle.phrases + bundle.intents),
        )

    @contextmanager
    def _locked(self) -> Iterator[Engine]:
        with self._lock:
            if self._engine is None:
                raise ValueError("the recognizer is closed")
            yield self._engine

    def feed(self, pcm: "bytes | bytearray | memoryview | NDArray[np.int16]") -> list[Event]:
        """Takes 16-bit samples, of any number. Bytes may end in the middle of a sample."""
        view = memoryview(pcm)  # type: ignore[arg-type]
        if view.format.lstrip("<=@") not in ("h", "B", "b", "c") or sum(size > 1 for size in view.shape or ()) > 1:
            raise TypeError("audio must be bytes or one channel of int16 samples, at 16 kHz")
        with self._locked() as engine:
            data = self._odd_byte + view.tobytes()
            whole = len(data) - len(data) % 2
            self._odd_byte = data[whole:]
            return list(engine.feed(memoryview(data)[:whole]))

    def flush(self) -> list[Event]:
        """Ends the stream, and with it an open command. The next audio starts a new stream, at time 0."""
        with self._locked() as engine:
            self._odd_byte = b""
            return list(engine.flush())

    def reset(self) -> None:
        """Starts a new stream, and drops an open command."""
        with self._locked() as engine:
            self._odd_byte = b""
            lib.easr_engine_reset(engine.handle)

    def cancel(self) -> None:
        """Drops an open command with no event, as when audio was lost. Time goes on."""
        with self._locked() as engine:
            lib.easr_engine_cancel(engine.handle)

    def listen(self) -> None:
        """Takes one command now, as if a wake phrase had been said."""
        with self._locked() as engine:
            lib.easr_engine_listen(engine.handle)

    def ask(self) -> None:
        """Takes a spoken yes or no now, in place of a command."""
        with self._locked() as engine:
            lib.easr_engine_ask(engine.handle)

    def press(self) -> None:
        """Push-to-talk: takes a command that no pause ends, until `release`."""
        with self._locked() as engine:
            lib.easr_engine_press(engine.handle, True)

    def release(self) -> None:
        """The result comes with the next quarter of a second of audio, or with `flush`."""
        with self._locked() as engine:
            lib.easr_engine_press(engine.handle, False)

    def set_context(self, name: str | None) -> None:
        """Enables only the intents of one of the configuration's `contexts`; None enables all."""
        with self._locked() as engine:
            names = engine.bundle.contexts
            if name is not None and name not in names:
                raise ValueError(f"unknown context {name!r}; the configuration has: {', '.join(names) or 'none'}")
            lib.easr_engine_set_context(engine.handle, lib.EASR_ALL_INTENTS if name is None else names.index(name))

    def set_sensitivity(self, sensitivity: float, name: str | None = None) -> None:
        """For the wake phrase or intent `name`, or else for all that have none of their own."""
        if not 0 <= sensitivity <= 1:
            raise ValueError(f"the sensitivity must be from 0 to 1, not {sensitivity}")
        with self._locked() as engine:
            value = round(sensitivity * lib.EASR_ONE)
            if name is None:
                lib.easr_engine_set_sensitivity(engine.handle, value)
                return
            tables = {lib.EASR_NAMES_PHRASE: engine.bundle.phrases, lib.EASR_NAMES_INTENT: engine.bundle.intents}
            if not (found := [(table, names.index(name)) for table, names in tables.items() if name in names]):
                raise ValueError(f"{name!r} is neither a wake phrase nor an intent")
            for table, number in found:
                lib.easr_engine_set_own_sensitivity(engine.handle, table, number, value)

    @property
    def awake(self) -> bool:
        """Whether a command would be taken now."""
        with self._locked() as engine:
            return bool(lib.easr_engine_awake(engine.handle))

    @property
    def hears_speech(self) -> bool:
        """Whether speech has begun that an event may answer."""
        with self._locked() as engine:
            return bool(lib.easr_engine_hears_speech(engine.handle))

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
            self._engine = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
