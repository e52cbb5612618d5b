"""The examples in the docstrings and the manual run, and give what they show."""

import doctest
import re
from pathlib import Path

import pytest

import rsqf

ROOT = Path(__file__).parents[2]
CLASSES = [rsqf.Filter, rsqf.Counter, rsqf.Map, rsqf.RangeFilter]


@pytest.mark.parametrize("kind", CLASSES)
def test_docstrings(kind):
    assert all(getattr(kind, name).__doc__ for name in vars(kind) if not name.startswith("_"))
    test = doctest.DocTestParser().get_doctest(kind.__doc__, {"rsqf": rsqf}, kind.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@pytest.mark.parametrize("page", ["python/README.md", "docs/python.md", "docs/dask.md"])
def test_pages(page, tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})
