"""What release 0.5.0 offered to other people's code. Names may be added here, but never taken away."""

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
    "runner.players.llm": "ModelPlayer UnansweredTurn render tools_for",
    "runner.rpc": "RpcError",
    "runner.settings": (
        "DEFAULT_SEEDS DEFAULT_SUBMIT_URL PlaySettings Setting SettingsError Sources "
        "SubmitSettings game_spec load_sources model_spec parse_seeds play_settings runs_dir "
        "submit_settings"
    ),
    "runner.table": "Table TableServer serving",
    "shared_scoring.actions": "Act",
    "shared_scoring.checks": "check_transcript",
    "shared_scoring.game": "Game IllegalMove",
    "shared_scoring.observe": "observe",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_can_be_imported(name):
    module = import_module(name)
    assert [it for it in PUBLIC[name].split() if not hasattr(module, it)] == []
    assert set(getattr(module, "__all__", PUBLIC[name].split())) >= set(PUBLIC[name].split())
