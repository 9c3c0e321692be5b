"""CSV that a spreadsheet opens as plain values."""

import csv
import io
import re
from collections.abc import Iterable

# Without it, Excel reads UTF-8 as the local code page.
BOM = "\ufeff"

# Where a formula could begin. In some locales Excel starts a new cell at a semicolon, even inside quotes.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
