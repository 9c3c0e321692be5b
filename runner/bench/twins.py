"""Tells apart presets that have one model id and setup at different servers, which may well be different models.

One of them keeps the plain setup, and with it the games already played. Each other has its name added to its setup.
The name is public anyway, whereas even a digest of a private address could be guessed.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from runner.bench.player_config import PlayerConfig, model_player, player_key
from runner.faults import RunnerFault
from runner.players.llm.endpoint import completions_url
from runner.players.player import ModelSpec
from runner.privacy import scrubber
from runner.session.folder import RunsFolder
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_fitted
from runner.settings import SettingsError, Sources, model_spec
from runner.settings.models import presets_of
from shared_scoring.leaderboard.names import model_key
from shared_scoring.transcript.schema import Model


def told_apart(player: PlayerConfig, sources: Sources, folder: RunsFolder) -> PlayerConfig:
    """Return the player, under a setup of its own if the plain one belongs to its twin at another server.

    Stored games decide before the config's order does, so that adding, moving or removing a preset replays nothing.
    """
    if not player.setup:
        return player
    servers: dict[str, list[PlayerConfig]] = {}
    for each in (*_same_players(player, sources), player):
        assert each.setup
        servers.setdefault(_server(each.setup.spec), []).append(each)
    own = servers[_server(player.setup.spec)]
    if played := _played_by_name(own, folder):
        return _named(player, played)
    if len(servers) == 1:
        return player
    unnamed = [presets for presets in servers.values() if not _played_by_name(presets, folder)]
    stored = list(_plain_players(player, folder))

    def claim(presets: list[PlayerConfig]) -> tuple[int, int]:
        names, host = {each.model.name for each in presets}, presets[0].model.base_url_host
        return sum(model.name in names for model in stored), sum(model.base_url_host == host for model in stored)

    return player if max(unnamed, key=claim) is own else _named(player, own[0].model.name)


def _server(spec: ModelSpec) -> str:
    url = completions_url(spec.base_url)
    return str(url.copy_with(userinfo=b"", query=None, host="127.0.0.1" if url.host == "localhost" else url.host))


def _same_players(player: PlayerConfig, sources: Sources) -> Iterator[PlayerConfig]:
    """Yield the configured models that a ranking would pool with the player, in the config's order."""
    assert player.setup
    for name in ("env", *(preset.label for preset in presets_of(sources))):
        with suppress(SettingsError, RunnerFault):  # a broken preset is reported when it is asked to play
            spec = model_spec(sources, name)
            if spec == player.setup.spec:
                yield player
            elif model_key(spec.model_id) == model_key(player.setup.spec.model_id):
                other = model_player(replace(player.setup, spec=spec, scrubber=scrubber(sources, spec)))
                if other.key == player.key:
                    yield other


def _named(player: PlayerConfig, name: str) -> PlayerConfig:
    assert player.setup
    return model_player(replace(player.setup, preset=name))


def _with_name(model: Model) -> Model:
    assert model.settings
    return structs.replace(model, settings=structs.replace(model.settings, preset=model.name))


def _played_by_name(presets: list[PlayerConfig], folder: RunsFolder) -> str | None:
    """Return the name under which one of a server's presets has games of its own, if any has."""
    keys = {each.model.name: player_key(_with_name(each.model), "") for each in presets}
    return next((name for name, key in keys.items() if folder.named_like(key)), None)


def _plain_players(player: PlayerConfig, folder: RunsFolder) -> Iterator[Model]:
    """Yield who played each stored game of the plain setup, and each of release 0.5.0, whose names tell no setup."""
    assert player.setup
    without_setup = player.key.rpartition(" ")[0]
    for name, _ in {*folder.named_like(player.key), *folder.named_like(without_setup)}:
        with suppress(RunnerFault, UnreadableFile):  # reported by the game's own bench
            record = read_journal(folder.journal(name))
            model = record.began.model if record else read_fitted(folder.transcript(name)).transcript.model
            if player_key(model, "") == player.key or (player.setup.is_same_model(model) and not model.prompt_hash):
                yield model
