import ipaddress
import itertools
import json

import msgspec
import pytest

from server.live.ingest import read_events
from server.runs import intake
from server.runs.redaction import redact, redact_json
from server.runs.transcripts import decompress
from shared_scoring.verdict import Difference
from tests.boards import board_client, sql
from tests.games import honest_body, judge, long_body

KEY = "sk-proj-" + "Zq7" * 9
GOOGLE_KEY = "AIza" + "Wv5" * 12


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("connect ECONNREFUSED 192.168.1.20:11434", "connect ECONNREFUSED [hidden]"),
        ("connect ECONNREFUSED ::1:11434", "connect ECONNREFUSED [hidden]"),
        ("getaddrinfo ENOTFOUND gpu-box-two", "getaddrinfo ENOTFOUND [hidden]"),
        ("at [fd12:3456::7]:80 or fe80::1%eth0", "at [[hidden]]:80 or [hidden]"),
        ("POST http://gpu:8000/v1/chat failed.", "POST [hidden] failed."),
        ("see http://[::1]:80/v1, then", "see [hidden], then"),
        ('{"url":"http:\\/\\/gpu\\/v1"}', '{"url":"[hidden]"}'),
        ("from\\n100.64.0.9/v1", "from\\n[hidden]"),
        ("llm.corp.internal:443/v1 and localhost:1234 and Mac.local.", "[hidden] and [hidden] and [hidden]."),
        (
            "https://me:pw@api.openai.com/v1/org-7?key=abc.",
            "https://api.openai.com/….",
        ),
        (f"Incorrect key {KEY}, {GOOGLE_KEY}", "Incorrect key [hidden], [hidden]"),
        ('{"api-key": "0123456789abcdef"}', '{"api-key": "[hidden]"}'),
        ("Authorization: Bearer abcdef0123456789", "Authorization: Bearer [hidden]"),
        ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [hidden]"),
        (f"bad key:\\n{KEY} \\u0022{KEY} key%3D{GOOGLE_KEY}", "bad key:\\n[hidden] \\u0022[hidden] key%3D[hidden]"),
        ("no file\\n/home/ada/q4.gguf", "no file\\n~/q4.gguf"),
        ("/home/ada/models/q4.gguf", "~/models/q4.gguf"),
        ("Contoso.Local is down, as are bench.test and gpu-1.Test", "[hidden] is down, as are [hidden] and [hidden]"),
        ("bench.Test:8000 or bench.Test/v1 or a.bench.Test now", "[hidden] or [hidden] or [hidden] now"),
        ("ada@bench.Test got ENOTFOUND bench.Test again", "ada@[hidden] got ENOTFOUND [hidden] again"),
    ],
)
def test_private_text_is_hidden(text, shown):
    assert redact(text) == shown == redact(shown)


