"""Finding a player's games in the runs folder: those that it paused, and those under an earlier release's names."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import msgspec

from runner.bench.player_config import PlayerConfig
from runner.faults import RunnerFault
from runner.session.folder import GameKey, RunsFolder
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.system.code_hash import PROMPTS, covered_files
from shared_scoring.verdict import Track


def paused_games(player: PlayerConfig, folder: RunsFolder, track: Track, seeds: Collection[str]) -> list[GameKey]:
    """Return the model's unfinished games on these seeds. Those of another setup have `kept_as`, and come last."""
    if not player.setup:
        return []
    keys = []
    for name, repeat in folder.unfinished():
        with suppress(RunnerFault):  # a damaged journal is reported by its own bench
            record = read_journal(folder.journal(name))
            if not (record and (record.moves or record.pending_decision)):
                continue  # nothing was paid for
            config = record.began.config
            on_track = Track(config.game, config.deck, config.stake, record.target_ante) == track
            if on_track and config.seed in seeds and player.setup.is_same_model(record.began.model):
                own = GameKey(player.key, track, config.seed, repeat)
                if own.name == name:
                    keys.append(own)
                elif player.began(record.began.model):
                    keys.append(replace(own, kept_as=name))
    return sorted(keys, key=lambda key: (bool(key.kept_as), key.repeat))


def rename_older_games(player: PlayerConfig, folder: RunsFolder, track: Track, seeds: Collection[str]) -> None:
    """Give today's file names to the player's games that an earlier release named, so that none is played again."""
    for old in older_games(player, folder, track, seeds):
        folder.rename(old.name, replace(old, player=player.key).name)


def older_games(player: PlayerConfig, folder: RunsFolder, track: Track, seeds: Collection[str]) -> Iterator[GameKey]:
    """Find the player's games that 0.5.0 or 0.6.0 named otherwise.

    A game that was recorded with `[hidden]` in its id could be any model's, and is left alone.
    """
    model, own = player.model, player.key
    if player.setup:
        effort = model.settings.reasoning_effort if model.settings else None
        named = " ".join(filter(None, [model.model_id.casefold(), effort]))
        with_setup = f"{named} {setup_of(model, '').id[:8]}"
        if prompt_dir := player.setup.prompt_dir:
            prompts = [item for item in covered_files(prompt_dir=prompt_dir).items() if item[0].startswith(PROMPTS)]
            named += f" prompts {hashlib.sha256(repr(prompts).encode()).hexdigest()[:6]}"
        older = {with_setup: True, named: False}  # whether the name tells the setup, which 0.5.0's did not
    else:
        older = {model.model_id: True}
    for key, tells_setup in older.items():
        for seed in seeds if key != own else ():
            for old in folder.used_repeats(GameKey(key, track, seed, 0)):
                if tells_setup or _has_same_setup(player, folder, old.name):
                    yield old


def _has_same_setup(player: PlayerConfig, folder: RunsFolder, name: str) -> bool:
    """Return whether a game of release 0.5.0 has the player's setup. What it did not record is taken to be the same."""
    if record := read_journal(folder.journal(name)):
        theirs, code_hash = record.began.model, record.began.build.code_hash
    elif folder.is_finished(name):
        try:
            transcript = read_fitted(folder.transcript(name)).transcript
        except UnreadableFile as error:
            advice = "Restore it, or move it away to play that game again"
            raise RunnerFault(f"{folder.transcript(name)}: {error}. {advice}.") from None
        theirs, code_hash = transcript.model, transcript.code_hash
    else:
        return False
    ours, asked = player.model, theirs.asked_settings or theirs.settings
    if not player.build.prompt_dir and theirs.known_prompt(code_hash) not in (None, ours.prompt_hash):
        return False
    if asked and ours.settings and asked.temperature is None:  # the provider refused it
        asked = msgspec.structs.replace(asked, temperature=ours.settings.temperature)
    return setup_of(msgspec.structs.replace(ours, mode=theirs.mode, settings=asked), "") == setup_of(ours, "")
