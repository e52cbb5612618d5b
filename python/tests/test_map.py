import numpy as np
import pytest

import rsqf


def test_it_keeps_every_value():
    m = rsqf.Map(10, 1e-9)
    for value in 700, 3, 3:
        m.add("chunk", value)
    assert (m.get("chunk"), m.get("other"), len(m)) == ([3, 3, 700], [], 3)
    m.remove("chunk", 3)
    with pytest.raises(KeyError):
        m.remove("chunk", 4)
    assert m.get("chunk") == [3, 700]
    assert "chunk" in m and "other" not in m


def test_columns():
    keys, values = np.arange(60_000) // 2, np.arange(60_000)
    m = rsqf.Map(len(keys), 1e-9)
    m.update(keys, values)
    rows, found = m.get_many(np.arange(-1, 30_000))
    assert np.array_equal(rows, keys + 1)
    assert np.array_equal(found, values)
    assert m.contains([-1, 0]).tolist() == [False, True]


def test_a_value_that_does_not_fit_changes_nothing():
    m = rsqf.Map(100_000, value_bits=16)
    with pytest.raises(ValueError, match="65536"):
        m.update(np.arange(70_000), np.arange(70_000))
    for value in -1, 2**16:
        with pytest.raises(ValueError, match=str(value)):
            m.add("a", value)
    assert len(m) == 0
    with pytest.raises(ValueError, match="value_bits is 33"):
        rsqf.Map(10, value_bits=33)