@pytest.mark.parametrize(
    "text",
    [
        "api.openai.com, https://openrouter.ai/",
        "Nice hand.Test the flush",
        "Good.Home stretch now. I need 300.Test it, or a pair.Local maximum.Test.",
        "xai-grok-4-fast-reasoning-0709 hf.co/Qwen/Qwen3-8B:Q4_K_M llama3.1:8b:BENCH01:r0:1800000000000",
        "Play 0.1.2.3 for 1.5x at 12:30:45; score:1200. The key: flushes. A risk-free-high-card-play2 on a::b.",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_transcript_with_nothing_to_hide_keeps_its_bytes():
    body = b"\xef\xbb\xbf" + json.dumps(long_body("BENCH01"), indent=1).encode()
    assert redact_json(body) is body


def test_hostile_text_comes_to_an_end():
    """Were any pattern quadratic, these would take hours."""
    for unit in ("a", "eyJ-", "sk-", "1.", "f:", "a://", "a.lan/", "Bearer ", "key=", "/home", "\\/", "%20", "\\nsk-"):
        text = unit * (200_000 // len(unit)) + " :: ... a.lan :// key home"
        assert len(redact(text)) <= len(text)


def test_nothing_published_holds_private_text_and_the_download_verifies(client, database):
    leak = f"{KEY} at http://10.1.2.3:8000/v1"
    body = honest_body(model=f"m 10.1.2.3 {GOOGLE_KEY}") | {"submitter": "me@10.1.2.3", leak: leak}
    body["model"]["baseURLHost"] = "gpu-box:8000"
    body["model"]["settings"] = {"reasoningEffort": GOOGLE_KEY}
    body["moves"][0]["diagnostic"] = {"headers": {"X-Api-Key": "Zq7" * 9, "authorization": f"Basic {'Zq7' * 9}"}}
    body["runRecord"] |= {"error": f"{leak} gpu-box:8000", "outcome": leak}
    body["moves"][1] |= {"reasoning": f"A pair \0\ud83d. {leak}", "diagnostic": {leak: [leak]}}
    body["moves"].insert(1, body["moves"][1] | {"tool": leak, "args": {leak: 1}, "illegal": "::1"})
    sent = json.dumps(body).replace("10.1", "\\u00310.1").encode()
    stored = client.post("/api/runs", content=sent).json()
    game = {"game": stored["runId"]}
    model = {"model": client.get("/api/game", params=game).json()["run"]["modelId"]}

    reads = [(f"/api/{name}", game) for name in ("game", "moves", "transcript")]
    reads += [(path, model) for path in ("/api/games", "/api/games.csv", "/api/games.json")]
    reads += [(path, {}) for path in ("/", "/api", "/api/leaderboard.csv", f"/game/{stored['runId']}")]
    reads += [("/api/game", {"game": body["runRecord"]["gameId"]})]
    for path, params in reads:
        reply = client.get(path, params=params)
        assert reply.status_code == 200, path
        assert not [text for text in ("zq7zq7", "wv5wv5", "0.1.2.3", "gpu-box") if text in reply.text.lower()], path

    download = client.get("/api/transcript", params=game)
    verdict = client.post("/api/verify", content=download.content).json()["verdict"]
    assert (verdict["score"], verdict["evidence"]) == (stored["score"], "replayed")
    assert download.json()["moves"][2]["reasoning"].startswith("A pair")
    assert decompress(sql(database, "SELECT body FROM transcripts")[0]["body"]) == sent


def test_an_opened_run_is_gone_once_hidden_or_purged(client, database):
    def send(reasoning):
        body = honest_body()
        body["moves"][0]["reasoning"] = reasoning
        return client.post("/api/runs", json=body).json()["runId"]

    path = f"/api/transcript?game={send('my street')}"
    assert "my street" in client.get(path).text
    sql(database, "UPDATE runs SET hidden = true")
    assert client.get(path).status_code == 404
    sql(database, "TRUNCATE runs CASCADE")
    assert path.endswith(send("a pair"))
    assert client.get(path).json()["moves"][0]["reasoning"] == "a pair"


def test_live_events_are_redacted():
    event = {"type": "decision", "gameId": "10.1.2.3:r0", "model": "m", "seed": "S", "ts": 1, "step": 0}
    event |= {"state": honest_body()["finalState"], "action": {"tool": "x", "args": {KEY: [KEY], "apiKey": KEY[8:]}}}
    [stored] = read_events(json.dumps(event | {"reasoning": "x " * 7_990 + KEY}).encode())
    assert "Zq7" not in repr(stored)
    assert "10.1.2.3" not in repr(stored)


def test_a_differences_words_are_redacted_and_its_cause_is_kept(monkeypatch):
    body = honest_body()
    difference = Difference(0, "jokers[0]", "http://192.168.1.7:8080/v1", "j_blueprint", "locked_profile")
    monkeypatch.setattr(intake, "verify", lambda *_: msgspec.structs.replace(judge(body), difference=difference))
    stored = intake.judge(msgspec.json.encode(body), ()).run.difference
    assert (stored.cause, "Blueprint" in stored.message) == ("locked_profile", True)
    assert b"192.168" not in msgspec.json.encode(stored)


def test_addresses_are_judged_as_ipaddress_judges_them():
    octets = (0, 2, 9, 16, 51, 64, 100, 113, 168, 170, 254, 255)
    for parts in itertools.product((8, 10, 100, 127, 169, 172, 192, 198, 203, 224, 255), octets, octets, (1, 9, 170)):
        address = ipaddress.IPv4Address(bytes(parts))
        for text in (str(address), f"::ffff:{int(address) >> 16:x}:{int(address) & 0xFFFF:x}"):
            assert (redact(text) == text) == address.is_global, text
    for text in ("fc::1", "fc00::1", "fdff::", "fe7f::1", "fe80::1%eth0", "feff::2", "::1", "::12", "::ffff:1"):
        address = ipaddress.IPv6Address(text)
        assert (redact(text) == text) == (address.is_global and not address.is_site_local), text
    assert redact("10.0.0.01 10.0.0.256") == "10.0.0.01 10.0.0.256"


def test_large_refused_bodies_and_live_events_are_read_away_from_the_loop_and_the_judges(database, monkeypatch):
    with board_client(database, ingest_key="key") as client:
        redactors, work = client.app.state.board.redactors, []
        run = redactors.run
        monkeypatch.setattr(redactors, "run", lambda *job: work.append(job[0].__name__) or run(*job))
        body = b'{"a":"%s","runRecord":{"gameId":"mine"}}' % (rb"\ud800" * 2**16)
        assert client.post("/api/runs", content=body).status_code == 400
        assert client.post("/ingest", content=body, headers={"X-Ingest-Key": "key"}).status_code == 400
    assert work == ["_game_id", "read_events"]
    assert sql(database, "SELECT client_game_id FROM quarantine")[0][0] == "mine"
