"""Which methods suit a scene, and the changes that keep a separator and its estimator in step."""

from contextlib import suppress

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.methods import MIXING_METHODS, ROOMS, SEPARATORS, Method, look_up
from ubss_core.mixing.cancellation import cancels
from ubss_core.pipeline import estimate_mixing
from ubss_core.pipeline.request import aligned, checked, measured
from ubss_core.scenes.settings import BEST_FOR_MODEL, Changes, Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned


def suitable_methods(settings: Settings, uploads: Uploads = NO_UPLOADS) -> list[str]:
    """The separators that suit the scene and its spatial model. `settings.changed(method=...)` takes each."""
    names = []
    for name, method in SEPARATORS.items():
        refusal = method.refusal(settings.model_for(name), settings.domain, has_truth=not settings.recording)
        is_made_for_it = settings.model in (method.models or ROOMS)  # also if it finds the mixing itself
        if not refusal and is_made_for_it and _has_its_channels(method, settings, uploads):
            names.append(name)
    return names


def suitable_estimators(settings: Settings, uploads: Uploads = NO_UPLOADS) -> list[str]:
    """The estimators of the spatial model that the settings use."""
    return [
        name
        for name, estimator in MIXING_METHODS.items()
        if settings.model in estimator.models and _has_its_channels(estimator, settings, uploads)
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
    excerpt = fitting_excerpt(request.recording.mixtures)
    with suppress(InputError):  # too little sound to tell; the pages will say so
        # A wide song can pass for a pan-pot mix until its matrix is tried.
        matrix = estimate_mixing(excerpt, sample_rate, inspect=False).mixing
        if request.fit and request.fit.fits and cancels(excerpt, sample_rate, matrix):
            return Delayed.kind
    return Panned.kind


def _has_its_channels(method: Method, settings: Settings, uploads: Uploads) -> bool:
    """What isn't known of a recording, such as its count, rules nothing out."""
    n_channels, n_sources = settings.n_channels, settings.count
    if settings.recording and settings.recording in uploads:
        n_channels = len(uploads[settings.recording].samples)
    if n_channels is None:
        return True
    if method.a_channel_each:
        return (n_sources or 1) <= n_channels
    return not method.stereo_only or n_channels == 2
