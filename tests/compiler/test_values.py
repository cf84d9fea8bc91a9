"""Codes, times, dates, durations and repeats."""

import calendar
import io
import json
import subprocess

import numpy as np
import pytest
import soundfile

from edge_asr import ConfigError
from edge_asr.lang.en.numbers import as_ordinal, spell_whole

from ..support import RATE, ROOT, compiled, gist, hear, needs_tools, recognizer
from ..targets import HOST, command
from ..toolkit.running import rows_of
from .stages import typed

KIOSK = """
sensitivity: 0.95
intents:
  pin: "my pin is {pin}"
  booking: "my booking is {booking}"
  initials: "my initials are {initials}"
  wake: "wake me at {when}"
  travel: "travel on {day}"
  wait: "wait for {wait}"
  order: "{tickets} tickets"
  pizza: "bake {pizzas}"
lists:
  pin: {code: digits, length: 4, secret: true}
  booking: {code: alphanumeric, length: [4, 5]}
  initials: {code: letters, length: 2}
  when: {type: time}
  day: {type: date}
  wait: {type: duration}
  kind: [adult, child]
  tickets: {repeat: "{1..9:n} {kind}", between: "[and]", most: 3}
  topping: [ham, olives, cheese]
  toppings: {repeat: "{topping}", most: 2}
  pizzas: {repeat: "{1..3:n} pizza[s] [with {toppings}]", most: 2}
"""
TWO_AND_ONE = [{"n": 2, "kind": "adult"}, {"n": 1, "kind": "child"}]
# For an intent: what is said, its slots, and their value as a spreadsheet has it.
VALUES = {
    "pin": ("my pin is zero four seven nine", {"pin": "0479"}, "0479"),
    "booking": ("my booking is delta nine mike seven", {"booking": "D9M7"}, "d9m7"),
    "wake": ("wake me at a quarter to nine in the evening", {"when": "20:45"}, "8:45:00 PM"),
    "travel": ("travel on july fourth", {"day": {"month": 7, "day": 4}}, "4-Jul"),
    "wait": ("wait for an hour and a half", {"wait": 5400}, "1:30:00"),
    "order": ("two adult and one child tickets", {"tickets": TWO_AND_ONE}, json.dumps(TWO_AND_ONE)),
}


@pytest.fixture(scope="module")
def value():
    meaning = typed(KIOSK)
    return lambda text: next(iter(found[1].values())) if (found := meaning(text)) else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my pin is zero zero four two", "0042"), ("my pin is four two", None), ("my pin is 0042", "0042"),
        ("my pin is oh double seven one", "0771"), ("my pin is triple five oh", "5550"), ("my pin is 12 34", "1234"),
        ("my pin is one two three double four", None), ("my pin is one two three four five", None),
        ("my booking is kilo nine zulu oh", "K9Z0"), ("my booking is k nine zed oscar two", "K9ZO2"),
        ("my booking is K9O0", "K9O0"), ("my booking is double x-ray", None), ("my booking is 1 2 3 4 5 6", None),
        ("my initials are o k", "OK"), ("my initials are double alpha", "AA"), ("my initials are a one", None),
        ("my initials are double u", None), ("my initials are double uniform", "UU"), ("my pin is triple one", None),
        ("my booking is triple u one", "UUU1"), ("my pin is double one double two", "1122"),
    ],
)  # fmt: skip
def test_a_code(value, text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seven thirty p m", "19:30"), ("half past seven in the evening", "19:30"), ("quarter to nine", "08:45"),
        ("noon", "12:00"), ("nineteen thirty", "19:30"), ("7:30 pm", "19:30"), ("7:05am", "07:05"), ("seven", "07:00"),
        ("twelve fifteen a.m.", "00:15"), ("twelve p m", "12:00"), ("midnight", "00:00"), ("ten to midnight", "23:50"),
        ("a quarter to one", "12:45"), ("quarter to one in the morning", "00:45"), ("two at night", "02:00"),
        ("quarter to twelve at night", "23:45"), ("five to twelve in the morning", "11:55"),
        ("oh six hundred", "06:00"),
        ("twenty three minutes after four", "04:23"), ("eight o'clock tonight", "20:00"), ("19:00", "19:00"),
        ("twenty four ten", None), ("seven sixty", None), ("nineteen thirty p m", None), ("half to seven", None),
    ],
)  # fmt: skip
def test_a_time(value, text, expected):
    assert value(f"wake me at {text}") == expected


