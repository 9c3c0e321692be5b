"""A link to balatrobot over HTTP.

Its replies are not bound to requests: an abandoned call can answer a later one, under the later one's id, and an
error can repeat. So a reply only says when to start looking. What happened is always read from `gamestate`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from runner.faults import GameFault, ModelFault
from runner.games.connection import Connection, ReplyLost
from runner.games.link import REFUSALS, GameLink, Json, failure, variant_params
from runner.games.pace import DEFAULT_PACE, Pace
from runner.games.schema import dev_spelling, is_dev, normalise, validate
from runner.games.stable_state import at_rest, essence, has_after_effects, has_landed, leaves_a_call_waiting, may_hang
from runner.rpc import PRACTICE_ENGINE, RpcError
from shared_scoring.actions import Act, game_call
from shared_scoring.builds import Variant
from shared_scoring.phases import BLIND_SELECT, MENU, PACK, RESTING, ROUND_EVAL, SHOP


class RemoteLink(GameLink):
    """A `GameLink` to the balatrobot on a port of this machine, which may be a practice table."""

    def __init__(self, port: int, pace: Pace = DEFAULT_PACE) -> None:
        self.needs_restart = False  # a call hung, or there was a GameFault
        self._connection = Connection(port)
        self._pace = self._full_pace = pace
        self._given: Json | None = None  # the state that the player is acting on
        self._pack_from_shop = False
        self._round_ended: float | None = None
        self._refused: dict[tuple[str, str], Act] = {}  # each error, with the move that first earned it
        self._repeating: set[tuple[str, str]] = set()  # errors that have answered a call that cannot be refused
        self.kind = "practice" if self._health().get("engine") == PRACTICE_ENGINE else "real"
        if self.kind == "practice":
            self._pace = pace.without_pauses()

    def start(self, seed: str, deck: str, stake: str) -> Json:
        return self._start(seed, deck, stake, {})

    def start_as(self, seed: str, deck: str, stake: str, variant: Variant) -> Json:
        return self._start(seed, deck, stake, variant_params(variant) if self.kind == "practice" else {})

    def _start(self, seed: str, deck: str, stake: str, extras: Json) -> Json:
        with self._watched():
            state = self._read()
            if state["state"] != MENU:
                self._command("menu", {})
                state = self._settle("after `menu`", lambda state: state["state"] == MENU)
            released = {"deck": deck, "stake": stake, "seed": seed}
            dev = released | {field: dev_spelling(field, released[field]) for field in ("deck", "stake")}
            first, second = (dev, released) if is_dev(state) else (released, dev)
            self._command("start", first | extras, second | extras)
            state = self._settle("after `start`", lambda state: state["state"] == BLIND_SELECT, linger=True)
            for field, wanted in released.items():
                if str(state[field]).upper() != wanted.upper():
                    raise GameFault(f"The game started with the {field} {state[field]!r}, not {wanted!r}.")
            return self._give(state)

    def state(self) -> Json:
        with self._watched():
            return self._give(self._settle("when its state was read"))

    def act(self, act: Act) -> Json:
        with self._watched():
            given = self._given or self.state()
            if act.tool == "cash_out":
                self._await_tally(given)
            before = self._read()
            drifted = essence(before) != essence(given)
            if drifted:
                self._distrust()
                before = self._settle("between moves", linger=True)
            if before["state"] == MENU:
                raise GameFault("The game is at its main menu, with no run to make a move in.")
            try:
                return self._give(self._move(before, act))
            except ModelFault as refusal:
                if drifted:
                    raise GameFault(f"The game changed between moves, and then refused one: {refusal}") from None
                raise

    def _move(self, before: Json, act: Act) -> Json:
        method, params = game_call(act)
        foreseen = may_hang(before, act, pack_from_shop=self._pack_from_shop)
        reply, silent, when = None, False, f"after `{method}`"
        try:
            timeout = self._pace.known_hang if foreseen else self._pace.reply
            reply = _state_in(self._connection.call(method, params, timeout))
        except ReplyLost as cause:
            silent, when = True, f"{when}, to which {cause}"
            self._distrust()
        except RpcError as error:
            self._judge_error(before, act, error)
            when = f"{when}, which an earlier error answered"

        def landed(state: Json) -> bool:
            if state["state"] == MENU:
                raise GameFault(f"The game went back to its main menu {when}.")
            return has_landed(before, act, state)

        after = self._settle(when, landed, linger=reply is None or has_after_effects(act), reply=reply)
        if silent and (not foreseen or leaves_a_call_waiting(act, after)):
            self.needs_restart = True
        return after

    def _judge_error(self, before: Json, act: Act, error: RpcError) -> None:
        """Raise the fault that an error stands for, or return if it was some other call's."""
        method, text = game_call(act)[0], (error.name, error.message)
        first_earned_by = self._refused.get(text)
        if text in self._repeating and first_earned_by != act:
            return
        if error.name not in REFUSALS:
            raise failure(method, error)
        if essence(self._settle(f"after refusing `{method}`", linger=True)) == essence(before):
            if text in self._repeating and first_earned_by not in (act, None):
                return
            self._refused.setdefault(text, act)
            raise ModelFault(error.name, error.message)
        self._distrust()
        self.needs_restart = True

    def _command(self, method: str, params: Json, respelled: Json | None = None) -> None:
        """Send `menu` or `start`. The caller reads the state to learn whether it worked."""
        try:
            self._connection.call(method, params, self._pace.reply)
        except ReplyLost:
            self._distrust()
            self.needs_restart = True
        except RpcError as error:
            if (error.name, error.message) in self._repeating:
                return
            if error.name != "BAD_REQUEST" or respelled is None:
                raise failure(method, error) from None
            try:
                self._command(method, respelled)
            except GameFault:
                raise failure(method, error) from None

    def _await_tally(self, state: Json) -> None:
        """Wait out a round's tally, whose end no field shows. Too early a `cash_out` collects the previous payout."""
        if self._round_ended is not None:
            pace = self._pace
            left = self._round_ended + (pace.tally_won if state["won"] else pace.tally) - pace.clock()
            if left > 0:
                pace.sleep(left)

    def _settle(
        self,
        when: str,
        wanted: Callable[[Json], bool] = lambda state: True,
        *,
        linger: bool = False,
        reply: Json | None = None,
    ) -> Json:
        """Read until a state that is at rest and `wanted` has stayed the same for long enough."""
        clock = self._pace.clock
        last, since = essence(reply) if reply else None, clock()
        deadline = since + self._pace.settle
        while True:
            state = self._read()
            seen, ready = essence(state), at_rest(state) and wanted(state)
            if not ready or last not in (None, seen):
                self._distrust()
            quiet = self._pace.after_effects if linger else self._pace.quiet
            if seen != last:
                last, since = seen, clock()
            elif ready and clock() - since >= quiet:
                return state
            if clock() > deadline + quiet:
                problem = "showed no sign of it" if at_rest(state) and not ready else "did not come to rest"
                raise GameFault(f"The game {problem} {when}. It is in {state['state']}.")
            if quiet or not ready:
                self._pace.sleep(self._pace.poll)

    def _read(self) -> Json:
        return _state_in(self._ask("gamestate", lambda result: "status" not in result))

    def _health(self) -> Json:
        return self._ask("health", lambda result: "state" not in result)

    def _ask(self, method: str, is_its_own: Callable[[Json], bool]) -> Json:
        """Repeat a call until its own reply comes. Only calls that change nothing may be sent again."""
        deadline = self._pace.clock() + self._pace.settle
        while True:
            try:
                if is_its_own(result := self._connection.call(method, {}, self._pace.read)):
                    return result
                problem = "it answers some other call"
            except ReplyLost as cause:
                problem = str(cause)
            except RpcError as error:
                problem = f"{error.name}: {error.message}"
                self._repeating.add((error.name, error.message))
                self.needs_restart = True
            self._distrust()
            if self._pace.clock() >= deadline:
                raise GameFault(f"The game has stopped answering `{method}`: {problem}.")
            self._pace.sleep(self._pace.poll)

    def _distrust(self) -> None:
        """Give a practice table the real game's pauses, since it has not answered at once and for good."""
        self._pace = self._full_pace

    def _give(self, state: Json) -> Json:
        phase = state["state"]
        if phase != PACK:
            self._pack_from_shop = phase == SHOP
        if phase != ROUND_EVAL:
            self._round_ended = None
        elif self._round_ended is None:
            self._round_ended = self._pace.clock()
        self._given = state
        return state

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except ModelFault:
            raise
        except BaseException:  # Ctrl-C too can leave a call waiting in the game
            self.needs_restart = True
            raise


def _state_in(result: Json) -> Json:
    validate(result)
    return normalise(result) if result["state"] in RESTING else result
