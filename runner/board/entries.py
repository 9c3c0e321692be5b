"""Reads which entry a command line names, and on which board."""

import re
from contextlib import closing
from dataclasses import replace

import httpx

from runner.board.client import BoardClient, NotDelivered
from runner.faults import BoardFault, RunnerFault
from runner.network import board_address
from runner.setting import Setting
from runner.settings import SubmitSettings

_ID = re.compile(r"[0-9a-f]{8,64}")
# What follows a board's own address in that of an entry's page.
_PAGE = re.compile(r"(?:/api)?/(?:model(?:/.*)?|entr(?:y|ies)/(?P<id>[^/]+)/?)$")


def locate_entry(text: str, own: SubmitSettings, *, or_shown: bool = False) -> tuple[SubmitSettings, str]:
    """Return the board and the id of an entry that is named by its id, or by its page's address.

    An id is looked for at SUBMIT_URL. Any password there goes with an address only if that names the very same board.
    With `or_shown`, a model's address that names no entry stands for the one that its page now shows.
    """
    board, entry_id = own, text.strip()
    if "://" in text:
        url = Setting("ENTRY", text, "the command line").as_url()
        path = url.raw_path.partition(b"?")[0].decode()
        page = _PAGE.search(path)
        entry_id = (page and (page["id"] or url.params.get("entry"))) or ""
        front = url.copy_with(raw_path=(path[: page.start() if page else 0] or "/").encode(), fragment=None)
        if board_address(front) != board_address(own.url):
            board = replace(own, url=httpx.URL(front))
        if or_shown and page and not entry_id:
            entry_id = _shown_entry(board, url)
    if not _ID.fullmatch(entry_id := entry_id.lower()):
        raise RunnerFault(
            "ENTRY must be an entry's id or the address of its page. A model's page links to each of its entries."
        )
    return board, entry_id


def _shown_entry(board: SubmitSettings, address: httpx.URL) -> str:
    """Ask a board which entry a model's page shows."""
    try:
        with closing(BoardClient(replace(board, turned_off_by=None), named_by="ENTRY")) as client:
            response = client.page(address)
    except NotDelivered as error:
        raise BoardFault(str(error)) from None
    _, named, entry_id = response.links.get("bookmark", {}).get("url", "").partition("?entry=")
    if not named:
        raise BoardFault(
            f"that page of {board_address(board.url)} shows no entry. Check its address, and that the board is of "
            "Anteproof 0.7.0 or later."
        )
    return entry_id
