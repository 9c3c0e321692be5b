"""The embedded PostgreSQL's life: created on first use, restarted if it dies, stopped with the server."""

import hashlib
import logging
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from filelock import FileLock, Timeout

from server import errors
from server.db.embedded_programs import Account, Programs, account_for
from server.errors import StartupError
from shared_scoring.system.atomic_write import atomic_file
from shared_scoring.system.processes import is_alive, stop_tree

_USER = "anteproof"
_START_SECONDS = 300  # Recovery after a crash may have much of the log to replay.
_LONGEST_TEMP_PATH = 40  # A socket's whole path must fit in about 100 bytes.
_CONNECTIONS = "max_connections=220"  # 12 for each of the most workers allowed, and some for commands
_ADDRESS = "postgres.url"

logger = logging.getLogger(__name__)


class FolderInUse(StartupError):
    """Another process holds the data folder's lock."""


@contextmanager
def embedded_postgres(data_dir: Path) -> Iterator[str]:
    """Run PostgreSQL on `data_dir` for the length of the block, and give its URL."""
    with ExitStack() as stack:
        try:
            data_dir = data_dir.expanduser().resolve()
            data_dir.mkdir(mode=0o711, parents=True, exist_ok=True)
            stack.enter_context(FileLock(data_dir / "server.lock", timeout=0))
            address = data_dir / _ADDRESS
            address.unlink(missing_ok=True)
            cluster = _Cluster(data_dir, stack)
            stack.enter_context(_kept_running(cluster))
            stack.callback(address.unlink, missing_ok=True)
            with atomic_file(address, private=True) as file:
                file.write(f"{cluster.url}\n".encode())
        except Timeout:
            raise FolderInUse(f"another server is using {data_dir}: stop it, or choose another --data-dir") from None
        except OSError as error:
            raise StartupError(f"cannot run the embedded database in {data_dir}: {error}") from None
        yield cluster.url


@contextmanager
def shared_postgres(data_dir: Path, *, create: bool) -> Iterator[str]:
    """Join the PostgreSQL that is running on `data_dir`, or else run it for the length of the block."""
    data_dir = data_dir.expanduser()
    deadline = time.monotonic() + _START_SECONDS
    with ExitStack() as stack:
        url = None
        while url is None:
            try:
                if not create and not any((data_dir / name).exists() for name in ("postgres", "server.lock")):
                    raise StartupError(f"there is no board in {data_dir}: give its --data-dir, or set DATABASE_URL")
                url = stack.enter_context(embedded_postgres(data_dir))
            except FolderInUse:
                if time.monotonic() > deadline:
                    raise
                if (url := _published_url(data_dir)) is None:
                    time.sleep(0.05)  # Its owner is starting or stopping it.
            except OSError as error:
                raise StartupError(f"cannot read {data_dir}: {error.strerror}") from None
        yield url


def cluster_name(data_dir: Path) -> str:
    """Return the name in the title of every PostgreSQL process of this folder. A copy of the folder has another."""
    found = data_dir.stat()
    return "anteproof-" + hashlib.sha256(f"{found.st_dev}:{found.st_ino}".encode()).hexdigest()[:16]


def processes_of(name: str) -> list[psutil.Process]:
    """Find the cluster's living processes. Titles can be read where another user's working folder cannot."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name().startswith("postgres"):
                title = " ".join(process.cmdline())
                if f"cluster_name={name}" in title or title.startswith(f"postgres: {name}:"):
                    found.append(process)
    return found


def _end_processes(name: str) -> None:
    """End the cluster's processes: by a fast shutdown, else an immediate one, else by force. No commit is lost."""
    requests = [] if sys.platform == "win32" else [(signal.SIGINT, 10), (signal.SIGQUIT, 3)]
    stop_tree(lambda: processes_of(name), *requests)


def _remove_stale_lock(cluster: Path) -> None:
    """Remove a dead server's lock file. PostgreSQL would take a zombie, or a reused number, for its owner."""
    lock = cluster / "postmaster.pid"
    with suppress(OSError, ValueError, psutil.Error):
        pid, _, started, *_ = lock.read_bytes().splitlines()
        owner = psutil.Process(int(pid))
        if is_alive(owner) and owner.name().startswith("postgres") and abs(owner.create_time() - int(started)) < 5:
            return  # Someone started it by hand. Ours will refuse to start, and say so.
    lock.unlink(missing_ok=True)


def _published_url(data_dir: Path) -> str | None:
    try:
        return (data_dir / _ADDRESS).read_text().strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StartupError(f"cannot read {data_dir / _ADDRESS}: {error.strerror}; run as the board's user") from None


@contextmanager
def _kept_running(cluster: "_Cluster") -> Iterator[None]:
    """One thread starts, watches and stops PostgreSQL, whose life is tied to the thread that started it."""
    started: Future[None] = Future()
    stopping = threading.Event()

    def keep() -> None:
        try:
            cluster.start(stopping)
            started.set_result(None)
            while not stopping.wait(0.2):
                if not cluster.is_running():
                    logger.warning("the embedded PostgreSQL has died; starting it again")
                    try:
                        cluster.start(stopping)
                    except (StartupError, OSError) as error:
                        logger.error("%s", error)
                        stopping.wait(errors.AFTER_REFUSAL)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)
        finally:
            cluster.stop()

    keeper = threading.Thread(target=keep, name="postgres-keeper", daemon=True)
    keeper.start()
    try:
        started.result()
        yield
    finally:
        stopping.set()
        keeper.join()


