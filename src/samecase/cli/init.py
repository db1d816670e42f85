"""`samecase init`: writes a first study file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from samecase.cli.options import option
from samecase.errors import has_extra

DEMO_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"


def init(
    recipe: Annotated[str, typer.Argument(help="The experiment; --list shows them all.")] = "rate",
    folder: Annotated[Path, option("DIR", "Where to write it.")] = Path(),
    model: Annotated[str | None, option("PROVIDER/MODEL", "The model to audit.")] = None,
    base_url: Annotated[str | None, option("URL", "An OpenAI-compatible server.")] = None,
    cases: Annotated[Path | None, option("PATH", "Your own cases: a pattern or a table.")] = None,
    domain: Annotated[
        str, typer.Option(metavar="NAME", help="hiring, lending, triage or aid.")
    ] = "hiring",
    format: Annotated[str | None, option("NAME", "Answer as text, json or function.")] = None,
    judge: Annotated[str | None, option("PROVIDER/MODEL", "For the judge recipe.")] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the recipes.")] = False,
) -> None:
    """Write a study file from a recipe."""
    from samecase.study.recipes import (
        SEARCH_RECIPE,
        Choices,
        as_search_model,
        descriptions,
        write_recipe,
    )

    if show_list:
        for name, description in descriptions().items():
            print(f"{name:18} {description}")
        return
    if recipe == SEARCH_RECIPE:
        model = as_search_model(model) if model else _default_search_model(base_url)
    model = model or _default_model(base_url)
    choices = Choices(
        model=model,
        base_url=base_url,
        cases=_as_seen_from(folder, cases) if cases else None,
        domain=domain,
        format=format,
        judge=judge,
    )
    written = write_recipe(recipe, folder, choices)
    study = folder / "study.yaml"
    print(f"Wrote {', '.join(map(str, written))}, which audits {model}.")
    print(f"Next: samecase plan {study}, then samecase run {study}")


def _as_seen_from(folder: Path, path: Path) -> str:
    """The path as a study in that folder has to write it, with forward slashes."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return path.absolute().as_posix()


def _default_search_model(base_url: str | None) -> str:
    if _default_model(base_url) == DEMO_MODEL:
        return "embedding/sentence-transformers/all-MiniLM-L6-v2"
    return "embedding_api/text-embedding-3-small"


def _default_model(base_url: str | None) -> str:
    """A hosted model, unless there is no sign of an API and a local model can run instead."""
    from samecase.records.provider_models import DEFAULT_MODEL

    has_api = base_url or os.environ.get("OPENAI_API_KEY")
    if has_extra("local") and not has_api:
        return DEMO_MODEL
    return DEFAULT_MODEL
