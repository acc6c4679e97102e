"""The network of `wiener-net` and `room-net`: a small U-Net that treats every source alike."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.stage import N_SETTINGS, Step

# bfloat16 is several times faster on a processor that has it, and many times slower on one that doesn't.
FAST_FLOAT = torch.bfloat16 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else torch.float32
WIDTHS = (16, 32, 64, 128)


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


class Summary(nn.Conv2d):
    """Tells each point about its bin over the whole recording, as the room is the same throughout."""

    def __init__(self, width: int):
        super().__init__(width, width, 1, bias=False)
        nn.init.zeros_(self.weight)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + super().forward(relu(hidden).mean(3, keepdim=True))


class Network(nn.Module):
    """Features (M, n_features, bins, frames) -> an answer (M, outputs, bins, frames).

    bins must be a multiple of 8, and frames of 4. `first_answer` is what each output starts as.
    """

    def __init__(self, n_features: int, first_answer: tuple[float, ...], *, summaries: bool = False):
        super().__init__()
        widths = fine, half, middle, coarse = WIDTHS
        strides = [(2, 1), (2, 2), (2, 2)]
        levels = list(zip(widths, widths[1:], strides, strict=False))
        self.stem = nn.Conv2d(n_features, fine, 3, padding=1)
        self.down = nn.ModuleList(nn.Conv2d(a, b, step, step) for a, b, step in levels)
        self.up = nn.ModuleList(nn.ConvTranspose2d(b, a, step, step, bias=False) for a, b, step in levels)
        self.falling = nn.ModuleList([Residual(half), Residual(middle), Residual(coarse)])
        self.bottom = nn.Sequential(Residual(coarse, (7, 1), (3, 1)), Residual(coarse, dilation=(1, 2)))
        self.rising_middle = Residual(middle, dilation=(2, 1))
        self.rising_exchange = Exchange(middle)
        self.rising = nn.ModuleList([Residual(half), Residual(middle)])
        self.exchanges = nn.ModuleList(Exchange(width) for width in (half, middle, coarse))
        self.summaries = nn.ModuleList(Summary(w) if summaries else nn.Identity() for w in widths[1:])
        self.skip = nn.Conv2d(n_features, fine, 1, bias=False)
        self.last = nn.Conv2d(fine, 2 * fine, 1)
        self.head = nn.Conv2d(2 * fine, len(first_answer), 1)
        nn.init.zeros_(self.head.weight)
        self.head.bias.data = torch.tensor(first_answer)

    def forward(self, features: Tensor, coupling: Tensor, settings: Tensor) -> Tensor:
        hidden = relu(self.stem(features))
        skips = []
        for down, block, summary, exchange in zip(
            self.down, self.falling, self.summaries, self.exchanges, strict=True
        ):
            skips.append(hidden)
            hidden = exchange(summary(block(down(hidden))), coupling, settings)
        hidden = self.rising_middle(skips[2] + self.up[2](relu(self.bottom(hidden))))
        hidden = self.rising[1](self.rising_exchange(hidden, coupling, settings))
        hidden = self.rising[0](skips[1] + self.up[1](relu(hidden)))
        hidden = skips[0] + self.up[0](relu(hidden)) + self.skip(features)
        return self.head(relu(self.last(hidden)))


def ask(network: Network, features: Array, coupling: Array, step: Step) -> Tensor:
    """The network's answer, (M, outputs, bins, frames)."""
    planes = torch.from_numpy(features).to(FAST_FLOAT).contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == FAST_FLOAT):
        answer = network(planes, torch.from_numpy(coupling), torch.from_numpy(step.settings))
    return answer.float().contiguous()


def weight_gradient(network: Network, answer: Tensor, slope: Array) -> Tensor:
    """The gradient with respect to all weights as one vector, from that with respect to the answer."""
    parts = torch.autograd.grad(answer, list(network.parameters()), torch.from_numpy(slope))
    return torch.cat([part.flatten() for part in parts]).nan_to_num(0, 0, 0)
