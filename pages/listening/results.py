"""A test's results, which follow the answers as they come in."""

from collections.abc import Sequence

import streamlit as st

from pages.listening import manage
from pages.ui.plot import plot
from pages.ui.text import for_markdown
from pages.ui.widgets import mirror
from ubss_core.listening import analysis, figures, tables
from ubss_core.listening.export import ratings_csv
from ubss_core.listening.figures import label
from ubss_core.listening.protocol import KINDS, REFERENCE, Design, Excerpt, Response
from ubss_core.listening.screening import counted, exclusions
from ubss_core.listening.store import Store, StoredTest
from ubss_core.studio.cache import remember

ALL = "All excerpts"


@st.fragment(run_every=manage.REFRESH_SECONDS)
def show(store: Store, shown: StoredTest) -> None:
    code = shown.code
    with st.container(horizontal=True, vertical_alignment="bottom"):
        test, responses = manage.counts(store, shown)
        _leave_out(store, code)
        st.download_button(
            "Export CSV",
            # Not a callable: each refresh would revoke it, and a click just then would fail.
            remember(("ratings", _answers_key(test, responses)), lambda: ratings_csv(test, responses)),
            f"ratings-{code}.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
            disabled=not responses,
            help="With webMUSHRA's columns, before post-screening and without those you left out.",
        )
    if not responses:
        st.info("No responses yet. They appear here as listeners submit their trials.")
    elif test.design.kind == "abx":
        _abx(test, responses)
    else:
        _mushra(test, responses)
    _comments(test.design, responses)
    _describe(test)


def _leave_out(store: Store, code: str) -> None:
    roster = store.roster(code)
    stored = [pseudonym for pseudonym, left_out in roster.items() if left_out]

    def save(chosen: list[str]) -> None:
        # Only what changed here, as another tab may have left out others.
        store.set_left_out(code, set(chosen) - set(stored), True)
        store.set_left_out(code, set(stored) - set(chosen), False)
        stored[:] = chosen

    mirror(
        st.multiselect,
        f"left-out-{code}",
        "Leave out",
        list(stored),
        save,
        options=list(roster),
        placeholder="Nobody",
        help="Such as your own trial run. Their answers are kept, but not counted, shown or exported.",
        width=320,
    )


def _answers_key(test: StoredTest, responses: list[Response]) -> tuple[str, ...]:
    """A listener's answers are only ever added to, so who gave each one identifies them all."""
    return (test.code, *(response.listener for response in responses))


def _mushra(test: StoredTest, responses: list[Response]) -> None:
    design, excluded = test.design, exclusions(responses)
    n_listeners = len({response.listener for response in responses})
    with st.container(horizontal=True, vertical_alignment="center"):
        indices = [None, *range(len(design.excerpts))]
        excerpt = st.selectbox(
            "Excerpt",
            indices,
            format_func=lambda i: ALL if i is None else design.excerpts[i].name,
            label_visibility="collapsed",
            placeholder=ALL,
            width=320,
        )
        screen = st.toggle("Post-screening", True)
        st.caption(f"{len(excluded)} of {n_listeners} listeners fail it; the reasons are below.")
    kept, wanted = counted(design, responses, excerpt, excluded if screen else ()), design.complete_excerpts
    with st.container():
        if excerpt is None and len(wanted) < len(design.excerpts):
            st.info(
                f"Only {len(wanted)} of the {len(design.excerpts)} excerpts have every system, and only "
                "those count here. Choose an excerpt to see its own ratings."
            )
        if kept:
            key = ("mushra", excerpt, _answers_key(test, kept))
            _statistics(remember(key, lambda: analysis.analyse_mushra(design, kept)))
        else:
            st.info("No rating is left to show. Turn post-screening off, or choose another excerpt.")
    st.subheader("Post-screening", anchor=False)
    st.caption(
        "A listener is excluded for rating the hidden reference under 90, or the 7 kHz anchor over 90, on "
        "more than 15 % of their items. The anchor is ignored where more than 25 % of listeners rate it so."
    )
    _table(tables.excluded(excluded), "Nobody is excluded.")


