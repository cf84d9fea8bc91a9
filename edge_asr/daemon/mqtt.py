"""Events to a broker and requests from it, with Home Assistant's discovery. A message goes out now or never."""

import asyncio
import hashlib
import json
import logging
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from ..errors import ActionError, ConfigError
from ..events import Message
from .background import in_thread, spawn, wait_at_most
from .service_settings import MqttSettings, machine_id
from .services import Host, Service

KEEPALIVE_SECONDS = 10
# Or TCP would deliver a command whenever a broken link came back.
UNACKNOWLEDGED_MILLISECONDS = 3000
ANSWER_SECONDS = 2
MOST_REQUEST_BYTES = 1 << 20

log = logging.getLogger(__name__)


def _client_id(topic: str, configuration: str) -> str:
    """The same at each start, so that a new session ends the old one, whose last will cannot then come later."""
    digest = hashlib.sha256(machine_id() + f"{socket.gethostname()} {topic} {configuration}".encode()).hexdigest()
    return f"edgeasr{digest[:16]}"  # Every broker takes 23 letters and digits.


class Mqtt(Service):
    settings: MqttSettings

    def __init__(self, settings: MqttSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._status_topic = f"{settings.topic}/status"
        self._announced: tuple[object, ...] = ()
        self._problem: str | None = None
        self._closing = False
        self._connected = asyncio.Event()
        self._probes: dict[int | None, asyncio.Event] = {}
        client = self._client = Client(CallbackAPIVersion.VERSION2, _client_id(settings.topic, host.saved.name))
        client.username_pw_set(settings.username, settings.password)
        client.will_set(self._status_topic, "offline", retain=True)
        client.reconnect_delay_set(1, 2)
        client.on_socket_open = self._on_socket
        client.on_connect = self._in_loop(lambda flags, reason, properties: self._on_connect(reason))
        client.on_connect_fail = self._in_loop(lambda: self._lost("cannot connect" + ", or TLS failed" * bool(tls)))
        client.on_disconnect = self._in_loop(lambda *_: self._lost("the connection was lost"))
        client.on_message = self._in_loop(self._on_message)
        client.on_unsubscribe = self._in_loop(lambda number, *_: self._probes.get(number, asyncio.Event()).set())
        if tls := settings.tls:
            try:
                context = ssl.create_default_context(cafile=tls.ca)
                if tls.certificate:
                    context.load_cert_chain(tls.certificate, tls.key, password="")
            except OSError as error:
                raise ConfigError(f"cannot use the files under `mqtt: tls`: {error.strerror}") from None
            client.tls_set_context(context)

    def _in_loop(self, callback: Callable[..., None]) -> Callable[..., None]:
        """The library calls from its own thread."""
        loop = asyncio.get_running_loop()

        def pass_on(client: Client, user_data: Any, *arguments: Any) -> None:
            if not self._closing:
                loop.call_soon_threadsafe(callback, *arguments)

        return pass_on

    async def start(self) -> None:
        self._client.connect_async(self.settings.host, self.settings.port, KEEPALIVE_SECONDS)
        self._client.loop_start()

    async def settled(self) -> None:
        await wait_at_most(ANSWER_SECONDS, self._connected.wait())

    async def close(self) -> None:
        try:
            if self.tasks:
                await asyncio.wait(self.tasks, timeout=0.25)
        finally:
            self._closing = True
            self._client.publish(self._status_topic, "offline", retain=True)
            self._client.disconnect()
        if self._connected.is_set():
            await in_thread(self._client.loop_stop)

    def health(self) -> dict[str, Any]:
        return {"mqtt_connected": self._connected.is_set()}

    # Outwards

    async def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """With QoS 0, since a higher one would queue a command and deliver it late."""
        await self._hear_from_the_broker()
        try:
            if self._client.publish(topic, payload, retain=retain).rc:
                raise ActionError("the MQTT broker is not connected")
        except ValueError as error:
            raise ActionError(f"the topic is not valid: {error}") from None

    async def _hear_from_the_broker(self) -> None:
        """The kernel of a frozen broker still takes messages, which it would deliver on waking.

        Leaving a topic that was never subscribed to changes nothing, needs no permission, and gets an answer.
        """
        if not self._connected.is_set():
            raise ActionError("the MQTT broker is not connected")
        began, number = time.monotonic(), self._client.unsubscribe(f"{self.settings.topic}/probe")[1]
        answered = self._probes[number] = asyncio.Event()
        try:
            await wait_at_most(ANSWER_SECONDS, answered.wait())
        finally:
            self._probes.pop(number, None)
        if time.monotonic() - began >= ANSWER_SECONDS or not answered.is_set():
            raise ActionError(f"the MQTT broker did not answer in {ANSWER_SECONDS} s")

    def _send(self, topic: str, message: Message) -> None:
        async def send() -> None:
            with suppress(ActionError):
                await self.publish(f"{self.settings.topic}/{topic}", json.dumps(message).encode())

        spawn(send(), self.tasks)

    def report(self, message: Message) -> None:
        if message["event"] == "state":
            return self._announce()
        stamped = {**message, "time": datetime.now(UTC).isoformat(timespec="milliseconds")}
        self._send("action" if message["event"] == "action" else "event", stamped)
        if message["event"] == "command":
            attributes = {key: stamped[key] for key in ("slots", "text", "confidence", "time")}
            self._send("command", {"event_type": message["intent"], **attributes})
        return None

    def _announce(self, *, again: bool = False) -> None:
        """Home Assistant drops an event whose type it has not been told of."""
        settings, intents, muted = self.settings, self.host.loaded.bundle.intents, self.host.dialogue.muted
        if not self._connected.is_set() or ((intents, muted) == self._announced and not again):
            return
        if settings.requests:
            self._client.publish(f"{settings.topic}/muted", json.dumps(muted), retain=True)
        if settings.discovery and (again or self._announced[:1] != (intents,)):
            node = f"edge_asr_{settings.name}"
            for (kind, name), own in _entities(settings, intents).items():
                entity = {
                    "name": name.capitalize(),
                    "unique_id": f"{node}_{name}",
                    "availability_topic": self._status_topic,
                    "device": {"identifiers": [node], "name": f"edge-asr {settings.name}"},
                    "origin": {"name": "edge-asr"},
                    **own,
                }
                topic = f"{settings.discovery}/{kind}/{node}/{name}/config"
                self._client.publish(topic, json.dumps(entity) if own else "", retain=True)
        self._announced = (intents, muted)

    # Inwards

    def _on_socket(self, client: Client, _: Any, channel: Any) -> None:
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MILLISECONDS)

    def _on_connect(self, reason: Any) -> None:
        if reason.is_failure:
            return self._lost(f"refused: {reason}")
        settings, self._problem = self.settings, None
        log.info("connected to the MQTT broker %s", settings.host)
        self._connected.set()
        topics = [self._status_topic]
        topics += [f"{settings.discovery}/status"] if settings.discovery else []
        topics += [f"{settings.topic}/request"] if settings.requests else []
        self._announce(again=True)
        self._client.publish(self._status_topic, "online", retain=True)
        self._client.subscribe([(topic, 0) for topic in topics])
        return None

    def _on_message(self, message: MQTTMessage) -> None:
        if message.topic == self._status_topic:
            if message.payload == b"offline" and not self._closing:  # The last will of a session that is long dead.
                self._client.publish(self._status_topic, "online", retain=True)
        elif message.topic != f"{self.settings.topic}/request":
            self._announce(again=True)
        elif not message.retain and len(message.payload) <= MOST_REQUEST_BYTES:  # A retained one is old.
            self.host.requests.answer(bytes(message.payload), partial(self._send, "reply"))

    def _lost(self, problem: str) -> None:
        self._connected.clear()
        if not self._problem:
            log.warning("MQTT broker %s:%d: %s; trying again", self.settings.host, self.settings.port, problem)
        self._problem = problem


def _entities(settings: MqttSettings, intents: list[str]) -> dict[tuple[str, str], dict[str, Any]]:
    """By kind and name. An empty one is taken out of Home Assistant."""
    requests = {"command_topic": f"{settings.topic}/request"}
    mute = {
        **requests,
        "state_topic": f"{settings.topic}/muted",
        "icon": "mdi:microphone-off",
        **{f"state_{name}": json.dumps(on) for name, on in (("on", True), ("off", False))},
        **{f"payload_{name}": json.dumps({"type": "mute", "muted": on}) for name, on in (("on", True), ("off", False))},
    }
    listen = {**requests, "payload_press": json.dumps({"type": "listen"}), "icon": "mdi:microphone"}
    return {
        ("event", "command"): {"state_topic": f"{settings.topic}/command", "event_types": intents} if intents else {},
        ("switch", "mute"): mute if settings.requests else {},
        ("button", "listen"): listen if settings.requests and intents else {},
    }
