"""Times a semi-join of ten million rows by a million keys, with its memory, and prints Markdown.

Each way runs in a process of its own. Needs Linux, and `pip install pandas polars pyarrow`.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

import rsqf

ROWS, KEYS, ROUNDS = 10_000_000, 1_000_000, 3


def prefilter(rows: Any, keys: Any) -> Any:
    filter = rsqf.Filter(len(keys))
    filter.update(keys)
    return filter.contains(rows)


def confirmed(rows: Any, keys: Any) -> Any:
    return rows[prefilter(rows, keys)].isin(keys)


WAYS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    "rsqf, on pandas": (pd.Series, prefilter),
    "The same, confirmed by `isin`": (pd.Series, confirmed),
    "pandas's `isin`": (pd.Series, lambda rows, keys: rows.isin(keys)),
    "rsqf, on Polars": (pl.Series, prefilter),
    "Polars's `is_in`": (pl.Series, lambda rows, keys: rows.is_in(keys.implode())),
}


def megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def measure(way: str, kind: str) -> None:
    random = np.random.default_rng(1)
    ids = random.integers(0, 2**62, 10 * KEYS)
    columns = [pl.Series(random.choice(ids, ROWS)), pl.Series(ids[:KEYS])]
    if kind == "strings":
        columns = [column.cast(pl.String) for column in columns]
    series, join = WAYS[way]
    rows, keys = (column if series is pl.Series else column.to_pandas() for column in columns)
    # This starts the peak afresh.
    Path("/proc/self/clear_refs").write_text("5")
    before, best, memory = megabytes("VmRSS"), float("inf"), 0.0
    for _ in range(ROUNDS):
        start = time.perf_counter()
        kept = join(rows, keys).sum()
        best, memory = min(best, time.perf_counter() - start), memory or megabytes("VmHWM") - before
    print(f"| {kind} | {way} | {best:.3f} | {memory:.0f} | {kept:,} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(*sys.argv[1:])
    else:
        print(
            f"{ROWS:,} rows by {KEYS:,} keys; Polars {pl.__version__}. Times include the build.\n"
        )
        print(
            "| Keys | Way | Seconds | Added peak, MB | Rows kept |\n|---|---|---|---|---|",
            flush=True,
        )
        for kind in "integers", "strings":
            for way in WAYS:
                subprocess.run([sys.executable, __file__, way, kind], check=True)
