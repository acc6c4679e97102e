"""The type of an array. Its shape is stated wherever one is taken or returned."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
