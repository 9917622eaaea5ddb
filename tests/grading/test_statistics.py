import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from grading.statistics import (
    ALPHA,
    Difference,
    Estimate,
    by_slice,
    codes,
    compare,
    compare_by_slice,
    estimate,
    holm,
    rank_ranges,
)
from tests.grading.simulations import WORLDS, coverage, false_positives, narrowed_ranks

each_world = pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
LARGE = [world for world in WORLDS if world.clusters >= 150]
DOZENS = [world for world in WORLDS if world.clusters == 12]
scored_items = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 6)), min_size=1, max_size=30)


def columns(items):
    return (np.array(column) for column in zip(*items, strict=True))


def bootstrap(values, clusters, rng):
    sums, sizes = np.bincount(clusters, weights=values), np.bincount(clusters)
    drawn = rng.integers(0, len(sizes), (4_000, len(sizes)))
    return 100 * np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])


def test_codes_number_labels_by_first_appearance():
    assert codes(["b", "a", "b", "c"]).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(("right", "total"), [(27, 30), (0, 30), (30, 30), (1, 1), (450, 1000)])
@pytest.mark.parametrize("binary", [True, False])
def test_independent_answers_get_wilsons_interval(right, total, binary):
    found = estimate(np.arange(total) < right, np.arange(total), binary=binary)
    wilson = stats.binomtest(right, total).proportion_ci(method="wilson")
    assert (found.value, found.items) == (100 * (right / total), total)
    assert (found.low, found.high) == pytest.approx((100 * wilson.low, 100 * wilson.high))


@pytest.mark.parametrize("right", [0, 120, 200])
def test_copies_of_an_item_add_no_certainty(right):
    scores, clusters = np.arange(200) < right, np.arange(200)
    once = estimate(scores, clusters, binary=True)
    copied = estimate(scores.repeat(5), clusters.repeat(5), binary=True)
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high), abs=0.06)


def test_one_cluster_counts_as_one_item_and_supports_no_difference():
    together = np.zeros(50, dtype=int)
    found = estimate(np.arange(50) < 25, together, binary=True)
    assert found.low < 10 and found.high > 90
    assert compare(np.arange(50) < 45, np.zeros(50), together).p == 1


def test_no_items_say_nothing():
    none = codes([])
    assert estimate([], none, binary=True) == Estimate(0, 0, 100, 0)
    assert compare([], [], none) == Difference(0, -100, 100, 1)
    assert by_slice([], none, [], binary=True) == compare_by_slice([], [], none, []) == {}


@given(scored_items, st.randoms())
def test_an_estimate_is_in_bounds_and_ignores_item_order_and_gaps_in_codes(items, random):
    scores, _, clusters = columns(items)
    found = estimate(scores, clusters, binary=False)
    assert 0 <= found.low <= found.value <= found.high <= 100
    scores, _, clusters = columns(random.sample(items, len(items)))
    again = estimate(scores, 7 * clusters + 3, binary=False)
    assert again.value == found.value
    assert (again.low, again.high) == pytest.approx((found.low, found.high))


@given(scored_items)
def test_swapping_two_systems_mirrors_their_difference(items):
    a, b, clusters = columns(items)
    found, swapped = compare(a, b, clusters), compare(b, a, clusters)
    assert -100 <= found.low <= found.value <= found.high <= 100
    assert 0 <= found.p <= 1
    assert swapped == Difference(-found.value, -found.high, -found.low, found.p)


def test_equal_clusters_give_the_paired_t_test_on_their_means():
    a, b = np.random.default_rng(0).random((2, 25, 4))
    found = compare(a.ravel(), b.ravel(), np.arange(25).repeat(4))
    paired = stats.ttest_rel(100 * a.mean(axis=1), 100 * b.mean(axis=1))
    assert (found.low, found.high, found.p) == pytest.approx((*paired.confidence_interval(), paired.pvalue))


