import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from l2hd.errors import L2HDError
from l2hd.tasks import sources

CONTENT = b"published content"


@pytest.fixture(params=["hash published", "hash unknown"])
def served(request, mirror, monkeypatch):
    (mirror.folder / "file.npy").write_bytes(CONTENT)
    if request.param == "hash published":
        hashes = {"file.npy": hashlib.sha256(CONTENT).hexdigest()}
        monkeypatch.setattr(sources, "published_hashes", lambda: hashes)
    return mirror


def fetch(*_):
    return sources.design_bench_file("file.npy")


def test_concurrent_runs_download_once(served):
    with ThreadPoolExecutor(4) as pool:
        assert [path.read_bytes() for path in pool.map(fetch, range(4))] == [CONTENT] * 4
    assert len(served.requests) == 1
    assert sources.MIRROR_REVISION in served.requests[0]


def test_a_damaged_download_is_fetched_again(served):
    fetch().write_bytes(CONTENT.upper())
    assert fetch().read_bytes() == CONTENT


def test_an_interrupted_download_heals_on_the_next_run(served, cache):
    served.cut_short = 1
    with pytest.raises(L2HDError, match="run again"):
        fetch()
    assert not list(cache.rglob("file.npy"))
    assert fetch().read_bytes() == CONTENT


def test_the_cache_serves_without_a_network(served):
    fetch()
    served.stop()
    assert fetch().read_bytes() == CONTENT
    with pytest.raises(L2HDError, match=r"no connection.*DESIGN_BENCH_DATA.*other\.npy"):
        sources.design_bench_file("other.npy")


def test_a_file_with_the_wrong_hash_is_refused(mirror, monkeypatch):
    (mirror.folder / "file.npy").write_bytes(CONTENT)
    monkeypatch.setattr(sources, "published_hashes", lambda: {"file.npy": "0" * 64})
    with pytest.raises(L2HDError, match="does not match"):
        fetch()


def test_a_folder_is_used_instead_of_the_mirror(served, tmp_path, monkeypatch):
    monkeypatch.setenv("DESIGN_BENCH_DATA", str(tmp_path))
    with pytest.raises(L2HDError, match=f"{tmp_path / 'file.npy'} is missing"):
        fetch()
    (tmp_path / "file.npy").touch()
    assert fetch() == tmp_path / "file.npy"
    with pytest.raises(L2HDError, match="absent: no such folder"):
        sources.design_bench_file("file.npy", tmp_path / "absent")
    assert not served.requests


def test_an_unwritable_cache_names_the_cure(cache):
    cache.touch()
    with pytest.raises(L2HDError, match="L2HD_CACHE"):
        sources.cached_arrays("a", dict)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, 10_000), st.integers(1, 255), st.booleans())
def test_no_damage_to_a_derived_file_changes_the_result(cache, position, flip, truncate):
    def make():
        return {"a": np.arange(9), "b": np.ones(3)}

    sources.cached_arrays("derived", make)
    (path,) = cache.rglob("*.npz")
    intact = path.read_bytes()
    content = bytearray(intact)
    position %= len(content)
    content[position] ^= flip
    path.write_bytes(content[:position] if truncate else content)
    np.testing.assert_equal(sources.cached_arrays("derived", make), make())
    path.write_bytes(intact)


def test_derived_arrays_are_made_once(cache):
    sources.cached_arrays("derived", lambda: {"a": np.arange(3)})
    assert sources.cached_arrays("derived", pytest.fail)["a"].tolist() == [0, 1, 2]
