"""Mixtures part of the way through separation, on which the network learns one stage at a time.

Each visit refines a mixture once and puts it back. The network so learns to improve its own estimates
at any depth, for the price of a single stage.
"""

from dataclasses import dataclass

import numpy as np
import torch

from tools.training.examples import KINDS, SHAPES, Corpus, Example, draw, pick
from tools.training.loss import judge
from tools.training.network import Network, ask, weight_gradient
from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.local import LOCAL_WINDOW_MS, local_sources
from ubss_core.separators.wiener.stage import Stage, Step, coupling

SIZE = 64
DEEPEST = 16
SURVIVAL = 0.9
# Short windows tell a voice's pulses apart, and long ones the partials of held notes.
WINDOWS_MS = {
    10: 0.04, 16: 0.08, 24: 0.1, 32: 0.12, 48: 0.17, 64: 0.15, 96: 0.13, 128: 0.1, 192: 0.06, 320: 0.05,
}  # fmt: skip
# (rate, samples). A window's bins mean the same at every rate, and most of the error lies in the low
# ones, so low rates teach the most for their cost.
FORMATS = {
    (4000, 11_000): 0.48,
    (8000, 18_000): 0.34,
    (16_000, 22_000): 0.09,
    (32_000, 32_000): 0.06,
    (44_100, 40_000): 0.03,
}


@dataclass(frozen=True)
class Unfinished:
    example: Example
    sources: Array  # (M, k)
    window_ms: float = LOCAL_WINDOW_MS
    depth: int = 0


class Pool:
    def __init__(self, corpus: Corpus, seed: list[int]):
        self.corpus = corpus
        self.rng = np.random.default_rng(seed)
        self.members = [self._fresh() for _ in range(SIZE)]

    def _fresh(self) -> Unfinished:
        rng = self.rng
        example = draw(rng, self.corpus, pick(rng, KINDS), pick(rng, SHAPES), *pick(rng, FORMATS))
        return Unfinished(example, local_sources(example.stretch))

    def gradient(self, network: Network) -> torch.Tensor:
        """Refine one mixture, and return the loss's gradient as one vector."""
        index = self.rng.integers(SIZE)
        member = self.members[index]
        stretch = member.example.stretch
        step = Step(pick(self.rng, WINDOWS_MS), member.window_ms, member.depth)
        while step.depth and step.window_ms == step.previous_ms:
            step = Step(pick(self.rng, WINDOWS_MS), member.window_ms, member.depth)
        stft = stretch.stft(step.window_ms)
        stage = Stage.of(
            stft.forward(stretch.mixtures),
            stft.forward(member.sources),
            stretch.mixing,
            step.window_ms,
            noise=stretch.noise_in(stft),
        )
        answer = ask(network, stage.features, coupling(stage.mixing), step)
        truth = member.example.sources
        sources, _, slope = judge(stage, answer.detach().numpy(), truth, stft, stretch.sample_rate)
        stays = step.depth + 1 < DEEPEST and self.rng.random() < SURVIVAL
        self.members[index] = (
            Unfinished(member.example, sources, step.window_ms, step.depth + 1) if stays else self._fresh()
        )
        return weight_gradient(network, answer, slope)
