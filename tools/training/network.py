"""The network of `wiener-net`: a small U-Net that treats every source alike."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from ubss_core.separators.wiener.stage import N_FEATURES, N_SETTINGS


class Residual(nn.Conv2d):
    def __init__(self, width: int, kernel: tuple[int, int] = (3, 3), dilation: tuple[int, int] = (1, 1)):
        padding = tuple(step * (size // 2) for size, step in zip(kernel, dilation, strict=True))
        super().__init__(width, width, kernel, padding=padding, dilation=dilation, bias=False)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + super().forward(relu(hidden))


class Exchange(nn.Module):
    """Tells each source about those it is confused with, and about the stage."""

    def __init__(self, width: int):
        super().__init__()
        self.others = nn.Conv2d(width, width, 1, bias=False)
        self.settings = nn.Linear(N_SETTINGS, width)

    def forward(self, hidden: Tensor, coupling: Tensor, settings: Tensor) -> Tensor:
        # Training keeps channels last in memory, and onnxruntime first; neither should have to copy.
        order, back = ((0, 2, 3, 1), (0, 3, 1, 2)) if self.training else ((0, 1, 2, 3),) * 2
        rows = relu(hidden).permute(order)
        mixed = (coupling @ rows.flatten(1)).reshape(rows.shape).permute(back)
        bias = self.settings(settings)
        if self.training:
            return hidden + nn.functional.conv2d(mixed, self.others.weight, bias)
        return hidden + bias[:, None, None] + self.others(mixed)


class Network(nn.Module):
    """Features (M, N_FEATURES, bins, frames) -> a log-variance correction and a gate, (M, 2, bins, frames).

    bins must be a multiple of 8, and frames of 4.
    """

    def __init__(self, widths: tuple[int, int, int, int] = (16, 32, 64, 128)):
        super().__init__()
        fine, half, middle, coarse = widths
        strides = [(2, 1), (2, 2), (2, 2)]
        levels = list(zip(widths, widths[1:], strides, strict=False))
        self.stem = nn.Conv2d(N_FEATURES, fine, 3, padding=1)
        self.down = nn.ModuleList(nn.Conv2d(a, b, step, step) for a, b, step in levels)
        self.up = nn.ModuleList(nn.ConvTranspose2d(b, a, step, step, bias=False) for a, b, step in levels)
        self.falling = nn.ModuleList([Residual(half), Residual(middle), Residual(coarse)])
        self.bottom = nn.Sequential(Residual(coarse, (7, 1), (3, 1)), Residual(coarse, dilation=(1, 2)))
        self.rising_middle = Residual(middle, dilation=(2, 1))
        self.rising_exchange = Exchange(middle)
        self.rising = nn.ModuleList([Residual(half), Residual(middle)])
        self.exchanges = nn.ModuleList(Exchange(width) for width in (half, middle, coarse))
        self.skip = nn.Conv2d(N_FEATURES, fine, 1, bias=False)
        self.last = nn.Conv2d(fine, 2 * fine, 1)
        self.head = nn.Conv2d(2 * fine, 2, 1)
        nn.init.zeros_(self.head.weight)
        self.head.bias.data = torch.tensor([0.0, 0.4])

    def forward(self, features: Tensor, coupling: Tensor, settings: Tensor) -> Tensor:
        hidden = relu(self.stem(features))
        skips = []
        for down, block, exchange in zip(self.down, self.falling, self.exchanges, strict=True):
            skips.append(hidden)
            hidden = exchange(block(down(hidden)), coupling, settings)
        hidden = self.rising_middle(skips[2] + self.up[2](relu(self.bottom(hidden))))
        hidden = self.rising[1](self.rising_exchange(hidden, coupling, settings))
        hidden = self.rising[0](skips[1] + self.up[1](relu(hidden)))
        hidden = skips[0] + self.up[0](relu(hidden)) + self.skip(features)
        return self.head(relu(self.last(hidden)))
