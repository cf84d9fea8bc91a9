"""What was said is obeyed, and nothing else: likely rivals, words around a sentence, and other voices."""

import itertools
import json
import random

import numpy as np
import pytest
import soundfile

from .daemon.running import spoken
from .support import (
    COMMANDS,
    HOME,
    LIGHT_OFF,
    LIGHT_ON,
    RATE,
    ROOT,
    WOKEN,
    clip,
    gist,
    hear,
    model,
    needs_tools,
    recognizer,
    scene,
)

CASES = ROOT / "tests/cases"


def heard_in(config, name, more=""):
    pcm = soundfile.read(CASES / f"{name}.flac", dtype="int16")[0]
    return hear(recognizer((CASES / f"{config}.yaml").read_text() + more), pcm)


def commands(events):
    return [event for event in gist(events) if event[0] == "command"]


def over_talk(pcm, decibels):
    """Another voice talks throughout, that much lower."""
    other = soundfile.read(CASES / "correction.flac", dtype="int16")[0].astype(float)
    other = np.resize(other[np.convolve(np.abs(other), np.ones(1600), "same") > 1600 * 50], len(pcm))
    return (pcm + other * np.abs(pcm).max() / np.abs(other).max() * 10 ** (-decibels / 20)).astype(np.int16)


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ("home", "turn-down"),  # Turn down the kitchen light.
        ("home", "dont-unlock"),  # Don't unlock the front door.
        ("home", "dont-pause"),  # The same, with 0.8 s after "don't".
        ("timers", "start-timer"),  # Start the timer.
        ("cafe", "two-drinks"),  # A latte and an espresso.
        ("wildcards", "place-order"),  # Place an order for milk.
        ("wildcards", "play-alone"),  # Play.
        ("halves", "how-fine"),  # How fine.
        ("heating", "seventy-degrees"),  # Set the heating to seventy degrees.
    ],
)
def test_what_is_not_listed_is_refused(config, name):
    assert {event.kind for event in heard_in(config, name)} - {"wake"} == {"rejected"}


@pytest.mark.parametrize(("name", "length"), [("thirty-minutes", 30), ("sixty-minutes", 60)])
def test_tens_are_not_taken_for_teens(name, length):
    assert gist(heard_in("tens", name)) == [("command", "timer", {"length": length})]


@needs_tools("flite")
@pytest.mark.parametrize("length", [13, 15, 16, 18])
def test_teens_are_not_taken_for_tens(length):
    listener = recognizer((CASES / "tens.yaml").read_text())
    said = np.pad(spoken(f"set a timer for {length} minutes", "slt"), RATE)
    assert gist(hear(listener, said)) == [("command", "timer", {"length": length})]


@needs_tools("flite")
@pytest.mark.parametrize("length", [40, 50, 60, 80])
def test_a_ten_beyond_a_range_is_not_its_teen(length):
    said = np.pad(spoken(f"set a timer for {length} minutes", "rms"), RATE)
    assert commands(hear(recognizer("intents: {timer: 'set a timer for {1..30:n} minutes'}"), said)) == []


def test_a_letter_is_right_or_ambiguous():
    assert gist(heard_in("letters", "d-four")) in (
        [("command", "move", {"file": "d", "rank": 4})],
        [("rejected", "ambiguous")],
    )


@pytest.mark.parametrize("name", ["compute", "computing"])
def test_part_of_a_wake_phrase_is_no_wake(name):
    assert heard_in("computer", name) == []


def test_a_skip_word_at_the_edge_of_a_wildcard_belongs_to_it():
    (event,) = heard_in("broadcast", "broadcast")
    assert event.slots["message"]["start"] == pytest.approx(1.8, abs=0.1)


@pytest.mark.parametrize("pause", ["pause: 1.2", "pause: {lights: 1.2}"])
def test_pause_sets_how_long_a_sentence_waits(pause):
    assert commands(heard_in("home", "pause-garage", pause)) == [
        ("command", "lights", {"state": "off", "room": "garage"})
    ]


def test_a_correction_gives_both_commands():
    assert gist(heard_in("correction", "correction")) == [("command", "ticket", {"n": 3}), ("command", "fix", {"n": 2})]


