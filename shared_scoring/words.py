"""Wording that the runner and the board share."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def move_name(index: int) -> str:
    """People count moves from 1. Fields and addresses hold the index, from 0."""
    return f"move {index + 1}"


def model_label(model_id: str, effort: str) -> str:
    return f"{model_id} ({effort})" if effort else model_id
