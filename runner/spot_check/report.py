"""Tells the user of a spot check: what it will ask and cost, and what it found."""

from collections.abc import Iterator

from runner.spot_check.allowance import Allowance, Estimate
from runner.spot_check.check import ANSWERS, Check
from runner.terminal.tables import track_title
from runner.terminal.verdict_lines import dollars
from shared_scoring.spot_check import CheckResult
from shared_scoring.spot_check.result import CAUSES, FEWEST_POSITIONS, Cause
from shared_scoring.text.formatting import counted, model_label

_ADVICE: dict[Cause, str] = {
    "prompt": "If you have its templates, name them with --prompt-dir.",
    "extra_body": "If you know it, set it as MODEL_EXTRA_BODY, or extraBody in a preset.",
    "other_snapshot": "If the provider still serves the entry's, check with that.",
}


def plan_lines(check: Check, expected: Estimate, allowance: Allowance) -> Iterator[str]:
    """Say what is checked, with which model and setup, and at what cost."""
    entry, row, spec = check.entry, check.entry.detail.entry, check.setup.spec
    name = model_label(row.model_id, row.effort)
    yield f"Entry {entry.id} at {entry.address}: {name}, by {row.handle or row.submitter}"
    yield f"{counted(len(check.journal.drawn.games), 'game')}: {track_title(entry.detail.track)}"
    yield f"The entry's setup: {row.setup}, effort {spec.reasoning_effort or 'not set'}"
    if refused := sorted({name for question in check.questions for name in question.refused}):
        yield f"Its provider refused {' and '.join(refused)}, which the check leaves out where play did."
    yield f"Your model: {spec.model_id} at {check.setup.model.base_url_host}"
    if not entry.is_played_by(spec.model_id):
        yield "That is not the entry's model, so this check cannot be published."
    yield f"{counted(len(check.questions), 'position')} drawn, and {len(check.left_out)} more left out as not exact"
    if not check.covers_entry:
        yield "The entry has gained games since this check began, so a pass will not confirm it. --fresh begins anew."
    answered = len(check.journal.decisions())
    if not expected.requests:
        yield ("This check has all its answers. --fresh begins another." if answered else "Nothing is asked.")
        return
    if len(check.questions) < FEWEST_POSITIONS:
        yield f"With fewer than {FEWEST_POSITIONS} positions, the result will be inconclusive."
    if answered:
        yield f"{answered} of {ANSWERS * len(check.questions)} answers are already in the journal."
    cost = "unknown (set the model's prices)" if expected.cost_usd is None else dollars(expected.cost_usd)
    yield (
        f"Estimated cost: {cost}, for {counted(expected.requests, 'answer')} of at most {spec.max_tokens:,} tokens: "
        f"about {expected.tokens_in:,} tokens in and {expected.tokens_out:,} out. {allowance}"
    )


def result_line(result: CheckResult, *, is_hosted: bool) -> str:
    """Say what the result is, and what it does and does not show."""
    if result.cause:
        return f"inconclusive: {CAUSES[result.cause]}. {_ADVICE.get(result.cause, '')}".strip()
    if result.result == "failed":
        return "failed: the entry does not match this model. Another host's copy of a model can differ too."
    limit = "It cannot rule out a few replaced ones." if is_hosted else "On fixed seeds a pass is only a mark."
    return f"passed: the entry's moves match this model's. {limit}"
