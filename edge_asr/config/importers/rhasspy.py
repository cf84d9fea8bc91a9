"""Rhasspy's sentences.ini, and its slot files."""

import calendar
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..tables import read_text
from ..tree import Text, fault
from .expressions import NOTHING, Expression, Reader, Rewritten, Tagged, Word, around, last, numbers

CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "bool": lambda word: word != 0 and str(word).lower() != "false",
    "lower": lambda word: str(word).lower(),
    "upper": lambda word: str(word).upper(),
}
OWN_SLOTS = {"rhasspy/days": calendar.day_name[:], "rhasspy/months": calendar.month_name[1:]}
RANGE = re.compile(r"(?:(-?\d{1,9})\.\.|\$rhasspy/number,(-?\d{1,9}),)(-?\d{1,9})(?:,([1-9]\d{0,8}))?", re.ASCII)


def _lines(text: str, path: Path) -> Iterator[Text]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith(("#", ";")):
            yield Text(line.replace("\\[", " [").rstrip(), f"{path}, line {number}")


class Rhasspy(Reader):
    TOKEN = re.compile(r"<[^<>]*>|\{[^{}]*\}|(?::\([^()]*\)|[^\s()\[\]{}<>|])+|\S")

    def __init__(self, text: str, path: Path, slots: Path | None) -> None:
        super().__init__()
        # Rhasspy keeps more sentences in intents/, beside slots/.
        self._folders = [slots] if slots else [path.parent / "slots", path.absolute().parent.parent / "slots"]
        self._bodies: dict[str, Text] = {}
        self._section = ""
        for section, lines in self._sections(text, path).items():
            self._section = section
            self.intents[section] = [(line, self.read(line)) for line in lines]

    def _sections(self, text: str, path: Path) -> dict[str, list[Text]]:
        sections: dict[str, list[Text]] = {}
        section, rule, rule_indent = "", "", 0
        for line in _lines(text, path):
            if remark := re.search(r"\s[#;](\s.*|$)", line):  # Rhasspy would listen for it, which nobody means.
                line = Text(line[: remark.start()], line.place)
            indent = len(line) - len(line.lstrip())
            if rule and indent > rule_indent and not line.startswith(" ["):
                self._bodies[rule] = Text(f"{self._bodies[rule]} {line}", self._bodies[rule].place)
                continue
            rule = ""
            if heading := re.fullmatch(r"\s*\[([^][]+)\]\s*([#;].*)?", line):
                sections.setdefault(section := heading[1].strip(), [])
            elif not section:
                raise fault(line, "an intent's name, such as [GetTime], must come first")
            elif definition := re.match(r"\s*([^\s=]+)\s*=(.*)", line):
                rule, rule_indent = f"{section}.{definition[1]}", indent
                self._bodies[rule] = Text(definition[2], line.place)
            else:
                sections[section].append(line)
        return sections

    def take(self, token: re.Match[str], parts: list[Expression], text: Text) -> None:
        word = token[0]
        if word[0] == "<":
            parts.append(self._rule(word[1:-1].strip(), text))
        elif word[0] == "{":
            slot, tagged = self._rewritten(word[1:-1], lambda _: last(parts, word, text), text)
            parts.append(around(tagged, Tagged(slot.strip())))
        elif word[0] in ":!" and text[: token.start()].endswith((")", "]")):
            parts.append(self._rewritten(word, lambda _: last(parts, word, text), text)[1])
        else:
            parts.append(self._rewritten(word, lambda said: self._word(said, text), text)[1])

    def _rewritten(self, token: str, part: Callable[[str], Expression], text: Text) -> tuple[str, Expression]:
        """A token is `start:substitution!converter`. Gives its start, and `part` of that with the rest applied."""
        head, *names = token.split("!")
        start, colon, substitution = head.partition(":")
        for name in (name for name in names if name and name not in CONVERTERS):
            self.note(text, f"the converter !{name} is not carried over")
        words = substitution.strip().removeprefix("(").removesuffix(")").split() if colon else None
        converters = [CONVERTERS[name] for name in names if name in CONVERTERS]
        return start, around(part(start), Rewritten(words, converters)) if colon or converters else part(start)

    def _word(self, said: str, text: Text) -> Expression:
        if bounds := RANGE.fullmatch(said):
            low, high = sorted([int(bounds[1] or bounds[2]), int(bounds[3])])
            return numbers(low, high, int(bounds[4] or 1))
        if said.startswith("$"):
            return self._slot(said[1:], text)
        return Word(said, int(said) if re.fullmatch(r"-?[0-9]{1,9}", said) else said) if said else NOTHING

    def _rule(self, name: str, text: Text) -> Expression:
        full = name if "." in name else f"{self._section}.{name}"
        if full not in self._bodies:
            return self.missing(text, f"there is no rule <{name}>")
        outer, self._section = self._section, full.rpartition(".")[0]
        found = self.rule(f"<{full}>", [self._bodies[full]])
        self._section = outer
        return found

    def _slot(self, name: str, text: Text) -> Expression:
        path = next((folder / name for folder in self._folders if (folder / name).is_file()), None)
        if path and ".." not in Path(name).parts and not Path(name).is_absolute():
            values = list(_lines(read_text(path), path))
        else:
            values = [Text(value, text.place) for value in OWN_SLOTS.get(name, [])]
        if not values:
            return self.missing(text, f"${name} has no values in {self._folders[0]}, and slot programs are not run")
        return self.rule(f"${name}", values)
