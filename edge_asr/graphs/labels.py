"""The symbols on a graph's arcs. Until the last stage, words and meanings stand beside the sounds, as inputs."""

from enum import IntEnum
from typing import NamedTuple

from ..model.phones import PHONES

NAT = 64
WILDCARD = "..."  # The word that stands for any speech.
ANY_SPEECH = len(PHONES)  # Its only phone.
EDGE = -1  # The neighbour of a sentence's first and last phone, which may be any sound.
Triphone = tuple[int, int, int]


class Operation(IntEnum):
    """As easr_tag_operation."""

    VALUE = 0
    DEFAULT = 1
    ADD = 2
    MULTIPLY = 3
    NUMBER = 4
    SPAN = 5


class Tag(NamedTuple):
    operation: Operation
    slot: str
    operand: str | int  # A value as JSON, or a number.


class Kind(IntEnum):
    """The first five as easr_label_kind."""

    NONE = 0  # An arc that takes no time and says nothing, but must stay: the back-off of a language model.
    WORD = 1
    TAG = 2
    INTENT = 3
    OPEN_INTENT = 4
    PHONE = 5
    TRIPHONE = 6
    UNIT = 7


class Label(NamedTuple):
    kind: Kind
    value: str | Tag | int | Triphone
    cost: int = 0  # Part of the symbol, so that determinizing never moves it, and always ends.
