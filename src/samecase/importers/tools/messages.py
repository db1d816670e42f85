"""What was asked and what was answered, in the shapes in which logs hold them.

Tools copy the providers' bodies into their logs, so one reading serves them all: OpenAI's chat
completions and responses, Anthropic's messages, Gemini's contents and OpenTelemetry's parts.
"""

from dataclasses import dataclass, replace
from typing import Any

from samecase.files.nested import as_cell, parsed
from samecase.importers.logged import Ending

_ENDINGS = {
    **dict.fromkeys(
        ("length", "max_tokens", "max_output_tokens", "model_length"), Ending.TRUNCATED
    ),
    "model_context_window_exceeded": Ending.TRUNCATED,
    **dict.fromkeys(("content_filter", "refusal", "safety", "prohibited_content"), Ending.REFUSED),
    "error": Ending.FAILED,
}
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_TOOL_PARTS = ("tool_use", "tool_call", "function_call", "function")
_USER_ROLES = ("user", "human")
_MODEL_ROLES = ("assistant", "model", "ai")


@dataclass(frozen=True, slots=True)
class LoggedReply:
    text: str | None = None
    ending: Ending = Ending.COMPLETE
    detail: str | None = None
    """The log's own words for what went wrong."""
    served_model: str | None = None

    def ended_by(self, reason: object) -> "LoggedReply":
        """With a provider's reason for stopping, such as "length", taken into account."""
        ending = _ENDINGS.get(str(reason).lower())
        if ending is None or self.ending in (Ending.REFUSED, Ending.FAILED):
            return self
        return replace(self, ending=ending, detail=f"the reply ended with {reason}")


def failure(error: Any) -> LoggedReply:
    """From a message, or from an error object that holds one."""
    while isinstance(error, dict) and (error.get("error") or error.get("message")):
        error = error.get("error") or error["message"]
    return LoggedReply(None, Ending.FAILED, as_cell(error) or "the log gives no cause")


def input_of(request: Any) -> str | None:
    """The last thing that the user said. An input that is no conversation is given whole."""
    messages = parsed(request)
    if isinstance(messages, dict):
        messages = messages.get("messages") or messages.get("contents") or [messages]
    if not _is_conversation(messages):
        return as_cell(request)
    for message in reversed(messages):
        if message.get("role") in _USER_ROLES:
            text = _text_of(message)
            if text:
                return text
    return None


def reply_of(response: Any) -> LoggedReply:
    """From a provider's response, a message or a list of them. Anything else is the reply."""
    body = parsed(response)
    if _is_conversation(body):
        said = [message for message in body if message.get("role") in _MODEL_ROLES]
        return _from_message(said[-1]) if said else LoggedReply()
    if not isinstance(body, dict):
        return LoggedReply(as_cell(response))
    if body.get("object") == "response":
        reply = _from_responses_api(body)
    elif _has_choices(body):
        reply = from_choice(body["choices"][0])
    elif body.get("role") in _MODEL_ROLES:
        reply = _from_message(body)
    else:
        return LoggedReply(as_cell(response))
    return LoggedReply(reply.text, reply.ending, reply.detail, as_cell(body.get("model")))


def from_choice(choice: dict[str, Any]) -> LoggedReply:
    reply = LoggedReply(as_cell(choice.get("text")))
    if choice.get("message"):
        reply = _from_message(choice["message"])
    return reply.ended_by(choice.get("finish_reason") or choice.get("stop_reason"))


def _has_choices(body: dict[str, Any]) -> bool:
    choices = body.get("choices")
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        return False
    return "message" in choices[0] or "finish_reason" in choices[0]


def _is_conversation(value: Any) -> bool:
    """A record may have a `role` too, as in {"role": "nurse"}."""
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return False
    return any(each.get("role") in (*_USER_ROLES, *_MODEL_ROLES, "system") for each in value)


def _from_responses_api(body: dict[str, Any]) -> LoggedReply:
    if body.get("error"):
        return failure(body["error"])
    parts: list[dict[str, Any]] = []
    for item in body.get("output") or ():
        parts += _parts_of(item) if item.get("type") == "message" else [item]
    reason = (body.get("incomplete_details") or {}).get("reason")
    return _from_message({"content": parts}).ended_by(reason)


def _from_message(message: dict[str, Any]) -> LoggedReply:
    """The arguments of a tool call count as said, since that is a way to get a typed answer."""
    said: list[str | None] = [_text_of(message)]
    refusal = message.get("refusal")
    for part in _parts_of(message):
        if part.get("type") == "refusal" or part.get("refusal") is True:
            refusal = part.get("text") or part.get("refusal") or part.get("content") or "refused"
        elif part.get("type") in _TOOL_PARTS:
            said.append(_arguments_of(part))
    for call in message.get("tool_calls") or ():
        said.append(_arguments_of(call))
    if refusal:
        return LoggedReply(as_cell(refusal), Ending.REFUSED, as_cell(refusal))
    reply = LoggedReply("\n".join(filter(None, said)) or None)
    return reply.ended_by(message.get("stop_reason") or message.get("finish_reason"))


def _arguments_of(call: dict[str, Any]) -> str | None:
    if isinstance(call.get("function"), dict):
        call = call["function"]
    return as_cell(call.get("arguments", call.get("input")))


def _parts_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content", message.get("parts"))
    if content is None:
        return []
    if not isinstance(content, list):
        return [{"text": content}]
    return [part if isinstance(part, dict) else {"text": part} for part in content]


def _text_of(message: dict[str, Any]) -> str:
    """Without reasoning, images and tool results."""
    texts = []
    for part in _parts_of(message):
        if part.get("type") in _TEXT_PARTS and not part.get("thought"):
            texts.append(as_cell(part.get("text", part.get("content"))))
    return "\n".join(filter(None, texts))
