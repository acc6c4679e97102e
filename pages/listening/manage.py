"""Choosing a view and a test, counting its answers, closing it and deleting it."""

import streamlit as st

from pages.ui.text import for_markdown
from ubss_core.base.errors import InputError
from ubss_core.listening.protocol import Response, finishers
from ubss_core.listening.store import NotFound, Store, StoredTest, Unavailable

CREATE, INVITE, RESULTS = "Create", "Invite", "Results"
REFRESH_SECONDS = 3


def choose(store: Store) -> tuple[str | None, StoredTest | None]:
    """The view, and the test that it is about, unless it is for creating one."""
    tests = {test.code: test for test in store.tests()}
    st.session_state.setdefault("listening-view", CREATE)
    if created := st.session_state.pop("listening-created", None):
        st.session_state.update({"listening-view": INVITE, "listening-code": created})
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "View",
            [CREATE, INVITE, RESULTS],
            required=True,
            key="listening-view",
            label_visibility="collapsed",
            persist_state="session",
        )
        if tests and view != CREATE:
            code = st.selectbox(
                "Test",
                list(tests),
                format_func=lambda code: f"{tests[code].design.title} · {code}",
                key="listening-code",
                label_visibility="collapsed",
                persist_state="session",
                width=460,
            )
            test = tests[code]
            label = "Close the test" if test.open else "Reopen the test"
            if st.button(label, icon=":material/lock:" if test.open else ":material/lock_open:"):
                store.set_open(code, not test.open)
                st.rerun()
            if st.button("Delete…", icon=":material/delete:"):
                _confirm_deletion(store, test)
            return view, test
    if view != CREATE:
        st.info("There is no test yet, and so there are no responses. Create one below.")
    return CREATE, None


def show_created(code: str) -> None:
    st.session_state["listening-created"] = code
    st.rerun()


def complain(error: InputError) -> None:
    st.error(for_markdown(str(error)))


def counts(store: Store, code: str) -> tuple[StoredTest, list[Response]]:
    """Show how far the listeners are, and return the test and its answers as they stand now."""
    try:
        test, responses = store.test(code), store.responses(code)
    except NotFound:  # deleted in another tab
        st.rerun()
    except Unavailable as error:
        complain(error)
        st.stop()
    with st.container(horizontal=True):
        st.metric("Joined", test.n_joined)
        st.metric("Finished", len(finishers(test.design, responses)))
        st.metric("Trials answered", len(responses))
    return test, responses


@st.dialog("Delete this test?")
def _confirm_deletion(store: Store, test: StoredTest) -> None:
    st.markdown(
        f"“{for_markdown(test.design.title)}” will be deleted for good, with its audio and its "
        f"{len(store.responses(test.code))} answered trials. If you need them, export them first."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            store.delete(test.code)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
