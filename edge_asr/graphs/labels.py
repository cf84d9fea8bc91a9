"""The symbols on a graph's arcs. Until the last stage, words and meanings stand beside the sounds, as inputs."""

from enum import IntEnum
from typing import NamedTuple

NAT = 64


class Operation(IntEnum):
    """As easr_tag_operation."""

    VALUE = 0
    DEFAULT = 1
    ADD = 2
    MULTIPLY = 3
    NUMBER = 4


class Tag(NamedTuple):
    operation: Operation
    slot: str
    operand: str | int  # A value as JSON, or a number.


class Kind(IntEnum):
    """The first four as easr_label_kind."""

    WORD = 1
    TAG = 2
    INTENT = 3
    OPEN_INTENT = 4
    PHONE = 5
    UNIT = 6


class Label(NamedTuple):
    kind: Kind
    value: str | Tag | int
    cost: int = 0  # Part of the symbol, so that determinizing never moves it, and always ends.
