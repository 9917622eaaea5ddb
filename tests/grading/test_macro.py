import math

import numpy as np
import pytest

from grading.statistics import Metric
from grading.statistics.macro import MacroAverage
from tests.scorers import MACRO_F1, class_statistics

ACCURACY = Metric("accuracy", "Accuracy", "binary")
ERROR = Metric("error", "Error", "number", lower_is_better=True, least=0)


@pytest.fixture
def world():
    """Three languages of 240, 120 and 60 items. Neighbours share a passage, and each passage has translations."""
    rng, sizes = np.random.default_rng(0), (240, 120, 60)
    slices, clusters = np.repeat(range(3), sizes), np.concatenate([np.arange(size) // 2 for size in sizes])
    ease = rng.normal(size=120)[clusters] + slices / 2
    return slices, clusters, *((ease + rng.normal(size=len(slices)) > bar).astype(float) for bar in (0.3, 0.6))


def by_hand(value, slices, rows=slice(None)):
    return np.mean([value(np.arange(len(slices))[rows][slices[rows] == each]) for each in range(3)])


def jackknife_error(value, slices, clusters):
    left = np.array([by_hand(value, slices, clusters != each) for each in np.unique(clusters)])
    return math.sqrt(left.var() * (len(left) - 1))


def test_the_value_and_both_errors_are_those_of_a_jackknife_over_clusters(world):
    slices, clusters, a, b = world
    macro = MacroAverage.of(ACCURACY, slices)
    total, gap = macro.total(a, clusters), macro.compare(a, b, clusters)
    assert total.value == pytest.approx(by_hand(lambda rows: 100 * a[rows].mean(), slices))
    assert total.value != pytest.approx(100 * a.mean(), abs=1)
    for found, values in ((total, a), (gap, a - b)):
        error = jackknife_error(lambda rows, values=values: 100 * values[rows].mean(), slices, clusters)
        assert (found.high - found.low) / 2 == pytest.approx(2 * error, rel=0.03)
    assert (gap.p < 0.05) == (gap.low > 0)


def test_a_formula_is_worked_out_in_each_slice_and_resampled_across_them(world):
    slices, clusters, right, _ = world
    true = np.arange(len(slices)) % 3
    statistics = class_statistics(true, np.where(right, true, (true + 1) % 3))
    total = MacroAverage.of(MACRO_F1, slices).total(statistics, clusters)

    def value(rows):
        return MACRO_F1.value(statistics[rows])

    assert total.value == pytest.approx(by_hand(value, slices))
    assert (total.high - total.low) / 2 == pytest.approx(2 * jackknife_error(value, slices, clusters), rel=0.1)


def test_copies_of_one_slice_tell_no_more_than_it_does(world):
    _, clusters, a, _ = (each[:240] for each in world)
    for metric in (ACCURACY, ERROR):
        alone = metric.total(a, clusters)
        copied = MacroAverage.of(metric, np.repeat(range(4), 240)).total(np.tile(a, 4), np.tile(clusters, 4))
        assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high), rel=0.005)


def test_a_tiny_slice_keeps_the_interval_wide_and_decides_no_test():
    slices, clusters = np.repeat([0, 1], [3, 1000]), np.arange(1003)
    macro, perfect = MacroAverage.of(ACCURACY, slices), np.ones(1003)
    assert macro.total(perfect, clusters).low < 80
    assert macro.total(np.r_[np.ones(1002), 0], clusters).low < 80
    assert macro.compare(perfect, slices.astype(float), clusters).p > 0.05
    assert MacroAverage.of(ACCURACY, slices[3:]) is ACCURACY
