"""rsqf.dask, on a cluster of processes that these tests start on 127.0.0.1."""

import datetime
import functools
import os
import subprocess
import sys
import uuid
from operator import iadd, ior
from pathlib import Path

import cloudpickle
import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client

import rsqf.dask

ABSENT = np.arange(-500_000, 0)


@pytest.fixture(scope="module")
def cluster_client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        # By default the cluster gives up on a worker that takes over 15 s to restart.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"}),
        Client(n_workers=2, threads_per_worker=1, processes=True, **local) as client,
    ):
        yield client


@pytest.fixture
def client(cluster_client):
    cluster_client.wait_for_workers(2, timeout=180)
    return cluster_client


def series_of(spans, before=lambda span: None):
    """A partition for each range, made on a worker."""

    def partition(span):
        before(span)
        return pd.Series(np.arange(span.start, span.stop), name="key")

    return dd.from_map(partition, spans, meta=pd.Series([], dtype="int64", name="key"))


def die_once(marker, fatal):
    """Ends the worker that makes the partition `fatal`, on the second run that reaches it."""

    def before(span):
        if span == fatal:
            with marker.open("a") as file:
                file.write(".")
            if marker.read_text() == "..":
                os._exit(1)

    return before


LAYOUTS = {
    "even": [range(i, i + 10_000) for i in range(0, 200_000, 10_000)],
    "skewed": [range(3), range(3, 199_000), *(range(i, i + 10) for i in range(199_000, 199_100))],
    "with empty ones": [range(0), range(100_000), range(0), range(100_000, 200_000), range(0)],
    "overlapping": [range(i, i + 100_000) for i in range(0, 100_000, 10_000)],
    "single": [range(200_000)],
}


@pytest.mark.parametrize("spans", LAYOUTS.values(), ids=LAYOUTS)
def test_the_rate_holds_however_the_keys_are_partitioned(client, spans):
    rows = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    keys, exact = np.unique(rows, return_counts=True)
    f, c = rsqf.dask.build(series_of(spans)), rsqf.dask.count(series_of(spans))
    assert f.contains(keys).all()
    assert f.contains(ABSENT).mean() <= 0.01
    assert f.nbytes < 1.6 * len(keys)
    assert (c.counts(keys) >= exact).all()
    assert (c.counts(keys) > exact).mean() <= 0.01
    assert c.total() == exact.sum()


@pytest.mark.parametrize("whole", [rsqf.Filter(200_000), rsqf.Filter(), rsqf.Counter(200_000)])
def test_days_that_are_built_like_a_month_merge_at_its_rate(client, whole):
    is_filter = isinstance(whole, rsqf.Filter)
    gather, merge = (rsqf.dask.build, ior) if is_filter else (rsqf.dask.count, iadd)
    days = [series_of([range(i, i + 20_000)] * 2) for i in range(0, 200_000, 20_000)]
    with pytest.raises(ValueError, match="empty_like"):
        functools.reduce(merge, map(gather, days), whole.copy())
    month = functools.reduce(merge, (gather(day, like=whole) for day in days), whole.copy())
    assert month.contains(np.arange(200_000)).all()
    assert month.contains(ABSENT).mean() <= 0.01


def test_no_rows(client):
    f = rsqf.dask.build(series_of([range(0)] * 3))
    assert len(f) == 0
    assert not rsqf.dask.isin(series_of([range(10)]), f).compute().any()
    assert rsqf.dask.count(series_of([range(0)])).total() == 0


def test_a_killed_worker_loses_no_key_and_counts_none_twice(client, tmp_path):
    spans = [range(i, i + 2000) for i in range(0, 30_000, 1000)]
    workers = set(client.nthreads())
    c = rsqf.dask.count(series_of(spans, die_once(tmp_path / "runs", spans[20])), 1e-9)
    assert (tmp_path / "runs").read_text() == "..."
    assert workers - set(client.nthreads())
    assert c.counts(np.arange(31_000)).tolist() == [1] * 1000 + [2] * 29_000 + [1] * 1000


def test_isin_outlives_a_worker(client, tmp_path):
    spans = [range(i, i + 1000) for i in range(0, 20_000, 1000)]
    f = rsqf.dask.build(series_of([range(5000, 15_000)]), 1e-9)
    mask = rsqf.dask.isin(series_of(spans, die_once(tmp_path / "runs", spans[10])), f)
    assert mask.sum().compute() == 10_000
    assert np.flatnonzero(mask.compute()).tolist() == list(range(5000, 15_000))
    assert (tmp_path / "runs").read_text() == "..."


