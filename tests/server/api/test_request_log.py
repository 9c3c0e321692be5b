import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from server.errors import StartupError
from server.process.logs import JsonLines
from server.settings import read_settings
from tests.games import honest_body, impossible_body


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_requests_are_counted_and_logged_by_route_with_nothing_of_the_clients(client, caplog):
    caplog.set_level(logging.INFO, "server")
    before = samples(client)
    headers = {"Authorization": "Bearer " + "private" * 6, "X-Forwarded-For": "203.0.113.9"}
    for body in (honest_body(model="private"), honest_body(model="private"), impossible_body(), "private"):
        client.post("/api/runs?private", json=body, headers=headers)
    client.get("/game/private-1")
    client.get("/game/private-2")
    client.request("PRIVATE", "/private")

    added = {key: value - before.get(key, 0) for key, value in samples(client).items()}
    results = ["stored", "deduped", "refused", "malformed"]
    assert [added["anteproof_submissions_total", result] for result in results] == [1, 1, 1, 1]
    assert added["anteproof_verification_seconds_count",] >= 3
    assert added["anteproof_requests_total", "OTHER", "unmatched", "404"] == 1
    assert [n for key, n in added.items() if n and key[0] == "anteproof_requests_total" and "/game/" in key[2]] == [2]

    lines = [JsonLines().format(record) for record in caplog.records if record.name.startswith("server")]
    assert [line["result"] for line in map(json.loads, lines) if "result" in line] == results
    for secret in ("private", "203.0.113", "testclient"):
        assert secret not in f"{lines}{added}".lower()


def test_a_traceback_stays_on_its_line():
    record = logging.makeLogRecord({"msg": "a\nb \ud800", "levelname": "ERROR", "exc_info": (OSError, OSError(), None)})
    [line] = JsonLines().format(record).encode().splitlines()
    assert json.loads(line)["traceback"] == "OSError"


def test_a_bad_log_level_is_named(monkeypatch):
    monkeypatch.setenv("LOG_LEVEL", "loud")
    with pytest.raises(StartupError, match="LOG_LEVEL must be one of"):
        read_settings()
