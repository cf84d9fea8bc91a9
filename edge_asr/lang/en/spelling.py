"""Typed text to the words that are said."""

import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import islice, product

from .. import Before, Words
from .numbers import as_ordinal, spell_whole
from .sounds import letters
from .values import MONTHS, SPELLING_ALPHABET

LONGEST_WORD = 60
MOST_READINGS = 8
SIGNS = {"%": "percent", "&": "and", "+": "plus", "°": "degrees", "@": "at", "#": "number", "=": "equals"}
CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
CENTS = {"$": "cents", "£": "pence", "€": "cents"}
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
# In capitals these are shouted, not spelt.
SHORT_WORDS = re.compile("a|i|an|at|in|is|it|my|no|of|on|to|up|go|me|all|and|for|off|out|set|the|yes|you")
# "Can I" is no first of its name.
BEFORE_I = re.compile(
    "(am|and|are|but|can|could|did|do|have|how|if|may|must|now|shall|should|so|that|was|wh\\w+|will|would)"
)
ROMAN = re.compile("(L?X{0,3}|XL)(IX|IV|V?I{0,3})")
ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
FRACTION = re.compile(r"([1-9])[/\u2044]([2-9]|10|16)")
# Each name may be said with or without an s, unless | gives its forms.
UNITS = {
    "ml": "milliliter", "cl": "centiliter", "dl": "deciliter", "mg": "milligram", "kg": "kilogram,kilo", "oz": "ounce",
    "lb": "pound", "lbs": "pound", "tsp": "teaspoon", "tbsp": "tablespoon", "mm": "millimeter", "cm": "centimeter",
    "km": "kilometer", "ft": "foot|feet", "yd": "yard", "mph": "miles per hour|mile per hour|miles an hour",
    "kph": "kilometers per hour|kilometer per hour|kilometers an hour", "ms": "millisecond",
    "hr": "hour", "hrs": "hour",
    "secs": "second", "mins": "minute", "kw": "kilowatt", "kwh": "kilowatt hour", "hz": "hertz|", "khz": "kilo hertz|",
    "mhz": "megahertz|", "ghz": "giga hertz|", "db": "decibel", "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte",
    "tb": "terabyte", "°": "degree", "°c": "degrees celsius|degree celsius|degrees centigrade|degrees|degree|celsius",
    "°f": "degrees fahrenheit|degree fahrenheit|degrees|degree|fahrenheit",
}  # fmt: skip
UNITS["km/h"] = UNITS["kph"]
# These are units only after a number.
SHORT_UNITS = {
    "g": "gram", "l": "liter", "m": "meter", "s": "second", "sec": "second", "min": "minute", "h": "hour", "w": "watt",
    "v": "volt", "k": "kelvin|", "mi": "mile", "gal": "gallon", "pt": "pint", "in.": "inch|inches",
}  # fmt: skip
ABBREVIATIONS = {
    "st": "street|saint", "dr": "doctor|drive", "mr": "mister", "mt": "mount", "jr": "junior", "sr": "senior",
    "prof": "professor", "ave": "avenue", "rd": "road", "blvd": "boulevard", "ln": "lane", "hwy": "highway",
    "apt.": "apartment", "dept": "department", "rm": "room", "vol": "volume|vol", "vs": "versus", "feat.": "featuring",
    "sq": "square", "fl": "fluid|floor", "qt": "quart|quarts",
}  # fmt: skip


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


def _price(sign: str, whole: str, fraction: str) -> list[Words]:
    """As in "five dollars fifty", "five fifty" and "five dollars and fifty cents"."""
    if len(fraction) != 2 or len(whole) > 9:
        return []
    count, cents = int(whole or 0), int(fraction)
    large, small = (*spell_whole(count), CURRENCIES[sign] + "s" * (count != 1)), (*spell_whole(cents), CENTS[sign])
    if not count or not cents:
        return [small if cents else large]
    return [(*large, *small[:-1]), _in_two_parts(count, cents), (*large, "and", *small)]


