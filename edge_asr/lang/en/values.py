"""How codes, times of day, dates and durations are said."""

import re
import string
from collections.abc import Hashable, Sequence
from itertools import pairwise

from .. import END, START, Ways
from .numbers import SIGNS, below_hundred, below_thousand, name

SPELLING_ALPHABET = (
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet", "kilo", "lima", "mike",
    "november", "oscar", "papa", "quebec", "romeo", "sierra", "tango", "uniform", "victor", "whiskey", "x-ray",
    "yankee", "zulu",
)  # fmt: skip
MONTHS = {"january": 31, "february": 29, "march": 31, "april": 30, "may": 31, "june": 30, "july": 31, "august": 31,
          "september": 30, "october": 31, "november": 30, "december": 31}  # fmt: skip
HOUR, HALF_A_DAY = 60, 12 * 60
# The hours on a clock face that are before noon, in each part of the day.
PARTS_OF_THE_DAY = {
    "a. m.|in the morning|this morning": range(1, 13),
    "p. m.|in the afternoon|this afternoon": (),
    "in the evening|this evening": (12,),
    "at night|tonight": (12, 1, 2, 3, 4, 5),
}
# Each unit's seconds, the most of it when it comes first, and the most after a larger one.
UNITS = {"day": (86400, 99, 0), "hour": (3600, 99, 23), "minute": (60, 999, 59), "second": (1, 999, 59)}
FRACTIONS = {"a half": 0.5, "a quarter": 0.25, "three quarters": 0.75}
DIGIT = "(one|two|three|four|five|six|seven|eight|nine)"
# The words of a value up to its first tag.
FIRST_STEP = re.compile(
    rf"(?<!\S)((a|{DIGIT}) hundred|{DIGIT} oh|(oh|zero point) {DIGIT}|zero and a half"
    r"|a quarter|twelve (noon|midnight)|\S+)$"
)


def start_of(words: Sequence[str], tagged: int, signed: bool) -> int:
    """The place of the first word of a number, a code or a time, from that of the word which has its first tag."""
    found = FIRST_STEP.search(" ".join(words[: tagged + 1]))
    start = tagged - (found[0].count(" ") if found else 0)
    return start - (signed and start > 0 and words[start - 1] in SIGNS)


def _characters(alphabet: str) -> dict[str, str]:
    """By their words. Where there are digits, "oh" is a zero, so the letter needs its name."""
    letters = {
        word: letter
        for letter, long_name in zip(string.ascii_uppercase, SPELLING_ALPHABET, strict=True)
        for word in (f"{letter.lower()}.", long_name)
    } | {"zed": "Z"}
    digits = {name(digit): str(digit) for digit in range(10)} | {"oh": "0"}
    both = {word: character for word, character in (digits | letters).items() if word != "o."}
    return {"digits": digits, "letters": letters, "alphanumeric": both}[alphabet]


def code(alphabet: str, shortest: int, longest: int) -> Ways:
    """A state is the number of characters so far."""
    ways, characters = Ways(), _characters(alphabet)
    ways.step(START, "", 0)
    for length in range(longest):
        # "Double u" is a W. "Double" adds a repeat of the next character, so all ways to a place share its words.
        for word, character in characters.items():
            ways.step((length, "any" if word == "u." else "not u"), word, length + 1, characters=character)
        ways.step(length, "", (length, "any"))
        ways.step((length, "any"), "", (length, "not u"))
        for more, lead, allowed in ((1, "double", "not u"), (2, "triple", "any"))[: longest - length - 1]:
            ways.step(length, lead, (length + more, allowed), more)
    for length in range(shortest, longest + 1):
        ways.step(length, "", END)
    return ways


def _minutes(ways: Ways, source: Hashable, target: Hashable) -> None:
    below_hundred(ways, source, range(10, 60), target)
    ways.step(source, "oh|zero", (target, "oh"))
    below_hundred(ways, (target, "oh"), range(10), target)


def _part_of_the_day(ways: Ways, hour: int) -> Hashable:
    """The state after a time in this hour of the clock face. With no part of the day, it stays as it was said."""
    twelve = hour == 12
    moved = tuple(words for words, early in PARTS_OF_THE_DAY.items() if (hour in early) == twelve)
    ways.step(moved, "", END)
    for words in PARTS_OF_THE_DAY:
        ways.step(moved, words, END, HALF_A_DAY if words in moved else None)
    return moved


