"""Tables, whose rows are tuples; and columns of decimals and of raw bytes."""

import datetime as dt
import hashlib
import pickle
import tracemalloc
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rsqf
from rsqf._native import _hashes

NAMES = ["tenant", "id", "day", "price"]
ROWS = [
    (f"t{n % 7}", None if n % 11 == 0 else 2**60 + n, dt.date(2024, 1, 1 + n % 28), n / 4)
    for n in range(1500)
]
TABLE = pa.table(dict(zip(NAMES, map(list, zip(*ROWS, strict=True)), strict=True)))


def same(column, keys):
    assert _hashes(column, 5).tolist() == _hashes(list(keys), 5).tolist()


TABLES = {
    "Arrow": lambda table: table,
    "chunks": lambda table: pa.concat_tables([table[:1], table[:0], table[1:700], table[700:]]),
    "batch": lambda table: table.to_batches()[0],
    "reader": lambda table: table.to_reader(max_chunksize=400),
    "struct": lambda table: table.to_batches()[0].to_struct_array(),
    "pandas": lambda table: table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "MultiIndex": lambda table: pd.MultiIndex.from_frame(TABLES["pandas"](table)),
    "Polars": pl.from_arrow,
    "Polars struct": lambda table: pl.from_arrow(table).to_struct(),
    "DuckDB": lambda table: duckdb.connect().from_arrow(table),
}


@pytest.mark.parametrize("width", [1, 2, 3, 4])
@pytest.mark.parametrize("convert", TABLES.values(), ids=TABLES)
def test_the_rows_of_a_table_are_tuples(convert, width):
    same(convert(TABLE.select(NAMES[:width])), (row[:width] for row in ROWS))


def test_record_arrays_and_nested_or_null_rows():
    records = np.array([("a", 1, (2, 0.5))] * 3, [("s", "U1"), ("n", ">i2"), ("in", "u1,f4")])
    same(records[::2], [("a", 1, (2, 0.5))] * 2)
    same(records.view(np.recarray), records)
    same(np.ma.array(np.array([(1, 2)], "i4,i4"), mask=[(0, 1)]), [(1, None)])
    nested = pa.array([None, {"a": 1, "b": {"c": None}}, None, {"a": 2, "b": None}])
    same(nested, [None, (1, (None,)), None, (2, None)])
    same(nested[1:], nested[1:])
    same(pd.DataFrame([[1, 2]], columns=["same", "same"]), [(1, 2)])
    same(pl.DataFrame({"a": pl.Series([2**100], dtype=pl.Int128), "b": [None]}), [(2**100, None)])
    with pytest.raises(ValueError, match="needs columns"):
        rsqf.Filter().update(pd.DataFrame(index=range(3)))


def test_every_hashed_class_takes_a_table_and_a_range_filter_refuses_it():
    f, c, m = (
        rsqf.Filter(2000, 1e-9, removable=True),
        rsqf.Counter(2000, 1e-9),
        rsqf.Map(2000, 1e-9),
    )
    f.update(TABLE)
    c.update(TABLE, np.full(1500, 2))
    m.update(TABLE, range(1500))
    assert ROWS[3] in f and c[ROWS[3]] == 2 and m.get(ROWS[3]) == [3]
    assert c.counts(TABLE).sum() == 3000 and m.get_many(TABLE)[1].tolist() == list(range(1500))
    assert f.discard_many(TABLE) == 1500
    for keys in TABLE, TABLE.to_pandas()[["tenant"]], ROWS:
        with pytest.raises(TypeError, match="only in a Filter"):
            rsqf.RangeFilter(keys)


def test_a_table_makes_no_object_for_each_row():
    frame = pd.DataFrame({"a": np.arange(200_000), "b": np.arange(200_000).astype(str)})
    frame["c"] = pd.Categorical(frame.a % 5)
    f = rsqf.Filter()
    for table in frame, pa.table(frame), pl.from_pandas(frame), frame[["a"]].to_records():
        tracemalloc.start()
        f.contains(table)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < len(frame)


