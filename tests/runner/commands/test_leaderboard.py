import csv
import io
import json
from pathlib import Path

import httpx
import pytest
from markdown_it import MarkdownIt

from runner.board.keys import key_for, key_header
from runner.terminal.markup import latex_text, markdown_text
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.boards import board_client
from tests.games import honest_body

FORMULA = "=sum(a1);@x|<b>[y](z)_深"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NAMES = [
    *("a|b", r"a\|b", "a\\", "`a` ``b", "`x.com`", "*a* __b__ ~~c~~", "<script>x</script><!--", "&amp; &#35;", "$x$"),
    *("[a](b) ![c](d) [^1]", "[1]: x", "<http://a.b>", "www.a.com a@b.co", "# a #", "> a", "1. a", "2) a", "- a"),
    *("+ a", "---", "a\nb\r\n\nc", "深度 é", ":smile:", "".join(map(chr, range(33, 127)))),
]


@pytest.fixture
def bodies():
    bodies = [honest_body(seed, "acme/one") for seed in (*RANKED_SEEDS, "OWN1")] + [honest_body("BENCH01", FORMULA)]
    Path("runs").mkdir()
    for place, body in enumerate(bodies):
        body["runRecord"] |= {"costUsd": place / 7, "tokensOut": place}
        body["model"]["name"] = body["model"]["name"].upper()
        Path(f"runs/{place}.json.gz").write_text(json.dumps(body))
    Path("runs/broken.json.gz").write_text("{")
    return bodies


def printed(runner, form):
    result = runner("leaderboard", "--runs-dir", "runs", "--format", form)
    assert (result.exit_code, "broken.json.gz" in result.stderr) == (0, True)
    return result.stdout


def texts(markdown):
    """Each block's text, which must hold no markup but code."""
    blocks = [token.children for token in MARKDOWN.parse(markdown) if token.type == "inline"]
    assert {part.type for parts in blocks for part in parts} <= {"text", "code_inline"}
    return ["".join(part.content for part in parts) for parts in blocks]


def test_an_entry_has_the_same_id_here_and_on_the_board(runner, bodies, monkeypatch):
    url = httpx.URL("http://127.0.0.1:1")
    monkeypatch.setenv("SUBMIT_URL", str(url))
    with board_client() as board:
        board.post("/api/runs", json=bodies[0], headers=key_header(url, key_for(url))).raise_for_status()
        [theirs] = board.get("/api").json()["entries"]
    assert json.loads(printed(runner, "json"))["tracks"][0]["entries"][0]["entryId"] == theirs["entryId"]


def test_json_and_csv_have_a_board_s_names_and_figures(runner, bodies):
    with board_client() as board:
        for body in bodies:
            board.post("/api/runs", json=body).raise_for_status()
        api, sheet = board.get("/api").json(), board.get("/api/entries.csv").content.decode("utf-8-sig")
    [track] = json.loads(printed(runner, "json"))["tracks"]
    lines, their_lines = (list(csv.DictReader(io.StringIO(text))) for text in (printed(runner, "csv"), sheet))
    assert (track["track"], len(lines), lines[1]["modelId"][:12]) == (api["track"], 3, "'=sum(a1);'@")
    for ours, theirs in zip(track["entries"] + lines, api["entries"] + their_lines, strict=True):
        del ours["entryId"]
        assert ours == {name: theirs[name] for name in ours}


def test_the_formats_for_people_have_the_same_cells(runner, bodies):
    cells = texts(printed(runner, "markdown"))[1:33]
    rows = [cells[start : start + 8] for start in range(0, 32, 8)]
    assert [row[1] for row in rows] == ["Model", "ACME/ONE", FORMULA.upper(), "ACME/ONE"]
    terminal = [line.split() for line in printed(runner, "table").splitlines()]
    assert rows[1] in terminal
    latex = [line.removesuffix(r" \\").split(" & ") for line in printed(runner, "latex").splitlines() if " & " in line]
    assert [[cell.replace("--", "-") for cell in row] for row in latex] == [list(map(latex_text, row)) for row in rows]


def test_no_runs_make_an_empty_document(runner):
    results = {form: runner("leaderboard", "--runs-dir", "x", "--format", form) for form in ("json", "csv", "latex")}
    assert all("There are no runs" in result.stderr for result in results.values())
    assert json.loads(results["json"].stdout)["tracks"] == []
    assert (len(results["csv"].stdout.splitlines()), results["latex"].stdout) == (1, "")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_in_markdown(name):
    text = markdown_text(name)
    document = f"### {text}\n\n| a | b |\n|--|--|\n| {text} | c |\n\n- {text}\n"
    shown = " ".join(name.split())
    assert texts(document) == [shown, "a", "b", shown, "c", shown]


def test_markdown_leaves_a_usual_name_alone_and_puts_an_address_in_code():
    assert markdown_text("openai/gpt-4.1 (high) www.a.com a@b.co") == "openai/gpt-4.1 (high) `www.a.com` `a@b.co`"


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("#$%&_{}", r"\#\$\%\&\_\{\}"),
        ("\\input ^^5c~", r"\textbackslash{}input \textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("[1] *", "{[}1{]} {*}"),
        ("<|>", r"\textless{}\textbar{}\textgreater{}"),
        ("a---b\n\nc", "a-{}-{}-b c"),
        ("?`'\"", r"?\textasciigrave{}\textquotesingle{}\texttt{\char34}"),
        ("éïçø深😀", r"\'{e}\"{\i}\c{c}\o{}{[}U+6DF1{]}{[}U+1F600{]}"),
    ],
)
def test_a_name_stays_text_in_latex(name, written):
    assert latex_text(name) == written
