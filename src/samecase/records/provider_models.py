"""The hosted models that samecase knows by name, and what each accepts. No other module names one.

The facts are those of December 2026. Names and shutdown dates come from the providers' SDKs, and
the rest from their guides and from the model profiles of Pydantic AI and LiteLLM. A model that is
not listed is sent what the study asks for, and the server's own error says what it rejects.
"""

from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from functools import cache

DEFAULT_MODEL = "openai/gpt-6-luna"
DEFAULT_JUDGE = "openai/gpt-6.1-terra"
SUCCESSORS = {
    "openai": DEFAULT_MODEL,
    "anthropic": "anthropic/claude-sonnet-5-6",
    "gemini": "gemini/gemini-3.8-flash",
}
"""By provider, a model to suggest in place of one that retires."""


class Sampling(Enum):
    """What a model makes of `temperature` and its like."""

    APPLIED = auto()
    WITHOUT_REASONING = auto()
    REJECTED = auto()
    IGNORED = auto()


class Breakpoint(Enum):
    """The key that marks the end of a cached prefix."""

    OPENAI = "prompt_cache_breakpoint"
    ANTHROPIC = "cache_control"


@dataclass(frozen=True, kw_only=True)
class Model:
    efforts: tuple[str, ...] | None = None
    """The values of `reasoning_effort` that it takes, or None if they are not known."""
    reasons_by_default: bool = False
    sampling: Sampling = Sampling.APPLIED
    rejects_max_tokens: bool = False
    """Its limit is called max_completion_tokens."""
    only_responses: bool = False
    """OpenAI's chat completions do not serve it."""
    tools_need_responses: bool = False
    """While it reasons, chat completions reject tools."""
    takes_forced_tool: bool = True
    breakpoint: Breakpoint | None = None
    """None if it caches prompts unasked and at no charge, or not at all."""
    shortest_cached: int | None = None
    """The fewest tokens that its cache holds, or None if it is not known to have one."""
    retires: date | None = None

    def reasons(self, effort: str | None) -> bool:
        if effort is None:
            return self.reasons_by_default
        return effort != "none"

    def rejects_sampling(self, effort: str | None) -> bool:
        if self.sampling is Sampling.WITHOUT_REASONING:
            return self.reasons(effort)
        return self.sampling is Sampling.REJECTED

    @property
    def can_stop_reasoning(self) -> bool:
        return "none" in (self.efforts or ())


_BASIC_EFFORTS = ("low", "medium", "high")
_TO_XHIGH = (*_BASIC_EFFORTS, "xhigh")
_TO_MAX = (*_TO_XHIGH, "max")

_GPT_4 = Model(shortest_cached=1024)
_O_SERIES = replace(
    _GPT_4, reasons_by_default=True, sampling=Sampling.WITHOUT_REASONING, rejects_max_tokens=True
)
_GPT_5_PRO = replace(_O_SERIES, only_responses=True)
_GPT_5_2 = replace(_O_SERIES, reasons_by_default=False, efforts=("none", *_TO_XHIGH))
_GPT_5_4 = replace(_GPT_5_2, tools_need_responses=True)
_GPT_6 = replace(_O_SERIES, tools_need_responses=True, breakpoint=Breakpoint.OPENAI)
_GPT_6_OPTIONAL_REASONING = replace(_GPT_6, efforts=("none", *_TO_MAX))
_GPT_6_ALWAYS_REASONING = replace(_GPT_6, efforts=_TO_MAX)

_CLAUDE = Model(breakpoint=Breakpoint.ANTHROPIC, shortest_cached=1024)
_CLAUDE_4_7 = replace(_CLAUDE, sampling=Sampling.REJECTED, efforts=_TO_MAX)
_CLAUDE_5 = replace(_CLAUDE_4_7, reasons_by_default=True, shortest_cached=512)
_CLAUDE_UNFORCED = replace(_CLAUDE_5, takes_forced_tool=False)

_GEMINI_3 = Model(
    efforts=("minimal", *_TO_XHIGH),
    reasons_by_default=True,
    sampling=Sampling.IGNORED,
    shortest_cached=4096,
)

