"""Finds the kinds of one family, such as edits or providers, through entry points.

Built-in kinds are registered in pyproject.toml exactly as a plug-in's are. A kind is imported when
it is first asked for, so a study pays only for what it uses, and a broken plug-in breaks no other.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import Distribution, EntryPoint, EntryPoints, entry_points
from typing import Generic, Protocol, TypeVar

from samecase.errors import InputError, suggest


class Described(Protocol):
    """The one thing that the kinds of all families have in common."""

    @property
    def summary(self) -> str: ...


Kind = TypeVar("Kind", bound=Described)

_OWN_PACKAGE = "samecase"
_log = logging.getLogger(_OWN_PACKAGE)


class PluginError(InputError):
    """A plug-in cannot be used. The message names its package."""


@dataclass(frozen=True)
class Registration:
    """One entry point, and whether it can be used."""

    family: str
    name: str
    package: str
    summary: str | None = None
    """None if there is a problem."""
    problem: str | None = None


class Registry(Generic[Kind]):
    """The kinds registered under the entry-point group `samecase.FAMILY`.

    `adopt` turns the object that an entry point names into a kind, or raises `TypeError`.
    """

    def __init__(self, family: str, noun: str, adopt: Callable[[object], Kind]) -> None:
        self.family = family
        self._noun = noun
        self._adopt = adopt
        self._loaded: dict[str, Kind] = {}

    def __contains__(self, name: object) -> bool:
        return name in _claims(self.family)

    def names(self) -> list[str]:
        """Every registered name, in alphabetical order. Nothing is imported."""
        return sorted(_claims(self.family))

    def is_built_in(self, name: str) -> bool:
        return any(_package(entry) == _OWN_PACKAGE for entry in _claims(self.family).get(name, []))

    def get(self, name: str, place: object = None) -> Kind:
        if name not in self._loaded:
            self._loaded[name] = self._load(self._owner(name, place), place)
        return self._loaded[name]

    def usable(self) -> dict[str, Kind]:
        """Every kind that loads, by name. The others are logged as warnings."""
        kinds = {}
        for name in self.names():
            try:
                kinds[name] = self.get(name)
            except PluginError as error:
                _warn_once(str(error))
        return kinds

    def registrations(self) -> list[Registration]:
        """Every entry point of the family, each tried."""
        found = []
        for name in self.names():
            for entry in _claims(self.family)[name]:
                found.append(self._tried(entry))
        return found

    def _tried(self, entry: EntryPoint) -> Registration:
        found = Registration(self.family, entry.name, _package(entry))
        if self.is_built_in(entry.name) and found.package != _OWN_PACKAGE:
            return replace(found, problem=self._taken_from_us(entry))
        try:
            kind = self.get(entry.name)
        except PluginError as error:
            return replace(found, problem=error.problem)
        return replace(found, summary=str(kind.summary))

    def _owner(self, name: str, place: object) -> EntryPoint:
        """A built-in kind keeps its name, so installing a package never changes an old study."""
        if name not in self:
            fix = suggest(name, self.names())
            raise InputError(f'there is no {self._noun} "{name}". {fix}', place=place)
        first, *rivals = _claims(self.family)[name]
        if _package(first) == _OWN_PACKAGE:
            for rival in rivals:
                _warn_once(self._taken_from_us(rival))
        elif rivals:
            packages = " and ".join(_package(entry) for entry in (first, *rivals))
            raise PluginError(
                f'the packages {packages} each register the {self._noun} "{name}". '
                "Uninstall all but one of them.",
                place=place,
            )
        return first

    def _taken_from_us(self, entry: EntryPoint) -> str:
        return (
            f'the package {_package(entry)} registers the {self._noun} "{entry.name}", which is '
            "built in, so the package's is not used. Rename it there, or uninstall the package."
        )

    def _load(self, entry: EntryPoint, place: object) -> Kind:
        if _package(entry) == _OWN_PACKAGE:
            return self._adopt(entry.load())
        try:
            return self._adopt(entry.load())
        # A plug-in's module can fail in any way, and can even call sys.exit.
        except (Exception, SystemExit) as error:
            raise PluginError(
                f'the {self._noun} "{entry.name}" of the package {_package(entry)} failed to load '
                f"({type(error).__name__}: {error}). Upgrade or uninstall that package.",
                place=place,
            ) from error


def instance_of(kind: type[Kind]) -> Callable[[object], Kind]:
    """An `adopt` for a family whose entry points name instances of one class."""

    def adopt(registered: object) -> Kind:
        if not isinstance(registered, kind):
            raise TypeError(f"the entry point must name an instance of {kind.__name__}")
        return registered

    return adopt


@cache
def _installed() -> EntryPoints:
    """Read once for all families, since it opens a file for every installed package."""
    everything = entry_points()
    ours: list[EntryPoint] = []
    for group in everything.groups:
        if group.startswith(f"{_OWN_PACKAGE}."):
            ours += everything.select(group=group)
    return EntryPoints(ours)


@cache
def _claims(family: str) -> dict[str, list[EntryPoint]]:
    """By name, the entry points that claim it, with the built-in one first."""
    claims: dict[str, list[EntryPoint]] = {}
    entries = _installed().select(group=f"{_OWN_PACKAGE}.{family}")
    for entry in sorted(entries, key=lambda entry: _package(entry) != _OWN_PACKAGE):
        claims.setdefault(entry.name, []).append(entry)
    return claims


def _package(entry: EntryPoint) -> str:
    return _name_of(entry.dist) if entry.dist else entry.module


@cache
def _name_of(distribution: Distribution) -> str:
    """Asking for a name parses the package's whole description, so it is done once."""
    return distribution.name


@cache
def _warn_once(problem: str) -> None:
    _log.warning("warning: %s", problem)
