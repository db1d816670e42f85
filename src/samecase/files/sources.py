"""Finds the files that a study names: paths, patterns and packs."""

import glob
from dataclasses import dataclass
from pathlib import Path

from samecase.errors import InputError, suggest
from samecase.registry import Registry, instance_of

PACK = "pack:"
MAX_FILES = 100_000


@dataclass(frozen=True)
class Pack:
    """Files that a study can name as `pack:NAME`, or one of them as `pack:NAME/STEM`.

    Register an instance in the entry-point group `samecase.packs`.
    """

    path: Path
    """A folder, or a single file."""
    summary: str = ""


PACKS = Registry("packs", "pack", instance_of(Pack))


def find_files(source: str, folder: Path, place: str) -> list[Path]:
    """The files of a path, a folder, a pattern or a pack, in order. Paths start at `folder`."""
    if source.startswith(PACK):
        return _in_pack(source.removeprefix(PACK).strip(), place)
    path = folder / Path(source).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = list(path.iterdir())
    else:
        # The folder stays out of the pattern, as its name may hold brackets.
        matches = glob.glob(source, root_dir=folder, recursive=True)  # noqa: PTH207
        found = [folder / match for match in matches]
    files = _visible(found)
    if not files:
        raise InputError(
            f'"{source}" matches no file. Paths are relative to {folder.resolve()}.', place=place
        )
    if len(files) > MAX_FILES:
        raise InputError(f"over {MAX_FILES:,} files match. Put the cases in a table.", place=place)
    return files


def _visible(paths: list[Path]) -> list[Path]:
    """Without hidden files, and the lock files that Word leaves beside an open document."""
    files = []
    for path in paths:
        if path.is_file() and not path.name.startswith((".", "~$")):
            files.append(path)
    return sorted(files)


def _in_pack(source: str, place: str) -> list[Path]:
    """All files of the pack in "NAME", or the one file in "NAME/STEM"."""
    name, _, stem = source.partition("/")
    path = Path(PACKS.get(name, place).path)
    contents = list(path.iterdir()) if path.is_dir() else [path]
    files = _visible(contents)
    if not files:
        raise InputError(f'the pack "{name}" has no files. Install its package again.', place=place)
    if not stem:
        return files
    by_source = {f"{name}/{file.stem}": file for file in files}
    if source not in by_source:
        raise InputError(f'there is no pack "{source}". {suggest(source, by_source)}', place=place)
    return [by_source[source]]
