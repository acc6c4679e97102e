"""Figures, shared by the app, notebooks and reports. The public ones are those of `gallery`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
