"""The runner is a library too, and `runner mcp` speaks its protocol on standard output."""

import re
from pathlib import Path

import runner

PRINTING = re.compile(r"\bp?print\(|\b(import|from) (click|rich)\b|\bsys\.std(out|err)\.(write|buffer)")
EXCEPTIONS = {
    "cli.py",  # the group of the commands
    "games/spawn/games.py",  # a `GameClient` has no command to tell its user that the mods' games will not rank
}


def test_only_commands_and_their_terminal_print():
    root = Path(runner.__file__).parent
    printing = {
        path.relative_to(root).as_posix() for path in root.rglob("*.py") if PRINTING.search(path.read_text("utf-8"))
    }
    assert {name for name in printing if not name.startswith(("commands/", "terminal/"))} == EXCEPTIONS
