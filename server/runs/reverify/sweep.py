"""Judging stored transcripts again. Each batch commits with its place, so a killed pass goes on from there."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack, closing

import msgspec

from server.db.pool import Database
from server.hosted import store as hosted
from server.process_pool import ProcessPool
from server.runs import intake, log, transcripts
from server.runs.quarantine import Reason
from server.runs.reverify import store
from server.runs.reverify.store import Holder, Pass, Values
from server.runs.reviews import store as reviews
from server.runs.store import FINGERPRINT_COLUMNS, duplicate_groups_of_run, recompute_duplicates
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import MalformedTranscript
from shared_scoring.verdict import Refusal
from shared_scoring.version import VERIFIER_VERSION

BATCH = 32

_PROGRESS_SECONDS = 2
_LOGGED = ("score", "outcome", "evidence", "held_back")
_UNTOLD = ("verifier_version", "set_aside", "same_game_as", *FINGERPRINT_COLUMNS)
_DECIDING_COLLISIONS = ("run_hash", "set_aside")
_DECIDING_REPEATS = {*_DECIDING_COLLISIONS, *FINGERPRINT_COLUMNS, "outcome", "evidence", "held_back"}
_KINDS = ("unchanged", "changed", "set aside", "still set aside", "brought back")

Say = Callable[..., None]


def _judge_again(compressed: bytes, dealt: bool = False) -> Values:
    """Return the run's new columns, and what is `public` of a refusal. A fault of the verifier stops no pass."""
    try:
        body = transcripts.decompress(compressed)
        judged = intake.judge_dealt(body) if dealt else intake.judge(body, ())
    except MalformedTranscript as error:
        return _refused("malformed", str(error))
    except Exception as error:
        return {"failure": f"{type(error).__name__}: {error}"}
    if isinstance(judged, Refusal):
        return _refused(judged.code, judged.message)
    return store.values_of(judged.run, judged.fingerprint)


def _refused(code: str, message: str) -> Values:
    why = Reason.of(code, None, message)
    public = f"refused, {why.code}"  # The message may quote the transcript.
    values = {"verifier_version": VERIFIER_VERSION, "set_aside": f"{public}: {why.message}", "same_game_as": None}
    return values | {"public": public}


async def reverify(database: Database, say: Say, *, everything: bool, dry_run: bool, jobs: int, reason: str) -> int:
    """Judge stored runs again, and return how many could not be judged.

    `say` gets the report by lines, and progress with `err`.
    """
    async with AsyncExitStack() as stack:
        if not dry_run:
            await stack.enter_async_context(store.alone(database))
        place = await _starting_place(database, say, everything, dry_run)
        total, newer = await store.count(database, place)
        if newer:
            say(f"Leaving {counted(newer, 'run')} that a newer verifier has judged.")
        if not total and not place.after:
            hint = "" if everything else " Give --all to judge every run again."
            say(f"Nothing to do: no run is {'here to judge' if everything else 'from an older verifier'}.{hint}")
            return 0
        pool = stack.enter_context(closing(ProcessPool(jobs if jobs > 1 else 0)))
        sweep = _Sweep(database, say, pool, jobs, dry_run, reason)
        await sweep.run(place, total)
    tally = ", ".join(f"{sweep.tally[kind]:,} {kind}" for kind in _KINDS)
    say(f"Judged {counted(sweep.done, 'run')} with verifier {VERIFIER_VERSION}: {tally}.")
    if dry_run:
        say("This was a dry run: nothing was written.")
    return sweep.tally["failed"]


async def _starting_place(database: Database, say: Say, everything: bool, dry_run: bool) -> Pass:
    earlier = None if dry_run else await store.unfinished(database)
    if earlier and earlier.version == VERIFIER_VERSION and earlier.everything >= everything:
        say(f"Resuming an interrupted pass{' through every run' if earlier.everything else ''}.")
        return earlier
    return Pass(0, VERIFIER_VERSION, everything)


