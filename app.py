"""The router. Start it with `ubss app` or `streamlit run app.py`."""

import streamlit as st

from pages.listening.routes import MIDDLEWARE
from pages.listening.routes import ROUTES as LISTENING_ROUTES
from pages.ui.routes import ROUTES as COMPONENT_ROUTES
from ubss_core.base.paths import APP_ROOT

PAGES = {
    "home": "Home",
    "mix": "Mix",
    "detect": "Detect",
    "learn": "Learn",
    "separate": "Separate",
    "compare": "Compare",
    "geometry": "Geometry",
    "lessons": "Lessons",
    "explore": "Explore",
    "papers": "Papers",
    "listening_test": "Listening test",
}
WITHOUT_SCENE = ("Geometry", "Papers", "Listening test")


def main() -> None:
    # The numerics load with the first visit, not before the server is up.
    from pages.sections import pinned
    from pages.ui import frame, warm_up

    pages = [
        st.Page(
            APP_ROOT / "pages" / f"{name}.py",
            title=title,
            url_path=name.replace("_", "-"),
            default=name == "home",
        )
        for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    frame.show(page, pinned.show if page.title not in WITHOUT_SCENE else lambda: None)
    warm_up.start()


# With a callable, a deep link on a cold server goes through main() instead of Streamlit's pages/ lookup.
app = st.App(main, routes=[*COMPONENT_ROUTES, *LISTENING_ROUTES], middleware=MIDDLEWARE)
