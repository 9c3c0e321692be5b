#!/bin/sh
# Usage: sh scripts/update-pins.sh [--upgrade | --upgrade-package NAME]
# Rewrites requirements.txt from pyproject.toml, for every system and Python 3.11 on. Needs uv (UV names its path).
# Without an option, pins that still fit stay as they are. It ends by checking that every pin has wheels.
set -eu

CDPATH='' cd -- "$(dirname -- "$0")/.."
"${UV:-uv}" pip compile pyproject.toml --group dev --universal --python-version 3.11 \
    --no-annotate --custom-compile-command 'sh scripts/update-pins.sh' --quiet --output-file requirements.txt "$@"
exec sh scripts/check-wheels.sh
