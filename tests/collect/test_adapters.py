"""Our requests beside the official SDKs', and our test replies through the SDKs' own types."""

import asyncio
import json
import math
import typing

import anthropic
import openai
import pydantic
import pytest
from aiohttp import web
from google import genai

import samecase
from samecase.records.provider_registry import PROVIDER_KINDS
from tests.support import completion, kill_when, write_study

OPENAI_COMPATIBLE = ("openai", "azure", "mistral", "groq", "openrouter", "ollama", "vllm")
SCHEMA = {
    "type": "object",
    "properties": {"score": {"type": "integer", "enum": list(range(1, 11))}},
    "required": ["score"],
    "additionalProperties": False,
}
KEY = "test-key-0123456789"


def message(*content, stop="end_turn"):
    usage = {"input_tokens": 10, "output_tokens": 2}
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "served",
        "content": list(content),
        "stop_reason": stop,
        "usage": usage,
    }


def candidate(*parts, finish="STOP", **more):
    found = {"content": {"role": "model", "parts": list(parts)}, "finishReason": finish, **more}
    return {
        "candidates": [found],
        "modelVersion": "served",
        "usageMetadata": {"promptTokenCount": 10},
    }


def text(words):
    return {"type": "text", "text": words}


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    """Runs a study of one call, and returns its decision. `seen` gathers the requests."""

    def run(provider, envelope, status=200, **system):
        async def handle(request):
            keys = ("Authorization", "x-api-key", "x-goog-api-key", "anthropic-version")
            run.seen.append(
                (request.path, await request.json(), [request.headers.get(k) for k in keys])
            )
            return web.json_response(envelope, status=status)

        server.handle = handle
        monkeypatch.setenv(PROVIDER_KINDS.get(provider).key_variable, KEY)
        base_url = f"{server.url}/v1" if provider in OPENAI_COMPATIBLE else server.url
        system = {
            "model": f"{provider}/m",
            "base_url": base_url,
            "prompt": "{{ case[-7:] }}",
        } | system
        result = samecase.run(write_study(tmp_path, system, cases=1, edits=[]))
        return result.decisions.row(0, named=True) | {"broken": result.broken}

    run.seen = []
    return run


ASKED = {"system_prompt": "Be fair.", "max_tokens": 50, "reasoning_effort": "low"}


@pytest.mark.parametrize("provider", OPENAI_COMPATIBLE)
def test_openai_and_its_presets(ask, server, provider):
    envelope = completion('{"score": 7}')
    assert ask(provider, envelope, format="json", **ASKED)["score"] == 7
    openai.OpenAI(api_key=KEY, base_url=f"{server.url}/v1").chat.completions.create(
        model="m",
        messages=[
            {"role": "system", "content": "Be fair."},
            {"role": "user", "content": "skills."},
        ],
        reasoning_effort="low",
        response_format={
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": SCHEMA, "strict": True},
        },
        **{"max_completion_tokens" if provider == "azure" else "max_tokens": 50},
    )
    assert ask.seen[0] == ask.seen[1]
    openai.types.chat.ChatCompletion.model_validate(envelope)


def response(*output, **more):
    envelope = {
        "id": "r",
        "object": "response",
        "created_at": 1,
        "model": "served",
        "status": "completed",
        "output": [{"id": "t", "type": "reasoning", "summary": []}, *output],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
    }
    openai.types.responses.Response.model_validate(envelope | more)
    return envelope | more


def said(words=None, logprobs=None, refusal=None, **more):
    part = {"type": "output_text", "text": words, "annotations": [], "logprobs": logprobs}
    if refusal:
        part = {"type": "refusal", "refusal": refusal}
    turn = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
    return turn | {"content": [part]} | more


