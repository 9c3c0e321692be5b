import msgspec
import pytest

from shared_scoring.transcript.codec import decode_sharing
from shared_scoring.transcript.schema import MAX_CARDS, Transcript
from tests.games import long_body


def test_it_gives_what_a_plain_decoder_gives_and_shares_what_repeats():
    body = long_body("LONG9")
    del body["moves"][3]["state"]["blinds"]
    body["moves"][4]["state"]["hand_cards"] *= 20
    encoded = msgspec.json.encode(body)
    transcript = decode_sharing(encoded)
    assert transcript == msgspec.json.decode(encoded, type=Transcript)
    assert transcript.moves[0].state.poker_hands is transcript.moves[1].state.poker_hands


@pytest.mark.parametrize(
    ("part", "value", "error"),
    [
        ("hand_cards", [{"key": 5}], r"got `int` - at `\$.moves\[2\].state.hand_cards\[0\].key`"),
        ("jokers", None, r"got `null` - at `\$.moves\[2\].state.jokers`"),
        ("jokers", [{"key": "", "sell_cost": 0, "buy_cost": 0}] * (MAX_CARDS + 1), f"length <= {MAX_CARDS}"),
        ("blinds", {}, r"missing required field `small` - at `\$.moves\[2\].state.blinds`"),
    ],
)
def test_a_fault_in_a_shared_part_is_named_by_its_place(part, value, error):
    body = long_body("LONG9")
    body["moves"][2]["state"][part] = value
    with pytest.raises(msgspec.ValidationError, match=error):
        decode_sharing(msgspec.json.encode(body))
