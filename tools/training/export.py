"""A network's weights to ONNX, and back."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from tools.training.network import Network
from ubss_core.separators.wiener.stage import N_SETTINGS

HALF = ".16"  # ends the name of a weight that is stored as float16


def export(network: Network, target: Path) -> None:
    """Weights are stored as float16 and widened on loading."""
    example = torch.zeros(3, network.stem.in_channels, 16, 8), torch.zeros(3, 3), torch.zeros(N_SETTINGS)
    axes = {0: "sources", 2: "bins", 3: "frames"}
    buffer = io.BytesIO()
    torch.onnx.export(
        network.eval(),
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
            numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), name + HALF)
        )
        model.graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, target)


def stored_weights(path: Path) -> dict[str, torch.Tensor]:
    """An exported network's weights, by their names in PyTorch."""
    graph = onnx.load(path).graph
    weights = {
        w.name.removesuffix(HALF): torch.tensor(numpy_helper.to_array(w)).float() for w in graph.initializer
    }
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[0] == "settings":  # export transposes and renames these
            layer = node.name.split("/")[1:-1]
            weights[".".join([*layer, "weight"])] = weights.pop(node.input[1]).T
    return weights
