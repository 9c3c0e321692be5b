"""Sends a finished game to the local viewer and, if it is a real model's real game, to the board."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import httpx

from runner.bench.bench import Bench
from runner.bench.player_config import is_for_the_board
from runner.board.client import TEMPORARY, BoardClient, NotDelivered, Rejection
from runner.board.viewer import Viewer
from runner.network import board_address, runs_url, shown_url
from runner.session.hosted import OPEN_GAME
from runner.session.seat import GameResult
from runner.settings import SubmitSettings
from runner.terminal.verdict_lines import receipt_lines, refusal_detail, sent_as
from shared_scoring.transcript.codec import printable

_RETRIES = 2  # a run that is not delivered loses nothing by waiting


def deliver(bench: Bench, result: GameResult) -> list[str]:
    """Deliver a game, and return lines that say where it went and, unless that is the board, what would send it."""
    return list(_on_the_board(bench, result) if bench.hosted else _send(bench, result))


def _on_the_board(bench: Bench, result: GameResult) -> Iterator[str]:
    """Say where a hosted game is. The board holds it from its deal, so there is nothing to send."""
    if result.url and result.ending.finished:
        is_ours = bench.viewer and bench.viewer.started
        yield f"{_in_viewer(bench.viewer) if is_ours else 'on the board'}: {result.url}"
    elif result.url:
        yield f"It stays open on the board. {OPEN_GAME}"


def _send(bench: Bench, result: GameResult) -> Iterator[str]:
    if not (result.transcript and result.ending.finished):
        return
    settings, viewer, is_due = bench.submit, bench.viewer, is_for_the_board(result.transcript)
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
                reply = client.submit(result.body)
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
            bench.folder.mark_sent(url, result.body)
            yield f"sent: {printable(reply.url or shown_url(url))}"
            if board is settings:
                yield from filter(None, [client.key_problem or sent_as(reply), *receipt_lines(reply)])
    if not is_settled:
        yield _how_to_submit(bench, result, is_due=is_due)


def _in_viewer(viewer: Viewer | None) -> str:
    again = " (`server serve` shows it again)" if viewer and viewer.data_dir else ""
    return f"in the local viewer until that closes{again}"


def _how_to_submit(bench: Bench, result: GameResult, *, is_due: bool) -> str:
    """Give the command that sends a game. It names the file, since a bare `runner submit` may look elsewhere."""
    quoted = _shell_path(result.path or Path())
    advice = f"`runner submit {quoted}` sends it to the board at SUBMIT_URL"
    if not bench.submit.enabled:
        return f"not submitted: submission is turned off by {bench.submit.turned_off_by}. With it on, {advice}"
    advice += f" ({board_address(bench.submit.url)})"
    if is_due or bench.submits_all:
        return f"still waiting: {advice}"
    return f"not submitted without --submit: {advice}"


def _shell_path(path: Path) -> str:
    """Quote a path for a shell, without the home folder's name, which is never printed."""
    in_home = path.is_relative_to(Path.home())
    rest = str(path.relative_to(Path.home()) if in_home else path)
    if sys.platform == "win32":  # where click expands the tilde
        return f'"{Path("~", rest) if in_home else rest}"'
    return ("~/" if in_home else "") + shlex.quote(rest)
