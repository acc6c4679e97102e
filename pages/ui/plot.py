"""Plotly figures that update in place, so that a camera or a zoom stays where the user left it."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from pages.ui.component import mount
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.figures import Figure


def plot(
    figure: Figure,
    key: str,
    *,
    height: int = 340,
    camera: str | None = None,
    legend_beside: bool = False,
    on_pick: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    """Draw a figure in the page's theme.

    Zoom and camera are kept until `layout.uirevision` changes. Keep the plot at the same place among the
    page's elements, or Streamlit remounts it. `on_pick` gets a clicked point's x, y, curve and customdata.
    3-D plots that name the same `camera` turn together, and keep it across page switches.
    `legend_beside` is for a plot whose foot lies below the first screen.
    """
    data = {
        "figure": as_json(figure),
        "key": key,
        "height": height,
        "picks": bool(on_pick),
        "camera": camera,
        "legendBeside": legend_beside,
        "colours": COLOURS,
    }

    def picked() -> None:
        if on_pick and (point := st.session_state[key].get("pick")):
            on_pick(point)

    mount("plot", data=data, key=key, height=height, on_pick_change=picked)


def play_button(key: str, label: str, trace: dict[str, Any], titles: Sequence[str]) -> None:
    """A button that animates the first trace of the plot `key`, in the browser, with a frame for each title.

    `trace` has an array (N,) for each attribute, such as "x" or "marker.color", and two more: "first" and
    "last", the frames between which each point is drawn.
    """
    data = {"key": key, "label": label, "titles": list(titles), "trace": as_json(trace)}
    mount("play", data=data, key=f"{key}-play", width="content")


def as_json(spec: Figure) -> str:
    return json.dumps(spec, default=_encode)


def _encode(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "fiu" or not value.size:
        return value.tolist()
    kind = "u1" if value.dtype == np.uint8 else "f4"
    packed = b64encode(value.astype(f"<{kind}").tobytes()).decode()
    return {"dtype": kind, "bdata": packed, "shape": ",".join(map(str, value.shape))}
