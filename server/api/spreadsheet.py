"""CSV that a spreadsheet opens as plain values."""

import csv
import io
from collections.abc import Iterable

from shared_scoring.text.formatting import plain_cell

# Without it, Excel reads UTF-8 as the local code page.
BOM = "\ufeff"


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(plain_cell, row) for row in rows)
    return text.getvalue()
