"""A quick guard against regressions. docs/accuracy.md has the full figures."""

import json

import numpy as np
import pytest
import soundfile

from .support import RECORDINGS, gist, hear, needs_recordings, orders, recognizer

pytestmark = needs_recordings


@pytest.fixture(scope="module")
def menu():
    return (RECORDINGS / "orders.yaml").read_text()


def commands(listener, pcm):
    return [event for event in gist(hear(listener, pcm)) if event[0] == "command"]


def recordings(kind, every):
    rows = map(json.loads, (RECORDINGS / f"{kind}.jsonl").read_text().splitlines()[::every])
    return [(row, soundfile.read(RECORDINGS / row["file"], dtype="int16")[0]) for row in rows]


def test_orders_are_understood_with_and_without_the_silence_detector(menu):
    sleeping, waking, said = recognizer(menu), recognizer(menu, skip_silence=False), orders()
    heard = [commands(sleeping, pcm) for _, pcm in said]
    right = [got == [("command", row["intent"], row["slots"])] for got, (row, _) in zip(heard, said, strict=True)]
    changed = [got != commands(waking, pcm) for got, (_, pcm) in zip(heard, said, strict=True)]
    assert np.mean(right) >= 0.88 and np.mean(changed) <= 0.005


def test_wake_phrases_are_heard():
    said = recordings("wake", 3)
    listener = recognizer(json.dumps({"wake": sorted({row["phrase"] for row, _ in said})}))
    assert np.mean([gist(hear(listener, pcm)) == [("wake", row["phrase"])] for row, pcm in said]) >= 0.85


def test_talk_is_no_order(menu):
    assert commands(recognizer(menu), np.concatenate([pcm for _, pcm in recordings("talk", 20)])) == []
