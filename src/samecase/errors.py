"""Errors that people are meant to read: each gives the place, the cause and the fix."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

_MODULES_OF_EXTRA = {
    "local": ("torch", "transformers", "llguidance"),
    "serve": ("fastapi", "uvicorn", "argon2", "prometheus_client"),
    "dask": ("distributed", "cloudpickle"),
}
# How alike a known word must be, from 0 to 1, to be offered as what the user meant.
_LEAST_SIMILARITY = 0.7
_MOST_CHOICES_SHOWN = 20


class InputError(Exception):
    """Something in a study, a file or an option needs the user's attention."""

    def __init__(self, problem: str, *, place: object = None) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = str(place) if place else None


class Unfaithful(Exception):
    """An edit cannot be made inside a file without changing more, or less. The message says why."""


def has_extra(extra: str) -> bool:
    """Whether an optional part of samecase, such as "local", is installed. Imports nothing."""
    return all(find_spec(module) for module in _MODULES_OF_EXTRA[extra])


def require_extra(extra: str, needed_by: str) -> None:
    """Raises an error with the command that installs the extra, if it is missing."""
    if has_extra(extra):
        return
    requirement = f"samecase[{extra}]"
    origin = _installed_from()
    if origin:
        requirement += f" @ {origin}"
    raise InputError(f'{needed_by} needs the "{extra}" extra. Run: pip install "{requirement}"')


def _installed_from() -> str | None:
    """The wheel, folder or repository that samecase came from, or None if it was an index.

    Installers record this in direct_url.json (PEP 610).
    """
    # This import is slow, and every command loads this module.
    from importlib.metadata import distribution

    record = json.loads(distribution("samecase").read_text("direct_url.json") or "{}")
    if not record:
        return None
    repository = record.get("vcs_info")
    if repository:
        return f"{repository['vcs']}+{record['url']}@{repository['commit_id']}"
    return str(record["url"])


def listing(values: Iterable[object], most: int = 12, width: int = 60) -> str:
    """Quotes the first `most` values, each cut to `width` characters, and counts the rest."""
    quoted = [f'"{str(value)[:width]}"' for value in values]
    text = ", ".join(quoted[:most])
    if len(quoted) > most:
        text += f" and {len(quoted) - most} more"
    return text


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones: the closest, or else a list of them."""
    spellings = {option.casefold(): option for option in known}
    if not spellings:
        return "There are none."
    closest = get_close_matches(word.casefold(), spellings, n=1, cutoff=_LEAST_SIMILARITY)
    if closest:
        return f'Did you mean "{spellings[closest[0]]}"?'
    return f"Choose from {listing(spellings.values(), most=_MOST_CHOICES_SHOWN)}."
