"""The stages in order: mixtures -> spatial model -> source model -> images."""

from ubss_core.pipeline.estimating import estimate_mixing
from ubss_core.pipeline.separating import separate

__all__ = ["estimate_mixing", "separate"]
