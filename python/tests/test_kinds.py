"""A column with no kind of key in common with the filter is refused: none of it could be found."""

import datetime as dt
import ipaddress
import itertools
import pickle
import sqlite3
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rsqf

KEYS = {
    "numbers": [1, 2.5, Decimal("1.0000000000000000001"), np.int8(1), True],
    "text": ["a", np.str_("a"), "\udc80"],
    "bytes": [b"a", bytearray(b"a")],
    "UUIDs": [uuid.UUID(int=1)],
    "addresses": [ipaddress.ip_address("192.0.2.1")],
    "instants": [dt.date(2024, 1, 1), np.datetime64(1, "s")],
    "durations": [dt.timedelta(1)],
    "times of day": [dt.time(1)],
    "tuples of one": [(1,)],
    "tuples of 2": [(1, 2)],
    "tuples of 14 or more": [(1,) * 14, (1,) * 40],
}
AS_BYTES = [{"bytes", other} for other in ("text", "UUIDs", "addresses")]
IDS = [uuid.UUID(int=n) for n in range(5)]


def filled(keys, *settings, **named):
    f = rsqf.Filter(*settings, **named)
    f.update(keys)
    return f


@pytest.mark.parametrize(("given", "asked"), list(itertools.product(KEYS, repeat=2)))
def test_each_kind_against_each(given, asked):
    for own, other in itertools.product(KEYS[given], KEYS[asked]):
        f = rsqf.Filter(10)
        f.add(own)
        assert (other in f) in (False, True)
        assert f.contains([other, own])[1] and f.contains([None, np.nan]).shape == (2,)
        if given == asked or {given, asked} in AS_BYTES:
            assert f.contains([other]).shape == (1,)
        else:
            with pytest.raises(TypeError, match=f"are {given}, but .* about {asked}"):
                f.contains([None, other])


@pytest.mark.parametrize(
    "column",
    [
        np.array(["a"]),
        np.ma.array(["a", "b"], mask=[1, 0]),
        pd.Series([None, "a"], dtype="category"),
        pd.Series([None, "a"], dtype=object),
        pa.chunked_array([[None], [], ["a"]], pa.string()),
        pa.array([None, "a"]).dictionary_encode(),
        iter(["a"]),
    ],
    ids=type,
)
def test_any_container_has_its_kind(column):
    with pytest.raises(TypeError, match=r"numbers.*text"):
        filled([1]).contains(column)


def test_what_has_no_kind_is_always_answered():
    nulls = [np.array([np.nan]), pa.array([None], pa.int8()), pd.Series([None], dtype="Int64")]
    for column in *nulls, np.zeros(0), pd.DataFrame({"a": []}), pd.Categorical([None], [1]):
        assert not filled(["a"]).contains(column).any()
        assert not filled(column).contains(["a"]).any()
    emptied, cleared = filled([1], removable=True), filled([1])
    emptied.remove(1)
    cleared.clear()
    assert not emptied.contains(["a"]).any() and not cleared.contains(["a"]).any()
    cleared.add("a")
    with pytest.raises(TypeError):
        cleared.contains([1])


def test_a_filter_from_rust_or_an_old_file_takes_any_kind_and_so_does_its_union():
    golden = Path(__file__).parents[2] / "tests" / "golden"
    old = pickle.loads((golden / "python-v1.pickle").read_bytes())["fixed"]
    old.add(100)
    for f in old, old | filled([1], old.capacity, seed=old.seed), rsqf.load(golden / "rsqf-v2.bin"):
        assert rsqf.from_bytes(f.to_bytes()).contains([dt.time(1)]).shape == (1,)


@pytest.mark.parametrize("capacity", [10, None])
def test_the_kinds_follow_the_keys(capacity, tmp_path):
    f, words = filled([1], capacity), filled(["a"], capacity)
    with pytest.raises(TypeError):
        f.update(["a", object()])
    f.save(tmp_path / "f")
    loaded = [rsqf.load(tmp_path / "f", mmap) for mmap in (False, True)]
    for same in (
        f,
        f.copy(),
        f | f.empty_like(),
        f & f,
        *loaded,
        *pickle.loads(pickle.dumps(loaded)),
    ):
        with pytest.raises(TypeError, match="numbers"):
            same.contains(["a"])
    assert (f | words).contains(["a"]).all() and not f.empty_like().contains(["a"]).any()
    f |= words
    assert f.contains(["a"]).all() and f.contains([1]).all()


def test_every_call_that_asks_checks():
    f, c, m = filled([1], removable=True), rsqf.Counter(9), rsqf.Map(9)
    c.update({1: 2})
    m.add(1, 2)
    for call in (
        f.discard_many,
        f.intersection,
        c.contains,
        (c + c).counts,
        m.contains,
        (m | m).get_many,
    ):
        with pytest.raises(TypeError, match=r"numbers.*text"):
            call(["1"])


def test_uuids_that_duckdb_has_made_text():
    f, values = filled(IDS), ", ".join(f"('{key}'::uuid)" for key in IDS)
    ids = duckdb.connect().sql(f"select * from (values {values}) t(id)")
    for column in ids.pl()["id"], pa.table(ids)["id"]:
        with pytest.raises(TypeError, match=r"UUIDs.*text.*DuckDB"):
            f.contains(column)
    assert f.contains(ids.df()["id"]).all()


def test_the_rows_of_a_cursor_are_tuples():
    f = filled(sqlite3.connect(":memory:").execute("select 1").fetchall())
    with pytest.raises(TypeError, match=r"tuples of one.*numbers.*cursor"):
        f.contains(np.arange(3))


def test_one_column_of_a_composite_key_may_be_the_one_that_differs():
    frame = pd.DataFrame({"tenant": ["a"] * 5, "id": IDS})
    with pytest.raises(TypeError, match=r"column 2 .*UUIDs.*text"):
        filled(frame).contains(frame.astype(str))
    assert filled(frame).contains([("a", IDS[0].bytes), ("a", None)]).tolist() == [True, False]
    assert filled([(1,), (1, 2)]).contains([(1,), (1, "a")])[0]


def test_a_range_filter_tells_times_from_numbers():
    days = dt.date(2021, 1, 3), dt.date(2021, 1, 4)
    seconds, times = rsqf.RangeFilter([1609660800]), rsqf.RangeFilter(days)
    with pytest.raises(TypeError, match=r"numbers.*instants"):
        seconds.may_contain(*days)
    with pytest.raises(TypeError, match=r"instants.*numbers"):
        pickle.loads(pickle.dumps(times)).may_contain_many([None], np.array([5]))
    with pytest.raises(TypeError, match="durations"):
        times.may_contain(dt.timedelta(1), None)
    assert times.may_contain(*days) and seconds.may_contain(Decimal("1609660799.5"), None)


@pytest.mark.parametrize("kind", [rsqf.Filter, rsqf.Counter])
def test_add_many_refuses_a_batch_whose_repeats_it_could_not_find(kind):
    f = kind(100)
    f.add_many(IDS)
    before = f.copy()
    with pytest.raises(TypeError, match=r"UUIDs.*text"):
        f.add_many([str(key) for key in IDS])
    assert f == before


def test_columns_in_another_order_and_a_lone_tuple():
    frame = pd.DataFrame({"tenant": ["a"], "id": [1]})
    with pytest.raises(TypeError, match=r"column 1.*text.*numbers.*order"):
        filled(frame).contains(frame[["id", "tenant"]])
    with pytest.raises(TypeError, match="one tuple, use `in`"):
        filled(frame).contains(("a", 1))
