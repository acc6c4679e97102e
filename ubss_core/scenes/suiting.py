"""Which methods suit a scene, and the changes that keep a separator and its estimator in step."""

from contextlib import suppress
from typing import Any

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.methods import MIXING_METHODS, SEPARATORS, look_up
from ubss_core.pipeline import estimate_mixing
from ubss_core.pipeline.request import aligned, checked, measured
from ubss_core.scenes.settings import BEST_FOR_MODEL, Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned

Changes = dict[str, Any]

A_CHANNEL_EACH = ("fastica", "auxiva", "ilrma")  # they find at most one source for each channel
STEREO_ONLY = ("duet", "duet-histogram")
# These take no spatial model, but each is made for one kind of mixture.
MADE_FOR = {"fastica": Panned.kind, "duet": Delayed.kind, "auxiva": Delayed.kind, "ilrma": Delayed.kind}


def suitable_methods(settings: Settings, uploads: Uploads = NO_UPLOADS) -> list[str]:
    """The separators that suit the scene and its spatial model. `settings.changed(method=...)` takes each."""
    names = []
    for name, method in SEPARATORS.items():
        refusal = method.refusal(settings.model_for(name), settings.domain, has_truth=not settings.recording)
        if (
            not refusal
            and MADE_FOR.get(name, settings.model) == settings.model
            and _has_its_channels(name, settings, uploads)
        ):
            names.append(name)
    return names


def suitable_estimators(settings: Settings, uploads: Uploads = NO_UPLOADS) -> list[str]:
    """The estimators of the spatial model that the settings use."""
    return [
        name
        for name, estimator in MIXING_METHODS.items()
        if settings.model in estimator.models and _has_its_channels(name, settings, uploads)
    ]


def compared_runs(settings: Settings, uploads: Uploads = NO_UPLOADS) -> dict[str, Settings]:
    """The settings of each compared method that suits the scene, in the table's order.

    A user's own methods are compared too, until the visitor has chosen others than the usual ones.
    """
    runs, is_usual = {}, settings.compared == BEST_FOR_MODEL[settings.model]["compared"]
    for name in suitable_methods(settings, uploads):
        if name in settings.compared or (is_usual and SEPARATORS[name].function):
            method, changes = SEPARATORS[name], {}
            if settings.own_matrices:  # an oracle's own matrix is the true one
                is_of_the_model = settings.model in MIXING_METHODS[method.own_mixing].models
                own = method.own_mixing if is_of_the_model else settings.mixing_method
                changes = {"mixing_method": own, "true_matrix": method.oracle}
            runs[name] = settings.changed(method=name, **changes)
    return runs


def with_model(model: str) -> Changes:
    """The best methods for "panned" or "delayed", whether or not that is how the scene was mixed."""
    return BEST_FOR_MODEL[model] | {"domain": "stft", "per_band": False}


def under_delays(settings: Settings) -> Settings:
    """For a view that only microphones have. Methods that already use delays are kept."""
    return settings if settings.model == Delayed.kind else settings.changed(**with_model(Delayed.kind))


def with_method(settings: Settings, name: str) -> Changes:
    """This separator, with another estimator if the present one gives a model that it can't take."""
    method = look_up(SEPARATORS, name)
    takes_it = settings.model_for(name) in (None, *method.models)
    return {"method": name} | ({} if takes_it else {"mixing_method": method.own_mixing})


def model_of(mixtures: Array, sample_rate: int) -> str:
    """The spatial model that `separate` would choose for a recording (m, n)."""
    request = checked(mixtures, sample_rate, None, "stft", PAPER_WINDOW_MS, 0.5, "hann", 0)
    request = aligned(measured(request), may_be_panned=True)
    if request.from_microphones:
        return Delayed.kind
    with suppress(InputError):  # too little sound to tell; the pages will say so
        # A wide song can pass for a pan-pot mix until its matrix is tried.
        if isinstance(
            estimate_mixing(fitting_excerpt(request.recording.mixtures), sample_rate).mixing, Delayed
        ):
            return Delayed.kind
    return Panned.kind


def _has_its_channels(name: str, settings: Settings, uploads: Uploads) -> bool:
    """What isn't known of a recording, such as its count, rules nothing out."""
    n_channels, n_sources = settings.n_channels, settings.count
    if settings.recording and settings.recording in uploads:
        n_channels = len(uploads[settings.recording].samples)
    if n_channels is None:
        return True
    if name in A_CHANNEL_EACH:
        return (n_sources or 1) <= n_channels
    return name not in STEREO_ONLY or n_channels == 2
