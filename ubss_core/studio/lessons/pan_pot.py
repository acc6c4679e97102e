"""Lessons on the 2009 method, in pan-pot mixes."""

import numpy as np

from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS
from ubss_core.studio.lessons.lesson import Lesson, scene


def _with_column(index: int, column: tuple[float, ...]) -> list[list[float]]:
    matrix = np.array(EQ_29)
    matrix[:, index] = column
    return matrix.tolist()


_ZERO_ENTRY = _with_column(1, (0.0, -0.7808, 0.6247))
_FLAT_SOURCES = {
    "sources": [f"synthetic/{kind}" for kind in ("uniform", "sine", "super_gaussian", "sparse")],
    "domain": "time",
    "true_matrix": True,
    "seconds": 2,
}
_BAD_START = {"beta_init": (-0.5,) * 4, "variance_init": (100, 0.01, 1, 1)}

LESSONS = {
    "epsilon": Lesson(
        "ε too small, ε too large",
        "A smaller ε picks purer points. So why not make it tiny?",
        "detect",
        1,
        {
            "ε = 0.03": scene(sources=SETS["sounds"], epsilon=0.03),
            "ε = 0.001": scene(sources=SETS["sounds"], epsilon=0.001),
            "ε = 1": scene(sources=SETS["sounds"], epsilon=1),
        },
        "Count the lines that still have dots at ε = 0.001. At ε = 1, find the grey dots between the lines.",
        "At ε = 0.001 the car is lost among the other sounds. At ε = 1 the harm is much smaller.",
        "Every source needs some points of its own. At ε = 0.001 only a few dozen pass, a source gets none, "
        "and its column is a guess. At ε = 1 nearly everything passes, most points hold several sources, and "
        "they pull the columns a few degrees off. A missing column costs far more than a tilted one.",
    ),
    "zero-entry": Lesson(
        "A zero in the first row",
        "One voice doesn't reach the first microphone. Why does that break the paper's estimator?",
        "detect",
        1,
        {
            "ssd": scene(matrix=_ZERO_ENTRY),
            "ssd-ratio": scene(matrix=_ZERO_ENTRY, mixing_method="ssd-ratio"),
        },
        "Under ssd-ratio the orange line has no dots, and no ring at its ends.",
        "The Italian voice is buried under ssd-ratio, and clear under ssd.",
        "As printed, the test divides by the first channel. Where this voice sounds alone, that channel "
        "holds only traces of the others, so the ratios are huge and complex, and its purest points fail. "
        "Dividing by each point's strongest channel, as ssd does, mends it.",
    ),
    "parallel": Lesson(
        "Nearly parallel columns",
        "Two voices come from directions 3° apart. Which stage fails: finding them, or separating them?",
        "separate",
        0,
        {"Far apart": scene(), "3° apart": scene(matrix=_with_column(1, (0.692, 0.348, -0.633)))},
        "Compare the four scores. Then open Detect: are there still four lines?",
        "The first two voices leak into each other, while the other two come out almost perfectly.",
        "Separating fails. The matrix is still found to a fraction of a degree, but raising one voice and "
        "lowering the other hardly changes the channels. The nullspace now points along that trade, so the "
        "two voices take all the error and the others are spared.",
    ),
    "sub-gaussian": Lesson(
        "Sub-Gaussian sources under l1",
        "l1 is told the true matrix, and still does worse than a fixed blend of the channels. Why?",
        "separate",
        1,
        {
            "ggd-mmse": scene(**_FLAT_SOURCES),
            "l1": scene(**_FLAT_SOURCES, method="l1"),
            "pinv": scene(**_FLAT_SOURCES, method="pinv"),
        },
        "The sine's true kurtosis is −1.5. See what l1 makes of it in the table of scores.",
        "The sine is a tone with some hiss under ggd-mmse, and mostly hiss under l1. Start at a low volume.",
        "The least l1 norm sets one of the four sources to exactly zero at every sample. That suits sparse "
        "sources, but a sine or uniform noise is seldom near zero, so l1 punches holes in them. ggd-mmse "
        "learns a negative β for these two, and so expects them to be flat.",
    ),
    "bad-start": Lesson(
        "A bad start for EM",
        "EM is told that speech is flat, and that one voice is 40 dB below another. Can it recover?",
        "learn",
        1,
        {
            "Usual start": scene(),
            "Bad start, 1 step": scene(**_BAD_START, n_iter=1),
            "Bad start, 20 steps": scene(**_BAD_START, n_iter=20),
        },
        "Follow the four σ² curves. How many steps pass before they meet their dotted lines?",
        "After one step the voices are still mixed. After twenty they match the usual start.",
        "Yes, but slowly at first. A source believed to be faint is given little of the mixtures, which "
        "seems to confirm the belief. The three channels still rule out most wrong models, so its variance "
        "creeps up, and the fit ends where the usual start does.",
    ),
    "noise": Lesson(
        "Noise",
        "Noise is added 10 dB below the mixtures. Will a better matrix bring the clean sound back?",
        "detect",
        0,
        {
            "No noise": scene(),
            "10 dB SNR": scene(snr_db=10),
            "10 dB SNR, ε = 0.1": scene(snr_db=10, epsilon=0.1),
        },
        "At ε = 0.01 only a few dozen points pass. Raise ε and watch the lines come back, thicker.",
        "Both noisy versions hiss about equally, although the second has a much better matrix.",
        "No. Noise has an imaginary part too, so ε must grow with it, and then the matrix is good again. "
        "But ggd-mmse makes its sources add up to the channels exactly, noise included, so all of the noise "
        "is shared out among them.",
    ),
    "window": Lesson(
        "Window length",
        "The matrix is known and the method is fixed. How much can the window alone change?",
        "separate",
        1,
        {
            "64 ms": scene(true_matrix=True, window_ms=64),
            "4 ms": scene(true_matrix=True, window_ms=4),
            "512 ms": scene(true_matrix=True, window_ms=512),
        },
        "Move the window slider from end to end, and find where the SIR peaks.",
        "At 4 ms the other voices buzz through. At 512 ms they smear across the pauses like an echo.",
        "By several decibels, either way. The method needs few sources at each TF point. A short window "
        "can't resolve harmonics, so voices overlap in frequency. A long one spans several syllables, so "
        "they overlap in time. Speech is sparsest near 64 ms, twice the paper's window.",
    ),
    "music": Lesson(
        "Dense music",
        "Four whole bands play at once. What does a test for lone sources find?",
        "detect",
        2,
        {
            "Speech": scene(),
            "Music": scene(sources=SETS["music"]),
            "Music, local-pca": scene(sources=SETS["music"], mixing_method="local-pca"),
        },
        "About a tenth as many points pass as for speech. Which line has almost no dots?",
        "The jazz keeps traces of the other pieces, whichever estimator found the matrix.",
        "Very little: the jazz almost never sounds alone, so ssd's column for it rests on chance, and it "
        "warns you. local-pca also fits the covariances of overlapping sources, and finds that column. The "
        "sound stays worse than for speech, since the overlap that starves the test also hinders separation.",
    ),
}
