"""Standard output and error, set up so that no reader or console can cost a result."""

import io
import sys
from typing import Any


class _PipeThatMayClose(io.FileIO):
    """Once `head` has seen enough, the rest goes nowhere. Files and the exit code still count."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        # A console that cannot show a name should not lose the result over it.
        getattr(stream, "reconfigure", dict)(errors="replace")
        is_the_original = stream is not None and stream is getattr(sys, f"__{name}__")
        if is_the_original and not stream.isatty():
            setattr(sys, name, _outlasting_its_reader(stream))


def _outlasting_its_reader(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    pipe = _PipeThatMayClose(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(
        io.BufferedWriter(pipe),
        stream.encoding,
        errors="replace",
        line_buffering=stream.line_buffering or stream.write_through,
    )
