"""A Python function as the system: it takes the prompt and returns the answer."""

import functools
import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from samecase.errors import InputError
from samecase.files.functions import as_data, load_function
from samecase.providers.base import Adapter, BuiltInKind, to_json
from samecase.providers.function_identity import function_hash
from samecase.providers.function_inputs import other_inputs
from samecase.providers.python_calls import PythonCaller, failure_from
from samecase.providers.secrets import EnvironmentRedactor
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Reply, Request
from samecase.records.provider_kinds import RequestSettings, StepContext
from samecase.spec import Spec

_STORED_FRACTION = re.compile(r'"(-?\d{1,99})/([1-9]\d{0,99})"')


class FunctionOptions(Spec):
    function: Any
    """`file.py:name`, `module:name`, or from Python a callable."""


class FunctionKind(BuiltInKind[FunctionOptions]):
    summary = "A Python function that takes the prompt and returns the answer."
    options = FunctionOptions
    named_in_model = False
    receives_contexts = True

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        function = self.options_in(settings).function
        is_reference = isinstance(function, str) and ":" in function
        if not is_reference and not callable(function):
            problem = "function: write it as file.py:name or module:name."
            raise InputError(problem, place=step.place("function"))

    def label(self, settings: RequestSettings) -> str:
        function = self.options_in(settings).function
        if isinstance(function, str):
            return function
        return getattr(function, "__name__", None) or type(function).__name__

    def correction(self, settings: RequestSettings, form: AnswerForm) -> str | None:
        function = self.options_in(settings).function
        if callable(function) and other_inputs(function):
            return "1.0.0 did not record the tables and helpers that a callable uses"
        return None

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return FunctionAdapter(self.options_in(settings).function, settings, folder)


class FunctionAdapter(Adapter):
    concurrency = 1  # The function may not be safe to call from several threads.

    def __init__(
        self, given: str | Callable[..., Any], settings: RequestSettings, folder: Path
    ) -> None:
        if isinstance(given, str):
            self._function = load_function(given, folder)
            name = given
        else:
            self._function = given
            name = getattr(given, "__qualname__", "callable")
        code = function_hash(self._function, whole_file=isinstance(given, str))
        self.identity = f"function {name} {code}"
        self._parameters = settings.parameters
        self._keywords = _keyword_names(self._function)
        self._caller = PythonCaller(settings.timeout)
        self._redactor = EnvironmentRedactor()

    def encode(self, question: Question) -> bytes:
        offered = dict(question.context) | {"system_prompt": question.system_prompt}
        if len(question.shown) == 1:
            offered["name"] = question.shown[0].name
        keywords = {name: value for name, value in offered.items() if name in self._keywords}
        first = question.prompt if question.data is None else question.data
        return to_json([first, keywords | self._parameters])

    async def send(self, request: Request) -> bytes:
        prompt, keywords = json.loads(request.body)
        answer = await self._caller.call(functools.partial(self._function, prompt, **keywords))
        try:
            if not isinstance(answer, str):
                answer = json.dumps(answer, default=as_data)
        except Exception as error:
            raise failure_from(error) from None
        return to_json({"text": self._redactor.from_text(answer)})

    def read(self, raw: bytes) -> Reply:
        reply = super().read(raw)
        # 1.0.0 stored a Fraction as "7/10" in quotes, which would be read as 7 out of 10.
        fraction = _STORED_FRACTION.fullmatch(reply.text)
        return Reply(str(int(fraction[1]) / int(fraction[2]))) if fraction else reply

    async def close(self) -> None:
        self._caller.close()


def _keyword_names(function: Callable[..., Any]) -> set[str]:
    """The names of its arguments after the first, which is the prompt."""
    try:
        return set(list(inspect.signature(function).parameters)[1:])
    except (TypeError, ValueError):
        return set()
