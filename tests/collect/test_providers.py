"""What the built-in providers declare, and how a system's keys reach them."""

import subprocess
import sys

import pytest

import samecase
from samecase.collect.keys import settings_json
from samecase.records.provider_registry import built_in_kinds
from samecase.study.loading import load_study
from tests.support import write_study

URL = "http://127.0.0.1:1/v1"
HTTP = {"url": URL, "json": {"text": "{{ case }}"}}


def steps_of(tmp_path, system):
    return load_study(write_study(tmp_path, system)).settings[0].steps


def test_each_has_a_summary():
    assert all(kind.summary.endswith(".") for kind in built_in_kinds())


def test_loading_imports_only_the_providers_named_and_no_client(tmp_path):
    steps = [{"name": "a", "http": HTTP}, {"name": "b", "model": "local/m", "prompt": "{{ case }}"}]
    study = write_study(tmp_path, {"model": "openai/m", "base_url": URL, "steps": steps})
    code = (
        "import sys; from samecase.study.loading import load_study; "
        f"load_study({str(study)!r}); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    modules = set(done.stdout.split())
    assert "samecase.providers.hosted.openai" in modules
    assert not modules & {"aiohttp", "torch", "samecase.providers.hosted.gemini"}


def test_the_description_of_a_step_keeps_its_bytes(tmp_path):
    """The expected text is what the first release wrote. Frozen plans hold its hash."""
    system = {
        "simulate": {"noise_sd": 0},
        "read": "sample",
        "parameters": {"z": None, "a": "é"},
        "temperature": 0,
        "api_key_env": "KEY",
        "base_url": f"{URL}/",
        "command": None,
        "timeout": 5,
        "model": "openai/m",
        "prompt": "{{ case }}",
    }
    (step,) = steps_of(tmp_path, system)
    assert settings_json(step.target) == (
        '{"model":"openai/m","base_url":"http://127.0.0.1:1/v1","temperature":0.0,'
        '"parameters":{"z":null,"a":"é"},"read":"sample","simulate":{"noise_sd":0.0},'
        '"prompt":"{{ case }}","answer":{"score":{"number":[1.0,10.0]}}}'
    )


def test_a_step_inherits_options_only_with_the_model(tmp_path):
    steps = [
        {"name": "same", "prompt": "{{ case }}"},
        {"name": "own", "prompt": "{{ case }}", "model": "openai/other"},
    ]
    system = {"model": "openai/m", "base_url": URL, "max_tokens": 5, "steps": steps}
    same, own, _ = (step.target for step in steps_of(tmp_path, system))
    assert (same.model, same.option("base_url"), same.max_tokens) == ("openai/m", URL, None)
    assert own.option("base_url") is None


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"model": "local/m", "base_url": "ftp://x"}, "system.base_url: write an address"),
        ({"model": "openai/m", "http": HTTP}, "give exactly one of model, "),
        ({"model": "http/m"}, "as provider/model"),
        ({"model": "azure/m"}, "add base_url"),
        ({"model": "anthropic/m", "read": "probabilities"}, "anthropic gives no probabilities"),
        ({"model": "local/m", "reasoning_effort": "low"}, "local has no reasoning effort"),
        ({"model": "openai/m", "prefill": "Rating: "}, "a prefill needs a local model"),
        ({"function": "rate"}, "function: write it as file.py:name"),
        ({"http": HTTP | {"fields": {"scor": "a"}}}, 'Did you mean "score"'),
        ({"model": "openai/m", "base_ur": URL}, 'unknown key "base_ur". Did you mean "base_url"'),
        ({"http": HTTP | {"feilds": {}}}, 'unknown key "feilds". Did you mean "fields"'),
        ({"model": "openai/m", "base_ur": URL, "timeout": 0}, 'unknown key "base_ur".*\n.*timeout'),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_gets_its_line(tmp_path, system, message):
    with pytest.raises(samecase.InputError, match=rf"study.yaml:\d+: .*{message}"):
        steps_of(tmp_path, system)
