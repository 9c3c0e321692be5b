#!/bin/sh
# Usage: sh scripts/check-wheels.sh
# Fails unless every pin of requirements.txt has a wheel for each system and Python below, so that installing
# needs no compiler. On Alpine (musl), only the runner's own are checked. It installs nothing.
# Needs uv (UV names its path) and a package index.
set -eu

CDPATH='' cd -- "$(dirname -- "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=13.0
empty=$(mktemp -d)
trap 'rm -rf "$empty"' EXIT

status=0
check() {
    system=$1
    shift
    for python in 3.11 3.12 3.13 3.14; do
        if "${UV:-uv}" pip install --dry-run --quiet --only-binary :all: --target "$empty" \
            --python-platform "$system" --python-version "$python" "$@"; then
            echo "$system, Python $python: every pin has a wheel"
        else
            echo "$system, Python $python: failed, for the reason above" >&2
            status=1
        fi
    done
}

for system in x86_64-pc-windows-msvc x86_64-apple-darwin aarch64-apple-darwin x86_64-manylinux_2_28; do
    check "$system" --requirements requirements.txt
done
for system in x86_64-unknown-linux-musl aarch64-unknown-linux-musl; do
    check "$system" --requirements packaging/runner/pyproject.toml --constraints requirements.txt
done
exit "$status"
