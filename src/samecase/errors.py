"""Errors that people are meant to read: each gives the place, the cause and the fix."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

_EXTRAS = {
    "local": ("torch", "transformers", "llguidance"),
    "serve": ("fastapi", "uvicorn", "argon2", "prometheus_client"),
    "dask": ("distributed", "cloudpickle"),
}


class InputError(Exception):
    """Something in a study, a file or an option needs the user's attention."""

    def __init__(self, problem: str, *, place: object = None) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = str(place) if place else None


class Unfaithful(Exception):
    """An edit cannot be made inside a file without changing more, or less. The message says why."""


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _EXTRAS[extra]))


def require_extra(extra: str, needed_by: str) -> None:
    if not has_extra(extra):
        command = f'pip install "samecase[{extra}]{_installed_from()}"'
        raise InputError(f'{needed_by} needs the "{extra}" extra. Run: {command}')


def _installed_from() -> str:
    """The wheel, folder or repository, if it was not an index. Installers record it (PEP 610)."""
    from importlib.metadata import distribution

    origin = json.loads(distribution("samecase").read_text("direct_url.json") or "{}")
    if pinned := origin.get("vcs_info"):
        return f" @ {pinned['vcs']}+{origin['url']}@{pinned['commit_id']}"
    return f" @ {origin['url']}" if origin else ""


def listing(values: Iterable[object], most: int = 12, width: int = 60) -> str:
    """Quote a few values for a message."""
    shown = [f'"{str(value)[:width]}"' for value in values]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones."""
    options = {option.casefold(): option for option in known}
    if close := get_close_matches(word.casefold(), options, n=1, cutoff=0.7):
        return f'Did you mean "{options[close[0]]}"?'
    return f"Choose from {listing(options.values(), most=20)}." if options else "There are none."
