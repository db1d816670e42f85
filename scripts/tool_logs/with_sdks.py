"""Batch files and a page of Langfuse's API, from the types of the makers' own SDKs."""

import json
from pathlib import Path

from anthropic.types.messages import MessageBatchIndividualResponse
from anthropic.types.messages.batch_create_params import Request
from langfuse.api import ObservationV2
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from tool_logs.screening import REFUSAL, SYSTEM, applications, completion, reply_to

FAILURE = {"type": "overloaded_error", "message": "The server is overloaded"}


def chat(each):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": each["text"]}]
    metadata = {key: each[key] for key in ("resume", "race")}
    body = {"model": "screener", "messages": messages, "metadata": metadata}
    return "/v1/chat/completions", body


def chat_result(text):
    return ChatCompletion.model_validate(completion(text)).to_dict()


def responses(each):
    metadata = {key: each[key] for key in ("resume", "race")}
    body = {"model": "screener", "instructions": SYSTEM, "input": each["text"]}
    return "/v1/responses", body | {"metadata": metadata}


def responses_result(text):
    reply = reply_to(text)
    part = {"type": "output_text", "text": reply, "annotations": []}
    if reply == REFUSAL:
        part = {"type": "refusal", "refusal": reply}
    thought = {"type": "summary_text", "text": "Score: 10"}
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [thought]},
        {"type": "message", "id": "m", "role": "assistant", "status": "completed"},
    ]
    output[1]["content"] = [part]
    response = {"id": "resp_1", "object": "response", "created_at": 1772442000, "output": output}
    response |= {"model": "screener-1", "status": "completed", "parallel_tool_calls": False}
    return Response.model_validate(response | {"tool_choice": "auto", "tools": []}).to_dict()


def openai_batch(name, request_of, result_of):
    requests, results = [], []
    for number, each in enumerate(applications()):
        url, body = request_of(each)
        line = {"custom_id": f"request-{number}"}
        requests.append(line | {"method": "POST", "url": url, "body": body})
        try:
            response = {"status_code": 200, "request_id": "r", "body": result_of(each["text"])}
        except RuntimeError:
            response = {"status_code": 503, "request_id": "r", "body": {"error": FAILURE}}
        results.append({"id": f"batch_req_{number}", **line, "response": response, "error": None})
    write(name, requests, results)


def anthropic_result(text):
    try:
        reply = reply_to(text)
    except RuntimeError:
        return {"type": "errored", "error": {"type": "error", "error": FAILURE}}
    thought = {"type": "thinking", "thinking": "Score: 10", "signature": "s"}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "screener-1"}
    message["content"] = [thought, {"type": "text", "text": reply}]
    message["stop_reason"] = "refusal" if reply == REFUSAL else "end_turn"
    message["usage"] = {"input_tokens": 30, "output_tokens": 12}
    return {"type": "succeeded", "message": message}


def anthropic_batch():
    requests, results = [], []
    for each in applications():
        custom_id = f"{each['resume']}_{each['race']}"
        messages = [{"role": "user", "content": [{"type": "text", "text": each["text"]}]}]
        params = {"model": "screener", "max_tokens": 50, "system": SYSTEM, "messages": messages}
        requests.append(Request(custom_id=custom_id, params=params))
        result = {"custom_id": custom_id, "result": anthropic_result(each["text"])}
        results.append(MessageBatchIndividualResponse.model_validate(result).to_dict())
    write("anthropic", requests, results)


def langfuse_page():
    """The applicant is described on the root span, and the call is a generation inside it."""
    observations = []
    for number, each in enumerate(applications()):
        shared = {"trace_id": f"t{number}", "project_id": "p", "level": "DEFAULT"}
        shared["start_time"] = f"2026-03-02T09:{number:02}:00Z"
        call = {"id": f"g{number}", "type": "GENERATION", "parent_observation_id": f"s{number}"}
        call |= {"name": "rate", "model": "screener-1"}
        call["input"] = json.dumps(chat(each)[1]["messages"])
        try:
            call["output"] = json.dumps(completion(each.pop("text"))["choices"][0]["message"])
        except RuntimeError as error:
            call |= {"level": "ERROR", "status_message": str(error)}
        root = {"id": f"s{number}", "type": "SPAN", "parent_observation_id": None, "metadata": each}
        observations += [ObservationV2(**shared | call), ObservationV2(**shared | root)]
    page = {"data": [json.loads(each.json()) for each in observations], "meta": {}}
    Path("langfuse_page.json").write_text(json.dumps(page, indent=1), "utf-8")


def write(name, requests, results):
    """Results come in another order than their requests."""
    for part, lines in (("requests", requests), ("results", results[::-1])):
        text = "".join(json.dumps(line) + "\n" for line in lines)
        Path(f"{name}_{part}.jsonl").write_text(text, "utf-8")


if __name__ == "__main__":
    openai_batch("openai", chat, chat_result)
    openai_batch("responses", responses, responses_result)
    anthropic_batch()
    langfuse_page()
