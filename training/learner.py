"""A network with its optimisers and the running average of its weights."""

import copy
from collections.abc import Callable
from typing import Any

import torch

from .encoder import Encoder
from .network import Network

WEIGHT_DECAY = 0.05
# Where the CPU multiplies bfloat16 natively, that is about twice as fast.
FAST_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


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


def _optimisers(network: Network | Encoder) -> list[torch.optim.Optimizer]:
    hidden = [p for p in network.parameters() if p.dim() == 2 and p is not network.last.weight]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in hidden)]
    return [Muon(hidden), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)]


class Learner:
    def __init__(self, network: Network | Encoder) -> None:
        self.network, self.average, self.optimisers = network, copy.deepcopy(network).eval(), _optimisers(network)
        self._parts: list[Any] = [network, self.average, *self.optimisers]

    def step(self, number: int, rate: float) -> None:
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        self.network.zero_grad()
        if number % 5 == 0:
            for mean, value in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True):
                mean.lerp_(value, 0.02)

    def state(self) -> list[Any]:
        return [part.state_dict() for part in self._parts]

    def restore(self, states: list[Any]) -> None:
        """Given only the first two, it starts its optimisers afresh."""
        for part, state in zip(self._parts, states, strict=False):
            part.load_state_dict(state)
