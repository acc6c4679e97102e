from itertools import product
from math import ceil, comb, floor
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.listening.making import answer, rated
from ubss_core.listening.analysis import analyse_abx, analyse_mushra, holm, quartiles
from ubss_core.listening.guessing import needed_correct
from ubss_core.listening.protocol import Design, Excerpt, Response, Trial
from ubss_core.listening.screening import exclusions


def design(kind="quality", **more):
    excerpts = [
        Excerpt(name=name, sample_rate=16_000, n_samples=16_000, stimuli=("reference", "a", "b"), sdr=sdr)
        for name, sdr in [("one", {"a": 9, "b": 2}), ("two", {"a": 12, "b": 10})]
    ]
    return Design(title="T", kind=kind, excerpts=excerpts, loudness=-23, **more)


def listener(name, low_references=(), high_anchors=()):
    """Twenty items. Exactly 90 is on the right side of both rules."""
    return [
        rated(name, i, reference=90 - (i in low_references), anchor70=90 + (i in high_anchors))
        for i in range(20)
    ]


def test_screening_excludes_above_15_percent_and_not_at_it():
    responses = [
        *listener("3 references", low_references=range(3)),
        *listener("4 references", low_references=range(4)),
        *listener("3 anchors", high_anchors=range(3)),
        *listener("4 anchors", high_anchors=range(10, 14)),  # alone on these items: 25 %, which still counts
    ]
    assert exclusions(responses) == {
        "4 references": ["Rated the hidden reference under 90 on 4 of 20 items."],
        "4 anchors": ["Rated the 7 kHz anchor over 90 on 4 of 20 items."],
    }


def test_an_anchor_that_many_rate_highly_counts_against_nobody():
    shared = range(10)
    responses = listener("a") + listener("b") + listener("c", high_anchors=[*shared, 10])
    responses += listener("d", high_anchors=[*shared, 11, 12])
    assert exclusions(responses) == {"d": ["Rated the 7 kHz anchor over 90 on 2 of 10 items."]}


def test_screening_needs_no_mid_anchor():
    assert list(exclusions([rated("a", 0, reference=50), rated("b", 0, reference=100)])) == ["a"]


def test_holm_matches_a_worked_example():
    # Sorted: 0.005 × 4, 0.01 × 3, 0.03 × 2, and 0.04 × 1 raised to its predecessor.
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.005]), [0.03, 0.06, 0.06, 0.02])
    np.testing.assert_allclose(holm([0.6, 0.7]), [1, 1])


@given(st.lists(st.integers(0, 100), min_size=1, max_size=12))
def test_quartiles_are_tukeys_hinges(scores):
    """Found as Tukey does, by counting in to a depth from each end."""
    ordered = sorted(scores)
    depth = ((len(scores) + 1) // 2 + 1) / 2
    inner, outer = ceil(depth), floor(depth)
    lower, upper = (ordered[inner - 1] + ordered[outer - 1]) / 2, (ordered[-inner] + ordered[-outer]) / 2
    assert quartiles(scores) == (lower, median(scores), upper)


def test_only_excerpts_with_every_system_rank_the_systems():
    whole = design()
    short = whole.excerpts[0].model_copy(update={"stimuli": ("reference", "a", "anchor35")})
    assert whole.complete_excerpts == [0, 1]
    assert whole.model_copy(update={"excerpts": (short, whole.excerpts[1])}).complete_excerpts == [1]


def test_mushra_statistics_match_a_worked_example():
    a, b = [60, 64, 70, 72, 80, 90], [50, 40, 73, 52, 50, 50]  # each listener's mean over the two excerpts
    responses = [
        rated(f"L{i}", excerpt, reference=100, a=a[i] + shift, b=b[i] + shift)
        for i in range(6)
        for excerpt, shift in enumerate([-5, 5])
    ]
    results = analyse_mushra(design(), responses)
    assert [condition.name for condition in results.conditions] == ["reference", "a", "b"]
    assert results.conditions[1].quartiles == (64, 71, 80)
    assert results.conditions[0].interval == (100, 100)
    every_resample = np.median(list(product(a, repeat=6)), axis=1)
    assert results.conditions[1].interval == pytest.approx(np.quantile(every_resample, [0.025, 0.975]), abs=1)
    # Of 64 sign patterns, 2 are as extreme as six wins, and 4 as five wins and the smallest loss.
    found = {(c.better, c.worse): (c.difference, c.p, c.corrected_p) for c in results.comparisons}
    assert found["reference", "a"] == pytest.approx((164 / 6, 2 / 64, 6 / 64))
    assert found["a", "b"] == pytest.approx((121 / 6, 4 / 64, 6 / 64))
    assert [(p.sdr, p.median) for p in results.points] == [(9, 66), (2, 45), (12, 76), (10, 55)]
    assert results.rank_correlation == pytest.approx(1 - 6 * 2 / (4 * 15))  # one pair of ranks is swapped


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)), min_size=2, max_size=6))
def test_the_paired_test_equals_counting_sign_patterns(scores):
    responses = [rated(f"L{i}", 0, reference=100, a=a, b=b) for i, (a, b) in enumerate(scores)]
    differences = np.subtract(*np.transpose(scores))
    sums = np.array(list(product([1, -1], repeat=len(scores)))) @ differences
    pair = analyse_mushra(design(), responses).comparisons[-1]
    assert pair.p == pytest.approx(np.mean(np.abs(sums) >= abs(differences.sum())))


def test_one_listener_gives_no_interval_and_no_test_however_many_ratings():
    results = analyse_mushra(design(), [rated("only", i, reference=100, a=70, b=10) for i in range(2)])
    assert results.comparisons == ()
    assert [condition.interval for condition in results.conditions] == [None] * 3


def took(name, right, total, system="a"):
    trial = Trial(excerpt=0, sounds=(system, "reference", "reference"))
    return [
        Response(listener=name, pseudonym=name, trial=trial, answer=answer(choice="AB"[i < right]))
        for i in range(total)
    ]


@pytest.mark.parametrize(
    ("trials", "n_pairs", "needed"), [(10, 1, 9), (16, 1, 12), (10, 4, 9), (10, 5, 10), (5, 2, None)]
)
def test_the_advised_abx_score_is_the_lowest_that_the_table_accepts_in_any_class(trials, n_pairs, needed):
    systems = [f"system {i}" for i in range(n_pairs)]
    test = design("abx", pairs=[(0, "reference", system) for system in systems], repeats=trials)
    responses = []
    for score in range(trials + 1):  # a listener for each score on the first pair, who guesses on the rest
        for system in systems:
            responses += took(str(score), score if system == systems[0] else trials // 2, trials, system)
    passed = [score.correct for score in analyse_abx(test, responses)[1] if score.corrected_p < 0.05]
    assert needed_correct(trials, n_pairs) == min(passed, default=None) == needed


def test_abx_is_the_exact_binomial_test_over_those_who_finished():
    responses = took("sharp", 10, 10) + took("fair", 8, 10) + took("left early", 5, 5)
    (together,), (sharp, fair) = analyse_abx(
        design("abx", pairs=[(0, "reference", "a")], repeats=10), responses
    )
    assert (together.correct, together.trials) == (18, 20)
    assert together.p == pytest.approx(sum(comb(20, k) for k in (18, 19, 20)) / 2**20)
    assert (sharp.p, sharp.corrected_p, fair.p) == pytest.approx((1 / 1024, 1 / 1024, 56 / 1024))
    assert sharp.interval == pytest.approx((0.025**0.1, 1))
