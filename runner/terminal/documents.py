"""The local leaderboard as a document: CSV and JSON for programs, Markdown and LaTeX for people."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import msgspec

from runner.data.leaderboard import LocalEntry
from runner.terminal.tables import LEADERBOARD_COLUMNS, PrintedTable, track_tables
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.table import Row, published
from shared_scoring.text.formatting import plain_cell
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import Track

# A local row is a board's, less what only a board knows.
_BOARD_ONLY = (
    *("leftOutWhy", "selfReported", "submitter", "handle", "trusted", "leading", "spotCheck", "spotCheckId", "led"),
    *("withdrawn", "withdrawnMean", "entriesBegun", "entriesBegunByAnyone"),
)
_LATER = ("tier", "abandoned")  # They come last, so that no earlier column has moved.
_FIELDS = [name for name in Row.__struct_encode_fields__ if name not in _BOARD_ONLY]
_PLAIN = [name for name in _FIELDS if name not in ("interval", "rankRange", "seedMeans", *_LATER)]
_CSV_COLUMNS = [
    *_PLAIN,
    *("intervalLow", "intervalHigh", "rankBest", "rankWorst"),
    *RANKED_SEEDS,
    *Track.__struct_encode_fields__,
    "filterAllRuns",
    *_LATER,
]
_KEY = "Mean is the score from 0 to 100, 95% is its confidence interval, and Cost is in US dollars a game."
_ALL_RUNS = "Runs that were not replayed, or that a flag holds back, are counted too."
_LONGEST_UNFOLDED = 24  # characters of a name that leave a table within an article's text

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


def as_json(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    tracks = [
        {"track": track, "entries": [_fields(published(entry.row)) for entry in own]}
        for track, own in groupby(entries, lambda entry: entry.standing.row.track)
    ]
    document = msgspec.json.encode({"filters": {"allRuns": all_runs}, "tracks": tracks})
    return msgspec.json.format(document).decode() + "\n"


def as_csv(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    for entry in entries:
        row = published(entry.row)
        fields = _fields(row)
        cells = [
            *(fields[name] for name in _PLAIN),
            *(row.interval or (None, None)),
            *(row.rank_range or (None, None)),
            *map(row.seed_means.get, RANKED_SEEDS),
            *msgspec.structs.astuple(entry.standing.row.track),
            all_runs,
            *(fields[name] for name in _LATER),
        ]
        writer.writerow(map(plain_cell, cells))
    return text.getvalue()


def as_markdown(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return "\n".join(map(_markdown_table, _tables(entries, all_runs)))


def as_latex(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return "\n".join(map(_latex_table, _tables(entries, all_runs)))


DOCUMENTS: dict[str, Callable[[Sequence[LocalEntry], bool], str]] = {
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
}


def _fields(row: Row) -> dict[str, object]:
    fields = msgspec.to_builtins(row)
    return {name: fields[name] for name in _FIELDS}


def _tables(entries: Sequence[LocalEntry], all_runs: bool) -> Iterator[PrintedTable]:
    """Yield the terminal's tables with a key to their figures, since a document is read away from the command."""
    for title, rows, notes in track_tables(entries):
        yield PrintedTable(title[0].upper() + title[1:], rows, [_KEY, *[_ALL_RUNS] * all_runs, *notes])


def _markdown_table(table: PrintedTable) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        f"### {markdown_text(table.title)}",
        "",
        line(LEADERBOARD_COLUMNS),
        line(":--" if place < 2 else "--:" for place in range(len(LEADERBOARD_COLUMNS))),
        *(line(map(markdown_text, row)) for row in table.rows),
        "",
        *(f"- {markdown_text(note)}" for note in table.notes),
    ]
    return "\n".join(lines) + "\n"


def _latex_table(table: PrintedTable) -> str:
    folds = any(len(row[1]) > _LONGEST_UNFOLDED for row in table.rows)

    def line(row: Sequence[str]) -> str:
        rank, model, mean, interval, *rest = map(latex_text, row)
        model = r"\raggedright " + model.replace("/", r"/\allowbreak{}") if folds else model
        return " & ".join([rank.replace("-", "--"), model, mean, interval.replace("-", "--"), *rest]) + r" \\"

    columns = "l" + (r"p{0.26\linewidth}" if folds else "l") + "r" * (len(LEADERBOARD_COLUMNS) - 2)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{latex_text(table.title)}.}}",
        r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.2}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        line(LEADERBOARD_COLUMNS),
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
