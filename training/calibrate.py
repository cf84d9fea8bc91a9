"""Fit the confidence tests to trials on held-out speakers, by maximum likelihood."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from edge_asr.binding.bundle import SECOND_LOOK
from edge_asr.model import folder
from edge_asr.model.loaded import Model
from edge_asr.model.settings import MEASURES, Doubt, Judge, SecondLook

from .speech import Aligned, load_aligned
from .trials import KINDS, Trial, Trials

# Each test's measures, with the sign that a weight must have: a worse fit may never raise the confidence.
FIT = {
    "one": 0, "phones": 0, "brevity": 0, "steps_per_phone": 1, "blur": 0, "voice": 1, "faintest_word": 1, "cost": -1,
    "cost_per_phone": -1, "cost_per_step": -1, "worst_word": -1, "worst_stretch": -1,
}  # fmt: skip
COMMAND_TESTS = {
    "fit": FIT,
    "rival": {"one": -1, "rival": 1, "blur": -1, "cost_per_step": 1},  # A tie passes half of the time at best.
    "alone": {"one": 1, "before": -1, "after": -1, "brevity": -1},
    "listed": {
        "one": 0,
        "decoy": 1,
        "cost_per_step": 1,
        "phones": 0,
        "brevity": 0,
        "blur": 0,
        "steps_per_phone": 1,
        "worst_word": -1,
        "worst_stretch": -1,
    },
}
WAKE_TESTS = {"fit": {**FIT, "before": -1}, "listed": {"one": 0, "decoy": 1, "phones": 1}}
# Most extra words in the trials are as small as "the". In use, one may be "don't", and that must never be outweighed.
FIXED_WEIGHTS = {("alone", "one"): 5.0, ("alone", "before"): -0.25, ("alone", "after"): -0.25}
# The trials say little beyond these sizes.
COMMAND_CAPS = {
    "phones": 45.0,
    "steps_per_phone": 4.5,
    "cost": 40.0,
    "rival": 30.0,
    "before": 100.0,
    "after": 100.0,
    "decoy": 15.0,
}
# A clear wake phrase counts inside a longer sentence too, so what precedes it can only weigh so much.
WAKE_CAPS = {"phones": 12.0, "steps_per_phone": 4.0, "before": 20.0, "decoy": 15.0}
# The trials hold far more traps than real use does, and their phrases are made of words that talk is full of.
# These set how much a wrong result weighs in the fit, and so how strict the default sensitivity is.
# One extra word may be "don't", and a room is noisy for hours where a trial is for seconds.
WRONG_COMMAND_WEIGHTS = defaultdict(lambda: 0.4, {
    "listed": 2.0, "sibling": 1.2, "extra words": 1.0, "unlisted value": 0.15, "close word": 0.1, "off the menu": 0.8,
    "background": 2.0,
})  # fmt: skip
WRONG_WAKE_WEIGHTS = {"half": 1.0, "part": 1.2, "close word": 0.3, "noise": 3.0}
MISLABELLED = 0.015  # Readers misread, and a few such trials must not flatten the tests.
TRAPS_IN_USE = 0.1  # Of what is said to a device. Confidence is calibrated for this share.
HOURS_OF_TALK_FOR_EACH_WAKE = 0.03
# These let through all that any fitted judge could accept, and little else, since each event restarts the search.
LENIENT_WAKE = Judge({}, {"fit": {"one": -3, "phones": 0.3, "cost": -0.2}})
LENIENT_COMMAND = Judge({}, {"fit": {"one": 3, "cost_per_phone": -2}})
SECOND_LOOK_SHARE = 0.7
HOPELESS_WAKE, HOPELESS_COMMAND = 0.02, 0.002
TALK_SECONDS = 400  # For each grammar of wake phrases.
NEVER_SURE = 1.001
SURE_CHOICES = (0.995, 0.998)  # Any lower, and a near tie with an opposite would pass unlooked at.
SPARED_LOOKS_MAY_COST = 0.04  # Of the weighted errors that are left when everything gets a second look.


def fit(
    trials: list[Trial], wrong_weights: Mapping[str, float], tests: dict[str, dict[str, int]], caps: dict[str, float]
) -> Judge:
    offered = [trial for trial in trials if trial.measures]
    limits = np.array([caps.get(name, 1000) for name in MEASURES])
    x = torch.tensor(np.clip(np.array([trial.measures for trial in offered]), -limits, limits))
    spread = x.square().mean(0).sqrt() + 1e-6
    right = torch.tensor([trial.right for trial in offered])
    wrong_weight = torch.tensor([0 if trial.right else wrong_weights[trial.kind] for trial in offered])
    signs = torch.tensor([[test.get(name, 0) for name in MEASURES] for test in tests.values()])
    used = torch.tensor([[name in test for name in MEASURES] for test in tests.values()])
    fixed = torch.tensor([[FIXED_WEIGHTS.get((test, name), 0) for name in MEASURES] for test in tests])
    raw = (0.3 * signs + 2.0 * (torch.arange(len(MEASURES)) == 0)).double().requires_grad_()
    optimiser = torch.optim.Adam([raw], 0.07)
    for step in range(2000):
        doubt = MISLABELLED if step > 500 else 1e-9  # From the start, it would leave no slope to follow.
        passed = doubt + (1 - 2 * doubt) * torch.nn.functional.logsigmoid((x / spread) @ (raw * used).T).sum(1).exp()
        loss = -torch.where(right, passed.log(), wrong_weight * (1 - passed).log()).sum() + 0.02 * raw.square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        with torch.no_grad():
            raw[:] = torch.where(fixed != 0, fixed * spread, torch.where(raw * signs < 0, 0, raw))
    weights = [dict(zip(MEASURES, row, strict=True)) for row in (raw / spread).tolist()]
    return Judge(
        caps,
        {name: {m: round(row[m], 4) for m in test} for (name, test), row in zip(tests.items(), weights, strict=True)},
    )


def confidence(judge: Judge, trial: Trial) -> float:
    if not trial.measures:
        return 0
    values = {
        name: np.clip(value, -(cap := judge.caps.get(name, 1000)), cap)
        for name, value in zip(MEASURES, trial.measures, strict=True)
    }
    sums = np.array([sum(weight * values[name] for name, weight in test.items()) for test in judge.tests.values()])
    product = float(np.exp(-np.logaddexp(0, -sums).sum()))
    return 1 / (1 + (1 / product - 1) ** judge.sharpness) if product > 0.5 else product


def sharpened(judge: Judge, trials: list[Trial]) -> Judge:
    """Fitted among so many traps, the tests are too doubtful of what they accept."""
    listed, right = np.array([(trial.kind == "listed", trial.right) for trial in trials]).T
    traps = sum(trial.kind in KINDS for trial in trials) - listed.sum()
    weights = np.where(listed, (1 - TRAPS_IN_USE) / listed.sum(), TRAPS_IN_USE / traps)
    products = np.clip([confidence(judge, trial) for trial in trials], 0.5, 1 - 1e-6)
    margins = np.log(products / (1 - products)) * np.where(right, 1, -1)
    best = min(np.arange(1, 3, 0.1), key=lambda power: weights @ np.logaddexp(0, -power * margins))
    return replace(judge, sharpness=round(float(best), 1))


def _errors(judge: Judge, trial: Trial) -> float:
    accepted = confidence(judge, trial) >= 0.5
    return (trial.kind == "listed" and not (accepted and trial.right)) + (
        accepted and not trial.right
    ) * WRONG_COMMAND_WEIGHTS[trial.kind]


def lowest_sure(judges: tuple[Judge, Judge], first: list[Trial], second: list[Trial]) -> float:
    """The lowest confidence from which the first pass can be believed at little cost."""
    by_number = {trial.number: trial for trial in second if trial.number >= 0}
    pairs = [(one, by_number[one.number]) for one in first if one.number >= 0]
    sure, alone, looked = np.array(
        [(confidence(judges[0], a), _errors(judges[0], a), _errors(judges[1], b)) for a, b in pairs]
    ).T
    enough = (1 + SPARED_LOOKS_MAY_COST) * looked.sum()
    return next(
        (least for least in SURE_CHOICES if np.sum(np.where(sure >= least, alone, looked)) <= enough), SURE_CHOICES[-1]
    )


def report(title: str, judge: Judge, trials: list[Trial]) -> None:
    """For what should be accepted, what the best path gets is kept apart from what the judge then loses."""
    print(f"{title}: trials; best path right; accepted rightly; accepted wrongly")
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.kind].append(trial)
        if trial.kind in ("listed", "said", "sibling"):
            groups[f"{trial.kind}, {trial.corpus}"].append(trial)
            groups[f"{trial.kind} ({trial.condition})"].append(trial)
    for name, group in sorted(groups.items()):
        right, accepted = np.array([(trial.right, confidence(judge, trial) >= 0.5) for trial in group]).T
        shares = (np.mean(flags) for flags in (right, right & accepted, ~right & accepted))
        print(f"{name:>32}: {len(group):5}", *(f"{share:6.1%}" for share in shares))


def trusted_speech(work: Path) -> list[Aligned]:
    """Without learners and Whisper's transcripts: whether their text is what was said is often in doubt."""
    return [item for item in load_aligned(work, held_out=True) if item.corpus not in ("speechocean762", "transcribed")]


