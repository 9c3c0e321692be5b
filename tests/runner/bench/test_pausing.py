from runner.bench.bench import Bench
from runner.bench.player_config import find_player
from runner.games.practice import PracticeLink
from runner.session.folder import RunsFolder
from runner.settings.sources import Sources
from shared_scoring.protocol.live_events import ResultEvent
from shared_scoring.verdict import Track


def test_a_paused_game_has_no_result_until_it_has_gone_on_to_its_end(tmp_path):
    sent = []
    track = Track("practice", "RED", "WHITE", 8)
    bench = Bench(
        entrant=find_player(Sources({}, {}, {}), "naive"),
        folder=RunsFolder(tmp_path),
        track=track,
        send_event=sent.append,
    )
    slot = bench.slot("PAUSE")
    with bench.folder.claim(slot.name):
        bench.play(slot, PracticeLink(), interrupted=lambda: len(sent) > 2)
        assert sent[-1].paused
        bench.play(slot, PracticeLink())
    assert [event for event in sent if isinstance(event, ResultEvent)] == [sent[-1]]
