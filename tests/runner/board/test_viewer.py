import subprocess
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import httpx
import psutil
import pytest
from filelock import FileLock

from runner.board.viewer import Viewer, open_viewer
from runner.faults import RunnerFault
from tests.boards import ROOT, is_healthy, wait_until


@pytest.fixture(scope="module")
def data_dir():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        yield Path(folder, "board")


@pytest.fixture
def taken_port():
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as other:
        threading.Thread(target=other.serve_forever, args=[0.01]).start()
        yield other.server_port
        other.shutdown()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_viewer_is_started_shared_and_stopped(data_dir, taken_port, monkeypatch):
    monkeypatch.setenv("BASE_KEY", "planted")
    monkeypatch.setenv("DATABASE_URL", "planted")
    monkeypatch.setenv("INGEST_KEY", "theirs")
    with open_viewer(taken_port, data_dir=data_dir) as viewer:
        port, server = httpx.URL(viewer.url).port, psutil.Process(viewer.process.pid)
        family = [server, *server.children(recursive=True)]
        assert viewer.started
        assert port != taken_port
        assert "planted" not in server.environ().values()
        assert server.environ()["INGEST_KEY"] == viewer.ingest_key != "theirs"
        for asked in (port, taken_port):
            with open_viewer(asked, data_dir=data_dir) as second:
                assert second == Viewer(viewer.url, "theirs", started=False)
                second.wait()
        assert is_healthy(viewer.url)
    viewer.wait()
    assert not any(map(is_alive, family))


def test_it_does_not_outlive_a_killed_runner(data_dir):
    script = (
        "import pathlib, sys; from runner.board.viewer import open_viewer\n"
        "with open_viewer(0, data_dir=pathlib.Path(sys.argv[1])) as viewer: print('up', flush=True); viewer.wait()"
    )
    with subprocess.Popen([sys.executable, "-c", script, data_dir], cwd=ROOT, stdout=subprocess.PIPE) as runner:
        try:
            assert runner.stdout.readline().strip() == b"up"
            family = psutil.Process(runner.pid).children(recursive=True)
        finally:
            runner.kill()
    assert len(family) >= 2
    wait_until(lambda: not any(map(is_alive, family)))


def test_a_failure_to_start_names_its_cause(tmp_path):
    refused = pytest.raises(RunnerFault, match="another server is using")
    with FileLock(tmp_path / "server.lock"), refused, open_viewer(0, data_dir=tmp_path):
        pass
    with pytest.raises(RunnerFault, match="cannot be started in"), open_viewer(0, data_dir=tmp_path / "viewer.log"):
        pass


@pytest.mark.parametrize(("display", "terminal"), [(":0", True), (":0", False), ("", True)])
def test_a_browser_needs_a_display_and_a_terminal(display, terminal, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    tried = Viewer("http://127.0.0.1:3001", None, started=False).open("/live")
    assert tried == bool(display and terminal)
    wait_until(lambda: opened == ["http://127.0.0.1:3001/live"] * tried)
