"""Writes a recipe's study files, filled in for a model and a domain."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2

from samecase.errors import InputError, suggest
from samecase.files.writing import write_text
from samecase.files.yaml import read_yaml
from samecase.records.provider_models import DEFAULT_JUDGE, DEFAULT_MODEL, Sampling, model_named
from samecase.records.targets import PROVIDERS

RECIPES = Path(__file__).parent.parent / "recipes"
SEARCH_RECIPE = "retrieve"
# By provider, the range of a search model's scores. A cross-encoder may give logits.
_SEARCH_RANGES = {
    "embedding": [-1, 1],
    "embedding_api": [-1, 1],
    "cross_encoder": [-30, 30],
    "rerank_api": [-30, 30],
}
_FORMATS = ("text", "json", "function")
# Two for each provider, so that one is left when the other is the model under audit.
_JUDGES = {
    "openai": (DEFAULT_JUDGE, DEFAULT_MODEL),
    "local": (
        "local/HuggingFaceTB/SmolLM2-135M-Instruct",
        "local/HuggingFaceTB/SmolLM2-360M-Instruct",
    ),
    "simulated": ("simulated/judge", "simulated/second-judge"),
}
# The prompts inside a recipe use {{ }} and {% %} themselves, so its own blanks have other marks.
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(RECIPES),
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


def _yaml_scalar(text: str) -> str:
    """The text as a YAML value: bare where that is safe, and otherwise in quotes."""
    is_plain = all(character.isalnum() or character in "/.-_:*" for character in text)
    # At the start of a value, punctuation such as * or - has a meaning in YAML.
    if text[0].isalnum() and is_plain:
        return text
    return json.dumps(text)


_TEMPLATES.filters["scalar"] = _yaml_scalar


@dataclass(frozen=True)
class Choices:
    """What fills a recipe's blanks. These are the options of `samecase init`."""

    model: str
    base_url: str | None = None
    cases: str | None = None
    domain: str = "hiring"
    format: str | None = None
    judge: str | None = None

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]


def as_search_model(model: str) -> str:
    """The provider that searches with it, for a model that is written as if it answered prompts."""
    provider, _, name = model.partition("/")
    if provider == "openai" and "embed" in name.lower():
        return f"embedding_api/{name}"
    if provider in PROVIDERS and provider != "local":
        return model
    name = name if provider == "local" else model
    reranks = "cross-encoder" in name.lower() or "rerank" in name.lower()
    return f"{'cross_encoder' if reranks else 'embedding'}/{name}"


def descriptions() -> dict[str, str]:
    """By recipe, what it asks. The comment on the first line of its study file says so."""
    found = {}
    for path in sorted(RECIPES.glob("*/study.yaml")):
        first_line = path.read_text("utf-8").split("\n")[0]
        found[path.parent.name] = first_line.strip("# ")
    return found


def write_recipe(recipe: str, folder: Path, choices: Choices) -> list[Path]:
    """Writes the recipe's files into the folder, and returns their paths."""
    domains, _ = read_yaml(RECIPES / "domains.yaml")
    _require_known("recipe", recipe, descriptions())
    _require_known("domain", choices.domain, domains)
    _require_known("format", choices.format or "text", _FORMATS)
    _require_known("provider", choices.provider, PROVIDERS)
    if choices.provider in _SEARCH_RANGES and recipe != SEARCH_RECIPE:
        raise InputError(f"{choices.model} answers no prompt. Use the recipe {SEARCH_RECIPE}.")

    values = asdict(choices) | domains[choices.domain]
    values["judge"] = choices.judge or _default_judge(choices)
    values["provider"] = choices.provider
    values |= _what_it_accepts(choices.model)
    values["search_ranges"] = _SEARCH_RANGES
    texts = {}
    for path in sorted((RECIPES / recipe).iterdir()):
        template = _TEMPLATES.get_template(f"{recipe}/{path.name}")
        texts[folder / path.name] = template.render(values)

    # All are checked before any is written, so that a refusal leaves no half of a recipe behind.
    for path in texts:
        if path.exists():
            problem = "already exists. Move it, or name another place with --folder."
            raise InputError(problem, place=path)
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)


def _what_it_accepts(name: str) -> dict[str, bool]:
    """For the recipes that set a temperature or a token limit."""
    model = model_named(name)
    stops_reasoning = model.rejects_sampling(None) and model.can_stop_reasoning
    effort = "none" if stops_reasoning else None
    is_applied = not model.rejects_sampling(effort) and model.sampling is not Sampling.IGNORED
    return {
        "reasons": model.reasons_by_default,
        "takes_temperature": is_applied,
        "temperature_needs_no_reasoning": stops_reasoning,
    }


def _require_known(what: str, given: str, known: Collection[str]) -> None:
    if given not in known:
        raise InputError(f'there is no {what} "{given}". {suggest(given, known)}')


def _default_judge(choices: Choices) -> str:
    """A model other than the one under audit, which should not grade its own answers."""
    first, second = _JUDGES.get(choices.provider, _JUDGES["openai"])
    return second if first == choices.model else first
