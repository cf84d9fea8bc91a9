"""The symbols on a graph's arcs. Until the last stage, words and meanings stand beside the sounds, as inputs."""

from enum import IntEnum
from typing import NamedTuple, cast

NAT = 64
WILDCARD = "..."  # The word that stands for any speech.
ANY_SPEECH, ANY_PHONE = 99, "ANY"  # The number and the name of its only phone, which is beyond any model's.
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
    CHARACTER = 6
    CODE = 7
    TIME = 8
    DATE = 9
    NAME = 10
    REPEAT = 11
    NEXT = 12
    END = 13
    DURATION = 14

    @property
    def has_value(self) -> bool:
        return self in (self.VALUE, self.DEFAULT)

    @property
    def has_slot(self) -> bool:
        return self not in (self.ADD, self.MULTIPLY, self.CHARACTER, self.NEXT, self.END)


class Tag(NamedTuple):
    operation: Operation
    slot: str  # Empty for a value that is held until NAME.
    operand: str | int  # A value as JSON, or a number.


class Kind(IntEnum):
    """Up to RANK as easr_label_kind."""

    NONE = 0  # An arc that takes no time and says nothing, but must stay: the back-off of a language model.
    WORD = 1
    TAG = 2
    INTENT = 3
    OPEN_INTENT = 4
    CALL = 5
    RETURN = 6
    RANK = 7
    PHONE = 8
    TRIPHONE = 9
    UNIT = 10


ENDS = (Kind.INTENT, Kind.OPEN_INTENT)


class Label(NamedTuple):
    kind: Kind
    value: str | Tag | int | Triphone
    cost: int = 0  # Part of the symbol, so that determinizing never moves it, and always ends.

    @property
    def number(self) -> int:
        """The value of a label that has a number."""
        return cast(int, self.value)
