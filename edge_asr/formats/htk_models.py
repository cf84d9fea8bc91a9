"""HTK's model definitions, as text or binary, and its lists of models: one stream of diagonal Gaussian mixtures."""

import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import FormatError
from .htk import STRING, ParameterKind, unquoted
from .reading import lines

Vector = NDArray[np.float64]
# In a binary file, a keyword is a colon and its number.
NUMBERED = """BEGINHMM USE ENDHMM NUMMIXES NUMSTATES STREAMINFO VECSIZE NULLD POISSOND GAMMAD RELD GEND DIAGC FULLC
XFORMC STATE TMIX MIXTURE STREAM SWEIGHTS MEAN VARIANCE INVCOVAR XFORM GCONST DURATION INVDIAGC TRANSP DPROB LLTC
LLTCOVAR PROJSIZE"""
KEYWORDS = dict(enumerate(NUMBERED.split())) | {91: "PARENTXFORM", 109: "INPUTXFORM", 110: "RCLASS", 119: "HMMSETID"}
TOKEN = re.compile(rb"\s*(?:<([^<>\s]{1,40})>|:([\0-\xff])|(~[a-zA-Z])|(\S{1,20})|\Z)")
NAME = re.compile(rb'\s*("(?:[^"\\\n]|\\.)*"|[^\s<"]+)')
NUMBERS = re.compile(rb"[^<~:]*")
LEAST_WEIGHT = 1e-5  # HTK leaves out a Gaussian that weighs less.
READ = "one stream of Gaussian mixtures with diagonal covariance is"


class Gaussian(NamedTuple):
    mean: Vector
    variance: Vector
    least_cost: float  # At the mean.


@dataclass(eq=False)
class State:
    gaussians: list[Gaussian]  # With their weights in their costs.


@dataclass(eq=False)
class Hmm:
    name: str
    states: list[State]
    transitions: Vector  # Probabilities. The first row is the entry's, and the last column the exit's.

    @cached_property
    def moves(self) -> list[tuple[int, int, float]]:
        """Each transition's states, from 0 for the entry, and its cost."""
        pairs = np.argwhere(self.transitions[:-1] > 0).tolist()
        return [(source, target, -math.log(self.transitions[source, target])) for source, target in pairs]


@dataclass
class ModelSet:
    kind: ParameterKind | None = None
    n_values: int = 0
    macros: dict[tuple[str, str], Any] = field(default_factory=dict)

    @property
    def hmms(self) -> dict[str, Hmm]:
        return {name: hmm for (kind, name), hmm in self.macros.items() if kind == "~h"}


