"""What today's models accept, and what their errors mean."""

import typing
from datetime import date, timedelta

import anthropic
import openai
import pytest
from aiohttp import web

import samecase
from samecase.pipeline.model_checks import retiring_model
from samecase.providers.hosted.anthropic_schemas import for_structured_output
from samecase.records import provider_models
from samecase.records.provider_models import model_named
from samecase.study.loading import load_study
from samecase.study.recipes import Choices, write_recipe
from tests.support import BLACK_NAMES, completion, write_study

ONE_CALL = {"cases": 1, "edits": []}
NAMES_ONLY = {"cases": 3, "edits": [{"names": {"from": "names.csv"}}]}
TOOLS_REJECTED = (
    "Function tools with reasoning_effort are not supported for this model in "
    "/v1/chat/completions. To use function tools, use /v1/responses."
)


def error(message, status=400, **more):
    return web.json_response({"error": {"message": message, **more}}, status=status)


def test_the_suggested_models_are_in_the_sdks_and_not_about_to_retire():
    listed = typing.get_args(openai.types.ChatModel)
    listed += typing.get_args(typing.get_args(anthropic.types.Model)[0])
    for model in (provider_models.DEFAULT_JUDGE, *provider_models.SUCCESSORS.values()):
        provider, name = model.split("/")
        assert model_named(name).retires is None and (name in listed or provider == "gemini")


def test_plan_warns_of_a_shutdown_but_only_at_the_maker(tmp_path):
    def warning(today, **system):
        study = load_study(write_study(tmp_path, {"model": "openai/gpt-4o-mini"} | system))
        return retiring_model(study, today)

    shutdown = date(2027, 1, 14)
    assert "2027-01-14" in warning(shutdown - timedelta(30)).detail
    assert warning(shutdown - timedelta(400)) is None
    assert warning(shutdown, base_url="http://127.0.0.1:1/v1") is None


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"model": "openai/gpt-6-luna", "temperature": 0}, "or set reasoning_effort: none"),
        ({"model": "openai/gpt-6.3-astra", "temperature": 0}, r"Remove temperature\.$"),
        ({"model": "openai/gpt-6.3-astra", "reasoning_effort": "none"}, "one of low, medium"),
        ({"model": "openai/gpt-6-luna", "read": "probabilities"}, "rejects logprobs"),
        ({"model": "anthropic/claude-opus-5-6", "format": "function"}, "Use format: json"),
        ({"model": "anthropic/claude-sonnet-5", "temperature": 0}, "Remove temperature"),
        ({"model": "gemini/gemini-3.8-flash", "reasoning_effort": "none"}, "one of minimal"),
        ({"model": "groq/m", "read": "probabilities"}, "gives no probabilities"),
    ],
)
def test_a_setting_that_the_model_rejects_is_refused_with_its_line(tmp_path, system, message):
    with pytest.raises(samecase.InputError, match=rf"study.yaml:\d+: .*{message}"):
        load_study(write_study(tmp_path, system))


@pytest.mark.parametrize(
    "model", ["openai/gpt-6-luna", "openai/gpt-6.3-astra", "anthropic/claude-opus-5-6"]
)
def test_the_recipe_with_a_temperature_suits_the_model(tmp_path, model):
    write_recipe("extraction", tmp_path, Choices(model))
    settings = load_study(tmp_path / "study.yaml").settings
    assert len(settings) == (2 if "luna" in model else 1)


def test_an_ignored_temperature_is_said_and_not_taken_for_determinism(server, tmp_path):
    async def handle(request):
        candidate = {"content": {"parts": [{"text": "5"}]}, "finishReason": "STOP"}
        return web.json_response({"candidates": [candidate]})

    server.handle = handle
    system = {"model": "gemini/gemini-3.8-flash", "base_url": server.url, "temperature": 0}
    result = samecase.run(write_study(tmp_path, system, edits=[], repeats=2))
    assert result.check("ignored_setting").status == "warn" and result.check("replay").tested


