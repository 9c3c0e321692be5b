"""The practice table: the rules engine behind balatrobot's methods, in process or over HTTP."""

from runner.table.server import TableServer, serving
from runner.table.table import Table

__all__ = ["Table", "TableServer", "serving"]
