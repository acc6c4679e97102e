"""Muon (Jordan et al. 2024): momentum with each weight matrix's step made orthogonal."""

from collections.abc import Iterable

import torch
from torch import Tensor

from tools.training.network import FAST_FLOAT

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Unlike torch.optim.Muon it takes convolution kernels. Steps have about the size of Adam's."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float):
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        a, b, c = NEWTON_SCHULZ
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                step = weight.grad.lerp(momentum, MOMENTUM).flatten(1)
                step = (step / (step.norm() + 1e-12)).to(FAST_FLOAT)
                for _ in range(5):
                    gram = step @ step.T
                    step = torch.addmm(step, torch.addmm(gram, gram, gram, beta=b, alpha=c), step, beta=a)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(step.view(weight.shape), alpha=-0.2 * group["lr"] * max(step.shape) ** 0.5)
