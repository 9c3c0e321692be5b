"""Other people's recordings, read from beside the checkout where they exist and never committed."""

import json
import lzma
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("ANTEPROOF_SHARED") or Path(__file__).resolve().parents[2] / "shared")

needs_shared = pytest.mark.skipif(
    not (SHARED / "recordings").is_dir(), reason="the recordings of real games are absent; set ANTEPROOF_SHARED"
)


def sweep(items, every=5):
    """Return all of a long sweep's cases with CI=true, and otherwise a fixed sample of them."""
    return list(items)[:: 1 if os.environ.get("CI", "").lower() == "true" else every]


def shared_files(folder):
    return sorted((SHARED / folder).glob("*.xz"))


def read_bytes(path):
    return lzma.decompress(path.read_bytes())


def read_lines(path):
    return [json.loads(line) for line in read_bytes(path).splitlines()]
