"""A path's tags, folded into slots, as csrc/engine/meaning.c does."""

import json
from collections.abc import Iterable
from typing import Any

from .labels import Operation, Tag


def from_thousandths(thousandths: int) -> float:
    return thousandths / 1000 if thousandths % 1000 else thousandths // 1000


def fold_slots(tags: Iterable[tuple[Tag, Any]]) -> dict[str, Any]:
    """Each tag comes with what a wildcard's slot would be at that place."""
    slots: dict[str, Any] = {}
    total = group = 0
    for (operation, slot, operand), span in tags:
        if isinstance(operand, str):
            if operation == Operation.VALUE or slot not in slots:
                slots[slot] = json.loads(operand)
        elif operation == Operation.ADD:
            group += operand
        elif operation == Operation.MULTIPLY:
            total, group = total + group * operand, 0
        elif operation == Operation.NUMBER:
            slots[slot], total, group = from_thousandths(int((total + group) * operand / 1000)), 0, 0
        else:
            slots[slot] = span
    return slots
