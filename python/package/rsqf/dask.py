"""Filters for Dask series and frames, which may be larger than any one machine.

Keys stay on the workers, and only filters travel. No task changes its inputs, so one that is run
again after a worker has died counts nothing twice.
"""

import hashlib
from typing import Any, TypeAlias, TypeVar

try:
    import dask.dataframe as dd
    import pandas as pd
    from dask import delayed
except ImportError as error:
    raise ImportError("rsqf.dask needs Dask; install the extra rsqf[dask]") from error

from rsqf._native import Counter, Filter, from_bytes

__all__ = ["build", "count", "isin"]

_Keys: TypeAlias = dd.Series | dd.DataFrame
_Kind = TypeVar("_Kind", Filter, Counter)
# How many parts one task merges. More would copy each key less often, and need more memory.
_FAN_IN = 8


def build(
    series: _Keys, rate: float | None = None, *, seed: int | None = None, like: Filter | None = None
) -> Filter:
    """Compute a Filter of the values in `series`, with a false-positive rate of at most `rate`.

    That is 0.01 by default, and `seed` is 0.

    `series` may be a frame of the key's columns instead, whose rows are tuples.

    The rate holds however the keys are partitioned, and however often they repeat. The series is
    computed twice, first to count its rows: persist it if that is dear. The filter is as small as
    the rate allows, so it may have little room for more keys.

    With `like`, the result is a part of that filter, as from its `empty_like`, and so merges into
    it. It then has that filter's rate and seed, and the series is computed only once.
    """
    return _gather(Filter, series, rate, seed, like)


def count(
    series: _Keys,
    rate: float | None = None,
    *,
    seed: int | None = None,
    like: Counter | None = None,
) -> Counter:
    """Compute a Counter of the values in `series`. Otherwise as `build`."""
    return _gather(Counter, series, rate, seed, like)


def isin(series: _Keys, filter: Filter | Counter) -> dd.Series:
    """Return a lazy series of bool: whether each value or row may be in `filter`, as that is now.

    The filter is one task of the graph, so each worker gets it once, whatever the number of
    partitions, and a new worker can still get it after others have died.
    """
    _check_keys(series)
    if not isinstance(filter, Filter | Counter):
        raise TypeError(f"expected a rsqf.Filter or Counter, but got a {type(filter).__name__}")
    data = filter.to_bytes()
    name = f"rsqf-filter-{hashlib.sha256(data).hexdigest()[:32]}"
    shared = delayed(from_bytes)(data, dask_key_name=name)
    meta = _contains(series._meta, filter)
    return series.map_partitions(_contains, shared, meta=meta)


def _check_keys(series: object) -> None:
    if not isinstance(series, dd.Series | dd.DataFrame):
        found = f"{type(series).__module__.partition('.')[0]} {type(series).__name__}"
        raise TypeError(f"expected a Dask Series or DataFrame, but got a {found}")


def _gather(
    kind: type[_Kind], series: _Keys, rate: float | None, seed: int | None, like: _Kind | None
) -> _Kind:
    _check_keys(series)
    if like is None:
        rate, seed = 0.01 if rate is None else rate, 0 if seed is None else seed
        # Refuses bad settings before any work is done.
        kind._part(0, rate, seed)
        # Fingerprints for all the rows, in slots for each partition's keys alone.
        empty = kind._part(_with_room(len(series)), rate, seed)
    elif isinstance(like, kind):
        if rate not in (None, like.rate) or seed not in (None, like.seed):
            raise ValueError("a part has the rate and the seed of like; leave out rate and seed")
        empty = like.empty_like()
    else:
        raise TypeError(f"like must be a rsqf.{kind.__name__}, but is a {type(like).__name__}")
    parts = [delayed(_part)(empty.to_bytes(), keys) for keys in series.to_delayed()]
    while len(parts) > _FAN_IN:
        parts = [delayed(_merge)(*parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    last = delayed(_finish)(rate, *parts) if like is None else delayed(_merge)(*parts)
    whole: _Kind = last.compute()
    return whole


def _part(empty: bytes, keys: Any) -> Any:
    part = from_bytes(empty)
    part.update(keys)
    return part


def _merge(first: _Kind, *others: _Kind) -> _Kind:
    return first.union(*others) if isinstance(first, Filter) else first.merged(*others)


def _with_room(keys: int) -> int:
    return keys + keys // 100 + 16


def _finish(rate: float, *parts: _Kind) -> _Kind:
    """Rows that repeat a key asked for longer fingerprints than the rate needs. This cuts them."""
    whole = _merge(*parts)
    cut = whole._part(_with_room(len(whole)), rate, whole.seed)
    cut.update(whole)
    return cut


def _contains(keys: Any, filter: Filter | Counter) -> Any:
    index = keys if isinstance(keys, pd.Index) else keys.index
    name = None if isinstance(keys, pd.DataFrame) else keys.name
    return pd.Series(filter.contains(keys), index=index, name=name, copy=False)
