"""A plot that is redrawn while a computation runs."""

import streamlit as st

from pages.ui.component import mount
from pages.ui.plot import Figure, as_json, plot


class LivePlot:
    """Streamlit lets a key be used once a run, so later figures reach the first through hidden messengers."""

    def __init__(self, key: str, height: int) -> None:
        self.key, self.height, self.drawn = key, height, 0
        self.area, self.messenger = st.container(), st.container(key=f"unseen-{key}").empty()

    def draw(self, figure: Figure) -> None:
        if self.drawn:
            with self.messenger:
                mount(
                    "redraw",
                    data={"key": self.key, "figure": as_json(figure)},
                    key=f"{self.key}-{self.drawn}",
                )
        else:
            with self.area:
                plot(figure, self.key, height=self.height)
        self.drawn += 1
