"""The `sensitivity` key: one number, or a table of `default`, wake phrases and intents."""

from collections.abc import Collection
from dataclasses import dataclass, field

from .tree import Node, Table, as_number, as_table


@dataclass(frozen=True)
class Sensitivity:
    default: float | None = None
    own: dict[str, float] = field(default_factory=dict)


def read_sensitivity(node: Node | None, names: Collection[str]) -> Sensitivity:
    entries = as_table(node, "`sensitivity`", ["default", *names]) if isinstance(node, Table) else {"default": node}
    values = {
        str(name): float(as_number(value, "`sensitivity`", 0, 1))
        for name, value in entries.items()
        if value is not None
    }
    return Sensitivity(values.pop("default", None), values)
