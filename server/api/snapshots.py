"""A snapshot's zip."""

from litestar import get
from litestar.exceptions import NotFoundException
from litestar.response import Stream

from server.http.context import AnyRequest, board_of, query_of
from server.store.snapshots import catalogue
from server.store.snapshots.catalogue import Snapshot
from server.store.snapshots.streaming import zip_of
from shared_scoring.transcript.codec import printable

ZIP = "application/zip"


async def snapshot_named(request: AnyRequest, name: str) -> Snapshot:
    name = printable(name[:80])
    if (found := await catalogue.named(board_of(request).publisher.snapshots, name)) is None:
        raise NotFoundException(f"no snapshot has the name {name!r}; /snapshots lists them")
    return found


@get("/api/snapshot", media_type=ZIP)
async def download_snapshot(request: AnyRequest) -> Stream:
    """The next piece is fetched only once the reader has taken the last. The length shows if a purge cut it short."""
    snapshot = await snapshot_named(request, query_of(request).text("name"))
    headers = {
        "Content-Length": str(snapshot.size),
        "Content-Disposition": f'attachment; filename="anteproof-{snapshot.manifest.name}.zip"',
        "ETag": f'"{snapshot.sha256}"',
        "Cache-Control": "no-cache",
    }
    return Stream(zip_of(board_of(request).publisher.snapshots, snapshot), media_type=ZIP, headers=headers)
