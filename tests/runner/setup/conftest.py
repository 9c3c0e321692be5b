"""A fake Steam without mods. Every address that set-up could use is a loopback one of the test's own."""

import os

import pytest
from click.testing import CliRunner

from runner.cli import main
from runner.games.spawn.install import Machine
from tests.runner.games.spawn.fake_install import FakeInstall
from tests.runner.setup.downloads import archives, serving


@pytest.fixture(autouse=True)
def site(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SETUP_", "LOVELY_", "ANTEPROOF_"))]:
        monkeypatch.delenv(name)
    with serving(archives()) as site:
        monkeypatch.setenv("SETUP_MIRROR", site.url)
        monkeypatch.setenv("SUBMIT_URL", site.url)
        yield site


@pytest.fixture
def system():
    return "linux"


@pytest.fixture
def fake(tmp_path, monkeypatch, system):
    fake = FakeInstall(tmp_path, system, with_mods=False)
    fake.lovely.unlink()
    fake.record = fake.saves / "anteproof/setup.json"
    fake.tree = lambda: {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    monkeypatch.setattr(Machine, "this", lambda: fake.machine)
    return fake


@pytest.fixture
def setup(fake):
    """Runs `runner setup ...`, requires that exit status, and gives what was printed."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["setup", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
