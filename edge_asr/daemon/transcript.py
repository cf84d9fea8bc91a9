"""A command as text that Home Assistant matches again. It knows "100", but not "a hundred"."""

import re

from ..events import Command
from ..graphs.labels import WILDCARD

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
VALUES = {word: n for n, word in enumerate(SMALL.split())} | {word: 20 + 10 * n for n, word in enumerate(TENS.split())}
SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_WORD, _SCALE = f"(?:{'|'.join(VALUES)})", f"(?:{'|'.join(SCALES)})"
_PART = f"(?:(?:a )?{_SCALE}(?: and(?= {_WORD}\\b))?|(?:oh )?{_WORD})\\b"
NUMBER = re.compile(f"\\b(minus |negative )?({_PART}(?: {_PART})*)(?: point ({_WORD})\\b| and a (half)\\b)?")


def _value(match: re.Match[str]) -> float:
    total = group = 0
    for word in match[2].split():
        if word == "hundred":
            group = 100 * max(group, 1)
        elif word == "oh":
            group *= 100
        elif word in SCALES:
            total, group = total + SCALES[word] * max(group, 1), 0
        else:
            group += VALUES.get(word, 0)
    tenths = VALUES[match[3]] if match[3] else 5 if match[4] else 0
    return (-1 if match[1] else 1) * (10 * (total + group) + tenths) / 10


def transcript(command: Command) -> str:
    """Only a slot's number becomes digits, so a name such as "channel one" stays as it is.

    A wildcard's words are not known, and Home Assistant must not act on others in their place, so it gets no text.
    """
    if WILDCARD in command.text.split():
        return ""
    numbers = [value for value in command.slots.values() if type(value) in (int, float)]
    return NUMBER.sub(lambda found: f"{value:.12g}" if (value := _value(found)) in numbers else found[0], command.text)
