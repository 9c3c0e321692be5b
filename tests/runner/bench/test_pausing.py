from runner.bench.bench import Bench, Reporter
from runner.bench.player_config import find_player
from runner.bench.watching import LiveReporter
from runner.games.practice import PracticeLink
from runner.session.folder import RunsFolder
from runner.session.local import LocalSeat
from runner.settings.sources import Sources
from shared_scoring.protocol.live_events import ResultEvent
from shared_scoring.verdict import Track


def test_a_paused_game_has_no_result_until_it_has_gone_on_to_its_end(tmp_path):
    sent = []
    track = Track("practice", "RED", "WHITE", 8)
    bench = Bench(
        player=find_player(Sources({}, {}, {}), "naive"),
        folder=RunsFolder(tmp_path),
        track=track,
        reporter=LiveReporter(Reporter(), sent.append),
    )
    key = bench.game_key("PAUSE")
    with bench.folder.claim(key.name):
        bench.play(key, LocalSeat(PracticeLink()), interrupted=lambda: len(sent) > 2)
        assert sent[-1].paused
        bench.play(key, LocalSeat(PracticeLink()))
    assert [event for event in sent if isinstance(event, ResultEvent)] == [sent[-1]]
