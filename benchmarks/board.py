"""A board's speed, as `server serve` runs by default, with only its rate limits lifted.

python benchmarks/board.py submit FILE...     submissions a second beside the last release, storage, reads under load
python benchmarks/board.py leaderboard RUNS   the leaderboard, with that many runs of 200 models
python benchmarks/board.py copies RUNS        storing a copy, before and after that many runs share its opening
python benchmarks/board.py leaderboard RUNS hosted   the same, on the hosted track
python benchmarks/board.py growth             time and memory of verifying, up to ten times a usual game
"""

import http.client
import json
import statistics
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import psutil
from earlier import RELEASE, ROOT, earlier_release, importing_from

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


from runner.session.transcript_files import read_transcript
from server.runs.intake import judge
from tests.boards import SERVER, fresh_database, running_command, server_environment, sql
from tests.games import honest_body, long_body

STARTING_SECONDS = 5  # for each board to start its review process, which it does only once
ROUNDS = 11  # enough for a median on a machine whose speed varies
IDLE_NICENESS = 19

# Copies of the one stored run: 200 models, each with the 8 ranked seeds and 10 entries: 5 submitters, 2 setups.
_MULTIPLY = """
    INSERT INTO runs OVERRIDING SYSTEM VALUE
    SELECT copy.* FROM (SELECT runs AS run FROM runs WHERE number = 1) AS first, generate_series($1::int, $2::int) AS n,
        jsonb_populate_record(run, jsonb_build_object(
            'number', -n, 'id', 'copy' || n, 'run_hash', 'copy' || n, 'client_game_id', 'copy' || n,
            'own_model_id', 'model-' || n % 200, 'model_name', 'model-' || n % 200,
            'seed', 'BENCH0' || 1 + n / 200 % 8, 'submitter_id', 1000 + n / 1600 % 5,
            'setup', 'setup' || n / 8000 % 2, 'game', $3::text,
            'score', round((n % 200 / 4 + random() * 40)::numeric, 1)
        )) AS copy
"""
_RELATIVES = """
    INSERT INTO runs OVERRIDING SYSTEM VALUE
    SELECT copy.* FROM (SELECT runs AS run FROM runs WHERE number = 1) AS first, generate_series(1, $1::int) AS n,
        jsonb_populate_record(run, jsonb_build_object(
            'number', 1000 + n, 'id', 'copy' || n, 'run_hash', 'copy' || n
        ) || CASE
            WHEN n % 2 = 0 THEN jsonb_build_object('repeats', (run).id)
            ELSE jsonb_build_object('trail', substring((run).trail FOR 16) || sha256(int4send(n)), 'stem', 28)
        END) AS copy
"""


class Client:
    def __init__(self, url):
        self.link = http.client.HTTPConnection(urlsplit(url).netloc, timeout=300)

    def time(self, path, body=None):
        """Milliseconds."""
        start = time.perf_counter()
        self.link.request(
            "POST" if body else "GET", path, body, {"Authorization": f"Bearer {'k' * 43}"} if body else {}
        )
        reply = self.link.getresponse()
        content = reply.read()
        assert reply.status == 200, content
        assert b'"deduped":true' not in content
        return (time.perf_counter() - start) * 1000


@contextmanager
def board(tree=ROOT):
    database = fresh_database()  # on the embedded PostgreSQL
    variables = server_environment(DATABASE_URL=database, RATE_LIMIT="off", **importing_from(tree))
    with running_command([*SERVER, "serve", "--port", "0"], cwd=tree, env=variables) as running:
        yield running, database


def renamed(body, name):
    """Another run: the same game by another model."""
    document = json.loads(body)
    document["model"]["modelId"] = name
    return json.dumps(document).encode()


def submit_all(url, bodies):
    """Submit the bodies with two clients, and return their number."""
    with ThreadPoolExecutor(2) as clients:
        list(
            clients.map(
                lambda client, half: [client.time("/api/runs", body) for body in half],
                [Client(url), Client(url)],
                [bodies[::2], bodies[1::2]],
            )
        )
    return len(bodies)


def family(pid=None):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def cpu_time():
    """Milliseconds used so far by the clients, the boards and PostgreSQL. Reviews take only the time left over."""
    return sum(sum(process.cpu_times()[:4]) for process in family() if process.nice() < IDLE_NICENESS) * 1000


@contextmanager
def paused(running):
    """Or its reviews would run in the other board's turn."""
    processes = family(running.process.pid)
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        for process in processes:
            process.resume()