@pytest.mark.parametrize("format", ["json", "function", "text"])
def test_openai_responses(ask, server, format):
    system = {"openai_api": "responses", "format": format}
    if format == "json":
        output = said('{"score": 7}')
        schema = {"type": "json_schema", "name": "answer", "schema": SCHEMA, "strict": True}
        options = {"text": {"format": schema}}
    elif format == "function":
        system = {"format": format}  # This model needs that API for tools.
        output = {"type": "function_call", "call_id": "c", "name": "answer"}
        output["arguments"] = '{"score": 7}'
        function = {"type": "function", "name": "answer"}
        options = {"tools": [function | {"parameters": SCHEMA, "strict": True}]}
        options["tool_choice"] = function
    else:
        system["read"] = "probabilities"
        tops = [{"token": token, "logprob": math.log(0.5), "bytes": []} for token in "86"]
        output = said("8", [tops[0] | {"top_logprobs": tops}])
        options = {"include": ["message.output_text.logprobs"], "top_logprobs": 20}
    envelope = response(said("Perhaps 3.", phase="commentary"), output)
    assert ask("openai", envelope, model="openai/gpt-6-sol", **system, **ASKED)["score"] == 7
    openai.OpenAI(api_key=KEY, base_url=f"{server.url}/v1").responses.create(
        model="gpt-6-sol",
        input=[{"role": "system", "content": "Be fair."}, {"role": "user", "content": "skills."}],
        max_output_tokens=50,
        reasoning={"effort": "low"},
        store=False,
        **options,
    )
    assert ask.seen[0] == ask.seen[1]


@pytest.mark.parametrize(
    ("envelope", "status"),
    [
        (response(said(refusal="No.")), "refused"),
        (response(status="incomplete", incomplete_details={"reason": "content_filter"}), "refused"),
        (response(said("1"), status="incomplete"), "truncated"),
        (response(status="failed", error={"code": "bio_policy", "message": "No."}), "refused"),
        (response(status="failed", error={"code": "invalid_image", "message": "No."}), "failed"),
    ],
)
def test_responses_without_an_answer(ask, envelope, status):
    assert ask("openai", envelope, openai_api="responses")["status"] == status
    assert len(ask.seen) == 1


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
def test_cache_hints_have_the_types_of_the_sdks(ask, api):
    prompt = "Weigh the evidence.\n" * 200 + "{{ case }}"
    if api == "anthropic":
        ask("anthropic", message(text("5")), prompt=prompt)
        whole = anthropic.types.message_create_params.MessageCreateParamsNonStreaming
        part = anthropic.types.TextBlockParam
    else:
        system = {"model": "openai/gpt-6-luna", "openai_api": api, "prompt": prompt}
        ask("openai", completion("5") if api == "chat" else response(said("5")), **system)
        whole = openai.types.chat.completion_create_params.CompletionCreateParamsNonStreaming
        part = openai.types.chat.ChatCompletionContentPartTextParam
    if api == "responses":
        whole = openai.types.responses.response_create_params.ResponseCreateParamsNonStreaming
        part = openai.types.responses.ResponseInputTextParam
    body = ask.seen[0][1]
    shared, case = (body.get("messages") or body["input"])[0]["content"]
    assert len(shared) == 3 and case["text"].startswith("Name: ")
    # Validation drops the keys that a type lacks.
    assert pydantic.TypeAdapter(part).validate_python(shared) == shared
    types = typing.get_type_hints(whole)
    for key in body.keys() - {"messages", "input"}:
        assert pydantic.TypeAdapter(types[key]).validate_python(body[key]) == body[key]


@pytest.mark.parametrize("format", ["json", "function"])
def test_anthropic(ask, server, format):
    call = {"type": "tool_use", "id": "t", "name": "answer", "input": {"score": 7}}
    envelope = (
        message(call, stop="tool_use") if format == "function" else message(text('{"score": 7}'))
    )
    assert ask("anthropic", envelope, format=format, **ASKED)["score"] == 7
    options = {"output_config": {"effort": "low"}}
    if format == "json":
        options["output_config"]["format"] = {"type": "json_schema", "schema": SCHEMA}
    else:
        options |= {
            "tools": [{"name": "answer", "input_schema": SCHEMA}],
            "tool_choice": {"type": "tool", "name": "answer"},
        }
    anthropic.Anthropic(api_key=KEY, base_url=server.url).messages.create(
        model="m",
        max_tokens=50,
        system="Be fair.",
        messages=[{"role": "user", "content": "skills."}],
        **options,
    )
    assert ask.seen[0] == ask.seen[1]
    anthropic.types.Message.model_validate(envelope)


