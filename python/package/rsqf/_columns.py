"""How the native module is to read each kind of container.

No library but NumPy is imported: a column can be pandas's only if pandas is loaded already.
"""

import sys
from typing import Any, Literal

import numpy as np

from rsqf._keys import has_uneven_ticks
from rsqf._native import _hashes

Source = tuple[Literal["numpy", "hashes", "arrow", "objects"], Any]


def source(keys: Any, seed: int | None) -> Source:
    """Return the form in which to read `keys`, and the thing to read.

    That may be their hashes only if there is a seed.
    """
    if isinstance(keys, np.ndarray):
        return _numpy(keys, seed)
    if isinstance(keys, str | bytes | bytearray | memoryview):
        raise TypeError(
            f"expected many keys, but a bare {type(keys).__name__} is one; put it in a list"
        )
    # Iterating over a table would give the names of its columns.
    if hasattr(type(keys), "columns"):
        raise TypeError(f"expected one column of keys, but got a {type(keys).__name__}; pick one")
    if pandas := sys.modules.get("pandas"):
        if isinstance(keys, pandas.MultiIndex):
            return "objects", keys
        if isinstance(keys, pandas.Series | pandas.Index):
            return _pandas(pandas, keys.array, seed)
        if isinstance(keys, pandas.api.extensions.ExtensionArray):
            return _pandas(pandas, keys, seed)
    polars = sys.modules.get("polars")
    # Through Arrow, objects would come as their addresses, and the others not at all.
    if (
        polars
        and isinstance(keys, polars.Series)
        and str(keys.dtype) in ("Object", "Null", "Int128", "UInt128")
    ):
        return "objects", keys
    if hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return "arrow", keys
    return "objects", keys


def _numpy(array: Any, seed: int | None) -> Source:
    dtype = array.dtype
    if array.ndim != 1:
        raise ValueError(
            f"an array of keys must have one dimension, not {array.ndim}; flatten it with ravel()"
        )
    # A string may stand for StringDType's missing value, and only NumPy knows which.
    if dtype.kind == "O" or isinstance(getattr(dtype, "na_object", None), str):
        return "objects", array
    if isinstance(array, np.ma.MaskedArray):
        return _with_nulls(array, array.data, np.ma.getmaskarray(array), seed)
    if has_uneven_ticks(dtype):
        return "numpy", array.astype("datetime64[D]")
    if dtype.kind == "f" and dtype.itemsize > 8:
        with np.errstate(over="ignore"):
            doubles = array.astype(np.float64)
        exact = np.array_equal(doubles, array, equal_nan=True)
        return ("numpy", doubles) if exact else ("objects", array)
    return "numpy", array


def _pandas(pandas: Any, array: Any, seed: int | None) -> Source:
    arrays = pandas.arrays
    if isinstance(array, arrays.ArrowExtensionArray):
        return "arrow", array.__arrow_array__()
    if isinstance(array, arrays.IntegerArray | arrays.FloatingArray | arrays.BooleanArray):
        values = array.to_numpy(array.dtype.numpy_dtype, na_value=0)
        return _with_nulls(array, values, array.isna(), seed)
    if isinstance(array, pandas.Categorical):
        if seed is None:
            return "objects", array
        # The code of a null is -1, which picks the last.
        hashes = np.concatenate([_hashes(array.categories, seed), _hashes([None], seed)])
        return "hashes", hashes[array.codes]
    if isinstance(array.dtype, pandas.DatetimeTZDtype):
        array = array.tz_convert(None)
    return _numpy(np.asarray(array), seed)


def _with_nulls(whole: Any, values: Any, nulls: Any, seed: int | None) -> Source:
    if not nulls.any():
        return _numpy(values, seed)
    if seed is None:
        return "objects", whole
    hashes = _hashes(values, seed)
    hashes[nulls] = _hashes([None], seed)[0]
    return "hashes", hashes
