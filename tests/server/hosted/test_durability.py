"""A hosted game lives in PostgreSQL: replicas share it, races have one winner, and a kill loses no move."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from server.db.embedded import cluster_name, processes_of
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.boards import board_client, migrated_database, running_board, sql, wait_until
from tests.hosted_player import HostedPlayer, next_move


@pytest.fixture(scope="module")
def shared():
    return migrated_database()


@pytest.fixture(scope="module")
def replicas(shared):
    with board_client(shared) as first, board_client(shared) as second:
        yield first, second


def at_once(*calls):
    gate = threading.Barrier(len(calls))

    def call_with_the_others(call):
        gate.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(call_with_the_others, calls))


def replayed(board, position):
    """The ended game's transcript, once it has been verified afresh."""
    reply = board.get("/api/transcript", params={"game": position["runId"]}).raise_for_status()
    transcript = decode_transcript(reply.content)
    verdict = verify(transcript)
    assert (verdict.evidence, verdict.score, verdict.seed) == ("replayed", position["score"], position["seed"])
    return transcript


def test_two_replicas_take_alternate_moves_of_one_game(replicas):
    player, sent = HostedPlayer(replicas[0]), []
    while not player.position["outcome"]:
        one, other = replicas if len(sent) % 2 else replicas[::-1]
        sent.append(next_move(player.position))
        player.step(one)
        if len(sent) % 3 == 0:
            assert player.send(other, sent[-1]).json() == player.position
    assert [player.read(board) for board in replicas] == [player.position] * 2
    moves = replayed(replicas[0], player.position).moves
    assert [(move.tool, move.args) for move in moves] == [(move["tool"], move["args"]) for move in sent]


@pytest.mark.parametrize("second", [0, 1], ids=["one replica", "two replicas"])
def test_of_two_moves_for_one_index_exactly_one_is_made(replicas, second):
    player, made = HostedPlayer(replicas[0]), []
    player.step(replicas[0])
    for index in range(1, 9):
        for board in replicas:  # Each then has the game in its cache, and believes that it may make the move.
            player.read(board)
        orders = [[1, 0, *range(2, 8)], [*range(6), 7, 6]]
        moves = [{"move": index, "tool": "rearrange_hand", "args": {"order": order}} for order in orders]
        replies = at_once(
            lambda move=moves[0]: player.send(replicas[0], move),
            lambda move=moves[1]: player.send(replicas[second], move),
        )
        statuses = [reply.status_code for reply in replies]
        assert sorted(statuses) == [200, 409]
        made.append(moves[statuses.index(200)]["args"])
        assert "state" not in replies[statuses.index(409)].json()
        assert [player.read(board) for board in replicas] == [replies[statuses.index(200)].json()] * 2
    assert [move.args for move in replayed(replicas[0], player.resign(replicas[1])).moves[1:]] == made


def test_the_same_move_sent_to_two_replicas_is_made_once(replicas):
    player = HostedPlayer(replicas[0])
    move = next_move(player.read(replicas[1]))
    first, second = at_once(*(lambda board=board: player.send(board, move).json() for board in replicas))
    assert (first, first["move"]) == (second, 1)


@pytest.mark.parametrize("lead_ms", [-1_000, 0, 2, 4, 6, 10, 15, 60_000])
def test_an_expiry_and_a_move_never_both_win(shared, replicas, lead_ms):
    """The game's time runs out about when its move arrives, while another replica looks at it again and again."""
    mover, watcher = replicas
    player = HostedPlayer(mover)
    move = next_move(player.read(watcher))
    query = "UPDATE hosted_games SET expires_at = clock_timestamp() + $2 * interval '1 ms' WHERE id = $1"
    sql(shared, query, player.id, lead_ms)
    reply, _ = at_once(lambda: player.send(mover, move), lambda: [player.read(watcher) for _ in range(3)])

    position = player.read(watcher)
    assert (reply.status_code, position["move"], position["outcome"]) in ((200, 1, None), (409, 0, "stuck"))
    assert reply.status_code == {-1_000: 409, 60_000: 200}.get(lead_ms, reply.status_code)
    transcript = replayed(mover, player.resign(mover))
    assert (transcript.abandoned, len(transcript.moves)) == (("resigned", 1) if reply.is_success else ("expired", 0))
    assert sql(shared, "SELECT count(*) FROM runs WHERE seed = $1", transcript.config.seed)[0][0] == 1


class Players:
    """Three who play game after game, and send a move again until it is acknowledged."""

    def __init__(self):
        self.acknowledged, self.statuses = {}, set()  # each game's moves, with the position that followed
        self._current = [None] * 3

    @contextmanager
    def on(self, board):
        running = True

        def play(seat):
            while running:
                with suppress(httpx.TransportError):
                    self._step(board, seat)

        with ThreadPoolExecutor(3) as threads:
            playing = [threads.submit(play, seat) for seat in range(3)]
            try:
                yield
            finally:
                running = False
        for player in playing:
            player.result()

    def _step(self, board, seat):
        try:
            if not (player := self._current[seat]) or player.position["outcome"]:
                player = self._current[seat] = HostedPlayer(board)
            move = next_move(player.position)
            player.step(board)
            self.acknowledged.setdefault(player, []).append((move, player.position))
        except httpx.HTTPStatusError as error:
            self.statuses.add(error.response.status_code)

    def go_on(self):
        enough = self._count() + 15
        wait_until(lambda: self._count() >= enough, 60)

    def _count(self):
        return sum(map(len, list(self.acknowledged.values())))


def client_of(board):
    return httpx.Client(base_url=board.url, trust_env=False, timeout=30)


@pytest.mark.skipif(sys.platform != "linux", reason="kills process trees")
def test_no_acknowledged_move_is_lost_when_postgresql_or_the_server_is_killed(tmp_path):
    players = Players()
    with running_board(tmp_path, WORKERS="1", RATE_LIMIT="off") as board, client_of(board) as client:
        # Left to itself, this database would now report commits seconds before it writes them.
        url = (tmp_path / "postgres.url").read_text().strip()
        for statement in ("synchronous_commit = off", "wal_writer_delay = '10s'"):
            sql(url, f"ALTER SYSTEM SET {statement}")
        sql(url, "SELECT pg_reload_conf()")
        with players.on(client):
            players.go_on()
            for process in processes_of(cluster_name(tmp_path)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            wait_until(lambda: players.statuses)
            players.go_on()
            board.process.kill()

    with running_board(tmp_path, WORKERS="1", RATE_LIMIT="off") as board, client_of(board) as client:
        with players.on(client):
            players.go_on()
        assert players.statuses == {503}
        for player, steps in players.acknowledged.items():
            transcript = replayed(client, player.resign(client))
            kept = [(move.tool, move.args) for move in transcript.moves]
            assert kept[: len(steps)] == [(move["tool"], move["args"]) for move, _ in steps]
            assert len(kept) - len(steps) <= 1  # one may have been made, and its reply lost
            assert player.send(client, steps[0][0]).json()["state"] == steps[0][1]["state"]
