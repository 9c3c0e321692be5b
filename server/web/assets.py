"""The static files, read from the installed package. An address holds its file's digest, so it is cached for good."""

import hashlib
from importlib.resources import files

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath, FromQuery

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FILES = {
    path.name: path.read_bytes()
    for path in files("server.web").joinpath("static").iterdir()
    if path.name.rpartition(".")[2] in _TYPES
}
_DIGESTS = {name: hashlib.sha256(content).hexdigest()[:10] for name, content in _FILES.items()}


def asset_url(name: str) -> str:
    """Return a static file's address, which changes with its content."""
    return f"/static/{name}?v={_DIGESTS[name]}"


@get("/static/{name:str}")
async def static_file(name: FromPath[str], v: FromQuery[str] = "") -> Response[bytes]:
    """Serve a static file. Browsers may keep it for good if the address holds its digest."""
    if name not in _FILES:
        raise NotFoundException("there is no such file")
    headers = {"Cache-Control": "public, max-age=31536000, immutable" if v == _DIGESTS[name] else "no-cache"}
    return Response(_FILES[name], media_type=_TYPES[name.rpartition(".")[2]], headers=headers)
