"""What Detect draws, cached on the settings that each picture reads."""

from ubss_core.base.progress import Progress, no_progress
from ubss_core.plots.views import delays, detection
from ubss_core.scenes.arguments import TRANSFORM_FIELDS, fields, scene_key
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads
from ubss_core.studio import stages
from ubss_core.studio.cache import remember


def detection_key(settings: Settings) -> tuple[object, ...]:
    transform = fields(settings, *TRANSFORM_FIELDS, "loudest").values()
    return scene_key(settings), *transform, settings.model, detection.tester(settings)


def detect(settings: Settings, uploads: Uploads = NO_UPLOADS) -> detection.Detection:
    scene = stages.scene_in_step(settings, uploads)
    return remember(("detection", detection_key(settings)), lambda: detection.detect(scene, settings))


def error_curve(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress
) -> dict[float, float]:
    """It is empty without a true matrix."""
    truth = stages.build_scene(settings, uploads).mixing
    if truth is None:
        return {}
    return remember(
        ("error curve", detection_key(settings)),
        lambda: detection.error_curve(
            settings, truth, lambda tried: stages.estimate_matrix(tried, uploads), progress
        ),
    )


def pair_view(settings: Settings, channel: int, count: int, uploads: Uploads = NO_UPLOADS) -> delays.PairView:
    scene = stages.scene_in_step(settings, uploads)
    key = ("pair", scene_key(settings), settings.model, channel, count)
    return remember(key, lambda: delays.pair_view(scene, channel, count))
