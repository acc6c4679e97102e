"""Several separators on one scene."""

from ubss_core.methods import SEPARATORS
from ubss_core.scenes.settings import Settings
from ubss_core.spatial.panned import Panned


def offered_methods(settings: Settings) -> list[str]:
    """The separators that can run on this scene."""
    return [
        name
        for name, method in SEPARATORS.items()
        if not method.refusal(Panned.kind, settings.domain, has_truth=settings.recording is None)
    ]


def compared_runs(settings: Settings) -> dict[str, Settings]:
    """The settings of each compared method that can run, in the table's order."""
    runs = {}
    for name in offered_methods(settings):
        if name in settings.compared:
            method, changes = SEPARATORS[name], {}
            if settings.own_matrices:  # an oracle's own matrix is the true one
                changes = {"mixing_method": method.own_mixing, "true_matrix": method.oracle}
            runs[name] = settings.changed(method=name, **changes)
    return runs