def test_every_time_on_the_clock(value):
    for time in (f"{minutes // 60:02}:{minutes % 60:02}" for minutes in range(0, 24 * 60, 7)):
        hour, minute = map(int, time.split(":"))
        assert value(f"wake me at {time}") == time
        assert value(f"wake me at {hour % 12 or 12}:{minute:02} {'ap'[hour // 12]} m") == time


def test_every_date_and_no_other(value):
    for month in range(1, 13):
        for day in (1, 12, 20, 23, *range(28, 33)):
            name, ordinal = calendar.month_name[month], " ".join(as_ordinal(spell_whole(day)))
            expected = {"month": month, "day": day} if day <= calendar.monthrange(2028, month)[1] else None
            for text in (f"{name} {ordinal}", f"the {ordinal} of {name}", f"{name} the {ordinal}", f"{name} {day}"):
                assert value(f"travel on {text}") == expected, text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("an hour and a half", 5400), ("two minutes thirty seconds", 150), ("a quarter of an hour", 900),
        ("half an hour", 1800), ("two and a half hours", 9000), ("ninety seconds", 90), ("an hour thirty", 5400),
        ("one hour and five minutes ten seconds", 3910), ("three quarters of an hour", 2700), ("a minute", 60),
        ("a hundred and twenty minutes", 7200), ("two days", 172800), ("1.5 hours", 5400), ("half a minute", 30),
        ("ten seconds two minutes", None), ("two minutes sixty seconds", None), ("five", None),
    ],
)  # fmt: skip
def test_a_duration(value, text, expected):
    assert value(f"wait for {text}") == expected


def test_a_repeat(value):
    assert value("two adult and one child tickets") == value("two adult one child tickets") == TWO_AND_ONE
    assert value("two adult tickets") == TWO_AND_ONE[:1]
    assert value("one adult " * 4 + "tickets") is value("two adult and tickets") is None
    assert value("bake two pizzas with ham and olives and one pizza with cheese") == [
        {"n": 2, "toppings": [{"topping": "ham"}, {"topping": "olives"}]},
        {"n": 1, "toppings": [{"topping": "cheese"}]},
    ]


