"""What the fake executable runs: the practice table, behaving towards its launcher as Balatro would.

Its first argument is a folder, from which it reads `behaviour` and where it reports each launch.
"""

import json
import os
import signal
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from runner.table import Table, serving
from runner.table.server import TableServer

LIFETIME = 60  # so that a failed test leaves nothing running for long


def main(reports, settings, *arguments):
    behaviour = (Path(reports) / "behaviour").read_text()
    if behaviour == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    helper = subprocess.Popen([sys.executable, "-S", "-c", f"import time; time.sleep({LIFETIME})"])
    with FileLock(Path(reports) / "settings.lock"):  # the games take turns, but the runner can see half a write
        table_text = zlib.decompress(Path(settings).read_bytes(), -15)
        Path(settings).write_bytes(zlib.compress(table_text.replace(b'["volume"]=70', b'["volume"]=0'), wbits=-15))
    report = {
        "pids": [os.getpid(), helper.pid],
        "arguments": arguments,
        "environment": dict(os.environ),
        "settings": table_text.decode(),
    }
    with (Path(reports) / "launches").open("a") as file:
        file.write(json.dumps(report) + "\n")
    if behaviour == "crash":
        sys.exit(3)
    table, splash = Table(), [{"state": "SPLASH"}] * 2

    def call(method, params):
        if method == "health":
            return {"status": "ok"}
        if splash or behaviour == "stuck":
            return splash.pop() if splash else {"state": "SPLASH"}
        result = table.call(method, params)
        if method == "select" and behaviour == "hang":
            time.sleep(LIFETIME)
        if method == "select" and behaviour == "drop":
            sys.exit()  # ends this call's thread, and so its connection
        return result

    # Like balatrobot: no address reuse, one try, and a game that runs on without its server if that fails.
    TableServer.allow_reuse_address = False
    with suppress(OSError), serving(call, int(os.environ["BALATROBOT_PORT"])):
        time.sleep(LIFETIME)
    time.sleep(LIFETIME)


if __name__ == "__main__":
    main(*sys.argv[1:])
