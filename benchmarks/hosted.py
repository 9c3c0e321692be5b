"""The speed of hosted games, as `server serve` runs by default, with only its rate limits lifted.

python benchmarks/hosted.py rate [PLAYERS]             moves a second beside the last release, with 8 players
python benchmarks/hosted.py moves [PLAYERS] [SECONDS]  a move beside `GET /healthz`, with 32 players for 30 seconds
python benchmarks/hosted.py length [MOVES]             a move's time along one game of 1,000 moves
python benchmarks/hosted.py memory [GAMES]             the board's memory, up to 10,000 open games
"""

import http.client
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import board as boards
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


from tests.boards import running_board
from tests.hosted_player import deal_body, new_key, next_move


class Connection:
    def __init__(self, url):
        self._link, self._key = http.client.HTTPConnection(urlsplit(url).netloc, timeout=300), new_key()

    def call(self, path, body=None):
        """The reply, and how many milliseconds it took."""
        data = None if body is None else json.dumps(body).encode()
        start = time.perf_counter()
        self._link.request("POST" if data else "GET", path, data, self._key | {"Content-Type": "application/json"})
        reply = self._link.getresponse()
        content = reply.read()
        elapsed = (time.perf_counter() - start) * 1000
        assert reply.status == 200, content
        return json.loads(content), elapsed

    def deal(self, new_submitter=False):
        if new_submitter:
            self._key = new_key()
        return self.call("/api/hosted", deal_body())[0]

    def move(self, position, body):
        return self.call(f"/api/hosted/{position['gameId']}/moves", body)


@contextmanager
def board():
    with running_board(RATE_LIMIT="off") as running:
        connection = Connection(running.url)
        connection.call(f"/api/hosted/{connection.deal()['gameId']}/resign", {})  # which starts the judging processes
        yield running


def rate(players=8):
    """Whole games of `greedy` would time its thinking, so `naive` plays. Deals and endings are in the time."""

    def play(url, moves):
        connection, position = Connection(url), {"outcome": "none yet"}
        for _ in range(moves):
            if position["outcome"]:
                position = connection.deal()
            position, _ = connection.move(position, next_move(position))

    def play_together(url, moves):
        with ThreadPoolExecutor(players) as threads:
            list(threads.map(play, [url] * players, [moves] * players))
        return players * moves

    with boards.board() as (running, _):
        boards.compare(running, play_together, [60] * (boards.ROUNDS + 1), "moves")


def moves(players=32, seconds=30):
    """Each player asks for `/healthz` after every move, so both meet the same load. Last moves are counted too."""

    def play(url, until):
        connection, times = Connection(url), []
        position = connection.deal()
        while time.monotonic() < until:
            position, elapsed = connection.move(position, next_move(position))
            times.append((elapsed, connection.call("/healthz")[1]))
            if position["outcome"]:
                position = connection.deal()
        return times

    with board() as running, ThreadPoolExecutor(players) as threads:
        until = time.monotonic() + seconds
        playing = [threads.submit(play, running.url, until) for _ in range(players)]
        made, health = zip(*(pair for player in playing for pair in player.result()), strict=True)
    move, healthz, slow = statistics.median(made), statistics.median(health), statistics.quantiles(made, n=100)[98]
    print(f"{players} players, {len(made) / seconds:.0f} moves a second; 99th percentile of a move {slow:.0f} ms")
    print(f"a move: {move:.1f} ms, /healthz {healthz:.1f} ms: {move / healthz:.2f} times (at most 5)")


def length(count=1_000):
    """A real game is lengthened by rearranging, as far as a game may go without being stuck."""
    with board() as running:
        connection, longest = Connection(running.url), []
        for _ in range(200):
            position, times = connection.deal(), []
            while not position["outcome"] and len(times) < count:
                state = position["state"]
                if len(times) % 14 and "rearrange_hand" in state["legal_actions"]:
                    order = list(range(len(state["hand_cards"])))
                    body = {"move": position["move"], "tool": "rearrange_hand", "args": {"order": order}}
                else:
                    body = next_move(position, "greedy")
                position, elapsed = connection.move(position, body)
                times.append(elapsed)
            longest = max(longest, times, key=len)
            if len(longest) == count:
                break
    part = len(longest) // 5
    medians = [statistics.median(longest[first : first + part]) for first in range(0, 5 * part, part)]
    print(f"{len(longest)} moves, by fifths: {', '.join(f'{median:.2f}' for median in medians)} ms")
    print(f"the last fifth takes {medians[-1] / medians[0]:.2f} times as long as the first")


def memory(games=10_000):
    """Each game is dealt and its first move made. PostgreSQL's memory is not counted."""

    def open_games(url, count):
        connection = Connection(url)
        for number in range(count):
            position = connection.deal(new_submitter=number % 16 == 0)
            connection.move(position, next_move(position))

    with board() as running, ThreadPoolExecutor(4) as threads:
        parent, each = psutil.Process(running.process.pid), games // 20
        for fifth in range(6):
            if fifth:
                list(threads.map(open_games, [running.url] * 4, [each] * 4))
            resident = sum(process.memory_info().rss for process in [parent, *parent.children(recursive=True)])
            print(f"{fifth * 4 * each:6} games open: {resident / 2**20:.0f} MiB")


if __name__ == "__main__":
    commands = {"rate": rate, "moves": moves, "length": length, "memory": memory}
    if sys.argv[1:2] not in ([name] for name in commands):
        sys.exit(__doc__)
    commands[sys.argv[1]](*map(int, sys.argv[2:]))
