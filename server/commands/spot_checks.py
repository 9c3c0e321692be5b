"""`server retract` and `server unretract`, which take a published spot check back and restore it."""

from pathlib import Path

import click

from server.commands.common import data_dir_option, name, on_board, reason_option, say


def _command(act: str, retracted: bool, state: str, text: str) -> click.Command:
    @click.command(act, help=f"{text}\n\nCHECK is an id from `server list checks`.")
    @click.argument("check", type=name)
    @reason_option
    @data_dir_option
    def command(check: str, reason: str, data_dir: Path) -> None:
        from server.spot_checks.store import set_retracted

        changed = on_board(data_dir, lambda database: set_retracted(database, check, retracted, reason))
        say(f"Check {check} is now {state}." if changed else f"Nothing changed: check {check} is {state} already.")

    return command


COMMANDS = (
    _command("retract", True, "retracted", "Take back a published spot check."),
    _command("unretract", False, "not retracted", "Bring back a retracted spot check."),
)
