"""Types that the oldest NumPy and PyArrow lack, so CI runs this file only with the newest."""

import uuid

import numpy as np
import pyarrow as pa
import pytest
import test_columns
import test_tables
from numpy.dtypes import StringDType
from test_columns import TEXT, assert_holds
from test_kinds import IDS, filled

import rsqf._columns


def test_numpy_strings_of_any_length():
    text = [*TEXT, "ends in \0", "x" * 1000]
    assert_holds(np.array(text, StringDType())[::-1], text[::-1])
    assert_holds(np.empty(2, StringDType()), ["", ""])
    for missing in None, np.nan, "n/a":
        values = [*text, missing]
        assert_holds(np.array(values, StringDType(na_object=missing)), values)
    assert rsqf._columns.source(np.array(text, StringDType()), 0)[0] == "numpy"


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (pa.string_view(), TEXT),
        (pa.binary_view(), [b"\xff", b""]),
        (pa.uuid(), [uuid.UUID(int=5).bytes]),
    ],
    ids=str,
)
def test_views_and_uuids(kind, values):
    test_columns.test_arrow_whole_sliced_and_chunked(kind, values)


@pytest.mark.parametrize(
    ("kind", "more"),
    [(pa.decimal32(9, 2), []), (pa.decimal64(18, 2), ["9999999999999999.99", "1234567890123456"])],
    ids=str,
)
def test_short_decimals(kind, more):
    test_tables.test_a_decimal_is_one_key_at_any_scale(kind, more)


def test_a_column_of_uuids_is_of_that_kind_even_in_a_dictionary():
    ids = pa.array([key.bytes for key in IDS], pa.binary(16)).cast(pa.uuid())
    assert filled(IDS).contains(ids).all()
    with pytest.raises(TypeError, match="UUIDs"):
        filled(["a"]).contains(pa.DictionaryArray.from_arrays([0], ids))
