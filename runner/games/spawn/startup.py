"""Before a launch, its port must be free. After it, the game must reach its menu."""

import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from runner.faults import GameFault
from runner.games.connection import HOST, Connection, NoAnswer, NotListening
from runner.games.pace import Pace
from runner.games.spawn.files import shown
from runner.rpc import RpcError
from shared_scoring.phases import MENU


def require_free(port: int) -> None:
    """Binds rather than connects: up to balatrobot 1.5.1, a second connection would break someone else's call."""
    with socket.socket() as probe:
        if sys.platform != "win32":  # the last game's closed connections do not count
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise GameFault(
                f"Port {port} is not free ({error.strerror}). If Balatro is already running, close it or use "
                "`--game attach`; otherwise choose another port with `--game-port`."
            ) from None


def await_menu(process: subprocess.Popen[bytes], port: int, log: Path, seconds: float, pace: Pace) -> None:
    connection, deadline = Connection(port), pace.clock() + seconds
    phase = None
    while (status := process.poll()) is None:
        with suppress(NotListening, NoAnswer, RpcError):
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
