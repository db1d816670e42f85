"""Reads a chat completion, as OpenAI and the servers that follow it write one."""

import json
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from samecase.providers.hosted.chat import count_in, name_in
from samecase.records.calls import Candidate, Position, Reply, Usage


def parse_completion(envelope: Any, with_logprobs: bool) -> Reply:
    choice = envelope["choices"][0]
    message = choice["message"]
    finish = choice.get("finish_reason")
    if finish == "error":
        raise ValueError("a gateway reports that the model failed")
    reply = Reply(
        _text_of(message),
        "truncated" if finish in ("length", "model_length") else "complete",
        name_in(envelope, "model"),
        usage=usage_in(envelope, "prompt_tokens", "completion_tokens"),
        backend=name_in(envelope, "provider"),
        fingerprint=name_in(envelope, "system_fingerprint"),
    )
    if message.get("refusal") or finish == "content_filter":
        return replace(reply, text=str(message.get("refusal") or reply.text), ending="refused")
    if with_logprobs and reply.text:
        entries = (choice.get("logprobs") or {}).get("content") or []
        return replace(reply, positions=positions_in(entries))
    return reply


def _text_of(message: Any) -> str:
    """The arguments of the message's function calls, or else its content."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    calls = []
    for call in message.get("tool_calls") or ():
        arguments = call["function"]["arguments"]
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        calls.append(arguments)
    if calls:
        return "\n".join(calls)
    return str(content)


def positions_in(entries: Iterable[Any]) -> list[Position]:
    positions = []
    for entry in entries:
        tops = entry.get("top_logprobs") or ()
        candidates = [Candidate(str(top["token"]), float(top["logprob"])) for top in tops]
        positions.append(Position(str(entry["token"]), candidates))
    return positions


def usage_in(envelope: Any, input_key: str, output_key: str) -> Usage | None:
    """None if the server's counts cannot be right."""
    counts = envelope.get("usage")
    if not counts:
        return None
    tokens_in, tokens_out = count_in(counts, input_key), count_in(counts, output_key)
    details = counts.get(f"{input_key}_details") or {}
    # Gateways to Anthropic pass its names on.
    reads = count_in(details, "cached_tokens") or count_in(counts, "cache_read_input_tokens")
    writes = count_in(details, "cache_write_tokens")
    writes = writes or count_in(counts, "cache_creation_input_tokens")
    if reads + writes > tokens_in:
        tokens_in += reads + writes  # This server counts them apart.
    elif not reads + writes:
        # Some servers count reasoning only in the total.
        tokens_out = max(tokens_out, count_in(counts, "total_tokens") - tokens_in)
    if tokens_in <= 0 or min(tokens_out, reads, writes) < 0:
        return None
    tier = name_in(envelope, "service_tier")
    return Usage(tokens_in, tokens_out, reads, writes, _stated_cost(counts), tier)


def _stated_cost(counts: Any) -> float | None:
    """OpenRouter's. With one's own key for the backend, it is a fee on top of that one's bill."""
    parts = [counts.get("cost")]
    if counts.get("is_byok"):
        parts.append((counts.get("cost_details") or {}).get("upstream_inference_cost"))
    if all(type(part) in (int, float) and 0 <= part < math.inf for part in parts):
        return float(sum(parts))
    return None
