"""Figures over many recordings, and the setting that they speak for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import UsageError
from ...model.frontend import RATE
from .evaluation import Evaluation, Outcome, Setting
from .words import percent

SWEEP = {
    "sensitivity": (0.1, 0.3, 0.5, 0.7, 0.9),
    "beam": (20, 30, 45, 60),
    "grammar_scale": (0.5, 1, 2, 3),
    "word_penalty": (-2, 0, 2, 4),
}
WRONG_WEIGHT = 3  # A wrong command is worse than having to repeat one.
FEWEST_GAINED = 3


class Tally:
    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self.counts = sum((outcome.counts() for outcome in outcomes), Counter[str]())

    @property
    def worth(self) -> int:
        return self.counts["right"] - WRONG_WEIGHT * (self.counts["wrong"] + self.counts["false_accepts"])

    def figures(self) -> dict[str, Any]:
        counts, hours = self.counts, self.counts["negative_samples"] / RATE / 3600
        return {
            **{name: int(counts[name]) for name in ("labelled", "right", "wrong", "missed")},
            "accuracy": percent(counts["right"], counts["labelled"]),
            "intent_accuracy": percent(counts["intents_right"], counts["labelled"]),
            "slot_accuracy": percent(counts["slots_right"], counts["slots"]),
            "negative_hours": round(hours, 4),
            "false_accepts": counts["false_accepts"],
            "false_per_hour": round(counts["false_accepts"] / hours, 2) if hours else None,
            "false_wakes": counts["false_wakes"],
        }


def settings_to_try(evaluation: Evaluation) -> list[Setting]:
    names = SWEEP if evaluation.bundle.intents else ["sensitivity"]
    return [Setting(name, value) for name in names for value in sorted({*SWEEP[name], evaluation.current(name)})]


def recommendation(own: Tally, sweep: dict[Setting, Tally]) -> str:
    """With nothing that should be refused, accepting more always looks better, so that is not advised."""
    unguarded = not own.counts["negative_samples"]
    keener = [s for s in sweep if s.name == "sensitivity" and sweep[s].counts["missed"] < own.counts["missed"]]
    usable = [setting for setting in sweep if not (unguarded and setting in keener)]
    best = max(usable, key=lambda setting: sweep[setting].worth)
    more = " Add recordings of talk that is no command, with no label, to measure false accepts." * unguarded
    if sweep[best].worth - own.worth < max(FEWEST_GAINED, own.counts["labelled"] / 100):
        return f"Keep the settings: no change gains more than chance would.{more}"
    line = f"{best.name}: {best.value:g}"
    before, after = (
        (tally.counts["right"], tally.counts["wrong"] + tally.counts["false_accepts"]) for tally in (own, sweep[best])
    )
    key = line if best.name == "sensitivity" else f"search: {{{line}}}"
    return f"Set `{key}`: {after[0]} right and {after[1]} wrong, in place of {before[0]} and {before[1]}.{more}"


def report_of(tried: list[Setting], outcomes: list[list[Outcome]]) -> tuple[dict[str, Any], list[Outcome]]:
    """From each recording's `Evaluation.outcomes`. Also gives its errors."""
    own, *others = map(Tally, zip(*outcomes, strict=True))
    errors = [recording[0] for recording in outcomes if not recording[0].right]
    report: dict[str, Any] = {"event": "eval", **own.figures(), "errors": [error.row() for error in errors]}
    if sweep := dict(zip(tried, others, strict=True)):
        for (name, value), tally in sweep.items():
            report.setdefault("sweep", {}).setdefault(name, []).append({"value": value, **tally.figures()})
        report["recommendation"] = recommendation(own, sweep)
    return report, errors


def misses(figures: dict[str, Any], min_accuracy: float | None, max_false_per_hour: float | None) -> Iterator[str]:
    limits = (("accuracy", min_accuracy, -1), ("false_per_hour", max_false_per_hour, 1))
    for name, limit, worse in limits:
        if limit is None:
            continue
        if figures[name] is None:
            raise UsageError(f"no recording is labelled so that {name.replace('_', ' ')} can be measured")
        if worse * figures[name] > worse * limit:
            yield f"{name.replace('_', ' ')} is {figures[name]}, and the limit is {limit:g}"
