import json
import re
import shutil
from pathlib import Path

import pytest

from runner.table.server import serving as serving_game
from tests.ports import free_ports
from tests.runner.games.spawn.fake_install import write

KEY = "sk-test-0123456789abcdefghij"
MODS = ("lovely", "steamodded", "balatrobot", "companion")


@pytest.fixture(autouse=True)
def services(site, monkeypatch):
    site.pages |= {"/v1/models": b'{"data": [{"id": "tiny"}]}', "/api": b'{"status": "ok", "leaderboard": []}'}
    write(Path(".env"), f"BASE_URL={site.url}/v1\nMODEL=tiny\nBASE_KEY={KEY}")
    write(Path("balatro.config.json"), json.dumps({"basePort": free_ports()}))


def pieces(report, status):
    return tuple(re.findall(rf"^(\w+) +{status}", report, re.MULTILINE))


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
def test_each_piece_is_listed_with_its_fix_and_nothing_is_written(fake, setup):
    before = fake.tree()
    report = setup("check", status=1)
    assert pieces(report, "missing") == MODS
    assert report.count("Fix: Run `runner setup install`") == 4
    assert fake.tree() == before
    setup("install")
    assert pieces(setup("check"), "present") == ("game", "profile", *MODS, "port", "model", "board")


def test_one_fault_hides_no_other_piece(fake, setup):
    shutil.rmtree(fake.folder)
    Path(".env").unlink()
    report = setup("check", status=1)
    assert pieces(report, "present") == ("port", "board")
    assert "Fix: Install it" in report and "set BASE_URL" in report


def test_the_practice_table_needs_no_game(fake, setup):
    shutil.rmtree(fake.folder)
    assert pieces(setup("check", "--game", "practice"), "present") == ("model", "board")


def test_a_baseline_needs_no_endpoint_and_an_unknown_preset_is_named(setup, site):
    assert pieces(setup("check", "model", "--model", "Greedy"), "skipped") == ("model",)
    assert "no player called 'typo'" in setup("check", "model", "--model", "typo", status=1)
    assert site.requests == []


def test_proton_and_profiles(fake, setup):
    fake.program.unlink()
    assert "Proton is not installed" in setup("check", "game", status=1)
    write(fake.saves / "2/profile.jkr")
    assert "Fix: Set `evalProfileSlot` to 3" in setup("check", "profile", status=1)
    shutil.rmtree(fake.saves / "1")
    assert "Fix: Launch Balatro once" in setup("check", "profile", status=1)


def test_lovely_elsewhere_would_not_be_loaded(fake, setup, tmp_path):
    write(Path("balatro.config.json"), json.dumps({"lovelyPath": str(write(tmp_path / "version.dll"))}))
    assert "Fix: Remove `lovelyPath`" in setup("check", "lovely", status=1)


def test_the_port_must_be_free_to_spawn_and_answer_to_attach(setup, site):
    attach = ("check", "port", "--game", "attach", "--game-port")
    with serving_game(lambda method, params: {"status": "ok"}) as port:
        assert "is not free" in setup("check", "port", "--game-port", port, status=1)
        assert "balatrobot answers" in setup(*attach, port)
    assert "nothing listens" in setup(*attach, port, status=1)
    assert "does not answer as balatrobot" in setup(*attach, site.url.rpartition(":")[2], status=1)


@pytest.mark.parametrize(
    ("page", "status", "message"),
    [
        (b'{"data": [{"id": "tiny"}]}', 0, "lists tiny"),
        (b'[{"id": "other"}, {"id": "third"}]', 1, "does not list tiny"),
        (b'[{"id": "tiny:latest"}]', 0, "lists tiny"),
        ((401, f'{{"error": {{"message": "revoked: {KEY}"}}}}'.encode(), {}), 1, "revoked"),
        ((401, f"bad key {KEY}".encode(), {}), 1, "Put a valid key in BASE_KEY"),
        ((404, b"", {}), 1, "Correct BASE_URL"),
        ((501, b"", {}), 1, "If this provider has no list of models"),
        ((503, b"", {}), 1, "Try again later"),
        (b"<html>\xff", 1, "other than a list of models"),
        ((200, b"", {f"Bad header {KEY}": ""}), 1, "no answer"),
    ],
)
def test_a_dry_run_only_asks_the_model_for_its_list(setup, site, page, status, message):
    site.pages["/v1/models"] = page
    report = setup("check", "model", "--dry-run", status=status)
    assert message in report
    assert KEY not in report and site.url not in report
    keys = [f"Bearer {KEY}", KEY] if page[0] == 401 else [f"Bearer {KEY}"]
    asked = [(sent.path, sent.headers.get("Authorization") or sent.headers["x-api-key"]) for sent in site.requests]
    assert asked == [("/v1/models", key) for key in keys]


def test_anthropic_is_asked_in_its_own_way_and_takes_no_effort(setup, site, monkeypatch):
    def models(headers):
        known = headers["x-api-key"] == KEY and headers["anthropic-version"] and not headers["Authorization"]
        return b'{"data": [{"id": "tiny"}]}' if known else (401, b"", {})

    site.pages["/v1/models"] = models
    assert "lists tiny" in setup("check", "model")
    monkeypatch.setenv("MODEL_REASONING_EFFORT", "high")
    assert "ignores the reasoning effort" in setup("check", "model", status=1)


def test_the_key_follows_no_redirect_to_another_server(setup, site):
    site.pages["/v1/models"] = (307, b"", {"Location": site.url.replace("127.0.0.1", "localhost") + "/elsewhere"})
    assert "307" in setup("check", "model", status=1)
    assert len(site.requests) == 1


def test_the_board(setup, site, monkeypatch):
    Path(".env").unlink()  # the model shares this address, which would make it private
    monkeypatch.setenv("SUBMIT_URL", site.url.replace("//", "//ann:hush@") + "/api/runs")
    assert setup("check", "board").endswith(f" {site.url} answers\n")
    assert "Authorization" in site.requests[0].headers
    site.pages["/api"] = b"{}"
    assert "not as a board" in setup("check", "board", status=1)
    monkeypatch.setenv("SUBMIT_URL", f"http://127.0.0.1:{free_ports()}")
    assert "`server serve`" in setup("check", "board", status=1)


def test_with_submission_off_no_board_is_contacted(setup, site, monkeypatch):
    monkeypatch.setenv("SUBMIT", "false")
    assert pieces(setup("check", "board"), "skipped") == ("board",)
    assert site.requests == []
