"""`samecase store`: the upkeep of stored calls."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from samecase.cli.exits import BAD_INPUT
from samecase.errors import InputError, listing

if TYPE_CHECKING:
    from samecase.store.records import Record

store = typer.Typer(help="Merge, export, verify or erase stored calls.", no_args_is_help=True)

Place = Annotated[Path, typer.Argument(help="A study, its folder, or a store file.")]


def _store_at(place: Path, *, existing: bool = True) -> Path:
    from samecase.study.loading import STORE

    if place.suffix.lower() in (".yaml", ".yml"):
        place = place.parent
    if place.is_dir() and place.name == STORE.parent.name:
        place = place / STORE.name
    elif place.is_dir():
        place = place / STORE
    if existing and not place.is_file():
        raise InputError("there is no store here. Name a study that has been run.", place=place)
    return place


@store.command()
def merge(
    into: Place, others: Annotated[list[Path], typer.Argument(help="The stores to take in.")]
) -> None:
    """Add the calls of other stores, such as those of shards."""
    from samecase.store import upkeep
    from samecase.store.store import Store

    sources = [_store_at(other) for other in others]
    for source in sources:
        with Store.open(_store_at(into, existing=False)) as target, Store.open(source) as other:
            fault = next(upkeep.faults(other), None)
            if fault:
                raise InputError(f"is damaged ({fault}). Copy it again.", place=source)
            print(f"{source}: {upkeep.merge(target, other):,} calls added")


@store.command()
def export(place: Place, file: Annotated[Path, typer.Argument(help="A JSON Lines file.")]) -> None:
    """Write every call, with its request and raw reply."""
    from samecase.files.writing import check_writable, write_lines
    from samecase.store.store import Store

    path = _store_at(place)
    check_writable(file, inputs=[place, path])
    with Store.open(path) as opened:
        write_lines(file, map(_as_json, opened.records()))
    print(f"Wrote {file}")


def _as_json(record: "Record") -> str:
    call = record.call
    reply = None if call.reply is None else call.reply.decode(errors="backslashreplace")
    return json.dumps(
        {
            "key": record.key.hex(),
            "target": record.target,
            "cases": record.cases,
            "request": record.request.decode(),
            "reply": reply,
            "error": call.error,
            "time": call.time,
            "seconds": record.seconds,
        }
    )


@store.command()
def verify(place: Place) -> None:
    """Check the file's structure and each call's checksum."""
    from samecase.cli.output import say
    from samecase.store import upkeep
    from samecase.store.store import Store

    path = _store_at(place)
    with Store.open(path) as opened:
        faults = list(upkeep.faults(opened))
        if faults:
            some = listing(faults, 5, width=200)
            say(f"error: {path}: {some}. Restore it, or move it away and run again.")
            raise typer.Exit(BAD_INPUT)
        print(f"{upkeep.count_calls(opened):,} calls, all intact")


@store.command()
def forget(place: Place, case: Annotated[str, typer.Argument(help="The case's id.")]) -> None:
    """Erase every call that holds one case's text, lists and follow-ups included."""
    from samecase.store import upkeep
    from samecase.store.store import Store

    path = _store_at(place)
    with Store.open(path) as opened:
        erased = upkeep.forget(opened, case)
        if not erased:
            raise InputError(f'no stored call is about "{case}". Check the id.', place=path)
    print(f"Erased {erased:,} calls. Also delete the case, and any reports, exports and backups.")
