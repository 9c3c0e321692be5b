"""Put the runner's requests to the real Ollama, LiteLLM proxy and llama-server on loopback, and check each outcome.

python benchmarks/real_servers.py MODEL.gguf [--ollama PROGRAM [--litellm PROGRAM]] [--llama-server PROGRAM] [--record]

The model is SmolLM2-135M-Instruct. Each server gets an empty home folder and one thread, and downloads nothing.
`--record` keeps the replies for the test suite. The cases are in tests/real_servers.py.

So small a model copies its answers from examples in the chat template. This is what the servers did:

- Ollama 0.24 answered 200 with a legal move after cutting the prompt or sliding the context. Its Qwen 3 and Harmony
  parsers answered 500 to a botched call. Its template parser returned an empty answer, so the model is asked once more.
- LiteLLM 1.108, in front of Ollama, retried that 500 twice unless told not to, dropped Ollama's fingerprint, and
  answered 400 to `store` and to a wrong key.
- llama-server, build 9222, refused an overlong prompt, dropped tools that the template lacks, and ignored
  `json_object`. Its grammar mended a botched call.
"""

import argparse
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.real_servers import ANSWERS, CASES, ILLEGAL, KEY, RECORDINGS, play

OFFLINE = {
    "OLLAMA_NO_CLOUD": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "LITELLM_TELEMETRY_DISABLED": "True",
    "HF_HUB_OFFLINE": "1",
}
HEADERS = ("content-type", "x-litellm-response-cost", "x-litellm-model-name", "x-litellm-model-api-base")

# To save time, a template shortens the prompt wherever its length is not what is tried.
EXAMPLES = "<|im_start|>user\nMove.<|im_end|>\n<|im_start|>assistant\nANSWER<|im_end|>\n" * 4
ASK = "<|im_start|>user\nMove.<|im_end|>\n<|im_start|>assistant\n"
GO_TOOLS = "{{ range .Tools }}{{ .Function.Name }} {{ end }}"
GO_CALLS = (
    "{{ if .ToolCalls }}<tool_call>\n{{ range .ToolCalls }}"
    '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n{{ end }}</tool_call>{{ end }}'
)
JINJA = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ (m.content or '')[:80] }}"
    "{% for c in m.tool_calls or [] %}"
    '<tool_call>\n{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}\n</tool_call>'
    "{% endfor %}<|im_end|>\n{% if loop.last and answer %}"
    "{% for t in tools or [] %}{{ t.function.name }} {% endfor %}"
    + EXAMPLES.replace("ANSWER", "{{ answer }}")
    + "<|im_start|>user\nMove.<|im_end|>\n{% endif %}"
    "{% if loop.first and not answer %}{% for t in tools or [] %}{{ t.function.name }} {% endfor %}{% endif %}"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
PLAIN_JINJA = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content[:80] }}<|im_end|>\n{% endfor %}"


@contextmanager
def serving(home, ready, *command, **variables):
    """Run a server until the block ends, and yield its address. PORT in an argument or variable is a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    url, log = f"http://127.0.0.1:{port}", home / f"{port}.log"
    variables = {name: value.replace("PORT", port) for name, value in variables.items()}
    env = {"PATH": os.environ["PATH"], "HOME": str(home)} | OFFLINE | variables
    command = [port if part == "PORT" else part for part in command]
    with log.open("w") as out, subprocess.Popen(command, env=env, cwd=home, stdout=out, stderr=out) as server:
        try:
            deadline = time.monotonic() + 300
            while not answers(url + ready):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


def run_cases(server, url, options):
    """Play a server's cases, print each outcome, and return how many were wrong."""
    recorded, wrong, send = {}, 0, httpx.Client.send

    def recording(client, request, **more):
        response = send(client, request, **more)
        body = response.read().decode().replace(str(options.model.parent), "models")
        with suppress(ValueError):
            body = json.loads(body)
        headers = {name: response.headers[name] for name in HEADERS if name in response.headers}
        reply = {"status": response.status_code, "headers": headers, "body": body}
        exchanges.append({"request": f"{request.method} {request.url.path}"} | reply)
        return response

    for name, (settings, right) in CASES[server].items():
        exchanges = recorded[name] = []
        with patch.object(httpx.Client, "send", recording):
            outcome, detail = play(f"{url}/v1", settings)
        wrong += outcome != right
        print(f"{server}, {name}: {outcome}", flush=True)
        if outcome != right:
            print(f"  WRONG, expected {right}: {detail!r}\n  {json.dumps(exchanges)[-1200:]}", flush=True)
    if options.record:
        RECORDINGS.mkdir(exist_ok=True)
        lines = (json.dumps({"case": name} | each) for name, exchanges in recorded.items() for each in exchanges)
        (RECORDINGS / f"{server}.jsonl").write_text("\n".join(lines) + "\n")
    return wrong


