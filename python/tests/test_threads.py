"""Threads that share a filter, and Ctrl-C."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rsqf

# It takes no memory, and no call on it ends by itself for hours.
ENDLESS = np.broadcast_to(np.int64(7), 2**42)


def together(*tasks):
    with ThreadPoolExecutor(len(tasks)) as pool:
        return [future.result() for future in [pool.submit(task) for task in tasks]]


@contextlib.contextmanager
def ctrl_c_soon(handler=signal.default_int_handler):
    """The signal comes from a thread, which cannot run unless the call lets go of the GIL."""
    old = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, old)


@pytest.mark.parametrize("capacity", [10**6, None])
def test_no_key_is_lost_among_writers_and_readers(capacity):
    f, other = rsqf.Filter(capacity), rsqf.Filter(capacity)
    other.update(range(-100, 0))

    def columns():
        for keys in np.split(np.arange(400_000), 10):
            f.update(keys)
            assert f.contains(keys).all()

    def singles():
        for key in range(400_000, 405_000):
            f.add(key)
            assert key in f

    def wholes():
        for _ in range(10):
            f.__ior__(other)
            assert rsqf.from_bytes(f.to_bytes()).contains(range(-100, 0)).all()

    together(columns, columns, singles, wholes)
    assert f.contains(np.arange(-100, 405_000)).all()


def test_no_count_is_lost():
    c = rsqf.Counter(100, 1e-9)
    keys = np.arange(50_000) % 10
    together(
        *[lambda: [c.update(keys) for _ in range(10)]] * 2,
        *[lambda: [c.add(3) for _ in range(5000)]] * 2,
    )
    assert c.counts([2, 3]).tolist() == [100_000, 110_000]


def test_one_thread_alone_adds_each_key():
    f = rsqf.Filter(10_000, 1e-12)
    assert sum(together(*[lambda: sum(map(f.add, range(10_000)))] * 4)) == 10_000


def test_merges_both_ways_do_not_deadlock():
    a, b = rsqf.Filter(10_000), rsqf.Filter(10_000)

    def work(first, second, start):
        for key in range(start, start + 300):
            first.add(key)
            first |= second
            assert key in second | first

    together(*(lambda args=args: work(*args) for args in [(a, b, 0), (b, a, 300), (a, a, 600)]))
    assert (a | b).contains(range(900)).all()


@pytest.mark.parametrize("new", [rsqf.Filter, lambda: rsqf.Filter(10), lambda: rsqf.Counter(10)])
def test_ctrl_c_stops_an_update_and_undoes_it(new):
    f = new()
    f.add("before")
    before = f.to_bytes()
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        f.update(ENDLESS)
    assert f.to_bytes() == before
    f.add("after")


def test_ctrl_c_stops_a_lookup():
    long_keys = np.broadcast_to(np.array(b"x" * 10_000), 10**9)
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        rsqf.Filter().contains(long_keys)


def test_ctrl_c_stops_an_iterable_that_runs_no_python():
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        rsqf.Filter().update(itertools.repeat(1))


def test_a_signal_handler_may_read_but_not_change():
    f, seen = rsqf.Filter(), []
    f.add("before")

    def handler(*_):
        seen.append(("before" in f, 7 in f))
        f.add("during")

    with pytest.raises(RuntimeError, match="signal handler"), ctrl_c_soon(handler):
        f.update(ENDLESS)
    assert seen == [(True, False)]


def test_the_size_counts_the_table():
    assert sys.getsizeof(rsqf.Filter(10**6)) > rsqf.Filter(10**6).nbytes > 10**6


BUSY = """
import os, threading, time
import numpy as np, rsqf
f, keys = rsqf.Filter(10), np.broadcast_to(np.array("x" * 1000), 10**9)
f.add("before")
threading.Thread(target=f.update, args=[keys], daemon=True).start()
time.sleep(0.2)
"""


def run(script):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("call", ["contains", "update"])
@pytest.mark.parametrize(
    "keys",
    [
        "np.broadcast_to(np.array('x' * 1000), 10**9)",
        "map(time.sleep, [0.001] * 10**4)",
        "[uuid.UUID(int=1)] * 10**6",
    ],
    ids=["without the GIL", "in an iterator", "in our Python"],
)
def test_python_exits_cleanly_under_a_daemon_thread(call, keys):
    """The exit starts before the first look for Ctrl-C, and lasts until after it."""
    script = f"""
import os, threading, time, uuid
import numpy as np, rsqf
f = rsqf.Filter(10)
f.contains(np.array(["the first call imports modules"]))
threading.Thread(target=f.{call}, args=[{keys}], daemon=True).start()
time.sleep(0.02)
class Slow:
    def __del__(self, sleep=time.sleep, write=os.write):
        sleep(0.3)
        write(1, b"ended")
slow = Slow()
"""
    assert run(script) == "ended"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_does_not_wait_for_a_thread_that_it_lacks():
    child = """
if os.fork() == 0:
    assert "before" in f and f.contains(["before"]).all() and f.copy().add("after")
    for change in lambda: f.add("after"), lambda: f.update(np.zeros(10**5)), f.clear:
        try:
            change()
        except RuntimeError as error:
            print("forked" in str(error), flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert run(BUSY + child) == "True\n" * 3