DECIMALS = ["0", "1.50", "-19.99", "7.00", "123456.78"]


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        (pa.decimal128(38, 18), ["0.000000000000000001", "1.000000000000000001", str(2**60 + 1)]),
        (pa.decimal128(38, 30), ["1e-30"]),
        (pa.decimal256(76, 10), ["1e60", "1" * 60]),
    ],
    ids=str,
)
def test_a_decimal_is_one_key_at_any_scale(kind, more):
    keys = [*map(Decimal, DECIMALS + more), None]
    same(pa.array(keys, kind), keys)
    same(pa.array(keys[:5], kind), map(float, DECIMALS))
    assert len(set(_hashes(keys, 0))) == len(keys)


def test_decimals_from_other_libraries():
    same(pl.Series(map(Decimal, DECIMALS), dtype=pl.Decimal(20, 4)), map(float, DECIMALS))
    same(pa.array([Decimal(1200)], pa.decimal128(5, -2)), [1200])
    same(duckdb.connect().sql("select 1.50::decimal(9, 3), 2::hugeint"), [(Decimal("1.5"), 2)])


def test_digests_keep_their_zeros():
    digests = [hashlib.sha256(b"%d" % n).digest() for n in range(2000)]
    padded = np.array(digests, "S32")
    with pytest.raises(ValueError, match=r'\.view\("V32"\)'):
        rsqf.Filter().update(padded)
    with pytest.raises(ValueError, match="V4"):
        rsqf.Filter().contains(np.arange(300, dtype=">u4").view("S4"))
    same(padded.view("V32"), digests)
    rows = padded.view(np.uint8).reshape(-1, 32)
    same(rows, digests)
    same(np.asfortranarray(rows)[::2, :20], (digest[:20] for digest in digests[::2]))
    whole = [digest for digest in digests if digest[-1]]
    same(np.array(whole), whole)


IDS = pd.Series([2**60 + 1, None])


@pytest.mark.parametrize(
    "column",
    [
        IDS,
        -IDS.to_numpy(),
        pa.array(IDS),
        pl.from_pandas(IDS),
        IDS.to_frame(),
        IDS.astype("Float64"),
        IDS.astype("category"),
    ],
    ids=type,
)
def test_ids_that_became_floats_are_refused(column):
    f = rsqf.Filter()
    for call in f.update, f.contains, f.add_many, rsqf.Counter(9).update:
        with pytest.raises(ValueError, match="Int64"):
            call(column)
    assert not f


def test_other_floats_are_keys():
    floats = [2.0**53 - 1, 1e20, -1e300, np.inf]
    same(np.array(floats), floats)
    same(np.ma.array([1.0, 2.0**60], mask=[0, 1]), [1, None])
    with pytest.raises(ValueError, match="Int64"):
        rsqf.RangeFilter(IDS)


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_a_polars_expression_gives_an_expression(engine):
    frame, f, c, m = (
        pl.from_arrow(TABLE),
        rsqf.Filter(9, 1e-9),
        rsqf.Counter(9, 1e-9),
        rsqf.Map(9, 1e-9),
    )
    query = frame.lazy().filter(f.contains(pl.struct("tenant", "id")))
    query = query.select("id", count=c.counts(pl.col("tenant")), mapped=m.contains(pl.col("price")))
    f.update([ROWS[1][:2], ROWS[2][:2]])
    c.add("t1", 5)
    m.add(0.5, 1)
    assert query.collect(engine=engine).rows() == [(2**60 + 1, 5, False), (2**60 + 2, 0, True)]
    assert (
        frame.select(pickle.loads(pickle.dumps(c.contains(pl.col("tenant")))).sum()).item() == 215
    )
    with pytest.raises(TypeError, match="tuples of 2"):
        frame.lazy().filter(f.contains(pl.col("id"))).collect(engine=engine)
    with pytest.raises(TypeError, match="Expr"):
        f.update(pl.col("id"))


def test_a_polars_struct_with_fields_that_arrow_lacks():
    frame = pl.DataFrame({"a": ["a", "b"], "b": None, "c": pl.Series([2**100, 1], dtype=pl.Int128)})
    f = rsqf.Filter(10, 1e-9)
    f.add(("a", None, 2**100))
    assert frame.filter(f.contains(pl.struct("a", "b", "c")))["a"].to_list() == ["a"]
    same(pl.Series([{"a": 1}, None, {"a": None}]), [(1,), None, (None,)])
