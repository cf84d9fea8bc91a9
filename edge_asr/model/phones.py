"""The phone set: CMUdict's ARPAbet without stress, and silence."""

PHONES = (
    "SIL", "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH",
    "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
VOWELS = frozenset(name for name in PHONES if name[0] in "AEIOU")
PHONE_IDS = {name: number for number, name in enumerate(PHONES)}
Phones = tuple[int, ...]
SILENCE = 0
STATES_PER_PHONE = 3


def phone_ids(entry: str) -> Phones:
    """Stress digits are ignored. Raises KeyError for what is no phone."""
    return tuple([PHONE_IDS.get(name) or PHONE_IDS[name.rstrip("012")] for name in entry.split()])
