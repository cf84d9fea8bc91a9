"""The phones that the recipe trains."""

from edge_asr.lang.en.sounds import PHONES, VOWELS
from edge_asr.model.phones import Description

__all__ = ["ENGLISH", "PHONES", "PHONE_IDS", "phone_ids"]
ENGLISH = Description("en", PHONES, tuple(sorted(VOWELS)))
PHONE_IDS, phone_ids = ENGLISH.numbers, ENGLISH.ids
