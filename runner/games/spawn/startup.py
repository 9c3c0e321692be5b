"""After a launch, the game must reach its menu."""

import subprocess
from contextlib import suppress
from pathlib import Path

from runner.faults import GameFault
from runner.games.connection import Connection, NotListening, ReplyLost
from runner.games.pace import Pace
from runner.games.spawn.files import shown
from runner.rpc import RpcError
from shared_scoring.phases import MENU


def await_menu(process: subprocess.Popen[bytes], port: int, log: Path, seconds: float, pace: Pace) -> None:
    connection, deadline = Connection(port), pace.clock() + seconds
    phase = None
    while (status := process.poll()) is None:
        with suppress(NotListening, ReplyLost, RpcError):
            if (phase := connection.call("gamestate", {}, pace.read).get("state")) == MENU:
                return
        if pace.clock() >= deadline:
            cause = f"it is in {phase}" if phase else f"nothing answers on port {port}, so run `runner setup check`"
            raise GameFault(
                f"Balatro did not reach its menu in {seconds:g} s: {cause}. A slow machine needs a longer "
                f"`startupWaitMs`. The game's output is in {shown(log)}."
            )
        pace.sleep(pace.poll)
    raise GameFault(f"Balatro exited with status {status} before it reached its menu. Its output is in {shown(log)}.")
