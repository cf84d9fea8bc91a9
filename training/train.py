"""Trains the streaming networks, which share their batches, and the second look.

Each batch follows from the seed and its number, so a stopped run resumes exactly.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from edge_asr.model.phones import SILENCE

from .development import Development
from .encoder import TINY, Encoder, from_whisper, in_stretches
from .learner import FAST_TYPE, Learner
from .network import GATE, GATE_OUTPUTS, LARGE, LOOK_AHEAD, SMALL, Network
from .scenes import STEPS, Scenes, View, streamed
from .sequence import UnitBigram
from .speech import UNLABELLED, load_units

WARM_UP = 150
REPORT_EVERY = 500
SPLICED_SHARE = 0.4
FRAME_WEIGHTS = (0.25, 0.5, 0.25)
FRAME_LOSS_WEIGHT = 0.3  # Beside the sequence loss. It keeps the words' times, and the scores of single steps, true.
GATE_DELAY = 2
BIGRAM_SCENES = 2880
Networks = Mapping[str, Any]


def _logits(network: nn.Module, features: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == FAST_TYPE):
        return network(features).float()


def _frame_loss(logits: Tensor, units: Tensor) -> Tensor:
    every_unit = torch.arange(logits.shape[2])
    targets = sum(weight * (units[..., frame, None] == every_unit) for frame, weight in enumerate(FRAME_WEIGHTS))
    return -(targets * logits.log_softmax(2)).sum(2).mean()


def _streaming_losses(networks: Networks, features: Tensor, units: Tensor) -> tuple[Tensor, Tensor]:
    """The small network learns from the large."""
    large, small, gate = (_logits(network, features) for network in networks.values())
    spoken = (units[:, LOOK_AHEAD:, 1] != SILENCE).float()
    losses = [
        FRAME_LOSS_WEIGHT * _frame_loss(large, units),
        -(large.detach().softmax(2) * small.log_softmax(2)).sum(2).mean(),
        functional.binary_cross_entropy_with_logits(gate[:, GATE_DELAY : GATE_DELAY - LOOK_AHEAD, 0], spoken),
    ]
    return large, torch.stack(losses)


def _second_look_losses(networks: Networks, features: Tensor, units: Tensor) -> tuple[Tensor, Tensor]:
    logits = _logits(networks["second_look"], features)
    return logits, FRAME_LOSS_WEIGHT * _frame_loss(logits, units)[None]


def _streaming_networks(n_units: int) -> Networks:
    return {"large": Network(LARGE, n_units), "small": Network(SMALL, n_units), "gate": Network(GATE, GATE_OUTPUTS)}


def _with_scaled_inputs(networks: Networks, features: Tensor) -> None:
    for network in networks.values():
        network.feature_mean, network.feature_deviation = features.mean((0, 1)), features.std((0, 1))


def _as_whisper(networks: Networks, _: Tensor) -> None:
    networks["second_look"].load_state_dict(from_whisper(networks["second_look"].last.out_features).state_dict())


@dataclass(frozen=True)
class Course:
    name: str
    networks: Callable[[int], Networks]  # For a number of units.
    prepare: Callable[[Networks, Tensor], None]  # Where there is no checkpoint, given typical input.
    peak_rates: tuple[float, ...]  # For each network.
    decay_share: float
    view: View
    look_ahead: int
    scenes_in_a_batch: int
    # The logits that the sequence loss is taken of, and each network's other loss for a step.
    losses: Callable[[Networks, Tensor, Tensor], tuple[Tensor, Tensor]]

    def checkpoint(self, work: Path) -> Path:
        return work / f"{self.name}.pt"

    def new_networks(self, work: Path) -> Networks:
        return self.networks(int(load_units(work).max()) + 1)

    def load_networks(self, work: Path) -> Networks:
        """The running averages of the weights, from the latest checkpoint."""
        networks, saved = self.new_networks(work), torch.load(self.checkpoint(work))
        for name, network in networks.items():
            network.eval().load_state_dict(saved[name][1])
        return networks


STREAMING = Course(
    name="streaming",
    networks=_streaming_networks,
    prepare=_with_scaled_inputs,
    peak_rates=(1.2e-3, 2.4e-3, 3e-3),
    decay_share=0.6,
    view=streamed,
    look_ahead=LOOK_AHEAD,
    scenes_in_a_batch=24,
    losses=_streaming_losses,
)
SECOND_LOOK = Course(
    name="second-look",
    networks=lambda n_units: {"second_look": Encoder(TINY, n_units)},
    prepare=_as_whisper,
    peak_rates=(7e-4,),
    decay_share=0.8,
    view=in_stretches,
    look_ahead=0,
    scenes_in_a_batch=48,  # With fewer, orthogonalising matrices this large costs as much as the batch.
    losses=_second_look_losses,
)


@dataclass
class Batches(Dataset[tuple[Tensor, Tensor]]):
    course: Course
    scenes: Scenes
    tied: NDArray[np.int16]
    seed: int
    spliced_share: float = SPLICED_SHARE

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        return self.of(self.course.scenes_in_a_batch, number)

    def of(self, count: int, number: int = 0) -> tuple[Tensor, Tensor]:
        """The input and the units of that many scenes."""
        rng, course = np.random.default_rng([self.seed, number]), self.course
        drawn = (course.view(rng, self.scenes.draw(rng, self.spliced_share)) for _ in range(count))
        features, labels = zip(*drawn, strict=True)
        left, phone, right, state = np.moveaxis(np.reshape(labels, (count, STEPS, -1, 4)), 3, 0)
        units = np.where(state == UNLABELLED, UNLABELLED, self.tied[left, phone, right, state])
        # The first outputs of a scene describe the time before it.
        delayed = np.pad(units, ((0, 0), (course.look_ahead, 0), (0, 0)), constant_values=UNLABELLED)[:, :STEPS]
        return torch.from_numpy(np.stack(features)), torch.from_numpy(delayed).long()


def train(course: Course, work: Path, scenes: Scenes, held_out: Scenes, batches: int, seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    tied, networks, checkpoint = load_units(work), course.new_networks(work), course.checkpoint(work)
    development = Development(held_out, course.view, course.look_ahead, tied, seed)
    data = Batches(course, scenes, tied, seed)
    features, units = data.of(min(BIGRAM_SCENES, batches * course.scenes_in_a_batch))
    bigram = UnitBigram(units, int(tied.max()) + 1)
    saved: dict[str, Any] = torch.load(checkpoint) if checkpoint.exists() else {"batches": 0}
    if not checkpoint.exists():
        course.prepare(networks, features)
    learners = {name: Learner(network) for name, network in networks.items()}
    for name in learners.keys() & saved.keys():
        learners[name].restore(saved[name])

    compiled, began, recent = torch.compile(course.losses), time.monotonic(), []
    loader = DataLoader(data, None, sampler=range(saved["batches"], batches), num_workers=1, prefetch_factor=48)
    for number, (features, units) in enumerate(loader, saved["batches"] + 1):
        logits, losses = compiled(networks, features, units)
        torch.autograd.backward([logits, losses], [bigram.gradient(logits.detach(), units), torch.ones_like(losses)])
        recent.append(losses.tolist())
        share = min(number / WARM_UP, 1, 0.01 + (1 - number / batches) / course.decay_share)
        for learner, rate in zip(learners.values(), course.peak_rates, strict=True):
            learner.step(number, rate * share)
        if number % REPORT_EVERY == 0 or number == batches:
            states = {name: learner.state() for name, learner in learners.items()}
            torch.save({"batches": number, **states}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            right = [round(development.phones_right(learner.average), 2) for learner in [*learners.values()][:2]]
            minutes = (time.monotonic() - began) / 60
            print(
                f"batch {number}, {minutes:.1f} min: losses {np.mean(recent, 0).round(3)}, phones right {right}",
                flush=True,
            )
            recent.clear()
