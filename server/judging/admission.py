"""Putting a verified run on the board, under its submitter."""

from server.judging.intake import Admitted
from server.store import runs
from server.store.database import Database
from server.store.submitter_keys import Sender, folded_handle


async def receive(database: Database, admitted: Admitted, sender: Sender | int) -> runs.Arrival:
    """`sender` is whoever sent the request, or the id of a submitter, whose run is stored even if they are blocked."""
    handle = folded_handle(admitted.run.handle)
    return await runs.add(database, admitted.run, admitted.packed, sender, handle, admitted.fingerprint)


async def admit(database: Database, admitted: Admitted, submitter_id: int) -> str | None:
    """Store a run as that submitter's. If it is here already, change nothing and give the id it has."""
    return (await receive(database, admitted, submitter_id)).earlier