@pytest.mark.parametrize(
    ("sentence", "entries", "message"),
    [
        ("{x} and {x}", "[a, b]", "line 1: .*fill the slot 'x' twice.*`repeat`"),
        ("[{x}] go [{x}]", "[a, b]", "fill the slot 'x' twice"),
        ("{x}", "{repeat: '{1..2:n} or {1..2:n}'}", "fill the slot 'n' twice"),
        ("{x}", "{repeat: '[{1..2:n}]'}", "line 2: an item must have a word"),
        ("{x}", "{repeat: 'go {x}'}", "refers to itself"),
        ("{x}", "{code: digits}", "line 2: a code needs a `length`"),
        ("{x}", "{code: digits, length: [6, 4]}", "needs a `length`"),
        ("{x}", "{code: digit, length: 4}", "did you mean 'digits'"),
        ("{x}", "{type: time, secret: true}", "`secret` is for a list with `code`"),
        ("{x}", "{type: time, code: digits, length: 2}", "only one of"),
        (" ".join(f"{{x:s{n}}}" for n in range(17)), "[a, b]", "can never be spoken, since it has 17 slots"),
        ("go " * 49, "[a]", "can never be spoken, since it has 49 words"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(sentence, entries, message):
    with pytest.raises(ConfigError, match=message):
        typed(f"intents: {{a: '{sentence}'}}\nlists: {{x: {entries}}}")


def test_one_slot_may_stand_in_several_choices():
    assert typed("intents: {a: '({x} on|on {x}|(up;{x}))'}\nlists: {x: [fan]}")("fan up") == ("a", {"x": "fan"})


def said(*phrases):
    """With a pause after each."""
    clips = (subprocess.check_output(["flite", "-voice", "rms", "-t", text, "-o", "/dev/stdout"]) for text in phrases)
    pcm = np.concatenate([np.pad(soundfile.read(io.BytesIO(clip), dtype="int16")[0], RATE // 4) for clip in clips])
    return (np.pad(pcm, RATE // 2) + np.random.default_rng(0).normal(0, 10, len(pcm) + RATE)).astype(np.int16)


def all_values():
    return np.concatenate([said(text) for text, *_ in VALUES.values()])


@needs_tools("flite")
@pytest.mark.parametrize(
    ("phrases", "slots", "written"),
    [
        (["my booking is delta nine", "double seven"], {"booking": "D977"}, "my booking is D977"),
        (["wake me at a quarter to nine in the evening"], {"when": "20:45"}, "wake me at 20:45"),
        (["travel on the third of march"], {"day": {"month": 3, "day": 3}}, "travel on the third of march"),
        (["wait for an hour and a half"], {"wait": 5400}, "wait for an hour and a half"),
        (["two adult and one child tickets"], {"tickets": TWO_AND_ONE}, "2 adult and 1 child tickets"),
    ],
)
def test_the_engine_gives_the_value(phrases, slots, written):
    (event,) = hear(recognizer(KIOSK), said(*phrases))
    assert (event.slots, event.written, event.secret) == (slots, written, False)


@needs_tools("flite")
def test_a_secret_is_in_its_slot_and_nowhere_else():
    listener, pcm, shown = (
        recognizer(KIOSK, nbest=3),
        said("my pin is double four", "seven nine"),
        [],
    )
    for at in range(0, len(pcm), RATE // 10):
        shown += [*listener.feed(pcm[at : at + RATE // 10]), listener.partial]
    (event,) = [one for one in [*shown, *listener.flush()] if not isinstance(one, tuple)]
    (refusal,) = hear(listener, said("my pin is four four seven"))
    assert event.slots == event.to_dict(secrets=True)["slots"] == {"pin": "4479"} and event.secret
    assert gist([event, refusal])[0] == ("command", "pin", {"pin": "***"}) and refusal.secret
    assert event.text == event.written == "my pin is ***"
    everything = repr([shown, refusal]) + json.dumps([event.to_dict(), refusal.to_dict()])
    assert not any(word in everything for word in ("'4479", '"4479', "four", "seven", "nine", "double"))


@needs_tools("flite")
def test_the_c_example_prints_the_values(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CPATH", str(ROOT / "csrc/include"))
    (tmp_path / "a.easr").write_bytes(compiled(KIOSK).bundle)
    pcm = all_values().repeat(3)
    words = command(HOST, "csrc/examples/linux/listen.c", "a.easr")
    assert subprocess.check_output(words, input=pcm.tobytes()).decode().splitlines() == [
        "command pin pin=***",
        "command booking booking=D9M7",
        "command wake when=20:45",
        "command travel day=--07-04",
        "command wait wait=5400",
        'command order tickets=( n=2 kind="adult" )( n=1 kind="child" )',
    ]


def test_check_gives_the_values_as_json(tmp_path):
    (tmp_path / "a.yaml").write_text(KIOSK)
    rows = rows_of("check", "-c", tmp_path / "a.yaml", *(f"--text={text}" for text, *_ in VALUES.values()))
    assert [row["slots"] for row in rows] == [slots for _, slots, _ in VALUES.values()]


@needs_tools("flite")
def test_listen_gives_the_values_as_json(tmp_path):
    (tmp_path / "a.easr").write_bytes(compiled(KIOSK).bundle)
    soundfile.write(tmp_path / "a.wav", all_values(), RATE)
    rows = rows_of("listen", "-c", tmp_path / "a.easr", tmp_path / "a.wav")
    assert [row["slots"] for row in rows] == [slots for _, slots, _ in VALUES.values()]


def test_any_tags_fold_within_the_meaning():
    subprocess.run(command(HOST, "tests/c/test_slots.c"), check=True)


def test_no_value_is_enumerated():
    assert compiled(KIOSK).n_states < 150_000


def test_double_and_triple_add_next_to_nothing_to_a_code():
    one, two, three, four = (
        compiled(f"intents: {{a: 'go {{x}}'}}\nlists: {{x: {{code: digits, length: {n}}}}}").n_states
        for n in range(1, 5)
    )
    assert four - three < 1.5 * (two - one)
