"""What can go wrong with a move: the player's answer, or the game."""


class Fault(Exception):
    """The base of every error in play. Its message is fit to show to the user."""

    code = "FAULT"
    public: str | None = None  # what a transcript says instead, where the message quotes a provider

    @property
    def explanation(self) -> str:
        """The message without its code."""
        return str(self.args[-1]) if self.args else ""


class ModelFault(Fault):
    """A move that cannot be made. It changed nothing, and it counts as illegal."""

    def __init__(self, code: str, explanation: str) -> None:
        super().__init__(code, explanation)
        self.code = code

    @classmethod
    def parse(cls, text: str) -> "ModelFault":
        """Read a fault from the form in which a transcript holds it."""
        code, _, explanation = text.partition(" - ")
        return cls(code, explanation)

    def __str__(self) -> str:
        return f"{self.code} - {self.explanation}"


class GameFault(Fault):
    """The game could not be started, stopped answering, or did something that cannot be followed."""

    code = "GAME_FAULT"
