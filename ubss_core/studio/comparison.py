"""Several separators on one scene."""

from ubss_core.methods import SEPARATORS, taking_a_matrix
from ubss_core.scenes.settings import Settings


def offered_methods(settings: Settings) -> list[str]:
    """The separators that can run on this scene."""
    return taking_a_matrix(settings.domain, has_truth=settings.recording is None)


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
