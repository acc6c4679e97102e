"""The router. Start it with `ubss app` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.listening.routes import MIDDLEWARE
from pages.listening.routes import ROUTES as LISTENING_ROUTES
from pages.ui import clicks
from pages.ui.belongings import OwnerCookie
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
ADDRESSES = {name: "" if name == "home" else name.replace("_", "-") for name in PAGES}
WITHOUT_SCENE = ("Geometry", "Lessons", "Papers", "Listening test")


def main() -> None:
    pages = [
        st.Page(
            APP_ROOT / "pages" / f"{name}.py",
            title=title,
            url_path=ADDRESSES[name] or None,
            default=name == "home",
        )
        for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    # Noted first: on a cold server the imports take seconds, and a click on another page clears the address.
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    link, linked_page = st.session_state.setdefault("link", (query, page.url_path))

    # The numerics load with the first visit, not before the server is up.
    from pages.sections import missing_audio, pinned
    from pages.ui import frame, state, warm_up
    from ubss_core.plugins.loading import refresh

    broken_plugins = refresh()
    state.start(page.url_path, link, linked_page)
    with frame.around(page):
        if broken_plugins:
            frame.warn(broken_plugins)
        if page.title in WITHOUT_SCENE:
            page.run()
        elif missing_audio.missing():
            missing_audio.show()
        else:
            page.run()
            pinned.show()
    warm_up.start()


clicks.lose_none()
# With a callable, a deep link on a cold server goes through main() instead of Streamlit's pages/ lookup.
app = st.App(
    main,
    routes=[*COMPONENT_ROUTES, *LISTENING_ROUTES],
    middleware=[*MIDDLEWARE, Middleware(OwnerCookie, pages=set(ADDRESSES.values()))],
)
