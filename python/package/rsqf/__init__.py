"""Quotient filters: compact sets that may say "yes" wrongly, and never say "no" wrongly.

`Filter` answers whether a key may be present, `Counter` how often, `Map` with which values, and
`RangeFilter` whether any key may lie in a range. Each takes whole NumPy, pandas, Polars and Arrow
columns. `rsqf.dask` builds and applies them across a cluster.
"""

import importlib
from typing import TYPE_CHECKING

# Imported now, so that no call has to import it while Python may be exiting.
from rsqf import _columns  # noqa: F401
from rsqf._native import Counter, Filter, Map, RangeFilter, __version__, from_bytes, load

__all__ = ["Counter", "Filter", "Map", "RangeFilter", "__version__", "from_bytes", "load"]

if TYPE_CHECKING:
    from rsqf import dask as dask
else:

    def __getattr__(name: str) -> object:
        # Dask is optional, and slow to import.
        if name == "dask":
            return importlib.import_module("rsqf.dask")
        raise AttributeError(f"module 'rsqf' has no attribute {name!r}")
