import json

import pytest

from edge_asr.lang.en.spelling import can_be_said, readings

from ..reference.meaning import meanings
from .stages import lexicon, typed, word_graph


@pytest.mark.parametrize(
    ("name", "spoken"),
    [
        ("PM2.5 sensor", "p. m. two point five sensor"), ("hall_lamp", "hall lamp"), ("lamp - left", "lamp left"),
        ("TV", "tv"), ("Wi-Fi", "wi-fi"), ("Café", "cafe"), ("Mum\u2019s room", "mum's room"),
        ("2nd floor", "second floor"),
        ("80s music", "eighties music"),
        ("1990s", "nineteen nineties"),
        ("R&B", "r and b"), ("50%", "fifty percent"), ("10:30", "ten thirty"), ("7:05", "seven oh five"),
        ("9:00", "nine o'clock"), ("Garden 🌻 lights", "garden lights"),
        ("\U0001f468\u200d\U0001f467room™", "room"), ("Turn ON, please!", "turn on please"),
        ("twenty-one", "twenty one"), ("-3.5", "minus three point five"), (".5", "point five"), ("$5", "five dollars"),
        ("1,200", "one thousand two hundred"), ("010", "oh one oh"), ("Room 101", "room one oh one"),
        ("100", "a hundred"),
        ("HVAC", "h. v. a. c."), ("LED strip", "l. e. d. strip"), ("hallLamp2", "hall lamp two"),
        ("21st", "twenty first"),
        ("Søren", "soren"), ("Lamp #2", "lamp number two"), ("20°C", "twenty degrees c"), ("up/down", "up down"),
        ("250 ml", "two hundred fifty milliliters"), ("1kg", "one kilogram"), ("5 g", "five grams"),
        ("2 oz", "two ounces"),
        ("20°C", "twenty degrees celsius"), ("70 ℉", "seventy degrees fahrenheit"),
        ("30 km/h", "thirty kilometers per hour"),
        ("World War II", "world war two"), ("Louis XIV", "louis the fourteenth"), ("Henry V", "henry the fifth"),
        ("World War I", "world war one"), ("Super Bowl LVIII", "super bowl fifty eight"), ("size XL", "size x. l."),
        ("1/2 cup", "half cup"), ("¾ inch", "three quarters inch"), ("1 1/2", "one and a half"),
        ("24/7", "twenty four seven"),
        ("Chanel No. 5", "chanel number five"), ("no.9", "number nine"),
        ("St. Louis", "saint louis"), ("Mill Rd", "mill road"), ("5th Ave.", "fifth avenue"), ("Vol. 2", "volume two"),
        ("8 fl oz", "eight fluid ounces"), ("2x4", "two by four"), ("£5.50", "five pounds fifty"),
        ("$4.99", "four ninety nine"), ("$1.05", "one dollar and five cents"), ("$0.99", "ninety nine cents"),
    ],
)  # fmt: skip
def test_a_name_is_said_sensibly_and_comes_back_as_written(name, spoken):
    graph = word_graph(json.dumps({"intents": {"a": "{x}"}, "lists": {"x": [name]}}, ensure_ascii=False))
    assert meanings(graph.acceptor, spoken) == [(0, {"x": name})]


@pytest.mark.parametrize("typed", ["on", "ON", "On!", '"on"', "\uff4f\uff4e"])
def test_capitals_and_punctuation_add_no_reading(typed):
    assert readings(typed, lexicon()) == [("on",)]


@pytest.mark.parametrize(
    ("name", "spoken"),
    [("Can I", "can one"), ("plan g", "plan grams"), ("No.", "number"), ("Vitamin v", "vitamin five"), ("mix", "nine")],
)
def test_an_ordinary_word_is_not_read_as_short_for_another(name, spoken):
    assert not meanings(word_graph(json.dumps({"intents": {"a": name}})).acceptor, spoken)


@pytest.mark.parametrize("text", ["pour 250 milliliters", "pour 250 millilitres", "pour 250 ml", "pour 250 grams"])
def test_a_unit_follows_a_range(text):
    assert typed("intents: {a: 'pour {1..999:n} (ml|g)'}")(text) == ("a", {"n": 250})


@pytest.mark.parametrize(("name", "sayable"), [("Lamp 2", True), ("HDMI", True), ("свет", False), ("🌻", False)])
def test_whether_a_name_can_be_said(name, sayable):
    assert can_be_said(name) == sayable


@pytest.mark.parametrize("text", ["pay five dollars now", "pay $5 now", "pay five now"])
def test_a_currency_is_said_after_its_range(text):
    assert typed("intents: {a: 'pay ${1..99:n} now'}")(text) == ("a", {"n": 5})
