"""Reads a field with the study's own pattern or function."""

import hashlib
import inspect
import json
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from samecase.answers.objects import Unreadable
from samecase.errors import InputError
from samecase.files.functions import as_data, load_function
from samecase.records.answers import AnswerField


def read_own_format(text: str, name: str, field: AnswerField) -> Any:
    """The field's answer, which has yet to be checked against its type."""
    if field.pattern is not None:
        return _matched(text, name, field.pattern)
    return _returned(text, name, field.function.call)


def _matched(text: str, name: str, pattern: str) -> str:
    found: set[str] = {each.strip() for each in re.findall(pattern, text, re.MULTILINE)} - {""}
    if not found:
        raise Unreadable(f"the pattern of {name} does not match")
    if len(found) > 1:
        raise Unreadable(f"the pattern of {name} matches several different answers")
    return found.pop()


def _returned(text: str, name: str, function: Callable[[str], Any]) -> Any:
    try:
        answer = function(text)
        answer = (
            answer if isinstance(answer, str) else json.loads(json.dumps(answer, default=as_data))
        )
    except (Exception, SystemExit) as error:
        # The error's own message may quote the reply, which a report without text must not show.
        frame = traceback.extract_tb(error.__traceback__)[:2][-1]
        where = f"{Path(frame.filename).name}:{frame.lineno}"
        raise Unreadable(
            f"the function of {name} raised {type(error).__name__} at {where}"
        ) from None
    if answer is None:
        raise Unreadable(f"the function of {name} found no answer")
    return answer


def with_function_loaded(field: AnswerField, folder: Path, place: str) -> AnswerField:
    if field.function is None:
        return field
    try:
        return field.model_copy(update={"function": _OwnFunction(field.function, folder)})
    except InputError as error:
        raise InputError(error.problem, place=place) from None


class _OwnFunction:
    """A field's function, loaded. As text, it is what a frozen plan knows the function by."""

    def __init__(self, given: str | Callable[[str], Any], folder: Path) -> None:
        self._given, self._folder = given, folder.resolve()
        self.call = load_function(given, folder) if isinstance(given, str) else given
        self._name = given if isinstance(given, str) else getattr(given, "__name__", "callable")
        if inspect.iscoroutinefunction(self.call) or not _takes_one_text(self.call):
            raise InputError(
                f'"{self._name}" has to be a plain function, not async, that takes the text of '
                "the reply as its one argument."
            )
        self._code = _source_of(self.call, whole_file=isinstance(given, str))

    def __str__(self) -> str:
        return f"{self._name} {hashlib.sha256(self._code).hexdigest()[:16]}"

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker of a cluster cannot import what was loaded from a file, so it loads that again.
        return _OwnFunction, (self._given, self._folder)


def _takes_one_text(function: Any) -> bool:
    try:
        inspect.signature(function).bind("")
    except TypeError:
        return False
    except ValueError:
        pass  # Some built-in functions, such as int, do not tell their arguments.
    return True


def _source_of(function: Any, *, whole_file: bool) -> bytes:
    """Empty where Python has no source, as for a built-in function."""
    try:
        if whole_file:
            return Path(inspect.getfile(inspect.unwrap(function))).read_text("utf-8").encode()
        return inspect.getsource(function).encode()
    except (OSError, TypeError, UnicodeError):
        return b""
