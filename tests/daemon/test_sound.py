"""Speaking, and hearing over the speaker."""

import asyncio
import io
import json
import random
import sys

import numpy as np
import pytest
import soundfile
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import async_read_event, async_write_event

from edge_asr.binding.bundle import Bundle
from edge_asr.daemon.echo import Echo
from edge_asr.daemon.frames import Frame
from edge_asr.daemon.playback_child import OPENED, PLAYED
from edge_asr.daemon.text_to_speech import Program, Server
from edge_asr.errors import ActionError

from ..audio.virtual import needs_alsa
from ..support import COMMANDS, HOME, LIGHT_OFF, RATE, WOKEN, clip, compiled, gist, hear, needs_tools, recognizer, scene
from .running import received, wait_until

needs_espeak = needs_tools("espeak-ng")
LONG = "This goes on for a long time. " * 30


def over_the_speaker(played, said, delay):
    """What comes out of the canceller, in blocks of any size, with a room between the speaker and the microphone."""
    room = np.random.default_rng(0).normal(0, 0.02, 3000) * np.exp(-np.arange(3000) / 600)
    room[0] = 1
    heard = said + np.pad(np.convolve(played, room), (RATE + round(delay * RATE), len(said)))[: len(said)]
    echo, sizes, cleaned, at = Echo(), random.Random(0), b"", 0
    echo.played(Frame(OPENED, time=1))
    echo.played(Frame(PLAYED, played.tobytes()))
    while len(block := heard[at : (at := at + sizes.randrange(1, 3000))]):
        cleaned += echo.removed(block.astype(np.int16).tobytes(), min(at, len(heard)) / RATE)
    return heard.astype(np.int16), np.frombuffer(cleaned, np.int16)


@pytest.mark.parametrize("delay", [0.02, 0.3])
def test_a_wake_phrase_is_heard_under_louder_playback_and_no_sample_is_lost(delay):
    played, said = scene("latte", "light_off", "negated", hiss=0)[: 5 * RATE], scene(4, "computer", 4) // 3
    heard, cleaned = over_the_speaker(played, said, delay)
    assert WOKEN not in gist(hear(recognizer(HOME), heard)) and WOKEN in gist(hear(recognizer(HOME), cleaned))
    assert len(cleaned) == len(heard) and np.array_equal(cleaned[-RATE:], heard[-RATE:])


@pytest.mark.parametrize(("name", "own"), [("computer", True), ("hey_kitchen", False), ("light_on", False)])
def test_a_wake_phrase_that_was_played_is_known_for_our_own(name, own):
    echo, wake = Echo(), {"phrase": "computer", "start": 7, "at": 8}
    echo.played(Frame(OPENED, time=100))
    echo.played(Frame(PLAYED, scene(2, name, 0.3).tobytes()))
    echo.removed(b"", 102 + len(clip(name)) / RATE + 0.3)
    assert echo.holds(wake, Bundle(compiled(HOME).bundle)) == own


@pytest.mark.parametrize(("start", "confidence", "own"), [(0.3, 0.6, True), (0.3, 0.95, False), (1.5, 0.6, False)])
def test_a_doubtful_phrase_as_a_sound_begins_is_taken_for_its_echo(start, confidence, own):
    echo = Echo()
    echo.played(Frame(OPENED, time=100))
    echo.played(Frame(PLAYED, scene("talk").tobytes()))
    echo.removed(b"", 100 + start + 1)
    wake = {"phrase": "computer", "start": start, "at": start + 1, "confidence": confidence}
    assert echo.holds(wake, Bundle(compiled(HOME).bundle)) == own


def loudest(microphone):
    return np.abs(np.fromfile(microphone.speaker, np.int16)).max(initial=0) if microphone.speaker.exists() else 0


@needs_alsa
@needs_espeak
def test_an_action_speaks_at_a_volume_that_outlasts_a_restart(listening, microphone):
    config = COMMANDS + "actions: {set_light: {say: '{state}'}}"
    first = listening(config)
    assert first.request("volume", level=0.5)["ok"] and not first.request("volume", level=5)["ok"] and first.stop() == 0
    with listening(config).socket() as page:
        microphone.play(scene(0.2, "light_on"))
        assert received(page, "command")["acting"] and received(page, "action")["ok"]
    assert 2000 < loudest(microphone) <= 32768 / 4


@needs_alsa
@needs_espeak
def test_while_it_speaks_only_stop_and_the_wake_phrase_are_heard(listening, microphone):
    daemon = listening(HOME + "mode: always\nactions: {dim: {say: dimmed}}")
    wait_until(lambda: not daemon.children("worker"))  # It compiles the word "stop".
    with daemon.socket() as page:
        for said in (["light_on", 0.7, "stop"], ["computer", 0.3, "light_off"]):
            size = microphone.speaker.stat().st_size if microphone.speaker.exists() else 0
            page.send(json.dumps({"type": "say", "text": LONG}))
            wait_until(lambda size=size: loudest(microphone) and microphone.speaker.stat().st_size > size + 40000)
            microphone.play(scene(0.2, *said))
            assert received(page, "reply")["ok"]
    assert gist(daemon.events(2)) == [WOKEN, LIGHT_OFF]


@needs_espeak
def test_a_speaker_that_is_missing_fails_the_request(start):
    daemon = start(COMMANDS + "audio: {device: none such, output: none such}\nweb: {port: $PORT}")
    assert "cannot play sound" in daemon.request("say", text="--help")["error"]


def test_a_wyoming_server_speaks():
    asked = []

    async def serve(reader, writer):
        asked.append((await async_read_event(reader)).data)
        events = AudioStart(22050, 2, 1), AudioChunk(22050, 2, 1, b"\1\0" * 100), AudioStop()
        for event in events[: 3 if len(asked) == 1 else 2]:
            await async_write_event(event.event(), writer)
        writer.close()

    async def ask_twice():
        async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
            voice = Server("127.0.0.1", server.sockets[0].getsockname()[1], "amy")
            wav = await voice.speak("hello")
            with pytest.raises(ActionError, match="its answer is not speech"):
                await voice.speak("cut short")
            return wav

    samples, rate = soundfile.read(io.BytesIO(asyncio.run(ask_twice())), dtype="int16")
    assert (list(samples), rate, asked[0]["text"], asked[0]["voice"]) == ([1] * 100, 22050, "hello", {"name": "amy"})


@pytest.mark.parametrize("program", ["/gone/espeak-ng", sys.executable])
def test_a_voice_that_is_not_installed_says_how_to_get_it(program):
    with pytest.raises(ActionError, match="get it so"):
        asyncio.run(Program((program, "-m", "gone"), "a voice", "get it so").speak("hello"))
