"""The kinds of spatial model."""

from typing import Any

from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.full_rank import FullRank
from ubss_core.spatial.panned import Panned, as_matrix

RoomModel = Delayed | FullRank  # these have a matrix for each frequency
SpatialModel = Panned | RoomModel


def as_spatial(mixing: Any, n_channels: int, n_sources: int | None) -> SpatialModel:
    """A checked model, from a model or from a pan-pot mix's matrix."""
    if not isinstance(mixing, RoomModel):
        return Panned(
            as_matrix(mixing.matrix if isinstance(mixing, Panned) else mixing, n_channels, n_sources)
        )
    rows, columns = mixing.shape
    limits.check_source_count(columns)
    if (rows, columns) != (n_channels, n_sources or columns):
        raise InputError(
            f"The spatial model is for {rows} channels and {columns} sources, but there are {n_channels} and "
            f"{n_sources or columns}. Give this recording's own model, or none.",
            "mixing",
        )
    return mixing
