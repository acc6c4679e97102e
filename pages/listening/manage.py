"""Choosing a view and a test, counting its answers, closing it and deleting it."""

from threading import Lock

import streamlit as st

from pages.ui.text import for_markdown
from ubss_core.base.errors import InputError
from ubss_core.listening.protocol import Design, Response, finishers
from ubss_core.listening.store import NotFound, Stimuli, Store, StoredTest, Unavailable

CREATE, INVITE, RESULTS = "Create", "Invite", "Results"
VIEW, TEST = "view-listening", "view-test"  # the widgets' keys, and their names in the address
REFRESH_SECONDS = 3

_creating = Lock()


def choose(store: Store) -> tuple[str, StoredTest | None]:
    """The view, and the test that it is about, if any. The address holds both, so a reload keeps them.

    Only the teacher changes the test: a projector must never drift to another one's QR code.
    """
    tests = {test.code: test for test in store.tests()}
    if (codes := created()) and codes[-1] != st.session_state.get("listening-invited"):
        st.session_state.update({VIEW: INVITE, TEST: codes[-1], "listening-invited": codes[-1]})
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        view = st.segmented_control(
            "View",
            [CREATE, INVITE, RESULTS],
            default=CREATE,
            required=True,
            key=VIEW,
            label_visibility="collapsed",
            bind="query-params",
        )
        came_from_create = st.session_state.get("listening-last-view") == CREATE
        st.session_state["listening-last-view"] = view
        if view == CREATE:
            return view, None
        if TEST not in st.session_state and st.query_params.get(TEST) in tests:
            st.session_state[TEST] = st.query_params[TEST]
        if came_from_create and st.session_state.get(TEST) not in tests:
            st.session_state[TEST] = next(iter(tests), None)
        code = st.selectbox(
            "Test",
            list(tests),
            index=None,
            format_func=lambda code: f"{tests[code].design.title} · {code}",
            key=TEST,
            label_visibility="collapsed",
            placeholder="Choose a test",
            persist_state="session",
            width=420,
        )
        if code is not None:
            if st.query_params.get(TEST) != code:  # `bind` would miss a first value that was set here
                st.query_params[TEST] = code
            _actions(store, tests[code])
            return view, tests[code]
    if tests:
        st.info("No test is chosen; if one was here, it has been deleted. Choose one above.")
    else:
        st.info("There is no test, and so there are no responses. Make one under **Create**.")
    return view, None


def _actions(store: Store, test: StoredTest) -> None:
    # Two buttons that stay in their places: with one, a double click would undo itself.
    for label, icon, opens in [("Close the test", "lock", False), ("Reopen", "lock_open", True)]:
        if st.button(label, icon=f":material/{icon}:", disabled=test.open == opens):
            store.set_open(test.code, opens)
            st.rerun()
    if st.button("Delete…", icon=":material/delete:"):
        _confirm_deletion(store, test)


def created() -> list[str]:
    """The codes of the tests made in this visit."""
    return st.session_state.setdefault("listening-created", [])


def create(store: Store, n_before: int, design: Design, stimuli: Stimuli) -> None:
    """Store a test and go to its invitation. `n_before` is how many were `created` when it was asked for."""
    codes = created()
    with _creating:  # a double click starts two runs, which can both get this far
        if len(codes) == n_before:
            codes.append(store.create(design, stimuli))
    st.rerun()


def complain(error: InputError) -> None:
    st.error(for_markdown(str(error)))


def counts(store: Store, shown: StoredTest) -> tuple[StoredTest, list[Response]]:
    """Show how far the listeners are, and return the test and its answers as they stand now."""
    try:
        test, responses = store.test(shown.code), store.responses(shown.code)
    except NotFound:  # deleted in another tab
        st.rerun()
    except Unavailable as error:
        complain(error)
        st.stop()
    if test.open != shown.open:  # closed or reopened in another tab
        st.rerun()
    with st.container(horizontal=True):
        st.metric("Joined", test.n_joined)
        st.metric("Finished", len(finishers(test.design, responses)))
        st.metric("Trials answered", len(responses))
    return test, responses


@st.dialog("Delete this test?")
def _confirm_deletion(store: Store, test: StoredTest) -> None:
    st.markdown(
        f"“{for_markdown(test.design.title)}” will be deleted for good, with its audio and all its answers. "
        "If you need them, export them first."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            store.delete(test.code)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