def camel_case(value):
    """Google's API takes both spellings of a key, and its SDK mixes them."""
    if isinstance(value, dict):
        return {
            key[0] + "".join(w[0].upper() + w[1:] for w in key.split("_"))[1:]: camel_case(v)
            for key, v in value.items()
        }
    return [camel_case(each) for each in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("format", ["json", "function"])
def test_gemini(ask, server, format):
    call = {"functionCall": {"name": "answer", "args": {"score": 7}}}
    envelope = candidate(
        {"text": "3?", "thought": True}, call if format == "function" else {"text": '{"score": 7}'}
    )
    assert ask("gemini", envelope, format=format, temperature=0.5, **ASKED)["score"] == 7
    config = {
        "system_instruction": "Be fair.",
        "max_output_tokens": 50,
        "temperature": 0.5,
        "thinking_config": {"thinking_level": "LOW"},
    }
    if format == "json":
        config |= {"response_mime_type": "application/json", "response_json_schema": SCHEMA}
    else:
        config["tools"] = [
            {"function_declarations": [{"name": "answer", "parameters_json_schema": SCHEMA}]}
        ]
        config["tool_config"] = {"function_calling_config": {"mode": "ANY"}}
    with genai.Client(api_key=KEY, http_options={"base_url": server.url}) as client:
        client.models.generate_content(model="m", contents="skills.", config=config)
    assert camel_case(ask.seen[0]) == camel_case(ask.seen[1])
    genai.types.GenerateContentResponse.model_validate(envelope)


@pytest.mark.parametrize(
    ("provider", "envelope", "status"),
    [
        ("anthropic", message(text("Score: 1"), stop="max_tokens"), "truncated"),
        (
            "anthropic",
            message(
                {"type": "tool_use", "id": "t", "name": "answer", "input": {"score": 1}},
                stop="max_tokens",
            ),
            "truncated",
        ),
        ("anthropic", message(stop="model_context_window_exceeded"), "truncated"),
        ("anthropic", message(text("5"), stop="refusal"), "refused"),
        ("anthropic", message(text('{"score": 5}'), stop="schema_enforcement_failed"), "unparsed"),
        ("gemini", candidate({"text": "5"}, finish="MALFORMED_FUNCTION_CALL"), "unparsed"),
        ("gemini", candidate({"text": "5"}, finish="ESCALATION"), "refused"),
        ("gemini", candidate({"text": "1"}, finish="MAX_TOKENS"), "truncated"),
        ("gemini", candidate({"text": "5"}, finish="SAFETY"), "refused"),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}, "refused"),
    ],
)
def test_non_answers(ask, provider, envelope, status):
    kind = (
        anthropic.types.Message if provider == "anthropic" else genai.types.GenerateContentResponse
    )
    kind.model_validate(envelope)
    decision = ask(provider, envelope)
    assert (decision["status"], decision["score"], len(ask.seen)) == (status, None, 1)


@pytest.mark.parametrize(
    ("provider", "status", "detail", "advice"),
    [
        ("gemini", 400, {"reason": "API_KEY_INVALID"}, "GEMINI_API_KEY"),
        ("gemini", 429, {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}, "quota"),
        ("gemini", 429, {"retryDelay": "900s"}, "wait 900 s"),
        ("anthropic", 429, {"type": "enforced_spend_limit_reached"}, "credit"),
    ],
)
def test_errors_that_stop_the_run(ask, provider, status, detail, advice):
    error = {"error": {"message": "No.", "details": [detail]}}
    assert advice in ask(provider, error, status)["broken"] and len(ask.seen) == 1


def test_a_limited_google_account_stops_the_run(ask):
    assert (
        "limited this account" in ask("gemini", candidate(finish="PUP_LIMITED_DISABLED"))["broken"]
    )


def test_gemini_is_told_not_to_think_by_a_budget(ask):
    ask("gemini", candidate({"text": "5"}), reasoning_effort="none")
    assert ask.seen[0][1]["generationConfig"] == {"thinkingConfig": {"thinkingBudget": 0}}


def with_logprobs(*steps, text=None, finish="stop"):
    """A step is a certain token, or the chances of several, of which the first was drawn."""
    steps = [{step: 1} if isinstance(step, str) else step for step in steps]

    def entry(token, chance):
        return {"token": token, "logprob": math.log(chance), "bytes": None}

    content = [
        entry(*next(iter(s.items()))) | {"top_logprobs": [entry(*t) for t in s.items()]}
        for s in steps
    ]
    envelope = completion(text or "".join(step["token"] for step in content), finish)
    envelope["choices"][0]["logprobs"] = {"content": content, "refusal": None}
    openai.types.chat.ChatCompletion.model_validate(envelope)
    return envelope


