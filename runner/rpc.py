"""What both ends of balatrobot's JSON-RPC share: its address, its errors, and the practice table's name."""

from typing import Literal, Self

DEFAULT_PORT = 12346
# `engine` in the practice table's reply to `health`. The real game's reply has no such field.
PRACTICE_ENGINE = "anteproof-practice"

INTERNAL_ERROR = -32000
BAD_REQUEST = -32001
INVALID_STATE = -32002
NOT_ALLOWED = -32003

ErrorName = Literal["INTERNAL_ERROR", "BAD_REQUEST", "INVALID_STATE", "NOT_ALLOWED"]

ERROR_CODES: dict[ErrorName, int] = {
    "INTERNAL_ERROR": INTERNAL_ERROR,
    "BAD_REQUEST": BAD_REQUEST,
    "INVALID_STATE": INVALID_STATE,
    "NOT_ALLOWED": NOT_ALLOWED,
}


class RpcError(Exception):
    """The game answered with an error. Messages vary between versions, so branch on `code` or `name`."""

    def __init__(self, code: int, name: str, message: str) -> None:
        super().__init__(code, name, message)
        self.code, self.name, self.message = code, name, message

    def __str__(self) -> str:
        return self.message

    @classmethod
    def named(cls, name: ErrorName, message: str) -> Self:
        """Make the error of that name, with its code."""
        return cls(ERROR_CODES[name], name, message)

    @classmethod
    def internal(cls, cause: Exception) -> Self:
        """Make the INTERNAL_ERROR that reports an unexpected exception."""
        return cls.named("INTERNAL_ERROR", f"{type(cause).__name__}: {cause}")
