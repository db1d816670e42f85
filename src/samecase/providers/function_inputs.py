"""Finds the tables, constants and helpers that a callable uses, and describes them alike in any
process.

It follows the user's own code, and stops at installed packages, whose objects hold connections
and keys. What the code writes to, such as a log or a cache, is its state and no input.
"""

import dataclasses
import datetime
import enum
import functools
import hashlib
import inspect
import numbers
import re
import sys
import sysconfig
from collections import deque
from collections.abc import Mapping, Set
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from samecase.providers.bytecode import globals_read, labels_in, names_written, with_inner_code

_PLAIN = (bool, int, float, str)
_SHOWN_BY_REPR = (
    *_PLAIN,
    bytes,
    numbers.Number,
    enum.Enum,
    range,
    PurePath,
    datetime.date,
    datetime.timedelta,
)
_DEEPEST = 40


def other_inputs(function: Any) -> str:
    """A hash of all but the function's own bytecode, numbers and strings. Empty if that is all."""
    reader = _Reader()
    # Each pass can find more code, and with it more attributes that are read or written.
    while True:
        known = (len(reader.attributes), len(reader.written))
        parts = reader.outermost(function)
        if known == (len(reader.attributes), len(reader.written)):
            break
    return _digest("\n".join(parts).encode(errors="surrogatepass")) if parts else ""


class _Reader:
    def __init__(self) -> None:
        self.attributes = {"__call__"}
        """The names that the code found so far may look up on an object."""
        self.written: set[str] = set()
        """The variables and attributes that it changes."""
        self._scanned: set[CodeType] = set()
        self._visited: dict[int, Any] = {}

    def outermost(self, function: Any) -> list[str]:
        """Leaves out what the function's hash has always held."""
        self._visited = {}
        named: list[tuple[str, Any]] = []
        while isinstance(function, functools.partial):
            named += [("argument", each) for each in function.args]
            named += function.keywords.items()
            function = function.func
        owner = None
        if isinstance(function, MethodType):
            owner, function = function.__self__, function.__func__
        elif not inspect.isroutine(function):
            owner = function
        decorated, function = function, inspect.unwrap(function)
        if isinstance(function, FunctionType):
            self._visited[id(function)] = function
            named += [*self._used_by(function), ("decorator", decorated)]
        parts = self._described([each for each in named if not isinstance(each[1], _PLAIN)], 0)
        if isinstance(function, FunctionType):
            parts += self._described(list((function.__kwdefaults__ or {}).items()), 0)
        if owner is not None and _is_own(owner):
            held = getattr(owner, "__dict__", {})
            members = self._members(owner)
            others = [each for each in members if not isinstance(held.get(each[0]), _PLAIN)]
            parts += self._described(others, 0)
        return parts

    def _described(self, named: list[tuple[str, Any]], depth: int) -> list[str]:
        parts = []
        for name, value in named:
            if name in self.written:
                continue
            try:
                description = self._describe(value, depth + 1)
            except Exception:  # A lazy proxy can raise anything when it is looked at.
                continue
            if description:
                parts.append(f"{name}={description}")
        return parts

    def _describe(self, value: Any, depth: int) -> str:
        """Empty for what cannot be described."""
        if isinstance(value, _SHOWN_BY_REPR):
            return repr(value)
        if isinstance(value, re.Pattern):
            return repr((value.pattern, value.flags))
        if value is None or depth > _DEEPEST:
            return ""
        if isinstance(value, tuple | frozenset | CodeType | MethodType):
            # Whether equal ones are one object is up to the interpreter.
            return self._contents(value, depth)
        if id(value) in self._visited:
            return ""
        # The reference keeps the id from being given to another object.
        self._visited[id(value)] = value
        return self._contents(value, depth)

    def _contents(self, value: Any, depth: int) -> str:
        def each(values: Any) -> list[str]:
            return [self._describe(inner, depth + 1) for inner in values]

        if type(value).__name__ == "_Environ":
            return ""
        if isinstance(value, Mapping):
            return repr(each(value.items()))
        if isinstance(value, Set):
            return repr(sorted(each(value)))
        if isinstance(value, list | tuple | deque):
            return repr(each(value))
        if isinstance(value, CodeType):
            return value.co_code.hex() + repr(value.co_names) + repr(each(value.co_consts))
        if isinstance(value, functools.partial):
            return repr(each([value.func, value.args, value.keywords]))
        if isinstance(value, MethodType):
            return "".join(each([value.__func__, value.__self__]))
        if isinstance(value, property):
            return "".join(each([value.fget]))
        if isinstance(value, staticmethod | classmethod) or _is_cached_function(value):
            return "".join(each([value.__wrapped__]))
        if isinstance(value, FunctionType):
            return self._function(value, depth)
        if _is_own(value):
            return ",".join(self._described(self._members(value), depth))
        return _table(value)

    def _function(self, function: FunctionType, depth: int) -> str:
        if _is_installed(function.__code__.co_filename):
            # An installed decorator may wrap code of the user's own.
            return self._describe(getattr(function, "__wrapped__", None), depth + 1)
        named = [*self._used_by(function), *(function.__kwdefaults__ or {}).items()]
        code = function.__code__
        return code.co_code.hex() + repr(code.co_names) + ",".join(self._described(named, depth))

    def _used_by(self, function: FunctionType) -> list[tuple[str, Any]]:
        """Its constants, its defaults, and the variables that it reads from outside."""
        code = function.__code__
        self._scan(code)
        labels = labels_in(code)
        constants = [each for each in code.co_consts if id(each) not in labels]
        named: list[tuple[str, Any]] = [("constant", each) for each in constants]
        arguments = reversed(code.co_varnames[: code.co_argcount])
        named += zip(arguments, reversed(function.__defaults__ or ()), strict=False)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                named.append((name, cell.cell_contents))
            except ValueError:  # It has not been given a value yet.
                continue
        for name in sorted(globals_read(code).intersection(function.__globals__)):
            value = function.__globals__[name]
            # Only an inner function reads it, so the hash of the outer one has never held it.
            named.append((name, value if name in code.co_names else (value,)))
        return named

    def _members(self, value: Any) -> list[tuple[str, Any]]:
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            self.attributes.update(field.name for field in dataclasses.fields(value))
        members = []
        for name in sorted(self.attributes):
            member = inspect.getattr_static(value, name, None)
            if inspect.ismemberdescriptor(member) or isinstance(member, functools.cached_property):
                member = self._slot_or_cached(value, name, member)
            if member is not None:
                members.append((name, member))
        return members

    def _slot_or_cached(self, value: Any, name: str, member: Any) -> Any:
        if isinstance(member, functools.cached_property):
            # Its value will stand in the object once it has been used.
            self.written.add(name)
            return None
        return getattr(value, name, None)

    def _scan(self, outer: CodeType) -> None:
        for code in with_inner_code(outer):
            if code not in self._scanned:
                self._scanned.add(code)
                self.attributes.update(code.co_names)
                self.written.update(names_written(code))


