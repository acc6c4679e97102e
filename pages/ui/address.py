"""Keeps the visit in the address bar, from which a reload, a link or a restarted server gets it back."""

import streamlit as st

from pages.ui import belongings, state
from pages.ui.component import mount
from ubss_core.scenes import links
from ubss_core.studio.shelf import RENEWAL_SECONDS
from ubss_core.studio.visit import is_ours


def keep_up() -> None:
    with st.container(key="unseen-address"):
        mount("history", key="history")
        _heartbeat()
    is_first_run = "address-read" not in st.session_state
    st.session_state["address-read"] = True
    if is_first_run and st.query_params:
        return  # the visit was just read from it, and a new spelling would cost a press of Back
    wanted = state.visit().to_query(state.page())
    for name in [name for name in st.query_params if is_ours(name) and name not in wanted]:
        del st.query_params[name]
    if changed := {name: texts for name, texts in wanted.items() if st.query_params.get_all(name) != texts}:
        st.query_params.update(changed)


def link() -> str:
    """The link to this page as it is."""
    return links.with_query(st.context.url or "", state.visit().to_query(state.page()))


# A page with a timed fragment also reruns as soon as it reconnects. That hands its address to a server that
# has forgotten it, before a click on another page can clear the address.
@st.fragment(run_every=RENEWAL_SECONDS)
def _heartbeat() -> None:
    belongings.renew(state.visit().upload_keys)
