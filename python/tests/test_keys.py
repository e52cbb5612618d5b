"""Which values are one key, checked against the bytes in docs/format.md."""

import datetime as dt
import enum
import ipaddress
import struct
import uuid
import zoneinfo
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from xxhash import xxh3_64_intdigest

import rsqf
from rsqf._native import _hashes

SEED = 0x0123456789ABCDEF
UTC_NOON = 1_709_208_000 * 10**9  # 2024-02-29 12:00
HOUR = 3_600 * 10**9


def xxh3(data):
    return xxh3_64_intdigest(data, SEED)


def small(number):
    return xxh3(number.to_bytes(8, "little"))


def tagged(tag, number):
    return xxh3(bytes([tag]) + (number % 2**128).to_bytes(16, "little"))


class Colour(enum.IntEnum):
    RED = 1


NULL = xxh3(b"") ^ (2**64 - 1)
SAME = [
    (small(1), [1, 1.0, True, Colour.RED, np.int8(1), np.uint64(1), np.True_, pa.scalar(1)]),
    (small(1), [np.float16(1), np.float32(1), np.float64(1), np.longdouble(1)]),
    (small(0), [0, -0.0, False]),
    (small(2**63), [2**63, 2.0**63, np.uint64(2**63)]),
    (tagged(1, -5), [-5, -5.0, np.int16(-5)]),
    (tagged(1, -(2**127)), [-(2**127), -(2.0**127), np.float64(-(2.0**127))]),
    (tagged(0, 2**128 - 1), [2**128 - 1]),
    (xxh3(b"\xff" + struct.pack("<d", 0.5)), [0.5, np.float16(0.5), np.float32(0.5)]),
    (xxh3(b"\xff" + struct.pack("<d", 2.0**127)), [2.0**127, np.float32(2.0**127)]),
    (xxh3(b"\xff" + struct.pack("<d", np.inf)), [np.inf, np.float32("inf")]),
    (xxh3(b"a"), ["a", b"a", bytearray(b"a"), memoryview(b"a"), np.str_("a"), np.bytes_(b"a")]),
    (xxh3("naïve 🦀".encode()), ["naïve 🦀"]),
    (xxh3(b"\xed\xb2\x80"), ["\udc80"]),
    (xxh3(bytes(range(16))), [uuid.UUID(bytes=bytes(range(16)))]),
    (xxh3(bytes([192, 0, 2, 1])), [ipaddress.ip_address("192.0.2.1")]),
    (NULL, [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")]),
    (xxh3(struct.pack("<QQ", xxh3(b"a"), small(7))), [("a", 7), (b"a", 7.0)]),
    (
        tagged(0xFE, UTC_NOON),
        [
            dt.datetime(2024, 2, 29, 12),
            dt.datetime(2024, 2, 29, 13, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo")),
            pd.Timestamp("2024-02-29 07:00", tz="America/New_York"),
            *(np.datetime64("2024-02-29T12", unit) for unit in ["h", "m", "10s", "ms", "ns"]),
        ],
    ),
    (tagged(0xFE, UTC_NOON + 1), [pd.Timestamp(UTC_NOON + 1), np.datetime64(UTC_NOON + 1, "ns")]),
    (
        tagged(0xFE, -365 * 24 * HOUR),
        [dt.date(1969, 1, 1), np.datetime64("1969"), np.datetime64("1969-01")],
    ),
    (
        tagged(0xFD, HOUR),
        [dt.timedelta(hours=1), pd.Timedelta("1h"), np.timedelta64(HOUR * 1000, "ps")],
    ),
    (tagged(0xFC, HOUR + 5000), [dt.time(1, 0, 0, 5)]),
    (tagged(0xFC, 123456789), [pa.scalar(123456789, pa.time64("ns"))]),
    (tagged(0xFE, 10**6), [pa.array([1]).view(pa.date64())[0], pa.scalar(1, pa.timestamp("ms"))]),
    (small(1200), [Decimal("1200.00"), Decimal("12e2"), pa.scalar(Decimal("1200.0"))]),
    (small(0), [Decimal("-0.00"), Decimal("0e999999")]),
    (tagged(0, 10**37 + 1), [Decimal(10**37 + 1)]),
    (xxh3(b"\xff" + struct.pack("<d", -19.99)), [Decimal("-19.99"), Decimal("-19.9900"), -19.99]),
    (xxh3(b"\xff" + struct.pack("<d", 1e50)), [Decimal("1e50"), Decimal(10**50)]),
    (xxh3(b"\xfb-1000000000000001e-15"), [Decimal("-1.00000000000000100")]),
    (xxh3(b"\xfb1e-400"), [Decimal("10e-401")]),
    (NULL, [Decimal("NaN"), Decimal("sNaN"), pa.scalar(None, pa.time64("ns"))]),
    (xxh3(b"a\0"), [np.void(b"a\0"), np.array([97, 0], np.uint8)]),
    (xxh3(b"a"), [pa.array(["a"]).dictionary_encode()[0]]),
    (
        xxh3(struct.pack("<QQ", xxh3(b"a"), small(7))),
        [np.rec.fromrecords([("a", 7)])[0], pa.scalar({"a": "a", "b": 7})],
    ),
]


@pytest.mark.parametrize(("expected", "key"), [(h, key) for h, keys in SAME for key in keys])
def test_a_key_has_the_hash_that_the_format_gives(expected, key):
    assert _hashes([key], SEED).tolist() == [expected]
    one, many = rsqf.Filter(1, 1e-15, seed=SEED), rsqf.Filter(1, 1e-15, seed=SEED)
    one.add(key)
    many.update([key])
    assert one == many
    assert key in many


@pytest.mark.parametrize("key", [[1], {1}, {}, object(), 1j, np.complex64(1), pd.Period("2024")])
def test_any_other_type_is_named(key):
    f = rsqf.Filter(10)
    for call in f.add, f.__contains__, lambda key: f.update([1, key]), lambda k: f.add((1, k)):
        with pytest.raises(TypeError, match=type(key).__name__):
            call(key)
    assert len(f) == 0


def test_keys_past_the_limits_are_refused():
    f = rsqf.Filter(10)
    for number in 2**128, -(2**127) - 1:
        with pytest.raises(OverflowError, match="as bytes"):
            f.add(number)
    nested = ()
    for _ in range(1000):
        nested = (nested,)
    with pytest.raises(RecursionError, match="32 deep"):
        f.add(nested)
    with pytest.raises(TypeError, match="no fixed length"):
        f.add(np.timedelta64(1, "M"))
    with pytest.raises(TypeError, match="zone"):
        f.add(dt.time(1, tzinfo=dt.UTC))
