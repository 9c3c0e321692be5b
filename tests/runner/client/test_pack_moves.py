"""Rearranging in a pack, and `cards` for `targets`: both are taken now, and 0.6.0's refusals of them still stand.

The stored games were played by release 0.6.0. Each skips a blind for an Arcana pack that holds Death, is refused
moves 1 to 3 in the pack, and is refused move 8, the Death that a Fool made.
"""

import gzip
import json
import secrets
from pathlib import Path

import msgspec
import pytest

from runner import GameClient, ModelFault
from runner.client.mcp import _Calls
from runner.gym.moves import MOVES, legal_moves
from runner.players.llm.moves import _move
from runner.session.hosted import _decision_of
from server.hosted.state import HostedGameState, MoveRow, _Answered, encode_row
from shared_scoring.actions import respelled
from shared_scoring.protocol.hosted import MoveBody
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Build, Decided
from shared_scoring.referee.turn import Decision
from shared_scoring.review.game import review
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.truncation import is_same_move, move_digest
from shared_scoring.verify import verify
from tests.boards import board_client
from tests.games import judge
from tests.hosted_player import CONFIG, KeyHolder

STORED = json.loads(gzip.decompress(Path(__file__).with_name("pack_moves_0_6_0.json.gz").read_bytes()))
OLD = {kind: decode_transcript(json.dumps(STORED[kind]).encode()) for kind in ("practice", "hosted")}
REFUSED = [1, 2, 3, 8]
# The run hash and the score that 0.6.0 gave.
VERDICTS = {
    "practice": ("b994bb39c47448bdbd665b7ba08d45a567f8073bea0cdeacd059015096688221", 2.2),
    "hosted": ("3decf052ec829e6011ded481d802e9ecf662a97f0d114da3ef85d72c42a48844", 2.2),
}
SEED, DEATH = OLD["practice"].config.seed, OLD["practice"].moves[3].args["card"]
REVERSED = {"order": [7, 6, 5, 4, 3, 2, 1, 0]}


def refused(transcript):
    return [index for index, move in enumerate(transcript.moves) if move.refused]


@pytest.fixture
def in_pack():
    with GameClient("practice") as client:
        client.start_run(SEED, deck="MAGIC")
        client.execute_action({"tool": "skip_blind"})
        yield client


@pytest.fixture(scope="module")
def board():
    with board_client() as client:
        yield client


@pytest.fixture
def dealt(board, monkeypatch):
    """A player, and a game on the seed of the stored hosted one."""
    draw, player = secrets.token_hex, KeyHolder(board)
    monkeypatch.setattr(secrets, "token_hex", lambda size: OLD["hosted"].config.seed if size == 32 else draw(size))
    return player, player.deal(config=CONFIG | {"deck": "MAGIC"})


@pytest.mark.parametrize(("rearranged", "kept"), [(False, 7), (True, 0)])
@pytest.mark.parametrize("named", [{"targets": [0, 7]}, {"cards": [7, 0]}])
def test_the_order_of_the_hand_decides_which_card_death_copies(in_pack, rearranged, kept, named):
    first = in_pack.get_state().hand_cards
    if rearranged:
        in_pack.execute_action({"tool": "rearrange_hand", "args": REVERSED})
    pick = {"tool": "pack_pick", "args": {"card": DEATH} | named}
    assert in_pack.is_legal(pick) and in_pack.turn.memory.picks_left == 2
    hand = in_pack.execute_action(pick).hand_cards
    assert hand[0].key == hand[7].key == first[kept].key != first[7 - kept].key
    assert in_pack.transcript().moves[-1].args.keys() == {"card", "targets"}
    verdict = judge(msgspec.to_builtins(in_pack.transcript()))
    assert (verdict.evidence, verdict.legality, verdict.flags) == ("replayed", 1, ())


def test_a_pack_offers_the_rows_that_have_an_order(in_pack):
    offered = {"pack_pick", "rearrange_hand", "rearrange_consumables"}
    assert set(in_pack.get_valid_actions()) == offered
    state = in_pack.get_state()
    mask = legal_moves(state, in_pack.is_legal)
    assert {MOVES[number].action(state)["tool"] for number in mask.nonzero()[0]} == offered
    with pytest.raises(ModelFault) as fault:
        in_pack.execute_action({"tool": "rearrange_jokers", "args": {"order": []}})
    assert fault.value.code == "BAD_ARGS"


