import itertools

import numpy as np
import pytest

import rsqf

ABSENT = np.arange(10**9, 10**9 + 500_000)
CAPACITIES = pytest.mark.parametrize("capacity", [100_000, None])


def filled(keys, *settings, **named):
    f = rsqf.Filter(*settings, **named)
    f.update(keys)
    return f


@CAPACITIES
@pytest.mark.parametrize("rate", [0.1, 0.01, 0.001])
def test_it_finds_every_key_and_keeps_its_rate(capacity, rate):
    keys = np.arange(100_000)
    f = filled(keys, capacity, rate)
    assert f.contains(keys).all()
    assert f.contains(ABSENT).mean() <= rate
    assert f.contains(ABSENT).mean() == pytest.approx(f.false_positive_rate, rel=0.3)
    assert f.capacity == capacity


@CAPACITIES
def test_it_is_a_set(capacity):
    f = rsqf.Filter(capacity, 1e-6)
    assert not f
    assert (f.add("a"), f.add("a")) == (True, False)
    f.update(np.arange(1_000_000) % 10)
    assert len(f) == 11
    for call in f.remove, f.discard, f.discard_many:
        with pytest.raises(TypeError, match="removable=True"):
            call("a")
    f.clear()
    assert len(f) == 0
    assert "a" not in f


@pytest.mark.parametrize("size", [10, 1000, 100_000])
def test_a_column_leaves_what_its_keys_would_one_by_one(size):
    keys = np.random.default_rng(size).integers(0, size, size)
    for removable in False, True:
        slow = rsqf.Filter(size, removable=removable, seed=3)
        for key in keys.tolist():
            slow.add(key)
        assert filled(keys, size, removable=removable, seed=3).to_bytes() == slow.to_bytes()


@CAPACITIES
def test_a_removable_one_keeps_copies(capacity):
    f = filled(np.arange(90_000), capacity, removable=True)
    assert (f.add(("a", 1)), f.add(("a", 1))) == (True, False)
    f.remove(("a", 1))
    assert f.discard(("a", 1))
    with pytest.raises(KeyError) as error:
        f.remove(("a", 1))
    assert error.value.args == (("a", 1),)
    assert f.discard_many(np.arange(50_000)) == 50_000
    assert len(f) == 40_000
    assert f.contains(np.arange(50_000, 90_000)).all()


