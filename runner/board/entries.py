"""Reads which entry a command line names, and on which board."""

import re
from dataclasses import replace

import httpx

from runner.faults import RunnerFault
from runner.network import board_address
from runner.setting import Setting
from runner.settings import SubmitSettings

_ID = re.compile(r"[0-9a-f]{8,64}")
# What follows a board's own address in that of an entry's page.
_PAGE = re.compile(r"(?:/api)?/(?:model(?:/.*)?|entr(?:y|ies)/(?P<id>[^/]+)/?)$")


def locate_entry(text: str, own: SubmitSettings) -> tuple[SubmitSettings, str]:
    """Return the board and the id of an entry that is named by its id, or by its page's address.

    An id is looked for at SUBMIT_URL. Any password there goes with an address only if that names the very same board.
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
    if not _ID.fullmatch(entry_id := entry_id.lower()):
        raise RunnerFault(
            "ENTRY must be an entry's id or the address of its page. A model's page links to each of its entries."
        )
    return board, entry_id
