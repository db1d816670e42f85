"""Lists all that a program may rely on, one fact a line.

python -m scripts.public_surface > tests/release/surface.txt     # after adding to it
"""

import dataclasses
import inspect
import tempfile
from pathlib import Path

import samecase
from samecase.extraction.jobs import Job
from samecase.extraction.profile import Profile
from samecase.files.sources import PACKS
from samecase.impact.mapping import Mapped
from samecase.impact.spec import ImpactSpec
from samecase.importers.table import LogSpec
from samecase.pipeline.options import Options
from samecase.power.running import Recovery
from samecase.preview.preview import Change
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
_KEYWORDS = {
    "run": _RUNNING,
    "run_async": _RUNNING,
    "gate": _RUNNING,
    "calibrate": [*_RUNNING, *TableOptions.model_fields],
    "analyze": [*LogSpec.model_fields, *Inference.model_fields, "measures"],
    "impact": list(ImpactSpec.model_fields),
    "propose_mapping": list(ImpactSpec.model_fields),
}
_MADE_BY_USERS = (samecase.Guard,)


def _signature(name, function):
    yield f"python {name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for number, each in enumerate(parameters, start=1):
        if each.kind == each.VAR_KEYWORD:
            more = set(_KEYWORDS.get(name, ())).difference(p.name for p in parameters)
            yield from (f"python {name}() keyword {key}" for key in more)
            continue
        how = "keyword" if each.kind == each.KEYWORD_ONLY else f"argument {number}"
        default = " required" if each.default is each.empty else f" = {each.default!r}"
        yield f"python {name}() {how} {each.name}{default}"


def _members(kind):
    name, own = kind.__name__, [c for c in kind.__mro__ if c.__module__.startswith("samecase")]
    own = [each for each in own if each is not Spec]
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    fields += getattr(kind, "model_fields", ())
    for each in own:
        setting = getattr(vars(each).get("__init__"), "__code__", None)
        source = inspect.getsource(each) if setting and not dataclasses.is_dataclass(each) else ""
        fields += [word for word in setting.co_names if f"self.{word}" in source] if source else []
        fields += inspect.get_annotations(each)
        for key, member in vars(each).items():
            called = key in ("__init__", "__call__") and kind in _MADE_BY_USERS
            if inspect.isfunction(member) and (called or not key.startswith("_")):
                yield from _signature(f"{name}.{key}", getattr(kind, key))
            fields += [key] if isinstance(member, property) else []
    yield from (f"python {name}.{field}" for field in fields if not field.startswith("_"))


def _python():
    for name in samecase.__all__:
        thing = getattr(samecase, name)
        yield from _members(thing) if inspect.isclass(thing) else _signature(name, thing)
    for reached in (Change, Recovery):
        yield from _members(reached)


def _command_line():
    for name, command in commands():
        yield f"command {name}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            what = f"argument {arguments.index(each) + 1}" if each in arguments else each.opts[0]
            yield f"command {name} {what}{' required' * each.required}"


def _keys(prefix, schema, definitions):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for key, inner in schema.get("properties", {}).items():
        path = f"{prefix}{key}"
        yield f"{path}{' required' * (key in schema.get('required', ()))}"
        yield from _keys(f"{path}.", inner, definitions)
    for inner in (
        *schema.get("anyOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        yield from _keys(prefix, inner, definitions) if isinstance(inner, dict) else ()
    yield from (f"{prefix[:-1]} = {value}" for value in schema.get("enum", ()))


def _files():
    for name, model in {
        "study": StudySpec,
        "profile": Profile,
        "job": Job,
        "mapping": Mapped,
    }.items():
        schema = model.model_json_schema()
        yield from _keys(f"{name} ", schema, schema["$defs"])
    yield from (f"decisions {column}" for column in COLUMNS)
    yield from (f"recipe {name}" for name in descriptions())
    yield from (f"pack {pack.name}" for pack in PACKS.iterdir())


def _routes():
    with tempfile.TemporaryDirectory() as folder, Repository(Path(folder, "db")) as repository:
        described = create_app(repository, ServiceConfig()).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield (name := f"route {method.upper()} {path}")
            body = route.get("requestBody", {}).get("content", {}).get("application/json", {})
            yield from _keys(f"{name} ", body.get("schema", {}), described["components"]["schemas"])


def surface():
    return sorted({*_python(), *_command_line(), *_files(), *_routes()})


if __name__ == "__main__":
    print("\n".join(surface()))
