"""Errors that people are meant to read: each gives the place, the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something in a study, a file or an option needs the user's attention."""

    def __init__(self, problem: str, *, place: object = None) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = str(place) if place else None


class Unfaithful(Exception):
    """An edit cannot be made inside a file without changing more, or less. The message says why."""


def missing_extra(extra: str, needed_by: str) -> InputError:
    command = f'pip install ".[{extra}]"'
    return InputError(
        f'{needed_by} needs the "{extra}" extra. In the samecase folder, run: {command}'
    )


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