def test_a_gap_that_never_varies_is_judged_by_the_sign_test():
    assert compare(np.ones(3), np.zeros(3), np.arange(3)).p == 0.25
    assert compare(np.full(30, 0.7), np.full(30, 0.1), np.arange(30)).p == 0.5**29
    assert compare(np.ones(30), np.ones(30), np.arange(30)).p == 1


def test_holm_steps_down_and_keeps_the_order_given():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]).tolist() == [1, 1]


def test_slices_are_their_own_items_with_p_adjusted_across_them():
    rng = np.random.default_rng(0)
    (a, b), clusters, groups = rng.random((2, 90)), rng.integers(0, 40, 90), rng.choice(["z", "a", "m"], 90)
    a[groups == "m"] = 1
    masks = {name: groups == name for name in "amz"}
    estimates = by_slice(a, clusters, groups.tolist(), binary=False)
    assert list(estimates.items()) == [(k, estimate(a[m], clusters[m], binary=False)) for k, m in masks.items()]
    raw = [compare(a[mask], b[mask], clusters[mask]) for mask in masks.values()]
    adjusted = compare_by_slice(a, b, clusters, groups.tolist()).values()
    assert [each.value for each in adjusted] == [each.value for each in raw]
    assert [each.p for each in adjusted] == holm([each.p for each in raw]).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_rank_ranges_agree_with_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    clusters = 2 * rng.integers(0, 80, 200)
    table = [*(rng.random((8, 200)) < np.linspace(0.3, 0.8, 8)[:, None]), rng.random(200), np.ones(200), np.zeros(200)]
    table.append(table[8])
    expected = []
    for index, own in enumerate(table):
        pairs = [compare(own, other, clusters) for other in table[:index] + table[index + 1 :]]
        gaps = np.array([pair.value for pair in pairs])[np.array([pair.p for pair in pairs]) < ALPHA / 39]
        expected.append((1 + (gaps < 0).sum(), 40 - (gaps > 0).sum()))
    assert rank_ranges(table, clusters, entries=40) == expected
    assert expected[9] == (1, 29)


def test_an_entry_with_no_tested_rival_could_be_anywhere():
    assert rank_ranges([[1, 0]], np.arange(2), entries=3) == [(1, 3)]
    assert rank_ranges(np.empty((0, 2)), np.arange(2), entries=3) == []


@each_world
def test_intervals_hold_the_truth_about_95_percent_of_the_time_where_plain_ones_fail(world):
    ours, plain = coverage(world, 1_500)
    assert 92.5 < ours < (96.5 if world in LARGE else 99)
    assert plain < 86


@pytest.mark.parametrize("world", [each for each in WORLDS if each not in DOZENS], ids=lambda world: world.name)
def test_equal_systems_are_told_apart_about_5_percent_of_the_time(world):
    assert (3.5 if world in LARGE else 1.5) < false_positives(world, 1_500) < 8


@pytest.mark.parametrize("world", DOZENS, ids=lambda world: world.name)
def test_a_dozen_unequal_clusters_do_not_make_the_test_eager(world):
    assert 4.5 < false_positives(world, 6_000) < 5.7


def test_about_5_percent_of_equal_entries_get_a_narrowed_rank_range():
    assert 2 < narrowed_ranks(WORLDS[0], systems=10, runs=300) < 6.5


@pytest.mark.parametrize("world", LARGE, ids=lambda world: world.name)
def test_intervals_agree_with_a_cluster_bootstrap(world):
    rng = np.random.default_rng(4)
    clusters = world.draw_clusters(rng)
    a, b = world.draw_scores(rng, clusters), world.draw_scores(rng, clusters)
    for found, values in ((estimate(a, clusters, binary=world.binary), a), (compare(a, b, clusters), a - b)):
        low, high = bootstrap(values, clusters, rng)
        assert (found.low, found.high) == pytest.approx((low, high), abs=0.05 * (high - low))
