"""What goes on the projector: a test's link and QR code. Nothing here names a method."""

import html
from urllib.parse import urlsplit

import segno
import streamlit as st

from pages.listening import access, manage
from pages.ui.text import for_markdown
from ubss_core.base.paths import ASSETS
from ubss_core.listening.protocol import KINDS
from ubss_core.listening.store import Store, StoredTest
from ubss_core.studio.sharing import is_loopback

# Large enough to type from the back of a room; one click selects it.
LINK = (
    '<h3 style="font-size: clamp(1.1rem, 2.8vw, 2.4rem); overflow-wrap: anywhere; user-select: all">{}</h3>'
)


def show(store: Store, test: StoredTest) -> None:
    picture, words = st.columns([2, 3], gap="medium")
    with words:
        st.header(for_markdown(test.design.title), anchor=False)
        st.caption(f"{KINDS[test.design.kind]} · trials: {test.design.n_trials}, after one for training")
        link = f"{_address()}/t/{test.code}"
        st.html(LINK.format(html.escape(link)))
        if not test.open:
            st.warning("This test is closed and takes no more answers.")
        elif is_loopback(access.hostname(link.partition("://")[2])):
            proxied = access.proxy_hosts()
            remedy = "type the proxy's address above" if proxied else "start `ubss app --share` on a network"
            st.info(f"This link works only on this computer. For a class, {remedy}.")
        st.link_button("Take the test here", f"/t/{test.code}", type="primary", icon=":material/headphones:")
        st.fragment(run_every=manage.REFRESH_SECONDS)(manage.counts)(store, test)
        for note in test.design.notes:
            st.caption(note)
    picture.image(segno.make_qr(link).png_data_uri(scale=16, border=3), width="stretch")


def _address() -> str:
    """Where listeners reach the app, with a way to change it if there is a doubt."""
    visited = urlsplit(st.context.url or "")
    own, bound, proxies = f"{visited.scheme}://{visited.netloc}", access.binding(), access.proxy_hosts()
    # An address that has brought the teacher here from another machine is known to work.
    known = [] if is_loopback(visited.hostname) else [own]
    known += [f"https://{host}" for host in proxies if "*" not in host]
    known += [url for url in (bound.class_urls(access.scheme()) if bound else []) if url != own]
    likeliest = known[0] if known else own
    if proxies:  # only its owner knows a proxy's scheme and port
        typed = st.text_input("Public address", likeliest, key="listening-address", persist_state="session")
        return typed.strip().rstrip("/") or likeliest
    return st.selectbox("Network", known) if len(known) > 1 else likeliest


def ask_for_code() -> None:
    """For a visitor without the teacher's key. No test is listed: its audio may be somebody's own."""
    st.markdown("To take a test, scan its QR code, or type the code at the end of its link.")
    st.html(ASSETS / "listening" / "code_form.html")
    st.info(
        "This app can be reached from other machines, so creating tests and seeing results are locked. "
        + access.NEEDS_KEY,
        icon=":material/lock:",
    )
