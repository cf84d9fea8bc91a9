"""The trained network as integers: 7-bit weights with a scale for each row, and 8-bit activations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from edge_asr.model import folder
from edge_asr.model.weights import Layer, Weights

from .network import INPUT_LIMIT, LOOK_AHEAD, SKIP, Block, Network, Normalise
from .scenes import Scenes
from .speech import load_units
from .train import STREAMING, Batches, Course

MAX_WEIGHT = 63
NO_FLOOR = -(1 << 23)
INPUT_STEP = INPUT_LIMIT / 127
PRIOR_SHARE = 1.0
SILENCE_BONUS = 2.0
TYPICAL_SCENES, SCENES_AT_ONCE = 960, 96  # The priors of rare units need many, and ranges only a few.
GATE_OPENS_AT = 0.85  # The chance of speech in one step.
GATE_BONUS = -float(np.log(GATE_OPENS_AT / (1 - GATE_OPENS_AT)))
SCORE_GAIN = 2**12 / 2**10
Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Coding:
    """value = byte * step + zero"""

    step: float
    zero: Vector


def as_numpy(tensor: Tensor) -> Vector:
    return np.asarray(tensor.detach().double().numpy())


def best_step(values: Tensor, levels: int) -> float:
    """The step with the least squared error, between rounding the many and clipping the few."""
    sample = values.abs().flatten()[::7]
    steps = [float(sample.max()) / levels * 0.9**n for n in range(24)]
    return min(steps, key=lambda step: step**2 / 12 + float((sample - levels * step).relu().square().mean()))


def seen_by_each(
    network: nn.Module, features: Tensor, parts: list[nn.Module], *, outputs: bool
) -> dict[nn.Module, Tensor]:
    """The outputs of some of its parts, or their inputs."""
    seen: dict[nn.Module, Tensor] = {}
    hooks = [
        part.register_forward_hook(lambda m, ins, out: seen.update({m: out if outputs else ins[0]})) for part in parts
    ]
    network(features)
    for hook in hooks:
        hook.remove()
    return seen


def _layer(
    linear: nn.Linear, source: Coding, gain: Vector | float, extra_bias: Vector | float = 0, **shape: int
) -> Layer:
    """`gain` turns the layer's real outputs into steps of its result."""
    matrix = as_numpy(linear.weight)
    row_steps = np.abs(matrix).max(1) / MAX_WEIGHT + 1e-12
    weights = np.rint(matrix / row_steps[:, None]).astype(np.int8)
    # With the rounded weights: the bytes' zero is far from their mean, and would multiply the rounding errors.
    bias = extra_bias + row_steps * (weights @ np.tile(source.zero, shape["taps"]))
    bias += 0 if linear.bias is None else as_numpy(linear.bias)
    unit = row_steps * source.step
    scales = np.rint(unit * gain * 2**33).clip(max=2**30 - 1)
    return Layer(weights, np.rint(bias / unit).astype(np.int32), scales.astype(np.int32), **shape)


def _narrow(linear: nn.Linear, source: Coding, outputs: Tensor) -> tuple[Layer, Coding]:
    step = best_step(outputs, 127)
    layer = _layer(linear, source, 1 / step, taps=1, gap=1, floor=NO_FLOOR, skip_q10=0, offset_q10=512)
    return layer, Coding(step, np.zeros(linear.out_features))


def lowest_values(normalise: Normalise, gain: Vector, skipped: Coding | None) -> Vector:
    """Of a wide layer's outputs."""
    return -as_numpy(normalise.mean) * gain + (SKIP * (skipped.zero - 128 * skipped.step) if skipped else 0)


def _wide(
    linear: nn.Linear,
    normalise: Normalise,
    source: Coding,
    skipped: Coding | None,
    outputs: Tensor,
    taps: int,
    gap: int,
) -> tuple[Layer, Coding]:
    """Without the means that normalising takes off, the wide values are never negative, so -128 stands for 0."""
    gain = as_numpy(normalise.gain(normalise.variance))
    lowest = lowest_values(normalise, gain, skipped)
    step = best_step(outputs - torch.from_numpy(lowest), 255)
    skip_q10 = round(1024 * SKIP * skipped.step / step) if skipped else 0
    offset_q10 = 128 * skip_q10 - 128 * 1024 + 512
    layer = _layer(linear, source, gain / step, taps=taps, gap=gap, floor=0, skip_q10=skip_q10, offset_q10=offset_q10)
    return layer, Coding(step, lowest + 128 * step)


@torch.no_grad()
def quantise(network: Network, features: Tensor, bonus: Vector | float) -> list[Layer]:
    """`features` is typical input, from which the ranges are measured. `bonus` is added to the outputs."""
    seen = seen_by_each(network, features, list(network.modules()), outputs=True)
    source = Coding(INPUT_STEP, np.zeros(features.shape[2]))
    first, wide = _wide(network.first, network.normalise, source, None, seen[network.normalise], 2, 1)
    layers = [first]
    for block in network.blocks:
        assert isinstance(block, Block)
        down, narrow = _narrow(block.down, wide, seen[block.down])
        up, wide = _wide(block.up, block.normalise, narrow, wide, seen[block], 3, block.gap)
        layers += [down, up]
    down, narrow = _narrow(network.down, wide, seen[network.down])
    last = _layer(network.last, narrow, SCORE_GAIN, bonus, taps=1, gap=1, floor=NO_FLOOR, skip_q10=0, offset_q10=0)
    return [*layers, down, last]


def prior_bonus(prior: Vector) -> Vector:
    """Divides each unit's prior out, so that rare sounds can win."""
    return -PRIOR_SHARE * np.log(prior) + SILENCE_BONUS * (np.arange(len(prior)) == 0)


@torch.no_grad()
def score_bonus(network: nn.Module, features: Tensor) -> Vector:
    priors = [network(part)[:, LOOK_AHEAD:].softmax(2).mean((0, 1)) for part in features.split(SCENES_AT_ONCE)]
    return prior_bonus(as_numpy(torch.stack(priors).mean(0)))


def typical_features(course: Course, work: Path, scenes: Scenes, seed: int) -> Tensor:
    """Of the scenes that were trained on, since theirs are the priors that a network has learnt."""
    return Batches(course, scenes, load_units(work), seed).of(TYPICAL_SCENES)[0]


def export(work: Path, models: dict[str, Path], features: Tensor) -> None:
    """`models` has a folder for "large" and one for "small"."""
    networks = STREAMING.load_networks(work)
    gate = quantise(networks["gate"], features[:SCENES_AT_ONCE], GATE_BONUS)
    for name, model in models.items():
        network = networks[name]
        mean_q8 = np.rint(256 * as_numpy(network.feature_mean)).astype(np.int32)
        gain_q16 = np.rint(256 / (INPUT_STEP * as_numpy(network.feature_deviation))).astype(np.int32)
        layers = quantise(network, features[:SCENES_AT_ONCE], score_bonus(network, features))
        Weights(mean_q8, gain_q16, LOOK_AHEAD, load_units(work), layers, gate).save(model / folder.WEIGHTS)
