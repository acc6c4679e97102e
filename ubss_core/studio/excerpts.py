"""A scene's separated sources as material for a listening test."""

from collections.abc import Sequence

import numpy as np

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.listening.material import Material, playable
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads
from ubss_core.studio import stages


def from_scene(
    name: str,
    settings: Settings,
    targets: Sequence[int],
    methods: Sequence[str],
    uploads: Uploads = NO_UPLOADS,
    progress: Progress = no_progress,
) -> list[Material]:
    """One excerpt for each target source, as each method separates it."""
    scene = stages.build_scene(settings, uploads)
    if scene.truth is None:
        raise InputError("A finished recording has no true source to be the reference. Use a mixed scene.")
    originals, estimates = scene.truth.sources, {}
    for i, method in enumerate(methods):
        share = part_of(progress, i / len(methods), (i + 1) / len(methods))
        scores = stages.run(settings.changed(method=method), uploads, share).scores
        assert scores is not None
        estimates[method] = scores.matched
    return [
        playable(
            Material(
                f"{name}: {scene.names[target]}",
                scene.sample_rate,
                originals[[target]],
                {method: matched[[target]] for method, matched in estimates.items()},
                np.delete(originals, target, axis=0).sum(axis=0, keepdims=True),
            )
        )
        for target in targets
    ]
