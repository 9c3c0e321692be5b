"""Starts one Balatro process with its mods on a free port, waits for its menu, and stops it.

The game gets neither the user's keys nor the terminal's Ctrl-C. A launch can be stopped long after whoever began it has
died, and no other process is touched.
"""

import errno
import os
import re
import signal
import socket
import subprocess
import sys
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil
from msgspec import Struct

from runner.faults import GameFault
from runner.games.connection import HOST, Connection, NotListening, ReplyLost
from runner.games.pace import Pace
from runner.games.spawn.install import Install, Machine, find_proton, shown
from runner.games.spec import GameSpec
from runner.rpc import RpcError
from shared_scoring.phases import MENU
from shared_scoring.system.processes import stop_tree

LAUNCH_VARIABLE = "ANTEPROOF_LAUNCH"

# A preset's `apiKeyEnv` can name any variable, so what is passed on is listed, and not what is withheld.
_NEEDED = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|TMP|TEMP|TMPDIR|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DRI_PRIME"
    r"|(LC|XDG|DBUS|SDL|PULSE|PIPEWIRE|ALSA|LD|LIBGL|MESA|VK|DXVK|__GL|__GLX|__NV|__CF|PROTON|STEAM_COMPAT)_\w+|WINE\w+"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|OS|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA"
    r"|PROGRAMDATA|(COMMON)?PROGRAM(FILES|FILES\(X86\)|W6432)|PROCESSOR_\w+|NUMBER_OF_PROCESSORS"
    r"|(BALATROBOT|LOVELY)_\w+|PYTHON(PATH|HOME)",
    re.IGNORECASE,
)
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSW", re.IGNORECASE)

_OVERRIDDEN_BY_FAST = {"BALATROBOT_GAMESPEED", "BALATROBOT_FPS_CAP", "BALATROBOT_ANIMATION_FPS"}

if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    _OWN_GROUP = 0


@dataclass(frozen=True)
class Command:
    """The command line and variables that start the game with its mods."""

    words: list[str]
    variables: dict[str, str]

    def environment(self, port: int) -> dict[str, str]:
        """Return the whole environment of a game on that port."""
        users = keyless_environment()
        defaults = {"BALATROBOT_NO_SHADERS": "1"}  # Evalatro launches with `--fast --no-shaders`
        if not users.keys() & _OVERRIDDEN_BY_FAST:
            defaults["BALATROBOT_FAST"] = "1"
        return defaults | users | self.variables | {"BALATROBOT_HOST": HOST, "BALATROBOT_PORT": str(port)}


class Launch(Struct):
    """What identifies the processes of one launch. Process ids are reused, so an id alone proves nothing."""

    token: str  # the value of LAUNCH_VARIABLE, which every process of the launch inherits
    program: str  # the game's file name
    pid: int | None = None
    created: float | None = None
    port: int | None = None


def launch_command(machine: Machine, install: Install, spec: GameSpec) -> Command:
    """Build the command for this system. Raises GameFault without Proton or exactly one Lovely."""
    lovely = _only_injector(install)
    words, variables = [str(install.executable)], _for_companion_mods(spec)
    if install.system == "macos":
        variables["DYLD_INSERT_LIBRARIES"] = str(lovely)
    elif library := install.library:
        if (proton := find_proton(machine, library)) is None:
            raise GameFault("Proton is in none of Steam's libraries. Launch Balatro from Steam once, to install it.")
        words = [str(proton), "run", *words]
        variables |= {
            "WINEDLLOVERRIDES": f"{lovely.stem.lower()}=n,b",
            "STEAM_COMPAT_CLIENT_INSTALL_PATH": str(library.steam),
            "STEAM_COMPAT_DATA_PATH": str(library.compat_data),
        }
    return Command(words, variables)


def _only_injector(install: Install) -> Path:
    found = install.injectors
    if len(found) > 1:
        raise GameFault(
            f"The game would load Lovely twice, as {' and '.join(map(shown, found))}. Keep one. "
            "`runner setup uninstall lovely` removes a copy that the runner installed."
        )
    if not found:
        place = f"at {shown(install.lovely)}" if install.system == "macos" else f"in {shown(install.folder)}"
        raise GameFault(
            f"Lovely, which loads the game's mods, is not {place}. Run `runner setup install`, "
            "or use `--game practice`, which needs no game."
        )
    return found[0]


