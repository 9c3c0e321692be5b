import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """
import os, pytest

def test_isolated():
    assert not {"SUBMIT_URL", "DATABASE_URL", "https_proxy"} & set(os.environ)

def test_skipped():
    pytest.skip("absent")
"""


@pytest.mark.parametrize(("ci", "workers", "exit_code"), [("", "0", 0), ("true", "1", 1)])
def test_settings_are_hidden_and_a_skip_fails_only_in_ci(tmp_path, monkeypatch, ci, workers, exit_code):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(SUITE)
    monkeypatch.setenv("CI", ci)
    for name in ("SUBMIT_URL", "DATABASE_URL", "https_proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # they take seconds to import
    command = [sys.executable, "-m", "pytest", "-p", "xdist", "-n", workers]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed, 1 skipped" in done.stdout
    assert done.returncode == exit_code
