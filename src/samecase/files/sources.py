"""Finds the files that a study names: paths, patterns and the packs that ship with samecase."""

import glob
from pathlib import Path

from samecase.errors import InputError, suggest

PACKS = Path(__file__).parent.parent / "packs"
PACK = "pack:"
MAX_FILES = 100_000


def find_files(source: str, folder: Path, place: str) -> list[Path]:
    if source.startswith(PACK):
        return _pack(source.removeprefix(PACK).strip(), place)
    path = folder / Path(source).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = list(path.iterdir())
    else:
        # The folder stays out of the pattern, as its name may hold brackets.
        found = [folder / name for name in glob.glob(source, root_dir=folder, recursive=True)]  # noqa: PTH207
    files = sorted(f for f in found if f.is_file() and not f.name.startswith((".", "~$")))
    if not files:
        raise InputError(
            f'"{source}" matches no file. Paths are relative to {folder.resolve()}.', place=place
        )
    if len(files) > MAX_FILES:
        raise InputError(f"over {MAX_FILES:,} files match. Put the cases in a table.", place=place)
    return files


def _pack(name: str, place: str) -> list[Path]:
    packs = {pack.name: sorted(pack.iterdir()) for pack in PACKS.iterdir() if pack.is_dir()}
    packs |= {f"{kind}/{each.stem}": [each] for kind in ("jobs", "parsers") for each in packs[kind]}
    packs |= {pool.stem: [pool] for pool in packs.pop("names")}
    if name not in packs:
        raise InputError(f'there is no pack "{name}". {suggest(name, sorted(packs))}', place=place)
    return packs[name]
