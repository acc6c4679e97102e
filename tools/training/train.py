"""Train the network for a set time, with checkpoints to resume from and to choose among."""

import copy
import ctypes
import multiprocessing
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tools.training.muon import Muon
from tools.training.network import Network

WARM_UP_STEPS = 100
DECAY_SHARE = 0.85  # the rate falls to zero over this last share of the time
WEIGHT_DECAY = 0.08
BATCH = 3
OUTLIER = 2.0  # a mixture's gradient is cut to this many times the usual norm
AVERAGING = 0.997
CHECKPOINT_SECONDS = 300


class Pool(Protocol):
    def gradient(self, network: Network) -> torch.Tensor: ...


NewPool = Callable[[list[int]], Pool]  # from a seed


class Assistant:
    """A second process that contributes gradients whenever a core is idle. Nothing ever waits for it."""

    def __init__(self, network: Network, new_pool: NewPool, seed: list[int]):
        context = multiprocessing.get_context("fork")
        self.gradient = torch.zeros(sum(weight.numel() for weight in network.parameters())).share_memory_()
        self.ready = context.RawValue(ctypes.c_bool)
        self.steps = context.RawValue(ctypes.c_long)
        arguments = (network.share_memory(), new_pool, seed, os.getpid())
        context.Process(target=self._work, args=arguments, daemon=True).start()

    def _work(self, shared: Network, new_pool: NewPool, seed: list[int], parent: int) -> None:
        os.setpriority(os.PRIO_PROCESS, 0, 19)
        pool, network = new_pool(seed), copy.deepcopy(shared)
        while os.getppid() == parent:
            started = self.steps.value
            network.load_state_dict(shared.state_dict())
            gradient = pool.gradient(network)
            while self.ready.value and os.getppid() == parent:
                time.sleep(0.003)
            if self.steps.value - started <= 3:
                self.gradient.copy_(gradient)
                self.ready.value = True

    def take(self) -> torch.Tensor | None:
        if not self.ready.value:
            return None
        gradient = self.gradient.clone()
        self.ready.value = False
        return gradient


def train(network: Network, new_pool: NewPool, folder: Path, minutes: float, peak_rate: float) -> None:
    """Train until `minutes` have been spent in all, leaving averaged weights in `folder`."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last)
    weights = list(network.parameters())
    kernels = {weight for weight in weights if weight.ndim == 4 and weight is not network.head.weight}
    muon = Muon([weight for weight in weights if weight in kernels], WEIGHT_DECAY)
    adam = torch.optim.Adam([weight for weight in weights if weight not in kernels], betas=(0.9, 0.99))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGING))
    parts = {"network": network, "muon": muon, "adam": adam, "average": average}

    folder.mkdir(exist_ok=True)
    resume, steps, spent = folder / "resume.state", 0, 0.0
    if resume.exists():
        saved = torch.load(resume)
        steps, spent = saved["steps"], saved["spent"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    start, saved_at, usual = time.monotonic() - spent, spent, 0.0
    assistant, pool = Assistant(network, new_pool, [1, steps]), new_pool([0, steps])

    while spent < 60 * minutes:
        total = 0
        for _ in range(BATCH):
            gradient = assistant.take()
            gradient = pool.gradient(network) if gradient is None else gradient
            norm = float(gradient.norm()) + 1e-12
            allowed = min(norm, OUTLIER * (usual or norm))
            usual += 0.02 * (allowed - usual) if usual else allowed
            total = total + gradient * (allowed / norm)
        for weight, part in zip(weights, torch.split(total, [w.numel() for w in weights]), strict=True):
            weight.grad = part.view(weight.shape)
        assistant.steps.value = steps = steps + 1
        rate = peak_rate * min(steps / WARM_UP_STEPS, 1, (1 - spent / 60 / minutes) / DECAY_SHARE)
        for optimizer, share in ((muon, 1.0), (adam, 0.5)):
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.step()
        average.update_parameters(network)

        spent = time.monotonic() - start
        if spent - saved_at > CHECKPOINT_SECONDS or spent >= 60 * minutes:
            saved_at = spent
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"steps": steps, "spent": spent, **state}, resume.with_suffix(".new"))
            resume.with_suffix(".new").replace(resume)
            torch.save(average.module.state_dict(), folder / f"{steps:07d}.pt")
            print(f"{spent / 60:.0f} min, {steps} steps, gradient norm {usual:.2f}", flush=True)
