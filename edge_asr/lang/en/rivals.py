"""What an English speaker says in place of a word, and what is only the same word said another way.

Sounds are tuples of phones' names.
"""

import math
from functools import cache

from .. import Sounds
from .sounds import HISSING, UNVOICED, VOWELS

# These are said carelessly, and change no meaning, so they are judged only as a whole sentence.
MINOR = frozenset(
    "a an the of and i i'd i'll i'm is are am be do can could would will you it it's that this please".split()  # noqa: SIM905
)
_STEMS = ("thir", "four", "fif", "six", "seven", "eigh", "nine")
# The closed classes, in which any word may stand for another, each with its prior in nats. A language model finds the
# siblings of all other words, but gives too few of these.
CLASSES = (
    (0, "on off up down in out over back away"),
    (2, "to from for by at with without into before after until"),
    (0, "my your his her our their"),
    (2, "me him her us them"),
    (0, "all some no more less any none both each every half"),
    (0, "zero one two three four five six seven eight nine ten eleven twelve twenty hundred thousand "
        + " ".join(f"{stem}teen {stem}ty" for stem in _STEMS).replace("fourty", "forty")),
    (0, "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth twentieth thirtieth "
        + "last next " + " ".join(f"{stem}teenth" for stem in _STEMS)),
    (0, " ".join(f"{letter}." for letter in "abcdefghijklmnopqrstuvwxyz")),
    (1, "what when where who why how which"),
)  # fmt: skip
_MEMBERS = [(prior, dict.fromkeys(words.split())) for prior, words in CLASSES]
TEENS = {f"{stem}teen": f"{stem}ty".replace("four", "for") for stem in _STEMS}
LONG_T = -6.5  # About what its second T costs a teen that was really said.
# Each with a word that is taken for it too readily. Where that one is not listed too, the search cannot choose it.
MISTAKEN_FOR = TEENS
NEGATED = {"do": "don't", "can": "can't", "will": "won't", "is": "isn't", "are": "aren't", "now": "not"}
# Said quickly, they hide in a first word: don't, not, and the "un" of words that no dictionary has, such as "unmute".
NEGATIONS = (("D", "OW", "N"), ("D", "OW", "N", "T"), ("N", "AA", "T"), ("AH", "N"))
# An, the, my, it: they show that a word has ended.
FOLLOWERS = (("AH", "N"), ("AE", "N"), ("DH", "AH"), ("M", "AY"), ("IH", "T"))
UNDOING = {"un": 3, "dis": 3, "de": 7}  # With the fewest letters that follow: "delight" undoes nothing.
LIKELY_SLIP = 5  # Nats, if a sound-alike only has other vowels, as accents do, or lacks sounds, as haste does.
MERGED = {"AO": "AA", "ER": "AH"}
OTHER_ENDINGS = ((), ("IH", "NG"), ("IH", "D"), ("S",))


def _is_vowel(phone: str) -> bool:
    return phone[0] in "AEIOU"


def _classmates(word: str) -> dict[str, float]:
    letter = f"{word}." if len(word) == 1 else word
    return {other: prior for prior, words in _MEMBERS if letter in words for other in words}


def in_a_class(word: str) -> bool:
    return 0 in _classmates(word).values()


def siblings(word: str) -> dict[str, float]:
    """With their priors. Some may be no words."""
    undone = [word.removeprefix(start) for start in UNDOING if word.startswith(start) and len(word) > len(start) + 3]
    return _classmates(word) | dict.fromkeys([*undone, NEGATED.get(word, word)], 0.0)


def distinct(word: str, sounds: Sounds) -> tuple[Sounds, float]:
    """A word as it is best told from its nearest rival, with a prior that makes up for the change.

    Before "minutes", the N of "fifteen" is heard whether it was said or not. But its T is longer than in "fifty".
    """
    return ((*sounds[:-2], *sounds[-3:]), LONG_T) if word in TEENS else (sounds, 0.0)


def undoing(word: str) -> list[str]:
    """Words that may mean its opposite, and hold all of its sounds. Most are no words."""
    return [start + word for start, shortest in UNDOING.items() if len(word) >= shortest]


def _slurred(sounds: Sounds) -> Sounds:
    """A last T or D after a consonant is often not said: "roast coffee", "old man". Nor is the end of "mirror"."""
    after_a_consonant = len(sounds) > 2 and not _is_vowel(sounds[-2])
    dropped = after_a_consonant and (sounds[-1] in ("T", "D") or sounds[-2:] == ("R", "ER"))
    return sounds[:-1] if dropped else sounds


def _without_r(sounds: Sounds) -> Sounds:
    """After a vowel, as in England."""
    if "R" not in sounds:
        return sounds
    pairs = zip(sounds, (*sounds[1:], "SIL"), strict=True)
    return tuple(phone for phone, following in pairs if phone != "R" or _is_vowel(following)) or sounds


def relaxed(sounds: Sounds) -> dict[Sounds, float]:
    """Other ways of saying the same word, with their priors."""
    english = _without_r(sounds)
    english = (*english[:-1], "AH") if len(english) > 2 and english[-1] == "ER" else english
    return {english: 1.0, _slurred(sounds): 0.0}


def _plurals(sounds: Sounds) -> list[Sounds]:
    last = sounds[-1]
    endings = (("IH", "Z"), ("AH", "Z")) if last in HISSING else (("S" if last in UNVOICED else "Z",),)
    return [sounds + ending for ending in endings]


@cache
def _in_any_accent(sounds: Sounds) -> tuple[Sounds, Sounds]:
    """And its consonants alone."""
    merged = tuple([MERGED.get(phone, phone) for phone in _without_r(_slurred(sounds))])
    return merged, tuple([phone for phone in merged if phone not in VOWELS])


def _differ_by_a_plural(a: Sounds, b: Sounds) -> bool:
    short, long = (a, b) if len(a) < len(b) else (b, a)
    return long[: len(short)] == short and long in _plurals(short)


def excuse(own: Sounds, other: Sounds) -> float:
    """How readily a speaker who means `own` sounds like `other`, in nats. Infinite if nobody could tell them apart."""
    plural = own[0] == other[0] and _differ_by_a_plural(own, other)
    (own, own_consonants), (other, other_consonants) = _in_any_accent(own), _in_any_accent(other)
    if plural or own == other or (own[0] == other[0] and _differ_by_a_plural(own, other)):
        return math.inf
    rest = iter(own)
    shortened = len(other) < len(own) and all(phone in rest for phone in other)
    return LIKELY_SLIP * (own_consonants == other_consonants or shortened)


def parts(sounds: Sounds) -> list[Sounds]:
    """The word without its first syllable; and without its last, also with another ending in its place."""
    vowels = [place for place, phone in enumerate(sounds) if _is_vowel(phone)]
    if len(vowels) < 2:
        return []
    stem = sounds[: vowels[-1]]
    others = [stem + ending for ending in OTHER_ENDINGS if sounds[vowels[-1] + 1 :] != ending[-1:] or not ending]
    return [sounds[vowels[1] - 1 :], sounds[: vowels[-2] + 1], *others]
