"""The local viewer: the server as a child process on loopback.

Run as a module, this is the child's watchdog. It waits for the runner's end of a pipe to close, as it does however
the runner dies, and then stops the server and removes a throwaway board's folder.
"""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from runner.extras import require_server
from runner.faults import RunnerFault
from shared_scoring.system.processes import stop_tree

LOG_FILE = "viewer.log"
BOARD = "board"  # the data folder within a scratch folder

_PREFIX = "anteproof-demo-"  # of a scratch folder
_OWNER = "owner.lock"
_HOST = "127.0.0.1"
_START_SECONDS = 300  # A first start creates the database, and one after a crash recovers it.
_STOP_SECONDS = 20
_LONGEST_LOG = 2**20
_ANNOUNCED = re.compile(r"The board is at (http://127\.0\.0\.1:[0-9]+)\s")
# All that the server inherits. Any other variable may be somebody's key.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|LANG|LC_[A-Z]+|TZ|TMPDIR|TEMP|TMP|XDG_[A-Z]+_(HOME|DIR)|KNOWN_HASHES"
    r"|PYTHON(PATH|HOME|USERBASE|UTF8|DONTWRITEBYTECODE)|(DY)?LD_LIBRARY_PATH"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAMDATA",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Viewer:
    """A board on which the user can watch games."""

    url: str
    ingest_key: str | None = field(repr=False)
    started: bool  # false for a board that was running already, which is left running
    process: "subprocess.Popen[bytes] | None" = field(default=None, repr=False)
    data_dir: Path | None = field(default=None, compare=False)  # where its games stay once it has closed, if they do

    def open(self, path: str = "/") -> bool:
        """Show the page in a browser, if someone is there to see it. Says whether it tried."""
        display = sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if not (display and sys.stdout and sys.stdout.isatty()):
            return False
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[f"{self.url}/{path.lstrip('/')}"], daemon=True).start()
        return True

    def wait(self) -> None:
        """Wait until the board that we started stops, or Ctrl-C raises. Somebody else's needs no waiting for."""
        while self.process and self.process.poll() is None:
            time.sleep(0.2)  # On Windows, Ctrl-C does not interrupt a plain wait.


def default_data_dir() -> Path:
    """Return the data folder that `server serve` uses by default."""
    return user_data_path("anteproof", appauthor=False) / "board"


@contextmanager
def open_viewer(
    port: int,
    *,
    data_dir: Path | None = None,
    open_browser: str | None = None,
    reuse: bool = True,
    scratch: Path | None = None,
) -> Iterator[Viewer]:
    """Run a board on that port, or on a free one. `open_browser` is the path of a page to show.

    With `reuse`, a board that already has the port serves in its place. `scratch` is a folder that holds
    `data_dir`, and goes with the board even if the runner is killed.
    """
    folder = (data_dir or default_data_dir()).expanduser().resolve()
    with ExitStack() as stack:
        free = _is_free(port)
        # Another runner may have found the port taken too, and be using this folder from another.
        running = (
            [] if free or not reuse else [f"http://{_HOST}:{port}", *_ANNOUNCED.findall(_read(folder / LOG_FILE))[-1:]]
        )
        if url := next(filter(is_board, running), None):
            viewer = Viewer(url, os.environ.get("INGEST_KEY", "").strip() or None, started=False)
        else:
            viewer = _start(port if free else 0, folder, scratch, stack)
        if open_browser is not None:
            viewer.open(open_browser)
        yield viewer


