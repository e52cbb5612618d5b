"""The keys that the native module does not know by itself, put in terms that it does."""

import datetime
import decimal
import ipaddress
import sys
import uuid
from typing import Any, Literal

import numpy as np

Clock = Literal["instant", "duration", "time of day"]
# A form, and what that takes. A "builtin" is None, a number, bytes, a str or a tuple of keys. A
# "decimal" is its digits and their exponent, a time its nanoseconds, and the rest their bytes.
Plain = tuple[Literal["builtin", "decimal", "text", "uuid", "address"] | Clock, Any]

_EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)
_SECOND = 10**9
# So many nanoseconds for so many ticks.
_UNITS = {
    "W": (604_800 * _SECOND, 1),
    "D": (86_400 * _SECOND, 1),
    "h": (3_600 * _SECOND, 1),
    "m": (60 * _SECOND, 1),
    "s": (_SECOND, 1),
    "ms": (10**6, 1),
    "us": (10**3, 1),
    "ns": (1, 1),
    "ps": (1, 10**3),
    "fs": (1, 10**6),
    "as": (1, 10**9),
}


def tick(dtype: np.dtype[Any]) -> tuple[int, int]:
    """Return the tick of a NumPy time type, as a fraction of nanoseconds."""
    unit, count = np.datetime_data(dtype)
    if unit not in _UNITS:
        raise TypeError(f"a {dtype} has no fixed length, so it cannot be a key; convert it to days")
    nanoseconds, per = _UNITS[unit]
    return count * nanoseconds, per


def has_uneven_ticks(dtype: np.dtype[Any]) -> bool:
    """Return whether these are dates that must be converted to days."""
    return dtype.kind == "M" and np.datetime_data(dtype)[0] not in _UNITS


def plain(key: Any) -> Plain:
    """Return the key that `key` stands for, or raise TypeError."""
    # This comes first because a timedelta64 is a np.integer too.
    if isinstance(key, np.datetime64 | np.timedelta64):
        return _numpy_time(key)
    if isinstance(key, np.integer | np.bool_):
        return "builtin", int(key)
    if isinstance(key, np.floating):
        # A long double holds integers that a float would round.
        return "builtin", int(key) if key.is_integer() and abs(float(key)) < 2.0**127 else float(
            key
        )
    if isinstance(key, str):
        return "text", key.encode(errors="surrogatepass")
    if isinstance(key, uuid.UUID):
        return "uuid", key.bytes
    if isinstance(key, bytearray | memoryview):
        return "builtin", bytes(key)
    if pandas := sys.modules.get("pandas"):
        if key is pandas.NA or key is pandas.NaT:
            return "builtin", None
        if isinstance(key, pandas.Timestamp | pandas.Timedelta):
            return _numpy_time(key.asm8)
    if isinstance(key, datetime.date | datetime.timedelta | datetime.time):
        return _python_time(key)
    if isinstance(key, decimal.Decimal):
        return _decimal(key)
    if isinstance(key, ipaddress.IPv4Address | ipaddress.IPv6Address):
        return "address", key.packed
    if (pyarrow := sys.modules.get("pyarrow")) and isinstance(key, pyarrow.Scalar):
        return _arrow(pyarrow, key)
    if key is np.ma.masked:
        return "builtin", None
    # These are the rows of the arrays that hold tuples and raw bytes.
    if isinstance(key, np.void | np.ma.mvoid) and key.dtype.names is not None:
        return "builtin", tuple(key[name] for name in key.dtype.names)
    if isinstance(key, np.void) or (
        isinstance(key, np.ndarray) and (key.ndim, key.dtype) == (1, np.uint8)
    ):
        return "builtin", key.tobytes()
    raise TypeError(
        f"a value of type {type(key).__name__} cannot be a key here; use a number, str, bytes, "
        "None, a date or a time, or for a Filter, Counter or Map a tuple of them"
    )


def _decimal(key: decimal.Decimal) -> Plain:
    sign, digits, exponent = key.as_tuple()
    if not key.is_finite():
        return "builtin", None if key.is_nan() else float(key)
    return "decimal", ("-" * sign + "".join(map(str, digits)), exponent)


def _arrow(pyarrow: Any, key: Any) -> Plain:
    """Python's own times are coarser than Arrow's, so those are read from their ticks."""
    kind, types = key.type, pyarrow.types
    if not key.is_valid:
        return "builtin", None
    if types.is_dictionary(kind):
        return "builtin", key.value
    if types.is_struct(kind):
        return "builtin", tuple(key[i] for i in range(kind.num_fields))
    if types.is_date(kind):
        return "instant", key.value * _UNITS["D" if types.is_date32(kind) else "ms"][0]
    clocks: dict[Clock, bool] = {
        "instant": types.is_timestamp(kind),
        "duration": types.is_duration(kind),
        "time of day": types.is_time(kind),
    }
    for clock, is_it in clocks.items():
        if is_it:
            return clock, key.value * _UNITS[kind.unit][0]
    return "builtin", key.as_py()


def _numpy_time(key: Any) -> Plain:
    if np.isnat(key):
        return "builtin", None
    if has_uneven_ticks(key.dtype):
        key = key.astype("datetime64[D]")
    nanoseconds, per = tick(key.dtype)
    clock: Clock = "instant" if key.dtype.kind == "M" else "duration"
    return clock, int(key.astype(np.int64)) * nanoseconds // per


def _python_time(key: datetime.date | datetime.timedelta | datetime.time) -> Plain:
    clock: Clock = "instant"
    if isinstance(key, datetime.timedelta):
        clock, span = "duration", key
    elif isinstance(key, datetime.time):
        if key.tzinfo is not None:
            raise TypeError("a time of day with a zone cannot be a key; give it a date, or no zone")
        clock, span = "time of day", datetime.datetime.combine(_EPOCH, key) - _EPOCH
    elif isinstance(key, datetime.datetime):
        span = key.replace(tzinfo=None) - _EPOCH - (key.utcoffset() or datetime.timedelta())
    else:
        span = key - _EPOCH.date()
    return clock, span // _MICROSECOND * 1000
