"""The service with a stand-in for Home Assistant's WebSocket: once in the daemon, from audio, and then by itself."""

import asyncio
import json
import logging
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from edge_asr import ConfigError
from edge_asr.config.file import load_config
from edge_asr.daemon.home_assistant import service
from edge_asr.daemon.home_assistant.transcriber import Transcriber
from edge_asr.daemon.secrets import Secrets
from edge_asr.daemon.service_settings import TranscriberSettings, read_home_assistant
from edge_asr.errors import ActionError

from ..audio.virtual import needs_alsa
from ..daemon.running import wait_until
from ..support import RATE, needs_tools, scene
from .speech import SpeechServer, spoken
from .stand_in import REPLY, TOKEN, StandIn, until


def configured(server):
    return f"""
home_assistant: {{url: '{server.url}', token: {TOKEN}, sentences: false}}
intents: {{HassTurnOn: "turn on [the] {{name}}", local: "count to {{0..9999:n}}"}}
actions: {{local: {{run: [echo, counted]}}}}"""


def command(written):
    return {"intent": "HassTurnOn", "slots": {}, "text": written.lower(), "written": written}


def texts(server):
    return [run["input"].get("text") for run in server.runs]


@needs_alsa
@needs_tools("flite")
def test_a_command_goes_as_written_unless_it_has_an_action(listening, microphone, stand_in):
    daemon = listening(configured(stand_in))
    daemon.log.next("names: 3")
    microphone.play(np.concatenate([scene(0.1, "number", 2), spoken("turn on lamp two")]))
    daemon.log.next("counted")
    assert wait_until(lambda: stand_in.fetched) and texts(stand_in) == ["turn on Lamp 2"]
    assert TOKEN not in json.dumps([daemon.log.all, daemon.output.all, daemon.health()])


class Host:
    """The daemon's part, whose compiler refuses a trigger with a bracket."""

    def __init__(self, path):
        self.path, self.played, self.listened = path, [], 0
        self.loaded, self.playback = SimpleNamespace(config=load_config(path)), self
        self.dialogue = SimpleNamespace(muted=False)

    @property
    def names(self):
        return [
            entry["out"] for entry in json.loads(self.loaded.config.source.grammar.source)["lists"]["name"]["values"]
        ]

    async def refresh(self):
        if "(broken" in (config := load_config(self.path)).source.grammar.source:
            raise ConfigError("its brackets do not match")
        self.loaded.config = config

    async def play(self, sound):
        self.played.append(sound)
        return True

    def listen(self):
        self.listened += 1


@pytest.fixture
def running(stand_in, tmp_path, monkeypatch):
    """Runs a coroutine function with the service, once that has the names."""
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(service, "QUIET_SECONDS", 0.01)
    (tmp_path / "a.yaml").write_text(configured(stand_in))

    async def with_service(work):
        host = Host(tmp_path / "a.yaml")
        settings = read_home_assistant(host.loaded.config.keys["home_assistant"], tmp_path, Secrets(tmp_path, True))
        await (client := service.HomeAssistant(settings, host)).start()
        await client.settled()
        try:
            await work(client)
        finally:
            await client.close()

    return lambda work: asyncio.run(with_service(work))


def test_a_rename_is_followed_and_a_broken_trigger_does_not_hold_it_up(running, stand_in):
    async def rename(client):
        assert client.host.names == ["Front Door", "Kitchen Light", "Lamp 2"]
        assert client.wants_confirmation(command("release it") | {"intent": "a", "slots": {"name": "Front Door"}})
        stand_in.aliases, stand_in.triggers = {"light.lamp": ["TV"]}, ["a (broken trigger"]
        stand_in.changed()
        await until(lambda: client.host.names == ["Front Door", "Kitchen Light", "TV"])

    running(rename)


def test_an_outage_is_one_line_and_its_commands_are_dropped(running, stand_in, caplog):
    async def restart(client):
        caplog.set_level(logging.INFO, service.__name__)
        await asyncio.to_thread(stand_in.close)
        await until(lambda: "refused" in str(client.health()))
        with pytest.raises(ActionError, match="cannot be reached"):
            await client.handle(command("too early"))
        with closing(StandIn(stand_in.port, token="another")) as again:
            await until(lambda: again.logins > 2)
            again.token = TOKEN
            await until(lambda: client.health()["home_assistant_connected"])
            await client.handle(command("in time"))
            await client.close()
        assert texts(again) == ["in time"]

    running(restart)
    lines = [record.getMessage() for record in caplog.records if record.name == service.__name__]
    assert len(lines) == 3 and "closed" in lines[0] and "refuses the token" in lines[1] and "is back" in lines[2]


def test_audio_goes_on_whole_and_a_question_is_listened_to_in_the_same_conversation(running, stand_in):
    async def converse(client):
        stand_in.speech = "Which one?"
        await client.fall_back(pcm := scene("talk").tobytes())
        await until(lambda: client.host.listened)
        assert stand_in.audio == pcm and client.host.played == [REPLY]
        with pytest.raises(ActionError, match="transcriber"):
            await client.handle(command("add ... to my list"))
        await client.handle(command("the left one"))
        assert [run.get("conversation_id") for run in stand_in.runs] == [None, "c"]

    running(converse)


def test_each_wildcard_gets_the_words_of_its_own_audio():
    song, room = {"start": 1.0, "end": 2.0}, {"start": 3.0, "end": 3.5}
    words = [{"text": "play", "start": 0.5, "end": 1.0}, {"text": "...", **song}, {"text": "...", **room}]
    heard = command("play ... in ... at 5") | {"words": words, "slots": {"room": room, "song": song, "level": 5}}
    heard["slots"]["items"] = [{"room": room}]
    host = SimpleNamespace(audio=lambda start, end: bytes(2 * round(RATE * (end - start))))
    with SpeechServer(lambda pcm: " Hey\nJude... \\1." if len(pcm) > RATE else "the den") as server:
        transcriber = Transcriber(TranscriberSettings("127.0.0.1", server.port), host)
        done = asyncio.run(transcriber.complete(heard))
        assert done["written"] == "play Hey Jude... \\1 in the den at 5"
        assert done["slots"] == {
            "room": "the den",
            "song": "Hey Jude... \\1",
            "level": 5,
            "items": [{"room": "the den"}],
        }
        for answer, message in ((None, "gave no transcript"), (" .", "heard no words")):
            server.transcribe = lambda _, answer=answer: answer
            with pytest.raises(ActionError, match=message):
                asyncio.run(transcriber.complete(heard))
