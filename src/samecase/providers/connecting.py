"""From a step's target to the adapter that makes its calls."""

from pathlib import Path

from samecase.providers.base import Adapter, BuiltInKind
from samecase.providers.plugin import PluginAdapter
from samecase.records.answers import AnswerForm
from samecase.records.provider_plugins import PluginKind
from samecase.records.targets import Target


def connect(target: Target, form: AnswerForm, folder: Path) -> Adapter:
    kind = target.kind
    if isinstance(kind, PluginKind):
        return PluginAdapter(kind, target)
    assert isinstance(kind, BuiltInKind)
    return kind.adapter(target, form, folder)
