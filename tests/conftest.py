"""What holds for every test: no trace of the user's machine, repeatable examples, and no skips in CI."""

import gc
import os
import re
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from runner.cli import main

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2_000, derandomize=False)
settings.load_profile("quick")

USER_SETTINGS = re.compile(
    r"SUBMIT.*|BALATRO.*|EVALATRO_.*|KNOWN_HASHES|DATABASE_URL|PG[A-Z]+|(LIVE_)?INGEST_.*|BASE_(URL|KEY)|MODEL(_.*)?"
    r"|MCP_TOKEN|INSPECT_.*|OPENAI_.*|LLM_.*|SEEDS?|RUNS_.*|DECK|STAKE|TARGET_ANTE|LAUNCH_MODE|XDG_.*|.*_PROXY"
    r"|PUBLIC_URL|WORKERS|MAX_STREAMS|LOG_LEVEL"
    r"|RATE_LIMIT|TRUSTED_PROXIES|DAILY_.*|QUARANTINE_.*|SETUP_.*|LOVELY_.*|LANG(SMITH|CHAIN)_.*",
    re.IGNORECASE,
)


def pytest_configure(config):
    """Done here rather than in a fixture, so that it holds for imports, fixtures of any scope and child processes."""
    patch = pytest.MonkeyPatch()
    home = tempfile.TemporaryDirectory(prefix="home-", ignore_cleanup_errors=True)
    config.add_cleanup(home.cleanup)
    config.add_cleanup(patch.undo)
    for name in list(filter(USER_SETTINGS.fullmatch, os.environ)):
        patch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, home.name)
    for name in ("APPDATA", "LOCALAPPDATA"):
        patch.setenv(name, str(Path(home.name, name)))
    # Hundreds of child processes would each compile the project again.
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    # Without this, macOS and Windows supply the system's proxy.
    patch.setenv("NO_PROXY", "*")


def pytest_collection_finish():
    """Keep the garbage collector from walking every imported module and cached game, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path_factory, monkeypatch):
    """The checkout may hold the developer's own `.env` and `balatro.config.json`."""
    folders = tmp_path_factory.getbasetemp() / "cwd"  # `mktemp` would list all the earlier ones each time
    folders.mkdir(exist_ok=True)
    monkeypatch.chdir(tempfile.mkdtemp(dir=folders))


@pytest.fixture
def runner():
    """The `runner` command, in this process. Keywords are environment variables."""
    return lambda *arguments, **env: CliRunner().invoke(
        main, list(map(str, arguments)), env=env, catch_exceptions=False
    )


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    in_ci = os.environ.get("CI", "").lower() == "true"
    if in_ci and reporter and reporter.stats.get("skipped") and session.exitstatus == pytest.ExitCode.OK:
        reporter.write_line("\nWith CI=true a skipped test fails the run.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
