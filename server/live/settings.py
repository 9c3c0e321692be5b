"""What a board's operator decides about live games."""

from dataclasses import dataclass, field

# Well under the 1,024 open files that a process is commonly allowed.
DEFAULT_MAX_STREAMS = 500


@dataclass(frozen=True)
class LiveSettings:
    ingest_key: str | None = field(default=None, repr=False)
    max_streams: int = DEFAULT_MAX_STREAMS
