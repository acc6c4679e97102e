"""The pool of `room-net`: recordings part of the way through separation. See pool.py for the idea."""

from dataclasses import dataclass

import numpy as np
import torch

from tools.training.examples import Corpus, pick
from tools.training.network import Network, ask, weight_gradient
from tools.training.room_examples import RoomExample, draw
from tools.training.room_loss import judge
from ubss_core.base.arrays import Array
from ubss_core.separators.room import clustering
from ubss_core.separators.room.band import forward
from ubss_core.separators.room.room_stage import RoomStage, coupling
from ubss_core.separators.wiener.stage import Step
from ubss_core.spatial.full_rank import WINDOW_MS

SIZE = 48
DEEPEST = 20
SURVIVAL = 0.91
START_ROUNDS = (3, 10)  # of the clustering; a rough start teaches repair
# Short windows tell sources apart, and long ones hold the room's whole response. They mostly alternate.
SHORT_WINDOWS_MS = {32: 0.17, 48: 0.2, 64: 0.33, 96: 0.3}
LONG_WINDOWS_MS = {128: 0.35, 192: 0.25, 256: 0.25, 384: 0.15}
ALTERNATING = 0.8


@dataclass(frozen=True)
class Unfinished:
    example: RoomExample
    images: Array  # (M, m, k)
    window_ms: float = WINDOW_MS
    depth: int = 0


class RoomPool:
    def __init__(self, corpus: Corpus, seed: list[int]):
        self.corpus = corpus
        self.rng = np.random.default_rng(seed)
        self.members = [self._fresh() for _ in range(SIZE)]

    def _fresh(self) -> Unfinished:
        example = draw(self.rng, self.corpus)
        stft = example.band.stft(WINDOW_MS)
        rounds = int(self.rng.integers(*START_ROUNDS))
        return Unfinished(
            example,
            clustering.clustered_signals(
                example.mixtures, stft, example.band.hertz(stft), example.direct, rounds
            ),
        )

    def _next_step(self, member: Unfinished) -> Step:
        same, other = SHORT_WINDOWS_MS, LONG_WINDOWS_MS
        if member.window_ms in other:
            same, other = other, same
        window_ms = pick(self.rng, other if self.rng.random() < ALTERNATING else same)
        return Step(window_ms, member.window_ms, member.depth)

    def gradient(self, network: Network) -> torch.Tensor:
        """Refine one recording, and return the loss's gradient as one vector."""
        index = self.rng.integers(SIZE)
        member = self.members[index]
        example, step = member.example, self._next_step(member)
        stft = example.band.stft(step.window_ms)
        hertz = example.band.hertz(stft)[:-1]
        mixtures, images = forward(stft, example.mixtures)[:-1], forward(stft, member.images)[:-1]
        stage = RoomStage.of(mixtures, images, example.direct.matrices(hertz), hertz, step.window_ms)
        answer = ask(network, stage.features, coupling(len(member.images)), step)
        refined, _, slope = judge(stage, answer.detach().numpy(), example, stft)
        stays = step.depth + 1 < DEEPEST and self.rng.random() < SURVIVAL and np.isfinite(refined).all()
        self.members[index] = (
            Unfinished(example, refined, step.window_ms, step.depth + 1) if stays else self._fresh()
        )
        return weight_gradient(network, answer, slope)
