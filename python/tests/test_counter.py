import collections

import numpy as np
import pandas as pd
import pytest

import rsqf


def test_counts_are_never_low_and_seldom_high():
    keys = np.random.default_rng(1).zipf(1.2, 300_000)
    distinct, exact = np.unique(keys, return_counts=True)
    c = rsqf.Counter(len(distinct))
    c.update(keys)
    counts = c.counts(distinct)
    assert (counts >= exact).all()
    assert (counts > exact).mean() <= 0.01
    assert c.total() == len(keys)
    assert c.contains(distinct).all()

    given = rsqf.Counter(len(distinct))
    given.update(distinct, exact)
    assert given == c


def test_one_key_at_a_time():
    c = rsqf.Counter(10, 1e-9)
    assert (c.add("a"), c.add(b"a", 5), c.remove("a"), c["a"], c["b"]) == (1, 6, 5, 5, 0)
    assert "a" in c and "b" not in c
    assert (c.remove("a", 9), len(c)) == (0, 0)


def test_a_mapping_gives_counts():
    c = rsqf.Counter(10, 1e-9)
    c.update(collections.Counter("abracadabra"))
    c.update({"a": 10})
    c.update(["b"], pd.array([100], "Int64"))
    assert c.counts(list("abz")).tolist() == [15, 102, 0]


@pytest.mark.parametrize(
    ("counts", "error", "message"),
    [
        ([1], ValueError, "differ in length: 2 and 1"),
        ([1, -1], ValueError, "counts has -1"),
        ([1, 0.5], ValueError, "0.5"),
        (pd.array([1, None], "Int64"), ValueError, "None"),
        ([1, "1"], TypeError, "a string"),
        ([1, 2**64 - 1], OverflowError, "would pass the largest"),
    ],
)
def test_bad_counts_change_nothing(counts, error, message):
    c = rsqf.Counter(10)
    c.add("b")
    with pytest.raises(error, match=message):
        c.update(["a", "b"], counts)
    assert c.total() == 1


def test_a_long_update_that_fails_counts_nothing():
    c = rsqf.Counter(50_000)
    with pytest.raises(OverflowError, match="capacity of 50000"):
        c.update(np.arange(60_000))
    assert c.total() == 0


def test_sums():
    a, b = rsqf.Counter(100, 1e-6), rsqf.Counter(100, 1e-6)
    a.update(range(100))
    b.update(range(50, 150))
    both = a.merged(b, rate=2e-6)
    assert both.counts([0, 50, 149, 150]).tolist() == [1, 2, 1, 0]
    assert (both.capacity, both.rate, (a + a).rate) == (200, 2e-6, 1e-6)
    assert a.merged(a, a)[0] == 3
    a += a
    assert (a[0], a.capacity) == (2, 100)
    with pytest.raises(ValueError, match=r"empty_like\(\).* rate="):
        a += b
    assert a.total() == 200
    with pytest.raises(ValueError, match="seed"):
        a += rsqf.Counter(100, 1e-6, seed=1)


def test_parts_add_up_at_the_rate_of_the_whole():
    days = np.arange(300_000).reshape(30, -1)
    month, small = rsqf.Counter(300_000), rsqf.Counter(10_000)
    small.update(days[0])
    with pytest.raises(ValueError, match="empty_like"):
        month + small
    for keys in days:
        day = month.empty_like()
        day.update(keys)
        month += day
    assert (month.counts(days.ravel()) > 1).mean() <= month.rate == 0.01
