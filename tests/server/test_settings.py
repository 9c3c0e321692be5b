import re

import pytest

from server.errors import StartupError
from server.settings import read_settings
from tests.boards import ROOT


def sources_with(pattern):
    paths = (path for path in (ROOT / "server").rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(ROOT / "server").as_posix() for path in paths}


def test_only_the_settings_read_the_environment():
    # These read PostgreSQL's and Prometheus's own variables.
    for_libraries = {"db/embedded_programs.py", "db/connection_url.py", "metrics.py", "process/supervisor.py"}
    assert sources_with(r"\benviron\b|getenv|envvar") == {"settings.py", *for_libraries}


def test_a_flag_outranks_its_variable(monkeypatch):
    assert (read_settings().workers, read_settings().max_streams) == (1, 500)
    monkeypatch.setenv("WORKERS", " 16 ")
    monkeypatch.setenv("MAX_STREAMS", "1000000")
    assert (read_settings().workers, read_settings().max_streams) == (16, 1_000_000)
    monkeypatch.setenv("WORKERS", "many")
    assert (read_settings(2, 3).workers, read_settings(2, 3).max_streams) == (2, 3)


@pytest.mark.parametrize(
    "setting",
    [
        "WORKERS=17",
        "WORKERS=0",
        "DAILY_MIB=4GB",
        "DAILY_ENTRIES=0",
        "MAX_STREAMS=x",
        "QUARANTINE_MIB=-1",
        "PUBLIC_URL=a.b",
    ],
)
def test_a_bad_setting_is_named(monkeypatch, setting):
    name, value = setting.split("=")
    monkeypatch.setenv(name, value)
    with pytest.raises(StartupError, match=name):
        read_settings()


def test_no_secret_is_shown(monkeypatch):
    for name in ("DATABASE_URL", "INGEST_KEY"):
        monkeypatch.setenv(name, "hunter2")
    assert "hunter2" not in repr(read_settings())
