"""The daemon as aioesphomeapi, which is Home Assistant's own client, meets it."""

import asyncio
import random
import socket
import struct
from contextlib import asynccontextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from aioesphomeapi import APIClient, InvalidEncryptionKeyAPIError, RequiresEncryptionAPIError, api_pb2
from aioesphomeapi import VoiceAssistantEventType as Event
from aioesphomeapi import VoiceAssistantTimerEventType as Timer
from zeroconf.asyncio import AsyncZeroconf

from edge_asr.daemon.satellite import timers

from ..audio.virtual import needs_alsa
from ..daemon.running import PATIENCE, free_port, received
from ..support import COMMANDS, LIGHT_OFF, LIGHT_ON, gist, hear, recognizer, scene
from .stand_in import KEY, until

KIND = "_esphomelib._tcp.local."
SATELLITE = f"wake: [computer, hey kitchen]\nsatellite: {{name: Kitchen, host: 127.0.0.1, port: %d, key: {KEY}}}"


def is_ringing(daemon):
    with daemon.socket() as client:
        return received(client, "state")["ringing"]


@asynccontextmanager
async def subscribed(port):
    client = APIClient("127.0.0.1", port, None, noise_psk=KEY)
    got = SimpleNamespace(client=client, starts=[], stops=[], audio=bytearray(), finished=[], states={})

    async def started(conversation, flags, settings, phrase):
        got.starts.append(phrase)
        got.audio.clear()
        return 0

    def keeping(keep):
        async def handle(item, *_):
            keep(item)

        return handle

    await client.connect(login=True)
    client.subscribe_states(lambda state: got.states.update({type(state).__name__: state}))
    client.subscribe_voice_assistant(
        handle_start=started,
        handle_stop=keeping(got.stops.append),
        handle_audio=keeping(got.audio.extend),
        handle_announcement_finished=keeping(got.finished.append),
    )
    await until(lambda: len(got.states) == 2)
    try:
        yield got
    finally:
        await client.disconnect()


def test_only_the_key_gets_in_and_strangers_cannot_crowd_it_out(start):
    daemon, rng = start(SATELLITE % (port := free_port()) + "\naudio: off"), random.Random(0)

    async def attempts():
        for key, error in ((None, RequiresEncryptionAPIError), ("B" + KEY[1:], InvalidEncryptionKeyAPIError)):
            with pytest.raises(error):
                await APIClient("127.0.0.1", port, None, noise_psk=key).connect(log_errors=False)
        async with subscribed(port) as got:
            strangers = [socket.create_connection(("127.0.0.1", port)) for _ in range(60)]
            for stranger in strangers[::2]:
                size = rng.choice([0, 1, 5, 33, 49, 60000])
                stranger.sendall(b"\1\0\0" + struct.pack(">BH", 1, size) + rng.randbytes(size))
            async with subscribed(port):
                info = await got.client.device_info()
            for stranger in strangers:
                stranger.close()
        assert (info.friendly_name, info.voice_assistant_feature_flags) == ("Kitchen", 1 + 4 + 8 + 16 + 32)
        async with AsyncZeroconf(interfaces=["127.0.0.1"]) as mdns:
            found = await mdns.async_get_service_info(KIND, f"{info.name}.{KIND}", 1000 * PATIENCE)
        assert (found.port, found.parsed_addresses(), found.server) == (port, ["127.0.0.1"], f"{info.name}.local.")
        assert found.decoded_properties["mac"] == info.mac_address.replace(":", "").lower()

    asyncio.run(attempts())
    daemon.stop()
    log = "\n".join(daemon.log.all)
    assert "did not encrypt" in log and "has another key" in log and KEY not in log and "unexpected" not in log


