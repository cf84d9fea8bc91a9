"""What a service is, what it may ask of the daemon, and the table of them. Services know nothing of one another."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..config.tree import Node
from ..errors import ConfigError
from ..events import Message
from .background import described, in_thread
from .saved_state import SavedState
from .secrets import Secrets
from .service_settings import read_home_assistant, read_mqtt, read_satellite, read_transcriber, read_web, read_wyoming

if TYPE_CHECKING:
    from .loading import Loaded


class Kind(NamedTuple):
    read: Callable[[Node, Path, Secrets], Any]  # Gives its settings, which a reload compares.
    service: str  # Imported only if the key is configured.


SERVICES = {
    "mqtt": Kind(read_mqtt, "mqtt.Mqtt"),
    "wyoming": Kind(read_wyoming, "wyoming.Wyoming"),
    "web": Kind(read_web, "web.server.Web"),
    "transcriber": Kind(read_transcriber, "home_assistant.transcriber.Transcriber"),
    "home_assistant": Kind(read_home_assistant, "home_assistant.service.HomeAssistant"),
    "satellite": Kind(read_satellite, "satellite.server.Satellite"),
}
CLOSING_SECONDS = 0.5

Sound = bytes | AsyncIterable[bytes]  # A WAV, FLAC, MP3 or Ogg file, or 16 kHz samples as they come.
OwnRequests = Mapping[str, Callable[[dict[str, Any]], None]]  # By type. They may raise ValueError.

log = logging.getLogger(__name__)


def _imported(path: str) -> Any:
    module, name = path.rsplit(".", 1)
    return getattr(import_module(f".{module}", __package__), name)


class Host(Protocol):
    """The daemon, as a service sees it. A request that cannot be met raises an EdgeAsrError."""

    loaded: "Loaded"
    saved: SavedState

    def state(self) -> Message: ...
    def status(self) -> Message:
        """The level, and the words so far."""

    def health(self) -> dict[str, Any]: ...
    def answer(self, request: str | bytes | dict[str, Any], own: OwnRequests | None = None) -> asyncio.Future[Message]:
        """Starts a client's request at once. A reader that waits for the reply holds up that client's next mute."""

    def listen(self, *, held: bool = False) -> None: ...
    def release(self) -> None: ...
    def cancel(self) -> None: ...
    def mute(self, muted: bool) -> None: ...
    def speaking(self, seconds: float) -> None: ...
    def set_context(self, name: str | None) -> None: ...
    def enable_wake(self, phrases: Collection[str] | None) -> None:
        """None enables all."""

    @property
    def now(self) -> float:
        """Seconds of audio so far, as in events."""

    def audio(self, start: float, end: float | None = None) -> bytes:
        """16 kHz samples, from the last 22 s."""

    def live_audio(self, start: float | None = None) -> AsyncGenerator[bytes, None]:
        """From `start`, or from now, until a mute or a gap. While it is open, no command is taken here."""

    async def play(self, sound: Sound) -> bool:
        """Sounds take turns. False if a person ended it: by "stop", a wake phrase, `listen` or `cancel`."""

    async def say(self, text: str) -> bool: ...
    async def ring(self, sound: bytes | None = None, seconds: float = ...) -> None:
        """Repeats a file, or the built-in alarm, until a person ends it."""

    @property
    def volume(self) -> float: ...
    def set_volume(self, level: float) -> None: ...

    async def reload(self) -> None: ...
    async def replace_list(self, name: str, values: list[Any] | None) -> None: ...
    async def refresh(self) -> None:
        """Compiles the keys in force again, with whatever `read_config` now lays over them. It reads no settings."""


class Service:
    """Does nothing. A service overrides what it needs, and none of its plain methods may block."""

    def __init__(self, settings: Any, host: Host) -> None:
        self.settings, self.host = settings, host

    async def start(self) -> None:
        """It may wait for a peer only briefly."""

    async def settled(self) -> None:
        """Returns once it is in touch with its peer, or has given up. `--input` waits for that."""

    async def close(self) -> None:
        pass

    def report(self, message: Message) -> None:
        """Every event, with its secrets hidden; `state` on each change; and `action` as each action ends."""

    def progress(self) -> None:
        """After each block of audio."""

    def health(self) -> dict[str, Any]:
        return {}

    def claims(self, command: Message) -> bool:
        """Whether it will `handle` this command, whose intent has no steps of its own."""
        return False

    def wants_confirmation(self, command: Message) -> bool:
        """For a command that it claims, unless the configuration has a `confirm` for it."""
        return False

    async def handle(self, command: Message) -> None:
        """Runs as an action does."""

    @property
    def takes_fallback(self) -> bool:
        return False

    async def fall_back(self, message: Message, pcm: bytes) -> None:
        """With `fallback: home_assistant`, what was meant for the device and was no listed sentence."""

    def completes(self, command: Message) -> bool:
        return False

    async def complete(self, command: Message) -> Message:
        """Adds to a command before it is reported or acted on, and later events wait. If it fails, nothing acts."""
        return command


class Services:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.running: dict[str, Service] = {}

    def __iter__(self) -> Iterator[Service]:
        return iter(list(self.running.values()))

    async def _start(self, key: str, settings: Any) -> None:
        try:
            kind = await in_thread(lambda: _imported(SERVICES[key].service))  # That takes seconds on a small board.
            service = kind(settings, self._host)
            await service.start()
        except ImportError:
            extra = key.replace("_", "-")
            raise ConfigError(
                f"`{key}` needs an extra: in edge-asr's source folder, run pip install '.[{extra}]'"
            ) from None
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            raise ConfigError(f"`{key}` cannot listen on {settings.host}, port {settings.port}: {cause}") from None
        self.running = {name: one for name in SERVICES if (one := (self.running | {key: service}).get(name))}
        if key in ("wyoming", "web", "satellite"):
            log.info("%s is on %s, port %d", key, settings.host, settings.port)

    async def _close(self, key: str) -> None:
        if service := self.running.pop(key, None):
            with _contained(key), suppress(TimeoutError):
                await asyncio.wait_for(service.close(), CLOSING_SECONDS)

    async def apply(self, wanted: dict[str, Any]) -> None:
        """Restarts only those whose settings changed."""
        for key in [key for key, service in self.running.items() if service.settings != wanted.get(key)]:
            await self._close(key)
        for key in [key for key in wanted if key not in self.running]:
            await self._start(key, wanted[key])

    async def close(self) -> None:
        await asyncio.gather(*map(self._close, SERVICES))

    def report(self, message: Message) -> None:
        for key, service in self.running.items():
            with _contained(key):
                service.report(message)

    def progress(self) -> None:
        for key, service in self.running.items():
            with _contained(key):
                service.progress()

    def health(self) -> dict[str, Any]:
        return {name: value for service in self for name, value in service.health().items()}


@contextmanager
def _contained(key: str) -> Iterator[None]:
    """A fault in one service stops neither the others nor the listening."""
    try:
        yield
    except Exception as error:
        log.error("`%s` failed: %s", key, described(error))