def test_each_worker_gets_the_filter_once_and_the_client_no_key(client):
    def received(dask_worker):
        return [key for entry in dask_worker.transfer_incoming_log for key in entry["keys"]]

    def sent_to_client(dask_worker):
        log = dask_worker.transfer_outgoing_log
        return [str(key) for entry in log if entry["who"] is None for key in entry["keys"]]

    client.run(lambda dask_worker: dask_worker.transfer_outgoing_log.clear())
    keys = series_of([range(i, i + 10_000) for i in range(0, 400_000, 10_000)])
    f = rsqf.dask.build(keys)
    # The number of rows, and the filter.
    assert sum(map(len, client.run(sent_to_client).values())) == 2

    client.run(lambda dask_worker: dask_worker.transfer_incoming_log.clear())
    total = rsqf.dask.isin(keys, f).sum()
    assert len(cloudpickle.dumps(dict(total.optimize().dask))) < 1.5 * f.nbytes
    assert total.compute() == 400_000
    for arrivals in client.run(received).values():
        assert sum(str(key).startswith("rsqf-filter") for key in arrivals) <= 1


def test_isin_is_lazy_and_lines_up_with_its_frame(client):
    table = pd.DataFrame({"name": ["a", None, "b", "c"] * 5, "n": range(20)}, index=range(5, 25))
    frame = dd.from_pandas(table, npartitions=3)
    f = rsqf.dask.build(dd.from_pandas(pd.Series(["b", None], dtype="category")), 1e-9)
    mask = rsqf.dask.isin(frame.name, f)
    f.clear()
    assert isinstance(mask, dd.Series) and mask.dtype == bool
    assert frame[mask].n.compute().tolist() == [n for n in range(20) if n % 4 in (1, 2)]
    assert not rsqf.dask.isin(frame.name, f).compute().any()

    by_index = rsqf.dask.build(frame.loc[10:12].index, 1e-9)
    assert frame[rsqf.dask.isin(frame.index, by_index)].n.compute().tolist() == [5, 6, 7]


def test_it_needs_no_cluster():
    with dask.config.set(scheduler="threads"):
        f = rsqf.dask.build(series_of(LAYOUTS["even"]), seed=5)
        assert f.seed == 5
        assert rsqf.dask.isin(series_of(LAYOUTS["even"]), f).compute().all()


def test_bad_arguments_are_refused_before_any_work():
    series = series_of([range(1)], lambda _: pytest.fail("a partition was made"))
    with pytest.raises(ValueError, match="rate is 2"):
        rsqf.dask.build(series, 2)
    with pytest.raises(TypeError, match="pandas Series"):
        rsqf.dask.build(pd.Series([1]))
    with pytest.raises(TypeError, match="set"):
        rsqf.dask.isin(series, {1})


def test_a_frame_is_a_column_of_tuples(client):
    table = pd.DataFrame({"tenant": ["a", "b"] * 500, "id": range(1000)})
    frame = dd.from_pandas(table, npartitions=4)
    wanted = rsqf.dask.build(frame[frame.id < 10], 1e-9)
    assert frame[rsqf.dask.isin(frame, wanted)].compute().id.tolist() == list(range(10))
    assert rsqf.dask.count(frame[["tenant"]], 1e-9)[("a",)] == 500
    assert wanted.contains(frame).sum() == 10 and wanted.add(("c", 1))
    direct = rsqf.Filter(1000)
    direct.update(frame)
    assert direct.contains(table).all()


@pytest.mark.parametrize("key", [uuid.UUID(int=7), datetime.date(2024, 2, 29), ("a", 1)], ids=type)
def test_keys_that_dask_has_made_text_are_refused(key):
    column, f = pd.Series([key] * 4), rsqf.Filter(10)
    f.update(column)
    with dask.config.set(scheduler="sync"):
        converted = dd.from_pandas(column, npartitions=2)
        with pytest.raises(TypeError, match=r"dataframe\.convert-string"):
            rsqf.dask.isin(converted, f).compute()
        with pytest.raises(TypeError, match=r"dataframe\.convert-string"):
            rsqf.dask.build(converted).contains(column)
        with dask.config.set({"dataframe.convert-string": False}):
            assert rsqf.dask.isin(dd.from_pandas(column, npartitions=2), f).compute().all()


def test_the_example_gives_the_exact_join_on_two_columns_with_large_ids_and_a_null(tmp_path):
    def write(name, numbers, **more):
        ids = [None, *(2**60 + numbers[1:]).tolist()]
        table = pa.table({"tenant": (numbers % 3).astype(str), "id": ids, **more})
        pq.write_table(table, tmp_path / name)
        return pd.read_parquet(tmp_path / name, dtype_backend="pyarrow")

    large = write("large.parquet", np.arange(50_000) % 20_000, row=range(50_000))
    small = write("small.parquet", np.arange(0, 30_000, 7))
    example = Path(__file__).parents[1] / "examples" / "parquet_join.py"
    options = ["large.parquet", "small.parquet", "--on", "tenant", "id", "--output", "joined"]
    subprocess.run([sys.executable, example, *options], cwd=tmp_path, check=True)
    joined = pd.read_parquet(tmp_path / "joined")
    assert len(joined) > 7000 and sorted(joined.row) == sorted(large.merge(small).row)


@pytest.mark.parametrize("setting", [{"rate": 1e-6}, {"seed": 1}])
def test_a_part_cannot_have_settings_of_its_own(setting):
    keys = dd.from_pandas(pd.Series([1]), npartitions=1)
    with pytest.raises(ValueError, match="leave out"):
        rsqf.dask.build(keys, like=rsqf.Filter(10), **setting)
