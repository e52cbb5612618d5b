import bisect
import datetime as dt

import numpy as np
import pandas as pd
import pytest

import rsqf


@pytest.mark.parametrize("convert", [int, "{:013}".format])
def test_no_is_always_right_and_comes_often(convert):
    random = np.random.default_rng(1)
    keys = sorted(map(convert, random.integers(0, 2**40, 20_000)))
    starts = random.integers(0, 2**40, 20_000)
    lows, highs = (list(map(convert, ends)) for ends in (starts, starts + 2**24))
    place = [[bisect.bisect_left(keys, end) for end in ends] for ends in (lows, highs)]
    holds = np.less(*place)

    r = rsqf.RangeFilter(np.array(keys))
    found = r.may_contain_many(np.array(lows), highs)
    assert found[holds].all()
    assert found[~holds].mean() < 0.1
    assert found.tolist() == list(map(r.may_contain, lows, highs))
    assert r.nbytes <= 12 * len(r) / 8 + 256


def test_the_low_end_is_in_and_the_high_end_out():
    r = rsqf.RangeFilter([0, 10, None, 10.0, 2**64 - 1], 64)
    assert len(r) == 3
    holding = [(10, 11), (9.5, 10.5), (-5, 1), (None, 1), (2**64 - 1, None), (11, 2**127)]
    assert all(r.may_contain(*ends) for ends in [*holding, (-np.inf, np.inf)])
    empty = [(10, 10), (11, 10), (-5, 0), (None, 0), (2**64, None), (10.1, 10.9)]
    assert not any(r.may_contain(*ends) for ends in empty)


def test_times():
    r = rsqf.RangeFilter(pd.date_range("2024-01-01", periods=100, freq="D", unit="s"))
    assert r.may_contain(dt.date(2024, 1, 5), np.datetime64("2024-01-05T00:00:00.001"))
    assert not r.may_contain(dt.datetime(2024, 1, 5, 6), dt.datetime(2024, 1, 5, 18))


def test_an_empty_one_holds_nothing():
    r = rsqf.RangeFilter([])
    assert not r.may_contain(None, None) and not r.may_contain("a", "z")


def test_what_it_refuses():
    for key in -1, 0.5, 2**64, dt.date(1969, 1, 1):
        with pytest.raises(ValueError, match="shift or scale"):
            rsqf.RangeFilter([key])
    with pytest.raises(ValueError, match="bits_per_key"):
        rsqf.RangeFilter([1], 2)
    with pytest.raises(ValueError, match="differ in length"):
        rsqf.RangeFilter([1]).may_contain_many([1], [])
    with pytest.raises(TypeError, match="mix"):
        rsqf.RangeFilter([1, "a"])
    with pytest.raises(TypeError, match="tuple"):
        rsqf.RangeFilter([(1, 2)])
    with pytest.raises(TypeError, match="keys are strings"):
        rsqf.RangeFilter(["a"]).may_contain(1, 2)
    with pytest.raises(TypeError, match="keys are numbers"):
        rsqf.RangeFilter([1]).may_contain("a", "b")