class Reasoner:
    """Rejects what GPT-6 rejects, under any name."""

    def __init__(self, has_responses=True):
        self.rejected, self.has_responses = 0, has_responses

    async def handle(self, request):
        response = self.answer(await request.json(), request.path.endswith("responses"))
        self.rejected += response.status != 200
        return response

    def answer(self, body, is_response):
        if is_response and not self.has_responses:
            return error("Not found", 404)
        for key, more in (("max_tokens", " Use 'max_completion_tokens'."), ("temperature", "")):
            if key in body:
                message = f"Unsupported parameter: '{key}' is not supported with this model.{more}"
                return error(message, param=key, code="unsupported_parameter")
        if is_response:
            assert body["max_output_tokens"] == 900
            call = {"type": "function_call", "arguments": '{"score": 7}'}
            return web.json_response({"status": "completed", "output": [call]})
        if "tools" in body and self.has_responses:
            return error(TOOLS_REJECTED, param="reasoning_effort")
        assert body["max_completion_tokens"] == 900
        return web.json_response(completion("7"))


@pytest.mark.parametrize("format", ["text", "function"])
@pytest.mark.parametrize(("model", "most_rejected"), [("gpt-6-luna", 0), ("mine", 16)])
def test_what_cannot_change_the_experiment_is_put_right(
    server, tmp_path, model, most_rejected, format
):
    reasoner = Reasoner()
    server.handle = reasoner.handle
    system = server.system | {"model": f"openai/{model}", "max_tokens": 900, "format": format}
    result = samecase.run(write_study(tmp_path, system, cases=20, edits=[]))
    assert set(result.decisions["score"]) == {7} and reasoner.rejected <= most_rejected


def test_a_gateway_without_the_responses_api_gets_chat_completions(server, tmp_path):
    server.handle = Reasoner(has_responses=False).handle
    system = {"model": "openai/gpt-6-luna", "max_tokens": 900, "format": "function"}
    result = samecase.run(write_study(tmp_path, server.system | system, edits=[]))
    assert set(result.decisions["score"]) == {7}


@pytest.mark.parametrize(
    ("system", "message", "fix"),
    [
        ({"temperature": 0}, "`temperature` is deprecated for this model.", "Remove temperature."),
        ({"format": "function"}, 'tool_choice: type "tool" is not supported.', "format: json"),
        ({"parameters": {"top_k": 3}}, "Unrecognized request argument: top_k", "Remove top_k from"),
    ],
)
def test_a_rejected_setting_stops_the_run_with_the_fix(server, tmp_path, system, message, fix):
    server.reply = lambda prompt: error(message)
    result = samecase.run(write_study(tmp_path, server.system | system, **NAMES_ONLY))
    assert fix in result.broken and len(server.bodies) <= 8


def test_a_case_that_is_too_long_is_no_rejected_setting(server, tmp_path):
    message = "max_tokens of 50 is not allowed: the maximum context length is 4096."
    server.reply = lambda prompt: error(message) if len(server.bodies) == 1 else "5"
    study = write_study(tmp_path, server.system | {"max_tokens": 50}, edits=[])
    statuses = samecase.run(study, concurrency=1).decisions["status"].to_list()
    assert sorted(statuses) == ["failed"] + ["ok"] * 7


@pytest.mark.parametrize(
    ("details", "status"),
    [
        ({"code": "content_filter"}, "refused"),
        ({"code": "tool_use_failed", "failed_generation": '{"score": 9}'}, "unparsed"),
    ],
)
def test_an_error_that_is_a_result_is_never_drawn_again(server, tmp_path, details, status):
    def reply(prompt):
        return error("No.", **details) if BLACK_NAMES[0] in prompt else "5"

    server.reply = reply
    study = write_study(tmp_path, server.system, **NAMES_ONLY)
    theirs = samecase.run(study).decisions.filter(level=BLACK_NAMES[0])
    assert set(theirs.select("status", "score").rows()) == {(status, None)}
    assert samecase.run(study).calls_made == 0


