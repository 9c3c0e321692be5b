"""The practice table with balatrobot's faults put back, served over HTTP.

A wrapper is a function of (method, params), like `Table.call`. Time is a `Clock` that moves only when the client
sleeps, so a test that waits for minutes takes none.
"""

import threading
from contextlib import contextmanager
from dataclasses import replace

from runner.games.opening import open_game
from runner.games.pace import Pace
from runner.games.spec import GameSpec
from runner.rpc import RpcError
from runner.table import Table, serving

READS = ("health", "gamestate")


class Clock:
    def __init__(self):
        self.now = 0.0

    def sleep(self, seconds):
        self.now += seconds

    def pace(self, **changes):
        """The default waits on this clock, with fewer readings. Socket time-outs are real, so one is cut short."""
        return replace(Pace(known_hang=0.03, poll=0.5, clock=lambda: self.now, sleep=self.sleep), **changes)


class Faulty:
    """Faultless until a fault is armed. Each `once` fault strikes the next call of its method."""

    def __init__(self, *, practice=False):
        self.table, self.clock = Table(), Clock()
        self.practice = practice  # whether `health` admits to it
        self.received = []  # every call but the reads
        self.outwaited = False  # the client sat through a hang for seconds
        self._faults = {}
        self._mirages = []  # (until, state), shown in place of the table's
        self._repeats = []  # errors that answer the next calls
        self._lock = threading.RLock()
        self._over = threading.Event()

    def __call__(self, method, params):
        with self._lock:
            if method not in READS:
                self.received.append((method, params))
            result = self._faults.pop(method, self.answer)(method, params)
            if self._repeats:
                raise self._repeats.pop()
        if result is None:
            self.outwaited |= not self._over.wait(5)
            return {}
        return result

    def answer(self, method, params):
        """None is no answer at all."""
        if method == "health" and not self.practice:
            return {"status": "ok"}
        if method == "gamestate":
            shown = next((state for until, state in self._mirages if self.clock.now < until), None)
            return shown or self.truth()
        return self.table.call(method, params)

    def truth(self):
        return self.table.call("gamestate")

    def count(self, method):
        return sum(name == method for name, _ in self.received)

    def once(self, method, fault):
        self._faults[method] = fault

    def show(self, state, seconds):
        self._mirages.append((self.clock.now + seconds, state))

    def hang(self, method, *, acts=True, lag=0):
        """Never answers. For `lag` seconds the state is still the old one."""

        def fault(method, params):
            self.show(self.truth(), lag)
            if acts:
                self.answer(method, params)

        self.once(method, fault)

    def answer_early(self, method, halfway, seconds):
        """Answers with `halfway(before, after)`, which stays the state for a while."""

        def fault(method, params):
            before = self.truth()
            state = halfway(before, self.answer(method, params))
            self.show(state, seconds)
            return state

        self.once(method, fault)

    def fail(self, method, name, message, *, acts=False, lag=0):
        def fault(method, params):
            self.show(self.truth(), lag)
            if acts:
                self.answer(method, params)
            raise RpcError.named(name, message)

        self.once(method, fault)

    def repeat_error(self, method, name, message, times):
        """Refuses the call, and then answers the next calls with the same error, though it carries them out."""

        def fault(method, params):
            self._repeats = [RpcError.named(name, message)] * (times + 1)

        self.once(method, fault)

    @contextmanager
    def served(self):
        with serving(self) as port:
            try:
                yield port
            finally:
                self._over.set()

    @contextmanager
    def linked(self, **pace):
        with self.served() as port, open_game(GameSpec(mode="attach", port=port), self.clock.pace(**pace)) as link:
            yield link


class Disguised(Faulty):
    """Only hides the practice mark, so that its games count as real."""

    def __init__(self):
        super().__init__(practice=False)


class StalePayer(Faulty):
    """Pays the previous round's total unless `tally` seconds pass between a round's end and `cash_out`."""

    def __init__(self, tally=2.0, **options):
        super().__init__(**options)
        self.tally, self.stale_payouts = tally, 0
        self._ended, self._last_due = 0.0, None

    def answer(self, method, params):
        if method != "cash_out":
            if method == "play":
                self._ended = self.clock.now
            return super().answer(method, params)
        held = self.truth()["money"]
        state = super().answer(method, params)
        stale, self._last_due = self._last_due, state["money"] - held
        if stale is None or self.clock.now - self._ended >= self.tally:
            return state
        self.stale_payouts += 1
        return self.table.call("set", {"money": held + stale})


class DevBranch(Faulty):
    """Spells things as balatrobot's `dev` branch does."""

    def __init__(self, *, says_paused=True):
        super().__init__()
        self.says_paused = says_paused

    def answer(self, method, params):
        if method == "start":
            if not (params["deck"].startswith("b_") and params["stake"].startswith("stake_")):
                raise RpcError.named("BAD_REQUEST", "Invalid deck")
            params = params | {"deck": params["deck"][2:].upper(), "stake": params["stake"][6:].upper()}
        result = super().answer(method, params)
        return result if method == "health" else self._respelled(result)

    def _respelled(self, state):
        if "deck" in state:
            state |= {"deck": f"b_{state['deck'].lower()}", "stake": f"stake_{state['stake'].lower()}"}
        state["used_vouchers"] = dict.fromkeys(state["used_vouchers"], "A description") or []
        for blind in state["blinds"].values():
            tag = {"key": "tag_some", "name": blind.pop("tag_name"), "effect": blind.pop("tag_effect")}
            if tag["name"]:
                blind["tag"] = tag
        for area in state.values():
            for card in area["cards"] if isinstance(area, dict) and "cards" in area else ():
                marks = card["modifier"]
                for field, prefix in (("edition", "e_"), ("enhancement", "m_"), ("seal", "")):
                    if field in marks:
                        marks[field] = prefix + marks[field].lower() if prefix else marks[field].title()
        return state | {"paused": False} if self.says_paused else state
