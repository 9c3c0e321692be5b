"""Where a finished game goes by itself: to the local viewer and, if it is a real model's real game, to the board."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import httpx

from runner.bench.bench import Bench
from runner.bench.player_config import is_for_the_board
from runner.board.client import TEMPORARY, BoardClient, NotDelivered, Receipt, Rejection
from runner.board.hosted import OPEN_GAME
from runner.board.viewer import Viewer
from runner.network import board_address, runs_url, shown_url
from runner.session.hosted_game import open_slots
from runner.session.recorded_game import GameResult
from runner.settings import SubmitSettings
from runner.terminal.verdict_lines import dollars, receipt_lines, refusal_detail, sent_as
from shared_scoring.text.formatting import counted, figure
from shared_scoring.transcript.codec import printable

_RETRIES = 2  # a run that is not delivered loses nothing by waiting


def send(settings: SubmitSettings, body: bytes, retries: int = _RETRIES) -> Receipt | Rejection:
    with closing(BoardClient(settings, retries=retries)) as board:
        return board.submit(body)


def report(bench: Bench, played: GameResult) -> list[str]:
    """Deliver a game that has ended, and say what became of it."""
    ending, line = played.ending, f"{bench.label(played.slot)}: "
    line += ending.outcome if ending.finished else f"unfinished ({ending.outcome})"
    if played.transcript:
        record = played.transcript.run_record
        cost = dollars(record.cost_usd, partial=record.cost_partial)
        line += f", score {figure(record.score)}, {counted(record.actions, 'move')}, cost {cost}"
    details = [ending.reason, played.path and bench.entrant.scrubber.text(f"saved: {played.path}")]
    details += _on_the_board(bench, played) if bench.hosted else _deliver(bench, played)
    return [printable(line), *(printable(f"  {detail}") for detail in details if detail)]


def left_open(bench: Bench) -> list[str]:
    """A reminder of the folder's open hosted games, which may be another player's or another setup's."""
    if games := sum(1 for _ in open_slots(bench.folder, bench.hosted.series)) if bench.hosted else 0:
        return [f"Still open on the board: {counted(games, 'game')} of this runs folder. `runner resign` lists them."]
    return []


def _on_the_board(bench: Bench, played: GameResult) -> Iterator[str]:
    """The board holds a hosted game from its deal, so there is nothing to send."""
    if played.url and played.ending.finished:
        is_ours = bench.viewer and bench.viewer.started
        yield f"{_in_viewer(bench.viewer) if is_ours else 'on the board'}: {played.url}"
    elif played.url:
        yield f"It stays open on the board. {OPEN_GAME}"


def _deliver(bench: Bench, played: GameResult) -> Iterator[str]:
    """Yields lines for the user: where the game went and, unless that is the board, what would send it there."""
    if not (played.transcript and played.ending.finished):
        return
    settings, viewer, is_due = bench.submit, bench.viewer, is_for_the_board(played.transcript)
    is_wanted = is_due or bench.submits_all
    boards = {}
    if viewer:  # Its port may differ every time, so it gets a key only if it is also the user's board.
        url = runs_url(httpx.URL(viewer.url))
        boards[url] = SubmitSettings(httpx.URL(viewer.url), keyed=url == runs_url(settings.url))
    if is_wanted and settings.enabled:
        boards[runs_url(settings.url)] = settings
    is_settled = False  # the user's board has given its verdict
    for url, board in boards.items():
        try:
            with closing(BoardClient(board, retries=_RETRIES)) as client:
                reply = client.submit(played.body)
        except NotDelivered as error:
            yield f"not sent: {error}"
            continue
        is_settled |= url == runs_url(settings.url) and not client.is_temporary
        if isinstance(reply, Rejection):
            yield f"refused by {shown_url(url)}: {refusal_detail(reply.code, reply.error)}"
        elif client.is_temporary:
            is_ours = viewer and url == runs_url(httpx.URL(viewer.url))
            yield f"{_in_viewer(viewer) if is_ours else f'shown on {TEMPORARY}'}: {reply.url or shown_url(url)}"
        else:
            bench.folder.mark_sent(url, played.body)
            yield f"sent: {printable(reply.url or shown_url(url))}"
            if board is settings:
                yield from filter(None, [client.key_problem or sent_as(reply), *receipt_lines(reply)])
    if not is_settled:
        yield _how_to_submit(bench, played, is_due=is_due)


def _in_viewer(viewer: Viewer | None) -> str:
    again = " (`server serve` shows it again)" if viewer and viewer.data_dir else ""
    return f"in the local viewer until that closes{again}"


def _how_to_submit(bench: Bench, played: GameResult, *, is_due: bool) -> str:
    """The file is always named, since a bare `runner submit` may look in another runs folder."""
    quoted = _typed(played.path or Path())
    advice = f"`runner submit {quoted}` sends it to the board at SUBMIT_URL"
    if not bench.submit.enabled:
        return f"not submitted: submission is turned off by {bench.submit.turned_off_by}. With it on, {advice}"
    advice += f" ({board_address(bench.submit.url)})"
    if is_due or bench.submits_all:
        return f"still waiting: {advice}"
    return f"not submitted without --submit: {advice}"


def _typed(path: Path) -> str:
    """As a shell takes it, and without the home folder's name, which is never printed."""
    in_home = path.is_relative_to(Path.home())
    rest = str(path.relative_to(Path.home()) if in_home else path)
    if sys.platform == "win32":  # where click expands the tilde
        return f'"{Path("~", rest) if in_home else rest}"'
    return ("~/" if in_home else "") + shlex.quote(rest)
