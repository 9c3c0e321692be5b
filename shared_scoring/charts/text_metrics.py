"""Text for a standalone SVG, which cannot wrap or measure it. Widths are Arial's, rounded up."""

from unicodedata import category, east_asian_width

_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_EMS = {
    **dict.fromkeys(" !',./:;I[\\]fijlt|", 0.3),
    **dict.fromkeys('"()*-`r{}', 0.39),
    **dict.fromkeys("%@MWmw" + _ELLIPSIS, 1.02),
}
# Controls, unassigned code points and surrogates, among which is all that XML forbids; and marks that reorder text.
_UNDRAWN = ("Cc", "Cn", "Cs", "Cf")


def text_width(text: str, size: float) -> float:
    """Estimate a text's width in pixels, at a font size."""
    return size * sum(map(_ems, text))


def drawable(text: str) -> str:
    """Put text on one line, and replace the characters that an SVG cannot hold or show."""
    return "".join("\ufffd" if category(letter) in _UNDRAWN else letter for letter in " ".join(text.split()))


def wrapped(text: str, width: float, size: float, most_lines: int) -> list[str]:
    """Break text into lines that fit a width.

    What is still too long loses its middle, since a name's version and effort are at its end.
    """
    rest, lines = drawable(text), list[str]()
    while len(lines) < most_lines - 1 and (fit := _fitting(rest, width, size)) < len(rest):
        cut = max(rest.rfind(mark, fit // 2, fit) for mark in " /-&") + 1 or fit
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    if text_width(rest, size) > width:
        half = (width - text_width(_ELLIPSIS, size)) / 2
        rest = rest[: _fitting(rest, half, size)] + _ELLIPSIS + rest[len(rest) - _fitting(rest[::-1], half, size) :]
    return [*lines, rest]


def _fitting(text: str, width: float, size: float) -> int:
    for count, letter in enumerate(text):
        if (width := width - size * _ems(letter)) < 0:
            return count
    return len(text)


def _ems(letter: str) -> float:
    if letter.isascii():
        return _EMS.get(letter, 0.78 if letter.isupper() or letter == "&" else 0.59)
    return _EMS.get(letter, 1.25 if east_asian_width(letter) in "WF" or category(letter) == "So" else 0.85)
