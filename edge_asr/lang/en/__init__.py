"""English."""

from . import rivals
from .numbers import in_digits, numbers
from .sounds import accents, as_sounds_like, easily_confused, inflected, letters
from .spelling import bare, can_be_guessed, can_be_said, fold, kind_of, readings, said_after, spelt_out, tokens
from .values import code, date, duration, start_of, time

__all__ = [
    "BETWEEN_ITEMS", "NO", "YES", "accents", "as_sounds_like", "bare", "can_be_guessed", "can_be_said", "code", "date",
    "duration", "easily_confused", "fold", "in_digits", "inflected", "kind_of", "letters", "numbers", "readings",
    "rivals", "said_after", "spelt_out", "start_of", "time", "tokens",
]  # fmt: skip

NO, YES = "no [thanks]|nope|cancel|stop", "yes [please]|yeah|confirm"
BETWEEN_ITEMS = "[and]"
