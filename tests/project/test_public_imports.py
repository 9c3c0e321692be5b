"""The Python names that the docs show. Other people's programs import them, so they may not move."""

from importlib import import_module

import pytest

PUBLIC = {
    "runner": "Action Fault GameClient GameFault ModelFault RunnerFault State Transcript",
    "runner.cli": "COMMANDS",
    "runner.games.opening": "open_game open_games",
    "runner.games.pace": "Pace",
    "runner.games.spec": "GameSpec",
    "runner.gym": "BalatroEnv ENV_ID MOVES",
    "runner.gym.observations": "BLIND_COLUMNS CARD_COLUMNS CODES FACES NUMBERS PHASES",
    "runner.players.llm": "render",
    "runner.rpc": "RpcError",
    "runner.table": "Table serving",
    "shared_scoring.actions": "Act",
    "shared_scoring.game": "Game",
    "shared_scoring.observe": "observe",
    "shared_scoring.review": "review",
    "shared_scoring.verify": "verify",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_can_be_imported(name):
    module = import_module(name)
    assert [it for it in PUBLIC[name].split() if not hasattr(module, it)] == []
