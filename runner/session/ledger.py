"""A player's ledger: what it was paid that no transcript or board may show, as JSON Lines in the runs folder."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from runner.faults import RunnerFault
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Move


class Payment(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """The cost of a turn that is in no game or, with `game_id`, of that game so far.

    Games are listed since one can be voided, withdrawn or set aside, and has been paid for all the same.
    """

    cost_usd: float | None
    tokens_in: int | None = None
    tokens_out: int | None = None
    game_id: str | None = None

    @classmethod
    def of(cls, answer: Decision | Move) -> Self:
        """Return what one answer cost."""
        return cls(answer.cost_usd, answer.tokens_in, answer.tokens_out)


class Ledger:
    """Appends payments to a file, from any thread or process, and reads them back."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, payment: Payment) -> None:
        """Write a payment, unless it was free. It begins a line, so one that a crash cut short spoils no other."""
        if payment.cost_usd == 0:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(payment))
        except OSError as error:
            raise RunnerFault(f"{self.path}: cannot be written: {error.strerror}") from None

    def payments(self) -> list[Payment]:
        """Return every payment that was written whole."""
        try:
            lines = self.path.read_bytes().splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise RunnerFault(f"{self.path}: cannot be read: {error.strerror}") from None
        payments = []
        for line in lines:
            with suppress(msgspec.DecodeError):
                payments.append(msgspec.json.decode(line, type=Payment))
        return payments
