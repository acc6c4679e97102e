"""Home: hear the whole method work, then follow its three stages."""

import streamlit as st

from pages.sections.sketches import SKETCHES
from pages.ui import frame
from pages.ui.player import player
from pages.ui.tracks import channel_tracks, source_tracks
from ubss_core.scenes.arguments import run_key

STAGES = {
    "detect": (
        "1 · Detect",
        "A source sounding alone draws a line. The lines are the mixing matrix's columns.",
    ),
    "learn": ("2 · Learn", "EM finds how peaked and how loud each source is, from the mixtures alone."),
    "separate": ("3 · Separate", "Many sets of sources explain the mixtures. Average them by likelihood."),
}

settings = frame.header("More sounds than microphones")
outcome = frame.outcome(settings)
scene, sources = outcome.scene, outcome.separation.sources
blind = "told neither the sources nor how they were mixed" if outcome.estimate else "told the mixing matrix"
st.markdown(
    f"**{len(sources)} sounds** pulled out of **{len(scene.mixtures)} channels** by `{settings.method}`, "
    f"which was {blind}. Play a channel, then a source."
)
frame.warn(outcome.warnings)
heading = "What comes out" + (", and how far it stands above its error" if outcome.scores else "")
tracks = [*channel_tracks(scene, "What goes in"), *source_tracks(outcome, group=heading)]
player(tracks, scene.sample_rate, "home", identity=run_key(settings), spectrograms=False)

st.header("Three stages do it", anchor=False)
for column, (page, (title, summary)) in zip(st.columns(3, border=True), STAGES.items(), strict=True):
    column.page_link(
        f"pages/{page}.py", label=f"**{title}**", icon=":material/arrow_forward:", icon_position="right"
    )
    column.image(SKETCHES[page], width="stretch")
    column.markdown(summary)

with st.container(horizontal=True):
    st.page_link("pages/mix.py", label="Mix other sounds, or your own", icon=":material/tune:")
    st.page_link("pages/compare.py", label="Hear newer methods do better", icon=":material/leaderboard:")
    st.page_link("pages/lessons.py", label="Break it, and learn why", icon=":material/school:")
st.caption(
    "The three stages are those of S. Kim and C. D. Yoo, “Underdetermined Blind Source Separation Based on "
    "Subspace Representation”, IEEE Transactions on Signal Processing 57(7), 2009."
)
