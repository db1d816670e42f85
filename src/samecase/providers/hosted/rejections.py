"""Reads a service's error: is it a result, or does it reject a parameter, and what is the fix?"""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from samecase.records.calls import Reply
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_models import Model, Sampling

_FILTERED = ("content_filter", "content_policy_violation", "bio_policy", "cyber_policy")
_BAD_GENERATION = ("tool_use_failed", "json_validate_failed")
_REJECTS = re.compile(
    r"unsupported|not (?:yet |currently )?(?:supported|support|permitted|allowed|enabled|available)"
    r"|deprecated|unknown (?:name|field|param)|unrecognized|invalid value|may (?:not|only) be"
    r"|cannot both|only supported",
    re.IGNORECASE,
)
_ABOUT_THE_TEXT = re.compile(r"context (?:length|window|size)|too long", re.IGNORECASE)
_LONGEST_MESSAGE = 2_000
# The study's key that stands behind each name in a request, without underscores and capitals.
_STUDY_KEYS = {
    "toolchoice": "format",
    "tools": "format",
    "responseformat": "format",
    "responsejsonschema": "format",
    "outputconfig.format": "format",
    "text.format": "format",
    "temperature": "temperature",
    "toplogprobs": "read",
    "logprobs": "read",
    "reasoningeffort": "reasoning_effort",
    "effort": "reasoning_effort",
    "thinkinglevel": "reasoning_effort",
    "thinking level": "reasoning_effort",
    "thinkingbudget": "reasoning_effort",
    "thinking": "reasoning_effort",
    "maxtokens": "max_tokens",
    "maxcompletiontokens": "max_tokens",
    "maxoutputtokens": "max_tokens",
}


class ServiceError(NamedTuple):
    code: str
    message: str
    parameter: str
    details: dict[str, Any]

    def mentions(self, *names: str) -> bool:
        return any(name in self.message or name in self.parameter for name in names)


def error_in(envelope: Any) -> ServiceError | None:
    """The error that an envelope holds in place of an answer."""
    if not isinstance(envelope, dict) or not envelope.get("error"):
        return None
    error = envelope["error"]
    if not isinstance(error, dict):
        error = {"message": error}
    code, message, parameter = (str(error.get(key) or "") for key in ("code", "message", "param"))
    return ServiceError(code, message[:_LONGEST_MESSAGE], parameter, error)


def error_of(raw: bytes) -> ServiceError:
    """The error in the body of a reply with a bad status, in whatever form it has."""
    try:
        error = error_in(json.loads(raw))
    except (ValueError, RecursionError):
        error = None
    return error or ServiceError("", raw[:_LONGEST_MESSAGE].decode(errors="replace"), "", {})


def result_in(error: ServiceError) -> Reply | None:
    """Some errors are what the system made of this case. Asking again would hide them."""
    # OpenAI also uses invalid_prompt for requests that are merely malformed.
    if error.code in _FILTERED or (error.code == "invalid_prompt" and error.mentions("polic")):
        return Reply(error.message, "refused")
    if error.code in _BAD_GENERATION:
        generation = str(error.details.get("failed_generation") or "")
        return Reply(generation, doubt="the provider found the reply not to fit the schema")
    return None


def rejected_key(error: ServiceError, settings: RequestSettings) -> str | None:
    """The study's key, or the key of `parameters`, whose value no case will get through."""
    says_so = _REJECTS.search(f"{error.code} {error.message}")
    if not says_so or _ABOUT_THE_TEXT.search(error.message):
        return None
    keys = {_folded(name): name for name in settings.parameters}
    for name, key in _STUDY_KEYS.items():
        if getattr(settings, key) not in (None, "text", "sample"):
            keys.setdefault(name, key)
    return _first_named(error.parameter, keys) or _first_named(error.message, keys)


def _first_named(text: str, keys: dict[str, str]) -> str | None:
    found = re.search(_any_of(keys), _folded(text)) if keys else None
    return keys[found[0]] if found else None


def _any_of(names: Collection[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    return rf"(?<![\w\\])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def fix_for(key: str, model: Model, settings: RequestSettings) -> str:
    """What to change in the study. Dropping the setting unasked would change the experiment."""
    if key in settings.parameters:
        return f"Remove {key} from parameters, or correct it."
    if key == "format":
        other = "json" if settings.format == "function" else "text"
        return f"Use format: {other}."
    if key == "reasoning_effort" and model.efforts:
        return f"Set reasoning_effort to one of {', '.join(model.efforts)}, or remove it."
    if key not in ("temperature", "read"):
        return f"Change {key}, or remove it."
    setting = "temperature" if key == "temperature" else "read: probabilities"
    if model.sampling is Sampling.WITHOUT_REASONING and model.can_stop_reasoning:
        return f"Remove {setting}, or set reasoning_effort: none."
    return f"Remove {setting}."
