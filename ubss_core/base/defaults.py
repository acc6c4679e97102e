"""The 2009 method's defaults. Links leave defaults out, so these are part of the stored format."""

PAPER_RATE = 16_000
PAPER_WINDOW_MS = 32.0
EPSILON = 0.01  # of the single-source test: on clean speech it passes a few hundred points a source
LOUDEST = 0.2  # the share of TF points that is tested; the rest are nearly empty
EM_ITERATIONS = 12  # from the usual start, the scores have settled by then
