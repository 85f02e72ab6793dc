import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import l2hd.project  # noqa: F401  Sets up logging and turns telemetry off before Kedro is imported.
from l2hd.tasks import sources

# MLflow takes seconds to start, so only the tests that ask for `tracking` pay for it.
os.environ["L2HD_TRACKING"] = "off"
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.pop("KEDRO_ENV", None)


@pytest.fixture
def tracking(monkeypatch):
    monkeypatch.delenv("L2HD_TRACKING")


@pytest.fixture(scope="session")
def tiny_task():
    return f"{Path(__file__).parent / 'runs' / 'tiny_task.py'}:make"


@pytest.fixture
def tiny_params(tiny_task):
    """Parameters with which a whole run takes a fraction of a second."""
    return {
        "task": tiny_task,
        "surrogate": {"centres": 32, "trend_steps": 0},
        "kernels": {"draws": 2},
        "pairs": {"starts": 32, "steps": 6},
        "bridge": {"epochs": 2, "epoch_steps": 5, "width": 16},
        "adapt": {"samples": 64, "steps": 3},
        "select": {"n": 16},
    }


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and no way to the network."""
    monkeypatch.setenv("L2HD_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("DESIGN_BENCH_DATA", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path / "cache"


@pytest.fixture
def mirror(cache, tmp_path, monkeypatch):
    """A local stand-in for the mirror. It breaks off the next `cut_short` responses."""
    root = tmp_path / "mirror"
    folder = root / sources.MIRROR / "resolve" / sources.MIRROR_REVISION
    folder.mkdir(parents=True)
    state = SimpleNamespace(folder=folder, requests=[], cut_short=0)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def copyfile(self, source, output):
            state.requests.append(self.path)
            output.write(source.read(3 if state.cut_short else -1))
            state.cut_short = max(0, state.cut_short - 1)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def stop():
        server.shutdown()
        server.server_close()

    state.stop = stop
    yield state
    stop()