def compare(ours, work, rounds, unit):
    """Print how fast this board and the last release's do `work(url, round)`, which returns how many things it did.

    The two boards take turns. The first round only warms them up. CPU time is disturbed less by a busy machine.
    """

    def timed(running, other, given):
        with paused(other):
            cpu, start = cpu_time(), time.perf_counter()
            count = work(running.url, given)
            return (time.perf_counter() - start) * 1000 / count, (cpu_time() - cpu) / count

    with earlier_release() as tree, board(tree) as (earlier, _):
        first, *rounds = rounds
        for running in (earlier, ours):
            work(running.url, first)
        time.sleep(STARTING_SECONDS)
        turns = [(timed(earlier, ours, given), timed(ours, earlier, given)) for given in rounds]
    for name, times in zip((RELEASE, "now"), zip(*turns, strict=True), strict=True):
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        print(f"{name}: {1000 / wall:.0f} {unit} a second, {cpu:.1f} ms of CPU each")
    wall, cpu = (statistics.median(then[kind] / now[kind] for then, now in turns) for kind in (0, 1))
    print(f"{wall:.2f} times as many a second as {RELEASE}, which takes {cpu:.2f} times the CPU")


def submit(*paths):
    files = [read_transcript(Path(path)) for path in paths]
    rounds = [[renamed(file.body, f"model-{n}") for file in files] for n in range(2 * ROUNDS + 1)]
    with board() as (running, database):
        compare(running, submit_all, rounds[: ROUNDS + 1], "submissions")

        load = threading.Thread(
            target=submit_all, args=(running.url, [body for bodies in rounds[ROUNDS + 1 :] for body in bodies])
        )
        load.start()
        reader, reads = Client(running.url), []
        while load.is_alive():
            reads += [reader.time(path) for path in ("/api", "/", "/api/games?model=model-0", "/model/model-0")]
        quantiles = statistics.quantiles(reads, n=100)
        print(f"{len(reads)} reads under load: median {quantiles[49]:.0f} ms, 99th percentile {quantiles[98]:.0f} ms")

        tables = "SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables"
        [(size, moves)] = sql(database, f"SELECT ({tables}), sum(move_count) FROM runs")
        print(f"stored: {size / moves:.0f} bytes a move, with every table and index")


def leaderboard(runs, game="real"):
    with board() as ((url, _), database):
        client = Client(url)
        client.time("/api/runs", json.dumps(honest_body()).encode())
        sql(database, "INSERT INTO submitters (id, pseudonym) SELECT n, n FROM generate_series(1000, 1004) AS n")
        for first in range(1, int(runs), 50_000):
            sql(database, _MULTIPLY, first, min(first + 49_999, int(runs)), game)
        sql(database, "VACUUM ANALYZE")
        client = Client(url)
        print(f"the first read of a view: {client.time(f'/api?game={game}'):.0f} ms")
        for path in (f"/api?game={game}", f"/?game={game}"):
            steady, fresh = [client.time(path) for _ in range(20)], []
            for n in range(20):
                body = honest_body(model=f"model-{n}", variant=len(path))
                client.time("/api/runs", json.dumps(body).encode())
                if game != "real":  # No such run can be submitted.
                    sql(database, "UPDATE runs SET game = $1 WHERE number = (SELECT max(number) FROM runs)", game)
                fresh.append(client.time(path))
            print(
                f"{path}: {statistics.median(steady):.1f} ms; just after a submission {statistics.median(fresh):.1f} ms"
            )


def copies(runs):
    """The worst case: all are on one seed. Half repeat the stored run, and half leave it after its opening."""
    game = json.dumps(long_body("BENCH01", target_ante=2))
    with board() as ((url, _), database):

        def storing(names):
            client = Client(url)
            return statistics.median(client.time("/api/runs", renamed(game, f"copy-{name}")) for name in names)

        before = storing(range(30))
        sql(database, _RELATIVES, int(runs))
        sql(database, "VACUUM ANALYZE")
        after = storing(range(30, 60))
        print(f"a copy: {before:.1f} ms, then {after:.1f} ms: {after / before:.2f} times")


def growth():
    """A usual game, lengthened with rearrangements, which are checked and replayed as any move is."""
    for factor in (1, 3, 5, 11):
        body, moves = long_body("LONG7"), []
        for move in body["moves"]:
            order = {"order": list(range(len(move["state"]["jokers"])))}
            legal = move["state"]["state"] != "ROUND_EVAL"
            filler = {"tool": "rearrange_jokers", "args": order} if legal else {"tool": "get_game_state"}
            moves += [{"state": move["state"]} | filler] * (factor - 1) + [move]
        data = msgspec.json.encode(body | {"moves": moves})
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            assert judge(data, ()).verdict.evidence == "replayed"
            times.append(time.perf_counter() - start)
        tracemalloc.start()
        judge(data, ())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{len(moves):5} moves: {min(times) * 1000:.0f} ms, {peak / 2**20:.1f} MiB peak")


if __name__ == "__main__":
    commands = {"submit": submit, "leaderboard": leaderboard, "copies": copies, "growth": growth}
    if sys.argv[1:2] not in ([name] for name in commands):
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
