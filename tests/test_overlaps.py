"""Columns that no single-source point shows."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.mixing.overlaps import mended
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS
from ubss_core.signals.directions import angles, random_matrix, unit_columns


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(3, 5))
def test_a_source_that_only_ever_overlaps_is_found_and_right_columns_stay(seed, n_channels):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(n_channels, 4, rng, min_degrees=25)
    two_of_four = rng.permuted(np.tile([[1], [1], [0], [0]], 1500), axis=0)
    points = matrix @ (two_of_four * (rng.normal(size=(4, 1500)) + 1j * rng.normal(size=(4, 1500))))
    found = mended(np.hstack([matrix[:, :3], unit_columns(rng.normal(size=(n_channels, 1)))]), points, rng)
    assert angles(matrix, found).min(axis=1).max() < 2
    np.testing.assert_array_equal(mended(matrix, points, rng), matrix)


def test_ssd_keeps_the_column_that_dense_music_starves():
    matrix = EQ_29[:, [2, 3, 0, 1]]
    mixtures = matrix @ ubss.load_sources(SETS["music"], 5)
    with_them, without = (
        ubss.mixing_error(matrix, ubss.estimate_mixing(mixtures, 16_000, 4, method="ssd", overlaps=on).mixing)
        for on in (True, False)
    )
    assert with_them < 0.02 < without
