"""Joins a large Parquet data set to a smaller one, and shuffles only the rows that may match.

python parquet_join.py                                   # on generated data
python parquet_join.py LARGE SMALL --on KEY... --output OUT
"""

import argparse
import tempfile
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import rsqf.dask


def join(large_path: str, small_path: str, on: list[str], output: str, rate: float) -> None:
    # With NumPy's types, one null would turn a column of ids into floats, and round them.
    large = dd.read_parquet(large_path, dtype_backend="pyarrow")
    small = dd.read_parquet(small_path, dtype_backend="pyarrow")
    for path, frame in (large_path, large), (small_path, small):
        if missing := [name for name in on if name not in frame.columns]:
            raise ValueError(f"{path} has no column {missing[0]!r}, only {list(frame.columns)}")

    keys = rsqf.dask.build(small[on], rate)
    candidates = large[rsqf.dask.isin(large[on], keys)].persist()
    # The join itself drops the false positives, so the result is exact.
    candidates.merge(small, on=on).to_parquet(output, write_index=False)

    print(f"filter:     {keys.nbytes:,} bytes for {len(small):,} rows")
    print(f"candidates: {len(candidates):,} of {len(large):,} rows")
    print(f"joined:     {len(dd.read_parquet(output)):,} rows")


def generate(folder: Path) -> tuple[str, str]:
    """Two million orders, and the one customer in twenty who is in a campaign."""
    random = np.random.default_rng(1)
    orders = pd.DataFrame({"key": random.integers(0, 10**6, 2 * 10**6)})
    orders["amount"] = random.random(len(orders))
    campaign = pd.DataFrame({"key": np.arange(0, 10**6, 20)})
    campaign["offer"] = random.integers(0, 5, len(campaign))
    dd.from_pandas(orders, npartitions=8).to_parquet(folder / "orders")
    dd.from_pandas(campaign, npartitions=2).to_parquet(folder / "campaign")
    return str(folder / "orders"), str(folder / "campaign")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("large", nargs="?", help="the data set to prefilter")
    parser.add_argument("small", nargs="?", help="the data set to build the filter from")
    parser.add_argument("--on", nargs="+", default=["key"], help="the key's columns (default: key)")
    parser.add_argument("--output", help="a new folder for the result (default: none is kept)")
    parser.add_argument("--rate", type=float, default=0.01, help="the filter's (default: 0.01)")
    parser.add_argument("--scheduler", help="a cluster's address (default: two local workers)")
    options = parser.parse_args()
    if options.large and not options.small:
        parser.error("give both data sets, or neither")
    if options.output and Path(options.output).exists():
        parser.error(f"{options.output} exists already")
    if options.scheduler and not (options.large and options.output):
        parser.error("--scheduler needs data sets and an --output that its workers can reach")

    local = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        tempfile.TemporaryDirectory() as scratch,
        Client(options.scheduler) if options.scheduler else Client(**local),
    ):
        large, small = (options.large, options.small) if options.large else generate(Path(scratch))
        try:
            join(large, small, options.on, options.output or f"{scratch}/joined", options.rate)
        except (OSError, TypeError, ValueError) as error:
            raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
