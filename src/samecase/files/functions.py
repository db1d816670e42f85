"""A user's Python function: where it is found, and what it returns as plain data."""

import dataclasses
import importlib
import importlib.util
import sys
from collections.abc import Callable
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from types import ModuleType
from typing import Any

from samecase.errors import InputError


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The reference is `file.py:name` or `module:name`."""
    source, _, name = reference.rpartition(":")
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        if source.endswith(".py"):
            module = _run_file(folder / source)
        else:
            module = importlib.import_module(source)
        function: Callable[..., Any] = getattr(module, name)
    except SystemExit as error:
        raise InputError(
            f'the function "{reference}" cannot be loaded, since importing it calls '
            f'sys.exit({error.code!r}). Put that under `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        raise InputError(
            f'the function "{reference}" cannot be loaded ({type(error).__name__}: {error}). '
            "Write it as file.py:name or module:name."
        ) from None
    return function


def _run_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"samecase_system_{path.stem}", path)
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    # Cached bytecode is matched by the second, so it can hide a quick edit.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def as_data(value: Any) -> Any:
    """JSON for a number of any type, a dataclass, a pydantic model or a numpy value."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)
