import subprocess
import sys

import pytest

from runner.cli import COMMANDS
from shared_scoring.system.code_hash import code_hash


def test_help_lists_the_commands_without_importing_them():
    code = "import sys; from runner.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert set(COMMANDS) <= words
    assert not {"runner.commands", "httpx", "msgspec"} & words


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(runner, name):
    assert f" {name} [OPTIONS]" in runner(name, "--help").stdout


def test_codehash_prints_only_the_hash(runner):
    assert runner("codehash").stdout == f"{code_hash()}\n"
    assert "shared_scoring/system/code_hash.py" in runner("codehash", "--files").stdout.splitlines()
