"""Renders a chat export, as `datasets` loads it, with the real chat templates that ship in TRL's wheel.

    pip download --no-deps trl
    python -m benchmarks.chat_templates chat.jsonl trl-*.whl

A template is right if each example's text ends with its tool's name and then its arguments, unescaped and with no
null. TRL needs PyTorch, so the wheel is only read.
"""

import os
import sys
from collections import defaultdict
from pathlib import PurePosixPath
from zipfile import ZipFile

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")

from datasets import load_dataset
from transformers.utils.chat_template_utils import render_jinja_template

TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}


def finding(template, example):
    """Return how a template shows an example's call."""
    *request, answer = example["messages"]
    call = answer["tool_calls"][0]["function"]
    try:
        [text], _ = render_jinja_template([example["messages"]], example["tools"], chat_template=template, **TOKENS)
    except Exception as error:
        return f"raises {type(error).__name__}: {str(error)[:60]}"
    _, _, shown = text.rpartition(request[-1]["content"].strip()[-40:])
    if call["name"] not in shown:
        return "drops tool calls"
    if '\\"' in shown or '"{}"' in shown:
        return "escapes the arguments"
    if "null" in shown or "None" in shown:
        return "shows a null"
    names = call["arguments"] if isinstance(call["arguments"], dict) else ()
    return "right" if all(name in shown for name in names) else "drops arguments"


def main(export, wheel):
    rows = load_dataset("json", data_files=export, split="train")
    examples = {row["messages"][-1]["tool_calls"][0]["function"]["name"]: row for row in rows if row["tools"]}
    templates = defaultdict(list)
    with ZipFile(wheel) as archive:
        for path in map(PurePosixPath, archive.namelist()):
            if path.suffix == ".jinja":
                template = archive.read(str(path)).decode()
                wrong = {finding(template, example) for example in examples.values()} - {"right"}
                templates[min(wrong, default="right")].append(path.stem)
    print(f"{len(examples)} examples, one for each tool")
    for result, names in sorted(templates.items()):
        print(f"\n{len(names)} {result}: {' '.join(names)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