def _number(sign: str | None, typed: str) -> list[Words]:
    whole, _, fraction = typed.replace(",", "").partition(".")
    found = _whole(whole or "0")
    if fraction:
        found = [
            (*words, "point", *_digits(fraction)[0]) for words in [*found, *([] if int(whole[:12] or 0) else [()])]
        ]
    if sign in CURRENCIES:
        return [*_price(sign, whole, fraction), *((*words, CURRENCIES[sign] + "s" * (typed != "1")) for words in found)]
    return [("minus", *words) if sign else words for words in found]


def _decade(number: int) -> list[Words]:
    """As in "1990s" and "80s", but "30s" may be seconds too."""
    century, (tens,) = number // 100, spell_whole(number % 100)
    plural = re.sub("y$", "ie", tens) + "s"
    return [(*spell_whole(century), plural)] if century else [(plural,), (tens, "second"), (tens, "seconds")]


def _word(typed: str, known: Container[str]) -> list[Words]:
    word = fold(typed)
    spelt = letters(word)
    spellable = word.isascii() and word.isalpha() and len(word) > 1
    if word in known:
        initials = spellable and typed.isupper() and len(word) < 4 and not SHORT_WORDS.fullmatch(word)
        return [(word,), spelt] if initials else [(word,)]
    if len(parts := re.split("(?<=[a-z])(?=[A-Z])", typed)) > 1:
        return _joined(_word(part, known) for part in parts)
    if spellable and not re.search("[aeiouy]", word):
        return [spelt]
    return [spelt, (word,)] if spellable and typed.isupper() and len(word) < 6 else [(word,)]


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
    return [sum(way, ()) for way in ways]


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    # Symbols go first, or a trade mark would become letters.
    plain = "".join(" " if unicodedata.category(sign) == "So" and sign not in SIGNS else sign for sign in text)
    decomposed = unicodedata.normalize("NFKD", plain)
    return "".join(sign for sign in decomposed if not unicodedata.combining(sign)).translate(PLAIN)


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    return _unaccented(text.casefold())


def bare(token: str) -> str:
    return token.strip(PUNCTUATION)


def said_after(sign: str) -> list[Words]:
    """The names of a sign that is typed before its number, as in ${price}."""
    return [(CURRENCIES[sign] + ending,) for ending in ("s", "")] if sign in CURRENCIES else []


def tokens(text: str) -> list[str]:
    """Parted at spaces, but for "No. 5"."""
    return [str(token) for token in re.findall(r"\b[Nn][Oo]\.\s+\d\S*|\S+", text)]


def kind_of(token: str) -> Before:
    return (
        "number" if token[-1:].isdigit() else "name" if token.istitle() and not BEFORE_I.fullmatch(fold(token)) else ""
    )


def _unit(typed: str, after_number: bool) -> list[Words]:
    short = SHORT_UNITS if after_number else {}
    names = short.get(fold(typed)) or (UNITS | short).get(bare(fold(typed)), "")
    forms = names.split("|") if "|" in names else [name + s for name in names.split(",") if name for s in ("s", "")]
    return [tuple(form.split()) for form in forms if form]


def _roman(typed: str, before: Before) -> list[Words]:
    """As in "World War Two" and "Louis the Fourteenth". "V" and "XL" are more often letters, unless a name leads."""
    if not typed or not ROMAN.fullmatch(typed.upper()) or typed.upper() in ("L", "XL"):
        return []
    if before != "name" and (len(typed) == 1 or not (typed.isupper() or set(typed) == {"i"})):
        return []
    if len(typed) == 1 and typed.islower():
        return []
    digits = [ROMAN_DIGITS[letter] for letter in typed.upper()]
    words = spell_whole(sum(-a if a < b else a for a, b in zip(digits, [*digits[1:], 0], strict=True)))
    return [words, ("the", *as_ordinal(words)), as_ordinal(words)]


def _fraction(count: int, parts: int, before: Before) -> list[Words]:
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(parts) or as_ordinal(spell_whole(parts))
    counts = [("an" if parts == 8 else "a",), ("one",), ()] if count == 1 else [spell_whole(count)]
    found = [(*words, name + "s" * (count > 1)) for words in counts for name in names]
    return [*([("and", *found[0])] if before == "number" else []), *found]


