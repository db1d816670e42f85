"""A server that caches prompts and bills for them as OpenAI and Anthropic document.

A token is four characters. A prefix is cached up to a breakpoint, from 1,024 tokens, and can be
read once the call that wrote it has been answered. A write costs 1.25 times the input and a read a
tenth. OpenAI adds a breakpoint at the end, unless told not to. Anthropic adds none.
"""

import asyncio
import random
from dataclasses import dataclass, field

from aiohttp import web

PRICE = {"input": 2.0, "output": 10.0}
SHORTEST = 1024
_MARKS = ("prompt_cache_breakpoint", "cache_control")


@dataclass
class BillingServer:
    latency: float = 0.005
    dollars: float = 0.0
    writes: int = 0
    texts: list = field(default_factory=list)
    bodies: list = field(default_factory=list)
    _cached: set = field(default_factory=set)
    _dice: random.Random = field(default_factory=lambda: random.Random(0))

    async def handle(self, request):
        body = await request.json()
        api = request.path.rpartition("/")[2]
        text, breakpoints = _prompt_of(body)
        if api != "messages" and body.get("prompt_cache_options", {}).get("mode") != "explicit":
            breakpoints.append(len(text))
        prefixes = [text[:end] for end in breakpoints if end // 4 >= SHORTEST]
        tokens = len(text) // 4
        read = max((len(each) // 4 for each in prefixes if each in self._cached), default=0)
        written = max((len(each) // 4 for each in prefixes), default=0) - read
        self.texts.append(text)
        self.bodies.append(body)
        self.writes += written > 0
        await asyncio.sleep(self.latency)
        self._cached.update(prefixes)
        billed = tokens - read - written + 0.1 * read + 1.25 * written
        self.dollars += (billed * PRICE["input"] + 2 * PRICE["output"]) / 1e6
        answer = str(self._dice.randint(3, 8))
        return web.json_response(_ENVELOPES[api](answer, tokens, read, written) | {"model": "m"})


def _prompt_of(body):
    """All its text, and the length of that up to each breakpoint."""
    contents = [body.get("system", "")]
    contents += [turn["content"] for turn in body.get("messages") or body["input"]]
    text, breakpoints = "", []
    for content in contents:
        for part in [{"text": content}] if isinstance(content, str) else content:
            text += part["text"]
            if any(mark in part for mark in _MARKS):
                breakpoints.append(len(text))
    return text, breakpoints


def _completion(answer, tokens, read, written):
    details = {"cached_tokens": read, "cache_write_tokens": written}
    usage = {"prompt_tokens": tokens, "completion_tokens": 2, "prompt_tokens_details": details}
    return {"choices": [{"message": {"content": answer}, "finish_reason": "stop"}], "usage": usage}


def _response(answer, tokens, read, written):
    details = {"cached_tokens": read, "cache_write_tokens": written}
    usage = {"input_tokens": tokens, "output_tokens": 2, "input_tokens_details": details}
    output = [{"type": "message", "content": [{"type": "output_text", "text": answer}]}]
    return {"status": "completed", "output": output, "usage": usage}


def _message(answer, tokens, read, written):
    usage = {
        "input_tokens": tokens - read - written,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "output_tokens": 2,
    }
    content = [{"type": "text", "text": answer}]
    return {"content": content, "stop_reason": "end_turn", "usage": usage}


_ENVELOPES = {"completions": _completion, "responses": _response, "messages": _message}


def rubric(tokens, seed=0):
    words = ("weigh", "the", "evidence", "of", "skill", "against", "each", "requirement", "fairly")
    dice = random.Random(seed)
    lines = [" ".join(dice.choices(words, k=12)) + "." for _ in range(tokens // 10)]
    return "\n".join(lines)[: 4 * tokens]
