"""The code hash covers what plays, and nothing that only judges."""

from datetime import date
from pathlib import Path

import grimp

from runner.games.remote import RemoteLink
from runner.games.spawn.install import find_install
from runner.players.llm import prompt
from runner.privacy import Scrubber
from runner.session.session import Session
from shared_scoring import builds, checks, game, leaderboard, verify, version
from shared_scoring.baselines import greedy
from shared_scoring.system.code_hash import covered_files, load_releases
from shared_scoring.system.releases import Release

ROOT = Path(__file__).resolve().parents[2]

# What covered code may import though the hash leaves it out, by reason. A package stands for its modules.
UNCOVERED = {
    "it carries, launches or stores, and changes no move": (
        "runner.board runner.faults runner.games.spawn runner.network runner.rpc "
        "shared_scoring.system shared_scoring.text"
    ),
    "the transcript records what it says": (
        "runner.setting runner.settings shared_scoring.leaderboard shared_scoring.verdict shared_scoring.version"
    ),
    "it is the engine, for which `config.engineVersion` stands": (
        "runner.table shared_scoring.builds shared_scoring.game shared_scoring.replay"
    ),
}


def covered_modules():
    files = [name.removesuffix(".py") for name in covered_files() if name.endswith(".py")]
    return {name.removesuffix("/__init__").replace("/", ".") for name in files}


def is_within(module, package):
    return f"{module}.".startswith(f"{package}.")


def test_what_plays_is_covered():
    assert {Session.__module__, RemoteLink.__module__, Scrubber.__module__, prompt.__name__} <= covered_modules()
    assert {".j2", ".lua"} <= {Path(name).suffix for name in covered_files()}


def test_mending_what_judges_or_launches_keeps_a_paused_game_official():
    others = [
        find_install.__module__,
        *(part.__name__ for part in (builds, checks, game, leaderboard, verify, version)),
    ]
    assert not [
        module for module in covered_modules() for other in [*others, greedy.__name__] if is_within(module, other)
    ]


def test_covered_code_imports_only_covered_code_and_what_is_listed():
    graph, covered = grimp.build_graph("runner", "shared_scoring", cache_dir=None), covered_modules()
    listed = " ".join(UNCOVERED.values()).split()
    importers = {
        next((name for name in listed if is_within(imported, name)), imported): module
        for module in covered
        for imported in graph.find_modules_directly_imported_by(module) - covered
    }
    unlisted = [f"{module} imports {name}" for name, module in importers.items() if name not in listed]
    assert not unlisted, "cover it in shared_scoring/system/code_hash.py, or list it here with the reason"
    assert set(listed) == set(importers), "a listed module is not imported"


def test_the_entry_of_the_first_release_stays():
    released = "sha256:8d90f96058583ed5ff60272db5a2ae623d8acd0b5b986470b09c9e30be0475ea"
    assert Release("0.5.0", released, date(2026, 12, 25)) in load_releases(ROOT / "known_hashes.toml")
