"""The last release, to measure beside this code in the same run. It needs a clone that holds that commit.

It runs on this interpreter and its packages, so only the project's own code differs.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RELEASE, COMMIT = "0.6.0", "f51bd41"
ROOT = Path(__file__).resolve().parents[1]


@contextmanager
def earlier_release() -> Iterator[Path]:
    """A temporary folder that holds the commit's files."""
    with tempfile.TemporaryDirectory() as folder:
        for command in (["clone", "--shared", "--no-checkout", str(ROOT), "."], ["checkout", "--detach", COMMIT]):
            subprocess.run(["git", *command, "--quiet"], cwd=folder, check=True)
        yield Path(folder)


def importing_from(tree: Path) -> dict[str, str]:
    """The variables under which Python imports the project from `tree`, wherever it is started."""
    return {"PYTHONPATH": str(tree), "PYTHONSAFEPATH": "1"}


def run_python(tree: Path, *arguments: str) -> str:
    """What `python ARGUMENTS` prints, with the project imported from `tree`: `ROOT`, or the earlier release."""
    environment = os.environ | importing_from(tree)
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)
