"""For each word, the ordinary words that sound most like it. A sentence is doubted if one of them fits better."""

import math
import struct
from itertools import accumulate

from ..graphs.cost_layout import FIRST_UNIT, any_speech, in_any_context
from ..graphs.labels import ANY_SPEECH, NAT
from ..model.phones import PHONE_IDS, SILENCE, STATES_PER_PHONE, VOWELS, Phones, phone_ids
from ..model.weights import Weights
from .lexicon import Lexicon

MOST_STATES = 768  # EASR_MAX_DECOY_STATES
MOST_FOR_A_WORD, MOST_IN_ALL, FEWEST_FOR_A_WORD = 40, 60_000, 4
MINOR_WORDS = 100  # The commonest words are said carelessly, and seldom decide a sentence alone.
RANK_COST = 0.5  # Nats for each factor of e by which a decoy is rarer than its word.
LIKELY_SLIP = 5  # More nats if it only has other vowels, as accents do, or lacks sounds, as haste does.
VOWEL_IDS, STOPS, R = {PHONE_IDS[name] for name in VOWELS}, phone_ids("T D"), PHONE_IDS["R"]
MERGED = dict(zip(phone_ids("AO ER"), phone_ids("AA AH"), strict=True))
ENDINGS = {phone_ids(ending) for ending in ("", "S", "Z", "IH Z", "AH Z")}


def _same_but_for_a_plural(a: Phones, b: Phones) -> bool:
    short, long = sorted((a, b), key=len)
    return long[: len(short)] == short and long[len(short) :] in ENDINGS


def _slurred(phones: Phones) -> Phones:
    """A last T or D after a consonant is often not said: "roast coffee", "old man"."""
    dropped = len(phones) > 2 and phones[-1] in STOPS and phones[-2] not in VOWEL_IDS
    return phones[:-1] if dropped else phones


def _in_any_accent(phones: Phones) -> Phones:
    """With no R after a vowel, and with the vowels of "cot" and "caught" as one."""
    before = zip(phones, (*phones[1:], SILENCE), strict=True)
    return tuple(MERGED.get(phone, phone) for phone, following in before if phone != R or following in VOWEL_IDS)


def _excuse(own: Phones, other: Phones) -> float:
    """How readily a speaker who means `own` sounds like `other`."""
    own, other = (_in_any_accent(_slurred(phones)) for phones in (own, other))
    if _same_but_for_a_plural(own, other):
        return math.inf
    consonants = [[phone for phone in phones if phone not in VOWEL_IDS] for phones in (own, other)]
    rest = iter(own)
    return LIKELY_SLIP * (consonants[0] == consonants[1] or all(phone in rest for phone in other))


def decoys_of(word: str, lexicon: Lexicon, most: int) -> dict[Phones, int]:
    """The nearest first, each with its cost."""
    model, own, found = lexicon.model, lexicon[word], dict[Phones, int]()
    own_rank = model.ranks.get(word, len(model.ranks))
    for _, rank in sorted({pair for phones in own for pair in model.neighbours.near(phones)}):
        other = model.neighbours.pronunciations[rank]
        if other not in found and (excuse := max(_excuse(phones, other) for phones in own)) < math.inf:
            found[other] = round(NAT * (excuse + RANK_COST * math.log(max((rank + 1) / (own_rank + 1), 1))))
        if len(found) == most:
            break
    return found


def _edge(weights: Weights, phones: Phones) -> list[int]:
    return [in_any_context(weights, phone, state) for phone in (phones * 2)[:2] for state in range(STATES_PER_PHONE)]


def _candidate(weights: Weights, phones: Phones, cost: int) -> bytes:
    """easr_candidate. Its neighbours are not known, so the outer states are those of any context."""
    states = (FIRST_UNIT + weights.units[(SILENCE, *phones[:-1]), phones, (*phones[1:], SILENCE)]).ravel().tolist()
    states[:2], states[-2:] = _edge(weights, phones)[:2], _edge(weights, phones[-1:])[1:3]
    return struct.pack(f"<{2 + len(states)}H", len(states), cost, *states)


def _record(word: str, lexicon: Lexicon, most: int) -> bytes:
    """easr_decoy_word, and its candidates"""
    own, weights = lexicon[word], lexicon.model.weights
    if own[0] == (ANY_SPEECH,):
        return struct.pack("<15H", *[any_speech(weights)] * 12, 0, 0, 0)
    edges = [*_edge(weights, own[0]), *_edge(weights, own[0][::-1])]
    own = list(dict.fromkeys([*own, *map(_slurred, own)]))
    candidates = [*((phones, 0) for phones in own), *(decoys_of(word, lexicon, most).items() if most else ())]
    sizes = accumulate(STATES_PER_PHONE * len(phones) + 2 for phones, _ in candidates)
    fitting = [candidate for candidate, size in zip(candidates, sizes, strict=True) if size <= MOST_STATES]
    if len(fitting) <= len(own):
        return struct.pack("<15H", *edges, 0, 0, 0)
    head = struct.pack(
        "<15H", *edges, lexicon.model.ranks.get(word, MINOR_WORDS) < MINOR_WORDS, len(own), len(fitting) - len(own)
    )
    return head + b"".join(_candidate(weights, *candidate) for candidate in fitting)


def decoy_section(words: list[str], judged: set[str], lexicon: Lexicon) -> bytes:
    """As csrc/bundle/decoys.h describes it."""
    most = min(max(MOST_IN_ALL // max(len(judged), 1), FEWEST_FOR_A_WORD), MOST_FOR_A_WORD)
    records = [_record(word, lexicon, most * (word in judged)) for word in words]
    offsets = list(accumulate(map(len, records), initial=4 * len(records)))[:-1]
    return struct.pack(f"<{len(offsets)}I", *offsets) + b"".join(records)
