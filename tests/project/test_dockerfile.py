"""The Dockerfile's steps, performed in a folder instead of an image.

Its install steps need a package index, so they run only with DOCKERFILE_INSTALL=1. Otherwise the copied
source runs on the packages that the tests use.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.boards import ROOT, running_command
from tests.games import honest_body

LINES = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
STEPS = [tuple(line.split(maxsplit=1)) for line in LINES if line and not line.startswith("#")]
LAST = dict(STEPS)
NOBODY = 65534


def test_the_image_runs_without_root_and_keeps_its_data_in_the_volume():
    command = json.loads(LAST["CMD"])
    assert int(LAST["USER"]) != 0
    assert f"--uid {LAST['USER']} " in LAST["RUN"]
    assert LAST["RUN"].endswith(f" {LAST['VOLUME']}")
    assert command[2:] == ["--host", "0.0.0.0", "--port", LAST["EXPOSE"], "--data-dir", LAST["VOLUME"]]


def ordinary_user():
    """An interpreter, and the options that run it without root. Root's own is often out of other users' reach."""
    if os.geteuid() == 0:
        options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
            probe = ["sh", "-c", '"$0" -c "" && test -r "$1"', python, sysconfig.get_path("purelib")]
            if subprocess.run(probe, cwd="/", capture_output=True, **options).returncode == 0:
                return python, options
    return sys.executable, {}


def build(image, python):
    """Perform the build stage. Gives the command that stands for `server`, and its environment."""
    source, prefix = image / "src", image / "opt"
    source.mkdir()
    install = os.environ.get("DOCKERFILE_INSTALL") == "1"
    context = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    stage = STEPS[1 : [step for step, _ in STEPS].index("FROM", 1)]
    for step, text in stage:
        if step == "COPY":
            *names, target = text.split()
            assert set(names) <= context
            for name in names:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / target)
        elif step == "RUN" and install:
            words = [
                python if word == "python" else word.replace("/opt/anteproof", str(prefix)) for word in text.split()
            ]
            subprocess.run(words, cwd=source, check=True)
    if install:
        shutil.rmtree(source)
        return [prefix / "bin" / "server"], {}
    return [python, "-m", "server"], {"PYTHONPATH": f"{source}:{sysconfig.get_path('purelib')}"}


@pytest.mark.skipif(sys.platform == "win32", reason="the image is Linux")
def test_the_copied_files_serve_a_board_that_passes_the_health_check():
    python, as_user = ordinary_user()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        image = Path(folder)
        image.chmod(0o755)
        server, variables = build(image, python)
        data = image / "data"
        data.mkdir()
        if as_user:
            os.chown(data, NOBODY, NOBODY)
        here = {"0.0.0.0": "127.0.0.1", LAST["EXPOSE"]: "0", LAST["VOLUME"]: data}
        command = [*server, *(here.get(word, word) for word in json.loads(LAST["CMD"])[1:])]
        environment = {"PATH": os.defpath, "HOME": str(data), **variables}

        with running_command(command, cwd=image, env=environment, **as_user) as board:
            _, *check = json.loads(LAST["HEALTHCHECK"].partition("CMD")[2])
            check = [python, *(word.replace(LAST["EXPOSE"], board.url.rpartition(":")[2]) for word in check)]
            assert subprocess.run(check).returncode == 0
            run = httpx.post(f"{board.url}/api/runs", json=honest_body(), trust_env=False).json()
            assert httpx.get(run["url"], trust_env=False).status_code == 200
        assert board.process.returncode == 0
        assert subprocess.run(check, capture_output=True).returncode == 1
        assert (data / "postgres" / "PG_VERSION").read_text().strip() == "18"
