"""Detect: find out from the channels alone how each source reaches them."""

from pages.sections import detect_delays, detect_lines
from pages.ui import frame, state
from ubss_core.spatial.panned import Panned

if state.settings().kind != "room" and state.settings().model == Panned.kind:
    detect_lines.show(frame.header("A source sounding alone draws a line"))
else:
    detect_delays.show(frame.header("Between spaced microphones, the lines vanish"))