def _statistics(results: analysis.MushraResults) -> None:
    left, right = st.columns([3, 2])
    height = max(340, 100 + 34 * len(results.conditions))
    with left:
        plot(figures.boxes(results), "listening-boxes", height=height)
        st.caption("A dot is one listener's mean. A box spans the quartiles, with a line at the median.")
    with right:
        plot(figures.against_sdr(results), "listening-sdr", height=height)
        rho = results.rank_correlation
        st.caption(
            "A dot is one system on one excerpt." + ("" if rho is None else f" Spearman's ρ = {rho:.2f}.")
        )
    st.subheader("Medians", anchor=False)
    _table(tables.medians(results))
    st.subheader("Which differences are real?", anchor=False)
    st.caption(
        "Two-sided paired permutation tests over listeners, with Holm's correction for the rows below."
    )
    _table(tables.differences(results), "Paired tests need two or more listeners.")


def _abx(test: StoredTest, responses: list[Response]) -> None:
    design = test.design
    together, alone = remember(
        ("abx", _answers_key(test, responses)), lambda: analysis.analyse_abx(design, responses)
    )
    if not together:
        st.info("Nobody has finished yet. A listener counts once all their trials are answered.")
        return

    picture = figures.shares_correct(together, [tables.pair_name(design, score) for score in together])
    plot(picture, "listening-abx", height=120 + 50 * len(together))
    st.subheader("Can anyone hear a difference?", anchor=False)
    st.caption(
        "Exact one-sided binomial tests against guessing, over the listeners who finished, with Holm's "
        "correction for the number of pairs. “Not significant” doesn't show that two sounds are alike."
    )
    _table(tables.abx(design, together))
    with st.expander("Each listener"):
        st.caption("Each listener is a test of their own, which up to 1 in 20 who only guess will pass.")
        _table(tables.abx(design, alone))


def _comments(design: Design, responses: list[Response]) -> None:
    rows: list[dict[str, object]] = [
        {
            "Listener": r.pseudonym,
            "Excerpt": design.excerpts[r.trial.excerpt].name,
            "Comment": r.answer.comment,
        }
        for r in responses
        if r.answer.comment.strip()
    ]
    if rows:
        with st.expander("Comments"):
            _table(rows)


def _describe(test: StoredTest) -> None:
    design = test.design
    with st.expander("What this test contains"):
        st.markdown(
            f"{KINDS[design.kind]} · created {test.created[:16]} UTC · every stimulus at "
            f"{design.loudness:.1f} LUFS"
        )
        _table(
            [
                {
                    "Excerpt": excerpt.name,
                    "Length": f"{excerpt.n_samples / excerpt.sample_rate:.1f} s at {excerpt.sample_rate} Hz",
                    "Compared": ", ".join(
                        _entry(excerpt, name) for name in excerpt.stimuli if name != REFERENCE
                    ),
                }
                for excerpt in design.excerpts
            ]
        )
    for note in design.notes:
        st.caption(note)


def _entry(excerpt: Excerpt, stimulus: str) -> str:
    """Its name, and how it was moved to be in step with the reference."""
    delay = excerpt.delays.get(stimulus, 0)
    if delay is None:
        return f"{stimulus} (too unlike the reference to align)"
    if delay:
        return f"{stimulus} (was {1000 * abs(delay):.1f} ms {'late' if delay > 0 else 'early'})"
    return label(stimulus)


def _table(rows: Sequence[dict[str, object]], otherwise: str = "") -> None:
    """Streamlit reads a table's cells as Markdown, so each is escaped."""
    if rows:
        escaped = [{name: for_markdown(" ".join(str(v).split())) for name, v in row.items()} for row in rows]
        st.table(escaped, border="horizontal", hide_index=True)
    else:
        st.markdown(otherwise)
