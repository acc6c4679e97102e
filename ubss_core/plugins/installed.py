"""Methods that installed packages offer."""

import warnings
from functools import cache

ENTRY_POINT_GROUP = "ubss.plugins"


@cache
def load_installed() -> None:
    """Import each entry point's module, whose decorators then name its methods."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:  # one broken package must not take ubss with it
            warnings.warn(
                f"The plug-in {entry.name} ({entry.value}) is left out: {type(error).__name__}: {error}. "
                "Mend or uninstall its package.",
                stacklevel=2,
            )