def test_mcp_takes_both(in_pack):
    calls = _Calls(in_pack, str)
    replies = [calls.answer("rearrange_hand", REVERSED), calls.answer("pack_pick", {"card": DEATH, "cards": [0, 1]})]
    assert [bool(reply.is_error) for reply in replies] == [False, False]
    texts = {tool["function"]["name"]: tool["function"]["description"] for tool in GameClient.get_tools()}
    assert all("rearrange_hand" in texts[name] for name in ("pack_pick", "use_consumable", "play_hand"))


@pytest.mark.parametrize(
    ("tool", "given", "recorded"),
    [
        ("use_consumable", {"consumable": 0, "targets": [1]}, {"consumable": 0, "cards": [1]}),
        ("pack_pick", {"card": 0, "targets": [], "cards": [1]}, {"card": 0, "targets": [1]}),
        ("pack_pick", {"card": 0, "targets": None, "cards": [1]}, {"card": 0, "targets": [1]}),
        ("pack_pick", {"card": 0, "targets": [2], "cards": [1]}, None),
        ("pack_pick", {"card": 0, "cards": "none"}, None),
        ("play_hand", {"targets": [1]}, None),
        ("pack_pick", [0], None),
        ("invented", {"cards": [1]}, None),
    ],
)
def test_only_a_list_of_indices_in_place_of_a_missing_one_is_respelled(tool, given, recorded):
    assert respelled(tool, given) == (recorded or given)


def test_a_list_in_a_string_is_read_under_either_word():
    assert _move("pack_pick", {"card": 0, "cards": "[1, 2]"}).args == {"card": 0, "cards": [1, 2]}


def test_a_board_takes_both_and_records_evalatros_words(dealt):
    player, position = dealt
    moves = [move for index, move in enumerate(OLD["hosted"].moves[:9]) if index != 4]
    for move in moves:
        before, position = position, player.move(position, tool=move.tool, args=move.args)
        assert position["illegal"] is None
        assert player.move(before, tool=move.tool, args=move.args) == position
    transcript = decode_transcript(player.transcript(player.resign(position).json()).content)
    assert [transcript.moves[index].args.keys() for index in (3, 7)] == [{"card", "targets"}, {"consumable", "cards"}]
    assert verify(transcript).legality == 1


@pytest.mark.parametrize("kind", VERDICTS)
def test_a_stored_game_keeps_its_hash_its_score_and_its_review(kind):
    verdict = judge(STORED[kind])
    assert (verdict.run_hash, verdict.score, verdict.evidence, verdict.flags) == (*VERDICTS[kind], "replayed", ())
    causes = {each.cause: each.count for each in review(OLD[kind]).summary.illegal}
    assert causes == {"wrong_phase": 2, "bad_selection": 2}


def test_a_stored_journal_resumes_with_its_refusals(tmp_path):
    (tmp_path / STORED["journal"]["name"]).write_text(STORED["journal"]["text"], encoding="utf-8")
    with GameClient("practice", runs_dir=tmp_path) as client:
        client.start_run(SEED, deck="MAGIC", resume=True)
        for move in OLD["practice"].moves[9:]:
            client.execute_action({"tool": move.tool, "args": move.args})
        verdict = verify(decode_transcript(msgspec.json.encode(client.transcript())))
    assert (verdict.run_hash, verdict.score) == VERDICTS["practice"]


def test_an_open_hosted_game_is_rebuilt_from_its_stored_moves():
    old = OLD["hosted"]
    states = list(old.states())
    began = Began(
        format=JOURNAL_FORMAT,
        game_id="g",
        ts=0,
        build=Build(old.eval_version, old.code_hash),
        model=old.model,
        config=old.config,
        state=states[0],
    )
    game = HostedGameState.from_seed(began, old.config.seed, old.config.engine_version)
    for move, after in zip(old.moves, states[1:], strict=True):
        decided = Decided(ts=0, elapsed_ms=0, decision=Decision(tool=move.tool, args=move.args))
        game.catch_up([encode_row(MoveRow(decided, _Answered(elapsed_ms=0, illegal=move.illegal, state=after)))])
        assert is_same_move(MoveBody.of(0, decided.decision), move_digest(move.tool, move.args))
    assert game.ending.outcome == "lost"


def test_moves_sent_again_after_a_restore_make_the_same_game(dealt):
    player, position = dealt
    for move in OLD["hosted"].moves:
        position = player.move(position, **msgspec.to_builtins(MoveBody.of(position["move"], _decision_of(move))))
    transcript = decode_transcript(player.transcript(position).content)
    assert refused(transcript) == REFUSED
    assert facts_of(transcript.states()) == facts_of(OLD["hosted"].states())
    assert verify(transcript).score == VERDICTS["hosted"][1]
