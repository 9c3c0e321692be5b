"""Finds the prompt with which a transcript's turns were shown to its model."""

from collections.abc import Iterable

from runner.players.llm.prompt import Prompt
from shared_scoring.transcript.schema import Transcript


def prompt_read(transcript: Transcript, prompts: Iterable[Prompt]) -> Prompt | None:
    """Return the one of these prompts that the transcript's model read, if any."""
    read = transcript.model.known_prompt(transcript.code_hash)
    return next((prompt for prompt in prompts if prompt.hash == read), None)