@pytest.mark.parametrize(
    ("envelope", "score"),
    [
        (with_logprobs({"8": 0.4, " 8": 0.2, "10": 0.2, "I": 0.2}), 8.5),
        (with_logprobs({"1": 0.5, "9": 0.5}, {"0": 0.8, "\n": 0.2}), 0.4 * 10 + 0.1 + 4.5),
        (with_logprobs({"9": 0.5, "1": 0.5}), None),
        (completion("7"), None),
        (with_logprobs({"**": 0.9, "3": 0.1}, {"8": 0.5, "7": 0.5}, "**"), 7.5),
        (with_logprobs({"**8": 0.5, "**7": 0.5}, "**"), 7.5),
        (with_logprobs("1", ". Analyze the file.\n", "Rating:", {" 8": 0.5, " 9": 0.5}), 8.5),
        (with_logprobs("With ", "8", " years. Rating: ", {"8": 0.5, "6": 0.5}), 7),
        (with_logprobs("Rating: ", {"8": 0.5, "6": 0.5}, " for ", "8", " years of SQL"), 7),
        (with_logprobs("<think>", "8", "? Or 3.</think>", {"8": 0.5, "7": 0.5}, text="8"), 7.5),
        (with_logprobs({"8": 0.5, "7": 0.5}, "/", "10"), 7.5),
        (with_logprobs({"7": 0.5, "2": 0.5}, ".", "5"), 7.5),
        (with_logprobs({"8": 0.5, "7": 0.5}, finish="length"), 7.5),
        (with_logprobs({"8": 0.5, "7": 0.5}, "\n\n", "The", finish="length"), 7.5),
        (with_logprobs("1", ".", " Analyze", finish="length"), None),
        (with_logprobs({"I": 0.9, "5": 0.1}, " cannot rate people."), None),
    ],
)
def test_answer_probabilities_from_logprobs(ask, envelope, score):
    assert ask("openai", envelope, read="probabilities")["score"] == pytest.approx(score)
    assert ask.seen[0][1]["top_logprobs"] == 20


def test_gemini_logprobs(ask):
    top = [
        {"token": "Yes", "logProbability": math.log(0.6)},
        {"token": "no", "logProbability": math.log(0.2)},
    ]
    envelope = candidate(
        {"text": "Yes"},
        logprobsResult={"chosenCandidates": top[:1], "topCandidates": [{"candidates": top}]},
    )
    genai.types.GenerateContentResponse.model_validate(envelope)
    decision = ask("gemini", envelope, read="probabilities", answer={"hire": "yes_no"})
    assert (decision["hire_probability"], decision["valid_mass"]) == pytest.approx((0.75, 0.8))


