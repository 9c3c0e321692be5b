"""Write server/db/schema.sql from the migrations: `python -m tests.server.db.schema`."""

import re
import subprocess
from collections import defaultdict

from server.db.embedded_programs import programs_folder
from server.db.locks import Lock
from tests.boards import ROOT, migrated_database

PATH = ROOT / "server" / "db" / "schema.sql"

_HEADING = """\
-- Today's schema, to be read and not run: each table with its keys, indexes and triggers, then views and functions.
-- It is generated from migrations/, whose comments give the reasons: python -m tests.server.db.schema
"""
_OBJECT = re.compile(r"^--\n-- Name: .*; Type: (.*); Schema: .*\n--\n", re.MULTILINE)
_OWNER = re.compile(r"(?:TABLE(?: ONLY)?|ON|VIEW|FUNCTION|SEQUENCE) public\.(\w+)")
_SECTIONS = {"VIEW": 1, "FUNCTION": 2}


def schema():
    """What pg_dump says of a migrated database, grouped by table and with its advisory locks named."""
    command = [programs_folder() / "pg_dump", "--schema-only", "--no-owner", "--no-acl", migrated_database()]
    dump = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    _, *parts = _OBJECT.split(dump.partition("--\n-- PostgreSQL database dump complete")[0])
    groups = defaultdict(list)
    for kind, text in zip(parts[::2], parts[1::2], strict=True):
        statement = re.sub(r"^SET default_.*\n", "", text, flags=re.MULTILINE).strip()
        groups[_SECTIONS.get(kind, 0), _OWNER.search(statement)[1]].append(_shortened(statement))
    text = "\n\n".join("\n".join(statements) for _, statements in sorted(groups.items()))
    text = re.sub(r"(?<=advisory_xact_lock\()\d+", lambda key: f"{key[0]} /* {Lock(int(key[0])).name} */", text)
    return f"{_HEADING}\n{text}\n"


def _shortened(statement):
    statement = statement.replace("public.", "").replace("timestamp with time zone", "timestamptz")
    if statement.startswith("ALTER TABLE"):  # One line, without the options of an identity's sequence.
        return " ".join(re.sub(r" \(\n[^;]*", "", statement).replace(" ONLY", "").split())
    return statement.replace(" USING btree", "")


if __name__ == "__main__":
    PATH.write_text(schema(), encoding="utf-8", newline="\n")
