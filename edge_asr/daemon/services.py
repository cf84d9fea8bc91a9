"""The network services, each imported only if it is configured."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from ..errors import ConfigError
from .actions.failure import ActionError
from .actions.placeholders import Message
from .loading import Loaded
from .settings import Settings

if TYPE_CHECKING:
    from .mqtt import Mqtt
    from .web.server import Web
    from .wyoming import Wyoming

NAMES = ("mqtt", "wyoming", "web")
CLOSING_SECONDS = 0.5

log = logging.getLogger(__name__)


class Host(Protocol):
    def loaded(self) -> Loaded: ...
    def state(self) -> Message: ...
    def health(self) -> dict[str, Any]: ...


class Services:
    def __init__(self, host: Host, control: Callable[[str | bytes], Awaitable[Message]]) -> None:
        self._host, self._control = host, control
        self.mqtt: Mqtt | None = None
        self.wyoming: Wyoming | None = None
        self.web: Web | None = None

    def _new(self, name: str, settings: Any) -> Any:
        if name == "mqtt":
            from .mqtt import Mqtt

            return Mqtt(settings)
        if name == "wyoming":
            from .wyoming import Wyoming

            return Wyoming(settings, self._host.loaded)
        from .web.server import Web

        return Web(settings, self._host.state, self._host.health, self._control)

    async def _close(self, name: str) -> None:
        if service := getattr(self, name):
            setattr(self, name, None)
            with suppress(TimeoutError):
                await asyncio.wait_for(service.close(), CLOSING_SECONDS)

    async def _start(self, name: str, settings: Any) -> None:
        try:
            service = self._new(name, settings)
            await service.start()
        except ImportError:
            raise ConfigError(
                f"`{name}` needs an extra: in edge-asr's source folder, run pip install '.[{name}]'"
            ) from None
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            raise ConfigError(f"`{name}` cannot listen on {settings.host}, port {settings.port}: {cause}") from None
        setattr(self, name, service)
        if name != "mqtt":
            log.info("%s is on %s, port %d", name, settings.host, settings.port)

    async def apply(self, settings: Settings) -> None:
        """Restarts only those whose settings changed."""
        changed = [name for name in NAMES if getattr(getattr(self, name), "settings", None) != getattr(settings, name)]
        for name in changed:
            await self._close(name)
        for name in (name for name in changed if getattr(settings, name)):
            await self._start(name, getattr(settings, name))

    async def close(self) -> None:
        await asyncio.gather(*map(self._close, NAMES))

    def publish(self, topic: str, payload: bytes, retain: bool) -> None:
        if not self.mqtt:
            raise ActionError("there is no MQTT broker")
        self.mqtt.publish(topic, payload, retain)

    def report(self, message: Message) -> None:
        for service in (self.mqtt, self.web):
            if service:
                service.report(message)

    def health(self) -> dict[str, Any]:
        return {
            **({"mqtt_connected": self.mqtt.connected} if self.mqtt else {}),
            **({"wyoming_connections": len(self.wyoming.connections)} if self.wyoming else {}),
            **({"web_clients": len(self.web.clients), "web_clients_dropped": self.web.dropped} if self.web else {}),
        }