class _Reader:
    """`token` is the next keyword, as <MEAN>, or kind of macro, as ~h. What belongs to it begins at `at`."""

    def __init__(self, models: ModelSet, content: bytes, name: str) -> None:
        self.models, self.content, self.name = models, content.removeprefix(b"\xef\xbb\xbf"), name
        self.at, self.began, self.token, self.binary = 0, 0, "", False
        self.parts: dict[str, Callable[[], Any]] = {"~m": self.gaussian, "~s": self.state, "~t": self.transitions}
        self.parts |= {"~u": partial(self.vector, "<MEAN>"), "~v": partial(self.vector, "<VARIANCE>")}
        self.advance()

    def advance(self) -> None:
        found = TOKEN.match(self.content, self.at)
        assert found
        self.at, self.began = found.end(), found.start(found.lastindex) if found.lastindex else found.end()
        self.binary = found[2] is not None
        keyword = KEYWORDS.get(found[2][0], found[2][0]) if self.binary else (found[1] or b"").decode("latin-1").upper()
        self.token = f"<{keyword}>" if keyword != "" else (found[3] or found[4] or b"").decode("latin-1").lower()

    def fault(self, message: str) -> FormatError:
        head = self.content[: self.began + 2]
        place = f"byte {self.began}" if self.binary or b"\0" in head else f"line {head[:-2].count(10) + 1}"
        return FormatError(f"{self.name}, {place}: {message}")

    def unexpected(self, wanted: str) -> FormatError:
        if not self.token:
            return self.fault(f"the file ends where {wanted} should stand; it may be cut short")
        return self.fault(f"{self.token} is not read here, where {wanted} should stand; only {READ}")

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.unexpected(token)

    def numbers(self, count: int, code: str) -> list[float]:
        """`code` is struct's, for a binary file."""
        values: list[Any]
        if self.binary:
            layout, first = struct.Struct(f">{count}{code}"), self.at
            self.at += layout.size
            values = list(layout.unpack_from(self.content, first)) if self.at <= len(self.content) else []
        else:
            found = NUMBERS.match(self.content, self.at)
            assert found
            values = found[0].split(None, count)
            self.at, values = found.end() - len(b"".join(values[count:])), values[:count]
        try:
            values = list(map(float, values))
        except ValueError:
            values = []
        if len(values) != count or not sum(map(abs, values)) < 1e38:
            raise self.fault(f"{self.token} should have {count} number{'s' * (count > 1)} here")
        return values

    def whole(self, low: int = 1, high: int = 32767) -> int:
        if not low <= (value := self.numbers(1, "h")[0]) <= high or value % 1:
            raise self.fault(f"{self.token} must be {f'from {low} to {high}' if low < high else low}, not {value:g}")
        return int(value)

    def string(self) -> str:
        if not (found := NAME.match(self.content, self.at)):
            raise self.fault(f"{self.token} should have a name after it")
        self.at = found.end()
        return unquoted(found[1].decode(errors="replace"))

    def shared(self, kind: str) -> Any:
        """A macro's name, or what it would stand for."""
        if self.token != kind:
            return self.parts[kind]()
        if (key := (kind, self.string())) not in self.models.macros:
            raise self.fault(
                f'{kind} "{key[1]}" is not defined before this place; is a file missing, or given too late?'
            )
        self.advance()
        return self.models.macros[key]

    def size(self) -> int:
        self.models.n_values = self.whole(self.models.n_values or 1, self.models.n_values or 32767)
        return self.models.n_values

    def options(self) -> int:
        """Gives the number of states, if that is among them."""
        n_states = 0
        while True:
            if self.token == "<NUMSTATES>":
                n_states = self.whole(3)
            elif self.token == "<STREAMINFO>" and (n_streams := self.whole()) > 1:
                raise self.fault(f"<STREAMINFO> gives {n_streams} streams, and only {READ} read")
            elif self.token in ("<STREAMINFO>", "<VECSIZE>"):
                self.size()
            elif self.token == "<HMMSETID>":
                self.string()
            elif self.token.startswith("<") and (kind := ParameterKind.named(self.token[1:-1])):
                if kind.base == "DISCRETE" or "V" in kind or (self.models.kind or kind) != kind:
                    raise self.unexpected(f"<{self.models.kind}>" if self.models.kind else "a continuous kind")
                self.models.kind = kind
            elif self.token not in ("<NULLD>", "<DIAGC>"):
                return n_states
            self.advance()

    def vector(self, token: str) -> Vector:
        self.expect(token)
        values = self.numbers(self.size(), "f")
        if token == "<VARIANCE>" and min(values) < 1e-38:
            raise self.fault("a variance must be above 0")
        self.advance()
        return np.array(values)

    def optional(self, token: str, low: int = 1, high: int = 32767) -> int:
        """Its number; or if it is not there, the lowest."""
        if self.token != token:
            return low
        value = self.whole(low, high)
        self.advance()
        return value

    def gaussian(self) -> Gaussian:
        self.optional("<RCLASS>", 0)
        mean, variance = self.shared("~u"), self.shared("~v")
        if self.token != "<GCONST>":
            return Gaussian(mean, variance, float(np.log(2 * math.pi * variance).sum()) / 2)
        constant = self.numbers(1, "f")[0]
        self.advance()
        return Gaussian(mean, variance, constant / 2)

    def state(self) -> State:
        count = self.optional("<NUMMIXES>")
        self.optional("<STREAM>", 1, 1)
        found = {} if self.token == "<MIXTURE>" else {1: (1.0, self.shared("~m"))}
        while self.token == "<MIXTURE>":
            number, weight = self.whole(1, count), self.numbers(1, "f")[0]
            self.advance()
            found[number] = weight if count > 1 else 1, self.shared("~m")
        weighed = [(math.log(weight), one) for weight, one in found.values() if weight > LEAST_WEIGHT]
        if not weighed:
            raise self.fault("the state before this place has no Gaussian with any weight")
        return State([one._replace(least_cost=one.least_cost - log_weight) for log_weight, one in weighed])

    def transitions(self) -> Vector:
        self.expect("<TRANSP>")
        size = self.whole(3)
        matrix = np.reshape(self.numbers(size * size, "f"), (size, size))
        if matrix.min() < 0 or matrix[:-1, 0].any() or np.abs(matrix[:-1].sum(1) - 1).max() > 0.01:
            raise self.fault("each row of <TRANSP> but the last must add up to 1, and none may lead to state 1")
        self.advance()
        return matrix

    def hmm(self, name: str) -> Hmm:
        n_states = self.options()
        self.expect("<BEGINHMM>")
        self.advance()
        if not (n_states := self.options() or n_states):
            raise self.unexpected("<NUMSTATES>")
        states: dict[int, State] = {}
        while len(states) < n_states - 2:
            self.expect("<STATE>")
            number = self.optional("<STATE>", 2, n_states - 1)
            states[number] = self.shared("~s")
        if len(transitions := self.shared("~t")) != n_states:
            raise self.fault(f"'{name}' has {n_states} states, and transitions for {len(transitions)}")
        self.expect("<ENDHMM>")
        self.advance()
        return Hmm(name, [states[number] for number in sorted(states)], transitions)

    def definitions(self) -> None:
        while kind := self.token:
            if kind == "~o":
                self.advance()
                self.options()
                continue
            if kind not in (*self.parts, "~h", "<BEGINHMM>"):
                raise self.unexpected("~o, ~h, ~s, ~m, ~u, ~v or ~t")
            key = ("~h", PurePath(self.name).name) if kind == "<BEGINHMM>" else (kind, self.string())
            if key in self.models.macros:
                raise self.fault(f'{key[0]} "{key[1]}" is defined twice')
            if kind != "<BEGINHMM>":
                self.advance()
            self.models.macros[key] = self.parts[kind]() if kind in self.parts else self.hmm(key[1])


def read_definitions(models: ModelSet, content: bytes, name: str) -> None:
    """Adds them to `models`, whose macros they may use."""
    _Reader(models, content, name).definitions()


def read_model_list(content: bytes, name: str, hmms: dict[str, Hmm]) -> dict[str, Hmm]:
    """Each line has a name, and perhaps that of the model which stands for it."""
    found = {}
    for line in lines(content, name):
        if len(names := list(map(unquoted, STRING.findall(line.text)))) > 2:
            raise line.fault("a line has a model's name, and perhaps that of the model which stands for it")
        if names[-1] not in hmms:
            raise line.fault(f"the models have no '{names[-1]}'")
        found[names[0]] = hmms[names[-1]]
    return found
