import signal
import subprocess
import sys

import psutil
import pytest

from shared_scoring.system.processes import stop_tree


@pytest.mark.parametrize(("handler", "ended_by"), [("SIG_DFL", "SIGTERM"), ("SIG_IGN", "SIGKILL")])
def test_a_process_is_killed_only_if_it_will_not_stop(handler, ended_by):
    code = f"import signal; signal.signal(signal.SIGTERM, signal.{handler}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        stop_tree(lambda: [psutil.Process(child.pid)], (signal.SIGTERM, 0.2))
        assert child.poll() == -signal.Signals[ended_by]
