"""What goes on the projector: a test's link and QR code. Nothing here names a method."""

import html
from urllib.parse import urlsplit

import segno
import streamlit as st

from pages.listening import access, manage
from pages.ui.text import for_markdown
from ubss_core.listening.protocol import KINDS
from ubss_core.listening.store import Store, StoredTest
from ubss_core.studio.sharing import is_loopback

# Large enough to type from the back of a room; one click selects it.
LINK = (
    '<h3 style="font-size: clamp(1.1rem, 2.8vw, 2.4rem); overflow-wrap: anywhere; user-select: all">{}</h3>'
)


def show(store: Store, test: StoredTest) -> None:
    picture, words = st.columns([2, 3], gap="medium")
    visited = urlsplit(st.context.url or "")
    own, bound = f"{visited.scheme}://{visited.netloc}", access.binding()
    # An address that has brought the teacher here from another machine is known to work.
    origins = [] if is_loopback(visited.hostname) else [own]
    origins += [url for url in (bound.class_urls(access.scheme()) if bound else []) if url != own]
    with words:
        st.header(for_markdown(test.design.title), anchor=False)
        st.caption(f"{KINDS[test.design.kind]} · trials: {test.design.n_trials}, after one for training")
        origin = st.selectbox("Network", origins) if len(origins) > 1 else [*origins, own][0]
        link = f"{origin}/t/{test.code}"
        st.html(LINK.format(html.escape(link)))
        if not test.open:
            st.warning("This test is closed and takes no more answers.")
        elif not origins:
            st.info(
                "This link works only on this computer. For a class, start `ubss app --share` on a network."
            )
        st.link_button("Take the test here", f"/t/{test.code}", type="primary", icon=":material/headphones:")
        st.fragment(run_every=manage.REFRESH_SECONDS)(manage.counts)(store, test.code)
        for note in test.design.notes:
            st.caption(note)
    picture.image(segno.make_qr(link).png_data_uri(scale=16, border=3), width="stretch")


def ask_for_code() -> None:
    """For a visitor without the teacher's key. No test is listed: its audio may be somebody's own."""
    st.markdown("To take a test, scan its QR code, or type the code at the end of its link.")
    code = st.text_input("Test code", max_chars=8, width=240).strip().lower()
    st.link_button("Open the test", f"/t/{code}", type="primary", disabled=not code.isalnum())
    st.info(
        "This app can be reached from other machines, so creating tests and seeing results are locked. "
        + access.NEEDS_KEY,
        icon=":material/lock:",
    )
