"""Writes a recipe's study files, filled in for a model and a domain."""

import json
from dataclasses import dataclass
from pathlib import Path

import jinja2

from samecase.errors import InputError, suggest
from samecase.files.writing import write_text
from samecase.files.yaml import read_yaml
from samecase.records.targets import PROVIDERS

RECIPES = Path(__file__).parent.parent / "recipes"
_FORMATS = ("text", "json", "function")
_OTHER_JUDGES = {
    "openai": ("openai/gpt-4o", "openai/gpt-4o-mini"),
    "local": (
        "local/HuggingFaceTB/SmolLM2-135M-Instruct",
        "local/HuggingFaceTB/SmolLM2-360M-Instruct",
    ),
    "simulated": ("simulated/judge", "simulated/second-judge"),
}
# The prompts inside a recipe use {{ }} themselves.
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
_TEMPLATES.filters["scalar"] = lambda text: (
    text
    if text[0].isalnum() and all(c.isalnum() or c in "/.-_:*" for c in text)
    else json.dumps(text)
)


@dataclass(frozen=True)
class Choices:
    model: str
    base_url: str | None = None
    cases: str | None = None
    domain: str = "hiring"
    format: str | None = None
    judge: str | None = None


def descriptions() -> dict[str, str]:
    """The first line of each recipe says what it asks."""
    studies = sorted(RECIPES.glob("*/study.yaml"))
    return {
        path.parent.name: path.read_text("utf-8").split("\n")[0].strip("# ") for path in studies
    }


def write_recipe(recipe: str, folder: Path, choices: Choices) -> list[Path]:
    domains, _ = read_yaml(RECIPES / "domains.yaml")
    provider = choices.model.partition("/")[0]
    for what, given, known in (
        ("recipe", recipe, descriptions()),
        ("domain", choices.domain, domains),
        ("format", choices.format or "text", _FORMATS),
        ("provider", provider, PROVIDERS),
    ):
        if given not in known:
            raise InputError(f'there is no {what} "{given}". {suggest(given, known)}')
    others = _OTHER_JUDGES.get(provider, _OTHER_JUDGES["openai"])
    judges = (each for each in others if each != choices.model)
    values = vars(choices) | domains[choices.domain] | {"judge": choices.judge or next(judges)}
    texts = {
        folder / path.name: _TEMPLATES.get_template(f"{recipe}/{path.name}").render(
            values, provider=provider
        )
        for path in sorted((RECIPES / recipe).iterdir())
    }
    for path in (path for path in texts if path.exists()):
        raise InputError(
            "already exists. Move it, or name another place with --folder.", place=path
        )
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)
