"""Several separators on one scene."""

from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.settings import BEST_FOR_MODEL, Settings
from ubss_core.scenes.suiting import suitable_methods
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads

offered_methods = suitable_methods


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
