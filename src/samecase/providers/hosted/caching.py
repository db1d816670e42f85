"""Gets a provider to read what the prompts share from its cache, at a fraction of the price."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import AsyncIterator
from typing import Any

from samecase.records.calls import Opening
from samecase.records.provider_models import Breakpoint

SHORTEST_CACHED = 1500
"""In characters. No provider caches under 512 tokens, and a hint that is too early is free."""
HINT_NAMES = ("prompt_cache", "cache_control")
"""One of these is a part of every key that a hint adds."""

_MARKS = {Breakpoint.OPENAI: {"mode": "explicit"}, Breakpoint.ANTHROPIC: {"type": "ephemeral"}}
# Anthropic's five minutes are the shortest lifetime. Each read renews it.
_STAYS_WARM = 240.0


def with_hints(body: dict[str, Any], opening: Opening, style: Breakpoint) -> dict[str, Any]:
    """The same texts, in parts, with a breakpoint where the shared opening ends.

    The body is that of chat completions, of the Responses API or of Anthropic's messages.
    """
    turns_key = "input" if "input" in body else "messages"
    part_type = "input_text" if turns_key == "input" else "text"
    *earlier, user = [dict(turn) for turn in body[turns_key]]
    hinted = body | {turns_key: [*earlier, user]}
    mark = {style.value: _MARKS[style]}

    def split(holder: dict[str, Any], key: str, shared: str) -> bool:
        text = holder[key]
        rest = text[len(shared) :]
        # Anthropic rejects a part that is only white space.
        if not shared.strip() or not text.startswith(shared) or rest.isspace():
            return False
        holder[key] = [{"type": part_type, "text": shared, **mark}]
        if rest:
            holder[key].append({"type": part_type, "text": rest})
        return True

    if opening.length >= SHORTEST_CACHED and not split(user, "content", opening.prompt):
        if earlier:
            split(earlier[0], "content", opening.system_prompt)
        elif "system" in body:
            split(hinted, "system", opening.system_prompt)
    if style is Breakpoint.OPENAI:
        # Its own breakpoint, at the very end, pays for a write that only a repeat would read.
        if not opening.repeated:
            hinted["prompt_cache_options"] = {"mode": "explicit"}
        if opening.length >= SHORTEST_CACHED:
            hinted.setdefault("prompt_cache_key", _routing_key(opening))
    return hinted


def _routing_key(opening: Opening) -> str:
    """Calls with the same key go to the same machines, and so find each other's prefix."""
    text = opening.system_prompt + opening.prompt
    return "samecase-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class CacheWarmer:
    """Sends the first call with an opening alone. Calls beside it would each pay to write it.

    The others keep their order, so the groups stay as interleaved as the plan made them.
    """

    def __init__(self) -> None:
        self._last_used: dict[Opening, float] = {}
        self._being_written: dict[Opening, asyncio.Event] = {}

    @contextlib.asynccontextmanager
    async def turn(self, opening: Opening) -> AsyncIterator[None]:
        written = None
        if opening in self._being_written:
            await self._being_written[opening].wait()
        elif not self._is_warm(opening):
            written = self._being_written[opening] = asyncio.Event()
        try:
            yield
            self._last_used[opening] = time.monotonic()
        finally:
            if written:
                del self._being_written[opening]
                written.set()

    def _is_warm(self, opening: Opening) -> bool:
        last_used = self._last_used.get(opening)
        return last_used is not None and time.monotonic() - last_used < _STAYS_WARM
