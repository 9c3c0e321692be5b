"""The names of the board's advisory locks. The numbers are fixed, since two releases may share a database."""

from enum import IntEnum, unique


@unique
class Lock(IntEnum):
    """The key of an advisory lock. The short ones are paired with a hash of what they lock."""

    MIGRATION = int.from_bytes(b"antproof")  # shared by backups, so that the schema holds still
    REVERIFY = int.from_bytes(b"reverify")
    LIVE_EVENTS = int.from_bytes(b"antelive")  # so that events commit in the order of their ids
    # These four are taken by the SQL functions in schema.sql.
    RUN_ID = 401
    DUPLICATE_GROUP = 402
    RATE_BUCKET = 403
    EXACT_DUPLICATES = 408
    HOSTED_SUBMITTER = 411
    HOSTED_ENTRY = 412