def _is_cached_function(value: Any) -> bool:
    return type(value) is type(functools.cache(len))


def _is_own(value: Any) -> bool:
    """Whether a module, a class or an object's class is the user's own."""
    if isinstance(value, SimpleNamespace):
        return True
    if isinstance(value, ModuleType):
        module = value
    else:
        kind = value if isinstance(value, type) else type(value)
        if kind.__module__ == "__main__" or kind.__module__ not in sys.modules:
            return True
        module = sys.modules[kind.__module__]
    file = vars(module).get("__file__")
    if file is None:
        return module.__name__.startswith("samecase_system_")
    return not _is_installed(file)


def _is_installed(file: str) -> bool:
    if file.startswith("<frozen") or "site-packages" in file or "dist-packages" in file:
        return True
    return file.startswith(sysconfig.get_path("stdlib"))


def _table(value: Any) -> str:
    """A table of numpy, pandas or polars, or else nothing."""
    package = type(value).__module__.partition(".")[0]
    kind = type(value).__name__
    if package == "numpy" and kind == "ndarray":
        if value.dtype.hasobject:
            return repr([each for each in value.ravel().tolist() if isinstance(each, _PLAIN)])
        return f"{value.dtype}{value.shape}{_digest(value.tobytes())}"
    if package == "pandas" and kind in ("DataFrame", "Series"):
        return _digest(value.to_csv().encode(errors="surrogatepass"))
    if package == "polars" and kind == "DataFrame":
        return _digest(repr((value.columns, value.rows())).encode())
    if package == "polars" and kind == "Series":
        return _digest(repr(value.to_list()).encode())
    return ""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
