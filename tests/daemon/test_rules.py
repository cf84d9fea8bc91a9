"""The whole daemon on the real engine, faster than real time, under random requests, reloads, faults and speech."""

import asyncio
import json
import os
import random
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from edge_asr.audio.microphone import Block
from edge_asr.binding.bundle import Bundle
from edge_asr.config.file import parse_config
from edge_asr.daemon import daemon as joined
from edge_asr.daemon import loading, sources
from edge_asr.daemon.services import Service
from edge_asr.daemon.settings import read_settings

from ..support import HOME, RATE, compiled, scene

SEEDS = int(os.environ.get("RULE_SEEDS", 6))
CONFIRMED = "shut_down"
VARIANTS = ("", "follow_up: 3", "mode: always", "mode: push-to-talk", "context: {default: lights, timeout: 5}")
SPEECH = [
    ("computer", "light_on"), ("computer", "computer_off"), ("computer", "computer_off", 1.2, "yes"), ("computer",),
    ("computer", "computer_off", 1.2, "no"),
    ("light_off",), ("computer_off",), ("yes",), ("no",), ("negated",), (0.2,), (1,), (4,), (9,),
]  # fmt: skip
REQUESTS = [
    *({"type": kind} for kind in ("listen", "listen", "press", "release", "cancel", "reload", "reload", "dance")),
    *({"type": "mute", "muted": muted} for muted in (True, False, False, False)),
    *({"type": "speaking", "seconds": seconds} for seconds in (0, 2)),
    *({"type": "context", "name": name} for name in (None, "lights", "gone")),
    {"type": "list", "name": "gone", "values": []},
    "{",
]
said = cache(lambda parts: scene(*parts, 0.7).tobytes())


@cache
def loaded(variant):
    config = parse_config(f"{HOME}actions: {{{CONFIRMED}: {{confirm: true}}}}\n{variant}".encode(), "a.yaml", Path())
    bundle, sayable = Bundle(compiled(HOME).bundle), {"contexts": {}, "sentences": {}, "lists": {}, "rules": {}}
    return loading.Loaded(config, {}, bundle, read_settings(config, Path("a.yaml"), bundle), sayable)


class House(Service):
    """Plays the people, the clients and the faults, and keeps what was done to it."""

    takes_commands = True

    def __init__(self, seed):
        super().__init__(None, None)
        self.random = random.Random(seed)
        self.acted, self.events, self.pending = [], [], []
        self.deaf, self.yeses = [], []  # Spans of the stream.

    async def handle(self, command):
        self.acted.append((command, self.host.dialogue.stream.now))

    def report(self, message):
        self.events.append(message)

    def load(self, *_):
        if self.random.random() < 0.2:
            raise RuntimeError("a fault that nobody foresaw")
        variant = loaded(self.random.choice(VARIANTS))
        return replace(variant, settings=replace(variant.settings))

    async def overhear(self, seconds):
        until = self.host.dialogue.stream.now + seconds
        async with aclosing(self.host.live_audio()) as audio:
            async for _ in audio:
                if self.host.dialogue.stream.now > until:
                    break

    async def speak(self, parts, meddling):
        pcm, host = said(parts), self.host
        if "yes" in parts:
            self.yeses.append(host.dialogue.stream.now + len(pcm) / 2 / RATE - 0.7)
        for at in range(0, len(pcm), 2560):
            if self.random.random() < meddling:
                self.pending.append(reply := asyncio.Future())
                host.requests.answer(json.dumps(self.random.choice(REQUESTS)), reply.set_result)
            elif self.random.random() < meddling / 8:
                self.pending.append(asyncio.create_task(self.overhear(2)))
            elif self.random.random() < meddling / 8:
                self.deaf.append(host.dialogue.stream.now)
                yield sources.Gap("it overflowed")
            self.deaf += [host.dialogue.stream.now + 0.04] * host.dialogue.muted
            await asyncio.sleep(0)
            yield Block(pcm[at : at + 2560], 1e9)

    async def day(self, *_):
        for parts in self.random.choices(SPEECH, k=24):
            async for item in self.speak(parts, self.random.choice([0, 0.03, 0.1])):
                yield item
        self.host.mute(False)
        async for item in self.speak((25,), 0):
            yield item
        self.at_rest = self.host.dialogue.settings is self.host.loaded.settings, self.host.state()["question"]
        self.unanswered = [one for one in self.pending if not one.done()]
        self.host.dialogue.set_context(None)
        self.host.listen()
        async for item in self.speak((0.5, "light_off", 1), 0):
            yield item


async def at_once(work):
    await asyncio.sleep(0)
    return work()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_acts_twice_late_muted_or_unconfirmed_and_everything_lands(seed, tmp_path, monkeypatch):
    house = House(seed)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(sources, "file_in_real_time", house.day)
    monkeypatch.setattr(loading, "load", house.load)
    monkeypatch.setattr(joined, "in_thread", at_once)  # So that a seed always gives the same run.

    async def run():
        house.host = joined.Daemon(
            tmp_path / "a.yaml", loaded(VARIANTS[seed % len(VARIANTS)]), tmp_path, lambda _: None
        )
        house.host.services.running["house"] = house
        await house.host.run()

    asyncio.run(run())
    commands = [command for command, _ in house.acted]
    assert all(earlier["end"] <= later["start"] for earlier, later in pairwise(commands))
    for command, when in house.acted:
        assert not [at for at in house.deaf if command["start"] + 0.1 < at < command["at"] - 0.1], command
        if command["intent"] == CONFIRMED:
            assert command["confirmed"] and any(command["end"] < yes <= when < yes + 3.5 for yes in house.yeses)
        else:
            assert when - command["end"] < 3.5, command
    kinds = [event["event"] for event in house.events]
    assert kinds.count("confirm") == kinds.count("cancelled") + sum("confirmed" in command for command in commands)
    assert kinds.count("action") == kinds.count("command") == len(commands)
    assert (house.at_rest, house.unanswered) == ((True, None), [])
    assert (
        commands[-1]["slots"] == {"state": "off", "room": "bedroom"}
        and house.host.dialogue.stream.now - commands[-1]["end"] < 3
    )
