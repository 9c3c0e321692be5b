import re
import subprocess
import sys

import pytest

from runner.table import Table


@pytest.fixture
def table():
    return Table()


@pytest.fixture
def start_command():
    """Starts `runner table --port 0`, and gives the process and its port."""
    children = []

    def start():
        command = [sys.executable, "-m", "runner", "table", "--port", "0"]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        children.append(child)
        return child, int(re.search(r"127\.0\.0\.1:(\d+)", child.stdout.readline())[1])

    yield start
    for child in children:
        child.kill()
        child.communicate()
