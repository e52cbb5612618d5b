"""Every kind of column gives the hashes of its values, one at a time."""

import datetime as dt
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rsqf
from rsqf._native import _hashes

NUMBERS = [*"bBhHiIqQefdg"]
TEXT = ["", "a", "a\0b", "naïve", "日本語", "🦀", "longer than twelve bytes, and than sixteen"]
PERIODS = pa.DictionaryArray.from_arrays([0], pa.array(pd.period_range("2024", periods=1)))
TIMES = [dt.datetime(1969, 12, 31, 23, 59, 59), dt.datetime(2024, 2, 29, 12)]
SPANS = [dt.timedelta(seconds=-1), dt.timedelta(days=400)]
DATES = [dt.date(1900, 1, 1), dt.date(2024, 1, 1)]


def assert_holds(column, values):
    assert _hashes(column, 7).tolist() == _hashes(list(values), 7).tolist()


def layouts(array):
    """The array in each byte order, at odd addresses and with every kind of stride."""
    for dtype in array.dtype, array.dtype.newbyteorder():
        yield array.astype(dtype)
        yield array.astype(dtype).repeat(3)[::3]
        yield array[::-1].astype(dtype)[::-1]
        yield np.frombuffer(b"." + array.astype(dtype).tobytes(), dtype, offset=1)
        records = np.zeros(len(array), [("pad", "u1"), ("key", dtype)])
        records["key"] = array
        yield records["key"]


@pytest.mark.parametrize("code", NUMBERS)
def test_numpy_numbers(code):
    if np.dtype(code).kind == "f":
        values = [0, -3, 0.5, 2048, np.inf, np.nan]
    else:
        values = [np.iinfo(code).min, 0, 1, 100, np.iinfo(code).max]
    for array in layouts(np.array(values, code)):
        assert_holds(array, values)
    assert_holds(np.broadcast_to(np.array(1, code), 5), [1] * 5)
    assert_holds(np.array([], code), [])


def test_long_doubles_keep_their_integers():
    array = np.array([2**62], np.longdouble) + 1
    assert_holds(array, [int(array[0])])


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("?", [True, False]),
        ("U", [*TEXT, "\udc80"]),
        ("S", [text.encode() for text in TEXT]),
        *((f"M8[{unit}]", [*TIMES, None]) for unit in ["s", "250ms", "us", "ns"]),
        *((f"M8[{unit}]", [*DATES, None]) for unit in ["Y", "M", "D", "h"]),
        *((f"m8[{unit}]", [*SPANS, None]) for unit in ["s", "us", "ns"]),
    ],
)
def test_other_numpy_types(dtype, values):
    for array in layouts(np.array(values, dtype)):
        assert_holds(array, values)


def test_masked_and_object_arrays():
    assert_holds(np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, None, 3])
    assert_holds(np.ma.array([1, "a"], object, mask=[1, 0]), [None, "a"])
    assert_holds(np.array([1, "a", None], object), [1, "a", None])


ARROW = [
    *(
        (pa.from_numpy_dtype(np.dtype(code)), list(np.array([0, 1, 100], code)))
        for code in NUMBERS[:-1]
    ),
    (pa.int64(), [-(2**63), 2**63 - 1]),
    (pa.uint64(), [2**64 - 1]),
    (pa.float64(), [0.25, np.nan]),
    (pa.bool_(), [True, False]),
    (pa.null(), [None]),
    *((kind, TEXT) for kind in [pa.string(), pa.large_string()]),
    *((kind, [b"\xff", b""]) for kind in [pa.binary(), pa.large_binary()]),
    (pa.binary(2), [b"a\0", b"bc"]),
    (pa.dictionary(pa.int8(), pa.string()), TEXT),
    (pa.dictionary(pa.uint32(), pa.int64()), [5, -5]),
    *((kind, DATES) for kind in [pa.date32(), pa.date64()]),
    *((pa.timestamp(unit), TIMES) for unit in ["s", "ms", "us", "ns"]),
    (pa.timestamp("us", "Asia/Tokyo"), TIMES),
    *((pa.duration(unit), SPANS) for unit in ["s", "ms", "us", "ns"]),
    *((kind, [dt.time(1, 2, 3)]) for kind in [pa.time32("s"), pa.time32("ms"), pa.time64("ns")]),
]


@pytest.mark.parametrize(("kind", "values"), ARROW, ids=str)
def test_arrow_whole_sliced_and_chunked(kind, values):
    values = [*values, None] * 9
    array = pa.array(values, kind)
    assert_holds(array, values)
    assert_holds(array[3:-2], values[3:-2])
    assert_holds(pa.chunked_array([array[:5], array[5:5], array[5:]])[1:], values[1:])
    assert_holds(pa.chunked_array([], kind), [])
    assert_holds(pd.Series(array, dtype=pd.ArrowDtype(kind)), values)


