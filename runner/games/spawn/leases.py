"""Shares the save folder between runners. The first in backs up the settings, and the last out restores them.

A lease is a file lock, which the system releases however its holder dies, beside a record of what it launched. So one
function, `_clean_up`, serves a runner that is leaving, its watchdog and the next runner to start.
"""

import secrets
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from runner.faults import GameFault
from runner.games.spawn.launch import Launch, stop_launch
from runner.games.spawn.profile import prepare_slot, read_field, with_field, write_field
from shared_scoring.system.atomic_write import atomic_write

OUR_FOLDER = "anteproof"

_SETTINGS = "settings.jkr"
_BACKUP = "settings-backup-for-slot-{slot}.jkr"
_FOLDER_LOCK_SECONDS = 120


class Lease:
    """One runner's use of the save folder. `grace` is the seconds that a game is given to stop."""

    def __init__(self, save_folder: Path, grace: float, name: str | None = None) -> None:
        self.save_folder, self.grace = save_folder, grace
        self.name = name or f"lease-{secrets.token_hex(8)}"
        self._record = save_folder / OUR_FOLDER / f"{self.name}.json"
        self._lock = _lock(self._record.with_suffix(".lock"))

    def acquire(self, slot: int, *, unlock: bool) -> None:
        """Take the lease and, if it is the first, back up the settings and switch the game to `slot`.

        Slot 0 stays on the user's profile. The settings are backed up even so, since balatrobot changes them.
        """
        settings = self.save_folder / _SETTINGS
        with _folder_lock(self.save_folder):
            shared = _clean_up(self.save_folder, self.grace, overdue=True)
            slots_in_use = _backups(self.save_folder)
            if shared and slots_in_use and slot not in slots_in_use:
                raise GameFault(
                    f"Another runner is playing on profile slot {min(slots_in_use)}, and the game can be set to only "
                    "one. Use the same `evalProfileSlot`, or wait for it to finish."
                )
            self._lock.acquire()
            self.record([])
            if slots_in_use:
                return
            if slot:
                prepare_slot(self.save_folder, slot, unlock=unlock)
            atomic_write(self._backup(slot), settings.read_bytes())
            if slot:
                write_field(settings, "profile", str(slot))

    def keep_on_slot(self, slot: int) -> None:
        """Write the settings anew from the backup before a launch, unless they are whole and still on `slot`.

        A running game can switch profile, and Evalatro's unlock mod unlocks whichever the next launch opens. A game
        also rewrites the file in place, so it is cut short for that moment, and for good if the game is stopped then.
        """
        settings, backup = self.save_folder / _SETTINGS, self._backup(slot)
        with suppress(GameFault, FileNotFoundError):
            if read_field(settings, "profile") == str(slot) or not slot:
                return
        atomic_write(settings, with_field(backup, "profile", str(slot)) if slot else backup.read_bytes())

    def launch_lock(self) -> BaseFileLock:
        """Return the lock that one job at a time holds to launch, among all the runners on this save folder."""
        return FileLock(self.save_folder / OUR_FOLDER / "launch.lock")

    def launches_of_others(self) -> list[Launch]:
        """Return the games that other runners have on record."""
        names = {file.stem for file in (self.save_folder / OUR_FOLDER).glob("lease-*.json")} - {self.name}
        return [launch for name in names for launch in Lease(self.save_folder, self.grace, name)._launches()]

    def record(self, launches: list[Launch]) -> None:
        """Write down this runner's games, so that they can be stopped after its death."""
        atomic_write(self._record, msgspec.json.encode(launches))

    def release(self) -> None:
        """Stop whatever is on record, and restore the settings unless another runner still needs them."""
        self._lock.release()
        with _folder_lock(self.save_folder):
            _clean_up(self.save_folder, self.grace, overdue=False)

    def release_after_holder(self) -> None:
        """Wait for the holder's lock, then release the lease.

        The watchdog can hear of a death just before the system releases the lock.
        """
        if self._record.exists():
            self._lock.acquire(timeout=_FOLDER_LOCK_SECONDS)
            self.release()

    def _backup(self, slot: int) -> Path:
        return self.save_folder / OUR_FOLDER / _BACKUP.format(slot=slot)

    def _clear_if_abandoned(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        try:
            for launch in self._launches():
                stop_launch(launch, self.grace)
            self._record.unlink(missing_ok=True)
        finally:
            self._lock.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()
        return True

    def _launches(self) -> list[Launch]:
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=list[Launch])
        except (FileNotFoundError, msgspec.DecodeError):
            return []


def has_been_played(save_folder: Path) -> bool:
    """Return whether the game has written its settings."""
    return (save_folder / _SETTINGS).is_file()


def _clean_up(save_folder: Path, grace: float, *, overdue: bool) -> bool:
    """Stop the games of abandoned leases, restore the settings if no lease is held, and return whether any is.

    `overdue` means that the user may have played since the leases lapsed.
    """
    names = {file.stem for file in (save_folder / OUR_FOLDER).glob("lease-*") if file.suffix in (".json", ".lock")}
    cleared = [Lease(save_folder, grace, name)._clear_if_abandoned() for name in names]
    if not all(cleared):
        return True
    settings = save_folder / _SETTINGS
    for slot, backup in _backups(save_folder).items():
        if overdue and slot and _has_left_slot(settings, slot):
            backup.unlink()  # the user has changed profile since, so their settings are the newer
        else:
            backup.replace(settings)
    return False


def _has_left_slot(settings: Path, slot: int) -> bool:
    try:
        return read_field(settings, "profile") != str(slot)
    except (GameFault, FileNotFoundError):
        return False


def _backups(save_folder: Path) -> dict[int, Path]:
    files = (save_folder / OUR_FOLDER).glob(_BACKUP.format(slot="[0-9]"))
    return {int(file.stem[-1]): file for file in files}


def _folder_lock(save_folder: Path) -> BaseFileLock:
    (save_folder / OUR_FOLDER).mkdir(exist_ok=True)
    return _lock(save_folder / OUR_FOLDER / "folder.lock")


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path, timeout=_FOLDER_LOCK_SECONDS, thread_local=False)