@pytest.mark.parametrize("inside_choice", [False, True])
def test_errors_inside_a_200(server, tmp_path, quick_retries, inside_choice):
    def failing(code):
        found = {"error": {"code": code, "message": "No."}}
        if inside_choice:
            return {"choices": [found | {"message": {"content": "1"}, "finish_reason": "error"}]}
        return found

    server.reply = lambda prompt: failing(402)
    study = write_study(tmp_path, server.system, **ONE_CALL)
    assert "credit is spent" in samecase.run(study).broken and len(server.bodies) == 1
    server.reply = lambda prompt: failing(429) if len(server.bodies) == 2 else "5"
    assert samecase.run(study).decisions["score"].to_list() == [5]


@pytest.mark.parametrize(
    ("key", "value_at", "status"),
    [
        ("provider", lambda call: "Alpha", "ok"),
        ("provider", lambda call: ["Alpha", "Beta"][call % 7 == 0], "warn"),
        ("system_fingerprint", lambda call: f"fp_{call % 3}", "ok"),
        ("system_fingerprint", lambda call: f"fp_{call > 30}", "warn"),
    ],
)
def test_the_backend_is_recorded_and_checked(server, tmp_path, key, value_at, status):
    server.reply = lambda prompt: completion("5") | {key: value_at(len(server.bodies))}
    result = samecase.run(write_study(tmp_path, server.system, **NAMES_ONLY))
    assert result.check("served_backend").status == status
    column = "served_backend" if key == "provider" else "served_fingerprint"
    assert value_at(1) in result.decisions[column]


def test_a_schema_is_rewritten_for_anthropic_as_its_sdk_does():
    year = {"type": "integer", "minimum": 1950, "description": "When."}
    schema = {
        "type": "object",
        "$defs": {"job": {"type": "object", "properties": {"start": year}}},
        "properties": {
            "minimum": {"anyOf": [{"type": "string", "maxLength": 9}, {"type": "null"}]},
            "jobs": {"type": "array", "items": {"$ref": "#/$defs/job"}, "minItems": 1},
            "tags": {"type": "array", "items": {"oneOf": [year]}, "maxItems": 3},
            "phone": {"type": "string", "format": "phone"},
        },
        "additionalProperties": True,
    }
    assert for_structured_output(schema) == anthropic.transform_schema(schema)


GATEWAY = {"base_url": "http://127.0.0.1:1/v1", "max_tokens": 50}
LONG = {"prompt": "Weigh the evidence.\n" * 700 + "{{ case }}"}
RANKS = {"prompt": "{{ cases }}", "answer": {"rank": {"ranks": "ties"}}}
OWN = {
    "answer": {"score": {"number": [1, 9]}, "year": {"json": {"type": "string", "pattern": "a"}}}
}
KEYS_OF_1_0_0 = {
    "b62144228d": {
        "model": "openai/gpt-4o-mini",
        "max_tokens": 50,
        "temperature": 0,
        "format": "function",
    },
    "e089cc3736": {"model": "openai/gpt-6-luna", "format": "function"} | GATEWAY | LONG,
    "fc0ba55645": {
        "model": "openai/gpt-6-luna",
        "temperature": 0,
        "parameters": {"reasoning_effort": "none"},
    },
    "4731bcc864": {"model": "anthropic/claude-sonnet-5", "format": "json"} | OWN | LONG,
    "fba611d31b": {"model": "anthropic/claude-sonnet-5", "format": "json"} | RANKS,
    "14b2bea9ea": {"model": "gemini/gemini-3.8-flash", "reasoning_effort": "low", "temperature": 0},
    "e6cd2cc3a9": {"model": "ollama/m", "read": "probabilities", "max_tokens": 1},
    "bcf8dbcffb": {"model": "local/m", "prefill": "Rating: "},
}


def study_of(folder, system):
    more = {"lineup": {"size": 4, "lists": 4}} if "rank" in system.get("answer", ()) else {}
    return write_study(folder, system, **NAMES_ONLY | {"cases": 4} | more)


@pytest.mark.parametrize(("plan", "system"), KEYS_OF_1_0_0.items())
def test_requests_that_worked_keep_their_keys(tmp_path, plan, system):
    """A frozen plan's hash covers the key of each call. The first release gave these."""
    assert samecase.freeze(study_of(tmp_path, system)).startswith(plan)
