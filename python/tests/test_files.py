"""Files, bytes, pickles and copies."""

import copy
import os
import pickle
import subprocess
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import rsqf

# The Rust crates wrote these.
GOLDEN = Path(__file__).parents[2] / "tests" / "golden"
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's files")


def filled(filter, *columns):
    filter.update(np.arange(1000), *columns)
    return filter


KINDS = {
    "fixed": lambda: filled(rsqf.Filter(2000, seed=9)),
    "compact": lambda: filled(rsqf.Filter(2000, compact=True)),
    "growing": lambda: filled(rsqf.Filter(seed=9)),
    "removable": lambda: filled(rsqf.Filter(2000, removable=True)),
    "counter": lambda: filled(rsqf.Counter(2000), np.arange(1, 1001)),
    "map": lambda: filled(rsqf.Map(2000), np.arange(1000)),
    "numbers": lambda: rsqf.RangeFilter(range(0, 10**6, 1000)),
    "strings": lambda: rsqf.RangeFilter(f"/a/{i // 9}/long/folder/{i}" for i in range(1000)),
}


@pytest.fixture(params=KINDS)
def original(request):
    return KINDS[request.param]()


def test_every_round_trip(original, tmp_path):
    path = tmp_path / "naïve.rsqf"
    original.save(path)
    data = original.to_bytes()
    assert path.read_bytes() == data
    mapped = rsqf.load(str(path), mmap=True)
    assert mapped.nbytes < original.nbytes
    opened = [rsqf.load(path), mapped, rsqf.from_bytes(data), rsqf.from_bytes(bytearray(data))]
    copies = [original.copy(), copy.copy(original), copy.deepcopy(original)]
    copies += [pickle.loads(pickle.dumps(original, n)) for n in (0, pickle.HIGHEST_PROTOCOL)]
    for other in [*opened, *copies, pickle.loads(pickle.dumps(mapped))]:
        assert type(other) is type(original)
        assert other == original and other.to_bytes() == data
    for other in copies:
        assert repr(other) == repr(original)
        if hasattr(other, "clear"):
            other.clear()
            assert other != original
    assert original != data


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("capacity", [2000, None])
@pytest.mark.parametrize("removable", [False, True])
def test_a_file_says_whether_it_is_removable_and_its_rate(removable, capacity, mmap, tmp_path):
    path = tmp_path / "f"
    filled(rsqf.Filter(capacity, 0.02, removable=removable)).save(path)
    for loaded in rsqf.load(path, mmap), rsqf.load(path, mmap, removable):
        assert (loaded.removable, loaded.copy().removable) == (removable, removable)
        assert loaded.rate == 0.02
    with pytest.raises(ValueError, match="leave out removable="):
        rsqf.load(path, mmap, not removable)


def test_a_removable_filter_loses_no_key_through_files(tmp_path):
    path, first, second = tmp_path / "f", np.arange(50_000), np.arange(50_000, 100_000)
    rsqf.Filter(100_000, removable=True).save(path)
    for keys in first, second:
        loaded = rsqf.load(path)
        loaded.update(keys)
        loaded.save(path)
    loaded = rsqf.load(path, removable=True)
    loaded.discard_many(first)
    assert loaded.contains(second).all()


@pytest.mark.parametrize("mmap", [False, True])
def test_a_file_of_version_1_is_removable_if_the_caller_says(mmap):
    path = GOLDEN / "rsqf-v1.bin"
    assert not rsqf.load(path, mmap).removable
    pickle.loads(pickle.dumps(rsqf.load(path, mmap, removable=True))).remove(5)


def test_pickles_of_the_first_release_load():
    old = pickle.loads((GOLDEN / "python-v1.pickle").read_bytes())
    for name in "fixed", "growing", "removable", "growing removable":
        assert old[name].contains(range(100)).all() and old[name].removable == ("removable" in name)
        assert len(old[name]) == 100 + old[name].removable
        assert old[name].add("room for more")
    assert old["counter"].counts(range(100)).tolist() == list(range(1, 101))
    assert [old["map"].get(key) for key in range(100)] == [[key] for key in range(100)]
    assert all(old["numbers"].may_contain(key, key + 1) for key in range(0, 100_000, 1000))
    assert all(old["strings"].may_contain(f"key {i}", f"key {i} ") for i in range(100))


