"""Eventful games on the engine, with the turns that a player of them is given."""

from random import Random

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.catalog.blinds import BOSS_STAGE, BOSSES, TAGS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.game import Game, inventory, pools
from shared_scoring.recall.full_texts import Counts, counts_after
from shared_scoring.recall.memory import AT_START, remember
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Move
from tests.player import sensible_moves

JOKERS = """dna blueprint brainstorm certificate marble diet_cola luchador golden rocket cloud_9 satellite to_the_moon
delayed_grat mr_bones stuntman juggler midas_mask vampire trading sixth_sense turtle_bean burglar""".split()  # noqa: SIM905


class HostedGameState:
    def __init__(self, game):
        self.game, self.seat, self.memory, self.counts = game, EngineReferee(game), AT_START, Counts()

    @property
    def turn(self):
        return Turn(state=self.seat.state, target_ante=12, memory=self.memory, counts=self.counts)

    def make(self, tool, **args):
        """Whether it was legal."""
        before = self.seat.state
        illegal = self.seat.attempt(Decision(tool=tool, args=args))
        move, after = Move(state=before, tool=tool, args=args, illegal=illegal), self.seat.state
        self.memory, self.counts = remember(self.memory, move, after), counts_after(self.counts, move, after)
        return not illegal

    def make_first_legal(self, acts):
        return next(
            act
            for act in acts
            if self.make(act.tool, **{each.name: getattr(act, each.name) for each in ACTIONS[act.tool].arguments})
        )


def _moves(run, random):
    if random.random() < 0.4:
        yield Act("skip_blind")
    if run.jokers and random.random() < 0.08:
        yield Act("shop_sell", joker=random.randrange(len(run.jokers)))
    if run.hand and random.random() < 0.35:
        yield Act(random.choice(["play_hand", "discard"]), cards=(random.randrange(len(run.hand)),))
    yield from sensible_moves(run, random)
    yield from (Act("play_hand", cards=(index,)) for index in range(len(run.hand)))


def eventful_game(number, moves=120):
    """The sitting and the act after each move. Targets are low, and the player is handed awkward things."""
    random = Random(number)
    game = Game(f"R{number}", random.choice(list(DECKS)), random.choice(list(STAKES)), keyed=False)
    run, sitting = game.run, HostedGameState(game)
    run.money = 30
    for _ in range(moves):
        if run.phase == "GAME_OVER":
            return
        if run.phase == "BLIND_SELECT":
            run.blinds[BOSS_STAGE] = random.choice(list(BOSSES.values()))
            run.blind_tags = random.choices([*TAGS, *["Double Tag"] * 5], k=2)
            run.levels = dict.fromkeys(run.levels, 3 * max(1, run.ante) ** 2)
            if run.joker_room > 0:
                inventory.add_joker(run, pools.make_joker(run, f"j_{random.choice(JOKERS)}"))
            if run.consumable_room > 0:
                run.consumables.append(pools.make_consumable(run, random.choice(list(CONSUMABLES))))
            sitting.seat._see(run)
        yield sitting, sitting.make_first_legal(_moves(run, random))
