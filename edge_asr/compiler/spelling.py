"""Typed text to the words that are said."""

import re
import unicodedata
from collections.abc import Container
from functools import cache

from unicode_rbnf import RbnfEngine

SIGNS = {"%": " percent ", "&": " and ", "+": " plus ", "°": " degrees "}
NUMBER = re.compile(r"-?\d{1,3}(,\d{3}){1,3}|-?\d{1,12}(\.\d{1,6})?")
PUNCTUATION = ".,;:!?\"'()[]…“”«»¿¡"
JOINERS = "-_/\u2013\u2014"


@cache
def _speller() -> RbnfEngine:
    return RbnfEngine.for_language("en")


@cache
def spell_whole(number: int) -> tuple[str, ...]:
    return tuple(re.split("[ -]", _speller().format_number(number).text))


def _spell_number(typed: str) -> list[str]:
    whole, _, fraction = typed.lstrip("-").replace(",", "").partition(".")
    sign = ["minus"] if typed.startswith("-") else []
    digit_by_digit = len(whole) > 1 and whole.startswith("0")
    words = [*sign, *(word for part in (whole if digit_by_digit else [whole]) for word in spell_whole(int(part)))]
    return [*words, "point", *(spell_whole(int(digit))[0] for digit in fraction)] if fraction else words


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def spoken_words(text: str, known: Container[str]) -> list[str]:
    """Whatever cannot be read for sure stays as it is, to be reported as an unknown word."""
    words: list[str] = []
    for typed in fold(text).split():
        bare = typed.strip(PUNCTUATION) if not re.match(r"\.\d", typed) else "0" + typed.rstrip(PUNCTUATION)
        if typed in known and (bare not in known or "." in bare):
            words.append(typed)
        elif bare in known and not re.search(f"[{JOINERS}]", bare):
            words.append(bare)
        elif NUMBER.fullmatch(bare):
            words += _spell_number(bare)
        elif (apart := re.sub(f"[{JOINERS}]", " ", bare).translate(str.maketrans(SIGNS))) != bare:
            parts = spoken_words(apart, known)
            words += [bare] if bare in known and not all(part in known for part in parts) else parts
        elif bare:
            words.append(bare)
    return words
