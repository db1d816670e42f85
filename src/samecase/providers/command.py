"""A program as the system, run without a shell: prompt on standard input, answer on output."""

import asyncio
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
from samecase.providers.failures import MAX_REPLY_BYTES, CallFailed, Oversized, without_secrets
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.spec import Spec

_FILE_SLOT = "{file}"
_LARGEST_SCRIPT = 16 << 20
_ERROR_BYTES_READ = 4096
_LONGEST_ERROR = 300
_CHUNK_BYTES = 1 << 16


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
        scripts = _hash_of_scripts(self._arguments, folder)
        self.identity = f"command {json.dumps(self._arguments)} {scripts}"

    def encode(self, question: Question) -> bytes:
        files = described_files(question) if self._takes_files else []
        return to_json({"input": question.prompt, "files": files})

    async def send(self, request: Request) -> bytes:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as errors:
            process = await self._start(request.question, Path(scratch), errors)
            output = await self._output_of(process)
            if process.returncode:
                raise CallFailed(f"exit code {process.returncode}: ", _last_line(errors))
        return to_json({"text": without_secrets(output.decode(errors="replace"))})

    async def _start(
        self, question: Question, scratch: Path, errors: IO[bytes]
    ) -> asyncio.subprocess.Process:
        arguments = self._arguments_with_files(question, scratch)
        prompt_file = scratch / "input"
        prompt_file.write_bytes(question.prompt.encode())
        try:
            with prompt_file.open("rb") as stdin:
                return await asyncio.create_subprocess_exec(
                    *arguments,
                    cwd=self._folder,
                    stdin=stdin,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=errors,
                )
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

    async def _output_of(self, process: asyncio.subprocess.Process) -> bytes:
        assert process.stdout
        output = bytearray()
        try:
            async with asyncio.timeout(self._timeout):
                while not process.stdout.at_eof():
                    output += await process.stdout.read(_CHUNK_BYTES)
                    if len(output) > MAX_REPLY_BYTES:
                        raise Oversized
                await process.wait()
        except TimeoutError:
            raise CallFailed(f"no answer within {self._timeout:g} s") from None
        finally:
            if process.returncode is None:
                await _kill(process)
        return bytes(output)


async def _kill(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, TimeoutError):
        process.kill()
        # Its pipe has to be drained before it counts as ended.
        await asyncio.wait_for(process.communicate(), 1)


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
    text = without_secrets(errors.read().decode(errors="replace")).strip()
    if not text:
        return "no message"
    return Quoted(text.splitlines()[-1][:_LONGEST_ERROR])