@pytest.mark.parametrize("removable", [False, True])
@pytest.mark.parametrize("capacity", [100, 100_000])
@pytest.mark.parametrize("present", [0, 10])
def test_an_update_that_fails_adds_nothing(capacity, removable, present):
    f = filled(range(present), capacity, removable=removable)
    before = f.to_bytes(), f.nbytes
    with pytest.raises(OverflowError, match=f"capacity of {capacity} keys"):
        f.update(np.arange(2 * capacity))
    with pytest.raises(ZeroDivisionError):
        f.update(1 // n for n in range(capacity // 2, -1, -1))
    assert (f.to_bytes(), f.nbytes) == before


def test_an_endless_iterable_stops_at_the_capacity():
    with pytest.raises(OverflowError):
        rsqf.Filter(10).update(itertools.count())


def test_a_long_iterable_loses_no_key_between_batches():
    f = filled(itertools.chain(itertools.repeat(0, 2**24 - 2), [1, 2, 3, 4]), 10, 1e-9)
    assert f.contains(range(6)).tolist() == [True] * 5 + [False]


def test_an_iterable_may_use_the_filter():
    f = rsqf.Filter(100, 1e-9)
    f.update(key + 10 for key in range(10) if key not in f and f.add(key))
    assert len(f) == 20


def test_limits_have_pythons_way_out():
    with pytest.raises(OverflowError, match=r"over 1024 copies.* use a Counter"):
        filled(np.zeros(20_000), 100_000, removable=True)
    with pytest.raises(MemoryError):
        rsqf.Filter().contains(np.broadcast_to(np.int8(1), 2**62))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"capacity": -1}, "capacity is -1"),
        ({"capacity": 2**60}, "capacity is 1152921504606846976"),
        ({"rate": 0}, "rate is 0"),
        ({"capacity": 10, "rate": 1}, "rate is 1"),
        ({"capacity": 10, "rate": float("nan")}, "rate is NaN"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        rsqf.Filter(**settings)


@pytest.mark.parametrize("removable", [False, True])
@pytest.mark.parametrize(("left", "right"), [*itertools.product([10, 50_000, None], repeat=2)])
def test_a_union_of_any_sizes_keeps_the_keys_at_the_rate_given(left, right, removable):
    ours, theirs = np.arange(left or 70_000), -np.arange(right or 70_000)
    f, g = filled(ours, left, removable=removable), filled(theirs, right, removable=removable)
    before = f.to_bytes()
    both = f.union(g, rate=0.025)
    assert f.to_bytes() == before
    assert both.contains(ours).all() and both.contains(theirs).all()
    assert np.array_equal(both.contains(ABSENT), f.contains(ABSENT) | g.contains(ABSENT))
    assert both.rate == 0.025
    assert both.capacity == (2 * left if left and left == right else None)
    if removable:
        assert both.discard_many(theirs) == len(theirs)
        assert both.contains(ours).all()


@CAPACITIES
def test_a_union_has_the_highest_rate_and_one_in_place_keeps_its_own(capacity):
    f, g = filled([1], capacity, 0.009), filled([2], capacity, 0.01)
    assert (f | g).rate == (g | f).rate == (f & g).rate == 0.01
    same = f
    f |= g
    assert f is same and (f.rate, f.capacity, len(f)) == (0.009, capacity, 2)
    f &= g
    assert (f.rate, f.capacity, len(f)) == (0.009, capacity, 1)


@pytest.mark.parametrize("day_capacity", [50_000, None])
@pytest.mark.parametrize("capacity", [1_500_000, None])
def test_a_month_takes_its_own_parts_and_refuses_days_that_would_pass_its_rate(
    capacity, day_capacity
):
    days = np.arange(1_500_000).reshape(30, -1)
    month = rsqf.Filter(capacity)
    with pytest.raises(ValueError, match=r"empty_like\(\).* rate="):
        for keys in days:
            month |= filled(keys, day_capacity)
    assert month.false_positive_rate <= month.rate == 0.01 and month.capacity == capacity

    month, parts = rsqf.Filter(capacity), []
    for keys in days:
        parts.append(month.empty_like())
        parts[-1].update(keys)
    for part in parts[:10]:
        month |= part
    month |= parts[10].union(*parts[11:])
    assert month.contains(days.ravel()).all()
    assert month.contains(ABSENT).mean() <= 0.01 and month.capacity == capacity


def test_a_union_has_room_and_counts_shared_keys_once():
    parts = [filled(range(i, i + 100), 1000, 1e-6) for i in range(0, 500, 50)]
    whole = parts[0].union(*parts[1:])
    assert (len(whole), whole.capacity) == (550, 1000)
    whole.update(range(1000))
    whole |= whole
    assert len(whole) == 1000


def test_an_intersection():
    f, g = filled(range(1000), 1000, 1e-6), filled(range(900, 5000), 10_000, 1e-6)
    assert np.flatnonzero((f & g).contains(range(5000))).tolist() == list(range(900, 1000))
    f &= g
    f.add("room for more")
    assert len(f) == 101
    both = filled(range(1000), None, 1e-6) & filled(range(900, 5000), None, 1e-6)
    assert np.flatnonzero(both.contains(range(5000))).tolist() == list(range(900, 1000))
    for left, right in (f, both), (both, f):
        with pytest.raises(ValueError, match="two filters with capacities, or two without"):
            left & right


def test_what_cannot_be_combined():
    for left, right in itertools.product([10, 20, None], repeat=2):
        with pytest.raises(ValueError, match="seed"):
            rsqf.Filter(left) | rsqf.Filter(right, seed=1)
    removable = rsqf.Filter(10, removable=True)
    assert not (removable | rsqf.Filter(10)).removable
    with pytest.raises(ValueError, match="could then lose keys"):
        removable |= rsqf.Filter(10)
    with pytest.raises(TypeError):
        removable |= {1}


def test_it_shows_no_seed_and_cannot_be_hashed_or_listed():
    f = filled([1], 10, removable=True, seed=12345)
    assert repr(f) == "<rsqf.Filter len=1 capacity=10 removable>"
    for other in f, rsqf.Counter(1), rsqf.Map(1), rsqf.RangeFilter([]):
        for call in hash, iter:
            with pytest.raises(TypeError):
                call(other)
