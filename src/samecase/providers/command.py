"""A program as the system, run without a shell: prompt on standard input, answer on output."""

import asyncio
import contextlib
import hashlib
import json
import tempfile
from pathlib import Path

from samecase.errors import InputError
from samecase.providers.base import (
    MAX_REPLY_BYTES,
    CallFailed,
    Oversized,
    Provider,
    described_files,
    to_json,
    without_secrets,
    written_files,
)
from samecase.records.answers import AnswerForm
from samecase.records.calls import Question, Request
from samecase.records.targets import FILE_ARGUMENT, Target

_LARGEST_SCRIPT = 16 << 20


class Command(Provider):
    concurrency = 1  # The program may not be safe to run twice at once.

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        self._target, self._arguments, self._folder = target, target.command or (), folder
        # An edited script is another system.
        scripts = hashlib.sha256()
        for path in (folder / each for each in self._arguments if not Path(each).is_absolute()):
            with contextlib.suppress(OSError, ValueError):
                if path.is_file() and path.stat().st_size <= _LARGEST_SCRIPT:
                    scripts.update(path.read_bytes())
        self.identity = f"command {json.dumps(self._arguments)} {scripts.hexdigest()[:16]}"

    def encode(self, question: Question) -> bytes:
        files = described_files(question) if self._target.takes_files else []
        return to_json({"input": question.prompt, "files": files})

    async def send(self, request: Request) -> bytes:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as errors:
            arguments = self._with_files(request.question, Path(scratch))
            (given := Path(scratch, "input")).write_bytes(request.question.prompt.encode())
            try:
                with given.open("rb") as stdin:
                    process = await asyncio.create_subprocess_exec(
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
            output = await self._output_of(process)
            if process.returncode:
                errors.seek(max(0, errors.seek(0, 2) - 4096))
                said = without_secrets(errors.read().decode(errors="replace")).strip()
                last_words = said.splitlines()[-1][:300] if said else "no message"
                raise CallFailed(f"exit code {process.returncode}: {last_words}")
        return to_json({"text": without_secrets(output.decode(errors="replace"))})

    def _with_files(self, question: Question, scratch: Path) -> list[str]:
        paths = []
        for number, (name, content) in enumerate(
            written_files(question) if self._target.takes_files else ()
        ):
            (scratch / str(number)).mkdir()
            paths.append(scratch / str(number) / name)
            paths[-1].write_bytes(content)
        return [
            argument.replace(FILE_ARGUMENT, str(path))
            for argument in self._arguments
            for path in (paths if FILE_ARGUMENT in argument else [scratch])
        ]

    async def _output_of(self, process: asyncio.subprocess.Process) -> bytes:
        assert process.stdout
        output = bytearray()
        try:
            async with asyncio.timeout(self._target.timeout):
                while chunk := await process.stdout.read(1 << 16):
                    output += chunk
                    if len(output) > MAX_REPLY_BYTES:
                        raise Oversized
                await process.wait()
        except TimeoutError:
            raise CallFailed(f"no answer within {self._target.timeout:g} s") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, TimeoutError):
                    process.kill()
                    # Its pipe has to be drained before it counts as ended.
                    await asyncio.wait_for(process.communicate(), 1)
        return bytes(output)
