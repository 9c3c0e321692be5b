"""Starting a process that gets neither the user's keys nor the terminal's Ctrl-C."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import IO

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

if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    _OWN_GROUP = 0


def harmless_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _NEEDED.fullmatch(name) and not _SECRET.search(name)}


def start_apart(
    command: list[str],
    folder: Path,
    environment: dict[str, str],
    *,
    stdin: int = subprocess.DEVNULL,
    output: int | IO[bytes] = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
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