@pytest.mark.parametrize("kind", ["fixed", "growing", "counter"])
def test_a_mapped_one_is_read_only(kind, tmp_path):
    KINDS[kind]().save(tmp_path / "f")
    mapped = rsqf.load(tmp_path / "f", mmap=True)
    assert 5 in mapped and mapped.contains(np.arange(1000)).all()
    changes = [lambda: mapped.add(5), mapped.clear, lambda: mapped.update([1])]
    for change in [*changes, lambda: mapped.update(np.zeros(10**5))]:
        with pytest.raises(TypeError, match="read-only"):
            change()
    mapped.copy().add("new")


@pytest.mark.parametrize("mmap", [False, True])
def test_damage_is_refused(original, mmap, tmp_path):
    data, path = original.to_bytes(), tmp_path / "f"
    flipped = data[:-20] + bytes([data[-20] ^ 1]) + data[-19:]
    for damaged in b"", b"RSQF", b"not a filter" * 9, data[:-1], data + b"\n", flipped:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"rsqf filter|restore|trailing") as error:
            rsqf.load(path, mmap=mmap)
        assert str(path) in str(error.value)
        with pytest.raises(ValueError):
            rsqf.from_bytes(damaged)


def test_the_systems_errors_are_pythons(tmp_path):
    missing = tmp_path / "no" / "f"
    for call in rsqf.load, rsqf.Filter().save:
        with pytest.raises(FileNotFoundError) as error:
            call(missing)
        assert error.value.filename == str(missing)
        with pytest.raises(OSError):
            call(tmp_path)
    with pytest.raises(TypeError):
        rsqf.from_bytes(5)


@POSIX
def test_a_save_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "f").write_bytes(b"old")
    script = """
import resource, rsqf
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
rsqf.Filter(100_000).save("f")
"""
    run = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True)
    assert b"OSError" in run.stderr
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("f", b"old")]


@POSIX
def test_a_save_keeps_modes_links_and_mappings(tmp_path):
    path, link = tmp_path / "f", tmp_path / "link"
    (tmp_path / "plain").touch()
    KINDS["fixed"]().save(path)
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    mapped = rsqf.load(path, mmap=True)
    rsqf.Filter().save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert len(rsqf.load(path)) == 0
    assert mapped.contains(range(1000)).all()


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_rusts_files_answer_and_are_written_back_the_same(mmap, version):
    def load(name):
        path = GOLDEN / f"{name}-v{version}.bin"
        loaded = rsqf.load(path, mmap=mmap)
        assert (loaded.to_bytes() == path.read_bytes()) == (mmap or version == 2)
        return loaded

    assert load("rsqf").contains([2**128 - 1, ("tenant", 7), "", "🦀", *range(-50, 100)]).all()
    assert load("scalable").contains(["apple", "日本語", *range(200)]).all()
    assert load("cqf").counts([2**128 - 1, ("tenant", 7), ""]).tolist() == [
        2**64 - 1,
        2**40,
        70_000,
    ]
    assert load("map").get("apple") == [5, 5, 2047]
    assert load("range").may_contain(1099, 1100)
    assert load("bytes-range").may_contain("/srv/00009", "/srv/0001")
    assert load("bytes-range-hashed").may_contain(None, None)
    with pytest.raises(ValueError, match=r"no class for .* ExactCqf"):
        load("exact-cqf")


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize(
    "name", ["blocked-bytes-v1", "blocked-wide-v1", "blocked-v2", "blocked-set-v2"]
)
def test_files_of_the_blocked_layout_load(name, mmap):
    f = rsqf.load(GOLDEN / f"{name}.bin", mmap)
    assert not f.compact and f.removable == (name == "blocked-v2")
    assert f.contains(["apple", *range(100)]).all()
    assert f <= f.copy() <= f <= f | rsqf.Filter(seed=f.seed)


def test_pickles_with_kinds_of_keys_load():
    stored = pickle.loads((GOLDEN / "python-v2.pickle").read_bytes())
    rows = [(n, uuid.UUID(int=n), Decimal(n) / 7) for n in range(100)]
    for name in "blocked", "compact", "growing", "counter", "map":
        assert stored[name].contains(rows).all()
        with pytest.raises(TypeError, match=r"column 2 .* UUIDs"):
            stored[name].contains([(n, str(key), part) for n, key, part in rows])
    with pytest.raises(TypeError, match="instants"):
        stored["times"].may_contain(0, 1)


@POSIX
def test_a_link_whose_target_does_not_exist_is_written_through(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "first").symlink_to("folder/second")
    (tmp_path / "folder" / "second").symlink_to("../target")
    rsqf.Filter(10).save(tmp_path / "first")
    assert (tmp_path / "first").is_symlink() and rsqf.load(tmp_path / "target").capacity == 10
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"):
        rsqf.Filter(10).save(tmp_path / "loop")
