"""The search, endpoint and confidence settings that belong to a model. Costs are in nats, and times in seconds."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

FORMAT = 1
# In the order of `measures` in csrc/verify/confidence.c.
MEASURES = (
    "one", "phones", "steps_per_phone", "cost", "cost_per_phone", "worst_word", "worst_stretch", "rival", "before",
    "after", "blur", "cost_per_step", "brevity", "voice", "faintest_word", "decoy",
)  # fmt: skip
TESTS = ("fit", "rival", "alone", "listed")
PASSING = {"one": 20.0}
FITTED_FOR_WORDS = 300
CHANCE_FIT = 0.6  # What the worst word's misfit counts, for each factor of e beyond so many words.


@dataclass(frozen=True)
class Costs:
    ceiling: float
    loop_phone: float
    skipped_state: float
    other_speech: float
    pause: float
    wake_pause_step: float
    skip_word: float
    wildcard_step: float


@dataclass(frozen=True)
class Search:
    beam: float
    max_active: int
    grammar_scale: float
    word_penalty: float
    stretch_slack: float


@dataclass(frozen=True)
class Waits:
    closed: float
    brief: float
    open: float
    incomplete: float
    no_speech: float
    longest: float


@dataclass(frozen=True)
class Judge:
    caps: dict[str, float]  # A measure counts up to this size.
    tests: dict[str, dict[str, float]]  # Each test's weight for each measure. A test that is left out passes.
    sharpness: float = 1  # Odds above 1 are raised to this power. It leaves alone what the default sensitivity accepts.

    def among(self, n_words: int) -> "Judge":
        """Among thousands of words, one nearly fits whatever is said, and each has room for few rivals."""
        listed = self.tests.get("listed", PASSING)
        weight = listed.get("worst_word", 0) - CHANCE_FIT * math.log(max(n_words / FITTED_FOR_WORDS, 1))
        return replace(self, tests={**self.tests, "listed": {**listed, "worst_word": weight}})


@dataclass(frozen=True)
class Doubt:
    hopeless: float  # Words that fit worse than this are refused at once.
    sure: float  # From this confidence up, the first pass is believed.
    judge: Judge  # After the second look.


@dataclass(frozen=True)
class SecondLook:
    share: float  # Of the scores. The rest is the first pass's.
    wake: Doubt
    command: Doubt


def _second_look(keys: dict[str, Any]) -> SecondLook:
    doubts = (Doubt(**{**keys[kind], "judge": Judge(**keys[kind]["judge"])}) for kind in ("wake", "command"))
    return SecondLook(keys["share"], *doubts)


@dataclass(frozen=True)
class Settings:
    costs: Costs
    waits: Waits
    wake_search: Search
    command_search: Search
    wake_judge: Judge
    command_judge: Judge
    second_look: SecondLook | None = None

    def among(self, n_words: int) -> "Settings":
        """With the commands' tests for a grammar of that many different words."""
        if look := self.second_look:
            look = replace(look, command=replace(look.command, judge=look.command.judge.among(n_words)))
        return replace(self, command_judge=self.command_judge.among(n_words), second_look=look)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Settings":
        keys = json.loads(path.read_bytes())
        if keys["format"] != FORMAT:
            raise ValueError(f"it has format {keys['format']}, and this version reads format {FORMAT}")
        return cls(
            Costs(**keys["costs"]),
            Waits(**keys["waits"]),
            Search(**keys["wake_search"]),
            Search(**keys["command_search"]),
            Judge(**keys["wake_judge"]),
            Judge(**keys["command_judge"]),
            _second_look(keys["second_look"]) if keys.get("second_look") else None,
        )
