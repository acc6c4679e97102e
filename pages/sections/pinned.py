"""The pinned result beside the one on the page."""

import streamlit as st

from pages.ui import frame, state
from pages.ui.player import Track, player
from pages.ui.text import decibels, for_markdown
from pages.ui.tracks import chosen_source, estimate_tracks, source_tracks
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.runs import Outcome
from ubss_core.studio import editing
from ubss_core.studio.visit import Shown

ONLY_FOR_COMPARING = ("compared", "own_matrices")


def show() -> None:
    before, after = state.visit().pinned, state.shown()
    if before is None:
        return
    with st.container(border=True):
        st.header("Before and after", anchor="pinned")
        if editing.missing_audio(before.settings, state.uploads()):
            st.markdown("The pinned result was made from uploaded audio that isn't here.")
        elif _identity(before) == _identity(after):
            methods = ", ".join(f"`{name}`" for name in before.runs(state.uploads()))
            st.markdown(f"Pinned: {methods}. Change anything, on any page, to hear it beside the new result.")
            return
        else:
            st.markdown(_differences(before, after))
            _listen(before, after)
        st.button("Go back to before", on_click=state.load, args=(before.settings,), icon=":material/undo:")


def _identity(shown: Shown) -> tuple:
    return tuple(map(run_key, shown.runs(state.uploads()).values()))


def _listen(before: Shown, after: Shown) -> None:
    sides = {}
    for when, shown in (("Before", before), ("After", after)):
        outcomes, failures = frame.outcomes(shown.runs(state.uploads()))
        frame.warn(f"{when}, {name} could not run. {error}" for name, error in failures.items())
        if outcomes:
            sides[when] = outcomes
    if not sides:
        return
    firsts = [next(iter(outcomes.values())) for outcomes in sides.values()]
    rate = max(outcome.scene.sample_rate for outcome in firsts)
    index = chosen_source(min(len(outcome.names) for outcome in firsts))
    tracks: list[Track] = []
    for (when, outcomes), first in zip(sides.items(), firsts, strict=True):
        if before.comparison or after.comparison:  # every source by every method would be too many
            tracks += estimate_tracks(outcomes, index, rate, f"{when}: {first.names[index]}")
        else:
            tracks += source_tracks(first, rate, _heading(when, first))
    identity = (_identity(before), _identity(after), before.comparison, after.comparison, index)
    player(tracks, rate, "pinned", identity=identity)


def _heading(when: str, outcome: Outcome) -> str:
    heading = f"{when}: {outcome.separation.method}"
    return f"{heading}, {outcome.scene.measure} {decibels(outcome.scores.sir)}" if outcome.scores else heading


def _differences(before: Shown, after: Shown) -> str:
    changes = []
    if before.comparison or after.comparison:
        ignored: tuple[str, ...] = ("method", "compared")  # the sounds' labels say it better
        if list(before.runs(state.uploads())) != list(after.runs(state.uploads())):
            changes.append("the methods")
    else:
        ignored = ONLY_FOR_COMPARING
    for (name, old), (_, new) in zip(before.settings, after.settings, strict=True):
        if old == new or name in ignored:
            continue
        if isinstance(old or new, tuple) or name in ("recording", "room"):  # too long to print
            changes.append(f"`{name}`")
        else:
            changes.append(f"`{name}` from {for_markdown(str(old))} to **{for_markdown(str(new))}**")
    return "Changed: " + (", ".join(changes) or "whose matrix is used") + "."
