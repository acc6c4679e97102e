"""The test that one click tries out. It is made on the spot, and starts with no ratings."""

from ubss_core.listening.stimuli import build_test
from ubss_core.listening.store import Store
from ubss_core.scenes.settings import Settings
from ubss_core.studio.excerpts import from_scene

METHODS = ("wiener-net", "ggd-mmse", "l1", "mask")


def ready_made_test(store: Store) -> str:
    """The code of the open ready-made test, which is created if there is none."""
    for test in store.tests():
        if test.design.ready_made and test.open:
            return test.code
    materials = from_scene("Speech", Settings(), range(4), METHODS)
    design, stimuli = build_test("Four voices from three channels", "quality", materials)
    return store.create(design.model_copy(update={"ready_made": True}), stimuli)
