"""The device as Home Assistant's ESPHome integration meets it."""

import asyncio
import logging
from collections import deque
from importlib.metadata import version
from typing import Any

from ...errors import ActionError
from ...events import Message
from ..background import spawn, wait_at_most
from ..home_assistant.doors import Doors
from ..mdns import announce
from ..service_settings import SatelliteSettings
from ..services import Host, Service
from .channel import PROTOCOL, Channel, ProtocolError, api
from .controls import ENTITIES, Controls
from .timers import Timers
from .voice import Voice

API_VERSION = {"api_version_major": 1, "api_version_minor": 12}
# From aioesphomeapi.model, which takes 2.5 MB.
FEATURES = {"VOICE_ASSISTANT": 1, "API_AUDIO": 4, "TIMERS": 8, "ANNOUNCE": 16, "START_CONVERSATION": 32}
MDNS_KIND = "_esphomelib._tcp.local."
MOST_CLIENTS, MOST_STRANGERS = 8, 16
HANDSHAKE_SECONDS = 10
PING_SECONDS = 20
MARGIN_SECONDS = 0.3
AWAY = "Home Assistant is not connected to the satellite"

log = logging.getLogger(__name__)


class Satellite(Service):
    takes_commands = True  # The `home_assistant` key, where it is given, comes first, and sends text.

    def __init__(self, settings: SatelliteSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._release = version("edge-asr")
        self._controls, self._timers = Controls(host, self.tasks, self._show_states), Timers(host, self.tasks)
        self._strangers: dict[Channel, asyncio.Task[None]] = {}  # They have not shown the key yet.
        self._clients: dict[Channel, asyncio.Task[None]] = {}
        self._watchers: set[Channel] = set()
        self._subscribers: list[Channel] = []
        self._voice: Voice | None = None
        self._subscribed = asyncio.Event()
        self._shown: list[Any] = []
        self._phrases = host.loaded.bundle.phrases
        self._complaints: deque[str] = deque(maxlen=MOST_STRANGERS)  # A peer that tries again is logged once.

    @property
    def _stands_alone(self) -> bool:
        """Then commands can reach Home Assistant only as audio, through this connection."""
        return "home_assistant" not in self.host.loaded.config.keys

    async def start(self) -> None:
        settings = self.settings
        self._server = await asyncio.start_server(self._admit, settings.host, settings.port)
        self._controls.apply_wake_words()
        properties = {
            "mac": settings.mac.replace(":", ""),
            "version": self._release,
            "friendly_name": settings.name,
            "api_encryption": PROTOCOL.decode(),
        }
        spawn(announce(MDNS_KIND, settings.node_name, settings.host, settings.port, properties), self.tasks)

    async def settled(self) -> None:
        if self._stands_alone:
            await wait_at_most(HANDSHAKE_SECONDS, self._subscribed.wait())

    async def close(self) -> None:
        self._server.close()
        for channel in self._clients:
            channel.send(api.DisconnectRequest())
        self.host.dialogue.wake_phrases = None
        await super().close()

    def health(self) -> dict[str, Any]:
        return {"satellite_connected": bool(self._voice)}

    # What is heard here

    def report(self, message: Message) -> None:
        bundle = self.host.loaded.bundle
        if message["event"] == "state":
            self._show_states()
            if bundle.phrases != self._phrases:  # Home Assistant asks for them only as it connects.
                self._phrases = bundle.phrases
                self._controls.apply_wake_words()
                for task in self._clients.values():
                    task.cancel()
        elif message["event"] == "wake":
            streams = self._stands_alone and not bundle.intents
            if self._voice and streams:
                self._voice.stream(message["end"], message["phrase"])
            elif self._voice:
                spawn(self._voice.hush())
            elif streams:
                log.warning(AWAY)

    def wants_confirmation(self, command: Message) -> bool:
        return Doors().may_open(command)

    async def handle(self, command: Message) -> None:
        await self.fall_back(self.host.audio(command["start"] - MARGIN_SECONDS, command["end"] + MARGIN_SECONDS))

    async def fall_back(self, pcm: bytes) -> None:
        if not self._voice:
            raise ActionError(AWAY)
        await self._voice.send(pcm)

    def _show_states(self) -> None:
        if (states := self._controls.states()) != self._shown:
            self._shown = states
            for channel in self._watchers:
                channel.send(*states)

    # Connections

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        channel = Channel(reader, writer)
        self._strangers[channel] = task = spawn(self._serve(channel), self.tasks)
        task.add_done_callback(lambda _: channel.close())
        _drop_oldest(self._strangers, MOST_STRANGERS)

    async def _serve(self, channel: Channel) -> None:
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                await channel.shake_hands(self.settings)
                message = await channel.receive()  # A handshake alone could be a recording of an earlier one.
            self._clients[channel] = self._strangers.pop(channel)
            _drop_oldest(self._clients, MOST_CLIENTS)
            while not isinstance(message, api.DisconnectRequest):
                await self._answer(channel, message)
                await asyncio.sleep(0)  # The microphone must not wait for a peer that sends much at once.
                message = await _next_message(channel)
            channel.send(api.DisconnectResponse())
        except ProtocolError as error:
            if (complaint := f"{channel.peer} {error}") not in self._complaints:
                log.warning("the satellite closed a connection: %s", complaint)
                self._complaints.append(complaint)
        except (OSError, EOFError):
            pass
        finally:
            self._strangers.pop(channel, None)
            self._clients.pop(channel, None)
            self._watchers.discard(channel)
            await self._subscribe(channel, False)

    async def _subscribe(self, channel: Channel, wanted: bool) -> None:
        """The newest subscriber has the voice, since one that lost its power leaves a connection behind."""
        if wanted != (channel in self._subscribers):
            log.info("Home Assistant at %s %s the satellite", channel.peer, "is connected to" if wanted else "has left")
        self._subscribers = [other for other in self._subscribers if other is not channel] + [channel] * wanted
        old, newest = self._voice, self._subscribers[-1] if self._subscribers else None
        if newest is not (old and old.channel):
            self._voice = Voice(self.host, newest) if newest else None
            self._subscribed.set()
            if old:
                await old.close()

    def _device(self) -> Any:
        """A satellite that is named after an area starts in it. Any other suggestion would make a new area."""
        name, linked = self.settings.name, self.host.loaded.settings.services.get("home_assistant")
        areas = house.areas.values() if linked and (house := linked.store.read()) else ()
        return api.DeviceInfoResponse(
            name=self.settings.node_name,
            friendly_name=name,
            mac_address=self.settings.mac.upper(),
            manufacturer="edge-asr",
            model="Voice satellite",
            esphome_version=self._release,
            api_encryption_supported=True,
            voice_assistant_feature_flags=sum(FEATURES.values()),
            suggested_area=next((area for area in areas if area.casefold() == name.casefold()), ""),
        )

    async def _answer(self, channel: Channel, message: Any) -> None:
        voice = self._voice if self._voice and self._voice.channel is channel else None
        match message:
            case api.HelloRequest():
                channel.send(api.HelloResponse(name=self.settings.node_name, server_info="edge-asr", **API_VERSION))
            case api.AuthenticationRequest():
                channel.send(api.AuthenticationResponse())
            case api.PingRequest():
                channel.send(api.PingResponse())
            case api.DeviceInfoRequest():
                channel.send(self._device())
            case api.ListEntitiesRequest():
                channel.send(*ENTITIES, api.ListEntitiesDoneResponse())
            case api.SubscribeStatesRequest():
                self._watchers.add(channel)
                channel.send(*self._controls.states())
            case api.SwitchCommandRequest():
                self._controls.switch(message)
            case api.MediaPlayerCommandRequest():
                self._controls.media(message)
            case api.VoiceAssistantConfigurationRequest():
                channel.send(self._controls.wake_words())
            case api.VoiceAssistantSetConfiguration():
                self._controls.choose_wake_words(message)
            case api.VoiceAssistantTimerEventResponse():
                self._timers.update(message)
            case api.SubscribeVoiceAssistantRequest():
                await self._subscribe(channel, message.subscribe)
            case api.VoiceAssistantResponse() if voice:
                voice.accept(message)
            case api.VoiceAssistantEventResponse() if voice:
                voice.take(message)
            case api.VoiceAssistantAnnounceRequest() if voice:
                voice.announce(message)
            case api.VoiceAssistantAnnounceRequest():
                channel.send(api.VoiceAssistantAnnounceFinished(success=False))


def _drop_oldest(connections: dict[Channel, asyncio.Task[None]], most: int) -> None:
    if len(connections) > most:
        connections.pop(next(iter(connections))).cancel()


async def _next_message(channel: Channel) -> Any:
    """A peer that is silent, even to a ping, is gone."""
    ping = asyncio.get_running_loop().call_later(PING_SECONDS, channel.send, api.PingRequest())
    try:
        async with asyncio.timeout(2 * PING_SECONDS):
            return await channel.receive()
    finally:
        ping.cancel()
