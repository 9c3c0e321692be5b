"""The profile slot that benchmarks are played on. What is unlocked changes what a seed deals."""

import shutil
from pathlib import Path

from runner.faults import GameFault
from runner.games.spawn.files import shown
from runner.games.spawn.jkr import write_field

MARKER = "anteproof-profile.txt"
SLOTS = (2, 3)

_MARKER_TEXT = "Anteproof plays on this profile. Delete the folder to free the slot.\n"


def prepare_slot(save_folder: Path, slot: int, *, unlock: bool) -> None:
    """Slot 1 is only ever read."""
    require_usable_slot(save_folder, slot)
    folder = save_folder / str(slot)
    if not (folder / "profile.jkr").is_file():
        _copy_first_slot(save_folder / "1", folder)
    if unlock:
        write_field(folder / "profile.jkr", "all_unlocked", "true")


def require_usable_slot(save_folder: Path, slot: int) -> None:
    if slot not in SLOTS:
        raise GameFault(f"The profile slot must be 2 or 3, or 0 to play on your own profile, not {slot}.")
    folder = save_folder / str(slot)
    if folder.is_symlink() or (folder.exists() and not is_dedicated(folder)):
        other = next(other for other in SLOTS if other != slot)
        raise GameFault(
            f"Profile slot {slot} holds a profile that may be your own, so it was left alone. Set `evalProfileSlot` "
            f"to {other}; or, if Evalatro made it or you can spare it, create an empty file {shown(folder / MARKER)}."
        )


def has_first_profile(save_folder: Path) -> bool:
    return (save_folder / "1/profile.jkr").is_file()


def is_dedicated(folder: Path) -> bool:
    """The game itself writes no file with Evalatro's name, so one that has it is Evalatro's marker."""
    return any(file.name == MARKER or "evalatro" in file.name.lower() for file in folder.iterdir())


def _copy_first_slot(first: Path, folder: Path) -> None:
    if not has_first_profile(first.parent):
        raise GameFault("Balatro has no first profile to copy. Launch the game once, close it, and try again.")
    # The marker comes first and the profile last, so that a copy that is cut short is finished next time.
    folder.mkdir(exist_ok=True)
    (folder / MARKER).write_text(_MARKER_TEXT, encoding="utf-8")
    shutil.copytree(first, folder, ignore=shutil.ignore_patterns("save.jkr", "profile.jkr"), dirs_exist_ok=True)
    shutil.copyfile(first / "profile.jkr", folder / "profile.jkr.draft")
    (folder / "profile.jkr.draft").replace(folder / "profile.jkr")
