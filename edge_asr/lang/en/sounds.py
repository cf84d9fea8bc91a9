"""English sounds: CMUdict's ARPAbet without stress, and the pronunciations that a dictionary leaves out."""

import re
from collections.abc import Callable, Iterable, Sequence

from .. import Words

PHONES = (
    "SIL", "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH",
    "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
VOWELS = frozenset(name for name in PHONES if name[0] in "AEIOU")
HISSING, UNVOICED = ("S", "Z", "SH", "ZH", "CH", "JH"), ("P", "T", "K", "F", "TH")
ENDINGS = (("'s$", ""), ("(?<=...[^s])s$", ""), ("(?<=..[sxzho])es$", ""), ("(?<=...)ies$", "y"))
# Where the spelling matches, the phones may also be said with this change.
ACCENTS = (
    (r"alm|olk", r"\b(AA|AO|OW) (M|K)\b", r"\1 L \2"),  # The L of calm and folk.
    (r"alm", r"\bAA M\b", "AO L M"),
    (r"^(?!.*(o|[wu]a|a[lrhuw])).*a.+[aeiou]s?$", r"\bAA\b", "AE"),  # Pasta and salami, outside the United States.
    (r"a(ff|ft|lf|ugh|th|ss|st|sk|nce|nch|nt)", r"\bAE (F|TH|S|N S|N CH|N T)\b", r"AA \1"),  # Bath, in England.
    (r"^.{4,}[aeiouy]s$", r"\b([AEIOU].) Z$", r"\1 S"),  # A last Z loses its voice. But "eyes" is not "ice".
    (r"^thirty$", r"ER D", "ER T"),  # Or a clear T would make it thirteen.
    (r"^(i|we|you)'d$", r" D$", " W UH D"),  # Contractions, said in full.
    (r"^(i|we|you)'ll$", r" L$", " W IH L"),
    (r"^i'm$", r" M$", " AE M"),
    (r"^(what|where|when|who|how|it|that|there)'s$", r" [SZ]$", " IH Z"),
    (r"^don't$", r"OW N T", "UW N AA T"),
    (r"^u[hm]$", r"AH", "AA"),  # A hesitation has no one vowel.
    (r"^u[hm]$", r"AH", "ER"),
    (r"^quebec$", r"K W AH", "K EH"),  # These three as the spelling alphabet has them.
    (r"^papa$", r"AA P AH", "AH P AA"),
    (r"^kilo$", r"IH", "IY"),
)
_ANY_SPELLING = re.compile("|".join(spelling for spelling, *_ in ACCENTS))


def accents(word: str, phones: str) -> list[str]:
    rules = ACCENTS if _ANY_SPELLING.search(word) else ()
    return [re.sub(old, new, phones, count=1) for spelling, old, new in rules if re.search(spelling, word)]


def inflected(word: str, known: Callable[[str], list[str]]) -> list[str]:
    """The possessive or the plural of a word that is `known`. A short word with an s is more often a name."""
    stems = (re.sub(ending, stem, word) for ending, stem in ENDINGS if re.search(ending, word))
    found = [phones.split() for phones in next(filter(None, map(known, stems)), [])]
    forms = [
        " ".join([*stem, "IH Z" if stem[-1] in HISSING else "S" if stem[-1] in UNVOICED else "Z"]) for stem in found
    ]
    return list(dict.fromkeys([*forms, *(variant for form in forms for variant in accents(word, form))]))


def letters(word: str) -> Words:
    """The dictionary's words for them."""
    return tuple(f"{letter}." for letter in word.replace("'", ""))


def as_sounds_like(words: Sequence[str]) -> Words:
    """In "a b c", the first is no article."""
    spelt = len(words) > 1 and max(map(len, words)) == 1
    return tuple("a." if spelt and word == "a" else word for word in words)


def easily_confused() -> Iterable[str]:
    return ("M N NG", "F TH", "V DH", "P B", "T D", "K G", "S Z", "SH ZH CH JH", "AA AO", "IH EH")
