"""Runner and board hide the same keys, and neither takes a model's id for one."""

import random
import string
import uuid

import pytest

from runner.privacy import Scrubber
from runner.settings.secrets import Secrets
from server.runs.redaction import redact

MODELS = """
    grok-4-fast-reasoning grok-4-fast-non-reasoning grok-4-1-fast-reasoning grok-code-fast-1 grok-2-vision-1212
    llama-v3p1-70b-instruct llama4-maverick-instruct-basic llama-3-sonar-large-32k-online Meta-Llama-3-8B-Instruct
    Qwen3-30B-A3B-Instruct Qwen3-235B-A22B-Thinking-2507-FP8 qwen2p5-coder-32b-instruct QwQ-32B-Preview-AWQ
    DeepSeek-R1-Distill-Qwen-32B deepseek-v3p1-terminus mixtral-8x22b-instruct-hf Mistral-7B-Instruct-v0_3
    SmolLM2-135M-Instruct-GGUF-Q4_K_M gemma-3n-E4B-it-litert Phi-3-mini-128k-instruct gpt-oss-120b-MXFP4
    Kimi-K2-Instruct-0905 kimi-k2p5-thinking glm-4p5-air-base1 MiniMax-M2-REAP-172B EXAONE-4-32B-GPTQ
    c4ai-command-r-plus-08-2024 claude-3-5-sonnet-20241022 OpenHermes-2-Mistral-7B WizardLM-2-8x22B-bnb-4bit
    TinyLlama-1B-Chat-v1 InternVL3-78B-Instruct NVIDIA-Nemotron-Nano-9B-v2 OLMo-2-0325-32B-Instruct
    HuggingFaceH4_zephyr-7b-beta NousResearch-Hermes-4-405B CodeLlama-34b-Instruct-hf starcoder2-15b-w4a16
    Seed-OSS-36B-Instruct ERNIE-4-21B-A3B-PT LFM2-8B-A1B-GGUF-F16 granite-4-h-small-FP8 Yi-34B-Chat-200K
    h2o-danube3-4b-chat OLMoE-1B-7B-0924-Instruct MiMo-V2-Flash-Base MiniCPM4-8B-Eagle3 firefunction-v2-rc1
    Phi-tiny-MoE-instruct2 internlm2_5-20b-chat AI21-Jamba-Large-1 RWKV7-Goose-World3 recurrentgemma-9b-it
""".split()  # noqa: SIM905
ALPHANUMERIC = string.ascii_letters + string.digits
KEYS = [
    ("xai-", ALPHANUMERIC, 80),
    ("hf_", string.ascii_letters, 34),
    ("fw_", ALPHANUMERIC, 22),
    ("gsk_", ALPHANUMERIC, 52),
    ("pplx-", "0123456789abcdef", 48),
    ("csk-", string.ascii_lowercase + string.digits, 48),
    ("r8_", ALPHANUMERIC, 37),
    ("nvapi-", ALPHANUMERIC + "-_", 64),
    ("tgp_v1_", ALPHANUMERIC + "-_", 43),
    ("sk-proj-", ALPHANUMERIC + "-_", 48),
    ("xai-grok-4-", ALPHANUMERIC, 16),
]


@pytest.fixture(params=["runner", "board"])
def hide(request):
    return redact if request.param == "board" else Scrubber(Secrets(), set()).text


def test_a_models_id_is_no_secret(hide):
    ids = [prefix + model for prefix in ("xai-", "hf-", "hf_", "fw-", "pplx-", "org/r8-") for model in MODELS]
    assert [name for name in ids if hide(name) != name] == []


def test_a_providers_key_is_hidden(hide):
    chance = random.Random(1)
    keys = [start + "".join(chance.choices(letters, k=size)) for start, letters, size in KEYS for _ in range(100)]
    keys += [f"fw-{uuid.UUID(int=chance.getrandbits(128))}" for _ in range(100)]
    keys += ["sk-my-own-gateway-key-1", "pk-team-alpha-2024-prod", "xai-grok-****Ab12", "hf_a1B2-c3D4-e5F6-g7H8"]
    assert [key for key in keys if hide(f"bad key {key}.") != "bad key [hidden]."] == []


def test_a_key_that_reads_like_a_models_id_is_hidden_once_it_is_set_or_sent():
    key = "hf-our-team-token-2024"
    assert Scrubber(Secrets(keys={key}), set()).text(f"bad key {key}") == "bad key [hidden]"
    assert redact(f"Bearer {key} api_key={key}") == "Bearer [hidden] api_key=[hidden]"
