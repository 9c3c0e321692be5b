"""With only its key, a player finds its open games, its entries' figures, and all that its next turn is made of."""

import msgspec
import pytest

from server.hosted import dealer
from shared_scoring.protocol.hosted import HostedMoves, HostedOverview
from shared_scoring.referee.journal import Decided, Moved
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import State
from tests.boards import board_client, sql
from tests.hosted_player import MODEL, KeyHolder, next_move


@pytest.fixture(scope="module")
def replica(hosted_database):
    with board_client(hosted_database) as client:
        yield client


def read(client, player, path="", **query):
    return client.get(f"/api/hosted{path}", params=query, headers=player.headers)


def test_a_key_finds_its_open_games_and_what_counts_in_the_order_dealt(player, replica):
    first, second, third = (player.deal() for _ in range(3))
    other = player.deal(model=MODEL | {"modelId": "Other/Model"})
    third, first = player.lose(third, costUsd=0.5), player.lose(first)
    second = player.move(second)

    overview = msgspec.json.decode(read(replica, player).content, type=HostedOverview)
    unplayed, entry = overview.entries
    assert [(game.game_id, game.move, game.entry_id, game.expires_at) for game in overview.games] == [
        (second["gameId"], 1, entry.entry_id, second["expiresAt"]),
        (other["gameId"], 0, unplayed.entry_id, other["expiresAt"]),
    ]
    assert [(each.counted, each.waiting, each.open) for each in overview.entries] == [(0, 0, 1), (1, 1, 1)]
    assert (unplayed.row, entry.row.entry_id, entry.row.avg_score) == (None, entry.entry_id, first["score"])
    assert replica.get(entry.url).status_code == 200
    games = read(replica, player, "/games", entry=entry.entry_id).json()["games"]
    assert [(game["runId"], game["score"], game["costUsd"], game["counted"]) for game in games] == [
        (first["runId"], first["score"], None, True),
        (third["runId"], third["score"], 2.5, False),
    ]
    assert read(replica, player, "/games", entry=entry.entry_id, offset=1).json() == {"total": 2, "games": games[1:]}

    player.resign(other)
    [narrowed] = read(replica, player, model="Other/Model").json()["entries"]
    assert (narrowed["entryId"], narrowed["counted"]) == (unplayed.entry_id, 1)
    stranger = KeyHolder(replica)
    assert read(replica, stranger).json() == {"games": [], "entries": [], "totalEntries": 0}
    assert read(replica, stranger, "/games", entry=entry.entry_id).json() == {"total": 0, "games": []}
    assert replica.get("/api/hosted").status_code == 401


def test_entries_follow_trust_hiding_and_blocking(dealing, hosted_database):
    model = MODEL | {"modelId": "shared/model"}
    one, two = KeyHolder(dealing), KeyHolder(dealing)
    hidden, *_ = (each.resign(each.deal(model=model)).json() for each in (one, one, two))
    sql(hosted_database, "UPDATE runs SET hidden = true WHERE id = $1", hidden["runId"])
    assert read(dealing, one).json()["entries"][0]["counted"] == 1
    sql(
        hosted_database,
        "UPDATE submitters SET trusted = true WHERE pseudonym IN ($1, $2)",
        one.pseudonym,
        two.pseudonym,
    )
    [entry] = read(dealing, one, model="shared/model").json()["entries"]
    assert entry["counted"] == read(dealing, two, "/games", entry=entry["entryId"]).json()["total"] == 2
    sql(
        hosted_database,
        "UPDATE submitters SET blocked = true WHERE pseudonym IN ($1, $2)",
        one.pseudonym,
        two.pseudonym,
    )
    assert read(dealing, one).json()["code"] == "blocked"


def test_the_paged_moves_give_the_very_turn_that_the_player_had(player, replica, monkeypatch):
    monkeypatch.setattr(dealer, "MOVES_A_PAGE", 2)
    position = player.deal()
    path = f"/{position['gameId']}/moves"
    own = GameRecord(msgspec.json.decode(read(replica, player, path).content, type=HostedMoves).began)
    assert own.state == msgspec.convert(position["state"], State)
    for index in range(5):
        move = next_move(position) if index < 3 else {"tool": "nonsense", "args": {}}
        args = (move["args"] or {}) | ({"notes": f"plan {index}"} if index < 4 else {})
        args |= {"padding": "x" * 200_000} if index == 3 else {}
        position = player.move(position, tool=move["tool"], args=args)
        own.add(Decided(ts=0, elapsed_ms=0, decision=Decision(tool=move["tool"], args=args)))
        own.add(Moved(elapsed_ms=0, illegal=position["illegal"], state=msgspec.convert(position["state"], State)))

    replies = [read(replica, player, path, offset=offset) for offset in (0, 2, 4, 6)]
    pages = [msgspec.json.decode(reply.content, type=HostedMoves) for reply in replies]
    assert [(page.total, len(page.moves)) for page in pages] == [(5, 2), (5, 2), (5, 1), (5, 0)]
    entries = [entry for page in pages for move in page.moves for entry in move.journal_entries]
    assert GameRecord(pages[0].began, entries).turn == own.turn
    assert (own.turn.notes, bool(own.turn.last_error), own.turn.refused.text) == ("plan 3", True, "nonsense {}")

    words = {"reasoning": "See http://10.0.0.1/x", "problem": "No action.", "diagnostic": {"cause": "text_only"}}
    position = player.move(position, tool="no_tool_call", args={}, **words)
    [last] = msgspec.json.decode(read(replica, player, path, offset=5).content, type=HostedMoves).moves
    assert GameRecord(pages[0].began, [*entries, *last.journal_entries]).turn.refused.text == words["reasoning"]

    assert read(replica, KeyHolder(replica), path).json()["code"] == "not_yours"
    player.resign(position)
    assert read(replica, player, path).json()["code"] == "ended"