def _start(port: int, folder: Path, scratch: Path | None, stack: ExitStack) -> Viewer:
    require_server()
    key, log_path = secrets.token_urlsafe(24), folder / LOG_FILE
    try:
        folder.mkdir(mode=0o711, parents=True, exist_ok=True)
        overgrown = log_path.exists() and log_path.stat().st_size > _LONGEST_LOG
        with log_path.open("wb" if overgrown else "ab") as log:
            log_start = log.tell()
            command = ["server", "serve", "--host", _HOST, "--port", str(port), "--data-dir", str(folder)]
            variables = {"INGEST_KEY": key, "RATE_LIMIT": "off", "TEMPORARY_BOARD": "true"}
            variables |= {"TMPDIR": str(scratch)} if scratch else {}
            server = _python(command, variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            stack.callback(server.poll)
            stack.callback(_stop, psutil.Process(server.pid))
            watchdog = _python(
                ["runner.board.viewer", str(server.pid), str(scratch or "")],
                {},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
            stack.enter_context(watchdog)
    except (OSError, psutil.Error) as error:
        raise RunnerFault(f"the viewer cannot be started in {folder}: {error}") from None

    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None:
        announced = _ANNOUNCED.search(_read(log_path, log_start))
        if announced and is_board(announced[1]):
            return Viewer(announced[1], key, started=True, process=server, data_dir=None if scratch else folder)
        if time.monotonic() > deadline:
            raise RunnerFault(f"the viewer did not answer within {_START_SECONDS} s (see {log_path})")
        time.sleep(0.05)
    said = _read(log_path, log_start).strip().splitlines() or [f"it ended with status {server.returncode}"]
    raise RunnerFault(f"the viewer did not start: {said[-1].removeprefix('Error: ')} (see {log_path})")


def _python(module: list[str], variables: dict[str, str], **streams: Any) -> "subprocess.Popen[bytes]":
    """Start a module out of reach of Ctrl-C, so that the runner can still submit to the board while it winds up."""
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    if hashes := inherited.get("KNOWN_HASHES"):
        inherited["KNOWN_HASHES"] = str(Path(hashes).absolute())
    return subprocess.Popen(
        [sys.executable, "-m", *module],
        cwd=Path(__file__).resolve().parents[2],  # The user's own folder may hold a `server.py`.
        env=inherited | variables | {"PYTHONIOENCODING": "utf-8"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


def _stop(server: psutil.Process) -> None:
    """Stop the server and its children. It stops its own database, except on Windows, where it has no chance to."""
    with suppress(psutil.Error):
        tree = [server, *server.children(recursive=True)]
        stop_tree(lambda: tree, (signal.SIGTERM, _STOP_SECONDS))


def _is_free(port: int) -> bool:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        return False
    # Some systems let us bind loopback beside a program that listens on every address.
    with socket.socket() as probe:
        probe.settimeout(0.2)
        return port == 0 or probe.connect_ex((_HOST, port)) != 0


def is_board(url: str) -> bool:
    """Whether our server answers there. Evalatro's viewer has the same port and `/api`, but no `/healthz`."""
    try:
        # Plain HTTP, so no time is spent loading certificates.
        with httpx.Client(base_url=url, timeout=3, trust_env=False, verify=False) as client:
            health = client.get("/healthz").json()
            return bool(health["status"] == "ok" and health["version"] and "leaderboard" in client.get("/api").json())
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        return False


def watchers(url: str) -> int:
    """Count the Live pages that are open on a board on this machine. One that does not say has none."""
    try:
        return int(httpx.get(f"{url}/healthz", timeout=1, trust_env=False, verify=False).json()["watchers"])
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        return 0


def _read(log: Path, start: int = 0) -> str:
    try:
        return log.read_bytes()[start:].decode(errors="replace")
    except OSError:
        return ""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a folder for a throwaway board, and first remove any that a killed runner left."""
    sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name, FileLock(Path(name, _OWNER)):
        Path(name).chmod(0o711)  # Under root, the database runs as another user.
        yield Path(name)


def sweep() -> None:
    """Remove the scratch folders that nobody uses.

    A folder gets its board only once its owner holds the lock, so one that is just being made is safe.
    """
    for board in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{BOARD}"):
        folder = board.parent
        with suppress(OSError):
            is_ours = not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.getuid())
            if is_ours and not _is_held(folder / _OWNER) and not is_served(board):
                shutil.rmtree(folder)


def is_served(data_dir: Path) -> bool:
    """Whether a server is using that data folder."""
    return _is_held(data_dir / "server.lock")


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except (Timeout, OSError):
        return True


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(int(sys.argv[1]))
        sys.stdin.buffer.read()
        _stop(watched)
        if sys.argv[2]:
            shutil.rmtree(sys.argv[2], ignore_errors=True)
