"""The public class that a plug-in extends to let `analyze` open a new kind of log."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any


class Importer(ABC):
    """Turns a file into rows. Register a subclass under the group `samecase.importers`."""

    summary: str = ""
    """One plain sentence on what it reads."""

    def recognises(self, path: Path) -> bool:
        """Whether the file is surely of this kind. It is asked of every log, so keep it quick.

        An importer that recognises nothing is used only when the option `importer` names it.
        """
        return False

    @abstractmethod
    def rows(self, path: Path) -> Iterable[Mapping[str, Any]]:
        """One mapping for each decision, from column name to a value that JSON can hold.

        A nested dict gives columns such as `answer.score`, and None is an empty cell. For a
        call without an answer, give the outcome "refused" or "error", so that it is counted.
        Raise `samecase.InputError` for a file that cannot be read.
        """
