"""Measures the size, traffic and memory of rsqf.dask on two workers, and prints Markdown.

The argument is the number of keys, such as 1e9. Linux only.
"""

import resource
import sys
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import rsqf.dask

PARTITION = 10_000_000


def partition(start: int) -> Any:
    return pd.Series(np.arange(start, start + PARTITION), copy=False)


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def received_bytes(dask_worker: Any) -> int:
    return sum(entry["total"] for entry in dask_worker.transfer_incoming_log)


def main() -> None:
    keys = int(float(sys.argv[1])) if len(sys.argv) > 1 else 2 * 10**8
    series = dd.from_map(partition, range(0, keys, PARTITION), meta=pd.Series([], dtype="int64"))
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **local) as client:
        filter = rsqf.dask.build(series, 0.01)
        sizes = {
            "The filter": filter.nbytes,
            "Sent between workers": sum(client.run(received_bytes).values()),
            "Peak memory of a worker": max(client.run(peak_bytes).values()),
            "Peak memory of the client": peak_bytes(),
        }
    assert filter.contains(partition(keys - PARTITION)).all()
    rate = filter.contains(partition(keys)).mean()
    print(f"`build` of {keys:,} keys at 1%, in partitions of {PARTITION:,}, on two workers.\n")
    print(f"| What | Measured |\n|---|---|\n| Rate | {rate:.2%} |")
    for name, size in sizes.items():
        print(f"| {name} | {size / 1e9:.2f} GB |")


if __name__ == "__main__":
    main()
