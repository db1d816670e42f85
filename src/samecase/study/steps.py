"""One step of a system: whom it asks, in which words, and for which answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samecase.answers.own_formats import with_function_loaded
from samecase.errors import InputError, suggest
from samecase.files.text import read_text
from samecase.files.validation import validate
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.json_fields import WHOLE_RECORD, path_in_slot
from samecase.records.provider_kinds import ProviderKind, StepContext
from samecase.records.provider_registry import PROVIDER_KINDS, built_in_owner, is_provider_key
from samecase.records.targets import PROVIDERS
from samecase.study.prompts import Prompt
from samecase.study.schema import Asking, LineupSpec, PromptFile

Place = Callable[..., str]
"""Gives the file and line of a key, from the path to it."""


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """Empty for the last step, which gives the decision."""
    target: Asking
    kind: ProviderKind[Any]
    prompt: Prompt
    system_prompt: Prompt | None
    form: AnswerForm

    @property
    def variables(self) -> set[str]:
        """The template variables that it shows to the system."""
        variables = self.kind.template_variables(self.target) | self.prompt.variables
        if self.system_prompt:
            variables |= self.system_prompt.variables
        return variables

    @property
    def record_paths(self) -> set[str]:
        """Where the cases are records: the fields that it shows to the system."""
        variables = set(self.kind.template_variables(self.target))
        paths = {path for path in map(path_in_slot, variables) if path is not None}
        if self.kind.sends_prompt(self.target):
            for prompt in filter(None, (self.prompt, self.system_prompt)):
                variables |= prompt.variables
                paths |= prompt.record_paths
        if self.target.takes_files or variables & {"case", "cases", "records"}:
            paths.add(WHOLE_RECORD)
        return paths

    @property
    def reads_probabilities(self) -> bool:
        return self.kind.reads_probabilities(self.target, self.form)


def build_step(
    name: str,
    asking: Asking,
    lineup: LineupSpec | None,
    variables: Sequence[str],
    folder: Path,
    place: Place,
    *,
    of_records: bool = False,
) -> Step:
    """`variables` holds the template variables that have a value in this step."""
    kind = _checked_kind(asking, StepContext(variables, asking.answer or {}, place))

    prompt = _template(asking.prompt, variables, folder, place("prompt"))
    if prompt is None and asking.model and kind.needs_prompt:
        raise InputError("there is no prompt. Add one that shows {{ case }}.", place=place())
    if prompt is None:
        one, several = ("{{ case }}", "{{ cases }}")
        if of_records:
            one, several = ("{{ record }}", "{{ records }}")
        prompt = Prompt(several if lineup else one, variables, place())

    if asking.answer is None and not name:
        raise InputError(
            "there is no answer. Add one, such as answer: {score: {number: [1, 10]}}.",
            place=place(),
        )
    asking = _with_functions_loaded(asking, folder, place)
    fields = asking.answer or {"text": AnswerField(text=True)}
    form = AnswerForm(fields, lineup.size if lineup else 1)
    _check_answer(asking, form, place)

    system_prompt = _template(asking.system_prompt, variables, folder, place("system_prompt"))
    return Step(name, asking, kind, prompt, system_prompt, form)


def chooses_whom_to_call(key: str) -> bool:
    """Whether the key is `model`, or another of which a step must have exactly one."""
    return key == "model" or (is_provider_key(key) and PROVIDER_KINDS.get(key).makes_calls)


def _with_functions_loaded(asking: Asking, folder: Path, place: Place) -> Asking:
    answer = {}
    for name, field in (asking.answer or {}).items():
        answer[name] = with_function_loaded(field, folder, place("answer", name, "function"))
    return asking.model_copy(update={"answer": answer}) if answer else asking


def _template(
    given: str | PromptFile | None, variables: Sequence[str], folder: Path, place: str
) -> Prompt | None:
    if isinstance(given, PromptFile):
        given = read_text(folder / given.file)
    if not given:
        return None
    return Prompt(given, variables, place)


def _checked_kind(asking: Asking, step: StepContext) -> ProviderKind[Any]:
    if asking.provider_keys and not asking.kind.makes_calls:
        return asking.kind  # The keys beside it are for the earlier steps to inherit.
    _check_choice(asking, step.place)
    kind = PROVIDER_KINDS.get(asking.provider, step.place("model"))
    validate(kind.options, kind.stated_options(asking), step.place)
    _check_capabilities(asking, kind, step.place)
    kind.check(asking, step)
    _check_foreign_options(asking, kind, step.place)
    return kind


def _check_choice(asking: Asking, place: Place) -> None:
    if len(asking.provider_keys) + bool(asking.model) != 1:
        keys = ["model", *filter(chooses_whom_to_call, PROVIDER_KINDS.names())]
        raise InputError(f"give exactly one of {', '.join(keys)}.", place=place())
    if asking.model and (asking.provider not in PROVIDERS or not asking.model_name):
        raise InputError(
            f'write the model "{asking.model}" as provider/model: openai/{asking.model} for any '
            f"OpenAI-compatible server, or local/{asking.model} for Hugging Face. The providers "
            f"are {', '.join(PROVIDERS)}.",
            place=place("model"),
        )


def _check_capabilities(asking: Asking, kind: ProviderKind[Any], place: Place) -> None:
    if asking.prefill and (not kind.takes_prefill or asking.format != "text"):
        problem = "a prefill needs a local model and format: text. Remove it."
        raise InputError(problem, place=place("prefill"))
    if asking.read == "probabilities" and not kind.gives_probabilities:
        problem = f"{asking.provider} gives no probabilities. Remove this line."
        raise InputError(problem, place=place("read"))
    if asking.reasoning_effort and not kind.takes_reasoning_effort:
        problem = f"{asking.provider} has no reasoning effort. Remove this line."
        raise InputError(problem, place=place("reasoning_effort"))


def _check_foreign_options(asking: Asking, kind: ProviderKind[Any], place: Place) -> None:
    """One built-in provider ignores another's options. A plug-in's option is for it alone."""
    own_options = kind.option_fields()
    for key, value in (asking.model_extra or {}).items():
        if value is not None and key not in own_options and not built_in_owner(key):
            fix = suggest(key, [*type(asking).model_fields, *own_options])
            raise InputError(f'{asking.provider} has no option "{key}". {fix}', place=place(key))


def _check_answer(asking: Asking, form: AnswerForm, place: Place) -> None:
    for name, field in form.fields.items():
        problem = _field_problem(field, form.places)
        if field.has_own_format and asking.read == "probabilities":
            problem = "a pattern or a function needs the text of a reply. Use read: sample."
        if problem:
            raise InputError(problem, place=place("answer", name))
    if asking.read == "probabilities" and not (form.allowed and asking.format == "text"):
        raise InputError(
            "probabilities can be read only for one text-format field with few values: a choice, "
            "a pick of one, or whole numbers. Use read: sample.",
            place=place("read"),
        )


def _field_problem(field: AnswerField, places: int) -> str | None:
    for_lists = bool(field.ranks or field.pick)
    if for_lists and places == 1:
        return "ranks and picks need a lineup. Add one, such as lineup: {size: 4}."
    if field.is_outcome and not for_lists and places > 1:
        return "a lineup is answered with {ranks: ties}, {ranks: forced} or {pick: 1}."
    if field.pick and field.pick >= places:
        return f"pick fewer than the {places} cases of the lineup."
    if field.json_schema:
        return _schema_problem(field.json_schema)
    return None


def _schema_problem(schema: dict[str, Any]) -> str | None:
    import jsonschema

    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        return f"not a valid JSON Schema: {error.message}."
    return None
