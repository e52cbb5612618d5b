"""How the native module is to read each kind of container.

No library but NumPy is imported: a column can be pandas's only if pandas is loaded already.
"""

import functools
import sys
from typing import Any, Literal

import numpy as np

from rsqf._keys import has_uneven_ticks

# The last five are made of other containers, each of which is read in its own way.
Form = Literal["numpy", "arrow", "objects", "chunks", "partitions", "table", "coded", "masked"]
Source = tuple[Form, Any]


def source(keys: Any, seed: int | None) -> Source:
    """Return the form in which to read `keys`, and the thing to read.

    With no seed the values themselves are wanted, so objects cannot be a part of a column.
    """
    if isinstance(keys, np.ndarray):
        return _numpy(keys, seed)
    if isinstance(keys, str | bytes | bytearray | memoryview):
        raise TypeError(
            f"expected many keys, but a bare {type(keys).__name__} is one; put it in a list"
        )
    if pandas := sys.modules.get("pandas"):
        if isinstance(keys, pandas.DataFrame):
            return "table", [keys.iloc[:, i] for i in range(keys.shape[1])]
        if isinstance(keys, pandas.MultiIndex):
            return "table", [keys.get_level_values(i) for i in range(keys.nlevels)]
        if isinstance(keys, pandas.Series | pandas.Index):
            return _pandas(pandas, keys.array, seed)
        if isinstance(keys, pandas.api.extensions.ExtensionArray):
            return _pandas(pandas, keys, seed)
    if polars := sys.modules.get("polars"):
        if isinstance(keys, polars.DataFrame):
            return "table", keys.get_columns()
        if isinstance(keys, polars.LazyFrame | polars.Expr):
            raise TypeError(
                f"a Polars {type(keys).__name__} has no values yet; collect() it first, or in a "
                "query use f.contains(pl.col(name))"
            )
        # Through Arrow, objects would come as their addresses, and the others not at all.
        plain = ("Object", "Null", "Int128", "UInt128")
        if isinstance(keys, polars.Series) and str(keys.dtype) in plain:
            return "objects", keys
        # A field may be one of those.
        if (
            isinstance(keys, polars.Series)
            and isinstance(keys.dtype, polars.Struct)
            and keys.struct.fields
        ):
            return "masked", (keys.struct.unnest(), keys.is_null().to_numpy())
    if (dask := sys.modules.get("dask.dataframe")) and isinstance(
        keys, dask.DataFrame | dask.Series
    ):
        if seed is None:
            return source(keys.compute(), seed)
        return "partitions", (part.compute() for part in keys.to_delayed())
    if hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return "arrow", keys
    # Before PyArrow 16, only each chunk has the interface.
    if (pyarrow := sys.modules.get("pyarrow")) and isinstance(keys, pyarrow.ChunkedArray):
        return "chunks", keys.chunks
    # Iterating over a table would give the names of its columns.
    if hasattr(type(keys), "columns"):
        raise TypeError(f"a {type(keys).__name__} cannot be read; convert it to an Arrow table")
    return "objects", keys


def lazily(filter: Any, method: str, keys: Any) -> Any:
    """If `keys` is a Polars expression, return one that calls `method` on its values."""
    polars = sys.modules.get("polars")
    if not (polars and isinstance(keys, polars.Expr)):
        return None
    dtype = polars.Boolean if method == "contains" else polars.UInt64
    # Unlike a closure, this can be pickled with the query.
    ask = functools.partial(_ask, filter, method)
    return keys.map_batches(ask, return_dtype=dtype, is_elementwise=True)


def _ask(filter: Any, method: str, batch: Any) -> Any:
    return type(batch)(batch.name, getattr(filter, method)(batch))


def _numpy(array: Any, seed: int | None) -> Source:
    dtype = array.dtype
    if array.ndim == 2 and dtype == np.uint8 and array.shape[1] and not np.ma.is_masked(array):
        return "numpy", np.ascontiguousarray(array).view(f"V{array.shape[1]}")[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"an array of keys must have one dimension, not {array.ndim}; flatten it with ravel(), "
            "or for a tuple from each row pass numpy.rec.fromarrays(array.T)"
        )
    if dtype.names is not None:
        return "table", [array[name] for name in dtype.names]
    # A string may stand for StringDType's missing value, and only NumPy knows which.
    if dtype.kind == "O" or isinstance(getattr(dtype, "na_object", None), str):
        return "objects", array
    if isinstance(array, np.ma.MaskedArray):
        return _with_nulls(array.data, np.ma.getmaskarray(array), seed)
    if has_uneven_ticks(dtype):
        return "numpy", array.astype("datetime64[D]")
    if dtype.kind == "f" and dtype.itemsize > 8:
        with np.errstate(over="ignore"):
            doubles = array.astype(np.float64)
        # Large whole numbers are exact here, where a column of doubles would be refused.
        is_plain = (
            np.array_equal(doubles, array, equal_nan=True) and not (abs(doubles) >= 2**53).any()
        )
        return ("numpy", doubles) if is_plain else ("objects", array)
    return "numpy", array


def _pandas(pandas: Any, array: Any, seed: int | None) -> Source:
    arrays = pandas.arrays
    if isinstance(array, arrays.ArrowExtensionArray):
        return source(array.__arrow_array__(), seed)
    if isinstance(array, arrays.IntegerArray | arrays.FloatingArray | arrays.BooleanArray):
        return _with_nulls(array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna(), seed)
    if isinstance(array, pandas.Categorical):
        return ("objects", array) if seed is None else ("coded", (array.codes, array.categories))
    if isinstance(array.dtype, pandas.DatetimeTZDtype):
        array = array.tz_convert(None)
    return _numpy(np.asarray(array), seed)


def _with_nulls(values: Any, nulls: Any, seed: int | None) -> Source:
    whole = _numpy(values, seed)
    if not nulls.any():
        return whole
    if whole[0] == "objects":
        return "objects", (
            None if null else value for value, null in zip(values, nulls, strict=True)
        )
    return "masked", (values, nulls)
