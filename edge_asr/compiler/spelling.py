"""Typed text to the words that are said."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import cache
from itertools import islice, product

from unicode_rbnf import RbnfEngine

Words = tuple[str, ...]
MOST_READINGS = 8
SIGNS = {"%": "percent", "&": "and", "+": "plus", "°": "degrees", "@": "at", "#": "number", "=": "equals"}
CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
PUNCTUATION = ".,;:!?\"'()[]…“”«»¿¡"
# Letters that have no accent to take off.
PLAIN = str.maketrans({"\u2019": "'", "\u2018": "'", "\u02bc": "'", "ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d",
                       "ð": "th", "þ": "th", "\u0131": "i"})  # fmt: skip
NUMBER = r"\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d*\.\d+|\d+"
PIECE = re.compile(
    rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?!\d)|(?P<ordinal>\d{{1,9}})(?i:st|nd|rd|th)(?![a-z])"
    rf"|(?P<decade>(?:19|20)?[1-9]0)'?s(?![a-z])"
    rf"|(?P<sign>^-|[{''.join(CURRENCIES)}])?(?P<number>{NUMBER})|(?P<word>[^\W\d_]+(?:'[^\W\d_]+)*)|[{''.join(SIGNS)}]",
)
ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
            "twelve": "twelfth"}  # fmt: skip
# In capitals these are shouted, not spelt.
SHORT_WORDS = re.compile("a|i|an|at|in|is|it|my|no|of|on|to|up|go|me|all|and|for|off|out|set|the|yes|you")


@cache
def _speller() -> RbnfEngine:
    return RbnfEngine.for_language("en")


@cache
def spell_whole(number: int) -> Words:
    return tuple(re.split("[ -]", _speller().format_number(number).text))


def as_ordinal(words: Words) -> Words:
    return (*words[:-1], ORDINALS.get(words[-1]) or re.sub("y$", "ie", words[-1]) + "th")


def _digits(digits: str) -> list[Words]:
    words = tuple(spell_whole(int(digit))[0] for digit in digits)
    return [words, tuple("oh" if word == "zero" else word for word in words)]


def _in_two_parts(head: int, tail: int) -> Words:
    """As in "ten thirty" and "one oh five"."""
    return (*spell_whole(head), *(("oh",) if tail < 10 else ()), *spell_whole(tail))


def _whole(digits: str) -> list[Words]:
    if len(digits) > 12 or (len(digits) > 1 and int(digits[0]) == 0):
        return _digits(digits)
    number = int(digits)
    found = [plain := spell_whole(number)]
    if number > 100 and number % 100:
        found.append((*spell_whole(number - number % 100), "and", *spell_whole(number % 100)))
    if number >= 100 and plain[0] == "one":
        found += [("a", *words[1:]) for words in found]
    if 100 < number < 10000 and number % 100:
        found += [_in_two_parts(*divmod(number, 100)), _digits(digits)[0]]
    return found


def _number(sign: str | None, typed: str) -> list[Words]:
    whole, _, fraction = typed.replace(",", "").partition(".")
    found = _whole(whole or "0")
    if fraction:
        found = [
            (*words, "point", *_digits(fraction)[0]) for words in [*found, *([] if int(whole[:12] or 0) else [()])]
        ]
    if sign in CURRENCIES:
        return [(*words, CURRENCIES[sign] + "s" * (typed != "1")) for words in found]
    return [("minus", *words) if sign else words for words in found]


def _decade(number: int) -> list[Words]:
    """As in "1990s" and "80s", but "30s" may be seconds too."""
    century, (tens,) = number // 100, spell_whole(number % 100)
    plural = re.sub("y$", "ie", tens) + "s"
    return [(*spell_whole(century), plural)] if century else [(plural,), (tens, "second"), (tens, "seconds")]


def _word(typed: str, known: Container[str]) -> list[Words]:
    word = fold(typed)
    letters = tuple(f"{letter}." for letter in word)
    spellable = word.isascii() and word.isalpha() and len(word) > 1
    if word in known:
        return [
            (word,),
            *([letters] if spellable and typed.isupper() and len(word) < 4 and not SHORT_WORDS.fullmatch(word) else []),
        ]
    if len(parts := re.split("(?<=[a-z])(?=[A-Z])", typed)) > 1:
        return _joined(_word(part, known) for part in parts)
    if spellable and not re.search("[aeiouy]", word):
        return [letters]
    return [letters, (word,)] if spellable and typed.isupper() and len(word) < 6 else [(word,)]


def _piece(piece: re.Match[str], known: Container[str]) -> list[Words]:
    if piece["hour"]:
        hour, minute = int(piece["hour"]), int(piece["minute"])
        return [_in_two_parts(hour, minute)] if minute else [(*spell_whole(hour), "o'clock"), spell_whole(hour)]
    if piece["ordinal"]:
        return [as_ordinal(spell_whole(int(piece["ordinal"])))]
    if piece["decade"]:
        return _decade(int(piece["decade"]))
    if piece["number"]:
        return _number(piece["sign"], piece["number"])
    return _word(piece["word"], known) if piece["word"] else [(SIGNS[piece[0]],)]


def _joined(pieces: Iterable[list[Words]]) -> list[Words]:
    ways = islice(product(*(dict.fromkeys(piece) for piece in pieces)), MOST_READINGS)
    return [tuple(word for words in way for word in words) for way in ways]


def _unaccented(text: str) -> str:
    # Symbols go first, or a trade mark would become letters.
    plain = "".join(" " if unicodedata.category(sign) == "So" and sign not in SIGNS else sign for sign in text)
    decomposed = unicodedata.normalize("NFKD", plain)
    return "".join(sign for sign in decomposed if not unicodedata.combining(sign)).translate(PLAIN)


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    return _unaccented(text.casefold())


def readings(typed: str, known: Container[str]) -> list[Words]:
    """The ways of saying some text with no spaces, the plainest first. Emoji and other signs are silent."""
    whole = fold(typed).strip(PUNCTUATION)
    if "." in whole and f"{whole}." in known:  # Such as "a.m."
        return [(f"{whole}.",)]
    found = _joined(_piece(piece, known) for piece in PIECE.finditer(_unaccented(typed).lstrip("\"'([“«")))
    # "Wi-Fi" is no "wi" and "fi", but "twenty-one" is the same as with a space.
    if whole in known and not whole.isalpha() and found[0] != (whole,):
        return found if all(len(word) > 2 and word in known for word in found[0]) else [(whole,), *found]
    return found
