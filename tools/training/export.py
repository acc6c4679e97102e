"""Turn checkpoints into ONNX files, and choose among them on the validation split."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from tools.training.examples import Corpus, Example, draw
from tools.training.network import Network
from ubss_core.base.arrays import Array
from ubss_core.base.progress import no_progress
from ubss_core.separators.wiener.stage import N_FEATURES, N_SETTINGS
from ubss_core.separators.wiener_net import estimate, load_network

# (kind, channels, sources) -> how many mixtures
VALIDATION = {
    ("speech", 2, 4): 12,
    ("speech", 2, 3): 6,
    ("speech", 3, 5): 3,
    ("stems", 2, 3): 6,
    ("music", 3, 4): 2,
    ("any", 2, 4): 3,
}
RATE = 16_000
SECONDS = 6


def export(checkpoint: Path) -> Path:
    """Write the checkpoint as ONNX beside it. Weights are stored as float16 and widened on loading."""
    network = Network().eval()
    network.load_state_dict(torch.load(checkpoint))
    example = torch.zeros(3, N_FEATURES, 16, 8), torch.zeros(3, 3), torch.zeros(N_SETTINGS)
    axes = {0: "sources", 2: "bins", 3: "frames"}
    buffer = io.BytesIO()
    torch.onnx.export(
        network,
        example,
        buffer,
        input_names=["features", "coupling", "settings"],
        output_names=["answer"],
        dynamic_axes={"features": axes, "coupling": {0: "sources", 1: "sources"}, "answer": axes},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.initializer:
        name = weight.name
        weight.CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.16")
        )
        model.graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    target = checkpoint.with_suffix(".onnx")
    onnx.save(model, target)
    return target


def validation_set(corpus: Corpus) -> list[Example]:
    rng = np.random.default_rng(0)
    return [
        draw(rng, corpus, kind, (n_channels, n_sources), RATE, SECONDS * RATE, plain=True)
        for (kind, n_channels, n_sources), count in VALIDATION.items()
        for _ in range(count)
    ]


def mean_sdr(example: Example, sources: Array) -> float:
    """In dB, over the sources (M, k)."""
    errors = np.sum((sources - example.sources) ** 2, axis=1)
    return float(np.mean(10 * np.log10(np.sum(example.sources**2, axis=1) / errors)))


def best(checkpoints: list[Path], corpus: Corpus) -> Path:
    """The ONNX file of the checkpoint with the highest mean SDR on `corpus`."""
    examples = validation_set(corpus)

    def score(weights: Path) -> float:
        network = load_network(weights)
        sdr = float(
            np.mean(
                [mean_sdr(example, estimate(example.stretch, no_progress, network)) for example in examples]
            )
        )
        print(f"{weights.name}: {sdr:.2f} dB", flush=True)
        return sdr

    return max(map(export, checkpoints), key=score)
