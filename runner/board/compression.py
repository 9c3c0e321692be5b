"""Whether to compress for a board. One that unpacks says so in `Accept-Encoding` (RFC 7694); Evalatro's does not."""

import httpx

from shared_scoring.compression import COMPRESSIONS, Compression

# Below this, asking the board first would cost more than it saves.
WORTH_ASKING = 256 * 2**10


def offered_compression(response: httpx.Response) -> Compression | None:
    offered = set()
    for item in response.headers.get_list("accept-encoding", split_commas=True):
        name, _, weight = item.lower().replace(" ", "").partition(";q=")
        if not weight or weight.strip("0."):
            offered.add(name)
    return next((compression for compression in COMPRESSIONS if compression in offered), None)
