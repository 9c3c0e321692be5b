"""Bring `.venv` up to date with the pins. Both bootstrap scripts call this; it needs only the standard library."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "requirements.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LOCK = VENV / ".bootstrap-lock"
# The checkout's path and a digest of what was installed. It is empty while an install is under way.
STAMP = VENV / ".bootstrap-stamp"


class SetupError(Exception):
    """The environment cannot be made. The message says what to do."""

    pass


def main() -> None:
    """Make or update `.venv`, unless its stamp shows that it is current."""
    wanted = wanted_stamp()
    if read_stamp() == wanted and PYTHON.exists():
        return
    if VENV.is_dir() and any(VENV.iterdir()) and not (LOCK.exists() or (VENV / "pyvenv.cfg").exists()):
        raise SetupError(f"{VENV} is not a virtual environment; move it away")
    VENV.mkdir(exist_ok=True)
    with locked():
        if read_stamp() == wanted and PYTHON.exists():
            return
        reusable = is_reusable()
        STAMP.write_bytes(b"")
        if not reusable:
            create()
        install()
        STAMP.write_bytes(wanted)


def wanted_stamp() -> bytes:
    """Return the stamp of an environment that is current for this checkout."""
    digest = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes())
    return os.fsencode(f"{ROOT}\n{digest.hexdigest()}\n")


def read_stamp() -> bytes | None:
    return STAMP.read_bytes() if STAMP.exists() else None


def is_reusable() -> bool:
    """Return whether `.venv` can be updated in place.

    An interrupted install leaves packages that only look whole, and a moved one has stale paths in its scripts.
    """
    stamp = read_stamp()
    if stamp is not None and not stamp.startswith(os.fsencode(f"{ROOT}\n")):
        return False
    return succeeds(PYTHON, "-c", "import sys; sys.exit(sys.version_info < (3, 11) or sys.prefix == sys.base_prefix)")


def create() -> None:
    """Empty `.venv`, but for the lock and the stamp, and make a new environment there."""
    say(f"making {VENV}")
    for path in set(VENV.iterdir()) - {LOCK, STAMP}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    venv.create(VENV, symlinks=sys.platform != "win32")


def install() -> None:
    """Install the pins, and then the project as an editable package."""
    say("installing the pinned dependencies")
    command = installer()
    # The build backend is pinned too, so the project is built with it rather than in a fresh environment.
    for arguments in (["-r", PINS.name], ["--no-deps", "--no-build-isolation", "-e", "."]):
        if subprocess.run([*command, "--quiet", *arguments], cwd=ROOT, stdout=sys.stderr).returncode:
            raise SetupError("the install failed, for the reason above; run the command again to retry")


def installer() -> list[str | Path]:
    """Return a command that installs into `.venv`. uv leaves pip out of its environments, and Debian ensurepip."""
    install = ["install", "--disable-pip-version-check", "--no-input", "--no-warn-script-location"]
    if succeeds(PYTHON, "-m", "pip", "--version") or succeeds(PYTHON, "-m", "ensurepip"):
        return [PYTHON, "-m", "pip", *install]
    if succeeds(sys.executable, "-m", "pip", "--python", PYTHON, "--version"):
        return [sys.executable, "-m", "pip", "--python", PYTHON, *install]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", PYTHON]
    raise SetupError(
        f"{sys.executable} has neither ensurepip nor pip. On Debian or Ubuntu run "
        f"`sudo apt install python3.{sys.version_info.minor}-venv`; or install uv; then try again"
    )


@contextmanager
def locked() -> Iterator[None]:
    """Wait until no other install is under way. The system drops the lock when its holder dies."""
    with LOCK.open("ab") as file:
        if not try_lock(file.fileno()):
            say("waiting for another install to finish")
            while not try_lock(file.fileno()):
                time.sleep(0.2)
        yield


def try_lock(descriptor: int) -> bool:
    """Lock the file without waiting, and return whether that worked."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def succeeds(*command: str | Path) -> bool:
    """Return whether a command can be run and exits with 0."""
    try:
        return subprocess.run(command, cwd=VENV, capture_output=True).returncode == 0
    except OSError:
        return False


def say(message: str) -> None:
    print(f"bootstrap: {message}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except (SetupError, OSError) as error:
        sys.exit(f"bootstrap: {error}")
    except KeyboardInterrupt:
        say("interrupted; the next run starts the install again")
        sys.exit(130)
