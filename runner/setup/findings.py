"""What `runner setup check` says of one piece."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SetupFinding:
    status: Literal["present", "missing", "skipped", "warning", "none"]
    detail: str
    fix: str = ""


def lines_of(piece: str, finding: SetupFinding) -> str:
    head = f"{piece:<12}{finding.status:<9}"
    return head + finding.detail + (f"\n{'':<{len(head)}}Fix: {finding.fix}" if finding.fix else "")
