"""Where a finished game goes by itself: to the local viewer and, if it is a real model's real game, to the board."""

from collections.abc import Iterator
from contextlib import closing

import httpx

from runner.bench.bench import Bench
from runner.bench.entrant import is_for_the_board
from runner.board.client import BoardClient, NotDelivered
from runner.board.hosted import OPEN_GAME
from runner.board.replies import Receipt, Rejection
from runner.runs.hosted_game import open_slots
from runner.runs.recorded_game import Played
from runner.settings import SubmitSettings
from runner.support.addresses import runs_url, shown
from runner.terminal.verdict_lines import dollars, receipt_lines, refusal_detail, sent_as
from shared_scoring.codec import printable
from shared_scoring.words import counted

_RETRIES = 2  # a run that is not delivered loses nothing by waiting


def send(settings: SubmitSettings, body: bytes, retries: int = _RETRIES) -> Receipt | Rejection:
    with closing(BoardClient(settings, retries=retries)) as board:
        return board.submit(body)


def report(bench: Bench, played: Played) -> list[str]:
    """Deliver a game that has ended, and say what became of it."""
    ending, line = played.ending, f"{bench.label(played.slot)}: "
    line += ending.outcome if ending.finished else f"unfinished ({ending.outcome})"
    if played.transcript:
        record = played.transcript.run_record
        cost = dollars(record.cost_usd, partial=record.cost_partial)
        line += f", score {record.score:.1f}, {counted(record.actions, 'move')}, cost {cost}"
    details = [ending.reason, played.path and bench.entrant.scrubber.text(f"saved: {played.path}")]
    details += _on_the_board(played) if bench.hosted else _deliver(bench, played)
    return [printable(line), *(printable(f"  {detail}") for detail in details if detail)]


def left_open(bench: Bench) -> list[str]:
    """A reminder of the folder's open hosted games, which may be another player's or another setup's."""
    if games := sum(1 for _ in open_slots(bench.folder, bench.hosted.series)) if bench.hosted else 0:
        return [f"Still open on the board: {counted(games, 'game')} of this runs folder. `runner resign` lists them."]
    return []


def _on_the_board(played: Played) -> Iterator[str]:
    """The board holds a hosted game from its deal, so there is nothing to send."""
    if played.url and played.ending.finished:
        yield f"on the board: {played.url}"
    elif played.url:
        yield f"It stays open on the board. {OPEN_GAME}"


def _deliver(bench: Bench, played: Played) -> Iterator[str]:
    """Yields a line for the user on each delivery. It never fails."""
    if not (played.transcript and played.ending.finished):
        return
    boards, settings = {}, bench.submit
    if bench.viewer:  # Its port may differ every time, so it gets a key only if it is also the user's board.
        url = runs_url(httpx.URL(bench.viewer.url))
        boards[url] = SubmitSettings(httpx.URL(bench.viewer.url), keyed=url == runs_url(settings.url))
    if is_for_the_board(played.transcript):
        if settings.enabled:
            boards[runs_url(settings.url)] = settings
        else:
            yield f"not submitted: submission is turned off by {settings.turned_off_by}"
    for url, board in boards.items():
        try:
            with closing(BoardClient(board, retries=_RETRIES)) as client:
                reply = client.submit(played.body)
        except NotDelivered as error:
            yield f"not sent: {error}" + ("; `runner submit` will send it" if board is settings else "")
            continue
        if isinstance(reply, Rejection):
            yield f"refused by {shown(url)}: {refusal_detail(reply.code, reply.error)}"
        else:
            bench.folder.mark_sent(url, played.body)
            yield f"sent: {printable(reply.url or shown(url))}"
            if board is settings:
                yield from filter(None, [client.key_problem or sent_as(reply), *receipt_lines(reply)])
