"""The code hash covers what plays, and nothing that only judges."""

import shutil
from datetime import date
from pathlib import Path

import grimp
import pytest

from shared_scoring.system.code_hash import COVERED, code_hash, covered_files, load_releases
from shared_scoring.system.releases import Release

ROOT = Path(__file__).resolve().parents[2]

# What covered code may import though the hash leaves it out, and why. A package stands for its modules.
UNCOVERED = {
    "runner.board.client": "carries a hosted game's requests unchanged, and repeats them",
    "runner.board.keys": "the user's key for a board",
    "runner.data": "keeps a game on the disk, and changes no move",
    "runner.faults": "kinds of error",
    "runner.rpc": "balatrobot's port and error codes",
    "runner.settings": "the user's own secrets, which the scrubber is given",
    "runner.support": "plumbing: connections, waits, files and processes",
    "runner.table": "the practice game, for which `config.engineVersion` stands",
    "shared_scoring.game": "likewise, and the samples on which a prompt is tried",
    "shared_scoring.replay.compare": "stops a resumed game that differs from its journal, and changes no move",
    "shared_scoring.transcript.codec": "makes a warning printable",
    "shared_scoring.transcript.limits": "how deep a transcript may nest",
    "shared_scoring.transcript.provider_info": "records who served an answer, and changes no move",
    "shared_scoring.leaderboard.setups": "the digest by which an extra body is recorded",
    "shared_scoring.text.encoding": "reads templates, whose text `model.promptHash` records",
    "shared_scoring.verdict": "the names of outcomes",
    "shared_scoring.version": "is recorded beside the hash",
    "shared_scoring.system.releases": "the list that the hash is looked up in",
    "shared_scoring.text.formatting": "plurals in a notice to the user",
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("copy")
    for package in ("runner", "shared_scoring"):
        shutil.copytree(ROOT / package, root / package, ignore=shutil.ignore_patterns("__pycache__"))
    return root


def a_comment_counts(root, name):
    before = code_hash(root)
    (root / name).write_bytes((root / name).read_bytes() + b"# A comment.\n")
    return code_hash(root) != before


@pytest.mark.parametrize(
    "name",
    [
        *("runner/session/loop.py", "shared_scoring/referee/guard.py", "runner/players/llm/player.py"),
        *("runner/prompts/system.j2", "runner/games/remote.py", "shared_scoring/text/secrets.py"),
        *("runner/privacy/scrubbing.py", "runner/privacy/decoding.py"),
        *("runner/setup/companion/anteproof.lua", "shared_scoring/actions.py", "shared_scoring/observe.py"),
        *("shared_scoring/catalog/jokers.py", "shared_scoring/score.py"),
    ],
)
def test_a_comment_in_what_plays_changes_the_hash(copy, name):
    assert a_comment_counts(copy, name)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "shared_scoring/checks/money.py",
            "shared_scoring/replay/compare.py",
            "shared_scoring/leaderboard/ranking.py",
        ),
        *("shared_scoring/verify.py", "shared_scoring/version.py", "shared_scoring/game/shop.py"),
        "runner/players/baselines/greedy.py",
    ],
)
def test_a_comment_elsewhere_does_not(copy, name):
    assert not a_comment_counts(copy, name)


def test_covered_code_imports_only_covered_code_and_what_is_listed():
    graph = grimp.build_graph("runner", "shared_scoring", cache_dir=None)
    files = [name.removesuffix(".py") for name in covered_files() if name.endswith(".py")]
    covered = {name.removesuffix("/__init__").replace("/", ".") for name in files}
    importers = {
        next((name for name in UNCOVERED if f"{imported}.".startswith(f"{name}.")), imported): module
        for module in covered
        for imported in graph.find_modules_directly_imported_by(module) - covered
    }
    unlisted = [f"{module} imports {name}" for name, module in importers.items() if name not in UNCOVERED]
    assert not unlisted, "cover it in shared_scoring/system/code_hash.py, or list it here with the reason"
    assert set(UNCOVERED) == set(importers), "a listed module is not imported"


def test_no_covered_name_is_left_behind_by_a_move():
    assert [name for name in COVERED if not (ROOT / name).exists()] == []


def test_the_entry_of_the_first_release_stays():
    released = "sha256:8d90f96058583ed5ff60272db5a2ae623d8acd0b5b986470b09c9e30be0475ea"
    assert Release("0.5.0", released, date(2026, 12, 25)) in load_releases(ROOT / "known_hashes.toml")
