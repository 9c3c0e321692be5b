"""What can be checked of compose.yaml without Docker."""

import re

import yaml

from tests.boards import ROOT

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())
BOARD, DATABASE = COMPOSE["services"]["board"], COMPOSE["services"]["database"]


def test_the_password_has_no_default_and_only_the_board_is_published_on_loopback():
    password = DATABASE["environment"]["POSTGRES_PASSWORD"]
    assert password.startswith("${POSTGRES_PASSWORD:?")
    assert BOARD["environment"]["PGPASSWORD"] == password
    assert "ports" not in DATABASE
    [port] = re.findall(r"EXPOSE (\d+)", (ROOT / "Dockerfile").read_text())
    assert BOARD["ports"] == [f"127.0.0.1:{port}:{port}"]


def test_the_board_is_pointed_at_the_database_with_documented_settings():
    url = "postgresql://{POSTGRES_USER}@database:5432/{POSTGRES_DB}".format(**DATABASE["environment"])
    assert BOARD["environment"]["DATABASE_URL"] == url
    manual = (ROOT / "docs" / "reference" / "server.md").read_text()
    assert [name for name in BOARD["environment"] if f"`{name}`" not in manual] == []
    assert {mount.partition(":")[0] for mount in BOARD["volumes"] + DATABASE["volumes"]} == set(COMPOSE["volumes"])