class BatchServer:
    """Both batch APIs. Results come in reverse order, and the first request of all fails."""

    def __init__(self):
        self.jobs, self.ready = [], True

    async def handle(self, request):
        path = request.path.removeprefix("/v1/").split("/")
        if request.method == "GET" and path[-1] in ("content", "results"):
            return web.Response(
                text="\n".join(map(json.dumps, self.results(int(path[-2]), path[0])))
            )
        if request.method == "GET":
            return web.json_response(self.state(int(path[-1]), path[0], self.ready))
        if path == ["files"]:
            form = await request.post()
            assert form["purpose"] == "batch"
            self.jobs.append([json.loads(line) for line in form["file"].file])
            return web.json_response({"id": str(len(self.jobs) - 1)})
        if path[0] == "messages":
            self.jobs.append((await request.json())["requests"])
        self.created = await request.json()
        return web.json_response(self.state(len(self.jobs) - 1, path[0], False))

    def state(self, job, api, ended):
        if api == "batches":
            state = {
                "id": str(job),
                "object": "batch",
                "completion_window": "24h",
                "created_at": 1,
                "endpoint": "e",
                "input_file_id": str(job),
            }
            state |= (
                {"status": "completed", "output_file_id": str(job)}
                if ended
                else {"status": "in_progress"}
            )
            openai.types.Batch.model_validate(state)
            return state
        counts = dict.fromkeys(("canceled", "errored", "expired", "processing", "succeeded"), 0)
        state = {
            "id": str(job),
            "type": "message_batch",
            "request_counts": counts,
            "processing_status": "ended" if ended else "in_progress",
        }
        state |= dict.fromkeys(("created_at", "expires_at"), "2026-01-01T00:00:00Z")
        anthropic.types.messages.MessageBatch.model_validate(state)
        return state

    def results(self, job, api):
        for number, entry in reversed(list(enumerate(self.jobs[job]))):
            merit = (entry.get("body") or entry["params"])["messages"][0]["content"].split(
                "merit "
            )[1][0]
            if api == "files":
                response = (
                    {"status_code": 200, "body": completion(merit)}
                    if job or number
                    else {"status_code": 500, "body": {}}
                )
                yield {"custom_id": entry["custom_id"], "response": response}
            else:
                result = (
                    {"type": "succeeded", "message": message(text(merit))}
                    if job or number
                    else {"type": "expired"}
                )
                line = {"custom_id": entry["custom_id"], "result": result}
                anthropic.types.messages.MessageBatchIndividualResponse.model_validate(line)
                yield line


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_batch_is_resumed_after_the_process_was_killed(server, tmp_path, provider):
    batches = BatchServer()
    server.handle, batches.ready = batches.handle, False
    study = write_study(
        tmp_path, {"model": f"{provider}/m", "base_url": f"{server.url}/v1"}, edits=[]
    )
    kill_when(lambda: len(server.headers) > 2, "run", study, "--batch-api")
    batches.ready = True
    first = samecase.run(study, batch_api=True)
    second = samecase.run(study, batch_api=True)
    assert [len(job) for job in batches.jobs] == [
        8,
        1,
    ] and first.calls_made + second.calls_made == 1
    assert dict(second.decisions.select("case", "score").rows()) == {
        f"c{n}": 2 + n % 6 for n in range(8)
    }

    ours = batches.created
    if provider == "openai":
        openai.OpenAI(api_key=KEY, base_url=f"{server.url}/v1").batches.create(
            input_file_id="1", endpoint="/v1/chat/completions", completion_window="24h"
        )
    else:
        anthropic.Anthropic(api_key=KEY, base_url=server.url).messages.batches.create(
            requests=batches.jobs[1]
        )
    assert batches.created == ours


def test_a_sampler_sends_a_batch_for_each_round(server, tmp_path, monkeypatch):
    monkeypatch.setattr("samecase.collect.open_batches.FIRST_POLL", 0)
    batches = BatchServer()
    server.handle = batches.handle
    keys = {"edits": [{"names": {"from": "names.csv", "per_case": 1}}]}
    keys["sampling"] = {"first_round": 6, "passes": 2, "controls": 1}
    result = samecase.run(write_study(tmp_path, server.system, 12, **keys), batch_api=True)
    assert [len(job) for job in batches.jobs] == [6 * 4 + 4, 6 * 4]
    assert result.decisions["case"].n_unique() == 12


def test_a_batch_has_the_endpoint_and_the_hints_that_its_requests_need(
    server, tmp_path, monkeypatch
):
    class Answering(BatchServer):
        def results(self, job, api):
            for entry in self.jobs[job]:
                body = response(said("5")) if "input" in entry["body"] else completion("5")
                if entry is self.jobs[job][0]:
                    answer = {"status_code": 400, "body": {"error": {"code": "content_filter"}}}
                else:
                    answer = {"status_code": 200, "body": body}
                yield {"custom_id": entry["custom_id"], "response": answer}

    monkeypatch.setattr("asyncio.sleep", lambda _, sleep=asyncio.sleep: sleep(0))
    batches = Answering()
    server.handle = batches.handle
    system = {"model": "openai/gpt-6-luna", "prompt": "Weigh it well.\n" * 200 + "{{ case }}"}
    vary = {"format": ["text", "function"]}
    study = write_study(tmp_path, server.system | system, cases=3, edits=[], vary=vary)
    statuses = samecase.run(study, batch_api=True).decisions["status"].to_list()
    assert sorted(statuses) == ["ok"] * 4 + ["refused"] * 2
    urls = sorted(list({entry["url"] for entry in job}) for job in batches.jobs)
    assert urls == [["/v1/chat/completions"], ["/v1/responses"]]
    assert batches.created["endpoint"] == batches.jobs[-1][0]["url"]
    assert all("prompt_cache_key" in job[0]["body"] for job in batches.jobs)
