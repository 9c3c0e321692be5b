"""Figures, plurals, names and CSV cells, as the runner and the board both write them.

Numbers are rounded once, half up, so pass unrounded values. The site's `figures.js` does the same.
"""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from math import isfinite

_LEAST_COST = 0.0001
_ROOM = Context(prec=400, rounding=ROUND_HALF_UP)  # for any float

# Where a formula could begin. In some locales Excel starts a new cell at a semicolon, even inside quotes.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")

# What pandas or a spreadsheet takes for a number or a truth value, quoted or not, and what pandas takes for no value.
_NOT_TEXT = re.compile(
    r"\s*(?i:(?:\d+\.?\d*|\.\d+)(?:e\s*[-+]?\d+)?|inf|infinity|nan|true|false)\s*"
    r"|#N/A|#N/A N/A|#NA|1\.#IND|1\.#QNAN|<NA>|N/A|n/a|NA|NULL|null|None"
)

CSV_BOM = "\ufeff"  # Without it, Excel reads UTF-8 as the local code page.


def rounded(value: float, digits: int) -> float:
    """Round half up to so many decimals."""
    return float(_decimal(value, digits)) if isfinite(value) else value


def figure(value: float, digits: int = 1) -> str:
    """Format a number with thousands separators and so many decimals."""
    return f"{_decimal(value, digits):,f}" if isfinite(value) else str(value)


def percentage(part: int, whole: int) -> str:
    """Format a share with at most one decimal, such as `99.5%` or `50%`."""
    return f"{figure(100 * part / whole).removesuffix('.0')}%"


def in_full(value: float) -> str:
    """Format chips or a mult with the decimals that it has, up to six."""
    return f"{rounded(value, 6):,.15g}"


def product(chips: float, mult: float, total: float) -> str:
    """Write how a hand's chips and mult make its score, so that it is true of the figures as they are printed."""
    factors, score = (in_full(chips), in_full(mult)), in_full(total)
    start = " \N{MULTIPLICATION SIGN} ".join(factors)
    if not isfinite(chips * mult):
        return f"{start}, capped at {score}"
    first, second, printed = (Decimal(text.replace(",", "")) for text in (*factors, score))
    exact = _ROOM.multiply(first, second)
    if exact == printed:
        return f"{start} = {score}"
    if printed < exact < _ROOM.add(printed, 1):
        return f"{start} = {_ROOM.normalize(exact):,f}, rounded down to {score}"
    return f"{start} \N{ALMOST EQUAL TO} {score}"


def signed(value: float) -> str:
    """Format a difference with its sign, or with none if it rounds to zero."""
    sign = "" if not rounded(value, 1) else "+" if value > 0 else "\N{MINUS SIGN}"
    return sign + figure(abs(value))


def cost(usd: float) -> str:
    """Format dollars, with four decimals under ten cents. Only what is free reads as zero."""
    if 0 < usd < _LEAST_COST:
        return f"<${_LEAST_COST}"
    return f"${figure(usd, 4 if 0 < rounded(usd, 4) < 0.1 else 2)}"


def _decimal(value: float, digits: int) -> Decimal:
    """Round to a decimal, believing only 15 digits: a float holds 0.15 as 0.1499…, and a sum can stray further."""
    exact = _ROOM.quantize(Decimal(f"{value:.15g}"), Decimal(1).scaleb(-digits))
    return exact or abs(exact)


def counted(count: int, noun: str) -> str:
    """Return a count and its noun, such as `1 move` or `2 moves`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def move_name(index: int) -> str:
    """Name a move as people count, from 1. Fields and addresses hold the index, from 0."""
    return f"move {index + 1}"


def model_label(model_id: str, effort: str) -> str:
    """Return a model's id, with its reasoning effort if it has one."""
    return f"{model_id} ({effort})" if effort else model_id


def plain_cell(value: object) -> object:
    """Return a CSV cell that a spreadsheet opens as a plain value, never as a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub("'", value) if isinstance(value, str) else value


def kept_as_text(text: str) -> str:
    """Put a `'` before a text that a reader of CSV would turn into something else, such as the seed `0012` or `NA`."""
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text