def test_a_null_among_a_dictionarys_values():
    assert_holds(pa.DictionaryArray.from_arrays([1, 0, None], ["a", None]), [None, "a", None])


def test_a_misaligned_arrow_buffer():
    data = pa.py_buffer(b"." + np.arange(9).tobytes())[1:]
    assert_holds(pa.Array.from_buffers(pa.int64(), 9, [None, data]), range(9))


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("int32", [1, -2]),
        ("float64", [1, 2**53 - 1, None]),
        ("Int64", [1, 2**62 + 1, None]),
        ("UInt8", [1, 255]),
        ("Float32", [0.5, None]),
        ("boolean", [True, None]),
        ("object", [1, "a", None, ("a", 1)]),
        ("category", [*TEXT[3:], None]),
        ("category", [1, "a", None]),
        ("category", [None]),
        ("category", [*TIMES, None]),
        ("string[python]", [*TEXT, None]),
        ("string[pyarrow]", [*TEXT, None]),
        (None, [*TEXT, None]),
        ("datetime64[s]", [*TIMES, None]),
        ("datetime64[ns, Asia/Tokyo]", [time.replace(tzinfo=dt.UTC) for time in TIMES]),
        ("timedelta64[ms]", [*SPANS, None]),
        ("Sparse[int]", [0, 0, 3]),
    ],
)
def test_pandas(dtype, values):
    values = values * 3
    series = pd.Series(values, dtype=dtype)
    for column in series, series.array, pd.Index(series), list(series):
        assert_holds(column, values)
    assert_holds(series[1::2], values[1::2])


def test_pandas_indexes():
    assert_holds(pd.RangeIndex(5, 50, 7), range(5, 50, 7))
    assert_holds(pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]), [("a", 1), ("b", 2)])


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        (pl.Int16, [1, -2]),
        (pl.UInt64, [2**64 - 1]),
        (pl.Int128, [2**100]),
        (pl.Float32, [0.5, np.nan]),
        (pl.Boolean, [True]),
        (pl.Null, [None]),
        (pl.String, TEXT),
        (pl.Binary, [b"\xff"]),
        (pl.Categorical, TEXT),
        (pl.Enum(TEXT), TEXT),
        (pl.Object, [1, "a"]),
        (pl.Date, DATES),
        (pl.Datetime("ms"), TIMES),
        (pl.Duration("us"), SPANS),
        (pl.Time, [dt.time(1, 2, 3)]),
    ],
    ids=str,
)
def test_polars(dtype, values):
    values = [*values, None] * 3
    series = pl.Series(values, dtype=dtype)
    assert_holds(series, values)
    assert_holds(pl.concat([series[1:], series], rechunk=False), values[1:] + values)


def test_answers_keep_their_order_across_pieces_and_chunks():
    keys = np.arange(100_001)
    f = rsqf.Filter(len(keys), 1e-12)
    f.update(keys[::3])
    chunked = pa.chunked_array(np.split(keys, [1, 40_000, 40_000]))
    for column in keys, chunked, keys.tolist(), iter(keys.tolist()):
        found = f.contains(column)
        assert found.dtype == bool
        assert np.array_equal(found, keys % 3 == 0)


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("abc", "bare str"),
        (b"abc", "bare bytes"),
        (5, "int"),
        (np.zeros(1, complex), "complex128"),
        (np.zeros(1, "m8[Y]"), "timedelta64"),
        (pa.array([[1]]), "List"),
        (pa.chunked_array([pa.array([], pa.list_(pa.int8()))]), "List"),
        (pa.array(pd.period_range("2024", periods=1)), "pandas.period"),
        (pd.period_range("2024", periods=1), "Period"),
        (pl.LazyFrame({"a": [1]}), "LazyFrame"),
        (PERIODS, "pandas.period"),
        (pa.chunked_array([PERIODS]), "pandas.period"),
        (pa.table({"a": PERIODS}), "pandas.period"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_columns_are_refused_by_name(column, name):
    f = rsqf.Filter(10)
    for call in f.update, f.contains, rsqf.Counter(10).update, rsqf.RangeFilter:
        with pytest.raises(TypeError, match=name):
            call(column)


def test_arrays_of_other_shapes_are_refused():
    for array in np.zeros((2, 2)), np.array(1), np.zeros((2, 2), object):
        with pytest.raises(ValueError, match="one dimension"):
            rsqf.Filter().update(array)


def test_a_column_makes_no_object_for_each_key():
    """The answers take 1 byte a key, which Python does not see. It would see a list of the keys."""
    text = np.arange(200_000).astype("U")
    f = rsqf.Filter()
    for column in text, pa.array(text), pl.Series(text):
        assert rsqf._columns.source(column, 0)[0] != "objects"
        tracemalloc.start()
        f.contains(column)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < len(text)


def test_only_numpy_is_imported():
    script = """
import sys, rsqf
rsqf.Filter().update([1, bytearray(b"a")])
assert not {"pandas", "polars", "pyarrow", "dask"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