def test_a_roman_numeral_is_said_as_a_number():
    assert gist(heard_in("names", "world-war-two")) == [("command", "where", {"x": "World War II"})]


@pytest.mark.parametrize("pause", [0, 0.1, 0.3, 0.6])
def test_two_commands_in_one_breath_give_both_in_order(home, pause):
    assert gist(hear(home, scene(1, "computer", "light_on", pause, "light_off", 2))) == [WOKEN, LIGHT_ON, LIGHT_OFF]


def test_two_commands_in_one_breath_must_be_surer_than_one():
    def heard(sensitivity, *said):
        listener = recognizer(f"{COMMANDS}second_look: false\nsensitivity: {sensitivity}")
        return [event for event in hear(listener, scene(1, *said, 2, hiss=900)) if event.kind == "command"]

    doubt = 1 - min(event.confidence for event in heard(0.5, "light_on", "light_off"))
    strict = round(max(4 * doubt, 0.01), 3)
    assert heard(strict, "light_on") and heard(strict, "light_off") and not heard(strict, "light_on", "light_off")


def test_a_command_with_other_words_straight_after_it_gives_nothing(home):
    assert commands(hear(home, scene(1, "computer", "light_on", "latte", 2))) == []


@pytest.mark.parametrize("pause", [0.5, 1.2])
def test_a_word_before_a_pause_counts_against_a_sentence(pause):
    assert commands(hear(recognizer(COMMANDS), scene(1, "no", pause, "light_on", 2))) == []


@pytest.mark.parametrize("late", [0.5, 7, 11])
def test_a_late_release_is_judged_as_an_early_one(late):
    for listed, kind in [("kitchen", "command"), ("kitten", "rejected")]:
        listener = recognizer(f"intents: {{a: turn on the {listed} light}}", mode="push-to-talk")
        listener.press()
        assert listener.feed(scene(0.3, "light_on", late)) == []
        listener.release()
        assert [event.kind for event in listener.feed(scene(1))] == [kind]


def test_audio_that_ends_in_mid_word_gives_no_shorter_command():
    listener = recognizer("intents: {a: 'dim the bedroom [to {0..99:n} percent]', b: 'count to {0..9999:n}'}")
    whole = scene(1, "number", 1)
    ((*_, thousand, three, hundred, _, _),) = (event.words for event in hear(listener, whole))
    for word, share in itertools.product((three, hundred), (0.4, 0.5, 0.6)):
        assert commands(hear(listener, whole[: int((word.start + share * (word.end - word.start)) * RATE)])) == []
    assert commands(hear(listener, np.append(whole[: int(thousand.end * RATE)], scene(1))))


@pytest.mark.parametrize("decibels", [14, 24])
def test_a_television_neither_spoils_a_command_nor_holds_it_open(home, decibels):
    events = home.feed(over_talk(scene(4, "computer", "light_on", 4), decibels))
    assert (
        gist(events) == [WOKEN, LIGHT_ON]
        and events[1].at < 4 + (len(clip("computer")) + len(clip("light_on"))) / RATE + 1.3
    )


def test_a_command_with_no_wake_phrase_is_heard_over_a_television():
    assert commands(hear(recognizer(COMMANDS), over_talk(scene(3, "light_off", 3), 18))) == [LIGHT_OFF]


@needs_tools("flite")
def test_among_thousands_of_names_an_unlisted_one_is_not_taken_for_the_nearest():
    rng, words = (
        random.Random(0),
        [word for word in model().common_words[1000:] if word.isalpha() and 4 < len(word) < 9],
    )
    names = [" ".join(rng.sample(words, 2)) for _ in range(3020)]
    listener = recognizer(f"intents: {{call: 'call {{name}}'}}\nlists: {{name: {json.dumps(names[20:])}}}")
    unlisted, listed = (
        [commands(hear(listener, np.pad(spoken(f"call {name}", "rms"), RATE))) for name in said]
        for said in (names[:20], names[20:30])
    )
    assert sum(map(bool, unlisted)) <= 1
    assert sum(got == [("command", "call", {"name": name})] for got, name in zip(listed, names[20:], strict=False)) >= 9


def test_two_talkers_at_one_level_get_a_refusal():
    assert commands(hear(recognizer(HOME, mode="always"), over_talk(scene(2, "light_on", 2), 0))) == []