def _in_full(typed: str, before: Before) -> list[Words]:
    """What is short for other words: a unit, an abbreviation, a Roman numeral, a fraction or a size."""
    if found := re.fullmatch(r"(\d{1,4})[x\u00d7](\d{1,4})", bare(typed)):
        return _joined([_whole(found[1]), [("by",)], _whole(found[2])])
    if names := ABBREVIATIONS.get(fold(typed)) or ABBREVIATIONS.get(bare(fold(typed))):
        return [(name,) for name in names.split("|")]
    if (found := FRACTION.fullmatch(bare(typed))) and int(found[1]) < int(found[2]):
        return _fraction(int(found[1]), int(found[2]), before)
    if (found := re.fullmatch(rf"(-)?({NUMBER})(\D+)", typed)) and (unit := _unit(found[3], after_number=True)):
        return [(*words, *name) for words in _number(found[1], found[2]) for name in unit]
    if found := re.fullmatch(r"(.*)'s", typed):
        return [(*words[:-1], f"{words[-1]}'s") for words in _roman(found[1], before)]
    return _unit(typed, before == "number") or _roman(bare(typed), before)


def _as_it_stands(typed: str, known: Container[str]) -> list[Words]:
    whole = bare(fold(typed))
    if "." in whole and f"{whole}." in known:  # Such as "a.m."
        return [(f"{whole}.",)]
    found = _joined(_piece(piece, known) for piece in PIECE.finditer(typed.lstrip("\"'([“«")))
    # "Wi-Fi" is no "wi" and "fi", but "twenty-one" is the same as with a space.
    if whole in known and not whole.isalpha() and found[0] != (whole,):
        return found if all(len(word) > 2 and word in known for word in found[0]) else [(whole,), *found]
    return found


def readings(typed: str, known: Container[str], before: Before = "") -> list[Words]:
    """The ways of saying one of `tokens`, the plainest first. Emoji and other signs are silent."""
    typed = re.sub(r"^[Nn][Oo]\.\s*(?=\d)", "#", _unaccented(typed.replace("℃", "°C").replace("℉", "°F")))
    in_full, found = _in_full(typed, before), _as_it_stands(typed, known)
    if in_full and not all(word in known for words in found for word in words):  # "XIV" and "oz" need no guess.
        found = [words for words in found if all(word in known for word in words)]
    return list(dict.fromkeys([*in_full, *found]))


def spelt_out(typed: str) -> list[Words]:
    """More ways for text that is tried against the sentences, where "K9", "0042" or "pm" may stand for a value."""
    signs = re.sub("[^a-z0-9]", "", word := bare(fold(typed)))
    signs = signs if re.search(r"\d", word) or typed.isupper() or re.fullmatch(".|[ap]m", signs) else ""
    plain = tuple(spell_whole(int(sign))[0] if sign.isdigit() else f"{sign}." for sign in signs)
    named = tuple(SPELLING_ALPHABET[ord("o") - ord("a")] if one == "o." else one for one in plain)
    hour = [(*spell_whole(int(word[:-3])), "hundred")] if re.fullmatch(r"\d\d:00", word) else []
    clock = re.fullmatch(r"([\d:]{1,5})([ap])\.?m", word)
    timed = [(*words, f"{clock[2]}.", "m.") for words in _as_it_stands(clock[1], ())] if clock else []
    american = (re.sub("(lit|met)re", r"\1er", word),)
    months = [(month,) for month in MONTHS if word in (month[:3], month[:4])]
    return [words for words in (plain, named, *hour, *timed, american, *months) if words]


def can_be_guessed(word: str) -> bool:
    return bool(re.fullmatch("[a-z']+", word)) and 0 < len(word.strip("'")) <= LONGEST_WORD


def can_be_said(text: str) -> bool:
    """Whether a name has words, all of which can be read with no pronunciation given."""
    words = [word for token in tokens(text) for way in readings(token, ()) for word in way]
    return bool(words) and all(can_be_guessed(word.rstrip(".")) for word in words)
