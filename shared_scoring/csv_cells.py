"""CSV cells that a spreadsheet opens as plain values."""

import re

# Where a formula could begin. In some locales Excel starts a new cell at a semicolon, even inside quotes.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def plain_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
