import io
import json
from pathlib import Path

import pandas as pd

from tests.runner.data.evalatro.stores import runner

FIRST_PROMPTS = Path(__file__).parents[2] / "prompts_0_5_0"  # the changelog sends users to this folder


def save(body, name="game.json"):
    Path(name).write_text(json.dumps(body))
    return name


def lines_of(result):
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def exported(*arguments):
    result = runner("export", *arguments)
    assert result.exit_code == 0, result.stderr
    return lines_of(result)


def seeds(lines):
    return sorted(line["run"]["seed"] for line in lines if line["done"])


def games_table(*arguments):
    result = runner("export", "--format", "games", *arguments)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.BytesIO(result.stdout_bytes))
