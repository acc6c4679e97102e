"""Home: hear the whole method work, then follow its three stages."""

import streamlit as st

from pages.sections.sketches import SKETCHES
from pages.ui import frame, state
from pages.ui.player import player
from pages.ui.tracks import channel_tracks, score_note, source_tracks
from ubss_core.scenes.arguments import run_key, uses_true_matrix
from ubss_core.spatial.panned import Panned
from ubss_core.studio.editing import FIRST_ROOM

STAGES = {
    "detect": (
        "1 · Detect",
        "A source sounding alone draws a line. The lines are the mixing matrix's columns.",
    ),
    "learn": ("2 · Learn", "EM finds how peaked and how loud each source is, from the mixtures alone."),
    "separate": ("3 · Separate", "Many sets of sources explain the mixtures. Average them by likelihood."),
}
IN_A_ROOM = {
    "detect": "Each source reaches the microphones with its own delay. Onsets vote for those delays.",
    "learn": "At each frequency, the sources form clusters. A small network then mends their masks.",
    "separate": "A Wiener filter shares out every point, so the voices add up to the recording.",
}


def open_the_room() -> None:
    state.load(FIRST_ROOM)
    state.look({"kind": (), "desk": ()})
    st.session_state["tour"] = True


settings = frame.header("More sounds than microphones")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    words = st.container(width="stretch")
    st.button(
        "Hear a room being separated",
        type="primary",
        icon=":material/play_arrow:",
        on_click=open_the_room,
    )
outcome = frame.outcome(settings)
scene, known = outcome.scene, "delays" if settings.room else "mixing matrix"
told = (
    f"told the {known}" if uses_true_matrix(settings) else "told neither the sources nor how they were mixed"
)
heard = (
    f"**{len(scene.mixtures)} microphones** in a room"
    if settings.room
    else f"**{len(scene.mixtures)} channels**"
)
words.markdown(
    f"**{len(outcome.names)} sounds** pulled out of {heard} by `{settings.method}`, which was {told}. "
    "Play a channel, then a source."
)
frame.warn(outcome.warnings)
heading = "What comes out"
if score_note(outcome, 0):
    heading += f", and how far it {'stands' if outcome.scores else 'is expected to stand'} above its error"
channels = channel_tracks(scene, "What goes in")
tracks = [*channels, *source_tracks(outcome, group=heading)]
tour = [0, *range(len(channels), len(tracks))] if st.session_state.get("tour") else []
player(tracks, scene.sample_rate, "home", identity=run_key(settings), spectrograms=False, tour=tour)
st.session_state["tour"] = False

st.header("Three stages do it", anchor=False)
for column, (page, (title, summary)) in zip(st.columns(3, border=True), STAGES.items(), strict=True):
    column.page_link(
        f"pages/{page}.py", label=f"**{title}**", icon=":material/arrow_forward:", icon_position="right"
    )
    column.image(SKETCHES[page], width="stretch")
    column.markdown(summary if settings.model == Panned.kind else IN_A_ROOM[page])

with st.container(horizontal=True):
    st.page_link(
        "pages/mix.py",
        label="Drag the voices around" if settings.room else "Mix other sounds, or your own",
        icon=":material/tune:",
    )
    st.page_link(
        "pages/compare.py",
        label="Hear newer methods do better" if settings.method == "ggd-mmse" else "Compare other methods",
        icon=":material/leaderboard:",
    )
    st.page_link("pages/lessons.py", label="Break it, and learn why", icon=":material/school:")
st.caption(
    "For a pan-pot mix, the stages are those of S. Kim and C. D. Yoo, “Underdetermined Blind Source "
    "Separation Based on Subspace Representation”, IEEE Transactions on Signal Processing 57(7), 2009."
)
