"""Rebuild the corpus and the weights of `wiener-net`: python -m tools.training FOLDER"""

import argparse
import os
import shutil
from pathlib import Path

CANDIDATES = 2  # the last checkpoints, which compete on the validation split


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training", description=__doc__)
    parser.add_argument("folder", type=Path, help="for packages, corpus and checkpoints; a rerun resumes")
    parser.add_argument("--minutes", type=float, default=106, help="training time in all (default: 106)")
    arguments = parser.parse_args()

    # Read when the libraries load: one thread a process, and room for a kernel for every input shape.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(ONEDNN_PRIMITIVE_CACHE_CAPACITY="30000", LRU_CACHE_CAPACITY="30000")
    from tools.training import corpus, export, train
    from ubss_core.separators.wiener_net import WEIGHTS

    folder = arguments.folder.resolve()
    corpus.build(folder)
    train.train(corpus.load(folder, "train"), folder / "checkpoints", arguments.minutes)
    candidates = sorted((folder / "checkpoints").glob("*.pt"))[-CANDIDATES:]
    shutil.copyfile(export.best(candidates, corpus.load(folder, "validation")), WEIGHTS)


if __name__ == "__main__":
    main()
