"""What a service is, and the table of them. Services know nothing of one another."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ..config.tree import Node
from ..errors import ConfigError, cause_of, described, needs_extra
from ..events import Message
from .background import in_thread, stop, wait_at_most
from .secrets import Secrets
from .service_settings import read_home_assistant, read_mqtt, read_satellite, read_transcriber, read_web, read_wyoming

if TYPE_CHECKING:
    from .daemon import Daemon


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

Host: TypeAlias = "Daemon"  # Its public methods are what a service may ask. Each may raise an EdgeAsrError.

log = logging.getLogger(__name__)


class Service:
    """Does nothing. A service overrides what it needs, and none of its plain methods may block."""

    takes_commands = False  # Those with no steps of their own go to the first such service in the table.

    def __init__(self, settings: Any, host: Host) -> None:
        self.settings, self.host = settings, host
        self.tasks: set[asyncio.Task[Any]] = set()  # They end as it closes.

    async def start(self) -> None:
        """It may wait for a peer only briefly."""

    async def settled(self) -> None:
        """Returns once it is in touch with its peer, or has given up. `--input` waits for that."""

    async def close(self) -> None:
        await stop(*self.tasks)

    def report(self, message: Message) -> None:
        """Every event, with its secrets hidden; `state` on each change; and `action` as each action ends."""

    def progress(self) -> None:
        """After each block of audio."""

    def health(self) -> dict[str, Any]:
        return {}

    def wants_confirmation(self, command: Message) -> bool:
        """For a command that it is to take, unless the configuration has a `confirm` for it."""
        return False

    async def handle(self, command: Message) -> None:
        """Runs as an action does."""

    async def fall_back(self, pcm: bytes) -> None:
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

    @property
    def taker(self) -> Service | None:
        return next((service for service in self if service.takes_commands), None)

    async def _start(self, key: str, settings: Any) -> None:
        try:
            module, name = SERVICES[key].service.rsplit(".", 1)
            found = await in_thread(lambda: import_module(f".{module}", __package__))  # Slow on a small board.
            service = getattr(found, name)(settings, self._host)
            await service.start()
        except ImportError:
            raise ConfigError(needs_extra(f"`{key}`", key.replace("_", "-"))) from None
        except OSError as error:
            where = f"{settings.host}, port {settings.port}"
            raise ConfigError(f"`{key}` cannot listen on {where}: {cause_of(error)}") from None
        self.running = {name: one for name in SERVICES if (one := (self.running | {key: service}).get(name))}
        if key in ("wyoming", "web", "satellite"):
            log.info("%s is on %s, port %d", key, settings.host, settings.port)

    async def _close(self, key: str) -> None:
        if service := self.running.pop(key, None):
            with _contained(key):
                await wait_at_most(CLOSING_SECONDS, service.close())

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
