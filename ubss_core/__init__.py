"""Underdetermined blind source separation. Arrays are (channels or sources, samples)."""

import lazy_loader

# The public names, listed in __init__.pyi, load on first use so that `ubss --help` answers at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
