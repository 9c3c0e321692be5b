"""What awkward uploads and idle readers cost everyone else, beside the last release: `python benchmarks/stalls.py`."""

import gzip
import http.client
import itertools
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

import psutil
from board import Client, board, honest_body
from earlier import RELEASE, ROOT, earlier_release

MIB = 2**20
_names = itertools.count()


def game(reasoning=""):
    body = honest_body(model=f"model-{next(_names)}")
    body["moves"][0]["reasoning"] = reasoning
    return gzip.compress(json.dumps(body).encode(), 1)


def ask(url, path, body=None):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=300)) as link:
        link.request("POST" if body else "GET", path, body)
        return link.getresponse().read()


def stored(url, reasoning):
    return json.loads(ask(url, "/api/runs", game(reasoning)))["runId"]


def memory(running):
    """MiB in the server, and in all of its processes."""
    server, children = psutil.Process(running.process.pid), 0
    for child in server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            children += child.memory_info().rss
    own = server.memory_info().rss
    return own // MIB, (own + children) // MIB


def during(running, jobs, probe):
    """The slowest probe and the most memory while the jobs run."""
    waits, held, start = [], [], time.perf_counter()
    with ThreadPoolExecutor() as threads:
        work = [threads.submit(job) for job in jobs]
        while not waits or not all(each.done() for each in work):
            time.sleep(0.05)
            held.append(memory(running))
            waits.append(probe())
        for each in work:
            each.result()
    own, every = map(max, zip(*held, strict=True))
    took = time.perf_counter() - start
    return f"took {took:.1f} s, longest wait {max(waits):.0f} ms, server {own} MiB, with its processes {every} MiB"


def submission_while_pages_open(running):
    url = running.url
    ids = [stored(url, "fc::1 " * (2 * MIB // 6)) for _ in range(2)]
    pages = [lambda each=each: ask(url, f"/game/{each}") for each in ids]
    return during(running, pages, lambda: Client(url).time("/api/runs", game()))


def read_while_a_body_is_refused(running):
    url, body = running.url, gzip.compress(b'{"a":"%s"}' % (rb"\ud800" * (63 * MIB // 6)))
    return during(running, [lambda: ask(url, "/api/runs", body)], lambda: Client(url).time("/api/games?model=x"))


def read_beside_idle_readers(running):
    url, address = running.url, urlsplit(running.url)
    run_id = stored(url, "word " * (60 * MIB // 5))
    ask(url, f"/game/{run_id}")
    with ExitStack() as stack:
        for route in ["game", "transcript", "moves"] * 8:
            reader = stack.enter_context(socket.create_connection((address.hostname, address.port)))
            reader.sendall(f"GET /api/{route}?game={run_id} HTTP/1.1\r\nHost: board\r\n\r\n".encode())
            reader.recv(1)  # Its reply has begun.
        return during(running, [lambda: time.sleep(2)], lambda: Client(url).time(f"/api/moves?game={run_id}&from=1"))


def main():
    with earlier_release() as earlier:
        for case in (submission_while_pages_open, read_while_a_body_is_refused, read_beside_idle_readers):
            print(case.__name__.replace("_", " "))
            for name, tree in ((RELEASE, earlier), ("now", ROOT)):
                with board(tree) as (running, _):
                    stored(running.url, "")  # starts a judge
                    print(f"  {name:6}{case(running)}", flush=True)


if __name__ == "__main__":
    main()
