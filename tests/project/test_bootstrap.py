"""The bootstrap script, offline, on a project with no dependencies."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

# Stands in for ensurepip and pip, which are slow and need a registry. It logs each install.
FAKE_PIP = """
import pathlib, sys
root = pathlib.Path(sys.prefix).parent
if "install" in sys.argv:
    print("pip's chatter")
    with (root / "installs").open("a") as log:
        print(*sys.argv[1:], file=log)
    sys.exit((root / "offline").exists())
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "my project"
    shutil.copytree(SCRIPTS, root / "scripts")
    (root / "requirements.txt").write_text("a==1\n")
    (root / "pyproject.toml").touch()
    (tmp_path / "pip.py").write_text(FAKE_PIP)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHON", sys.executable)
    return root


def bootstrap(root, *command):
    if os.name == "nt":
        script = ["powershell", "-ExecutionPolicy", "Bypass", "-File", root / "scripts/bootstrap.ps1"]
    else:
        script = ["sh", root / "scripts/bootstrap.sh"]
    return subprocess.run([*script, *command], capture_output=True, text=True)


def installs(root):
    return (root / "installs").read_text().count("requirements.txt")


def test_the_command_gets_the_venv_its_arguments_stdout_and_the_exit_code(project):
    code = "import os, sys; print(sys.prefix, os.getcwd(), sys.argv[1], sep='|'); sys.exit(7)"
    done = bootstrap(project, "python", "-c", code, "two words")
    assert done.stdout == f"{project / '.venv'}|{Path.cwd()}|two words\n"
    assert "pip's chatter" in done.stderr
    assert done.returncode == 7


def test_it_installs_again_only_when_the_pins_change(project):
    bootstrap(project)
    assert bootstrap(project).stderr == ""
    assert installs(project) == 1
    (project / "requirements.txt").write_text("a==2\n")
    assert bootstrap(project).returncode == 0
    assert installs(project) == 2


def test_an_unfinished_install_runs_nothing_and_is_redone_from_scratch(project):
    (project / "offline").touch()
    done = bootstrap(project, "python", "-c", "print('ran')")
    assert (done.returncode, done.stdout) == (1, "")
    assert "the install failed" in done.stderr

    (project / "offline").unlink()
    (project / ".venv/half-written").touch()
    assert bootstrap(project, "python", "-c", "print('ran')").stdout == "ran\n"
    assert not (project / ".venv/half-written").exists()


def test_a_moved_checkout_gets_a_new_venv(project):
    bootstrap(project)
    assert "making" in bootstrap(project.rename(project.with_name("moved"))).stderr


def test_a_folder_that_is_no_venv_is_left_alone(project):
    (project / ".venv").mkdir()
    (project / ".venv/notes.txt").touch()
    assert "not a virtual environment" in bootstrap(project).stderr
    assert (project / ".venv/notes.txt").exists()


def test_a_missing_python_is_explained(project, monkeypatch):
    monkeypatch.setenv("PYTHON", "no-such-python")
    done = bootstrap(project)
    assert done.returncode == 1
    assert "Python 3.11 or newer is needed" in done.stderr


def test_a_python_that_cannot_install_is_explained(project, monkeypatch):
    """With no `.venv` there is no pip or ensurepip to run, and with no PATH no uv."""
    monkeypatch.setenv("PATH", "")
    script = runpy.run_path(str(project / "scripts/make_venv.py"))
    with pytest.raises(script["SetupError"], match=r"apt install python3\.\d+-venv"):
        script["installer"]()
