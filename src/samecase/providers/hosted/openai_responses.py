"""OpenAI's Responses API, as another spelling of a chat completion."""

from typing import Any

from samecase.providers.hosted.chat import name_in
from samecase.providers.hosted.openai_replies import positions_in, usage_in
from samecase.records.calls import Reply

_TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")


def as_response_request(chat: dict[str, Any]) -> dict[str, Any]:
    """Keys that chat completions do not have pass through, so `parameters` can hold any."""
    rest = dict(chat)
    # Not `instructions`, which some models put behind the input, where no cache can hold it.
    # Unless told otherwise, OpenAI keeps each response, and the case with it, for a month.
    body = {"model": rest.pop("model"), "input": rest.pop("messages"), "store": False}
    for key in _TOKEN_LIMITS:
        if key in rest:
            body["max_output_tokens"] = rest.pop(key)
    if "reasoning_effort" in rest:
        body["reasoning"] = _merged(
            {"effort": rest.pop("reasoning_effort")}, rest.pop("reasoning", {})
        )
    if rest.pop("logprobs", None):
        body["include"] = ["message.output_text.logprobs"]
    text = {}
    if "response_format" in rest:
        text["format"] = _flattened(rest.pop("response_format"))
    if "verbosity" in rest:
        text["verbosity"] = rest.pop("verbosity")
    if text:
        body["text"] = _merged(text, rest.pop("text", {}))
    if isinstance(rest.get("tools"), list):
        body["tools"] = [_flattened(tool) for tool in rest.pop("tools")]
    if "tool_choice" in rest:
        body["tool_choice"] = _flattened(rest.pop("tool_choice"))
    return body | rest


def _merged(ours: dict[str, Any], given: Any) -> Any:
    """A value of the wrong type is left for the server to reject."""
    return ours | given if isinstance(given, dict) else given


def _flattened(value: Any) -> Any:
    """{"type": "function", "function": {"name": "a"}} becomes {"type": "function", "name": "a"}."""
    if isinstance(value, dict) and isinstance(value.get(str(value.get("type"))), dict):
        return {"type": value["type"], **value[value["type"]]}
    return value


def parse_response(envelope: Any, with_logprobs: bool) -> Reply:
    status = envelope["status"]
    if status not in ("completed", "incomplete"):
        raise ValueError("the response has not ended with an answer")
    calls, parts = [], []
    for item in envelope["output"]:
        if item["type"] == "function_call":
            calls.append(item["arguments"])
        # Commentary is what the model says on its way to the answer.
        elif item["type"] == "message" and item.get("phase") != "commentary":
            parts += item["content"]
    refusal = "".join(part["refusal"] for part in parts if part["type"] == "refusal")
    texts = [part for part in parts if part["type"] == "output_text"]
    text = "\n".join(calls) or "".join(part["text"] for part in texts)

    served_model = name_in(envelope, "model")
    usage = usage_in(envelope, "input_tokens", "output_tokens")
    reason = (envelope.get("incomplete_details") or {}).get("reason")
    if refusal or reason == "content_filter":
        return Reply(refusal or text, "refused", served_model, usage=usage)
    positions = None
    if with_logprobs and text:
        positions = positions_in(entry for part in texts for entry in part.get("logprobs") or ())
    return Reply(
        text,
        "complete" if status == "completed" else "truncated",
        served_model,
        usage=usage,
        backend=name_in(envelope, "provider"),
        positions=positions,
    )
