"""Tables in Markdown and LaTeX, in which a user's text stays text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from runner.terminal.tables import NAME_COLUMNS, PrintedTable
from shared_scoring.transcript.codec import printable

_LONGEST_UNFOLDED = 24  # characters of a row's names that leave a table within an article's text
_FOLDED_WIDTH = {1: 0.26, 2: 0.17}  # of the line, by the number of names in a row
_MOST_ROWS = 21  # that fit an article's page, with every name folded once
_RANGES = ("Rank", "95%")
_MINUS = re.compile(r"-(?=\d)")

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


def markdown_table(table: PrintedTable) -> str:
    """Write a table under a heading, with its notes as a list."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        f"### {markdown_text(table.title)}",
        "",
        line(table.columns),
        line(":--" if place < 2 else "--:" for place in range(len(table.columns))),
        *(line(map(markdown_text, row)) for row in table.rows),
        "",
        *(f"- {markdown_text(note)}" for note in table.notes),
    ]
    return "\n".join(lines) + "\n"


def latex_table(table: PrintedTable) -> str:
    """Write a table that needs no package, with its notes under it. A long one is split, or it would leave the page."""
    parts = [table.rows[start : start + _MOST_ROWS] for start in range(0, len(table.rows), _MOST_ROWS)]
    return "\n".join(
        _latex_float(
            table._replace(
                title=f"{table.title} (continued)" if place else table.title,
                rows=rows,
                notes=table.notes if place == len(parts) - 1 else [],
            )
        )
        for place, rows in enumerate(parts)
    )


def _latex_float(table: PrintedTable) -> str:
    names = [place for place, column in enumerate(table.columns) if column in NAME_COLUMNS]
    folds = sum(max(len(row[place]) for row in table.rows) for place in names) > _LONGEST_UNFOLDED

    def cell(place: int, text: str) -> str:
        if place in names:
            return r"\raggedright " + text.replace("/", r"/\allowbreak{}") if folds else text
        return text.replace("-", "--") if table.columns[place] in _RANGES else _MINUS.sub("$-$", text)

    def line(row: Sequence[str]) -> str:
        return " & ".join(cell(place, latex_text(text)) for place, text in enumerate(row)) + r" \\"

    folded = rf"p{{{_FOLDED_WIDTH[len(names)]}\linewidth}}"
    columns = "".join(
        folded if folds and place in names else "l" if place < 2 else "r" for place in range(len(table.columns))
    )
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{latex_text(table.title)}.}}",
        r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.2}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(table.columns),
        r"\hline",
        *map(line, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\par\smallskip\raggedright",
        *(rf"{latex_text(note)}\par" for note in table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def markdown_text(text: str) -> str:
    """Escape any text as one line of Markdown that shows just that text."""
    return _LIST_MARK.sub(r"\1\\\2", "".join(map(_markdown_token, _MARKDOWN_TOKEN.findall(_one_line(text)))))


def latex_text(text: str) -> str:
    """Escape any text as one line of LaTeX, in ASCII. A character that the default fonts lack becomes [U+6DF1]."""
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
