"""Events to a broker, with Home Assistant's discovery. A message goes out now or never."""

import json
import logging
import socket
import ssl
from datetime import UTC, datetime
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from ..errors import ConfigError
from .actions.failure import ActionError
from .actions.placeholders import Message
from .background import in_thread
from .network_settings import MqttSettings

KEEPALIVE_SECONDS = 10
# Or TCP would deliver a command whenever a broken link came back.
UNACKNOWLEDGED_MILLISECONDS = 3000

log = logging.getLogger(__name__)


class Mqtt:
    def __init__(self, settings: MqttSettings) -> None:
        self.settings = settings
        self._status_topic = f"{settings.topic}/status"
        self._intents: list[str] = []
        self._problem: str | None = None
        self._closing = False
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(settings.username, settings.password)
        client.will_set(self._status_topic, "offline", retain=True)
        client.reconnect_delay_set(1, 2)
        client.on_socket_open = self._on_socket
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._complain("cannot connect" + ", or TLS failed" * bool(settings.tls))
        client.on_disconnect = lambda *_: self._complain("the connection was lost")
        client.on_message = lambda *_: self._announce()
        if tls := settings.tls:
            try:
                context = ssl.create_default_context(cafile=tls.ca)
                if tls.certificate:
                    context.load_cert_chain(tls.certificate, tls.key, password="")
            except OSError as error:
                raise ConfigError(f"cannot use the files under `mqtt: tls`: {error.strerror}") from None
            client.tls_set_context(context)

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    async def start(self) -> None:
        self._client.connect_async(self.settings.host, self.settings.port, KEEPALIVE_SECONDS)
        self._client.loop_start()

    async def close(self) -> None:
        self._closing = True
        was_connected = self.connected
        self._client.publish(self._status_topic, "offline", retain=True)
        self._client.disconnect()
        if was_connected:
            await in_thread(self._client.loop_stop)

    def set_intents(self, intents: list[str]) -> None:
        """Home Assistant drops an event whose type it has not been told of."""
        self._intents = intents
        self._announce()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """With QoS 0, since a higher one would queue a command and deliver it late."""
        try:
            sent = self.connected and not self._client.publish(topic, payload, retain=retain).rc
        except ValueError as error:
            raise ActionError(f"the topic is not valid: {error}") from None
        if not sent:
            raise ActionError("the MQTT broker is not connected")

    def report(self, message: Message) -> None:
        if self.connected:
            stamped = {**message, "time": datetime.now(UTC).isoformat(timespec="milliseconds")}
            self._client.publish(f"{self.settings.topic}/event", json.dumps(stamped))
            if message["event"] == "command":
                attributes = {key: stamped[key] for key in ("slots", "text", "confidence", "time")}
                self._client.publish(
                    f"{self.settings.topic}/command", json.dumps({"event_type": message["intent"], **attributes})
                )

    def _on_socket(self, client: Client, _: Any, channel: Any) -> None:
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MILLISECONDS)

    def _on_connect(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            self._complain(f"refused: {reason}")
            return
        self._problem = None
        log.info("connected to the MQTT broker %s", self.settings.host)
        self._announce()
        client.publish(self._status_topic, "online", retain=True)
        if self.settings.discovery:
            client.subscribe(f"{self.settings.discovery}/status")

    def _complain(self, problem: str) -> None:
        if not self._problem and not self._closing:
            log.warning("MQTT broker %s:%d: %s; trying again", self.settings.host, self.settings.port, problem)
        self._problem = problem

    def _announce(self) -> None:
        settings, node = self.settings, f"edge_asr_{self.settings.name}"
        if settings.discovery and self._intents and self.connected:
            entity = {
                "name": "Command",
                "unique_id": f"{node}_command",
                "state_topic": f"{settings.topic}/command",
                "availability_topic": self._status_topic,
                "event_types": self._intents,
                "device": {"identifiers": [node], "name": f"edge-asr {settings.name}"},
                "origin": {"name": "edge-asr"},
            }
            self._client.publish(f"{settings.discovery}/event/{node}/command/config", json.dumps(entity), retain=True)
