"""A program as the system, run without a shell: prompt on standard input, answer on output."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from pydantic import Field

from samecase.errors import InputError
from samecase.messages import Quoted
from samecase.providers.base import Adapter, BuiltInKind, described_files, to_json, written_files
from samecase.providers.failures import CallFailed, RateLimited
from samecase.providers.processes import Ended, run_program
from samecase.providers.secrets import EnvironmentRedactor, without_secrets
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.json_fields import on_one_line
from samecase.records.provider_kinds import RequestSettings
from samecase.spec import Spec

_FILE_SLOT = "{file}"
_LARGEST_SCRIPT = 16 << 20
_ERROR_BYTES_READ = 1 << 16
_LONGEST_ERROR = 300
_TRY_LATER = 75
"""The exit code EX_TEMPFAIL of sysexits.h."""


class CommandOptions(Spec):
    command: tuple[str, ...] = Field(min_length=1)

    @property
    def takes_files(self) -> bool:
        return any(_FILE_SLOT in argument for argument in self.command)


class CommandKind(BuiltInKind[CommandOptions]):
    summary = "A program that reads the prompt from standard input and prints the answer."
    options = CommandOptions
    named_in_model = False

    def label(self, settings: RequestSettings) -> str:
        return " ".join(self.options_in(settings).command)

    def takes_files(self, settings: RequestSettings) -> bool:
        return self.options_in(settings).takes_files

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        return CommandAdapter(self.options_in(settings), settings.timeout, folder)


class CommandAdapter(Adapter):
    concurrency = 1  # The program may not be safe to run twice at once.

    def __init__(self, options: CommandOptions, timeout: float, folder: Path) -> None:
        self._arguments = options.command
        self._takes_files = options.takes_files
        self._timeout = timeout
        self._folder = folder
        self._redactor = EnvironmentRedactor()
        scripts = _hash_of_scripts(self._arguments, folder)
        self.identity = f"command {json.dumps(self._arguments)} {scripts}"

    def encode(self, question: Question) -> bytes:
        files = described_files(question) if self._takes_files else []
        return to_json({"input": _input(question), "files": files})

    async def send(self, request: Request) -> bytes:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as errors:
            ended = await self._run(request.question, Path(scratch), errors)
            if ended.exit_code:
                failure = RateLimited if ended.exit_code == _TRY_LATER else CallFailed
                raise failure(f"exit code {ended.exit_code}: ", _last_line(errors))
        return to_json({"text": self._redactor.from_text(ended.output.decode(errors="replace"))})

    async def _run(self, question: Question, scratch: Path, errors: IO[bytes]) -> Ended:
        arguments = self._arguments_with_files(question, scratch)
        prompt_file = scratch / "input"
        prompt_file.write_bytes(_input(question).encode())
        try:
            with prompt_file.open("rb") as stdin:
                return await run_program(arguments, self._folder, stdin, errors, self._timeout)
        except (OSError, ValueError) as error:
            raise InputError(
                f'the command "{arguments[0]}" cannot be started ({error}). Write it as a '
                "list, such as [python, screen.py]."
            ) from None

    def _arguments_with_files(self, question: Question, scratch: Path) -> Sequence[str]:
        """Writes the files, and repeats each argument that holds `{file}` once for each."""
        if not self._takes_files:
            return self._arguments
        paths = []
        for number, file in enumerate(written_files(question)):
            # The files of one list may share a name, so each gets a folder.
            path = scratch / str(number) / file.name
            path.parent.mkdir()
            path.write_bytes(file.content)
            paths.append(path)
        arguments = []
        for argument in self._arguments:
            if _FILE_SLOT in argument:
                arguments += [argument.replace(_FILE_SLOT, str(path)) for path in paths]
            else:
                arguments.append(argument)
        return arguments


def _input(question: Question) -> str:
    """A record comes as one line, which suits a program that reads JSON or JSON Lines."""
    return question.prompt if question.data is None else f"{on_one_line(question.data)}\n"


def _hash_of_scripts(arguments: Sequence[str], folder: Path) -> str:
    """A hash of the study's own files among the arguments: an edited script is another system."""
    scripts = hashlib.sha256()
    for argument in arguments:
        if Path(argument).is_absolute():
            continue
        path = folder / argument
        with contextlib.suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= _LARGEST_SCRIPT:
                scripts.update(path.read_bytes())
    return scripts.hexdigest()[:16]


def _last_line(errors: IO[bytes]) -> str:
    size = errors.seek(0, os.SEEK_END)
    errors.seek(max(0, size - _ERROR_BYTES_READ))
    lines = without_secrets(errors.read().decode(errors="replace")).strip().splitlines()
    if not lines:
        return "no message"
    if len(lines) == 1 and size > _ERROR_BYTES_READ:
        # Its start was cut, perhaps in the middle of a key.
        return Quoted(lines[0][-_LONGEST_ERROR:])
    return Quoted(lines[-1][:_LONGEST_ERROR])
