"""Times a prefilter beside Dask's exact semi-join, on two workers, and prints Markdown."""

import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import rsqf.dask

KEYS = 10_000_000
ROWS = 40_000_000
PARTITION = 1_000_000
RATE = 0.01
ROUNDS = 2


def write(folder: Path) -> None:
    """A tenth of the rows match a key. Those alone have an even one."""
    random = np.random.default_rng(1)
    keys = 2 * random.integers(0, 2**61, KEYS)
    (folder / "keys").mkdir()
    (folder / "rows").mkdir()
    for i, part in enumerate(np.split(keys, KEYS // PARTITION)):
        pd.DataFrame({"key": part}).to_parquet(folder / "keys" / f"{i}.parquet")
    for i in range(ROWS // PARTITION):
        part = 2 * random.integers(0, 2**61, PARTITION) + 1
        part[::10] = random.choice(keys, PARTITION // 10)
        frame = pd.DataFrame({"key": part, "amount": random.random(PARTITION)})
        frame.to_parquet(folder / "rows" / f"{i}.parquet")


def summary(kept: Any) -> tuple[int, int]:
    """The rows that match and those that do not. It reads both columns."""
    totals = kept.amount.groupby(kept.key % 2).count().compute()
    return int(totals.get(0, 0)), int(totals.get(1, 0))


def prefilter(keys: Any, rows: Any) -> Any:
    return rows[rsqf.dask.isin(rows.key, rsqf.dask.build(keys.key, RATE))]


def semi_join(keys: Any, rows: Any) -> Any:
    return rows.merge(keys, on="key", how="leftsemi")


def main() -> None:
    warnings.filterwarnings("ignore", "Sending large graph")
    ways: dict[str, Callable[[Any, Any], Any]] = {
        "`rsqf.dask.build` and `isin`": prefilter,
        '`merge(how="leftsemi")`': semi_join,
    }
    best = dict.fromkeys(ways, float("inf"))
    kept = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
    ):
        write(Path(folder))
        for _ in range(ROUNDS):
            for name, way in ways.items():
                start = time.perf_counter()
                keys, rows = (dd.read_parquet(Path(folder) / part) for part in ("keys", "rows"))
                kept[name] = summary(way(keys, rows))
                best[name] = min(best[name], time.perf_counter() - start)

    print(f"Dask {version('dask')}, two workers of one thread, the best of {ROUNDS} rounds.")
    print(f"{KEYS:,} keys and {ROWS:,} rows from Parquet, of which {ROWS // 10:,} match.\n")
    print("| Way | Seconds | Times the first | Matching rows kept | Other rows kept |")
    print("|---|---|---|---|---|")
    first = next(iter(best.values()))
    for name, seconds in best.items():
        matching, other = kept[name]
        rate = other / (ROWS - ROWS // 10)
        print(f"| {name} | {seconds:.2f} | {seconds / first:.2f} | {matching:,} | {rate:.3%} |")


if __name__ == "__main__":
    main()