class _Cluster:
    """The database files in a data folder whose lock we hold, and the process that serves them."""

    def __init__(self, data_dir: Path, stack: ExitStack) -> None:
        self._folder = data_dir / "postgres"
        self._name = cluster_name(data_dir)
        self._account = account_for(self._folder)
        self._child: subprocess.Popen[bytes] | None = None
        self._log_path = data_dir / "postgres.log"
        self._log_path.touch(mode=0o600)
        self._log = stack.enter_context(self._log_path.open("ab"))
        self._log_start = 0

        _end_processes(self._name)
        scratch = stack.enter_context(_scratch(self._name, self._account))
        self._programs = Programs(self._account, scratch)
        self._sockets = scratch / "socket"
        self._make_private(self._sockets)

        if sys.platform == "win32":
            # No private sockets here, so loopback and a password.
            password = data_dir / "postgres.password"
            if not password.exists():
                with atomic_file(password, private=True) as file:
                    file.write(secrets.token_hex(24).encode())
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            self._access = ["--auth=scram-sha-256", f"--pwfile={password}"]
            self._listen = ["-h", "127.0.0.1", "-p", str(port)]
            self.url = f"postgresql://{_USER}:{password.read_text()}@127.0.0.1:{port}/postgres?sslmode=disable"
        else:
            self._access = ["--auth-local=trust", "--auth-host=reject"]
            self._listen = ["-h", "", "-p", "5432", "-k", f'"{self._sockets}"']
            host = quote(str(self._sockets), safe="")
            self.url = f"postgresql://{_USER}@/postgres?host={host}&port=5432&sslmode=disable"

    def start(self, stopping: threading.Event) -> None:
        self.stop()
        self._log_start = self._log_path.stat().st_size
        if not self._folder.exists():
            self._create()
        elif self._account and self._folder.stat().st_uid == 0:
            self._account.take(self._folder)  # Root copied it here.
        _remove_stale_lock(self._folder)
        for stale in self._sockets.iterdir():
            stale.unlink()

        options = [*self._listen, "-c", f"cluster_name={self._name}", "-c", "jit=off", "-c", _CONNECTIONS]
        options += ["-c", "log_error_verbosity=terse"]  # An error's detail can quote a row, with a hosted game's seed.
        if sys.platform == "win32":
            # Only pg_ctl knows how to shed an administrator's rights.
            self._run("pg_ctl", self._folder, ["start", "--wait", "-o", subprocess.list2cmdline(options)])
            return
        self._child = self._programs.start("postgres", self._folder, options, self._log)
        deadline = time.monotonic() + _START_SECONDS
        while not self._is_ready(self._child.pid) and not stopping.wait(0.01):
            if not self.is_running() or time.monotonic() > deadline:
                raise self._failure("postgres")

    def is_running(self) -> bool:
        return self._child.poll() is None if self._child else bool(processes_of(self._name))

    def stop(self) -> None:
        if sys.platform == "win32" and self.is_running():
            self._programs.start("pg_ctl", self._folder, ["stop", "--mode=fast"], self._log).wait()
        _end_processes(self._name)
        if self._child:
            self._child.kill()
            self._child.wait()
            self._child = None

    def _create(self) -> None:
        """Build the cluster under another name, so that a kill never leaves half of one."""
        for abandoned in self._folder.parent.glob("postgres.draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = self._folder.with_name(f"postgres.draft-{secrets.token_hex(4)}")
        self._make_private(draft)
        self._run("initdb", draft, [f"--username={_USER}", "--encoding=UTF8", "--locale=C", *self._access])
        draft.rename(self._folder)

    def _make_private(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        if self._account:
            self._account.take(folder)

    def _run(self, program: str, folder: Path, arguments: list[str]) -> None:
        if self._programs.start(program, folder, arguments, self._log).wait():
            raise self._failure(program)

    def _is_ready(self, pid: int) -> bool:
        """Read the lock file's first and eighth lines, as pg_ctl does."""
        try:
            lines = (self._folder / "postmaster.pid").read_bytes().splitlines()
        except FileNotFoundError:
            return False
        return len(lines) >= 8 and lines[0] == str(pid).encode() and lines[7].strip() == b"ready"

    def _failure(self, program: str) -> StartupError:
        with self._log_path.open("rb") as log:
            log.seek(self._log_start)
            lines = log.read().decode(errors="replace").strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in lines if "FATAL" in line or "error" in line), lines[-1])
        return StartupError(f"the embedded database's {program} failed: {cause} (see {self._log_path})")


@contextmanager
def _scratch(name: str, account: Account | None) -> Iterator[Path]:
    """A temporary folder with a short path that PostgreSQL can reach, in place of any that a kill left."""
    parent = Path(tempfile.gettempdir())
    too_long = len(os.fsencode(parent)) > _LONGEST_TEMP_PATH
    if sys.platform != "win32" and (too_long or (account and not account.can_reach(parent))):
        parent = Path("/tmp")
    for abandoned in parent.glob(f"{name}-*"):
        with suppress(OSError):
            shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=f"{name}-", dir=parent, ignore_cleanup_errors=True) as folder:
        if account:
            Path(folder).chmod(0o711)
        yield Path(folder)
