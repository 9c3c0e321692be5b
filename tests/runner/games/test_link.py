"""Links to games that behave."""

import random
import socket
import threading
from contextlib import ExitStack

import pytest

from runner.faults import GameFault, ModelFault
from runner.games.connection import Connection
from runner.games.opening import open_game, open_games
from runner.games.spec import GameSpec
from runner.table import Table, serving
from shared_scoring.actions import Act, game_call
from shared_scoring.catalog.cards import HANDS
from tests.player import random_moves, sensible_moves
from tests.ports import free_ports
from tests.runner.games.faulty import Clock, DevBranch, Disguised, Faulty

PRACTICE = GameSpec(mode="practice")


def test_each_practice_seat_has_its_own_table():
    with open_games(PRACTICE, 2) as games, games.seat(0) as first, games.seat(1) as second:
        assert first.kind == "practice"
        first.start("A", "RED", "WHITE")
        assert first.act(Act("select_blind")) == first.state()
        assert second.state()["state"] == "MENU"
        assert first.start("B", "BLUE", "GOLD")["seed"] == "B"


@pytest.mark.parametrize("opened", [lambda: open_game(PRACTICE), lambda: Disguised().linked()])
def test_a_refused_move_is_the_models_fault_and_a_refused_start_is_not(opened):
    with opened() as link:
        with pytest.raises(GameFault, match="unknown deck 'PINK'"):
            link.start("A", "PINK", "WHITE")
        link.start("A", "RED", "WHITE")
        state = link.act(Act("select_blind"))
        for act, code in [(Act("next_round"), "INVALID_STATE"), (Act("play_hand", cards=(40,)), "BAD_REQUEST")] * 2:
            with pytest.raises(ModelFault) as caught:
                link.act(act)
            assert caught.value.code == code
        assert link.state() == state


@pytest.mark.parametrize(("practice", "moves"), [(True, sensible_moves), (True, random_moves), (False, random_moves)])
def test_a_whole_game_through_attach(practice, moves):
    game, chance, sent = Faulty(practice=practice), random.Random(3), []
    with game.linked(known_hang=30, poll=1) as link:
        assert link.kind == ("practice" if practice else "real")
        state = link.start("WHOLE1", "RED", "WHITE")
        while state["state"] != "GAME_OVER":
            for act in moves(game.table._playing.game.run, chance):
                sent.append(game_call(act))
                try:
                    state = link.act(act)
                    break
                except ModelFault:
                    continue
            assert state == game.truth()
    assert game.received[1:] == sent
    assert (game.clock.now == 0) == practice
    assert not link.needs_restart


def test_leaving_the_order_as_it_is_counts_as_a_move():
    with Disguised().linked() as link:
        link.start("A", "RED", "WHITE")
        state = link.act(Act("select_blind"))
        assert link.act(Act("rearrange_hand", order=tuple(range(8)))) == state


@pytest.mark.parametrize("says_paused", [True, False])
def test_the_dev_branch_reads_as_a_release(says_paused):
    game = DevBranch(says_paused=says_paused)
    with game.linked() as link:
        link.start("A", "BLUE", "GREEN")
        game.table.call("select")
        game.table.call("add", {"key": "H_A", "edition": "HOLO", "enhancement": "GLASS", "seal": "RED"})
        state = link.act(Act("discard", cards=(1,)))
    state.pop("paused", None)
    assert state == game.truth()
    assert game.count("start") == (1 if says_paused else 2)


def test_the_order_of_poker_hands_is_the_games():
    game, order = Disguised(), sorted(HANDS)
    game.once("start", lambda method, params: game.answer(method, params | {"hand_order": order}))
    with game.linked() as link:
        assert list(link.start("A", "RED", "WHITE")["hands"]) == order


def test_each_job_attaches_to_its_own_port():
    port, tables = free_ports(2), [Table(), Table()]
    with ExitStack() as stack, open_games(GameSpec(mode="attach", port=port), 2) as games:
        for job, table in enumerate(tables):
            stack.enter_context(serving(table.call, port + job))
            stack.enter_context(games.seat(job)).start(f"JOB{job}", "RED", "WHITE")
    assert [table.call("gamestate")["seed"] for table in tables] == ["JOB0", "JOB1"]


@pytest.mark.parametrize("method", ["set", "add", "load", "save"])
def test_cheats_are_never_sent(method):
    game = Faulty()
    with game.served() as port, pytest.raises(ValueError, match="never sends"):
        Connection(port).call(method, {}, 5)
    assert not game.received


def test_nothing_to_attach_to():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        spec = GameSpec(mode="attach", port=closed.getsockname()[1])
        with pytest.raises(GameFault, match=r"No game is listening.*--game practice"), open_game(spec):
            pass


def test_ports_that_do_not_exist():
    with pytest.raises(GameFault, match="2 job"), open_games(GameSpec(mode="attach", port=65_535), 2):
        pass


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (b"SSH-2.0\r\n", "not HTTP"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", "not JSON-RPC"),
        (b'HTTP/1.1 200 OK\r\n\r\n{"id": 1}', "no result"),
        (b'HTTP/1.1 200 OK\r\n\r\n{"id": 77, "result": {}}', "another request"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{", "connection broke"),
    ],
)
def test_something_else_on_the_port(reply, message):
    def answer():
        with server.accept()[0] as peer:
            peer.sendall(reply)
            peer.shutdown(socket.SHUT_WR)
            while peer.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        spec = GameSpec(mode="attach", port=server.getsockname()[1])
        with pytest.raises(GameFault, match=message), open_game(spec, Clock().pace(settle=0)):
            pass
