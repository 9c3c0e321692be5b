"""Which games in the runs folder are an entrant's: each setup has a matrix of its own."""

from collections.abc import Collection
from contextlib import suppress

from runner.bench.player_config import PlayerConfig
from runner.faults import RunnerFault
from runner.session.folder import GameKey, RunsFolder
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.verdict import Track


def own_slot(entrant: PlayerConfig, folder: RunsFolder, track: Track, seed: str, repeat: int) -> GameKey:
    """A game of this setup that release 0.5.0 began keeps its name, and fills the cell."""
    slot, setup = GameKey(entrant.key, track, seed, repeat), entrant.setup
    if not setup or folder.is_used(slot.name):
        return slot
    former = GameKey(setup.former_key, track, seed, repeat)
    try:
        if record := read_journal(folder.journal(former.name)):
            model, built_by = record.began.model, record.began.build.code_hash
        elif folder.is_finished(former.name):
            transcript = read_fitted(folder.transcript(former.name)).transcript
            model, built_by = transcript.model, transcript.code_hash
        else:
            return slot
    except (RunnerFault, UnreadableFile):
        return former  # so that the damage is reported, and the game is not paid for again
    return former if setup.owns_former(model, built_by) else slot


def paused_slots(entrant: PlayerConfig, folder: RunsFolder, track: Track, seeds: Collection[str]) -> list[GameKey]:
    """The model's unfinished games on these seeds. Those of another setup have `kept_as`, and come last."""
    slots = []
    for name, repeat in folder.unfinished() if entrant.setup else ():
        with suppress(RunnerFault):  # a damaged journal is reported by its own bench
            record = read_journal(folder.journal(name))
            if not (record and entrant.setup and (record.moves or record.pending_decision or track.game == "hosted")):
                continue  # nothing was paid for, and no board is waiting
            config = record.began.config
            on_track = Track(config.game, config.deck, config.stake, record.target_ante) == track
            if on_track and config.seed in seeds and entrant.setup.is_same_model(record.began.model):
                own = own_slot(entrant, folder, track, config.seed, repeat)
                slots.append(
                    own if own.name == name else GameKey(entrant.key, track, config.seed, repeat, kept_as=name)
                )
    return sorted(slots, key=lambda slot: (bool(slot.kept_as), slot.repeat))
