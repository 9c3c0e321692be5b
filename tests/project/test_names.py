"""A newcomer who searches for a class finds one."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_no_class_name_is_used_twice():
    files = [path for package in ("runner", "server", "shared_scoring") for path in (ROOT / package).rglob("*.py")]
    names = Counter(name for path in files for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.M))
    assert [name for name, uses in names.items() if uses > 1] == []