class _Sweep:
    """One pass through the runs, which judges a batch at a time and writes or, in a dry run, pretends to."""

    def __init__(self, database: Database, say: Say, pool: ProcessPool, jobs: int, dry_run: bool, reason: str) -> None:
        self.done = 0
        self.tally = Counter[str]()
        self._database = database
        self._say = say
        self._pool = pool
        self._turns = asyncio.Semaphore(2 * jobs)
        self._batch = max(BATCH, 4 * jobs)
        self._dry_run = dry_run
        self._reason = reason
        self._lines: list[str] = []
        # What a dry run would have written, so that it finds the same collisions.
        self._pretended: dict[int, Values] = {}
        self._claims: dict[tuple[str, int], int] = {}
        self._stale_groups: set[str] = set()  # the duplicate groups that this batch may have changed

    async def run(self, place: Pass, total: int) -> None:
        self._say(f"0 of {total:,} judged", err=True)
        told = time.monotonic()
        while numbers := await store.following(self._database, place, self._batch):
            verdicts = await asyncio.gather(*map(self._judge, numbers))
            place = place._replace(after=numbers[-1])
            async with self._database.transaction() if self._dry_run else log.acting(self._database) as transaction:
                for number, verdict in zip(numbers, verdicts, strict=True):
                    await self._apply(transaction, number, verdict)
                if not self._dry_run:
                    await recompute_duplicates(transaction, self._stale_groups)
                    await reviews.start_over(transaction, numbers)
                    await store.remember(transaction, place)
            self._stale_groups.clear()
            for line in self._lines:
                self._say(line)
            self._lines.clear()
            self.done += len(numbers)
            if time.monotonic() - told > _PROGRESS_SECONDS:
                self._say(f"{self.done:,} of {max(total, self.done):,} judged", err=True)
                told = time.monotonic()
        if not self._dry_run:
            await store.remember(self._database, None)

    async def _judge(self, number: int) -> Values:
        async with self._turns:
            compressed = await transcripts.compressed(self._database, number)
            if not compressed:
                return {"failure": "it has no transcript"}
            return await self._pool.run(_judge_again, compressed, await hosted.was_dealt(self._database, number))

    async def _apply(self, database: Database, number: int, new: Values) -> None:
        if (old := await self._stored(database, number)) is None:
            return  # purged meanwhile
        if "failure" in new:
            self.tally["failed"] += 1
            self._lines.append(f"{old['id']}  left as it was, since judging it failed: {new['failure']}")
            return
        if "handle" in new and old["handle"] is None:
            new = new | {"handle": None}  # It was another key's when the run arrived.
        if "run_hash" in new and new["run_hash"] != old["run_hash"]:
            new = new | await self._claim(database, number, old, new["run_hash"])
        await self._change(database, number, old, new)

    async def _claim(self, database: Database, number: int, old: Values, run_hash: str) -> Values:
        """Resolve a collision over a run's new hash. Of a submitter's two runs with one hash, the earlier stays."""
        run_id, holder = old["id"], await self._holder(database, run_hash, old["submitter_id"])
        if holder is None:
            return {}
        if holder.number < number and not holder.set_aside:
            return _duplicate(run_id, holder.id)
        if holder.set_aside:
            await self._write(database, holder.number, {"run_hash": _no_hash(holder.id)})
        elif theirs := await self._stored(database, holder.number):
            await self._change(database, holder.number, theirs, _duplicate(holder.id, run_id))
        return {}

    async def _change(self, database: Database, number: int, old: Values, new: Values) -> None:
        changes = {column: value for column, value in new.items() if column in old and value != old[column]}
        await self._write(database, number, changes)
        if not self._dry_run and changes.keys() & _DECIDING_REPEATS:
            self._stale_groups.update(await duplicate_groups_of_run(database, old["id"]))
        was_aside, is_aside = bool(old["set_aside"]), bool(new["set_aside"])
        if is_aside:
            kind, detail = "still set aside" if was_aside else "set aside", new["set_aside"]
            public = "" if was_aside else new.get("public", detail)
        else:  # A new hash or rewording is no news to the public.
            detail, public = _describe(old, changes), _describe(old, changes, _LOGGED)
            kind = "brought back" if was_aside else "changed" if detail else "unchanged"
        self.tally[kind] += 1
        if detail or was_aside:
            self._lines.append(f"{old['id']}  {kind}{': ' if detail else ''}{detail}")
        if not self._dry_run and (public or was_aside != is_aside):
            await log.add(database, "reverify", old["id"], self._reason, f"{kind}: {public}" if public else kind)

    async def _stored(self, database: Database, number: int) -> Values | None:
        values = await store.stored(database, number)
        return values and values | self._pretended.get(number, {})

    async def _holder(self, database: Database, run_hash: str, submitter_id: int) -> Holder | None:
        real = await store.holder(database, run_hash, submitter_id)
        number = self._claims.get((run_hash, submitter_id), real.number if real else None)
        if number is None or not (values := await self._stored(database, number)) or values["run_hash"] != run_hash:
            return None
        return Holder(number, values["id"], values["set_aside"])

    async def _write(self, database: Database, number: int, changes: Values) -> None:
        if not self._dry_run:
            if changes:
                await store.write(database, number, changes)
        elif pretended := {column: value for column, value in changes.items() if column in _DECIDING_COLLISIONS}:
            self._pretended.setdefault(number, {}).update(pretended)
            if "run_hash" in changes and (values := await store.stored(database, number)):
                self._claims[changes["run_hash"], values["submitter_id"]] = number


def _no_hash(run_id: str) -> str:
    """Return a stand-in for a run that has lost its hash, since hashes are unique."""
    return f"none:{run_id}"


def _duplicate(run_id: str, earlier: str) -> Values:
    return {"run_hash": _no_hash(run_id), "same_game_as": earlier, "set_aside": f"the same game as run {earlier}"}


def _describe(old: Values, changes: Values, only: tuple[str, ...] | None = None) -> str:
    words = []
    for column, value in changes.items():
        if column in _UNTOLD or (only and column not in only):
            continue
        before, after = (_codes(old[column]), _codes(value)) if column == "flags" else (old[column], value)
        named = column.replace("_", " ")
        opaque = column in ("run_hash", "difference", "rules", "handle") or before == after
        words.append(f"new {named}" if opaque else f"{named} {before} -> {after}")
    return ", ".join(words)


def _codes(flags: str) -> str:
    return "+".join(flag["code"] for flag in msgspec.json.decode(flags)) or "none"
