"""A home folder with Steam, a second library, and a Balatro that is really `fake_game`."""

import json
import shlex
import shutil
import sys
import time
import zlib
from pathlib import Path

import psutil

from runner.games.spawn.install import Machine
from runner.setup.payloads import COMPANION_FOLDER
from tests.runner.setup.downloads import balatrobot, steamodded

SETTINGS = 'return {["SOUND"]={["volume"]=70,["profile"]=9,},["name"]="} [\\"profile\\"]=7 {",["profile"]=1,}'
PROFILE = 'return {["name"]="P1",["career_stats"]={["c_wins"]=4,},}'
THIS_SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")

_CHECKOUT = Path(__file__).parents[4]


def deflated(text):
    return zlib.compress(text.encode(), wbits=-15)


def inflated(path):
    return zlib.decompress(path.read_bytes(), -15).decode()


def write(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_mod(folder, files):
    for name, content in files.items():
        write(folder / name, content)


class FakeInstall:
    """With HOME set to `home`, the runner finds the one for THIS_SYSTEM by itself."""

    def __init__(self, home, system=THIS_SYSTEM, with_mods=True):
        self.home = home
        app_data = home / {"linux": ".local/share", "macos": "Library/Application Support", "windows": "Data"}[system]
        self.steam, self.library = app_data / "Steam", home / "Second Disk"
        self.machine = Machine(system, app_data, (self.steam,))
        listing = f'"libraryfolders"\n{{\n"0"\n{{\n"path" {json.dumps(str(self.library))}\n}}\n}}\n'
        write(self.steam / "steamapps/libraryfolders.vdf", listing)

        self.folder = self.library / "steamapps/common/Balatro"
        self.executable = write(
            self.folder / ("Balatro.app/Contents/MacOS/love" if system == "macos" else "Balatro.exe")
        )
        self.lovely = write(self.folder / ("liblovely.dylib" if system == "macos" else "version.dll"))
        self.prefix = self.library / "steamapps/compatdata/2379780"
        if system == "linux":
            app_data = self.prefix / "pfx/drive_c/users/steamuser/AppData/Roaming"
        self.saves = app_data / "Balatro"
        self.settings = write(self.saves / "settings.jkr", deflated(SETTINGS))
        for name in ("profile", "meta", "save"):
            write(self.saves / f"1/{name}.jkr", deflated(PROFILE))
        self.mods = self.saves / "Mods"
        if with_mods:
            write_mod(self.mods / "smods", steamodded())
            write_mod(self.mods / "balatrobot", balatrobot())
            shutil.copytree(COMPANION_FOLDER, self.mods / "anteproof")

        self._reports = home / "reports"
        self.behave("well")
        self.program = self.steam / "steamapps/common/Proton 9.0/proton" if system == "linux" else self.executable
        game = [sys.executable, str(Path(__file__).with_name("fake_game.py")), str(self._reports), str(self.settings)]
        imports = f"PYTHONPATH={shlex.quote(str(_CHECKOUT))}"
        write(self.program, f'#!/bin/sh\n{imports} {shlex.join(game)} "$@"\nexit $?\n').chmod(0o755)

    def behave(self, behaviour):
        """`well`, `crash`, `stuck` before the menu, `hang` on or `drop` `select`, or `stubborn` about SIGTERM."""
        write(self._reports / "behaviour", behaviour)

    def launches(self):
        file = self._reports / "launches"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def running(self):
        return [pid for launch in self.launches() for pid in launch["pids"] if is_alive(pid)]

    def is_restored(self):
        return self.settings.read_bytes() == deflated(SETTINGS)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
