"""Any text as one line of Markdown or LaTeX that shows just that text."""

import re
import unicodedata

from shared_scoring.transcript.codec import printable

# GitHub links an address even when it is escaped, but never inside code.
_ADDRESS = re.compile(r"@|://|\w\.[^\W\d]")
_MARKDOWN_TOKEN = re.compile(r"[\w.+:/@-]+|.")
_MARKDOWN_SPECIAL = re.compile(r"[*_\[\]<>&#~$!^{}]|:(?=\S)")
# As entities, since parsers differ on what a backslash does to these in a table.
_MARKDOWN_ENTITIES = {"\\": "&#92;", "`": "&#96;", "|": r"\|"}
_LIST_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+](?=[- ]))")

_LATEX = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{special: f"{{{special}}}" for special in "[]*"},  # or the row above would take them for an argument of its \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",  # the default text font has no straight one
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    **{letter: f"\\{name}{{}}" for letter, name in zip("ßæÆœŒøØłŁ", "ss ae AE oe OE o O l L".split(), strict=True)},  # noqa: SIM905
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_LIGATURE = re.compile(r"([-,])(?=\1)")


def markdown_text(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", "".join(map(_markdown_token, _MARKDOWN_TOKEN.findall(_one_line(text)))))


def latex_text(text: str) -> str:
    """In ASCII, for any engine and preamble. A character that the default fonts lack is written as [U+6DF1]."""
    return _LIGATURE.sub(r"\1{}", "".join(map(_latex_character, unicodedata.normalize("NFC", _one_line(text)))))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _markdown_token(token: str) -> str:
    if _ADDRESS.search(token):
        return f"`{token}`"
    return _MARKDOWN_ENTITIES.get(token) or _MARKDOWN_SPECIAL.sub(r"\\\g<0>", token)


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        base = rf"\{letter}" if letter in "ij" else letter  # without its dot
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