def _with(model: Model, **settings: object) -> Model:
    return replace(model, settings=replace(model.settings, **settings))  # type: ignore[arg-type]


def fit_commands(trials: list[Trial]) -> Judge:
    judge = sharpened(fit(trials, WRONG_COMMAND_WEIGHTS, COMMAND_TESTS, COMMAND_CAPS), trials)
    report("commands", judge, trials)
    return judge


def fit_wakes(trials: list[Trial], hours: float) -> Judge:
    wanted_hours = HOURS_OF_TALK_FOR_EACH_WAKE * sum(trial.kind == "said" for trial in trials)
    judge = fit(trials, {**WRONG_WAKE_WEIGHTS, "talk": wanted_hours / hours}, WAKE_TESTS, WAKE_CAPS)
    report(f"wake phrases, with {hours:.0f} hours of talk", judge, trials)
    return judge


def lenient(model: Model) -> Model:
    return _with(model, command_judge=LENIENT_COMMAND, wake_judge=LENIENT_WAKE, second_look=None)


def always_looking(model: Model, share: float = SECOND_LOOK_SHARE) -> Model:
    """Its own tests say what is hopeless, and all the rest gets a lenient second look."""
    doubts = Doubt(HOPELESS_WAKE, NEVER_SURE, LENIENT_WAKE), Doubt(HOPELESS_COMMAND, NEVER_SURE, LENIENT_COMMAND)
    return _with(model, second_look=SecondLook(share, *doubts))


def _calibrate(
    path: Path, commands: Callable[[Model], list[Trial]], wakes: Callable[[Model], tuple[list[Trial], float]]
) -> None:
    model = lenient(Model.load(path))
    first = commands(model)
    model = _with(model, command_judge=fit_commands(first), wake_judge=fit_wakes(*wakes(model)))
    if (path / SECOND_LOOK).exists():
        print("== with the second look")
        second = commands(looking := always_looking(model))
        command, wake = fit_commands(second), fit_wakes(*wakes(looking))
        sure = lowest_sure((model.settings.command_judge, command), first, second)
        doubts = Doubt(HOPELESS_WAKE, sure, wake), Doubt(HOPELESS_COMMAND, sure, command)
        model = _with(model, second_look=SecondLook(SECOND_LOOK_SHARE, *doubts))
    model.settings.save(path / folder.SETTINGS)


def calibrate(work: Path, models: list[Path], seed: int, grammars: int) -> None:
    trials = Trials(work, trusted_speech(work), Model.load(models[0]))
    for path in models:
        _calibrate(
            path,
            lambda model: list(trials.commands(model, grammars, seed)),
            lambda model: trials.wakes(model, grammars // 5, TALK_SECONDS, seed),
        )
