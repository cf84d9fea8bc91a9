"""Home Assistant's `requires_context` and `excludes_context`, which choose among the values of lists.

There is no context but that of the values which are said, so a sentence holds only where a list gives the key.
"""

from collections.abc import Callable, Iterable

from hassil import expression as syntax

from ..config.grammar import Block

Rule = Callable[[str], syntax.Expression]


def allows(block: Block, context: Iterable[tuple[str, str]]) -> bool:
    for key, value in context:
        if value in block.excludes.get(key, ()) or value not in (block.requires.get(key) or [value]):
            return False
    return True


def _giving(key: str, item: syntax.Expression, block: Block, rule: Rule) -> syntax.Expression | None:
    """The ways of saying `item` that give the key: `item` itself if all do, and None if none does."""
    if isinstance(item, syntax.ListReference):
        entries = block.scope.lists.get(item.list_name)
        if entries is None and not item.is_inline_range:
            return item  # It is reported as unknown later.
        return item if isinstance(entries, list) and any(key in entry.context for entry in entries) else None
    if isinstance(item, syntax.RuleReference):
        body = rule(item.rule_name)
        return item if (found := _giving(key, body, block, rule)) is body else found
    if not isinstance(item, syntax.Group):
        return None
    parts = [_giving(key, inner, block, rule) for inner in item.items]
    whole = [part is inner for part, inner in zip(parts, item.items, strict=True)]
    if (all if isinstance(item, syntax.Alternative) else any)(whole):
        return item
    ways = [part for part in parts if part]
    if not isinstance(item, syntax.Alternative):
        ways = [type(item)([*item.items[:n], part, *item.items[n + 1 :]]) for n, part in enumerate(parts) if part]
    return syntax.Alternative([syntax.Sequence([way]) for way in ways]) if ways else None


def with_context(sentence: syntax.Expression, block: Block, rule: Rule) -> syntax.Expression | None:
    found: syntax.Expression | None = sentence
    for key in block.requires:
        found = found and _giving(key, found, block, rule)
    return found