def _for_companion_mods(spec: GameSpec) -> dict[str, str]:
    """Return the variables that our companion mod and Evalatro's read.

    Without a slot they unlock nothing, which keeps them off the user's own profile.
    """
    if not spec.profile_slot:
        return {"ANTEPROOF_ENDLESS": "1"}  # on a dedicated slot, ours dismisses the victory screen unasked
    slot, unlock = str(spec.profile_slot), str(int(spec.auto_unlock))
    variables = {"ANTEPROOF_PROFILE_SLOT": slot, "EVALATRO_PROFILE_SLOT": slot, "ANTEPROOF_AUTO_UNLOCK": unlock}
    return variables | ({"EVALATRO_UNLOCK": "1"} if spec.auto_unlock else {})


def keyless_environment() -> dict[str, str]:
    """Return the user's variables that a game needs, less any that may hold a secret."""
    return {name: value for name, value in os.environ.items() if _NEEDED.fullmatch(name) and not _SECRET.search(name)}


def start_detached(
    command: list[str],
    folder: Path,
    environment: dict[str, str],
    *,
    stdin: int = subprocess.DEVNULL,
    output: int | IO[bytes] = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    """Start a process in a group of its own, out of reach of the terminal's Ctrl-C."""
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=stdin,
        stdout=output,
        stderr=output,
        start_new_session=True,
        creationflags=_OWN_GROUP,
    )


def await_menu(process: subprocess.Popen[bytes], port: int, log: Path, seconds: float, pace: Pace) -> None:
    """Wait until a launched game is at its menu. Raises GameFault if it exits or takes over `seconds`."""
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


def require_free(port: int) -> None:
    """Raise GameFault if something listens on the port.

    One that is only waiting out its closed connections counts as free, since a launch takes another. This never
    connects: up to balatrobot 1.5.1, a second connection would break someone else's call.
    """
    if (error := _bind_error(port)) and (error.errno != errno.EADDRINUSE or _has_listener(port)):
        raise GameFault(
            f"Port {port} is not free ({error.strerror}). If Balatro is already running, close it or use "
            "`--game attach`; otherwise choose another port with `--game-port`."
        )


def usable_port(wanted: int, promised: Container[int | None]) -> int:
    """Return `wanted` if balatrobot can bind it now, or else any port that it can.

    balatrobot binds once, without address reuse, so a port is useless to it until the last game's closed connections
    have timed out. `promised` are the ports of other games, which may not have bound them yet.
    """
    port = wanted
    while port in promised or _bind_error(port):
        with socket.socket() as probe:
            probe.bind((HOST, 0))
            port = probe.getsockname()[1]
    return port


def _bind_error(port: int, *, reuse: bool = False) -> OSError | None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            return error
    return None


def _has_listener(port: int) -> bool:
    # Only root may list sockets on macOS. On Linux, reuse does not help unless the last game asked for it too.
    if sys.platform == "darwin":
        return _bind_error(port, reuse=True) is not None
    sockets = psutil.net_connections("tcp")
    return any(it.status == psutil.CONN_LISTEN and it.laddr and it.laddr.port == port for it in sockets)


def stop_launch(launch: Launch, grace: float) -> None:
    """Stop a launch's processes. Each is asked, since a launcher does not pass the signal on to the game."""
    stop_tree(lambda: _members(launch), (signal.SIGTERM, 0), (signal.SIGTERM, grace))


def _members(launch: Launch) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if _belongs(process := psutil.Process(pid), launch):
                found.add(process)
                found.update(process.children(recursive=True))
    return found


def _belongs(process: psutil.Process, launch: Launch) -> bool:
    if process.pid == launch.pid and process.create_time() == launch.created:
        return True
    # An orphan stays in the launch's session, except under Wine, where only its name gives it away.
    in_session = sys.platform != "win32" and os.getsid(process.pid) == launch.pid
    suspect = in_session or process.name() == launch.program
    return suspect and process.environ().get(LAUNCH_VARIABLE) == launch.token
