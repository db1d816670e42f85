"""Lists all that a program may rely on, one fact a line.

python -m scripts.public_surface > tests/release/surface.txt     # after adding to it
"""

import dataclasses
import inspect
import tempfile
from pathlib import Path

import samecase
from samecase import packs, plugins
from samecase.cli.plugins import registries
from samecase.extraction.jobs import Job
from samecase.extraction.profile import Profile
from samecase.files.sources import PACKS
from samecase.impact.mapping import Mapped
from samecase.impact.spec import ImpactSpec
from samecase.importers.spec import LogSpec
from samecase.pipeline.options import Options
from samecase.power.running import Recovery
from samecase.preview.preview import Change, SittingOut
from samecase.records.decisions import COLUMNS
from samecase.records.inference import Inference
from samecase.service.config import ServiceConfig
from samecase.service.repository import Repository
from samecase.service.web.app import create_app
from samecase.spec import Spec, TableOptions
from samecase.study.recipes import descriptions
from samecase.study.schema import StudySpec
from scripts.write_references import commands

_RUNNING = list(Options.__optional_keys__)
# What each function takes as **keywords, which its signature does not show.
_KEYWORDS = {
    "run": _RUNNING,
    "run_async": _RUNNING,
    "gate": _RUNNING,
    "calibrate": [*_RUNNING, *TableOptions.model_fields],
    "analyze": [*LogSpec.model_fields, *Inference.model_fields, "measures"],
    "impact": list(ImpactSpec.model_fields),
    "propose_mapping": list(ImpactSpec.model_fields),
}
# Only these have a public constructor.
_MADE_BY_USERS = (samecase.Guard, plugins.MeasureEstimate, plugins.Pack)
# Classes that users get inside a result, and never import.
_REACHED = (Change, Recovery, SittingOut)


def _signature(name, function):
    yield f"{name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for number, each in enumerate(parameters, start=1):
        if each.kind == each.VAR_KEYWORD:
            more = set(_KEYWORDS.get(name, ())).difference(p.name for p in parameters)
            yield from (f"{name}() keyword {key}" for key in more)
            continue
        how = "keyword" if each.kind == each.KEYWORD_ONLY else f"argument {number}"
        default = " required" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name}() {how} {each.name}{default}"


def _set_by_constructor(kind):
    """The attributes that a hand-written `__init__` assigns."""
    code = getattr(vars(kind).get("__init__"), "__code__", None)
    if code is None or dataclasses.is_dataclass(kind):
        return []
    source = inspect.getsource(kind)
    return [word for word in code.co_names if f"self.{word}" in source]


def _members(kind):
    fields = list(getattr(kind, "model_fields", ()))
    if dataclasses.is_dataclass(kind):
        fields += [field.name for field in dataclasses.fields(kind)]
    for base in kind.__mro__:
        if base is Spec or not base.__module__.startswith("samecase"):
            continue
        fields += _set_by_constructor(base)
        fields += inspect.get_annotations(base)
        for key, member in vars(base).items():
            called = key in ("__init__", "__call__") and kind in _MADE_BY_USERS
            if inspect.isfunction(member) and (called or not key.startswith("_")):
                yield from _signature(f"{kind.__name__}.{key}", getattr(kind, key))
            if isinstance(member, property):
                fields.append(key)
    for field in fields:
        if not field.startswith("_"):
            yield f"{kind.__name__}.{field}"


def _python():
    facts = []
    for name in samecase.__all__:
        thing = getattr(samecase, name)
        facts += _members(thing) if inspect.isclass(thing) else _signature(name, thing)
    for reached in _REACHED:
        facts += _members(reached)
    return [f"python {fact}" for fact in facts]


def _plugins():
    for registry in registries():
        yield f"entry-points samecase.{registry.family}"
    for name in plugins.__all__:
        kind = getattr(plugins, name)
        yield f"plugins {name}"
        yield from (f"plugins {fact}" for fact in _members(kind))
        # A further abstract method would break every plug-in that exists.
        for method in getattr(kind, "__abstractmethods__", ()):
            yield f"plugins {name}.{method}() abstract"


def _required(is_required):
    return " required" if is_required else ""


def _command_line():
    for name, command in commands():
        yield f"command {name}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            what = f"argument {arguments.index(each) + 1}" if each in arguments else each.opts[0]
            yield f"command {name} {what}{_required(each.required)}"


def _keys(prefix, schema, definitions):
    while "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for key, inner in schema.get("properties", {}).items():
        path = f"{prefix}{key}"
        yield path + _required(key in schema.get("required", ()))
        yield from _keys(f"{path}.", inner, definitions)
    nested = [*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]
    for inner in nested:
        if isinstance(inner, dict):
            yield from _keys(prefix, inner, definitions)
    yield from (f"{prefix[:-1]} = {value}" for value in schema.get("enum", ()))


def _files():
    models = {"study": StudySpec, "profile": Profile, "job": Job, "mapping": Mapped}
    for name, model in models.items():
        schema = model.model_json_schema()
        yield from _keys(f"{name} ", schema, schema["$defs"])
    yield from (f"decisions {column}" for column in COLUMNS)
    yield from (f"recipe {name}" for name in descriptions())


def _packs():
    """Each built-in pack by its name and by its folder. Those differ for `us`, in names/."""
    shipped = Path(packs.__file__).parent
    for name in filter(PACKS.is_built_in, PACKS.names()):
        path = PACKS.get(name).path
        if path.exists():
            yield f"pack {name}"
            yield f"pack {path.relative_to(shipped).parts[0]}"


def _routes():
    with tempfile.TemporaryDirectory() as folder, Repository(Path(folder, "db")) as repository:
        described = create_app(repository, ServiceConfig()).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield name
            body = route.get("requestBody", {}).get("content", {}).get("application/json", {})
            yield from _keys(f"{name} ", body.get("schema", {}), described["components"]["schemas"])


def surface():
    return sorted({*_python(), *_plugins(), *_command_line(), *_files(), *_packs(), *_routes()})


if __name__ == "__main__":
    print("\n".join(surface()))
