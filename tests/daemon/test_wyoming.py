"""With the wyoming package's own client, in the order that Home Assistant sends things."""

import asyncio
import socket

import pytest
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.wake import Detect

from edge_asr import Command
from edge_asr.daemon.transcript import transcript

from ..audio.virtual import at_48_khz
from ..support import HOME, scene
from .running import PATIENCE

CONFIG = HOME + "audio: off\nwyoming: {port: $PORT}"


async def exchange(port, *events):
    async with AsyncTcpClient("127.0.0.1", port) as client, asyncio.timeout(PATIENCE):
        for event in events:
            await client.write_event(event)
            await asyncio.sleep(0)
        return await client.read_event()


def stream(*parts, rate=16000):
    channels, data = (1, scene(*parts).tobytes()) if rate == 16000 else (2, at_48_khz(scene(*parts)))
    size = rate // 100 * 2 * channels
    chunks = [
        AudioChunk(rate, 2, channels, data[at : at + size], 5000 + at // size * 10) for at in range(0, len(data), size)
    ]
    return [event.event() for event in (AudioStart(rate, 2, channels), *chunks, AudioStop())]


def test_several_clients_at_once(start):
    port, transcribe = start(CONFIG).port, Transcribe(language="en").event()

    async def together():
        return await asyncio.gather(
            exchange(port, Event("unheard-of"), Describe().event()),
            exchange(port, transcribe, *stream("light_on")),
            exchange(port, transcribe, *stream(0.3, "unfinished", 2, "to_forty", 0.5, rate=48000)),
            exchange(port, transcribe, *stream(0.3, "talk", 0.5)),
            exchange(port, Detect(["hey_kitchen"]).event(), *stream(1, "computer", 1, "hey_kitchen", 0.6)[:-1]),
            exchange(port, Detect().event(), *stream("talk")),
        )

    described, *transcripts, detection, nothing = asyncio.run(together())
    info = Info.from_event(described)
    assert info.asr[0].installed and info.asr[0].models[0].languages == ["en"] and info.satellite is None
    assert [(model.name, model.phrase) for model in info.wake[0].models] == [
        ("computer", "computer"),
        ("hey_kitchen", "hey kitchen"),
    ]
    assert [event.data["text"] for event in transcripts] == [
        "turn on the kitchen light",
        "dim the bedroom to 40 percent",
        "",
    ]
    assert detection.data["name"] == "hey_kitchen" and nothing.type == "not-detected"
    assert detection.data["timestamp"] == pytest.approx(
        5200 + len(scene(1, "computer", 1, "hey_kitchen")) / 16, abs=300
    )


def test_bad_messages_end_only_their_own_connection(start):
    port = start(CONFIG).port
    chunk = b'{"type": "audio-chunk", "data": {"rate": %d, "width": %d, "channels": %d}, "payload_length": 2}\n..'
    huge = b'{"type": "audio-chunk", "payload_length": 9999999999}\n'
    for message in (
        b"hello\n",
        b"[]\n",
        b"{}\n",
        huge,
        chunk % (0, 2, 1),
        chunk % (16000, 9, 1),
        chunk % (16000, 2, 10**9),
    ):
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as peer:
            peer.sendall(message)
            assert (reply := peer.makefile("rb").read()) == b"" or b'"error"' in reply
    assert asyncio.run(exchange(port, Describe().event())).type == "info"


def test_only_allowed_peers_are_served(start):
    port = start(HOME + "audio: off\nwyoming: {port: $PORT, allow: 127.0.0.2}").port
    with socket.create_connection(("127.0.0.1", port), PATIENCE, ("127.0.0.3", 0)) as stranger:
        assert stranger.recv(100) == b""
    with socket.create_connection(("127.0.0.1", port), PATIENCE, ("127.0.0.2", 0)) as friend:
        friend.sendall(b'{"type": "ping"}\n')
        assert b"pong" in friend.recv(100)


@pytest.mark.parametrize(
    ("text", "slots", "expected"),
    [
        ("set channel one to a hundred percent", {"n": 100}, "set channel one to 100 percent"),
        ("heat to nineteen and a half and stop", {"n": 19.5}, "heat to 19.5 and stop"),
        ("minus two point five", {"n": -2.5}, "-2.5"),
        ("count to two thousand three hundred and five", {"n": 2305}, "count to 2305"),
        ("one hour and sixteen minutes", {"h": 1, "m": 16}, "1 hour and 16 minutes"),
        ("room one oh five at oh seven", {"a": 105, "b": 7}, "room 105 at 7"),
        ("add ... to my list", {"item": {"start": 1, "end": 2}}, ""),
    ],
)
def test_a_slots_number_is_sent_as_digits(text, slots, expected):
    assert (
        transcript(
            Command(
                intent="a", slots=slots, slot_confidences={}, text=text, words=(), start=0, end=0, at=0, confidence=1
            )
        )
        == expected
    )
