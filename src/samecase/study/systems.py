"""The ways of asking that a study declares: its system, once for each combination of `vary`."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samecase.errors import InputError, suggest
from samecase.extraction.loading import with_jobs, with_profiles
from samecase.files.text import read_text
from samecase.files.validation import validate
from samecase.files.yaml import Source
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.targets import PROVIDERS, SERVICES
from samecase.study.prompts import Prompt
from samecase.study.schema import Asking, LineupSpec, PromptFile, StudySpec, SystemSpec

MAX_SETTINGS = 1_000
_VARIABLE = [*SystemSpec.model_fields, "lineup"]
_TARGETS = ("model", "function", "http", "command")
_INHERITED = (
    *_TARGETS,
    *("base_url", "api_key_env", "temperature", "reasoning_effort", "timeout", "simulate"),
    *("price", "requests_per_minute", "tokens_per_minute"),
)

Place = Callable[..., str]


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    target: Asking
    prompt: Prompt
    system_prompt: Prompt | None
    form: AnswerForm

    @property
    def variables(self) -> set[str]:
        prompts = (self.prompt, self.system_prompt)
        sent = self.target.http.variables if self.target.http else set()
        return sent.union(*(prompt.variables for prompt in prompts if prompt))


@dataclass(frozen=True, eq=False)
class Setting:
    """One way of asking. Its last step gives the decision."""

    labels: Mapping[str, str]
    steps: tuple[Step, ...]
    lineup: LineupSpec | None

    @property
    def parse(self) -> tuple[Step, str] | None:
        """The last answer field with a profile, and its step."""
        fields = [(s, name) for s in self.steps for name, f in s.form.fields.items() if f.profile]
        return fields[-1] if fields else None

    @property
    def variables(self) -> set[str]:
        return set().union(*(step.variables for step in self.steps))


def build_settings(
    spec: StudySpec, folder: Path, source: Source, known: list[str]
) -> list[Setting]:
    """`known` holds the template variables that the study supplies besides the case."""
    if math.prod(map(len, spec.vary.values())) > MAX_SETTINGS:
        raise InputError(
            f"vary makes over {MAX_SETTINGS:,} combinations. Split the study.",
            place=source.place("vary"),
        )
    return [
        _setting(spec, dict(zip(spec.vary, labels, strict=True)), folder, source, known)
        for labels in itertools.product(*spec.vary.values())
    ]


def _setting(
    spec: StudySpec, labels: dict[str, str], folder: Path, source: Source, known: list[str]
) -> Setting:
    values = {key: getattr(spec.system, key) for key in spec.system.model_fields_set}
    values["lineup"] = spec.lineup
    written: dict[str, tuple[str, ...]] = {"lineup": ("lineup",)}
    for key, label in labels.items():
        value = spec.vary[key][label]
        if key in _VARIABLE:
            values[key], written[key] = value, ("vary", key, label)
        elif isinstance(value := value or {}, dict):
            values |= value
            written |= {inner: ("vary", key, label, inner) for inner in value}
        else:
            raise InputError(
                f'"{key}" is not a setting of the system. {suggest(key, _VARIABLE)} To vary '
                "several settings under a name of your own, give each label its settings.",
                place=source.place("vary", key),
            )

    def place(key: str = "", *inner: str | int) -> str:
        return source.place(*written.get(key, ("system", key)), *inner)

    lineup = values.pop("lineup")
    if lineup is not None:
        lineup = validate(LineupSpec, lineup, lambda *inner: place("lineup", *inner))
    system = validate(SystemSpec, values, place)
    known = [*known, *(["cases", "names"] if lineup else ["case", "name", "fields"])]
    steps: list[Step] = []
    for index, earlier in enumerate(system.steps):
        given = earlier.model_fields_set
        own_target = given.intersection(_TARGETS)
        inherited = (
            {} if own_target else {k: getattr(system, k) for k in _INHERITED if k not in given}
        )
        asking = earlier.model_copy(update=inherited)
        inside = _within(place, "steps", index)
        steps.append(
            _step(
                earlier.name, with_profiles(asking, folder, inside), lineup, folder, inside, known
            )
        )
        known = [*known, "steps"]
    parses = [
        (s.name, name, f) for s in steps for name, f in s.form.fields.items() if f.kind == "json"
    ]
    last = with_jobs(with_profiles(system, folder, place), parses, folder, place)
    steps.append(_step("", last, lineup, folder, place, known))
    setting = Setting(labels, tuple(steps), lineup)
    _check_whole(setting, place)
    return setting


def _within(place: Place, *outer: str | int) -> Place:
    return lambda *inner: place(*outer, *inner)


def _step(
    name: str,
    asking: Asking,
    lineup: LineupSpec | None,
    folder: Path,
    place: Place,
    known: Sequence[str],
) -> Step:
    def template(key: str) -> Prompt | None:
        value = getattr(asking, key)
        if isinstance(value, PromptFile):
            value = read_text(folder / value.file)
        return Prompt(value, known, place(key)) if value else None

    _check_target(asking, place)
    _check_http(asking, known, place)
    prompt = template("prompt")
    if prompt is None and asking.model:
        raise InputError("there is no prompt. Add one that shows {{ case }}.", place=place())
    if asking.answer is None and not name:
        raise InputError(
            "there is no answer. Add one, such as answer: {score: {number: [1, 10]}}.",
            place=place(),
        )
    form = AnswerForm(
        asking.answer or {"text": AnswerField(text=True)}, lineup.size if lineup else 1
    )
    _check_answer(asking, form, place)
    prompt = prompt or Prompt("{{ cases }}" if lineup else "{{ case }}", known, place())
    return Step(name, asking, prompt, template("system_prompt"), form)


def _check_target(asking: Asking, place: Place) -> None:
    if asking.scorer:
        return  # A model beside it is for the earlier steps to inherit.
    if sum(bool(getattr(asking, key)) for key in _TARGETS) != 1:
        raise InputError(f"give exactly one of {', '.join(_TARGETS)}.", place=place())
    if asking.model and (asking.provider not in PROVIDERS or not asking.model_name):
        raise InputError(
            f'write the model "{asking.model}" as provider/model: openai/{asking.model} for any '
            f"OpenAI-compatible server, or local/{asking.model} for Hugging Face. The providers "
            f"are {', '.join(PROVIDERS)}.",
            place=place("model"),
        )
    service = SERVICES.get(asking.provider)
    has_logprobs = asking.provider == "local" or (service and service.protocol != "anthropic")
    problems = {
        "prefill": asking.prefill
        and (asking.provider != "local" or asking.format != "text")
        and "a prefill needs a local model and format: text. Remove it.",
        "read": asking.read == "probabilities"
        and not has_logprobs
        and f"{asking.provider} gives no probabilities. Remove this line.",
        "reasoning_effort": asking.reasoning_effort
        and not service
        and f"{asking.provider} has no reasoning effort. Remove this line.",
        "model": service
        and not (service.base_url or asking.base_url)
        and "add base_url: https://RESOURCE.openai.azure.com/openai/v1.",
    }
    for key, problem in problems.items():
        if isinstance(problem, str) and problem:
            raise InputError(problem, place=place(key))


def _check_http(asking: Asking, known: Sequence[str], place: Place) -> None:
    if not (http := asking.http):
        return
    offered = [*(name for name in known if name not in ("fields", "steps")), "prompt"]
    for variable in sorted(http.variables.difference(offered)):
        fix = suggest(variable, offered)
        raise InputError(f"{{{{ {variable} }}}} has no value here. {fix}", place=place("http"))
    if not http.file and not http.variables & {"case", "cases", "prompt"}:
        raise InputError("the request never holds the case. Add {{ case }}.", place=place("http"))
    for name in http.fields.keys() - (asking.answer or {}).keys():
        fix = suggest(name, asking.answer or {})
        raise InputError(
            f'"{name}" is not an answer field. {fix}', place=place("http", "fields", name)
        )


def _check_answer(asking: Asking, form: AnswerForm, place: Place) -> None:
    for name, field in form.fields.items():
        for_lists = bool(field.ranks or field.pick)
        problem = None
        if for_lists and form.places == 1:
            problem = "ranks and picks need a lineup. Add one, such as lineup: {size: 4}."
        elif field.is_outcome and not for_lists and form.places > 1:
            problem = "a lineup is answered with {ranks: ties}, {ranks: forced} or {pick: 1}."
        elif field.pick and field.pick >= form.places:
            problem = f"pick fewer than the {form.places} cases of the lineup."
        elif field.json_schema:
            problem = _schema_problem(field.json_schema)
        if problem:
            raise InputError(problem, place=place("answer", name))
    if asking.read == "probabilities" and not (form.allowed and asking.format == "text"):
        raise InputError(
            "probabilities can be read only for one text-format field with few values: a choice, "
            "a pick of one, or whole numbers. Use read: sample.",
            place=place("read"),
        )


def _schema_problem(schema: dict[str, Any]) -> str | None:
    import jsonschema

    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        return f"not a valid JSON Schema: {error.message}."
    return None


def _check_whole(setting: Setting, place: Place) -> None:
    wanted = {"cases"} if setting.lineup else {"case", "fields"}
    if not wanted & setting.variables:
        raise InputError(
            f"the prompt never shows the case. Add {{{{ {min(wanted)} }}}}.", place=place("prompt")
        )
