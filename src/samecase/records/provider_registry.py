"""The registered providers, and which of them a key of a system belongs to.

Most studies need only the provider that they name. The others are imported when a key is not
that provider's own: a system may hold `simulate` beside a hosted model, for `vary` to use.
"""

from collections.abc import Collection, Iterator
from typing import Any

from samecase.records.provider_kinds import ProviderKind
from samecase.records.provider_plugins import PluginKind, ProviderPlugin
from samecase.registry import PluginError, Registry


def _adopt(registered: object) -> ProviderKind[Any]:
    if isinstance(registered, type) and issubclass(registered, ProviderKind):
        return registered()
    if not isinstance(registered, type) or not issubclass(registered, ProviderPlugin):
        raise TypeError("the entry point must name a subclass of ProviderPlugin")
    kind = PluginKind(registered)
    for key in kind.option_fields():
        if is_provider_key(key):
            raise TypeError(f'its option "{key}" is the key of a built-in provider')
    return kind


PROVIDER_KINDS: Registry[ProviderKind[Any]] = Registry("providers", "provider", _adopt)


def is_provider_key(key: str) -> bool:
    """Whether the key chooses the provider of the same name, as `http` and `command` do."""
    return PROVIDER_KINDS.is_built_in(key) and not PROVIDER_KINDS.get(key).named_in_model


class ModelProviders(Collection[str]):
    """The names that may stand before the slash in `model`. No plug-in is imported."""

    def __contains__(self, name: object) -> bool:
        return name in PROVIDER_KINDS and not is_provider_key(str(name))

    def __iter__(self) -> Iterator[str]:
        return (name for name in PROVIDER_KINDS.names() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def kind_of_model(model: object) -> ProviderKind[Any] | None:
    """The provider that a `model` names, or None if there is none or it does not load."""
    name = str(model).partition("/")[0]
    if name not in ModelProviders():
        return None
    try:
        return PROVIDER_KINDS.get(name)
    except PluginError:
        return None


def built_in_kinds() -> Iterator[ProviderKind[Any]]:
    """Each is imported only when the loop reaches it."""
    for name in PROVIDER_KINDS.names():
        if PROVIDER_KINDS.is_built_in(name):
            yield PROVIDER_KINDS.get(name)


def built_in_owner(key: str) -> ProviderKind[Any] | None:
    """A built-in provider that has this option."""
    if is_provider_key(key):
        return PROVIDER_KINDS.get(key)
    for kind in built_in_kinds():
        if key in kind.option_fields():
            return kind
    return None


def all_kinds() -> list[ProviderKind[Any]]:
    """Every provider that loads, the built-in ones first."""
    kinds = PROVIDER_KINDS.usable().values()
    return sorted(kinds, key=lambda kind: isinstance(kind, PluginKind))
