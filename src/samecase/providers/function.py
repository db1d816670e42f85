"""A Python function as the system: it takes the prompt and returns the answer."""

import asyncio
import dataclasses
import functools
import hashlib
import importlib
import importlib.util
import inspect
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from samecase.errors import InputError
from samecase.providers.base import CallFailed, Provider, to_json, without_secrets
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.targets import Target

_PLAIN = (bool, int, float, str)


class Function(Provider):
    concurrency = 1  # The function may not be safe to call from several threads.

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        given = target.function
        self._function = given if callable(given) else _load(given, folder)
        self._target = target
        self._threads = ThreadPoolExecutor(max_workers=256)
        self._takes = _parameter_names(self._function)
        name = given if isinstance(given, str) else getattr(given, "__qualname__", "callable")
        fingerprint = _fingerprint(self._function, whole_file=not callable(given))
        self.identity = f"function {name} {hashlib.sha256(fingerprint.encode()).hexdigest()[:16]}"

    def encode(self, question: Question) -> bytes:
        offered = dict(question.context) | {"system_prompt": question.system_prompt}
        if len(question.shown) == 1:
            offered["name"] = question.shown[0].name
        keywords = {name: value for name, value in offered.items() if name in self._takes}
        return to_json([question.prompt, keywords | self._target.parameters])

    async def send(self, request: Request) -> bytes:
        prompt, keywords = json.loads(request.body)
        call = functools.partial(self._function, prompt, **keywords)
        try:
            async with asyncio.timeout(self._target.timeout):
                answer = await asyncio.get_running_loop().run_in_executor(self._threads, call)
                if inspect.isawaitable(answer):
                    answer = await answer
            text = answer if isinstance(answer, str) else json.dumps(answer, default=_as_data)
        except Exception as error:
            raise CallFailed(without_secrets(f"{type(error).__name__}: {error}")[:300]) from None
        return to_json({"text": text})

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _load(reference: str, folder: Path) -> Callable[..., Any]:
    source, _, name = reference.rpartition(":")
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        if source.endswith(".py"):
            path = folder / source
            spec = importlib.util.spec_from_file_location(f"samecase_system_{path.stem}", path)
            assert spec
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            # Cached bytecode is matched by the second, so it can hide a quick edit.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        else:
            module = importlib.import_module(source)
        function: Callable[..., Any] = getattr(module, name)
    except Exception as error:
        raise InputError(
            f'the function "{reference}" cannot be loaded ({type(error).__name__}: {error}). '
            "Write it as file.py:name or module:name."
        ) from None
    return function


def _parameter_names(function: Callable[..., Any]) -> set[str]:
    try:
        return set(list(inspect.signature(function).parameters)[1:])
    except (TypeError, ValueError):
        return set()


def _fingerprint(function: Any, *, whole_file: bool) -> str:
    """The function's code and the plain values it closes over, so that a change is asked anew."""
    if isinstance(function, functools.partial):
        bound = _plain([*function.args, *function.keywords.values()])
        return _fingerprint(function.func, whole_file=whole_file) + bound
    owner = getattr(function, "__self__", None if inspect.isfunction(function) else function)
    function = inspect.unwrap(getattr(function, "__func__", function))
    state = _plain(list(getattr(owner, "__dict__", {}).values()))
    if not inspect.isfunction(function):
        return type(function).__qualname__ + state
    code = function.__code__
    if whole_file and Path(code.co_filename).is_file():
        return Path(code.co_filename).read_text("utf-8", errors="replace")
    outer = inspect.getclosurevars(function)
    values = [*code.co_consts, *(function.__defaults__ or ()), *outer.nonlocals.values()]
    values += [value for _, value in sorted(outer.globals.items())]
    return code.co_code.hex() + repr(code.co_names) + _plain(values) + state


def _plain(values: list[Any]) -> str:
    return repr([value for value in values if isinstance(value, _PLAIN)])


def _as_data(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)