def create_models(program, url, home, weights):
    """Give Ollama the same weights under each template and context that a case names."""
    parameters = ("num_thread 1", "repeat_penalty 1", "stop <|im_end|>")
    (home / "Modelfile").write_text(f"FROM {weights}\n" + "".join(f"PARAMETER {each}\n" for each in parameters))
    env = {"HOME": str(home), "OLLAMA_HOST": url} | OFFLINE
    subprocess.run([program, "create", "base"], cwd=home, env=env, check=True, capture_output=True)

    # Models with equal weights and options share a process, which /api/ps lists only under the first one's name.
    contexts = itertools.count(4096, 32)

    def create(name, answer, context=None, *, whole=False, **more):
        context = context or next(contexts)
        tools, calls = ("", "") if answer == "json" else (GO_TOOLS, GO_CALLS)
        content = "{{ .Content }}" if whole else '{{ if ne .Role "system" }}{{ .Content }}{{ end }}'
        turns = "{{ range .Messages }}<|im_start|>{{ .Role }}\n" + content + calls + "<|im_end|>\n{{ end }}"
        template = turns + tools + EXAMPLES.replace("ANSWER", ANSWERS[answer]) + ASK
        model = {"model": name, "from": "base", "template": template, "parameters": {"num_ctx": context}} | more
        httpx.post(f"{url}/api/create", json=model | {"stream": False}, trust_env=False).raise_for_status()

    for name in ("call", "botched", "json"):
        create(name, name)
    create("qwen", "botched", parser="qwen3")
    create("harmony", "harmony", parser="harmony")
    create("small", "json", 512, whole=True)
    create("whole", "json", whole=True)
    _, first = play(f"{url}/v1", {"model_id": "whole", "mode": "json"})
    create("tight", "json", first.tokens_in + 4, whole=True)


def try_litellm(options, home, ollama):
    prices = {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}
    models = [
        {
            "model_name": name,
            "litellm_params": {"model": f"ollama_chat/{name}", "api_base": ollama} | prices,
            "model_info": {"supports_function_calling": True},
        }
        for name in ("call", "qwen", "harmony", "json", "small")
    ]
    settings = {"disable_hf_tokenizer_download": True}
    config = {"model_list": models, "litellm_settings": settings, "general_settings": {"master_key": KEY}}
    (home / "litellm.yaml").write_text(json.dumps(config).replace("e-06", ".0e-06"))  # YAML wants the point.
    command = (options.litellm, "--config", "litellm.yaml", "--host", "127.0.0.1", "--port", "PORT")
    log = home / f"{httpx.URL(ollama).port}.log"
    with serving(home, "/health/liveliness", *command, OLLAMA_API_BASE=ollama) as url:
        wrong = run_cases("litellm", url, options)
    # The proxy's own retries are seen only behind it.
    botched = len(re.findall(r'\| 500 \|.* "/api/chat"', log.read_text()))
    right = sum(outcome == ILLEGAL for _, outcome in CASES["litellm"].values())
    print(f"litellm: {botched} botched calls at Ollama for {right} illegal moves", flush=True)
    return wrong + (botched != right)


def try_ollama(options, home):
    variables = {"OLLAMA_HOST": "127.0.0.1:PORT", "OLLAMA_FLASH_ATTENTION": "0"}
    with serving(home, "/api/version", options.ollama, "serve", **variables) as url:
        create_models(options.ollama, url, home, options.model)
        return run_cases("ollama", url, options) + (try_litellm(options, home, url) if options.litellm else 0)


def try_llama_server(options, home):
    common = ("--offline", "--model", options.model, "--host", "127.0.0.1", "--port", "PORT", "--api-key", KEY)
    lean = ("--threads", "1", "--parallel", "1", "--flash-attn", "off")
    servers = {
        "llama-server": ("--ctx-size", "4096", "--jinja", "--chat-template", JINJA),
        "llama-server-small": ("--ctx-size", "512"),
        "llama-server-plain": ("--ctx-size", "4096", "--jinja", "--chat-template", PLAIN_JINJA),
    }
    wrong = 0
    for server, own in servers.items():
        with serving(home, "/health", options.llama_server, *common, *lean, *own, OMP_NUM_THREADS="1") as url:
            wrong += run_cases(server, url, options)
    return wrong


def existing(name):
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"{name} is not a file")
    return Path(name).absolute()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=existing, help="a GGUF file")
    for program in ("--ollama", "--litellm", "--llama-server"):
        parser.add_argument(program, type=existing, metavar="PROGRAM")
    parser.add_argument("--record", action="store_true", help="keep the replies for the test suite")
    options = parser.parse_args()
    if not options.ollama and (options.litellm or not options.llama_server):
        parser.error("give --ollama or --llama-server; --litellm needs --ollama behind it")
    with tempfile.TemporaryDirectory() as folder:
        trials = ((options.ollama, try_ollama), (options.llama_server, try_llama_server))
        wrong = sum(trial(options, Path(folder)) for program, trial in trials if program)
    sys.exit(f"Wrong outcomes: {wrong}" if wrong else 0)


if __name__ == "__main__":
    main()
