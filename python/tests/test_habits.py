"""What a `set`, a `dict` or a `collections.Counter` leads people to try."""

import collections
import itertools
import operator

import numpy as np
import pytest

import rsqf

LAYOUTS = {
    "blocked": {"capacity": 60_000},
    "compact": {"capacity": 60_000, "compact": True},
    "growing": {},
}


def filled(keys, layout="blocked", rate=1e-6, **named):
    f = rsqf.Filter(rate=rate, **LAYOUTS[layout], **named)
    f.update(keys)
    return f


def members(f):
    return np.flatnonzero(f.contains(range(100))).tolist()


@pytest.mark.parametrize("removable", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [0, 5, 50_000])
def test_add_many_answers_as_a_loop_of_add_does(layout, removable, size):
    keys = np.random.default_rng(size).integers(0, size + 1, size)
    one, many = (filled(range(3), layout, 0.2, removable=removable) for _ in range(2))
    new = many.add_many(keys)
    assert new.dtype == bool and new.tolist() == [one.add(key) for key in keys.tolist()]
    assert many == one


@pytest.mark.parametrize(
    "new",
    [lambda: rsqf.Filter(50), lambda: rsqf.Filter(50, removable=True), lambda: rsqf.Counter(50)],
)
def test_add_many_adds_all_or_none(new):
    f = new()
    f.update(range(10))
    before = f.to_bytes()
    for size in 100, 100_000:
        with pytest.raises(OverflowError):
            f.add_many(np.arange(size) + 10)
        assert f.to_bytes() == before


@pytest.mark.parametrize(("left", "right"), list(itertools.product(LAYOUTS, repeat=2)))
def test_filters_of_any_layouts_combine(left, right):
    f, g = filled(range(10), left), filled(range(5, 20), right)
    assert f.compact == (left != "blocked")
    assert members(f | g) == list(range(20))
    assert f < f | g > g and f <= filled(range(10), right, 0.1) and not (f <= g or f >= g or f < f)
    assert f.issubset(range(10**5)) and f.issuperset(range(3)) and f.issuperset(f)
    assert not (f.issubset(range(9)) or f.issuperset([3, 11]) or f.issubset(g))
    if (left == "growing") == (right == "growing"):
        assert members(f & g) == members(f.intersection(g)) == list(range(5, 10))
        assert (f | g).compact == f.compact and f == filled(range(10), right) != g
        f.update(g)
        assert members(f) == list(range(20))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_keys_serve_where_a_set_takes_them(layout):
    f = filled([1], layout)
    f.update({2}, np.array([3]), filled([4], layout))
    assert members(f.union([5], range(6, 8))) == list(range(1, 8))
    assert members(f.intersection(range(2, 10**5), [1, 2, 4])) == [2, 4]
    assert f.intersection() == f == f.union()
    f.intersection_update([4, 5])
    assert members(f) == [4] and f.add(6)


def test_a_counter():
    c = rsqf.Counter(1e3, 1e-6)
    c.update(collections.Counter("abracadabra"))
    assert (c.get("a"), c.get("z"), c.get("z", 0)) == (5, None, 0)
    assert c.add_many(["a", "z", "a"]).tolist() == [6, 1, 7]
    total = sum([c, c, c])
    total.update(c)
    assert (total["a"], sum([c]).add("a"), c["a"]) == (28, 8, 7)
    with pytest.raises(TypeError):
        1 + c


def test_a_map():
    whole = rsqf.Map(1e3, 1e-6)
    days = [whole.empty_like() for _ in range(3)]
    for value, day in enumerate(days):
        day.update({"a": value})
    whole.update(days[0])
    whole |= days[1]
    assert (whole | days[2]).get("a") == [0, 1, 2] and whole.capacity == 1000
    small = rsqf.Map(1, 0.01)
    small.add("b", 1)
    with pytest.raises(ValueError, match="rate="):
        whole.union(small)
    with pytest.raises(TypeError, match="needs values"):
        whole.update(["a"])


def test_a_whole_number_may_be_a_float():
    assert rsqf.Filter(1e6).capacity == rsqf.Filter(np.float32(1e6)).capacity == 10**6
    for capacity in 1.5, float("nan"), float("inf"), -1.0, 10**50:
        with pytest.raises(ValueError, match=r"^capacity is .* whole number"):
            rsqf.Filter(capacity)
    with pytest.raises(TypeError, match="list"):
        rsqf.Filter(["a"])


@pytest.mark.parametrize(
    ("ours", "theirs"), [(rsqf.Filter(9), set), (rsqf.Counter(9), collections.Counter)], ids=type
)
def test_every_method_of_the_builtin_works_or_is_refused_by_name(ours, theirs):
    rare = {"fromkeys", "popitem", "setdefault"}
    for name in {name for name in dir(theirs) if name[0] != "_"} - rare:
        if getattr(ours, name).__doc__.startswith("Always raise"):
            with pytest.raises(TypeError, match=f"has no {name}: "):
                getattr(ours, name)(3)
    for call in operator.sub, operator.isub:
        with pytest.raises(TypeError, match="has no -"):
            call(ours, ours)


def test_what_needs_keys_says_so():
    c = rsqf.Counter(9)
    with pytest.raises(TypeError, match=r"most_common.*cannot give its keys back"):
        c.most_common(3)
    with pytest.raises(TypeError, match=r"add\(key, n\)"):
        c["a"] += 1
