"""The JSpeech Grammar Format, as PocketSphinx and Sphinx-4 take it. Each public rule becomes an intent."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..tree import Text, fault
from .expressions import (
    MOST_REPEATS,
    NOTHING,
    UNSPEAKABLE,
    Choice,
    Expression,
    Named,
    Reader,
    Rewritten,
    Tagged,
    Word,
    around,
    choice,
    last,
    sequence,
)

QUOTED_OR_TAG = r'"(?:\\.|[^"\\\n])*"|\{(?:\\.|[^{}\\])*\}'
COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
SETTING = re.compile(r"""(?:(?:out|this|\$)\.)?(\w+)\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|([\w .-]+?))\s*;?""")


@dataclass(eq=False)
class _Label(Tagged):
    """A tag of bare words: a slot's name, unless it marks one alternative among others."""

    marked: Expression = NOTHING  # That alternative, with its own slots.


class _Value(Tagged):
    """An alternative with such a mark, whose slot is named after its rule."""


def _values_of(part: Expression) -> Expression:
    """In `<number> {count}`, the tag names the slot for the rule's marks, as in `<number> = one {1} | two {2}`."""
    options = part.parts[0].parts if isinstance(part, Named) and isinstance(part.parts[0], Choice) else ()
    if not any(isinstance(option, _Value) for option in options):
        return part
    return choice(option.parts[0] if isinstance(option, _Value) else option for option in options)


def _statements(text: str, path: Path) -> list[Text]:
    statements, pieces, line, first_line = [], list[str](), 1, 0
    for piece in re.findall(f"(?s){COMMENT}|{QUOTED_OR_TAG}|\\w+|.", text):
        if piece == ";":
            statements.append(Text("".join(pieces).strip(), f"{path}, line {first_line}"))
            pieces, first_line = [], 0
        else:
            pieces.append(" " if piece.startswith(("//", "/*")) else piece)
            first_line = first_line or line * bool(pieces[-1].strip())
        line += piece.count("\n")
    if first_line:
        raise fault(Text("", f"{path}, line {first_line}"), "what begins here does not end with ;")
    return statements


class Jsgf(Reader):
    TOKEN = re.compile(rf'(?s){QUOTED_OR_TAG}|<[^<>]*>|/[^/]*/|[^\s()\[\]{{}}<>|*+/"=]+|\S')

    def __init__(self, text: str, path: Path) -> None:
        super().__init__()
        self._bodies: dict[str, Text] = {}
        self._grammar, public = "", []
        for statement in filter(None, _statements(text, path)):
            if rule := re.fullmatch(r"(?s)(public)?\s*<([^<>]+)>\s*=(.*)", statement):
                if "=" in self.TOKEN.findall(rule[3]):
                    raise fault(statement, "a ; is missing before the next rule")
                if rule[2] in self._bodies:
                    raise fault(statement, f"<{rule[2]}> is defined twice")
                self._bodies[rule[2]] = Text(rule[3], statement.place)
                public += [rule[2]] if rule[1] else []
            elif heading := re.fullmatch(r"grammar\s+(\S+)", statement):
                self._grammar = heading[1]
            elif statement.startswith("import"):
                self.note(statement, f"'{statement}' is not followed; paste those rules into this file")
            elif not re.fullmatch(r"(?i)#JSGF[^\n]*", statement):
                raise fault(statement, "expected a rule, as in `public <lights> = lights on;`")
        for name in public:
            body = self._rule(name, self._bodies[name])
            body = body.parts[0] if isinstance(body, Named) else body
            apart = isinstance(body, Choice) and not any(isinstance(part, Tagged) for part in body.parts)
            options = body.parts if apart and body.parts else [body]
            self.intents[name] = [(self._bodies[name], option) for option in options if option is not NOTHING]

    def _rule(self, name: str, text: Text) -> Expression:
        if special := {"NULL": NOTHING, "VOID": UNSPEAKABLE}.get(name):
            return special
        grammar, _, own = name.rpartition(".")
        if own not in self._bodies or grammar not in ("", self._grammar, self._grammar.rpartition(".")[2]):
            return self.missing(text, f"there is no rule <{name}>")
        return self.rule(f"<{own}>", [self._bodies[own]])

    def take(self, token: re.Match[str], parts: list[Expression], text: Text) -> None:
        word = token[0]
        if word in ('"', "/"):
            raise fault(text, f"this '{word}' has no partner")
        if word[0] == "<":
            parts.append(self._rule(word[1:-1], text))
        elif word[0] == "/":
            self.note(text, "weights are not carried over")
            parts += [UNSPEAKABLE] if re.fullmatch(r"/\s*[0.]+f?\s*/", word) else []
        elif word[0] == "{":
            parts.append(self._tagged(last(parts, word, text), word[1:-1].strip(), text))
        elif word in ("*", "+"):
            self.note(text, f"what is marked {word} may be said {MOST_REPEATS} times at most")
            part, repeated = last(parts, word, text), list[Expression]()
            for _ in range(MOST_REPEATS):
                repeated = [choice([once_more := sequence([part, *repeated]), NOTHING])]
            parts.append(once_more if word == "+" else repeated[0])
        else:
            parts.append(sequence(Word(said, said) for said in re.sub(r'\\(.)|"', r"\1", word).split()))

    def _tagged(self, part: Expression, tag: str, text: Text) -> Expression:
        if setting := SETTING.fullmatch(tag):
            value = setting[2] or setting[3] or setting[4] or ""
            if not value.startswith(("rules.", "meta.")):
                return self._fixed(part, _Value(self._own_slot()) if setting[1] == "out" else Tagged(setting[1]), value)
        elif re.fullmatch(r"[\w .-]+", tag):
            return around(_values_of(part), _Label(tag, marked=part))
        self.note(text, f"the tag {{{tag}}} is not carried over")
        return part

    def _own_slot(self) -> str:
        return self._inside[-1].strip("<>")

    def _fixed(self, part: Expression, slot: Tagged, value: str) -> Expression:
        return around(around(part, Rewritten(value.split())), slot)

    def alternatives(self, parts: list[Expression]) -> Expression:
        return choice(
            self._fixed(part.marked, _Value(self._own_slot()), part.slot)
            if isinstance(part, _Label) and parts[1:]
            else part
            for part in parts
        )
