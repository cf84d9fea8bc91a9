"""The phone set: CMUdict's ARPAbet without stress, and silence."""

PHONES = (
    "SIL", "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH",
    "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONE_IDS = {name: number for number, name in enumerate(PHONES)}
SILENCE = 0
STATES_PER_PHONE = 3
