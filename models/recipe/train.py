"""Frame-wise training. Each batch follows from the seed and its number, so a stopped run resumes exactly."""

import copy
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from .network import LOOK_AHEAD, Network
from .scenes import Scenes
from .speech import UNLABELLED, load_units

BATCH = 24
PEAK_RATE = 2.5e-3
WEIGHT_DECAY = 0.05
WARM_UP = 150
DECAY_SHARE = 0.7
REPORT_EVERY = 500
FRAME_WEIGHTS = (0.25, 0.5, 0.25)
# Where the CPU multiplies bfloat16 natively, that is about twice as fast.
FAST_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Batches(Dataset[tuple[Tensor, Tensor]]):
    def __init__(self, scenes: Scenes, seed: int) -> None:
        self.scenes, self.seed = scenes, seed

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self.seed, number])
        features, units = zip(*(self.scenes.draw(rng) for _ in range(BATCH)), strict=True)
        # The first outputs of a scene describe the time before it.
        delayed = np.pad(units, ((0, 0), (LOOK_AHEAD, 0), (0, 0)), constant_values=UNLABELLED)[:, :-LOOK_AHEAD]
        return torch.from_numpy(np.stack(features)), torch.from_numpy(delayed).long()


def cross_entropy(network: Network, features: Tensor, units: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == FAST_TYPE):
        logits: Tensor = network(features)
    logits, every_unit = logits.float(), torch.arange(logits.shape[2])
    targets = sum(weight * (units[..., frame, None] == every_unit) for frame, weight in enumerate(FRAME_WEIGHTS))
    return -(targets * logits.log_softmax(2)).sum(2).mean()


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum. Matrices of one shape are handled together."""

    def __init__(self, matrices: list[torch.nn.Parameter]) -> None:
        shapes = sorted({matrix.shape for matrix in matrices})
        super().__init__([{"params": [m for m in matrices if m.shape == shape]} for shape in shapes], {"lr": 0})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> None:
        for group in self.param_groups:
            gradients = torch.stack([matrix.grad for matrix in group["params"]])
            momentum = self.state[group["params"][0]].setdefault("momentum", torch.zeros_like(gradients))
            x = gradients.lerp(momentum.lerp_(gradients, 0.06), 0.94)
            tall = x.shape[1] > x.shape[2]
            x = ((x.mT if tall else x) / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)).to(FAST_TYPE).contiguous()
            for _ in range(5):  # Newton-Schulz, with Keller Jordan's coefficients.
                gram = x @ x.mT
                x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            for matrix, update in zip(group["params"], x.mT if tall else x, strict=True):
                matrix.mul_(1 - WEIGHT_DECAY * group["lr"]).sub_(update, alpha=0.2 * group["lr"] * x.shape[2] ** 0.5)


def learning_rate(number: int, batches: int) -> float:
    return PEAK_RATE * min((number + 1) / WARM_UP, 1, 0.01 + (1 - number / batches) / DECAY_SHARE)


def load_network(work: Path) -> Network:
    """The running average of the weights, from the latest checkpoint."""
    network = Network(int(load_units(work).max()) + 1)
    network.load_state_dict(torch.load(work / "checkpoint.pt")["parts"][1])
    return network.eval()


def train(work: Path, batches: int, seed: int, threads: int) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    data, held_out = (Batches(Scenes(work, held_out=held), seed) for held in (False, True))
    checks = [held_out[number] for number in range(12)]

    network = Network(int(load_units(work).max()) + 1)
    sample = torch.cat([data[number][0] for number in range(12)])
    network.feature_mean, network.feature_deviation = sample.mean((0, 1)), sample.std((0, 1))
    average = copy.deepcopy(network).eval()
    hidden = [p for p in network.parameters() if p.dim() == 2 and p is not network.last.weight]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in hidden)]
    optimisers = (Muon(hidden), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True))
    parts, checkpoint, first = (network, average, *optimisers), work / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        first = saved["batches"]
        for part, state in zip(parts, saved["parts"], strict=True):
            part.load_state_dict(state)

    compiled, began, losses = torch.compile(cross_entropy), time.monotonic(), []
    loader = DataLoader(data, None, sampler=range(first, batches), num_workers=1, prefetch_factor=48)
    for number, (features, units) in enumerate(loader, first + 1):
        network.zero_grad()
        loss = compiled(network, features, units)
        loss.backward()
        losses.append(loss.item())
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(number, batches)
            optimiser.step()
        if number % 5 == 0:
            for mean, value in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
                mean.lerp_(value, 0.02)
        if number % REPORT_EVERY == 0 or number == batches:
            torch.save({"batches": number, "parts": [part.state_dict() for part in parts]}, work / "checkpoint.partial")
            (work / "checkpoint.partial").replace(checkpoint)
            with torch.no_grad():
                unseen = np.mean([cross_entropy(average, *batch).item() for batch in checks])
            minutes = (time.monotonic() - began) / 60
            print(f"batch {number}, {minutes:.1f} min: loss {np.mean(losses):.3f}, held out {unseen:.3f}", flush=True)
            losses.clear()
