"""Times rsqf beside other Python filters, and prints Markdown.

Needs `pip install rbloom abloom fastbloom-rs pandas pyarrow`.
"""

import gc
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import abloom
import fastbloom_rs
import numpy as np
import pandas as pd
import pyarrow as pa
import rbloom

import rsqf

KEYS = 1_000_000
RATE = 0.01
ROUNDS = 5

Call = Callable[[Any, Any], object]


def as_list(keys: Any) -> Any:
    """The quickest way to give a column to a filter that takes Python objects."""
    if isinstance(keys, list):
        return keys
    return keys.to_pylist() if isinstance(keys, pa.Array) else keys.tolist()


def add_each(filter: Any, keys: Any) -> None:
    for key in keys:
        filter.add(key)


def ask_each(filter: Any, keys: Any) -> None:
    for key in keys:
        key in filter  # noqa: B015


def fastbloom_update(filter: Any, keys: Any) -> None:
    keys = as_list(keys)
    (filter.add_int_batch if isinstance(keys[0], int) else filter.add_str_batch)(keys)


def fastbloom_contains(filter: Any, keys: Any) -> object:
    keys = as_list(keys)
    ask = filter.contains_int_batch if isinstance(keys[0], int) else filter.contains_str_batch
    return ask(keys, check_type=False)


@dataclass
class Contender:
    name: str
    new: Callable[[], Any]
    update: Call = lambda filter, keys: filter.update(as_list(keys))
    contains: Call = lambda filter, keys: [key in filter for key in as_list(keys)]


def ours(name: str, capacity: int | None) -> Contender:
    return Contender(
        name, lambda: rsqf.Filter(capacity, RATE), rsqf.Filter.update, rsqf.Filter.contains
    )


OURS = [ours("rsqf", KEYS), ours("rsqf, no capacity", None)]
FILTERS = [
    Contender("rbloom", lambda: rbloom.Bloom(KEYS, RATE)),
    # Its default hashes cannot be stored.
    Contender("abloom", lambda: abloom.BloomFilter(KEYS, RATE, serializable=True)),
    Contender(
        "fastbloom-rs",
        lambda: fastbloom_rs.BloomFilter(KEYS, RATE),
        fastbloom_update,
        fastbloom_contains,
    ),
]
ALL = [*OURS, *FILTERS, Contender("set", set)]


def row(title: str, call: Callable[[Contender], Call], keys: Any, present: Any = None) -> None:
    """Times `call` on a filter that holds `present`. The contenders take turns."""
    best = dict.fromkeys((one.name for one in ALL), float("inf"))
    for _ in range(ROUNDS):
        for one in ALL:
            filter, work = one.new(), call(one)
            if present is not None:
                one.update(filter, present)
            start = time.perf_counter()
            work(filter, keys)
            best[one.name] = min(best[one.name], time.perf_counter() - start)
    ratios = [best["rsqf"] / best["abloom"], min(best[one.name] for one in FILTERS) / best["rsqf"]]
    cells = " | ".join(f"{seconds * 1e9 / KEYS:.1f}" for seconds in best.values())
    print(f"| {title} | {cells} | {ratios[0]:.2f} | {ratios[1]:.2f} |", flush=True)


def beside(title: str, *calls: Callable[[rsqf.Filter], object], present: list[Any]) -> None:
    """Times two calls of rsqf's, each on a filter that holds one of `present`."""
    best = [float("inf")] * 2
    for _ in range(3 * ROUNDS):
        for i, call in enumerate(calls):
            filter = rsqf.Filter(KEYS, RATE)
            filter.update(present[i])
            start = time.perf_counter()
            call(filter)
            best[i] = min(best[i], (time.perf_counter() - start) * 1e9 / KEYS)
    print(f"| {title} | {best[0]:.1f} | {best[1]:.1f} | {best[0] / best[1]:.2f} |", flush=True)


def own_calls(held: Any, asked: Any) -> None:
    print("\n| Work, against | Time | The other's | Ratio |\n|---|---|---|---|")
    marks, inserts = (lambda f: f.add_many(held)), (lambda f: f.update(held))
    beside("`add_many`, `update`", marks, inserts, present=[held[:1000]] * 2)
    marks, inserts = (lambda f: f.add_many(asked)), (lambda f: f.update(asked))
    beside("The same, with a quarter present", marks, inserts, present=[held[::4]] * 2)
    rows, probes = (pd.DataFrame({"tenant": keys % 100, "id": keys}) for keys in (held, asked))
    two, one = (lambda f: f.update(rows)), (lambda f: f.update(held))
    beside("`update` of two integer columns, of one", two, one, present=[rows[:1000], held[:1000]])
    two, one = (lambda f: f.contains(probes)), (lambda f: f.contains(asked))
    beside("`contains` of two integer columns, of one", two, one, present=[rows, held])


def main() -> None:
    gc.disable()
    random = np.random.default_rng(1)
    numbers = random.integers(0, 2**62, 2 * KEYS)
    held, absent = numbers[:KEYS], numbers[KEYS:]
    asked = random.permutation(np.concatenate([held[::2], absent[::2]]))
    held_text, asked_text = ([f"user-{n:x}" for n in keys.tolist()] for keys in (held, asked))
    held_list, asked_list = held.tolist(), asked.tolist()

    packages = ["rbloom", "abloom", "fastbloom-rs", "numpy", "pandas", "pyarrow"]
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"Python {platform.python_version()}, {versions}.\n")
    print(f"Nanoseconds a key, the best of {ROUNDS} rounds, with {KEYS:,} keys at {RATE:.0%}.")
    print("An `update` starts from a filter that has the first 1,000.\n")
    ratios = ["rsqf / abloom", "Fastest other filter / rsqf"]
    print(f"| Work | {' | '.join([one.name for one in ALL] + ratios)} |")
    print("|---" * (len(ALL) + 3) + "|")
    columns = [
        ("NumPy integers", held, asked),
        ("Arrow strings", pa.array(held_text), pa.array(asked_text)),
        ("pandas strings", pd.Series(held_text), pd.Series(asked_text)),
    ]
    lists = [("integers", held_list, asked_list), ("strings", held_text, asked_text)]
    for name, keys, probes in columns + [(f"List of {name}", *rest) for name, *rest in lists]:
        row(f"{name}: `update`", lambda one: one.update, keys, keys[:1000])
        row(f"{name}: `contains`", lambda one: one.contains, probes, keys)
    for name, keys, probes in lists:
        row(f"Single {name}: `add`", lambda _: add_each, keys)
        row(f"Single {name}: `in`", lambda _: ask_each, probes, keys)

    own_calls(held, asked)

    print("\n| Filter | Measured rate |\n|---|---|")
    for one in OURS + FILTERS:
        filter = one.new()
        one.update(filter, held)
        print(f"| {one.name} | {np.mean(np.asarray(one.contains(filter, absent))):.2%} |")


if __name__ == "__main__":
    main()
