"""What a function is known by in its calls' keys, so that a changed one is asked again.

This is a stored format. A function that uses only numbers and strings keeps the hash that the
first release gave it.
"""

import functools
import hashlib
import inspect
from pathlib import Path
from typing import Any

from samecase.providers.function_inputs import other_inputs


def function_hash(function: Any, *, whole_file: bool) -> str:
    """`whole_file` says that the function was named in a study, and so is known by its file."""
    described = _code_of(function, whole_file=whole_file)
    if not (whole_file and _has_a_file(function)):
        described += other_inputs(function)
    return hashlib.sha256(described.encode(errors="surrogatepass")).hexdigest()[:16]


def _has_a_file(function: Any) -> bool:
    if isinstance(function, functools.partial):
        return _has_a_file(function.func)
    function = inspect.unwrap(getattr(function, "__func__", function))
    return inspect.isfunction(function) and Path(function.__code__.co_filename).is_file()


def _code_of(function: Any, *, whole_file: bool) -> str:
    """The function's code and the plain values that it uses, so that a change is asked anew."""
    if isinstance(function, functools.partial):
        bound = _plain_values([*function.args, *function.keywords.values()])
        return _code_of(function.func, whole_file=whole_file) + bound
    state = _object_state(function)
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not inspect.isfunction(function):
        return type(function).__qualname__ + state
    code = function.__code__
    if whole_file and Path(code.co_filename).is_file():
        return Path(code.co_filename).read_text("utf-8", errors="replace")
    outer = inspect.getclosurevars(function)
    values = [*code.co_consts, *(function.__defaults__ or ()), *outer.nonlocals.values()]
    values += [outer.globals[name] for name in sorted(outer.globals)]
    return code.co_code.hex() + repr(code.co_names) + _plain_values(values) + state


def _object_state(function: Any) -> str:
    """The plain attributes of a bound method's object, or of a callable object."""
    if inspect.isfunction(function):
        return _plain_values([])
    owner = getattr(function, "__self__", function)
    return _plain_values(list(getattr(owner, "__dict__", {}).values()))


def _plain_values(values: list[Any]) -> str:
    """Only numbers and strings count: another object's repr may hold its address in memory."""
    return repr([value for value in values if isinstance(value, bool | int | float | str)])