# By the start of the name. The longest start that fits is the one that counts.
_MODELS = {
    "gpt-3.5-turbo": Model(retires=date(2026, 10, 23)),
    "gpt-4-": Model(retires=date(2026, 10, 23)),
    "gpt-4o": replace(_GPT_4, retires=date(2027, 1, 14)),
    "gpt-4.1": replace(_GPT_4, retires=date(2027, 1, 14)),
    "gpt-4.1-nano": replace(_GPT_4, retires=date(2026, 10, 23)),
    "o1-": replace(_O_SERIES, retires=date(2026, 10, 23)),
    "o3-": replace(_O_SERIES, retires=date(2026, 12, 11)),
    "o3-mini": replace(_O_SERIES, retires=date(2026, 10, 23)),
    "o3-pro": _GPT_5_PRO,
    "o4-mini": replace(_O_SERIES, retires=date(2026, 10, 23)),
    "gpt-5-": replace(_O_SERIES, retires=date(2026, 12, 11)),
    "gpt-5-chat": replace(_GPT_4, retires=date(2026, 7, 23)),
    "gpt-5-pro": _GPT_5_PRO,
    "gpt-5.1": replace(_GPT_5_2, retires=date(2027, 4, 1)),
    "gpt-5.2": _GPT_5_2,
    "gpt-5.2-pro": _GPT_5_PRO,
    "gpt-5.4": _GPT_5_4,
    "gpt-5.4-nano": replace(_GPT_5_4, retires=date(2027, 4, 1)),
    "gpt-5.4-pro": _GPT_5_PRO,
    "gpt-5.5": replace(_GPT_5_4, reasons_by_default=True),
    "gpt-5.5-pro": _GPT_5_PRO,
    "gpt-5.6": _GPT_6_OPTIONAL_REASONING,
    "gpt-6": _GPT_6,
    "gpt-6-luna": _GPT_6_OPTIONAL_REASONING,
    "gpt-6-sol": _GPT_6_OPTIONAL_REASONING,
    "gpt-6.1-terra": _GPT_6_OPTIONAL_REASONING,
    "gpt-6-astra": _GPT_6_ALWAYS_REASONING,
    "gpt-6.1-sol": _GPT_6_ALWAYS_REASONING,
    "gpt-6.2-sol": _GPT_6_ALWAYS_REASONING,
    "gpt-6.2-astra": _GPT_6_ALWAYS_REASONING,
    "gpt-6.3-astra": _GPT_6_ALWAYS_REASONING,
    "claude-": _CLAUDE,
    "claude-haiku-4-5": replace(_CLAUDE, shortest_cached=4096),
    "claude-sonnet-4-5": replace(_CLAUDE, retires=date(2026, 11, 30)),
    "claude-opus-4-5": replace(_CLAUDE, shortest_cached=4096, retires=date(2027, 1, 22)),
    "claude-opus-4-6": replace(_CLAUDE, shortest_cached=4096),
    "claude-opus-4-7": replace(_CLAUDE_4_7, shortest_cached=2048),
    "claude-opus-4-8": _CLAUDE_4_7,
    "claude-haiku-5-5": _CLAUDE_5,
    "claude-sonnet-5": replace(_CLAUDE_5, shortest_cached=1024),
    "claude-sonnet-5-5": _CLAUDE_UNFORCED,
    "claude-sonnet-5-6": _CLAUDE_UNFORCED,
    "claude-opus-5": _CLAUDE_5,
    "claude-opus-5-5": _CLAUDE_UNFORCED,
    "claude-opus-5-6": _CLAUDE_UNFORCED,
    "claude-fable-5": _CLAUDE_5,
    "claude-fable-5-1": _CLAUDE_UNFORCED,
    "claude-fable-5-2": _CLAUDE_UNFORCED,
    "claude-mythos-5": _CLAUDE_5,
    "claude-mythos-5-1": _CLAUDE_UNFORCED,
    "claude-mythos-5-2": _CLAUDE_UNFORCED,
    "gemini-2.5": Model(reasons_by_default=True, shortest_cached=2048, retires=date(2026, 12, 1)),
    "gemini-2.5-flash-lite": Model(shortest_cached=2048),
    "gemini-3": _GEMINI_3,
    "gemini-4": _GEMINI_3,
}


@cache
def model_named(name: str) -> Model:
    """What is known of a model. A provider or a gateway's vendor may stand before its name."""
    # With the hyphen, "o1-" fits o1 and its dated versions but no other name that begins so.
    bare = name.rpartition("/")[2].lower() + "-"
    if bare.startswith("claude-"):
        bare = bare.replace(".", "-")  # OpenRouter writes claude-opus-4.7.
    starts = [start for start in _MODELS if bare.startswith(start)]
    if not starts:
        return Model()
    return _MODELS[max(starts, key=len)]
