#!/bin/sh
# Usage: sh scripts/bootstrap.sh [COMMAND...]
# Makes .venv with the pinned dependencies if needed, then runs the command there. PYTHON chooses the interpreter.
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)

suits() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1
}

find_python() {
    for candidate; do
        if suits "$candidate"; then
            python=$candidate
            return
        fi
    done
    echo "bootstrap: Python 3.11 or newer is needed. Install it, or set PYTHON to its path. Tried: $*" >&2
    exit 1
}

if [ -n "${PYTHON:-}" ]; then
    find_python "$PYTHON"
else
    find_python python3 python python3.14 python3.13 python3.12 python3.11 "$root/.venv/bin/python"
fi
"$python" "$root/scripts/make_venv.py" </dev/null >&2

bin=$root/.venv/bin
[ -d "$bin" ] || bin=$root/.venv/Scripts # Git Bash on Windows
export VIRTUAL_ENV="$root/.venv" PATH="$bin:$PATH"
unset PYTHONHOME
[ $# -eq 0 ] || exec "$@"
