"""Rebuild the corpus and a network's weights: python -m tools.training NETWORK FOLDER"""

import argparse
import os
import shutil
from functools import partial
from importlib import import_module
from pathlib import Path

RECIPES = {"wiener-net": "wiener_recipe", "room-net": "room_recipe"}
CANDIDATES = 2  # the last checkpoints, which compete on the validation split


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("folder", type=Path, help="for packages, corpus and checkpoints; a rerun resumes")
    parser.add_argument(
        "--minutes", type=float, help="training time in all (default: as for the shipped weights)"
    )
    parser.add_argument("--further", action="store_true", help="start from the shipped weights")
    parser.add_argument("--rate", type=float, help="the peak learning rate; --further wants about half")
    arguments = parser.parse_args()

    # Read when the libraries load: one thread a process, and room for a kernel for every input shape.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(ONEDNN_PRIMITIVE_CACHE_CAPACITY="30000", LRU_CACHE_CAPACITY="30000")
    import torch

    from tools.training import corpus, export, train

    recipe = import_module(f"tools.training.{RECIPES[arguments.network]}")
    folder = arguments.folder.resolve()
    checkpoints = folder / arguments.network
    corpus.build(folder)
    torch.manual_seed(0)
    network = recipe.new_network()
    if arguments.further:
        network.load_state_dict(export.stored_weights(recipe.WEIGHTS))
    new_pool = partial(recipe.new_pool, corpus.load(folder, "train"))
    train.train(
        network,
        new_pool,
        checkpoints,
        arguments.minutes or recipe.MINUTES,
        arguments.rate or recipe.PEAK_RATE,
    )

    scores = {}
    for checkpoint in sorted(checkpoints.glob("*.pt"))[-CANDIDATES:]:
        network.load_state_dict(torch.load(checkpoint))
        export.export(network, weights := checkpoint.with_suffix(".onnx"))
        scores[weights] = recipe.validate(weights, corpus.load(folder, "validation"))
        print(f"{weights.name}: {scores[weights]:.2f} dB", flush=True)
    shutil.copyfile(max(scores, key=scores.__getitem__), recipe.WEIGHTS)


if __name__ == "__main__":
    main()