def time() -> Ways:
    """As minutes since midnight."""
    ways = Ways()
    for hour in range(1, 13):
        part = _part_of_the_day(ways, hour)
        ways.step(START, name(hour), state := ("hour", part), hour * HOUR)
        ways.step(state, "|o'clock", part)
        _minutes(ways, state, part)
        ways.step("past", name(hour), part, hour * HOUR)
        ways.step("to", name(hour % 12 + 1), part, hour * HOUR)
    for source, early in ((START, 0), ("past", 0), ("to", HOUR)):
        ways.step(source, "noon|midday|twelve noon", END, HALF_A_DAY - early)
        ways.step(source, "midnight|twelve midnight", END, 2 * HALF_A_DAY - early)

    for side, words, minutes in (("past", "past|after", 1), ("to", "to|till|before", -1)):
        counted, rounded = (side, "counted"), (side, "rounded")
        below_hundred(ways, START, range(1, 60), counted, scale=minutes)
        ways.step(counted, "minute|minutes", rounded)
        below_hundred(ways, START, (5, 10, 20, 25), rounded, scale=minutes)
        ways.step(START, "quarter|a quarter", rounded, 15 * minutes)
        ways.step(rounded, words, side, HOUR if side == "to" else None)
    ways.step(START, "half", "half", 30)
    ways.step("half", "past", "past")

    # The 24-hour clock.
    ways.step(START, "oh|zero", "leading zero", 0)
    below_hundred(ways, "leading zero", range(10), "24 hours", scale=HOUR)
    ways.step("leading zero", "oh|zero|", "24 hours")
    below_hundred(ways, START, range(13, 24), "24 hours", scale=HOUR)
    _minutes(ways, "24 hours", END)
    below_hundred(ways, START, range(10, 13), "whole hours", scale=HOUR)
    ways.step("24 hours", "", "whole hours")
    ways.step("24 hours", "o'clock", END)
    ways.step("whole hours", "hundred|hundred hours", END)
    return ways


def date() -> Ways:
    """As 100 times the month, plus the day."""
    ways = Ways()
    ways.step(START, "|the", "day")
    for number, (month, length) in enumerate(MONTHS.items(), 1):
        days = range(1, length + 1)
        ways.step(START, month, after_month := ("month", length), 100 * number)
        ways.step(after_month, "|the", (after_month, "the"))
        below_hundred(ways, (after_month, "the"), days, END, ordinal=True)
        below_hundred(ways, after_month, days, END)
        ways.step(("at least", length), month, END, 100 * number)
    for shorter, length in pairwise((0, 29, 30, 31)):
        below_hundred(ways, "day", range(shorter + 1, length + 1), after_day := ("day", length), ordinal=True)
        for longer in range(length, 32):
            ways.step(after_day, "of|", ("at least", longer))
    return ways


def _amount(ways: Ways, source: Hashable, unit: str, most: int) -> None:
    """Up to the state after the unit's name."""
    seconds, article, count = UNITS[unit][0], "an" if unit == "hour" else "a", (unit, "count")
    below_thousand(ways, source, range(1, most + 1), count)
    ways.step(source, article, (unit, "one"), 1)
    ways.step((unit, "one"), unit, unit, times=seconds)
    ways.step(count, f"{unit}|{unit}s", unit, times=seconds)


def duration() -> Ways:
    """As seconds. A unit's name is the state after it, from which smaller ones may follow."""
    ways, units = Ways(), list(UNITS)
    for place, (unit, (seconds, most, most_later)) in enumerate(UNITS.items()):
        one, fraction = f"{'an' if unit == 'hour' else 'a'} {unit}", (unit, "fraction")
        _amount(ways, START, unit, most)
        ways.step(unit, "", END)
        for larger in units[:place]:
            ways.step(larger, "|and", (unit, "later"))
        if most_later:
            _amount(ways, (unit, "later"), unit, most_later)
        ways.step(fraction, f"{unit}|{unit}s", END, times=seconds)
        ways.step((unit, "count"), "point five", fraction, 0.5)
        for words, share in FRACTIONS.items() if unit == "hour" else [("a half", 0.5)]:
            ways.step((unit, "count"), f"and {words}", fraction, share)
            ways.step(unit, f"and {words}", END, share, seconds)
        ways.step(START, f"half {one}|half {unit}|a half {unit}", END, 0.5, seconds)
    ways.step(START, "a quarter of an hour|quarter of an hour|a quarter hour|quarter hour", END, 0.25, 3600)
    ways.step(START, "three quarters of an hour", END, 0.75, 3600)
    for larger, smaller in pairwise(units[1:]):  # "An hour thirty"
        below_hundred(ways, larger, range(10, 60, 5), (smaller, "unsaid"))
        ways.step((smaller, "unsaid"), "", END, times=UNITS[smaller][0])
    return ways
