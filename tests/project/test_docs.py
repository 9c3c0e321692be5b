"""The README and the pages under docs/ lead where they say."""

import re
from pathlib import Path
from typing import get_args

import pytest

from shared_scoring.checks.findings import Code
from shared_scoring.checks.flags import FLAGS

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
GUIDES = sorted((ROOT / "docs").glob("*.md"))
PAGES = [README, *GUIDES, *sorted((ROOT / "docs" / "reference").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def relative_links(page):
    """Each as written, with its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            yield link, (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    return {
        re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.+)", prose(page))
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        link
        for link, file, anchor in relative_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_source_file_that_a_page_names_exists(page):
    folders = "benchmarks|examples|runner|scripts|server|shared_scoring|tests"
    named = re.findall(rf"(?<![\w/.])(?:{folders})/[\w/.-]*[\w/]", page.read_text(encoding="utf-8"))
    assert [name for name in named if "NAME" not in name and not (ROOT / name).exists()] == []


def linked_pages(page):
    return {file for _, file, _ in relative_links(page)} & set(PAGES)


def test_the_readme_leads_to_every_guide():
    assert set(GUIDES) - linked_pages(README) == set()


def test_every_page_can_be_reached_from_the_readme():
    reached = {README}
    while more := {linked for page in reached for linked in linked_pages(page)} - reached:
        reached |= more
    assert set(PAGES) - reached == set()


def test_the_checks_page_has_every_refusal_code_and_flag():
    page = (ROOT / "docs" / "reference" / "checks.md").read_text(encoding="utf-8")
    assert [code for code in (*get_args(Code), *FLAGS) if f"`{code}`" not in page] == []