@needs_alsa
def test_it_wakes_streams_replies_and_goes_on_until_it_is_muted(listening, microphone, stand_in):
    daemon, sound = listening(SATELLITE % (port := free_port())), f"{stand_in.url}/reply.wav"

    async def converse():
        async with subscribed(port) as got:
            async with subscribed(port):
                pass  # The voice comes back from a second subscriber that leaves.
            client = got.client
            switch, speaker = (await client.list_entities_services())[0]
            words = await client.get_voice_assistant_configuration(5)
            assert words.active_wake_words == [word.id for word in words.available_wake_words]
            await client.set_voice_assistant_configuration(["computer"])
            client.media_player_command(speaker.key, volume=0.5)
            await until(lambda: got.states["MediaPlayerEntityState"].volume == 0.5)

            microphone.play(scene("hey_kitchen", 0.5, "computer", "light_on"))
            await until(lambda: len(got.audio) > 2 * len(scene("light_on", 0.2)))
            assert got.starts == ["computer"]
            assert gist(hear(recognizer(COMMANDS), np.frombuffer(bytes(got.audio), np.int16))) == [LIGHT_ON]
            client.send_voice_assistant_event(Event.VOICE_ASSISTANT_STT_END, {"text": "a"})
            client.send_voice_assistant_event(Event.VOICE_ASSISTANT_INTENT_END, {"continue_conversation": "1"})
            client.send_voice_assistant_event(Event.VOICE_ASSISTANT_TTS_END, {"url": sound})
            await until(lambda: len(got.starts) == 2 and got.audio)
            assert got.finished[0].success and microphone.speaker.stat().st_size

            client.switch_command(switch.key, True)
            await until(lambda: got.stops == [True] and got.states["SwitchState"].state)
            client.switch_command(switch.key, False)

            announce = client.send_voice_assistant_announcement_await_response
            assert not (await announce(microphone.speaker.as_uri(), PATIENCE)).success
            assert (await announce(sound, PATIENCE, preannounce_media_id=sound, start_conversation=True)).success
            await until(lambda: len(got.starts) == 3 and got.audio)
            client.send_voice_assistant_event(Event.VOICE_ASSISTANT_ERROR, {"code": "a", "message": "no\nwords"})
            assert stand_in.fetched == 3

            client.send_voice_assistant_timer_event(Timer.VOICE_ASSISTANT_TIMER_FINISHED, "a", "", 1, 0, False)
            await until(lambda: is_ringing(daemon))
            microphone.play(scene(0.5, "stop", 0.3))
            await until(lambda: not is_ringing(daemon))

    asyncio.run(converse())
    assert "pipeline failed: no words" in daemon.log.next("pipeline")


@needs_alsa
def test_alone_it_sends_each_command_once_and_nothing_that_was_said_after_it(briskly, microphone):
    config = f"{SATELLITE % (port := free_port())}\n{COMMANDS}mode: always\nactions: {{shut_down: {{confirm: true}}}}"
    briskly(config)

    async def sent(got, count):
        await until(lambda: len(got.stops) == count)
        heard = gist(hear(recognizer(COMMANDS), np.frombuffer(bytes(got.audio), np.int16)))
        await asyncio.sleep(0.8)  # The next command is heard while Home Assistant is thinking.
        assert len(got.starts) == count
        got.client.send_voice_assistant_event(Event.VOICE_ASSISTANT_RUN_END, {})
        return heard

    async def converse():
        async with subscribed(port) as got:
            microphone.play(scene(0.3, "computer_off", 1.3, "yes"))
            assert await sent(got, 1) == [("command", "shut_down", {})]
            microphone.play(scene(0.3, "light_on", 0.8, "light_off"))
            assert [await sent(got, count) for count in (2, 3)] == [[LIGHT_ON], [LIGHT_OFF]]

    asyncio.run(converse())


@pytest.mark.parametrize(
    ("events", "rings"),
    [
        (["STARTED"], 1),  # Home Assistant has restarted, and forgotten it.
        (["STARTED", "FINISHED"], 1),
        (["STARTED", "late", "FINISHED"], 1),
        (["STARTED", "CANCELLED"], 0),
        (["STARTED", "UPDATED"], 0),  # Paused.
    ],
)
def test_a_timer_rings_once_with_or_without_home_assistant(monkeypatch, events, rings):
    monkeypatch.setattr(timers, "GRACE_SECONDS", 0.01)
    rung = []

    async def ring():
        rung.append(True)

    async def count():
        counted = timers.Timers(SimpleNamespace(playback=SimpleNamespace(ring=ring)), set())
        for name in [*events, "late"]:
            if name == "late":
                await asyncio.sleep(0.05)
            else:
                kind = getattr(api_pb2, f"VOICE_ASSISTANT_TIMER_{name}")
                event = api_pb2.VoiceAssistantTimerEventResponse(event_type=kind, is_active=name == "STARTED")
                counted.update(event)

    asyncio.run(count())
    assert len(rung) == rings
