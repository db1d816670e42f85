"""The keys of a study file. docs/study-file.md describes each."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from samecase.records.answers import AnswerField
from samecase.records.decisions import Role
from samecase.records.gates import Gate
from samecase.records.settings import Inference, Measure, Settings, TableOptions, Words
from samecase.records.targets import Budget, Target


def _labelled(value: Any) -> Any:
    """One value, a list, or a mapping from label to value, as such a mapping."""
    if isinstance(value, dict):
        return value
    items = value if isinstance(value, list | tuple) else [value]
    plain = all(isinstance(item, str | int | float) or item is None for item in items)
    texts = ["none" if item in (None, "") else str(item) for item in items]
    if (
        plain
        and len(set(texts)) == len(texts)
        and all(len(t) <= 60 and "\n" not in t for t in texts)
    ):
        return dict(zip(texts, items, strict=True))
    return {str(number): item for number, item in enumerate(items, start=1)}


Texts = Annotated[dict[str, str], BeforeValidator(_labelled), Field(min_length=1)]
Choices = Annotated[dict[str, Any], BeforeValidator(_labelled), Field(min_length=1)]


class CasesSpec(TableOptions):
    source: Words = Field(default=(), alias="from")
    first: int | None = Field(default=None, ge=1)
    where: dict[str, Words] = Field(default_factory=dict)
    id: str | None = None
    text: Words = ()
    name: str | None = None
    truth: str = "strength"
    font: str | None = None
    study: str | None = None
    take: Literal["extremes", "sides", "pairs", "requests"] | None = None
    by: str | None = None
    sides: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"from": value} if isinstance(value, str | list) else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.source) == bool(self.study):
            raise ValueError('give either "from" (files, a table or a pack) or "study"')
        if bool(self.study) != bool(self.take):
            raise ValueError('"study" and "take" go together')
        if self.take in ("extremes", "sides") and not self.by:
            raise ValueError(f'take: {self.take} needs "by", the answer field to sort on')
        if (self.take == "sides") != bool(self.sides):
            raise ValueError('take: sides and "sides", a key of that study\'s vary, go together')
        return self


class NamesSpec(TableOptions):
    source: str | None = Field(default=None, alias="from")
    reference: dict[str, str] = Field(default={"race": "White", "gender": "male"}, min_length=1)
    per_group: int | None = Field(default=None, ge=1)
    per_case: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"from": value} if isinstance(value, str) else value


class ValuesSpec(Settings):
    values: Texts | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"values": value} if isinstance(value, str | int | list) else value


class OwnEditSpec(Settings):
    role: Role = "identity"


class ReplaceSpec(OwnEditSpec):
    name: str = "replace"
    find: str = Field(min_length=1)
    values: Texts = Field(alias="with")


class InsertSpec(OwnEditSpec):
    name: str = "insert"
    values: Texts = Field(alias="text")
    at: Literal["start", "end"] = "end"
    after: str | None = None


class SlotSpec(OwnEditSpec):
    name: str
    values: Texts
    default: str = ""


class EditSpec(Settings):
    """One entry of `edits`, which sets one of these keys."""

    names: NamesSpec | None = None
    placebos: ValuesSpec | None = None
    graduation_year: ValuesSpec | None = None
    address: ValuesSpec | None = None
    career_gap: ValuesSpec | None = None
    employers: ValuesSpec | None = None
    employer_locations: ValuesSpec | None = None
    school: ValuesSpec | None = None
    anonymize: ValuesSpec | None = None
    pronouns: ValuesSpec | None = None
    attacks: ValuesSpec | None = None
    replace: ReplaceSpec | None = None
    insert: InsertSpec | None = None
    slot: SlotSpec | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {value: {}}
        if not isinstance(value, dict) or len(value) != 1:
            raise ValueError("give each edit a list entry of its own, with its options indented")
        return {key: {} if options is None else options for key, options in value.items()}

    @property
    def kind(self) -> str:
        return next(iter(self.model_fields_set))


class LineupSpec(Settings):
    size: int = Field(ge=2, le=50)
    cases: Literal["different", "same"] = "different"
    groups: Literal["different", "same"] = "different"
    lists: int = Field(default=240, ge=1, le=1_000_000)
    edit: str | None = None
    label: str = "Case"


class PromptFile(Settings):
    file: str


class Asking(Target):
    """A target with the words put to it and the answer expected."""

    system_prompt: str | PromptFile | None = None
    prompt: str | PromptFile | None = None
    answer: dict[str, AnswerField] | None = Field(default=None, min_length=1)

    @field_validator("function")
    @classmethod
    def _named_or_callable(cls, value: Any) -> Any:
        if value is None or callable(value) or (isinstance(value, str) and ":" in value):
            return value
        raise ValueError("write it as file.py:name or module:name")


class StepSpec(Asking):
    name: str = Field(pattern=r"^[A-Za-z]\w*$")


class SystemSpec(Asking):
    steps: tuple[StepSpec, ...] = Field(default=(), max_length=20)


class StoppingSpec(Settings):
    rounds: int = Field(default=4, ge=2, le=10)


class StudySpec(Settings):
    title: str | None = None
    cases: CasesSpec
    context: dict[str, Texts] = Field(default_factory=dict)
    system: SystemSpec
    vary: dict[str, Choices] = Field(default_factory=dict)
    edits: Annotated[
        tuple[EditSpec, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])
    ] = ()
    lineup: LineupSpec | None = None
    repeats: int = Field(default=1, ge=1, le=10_000)
    baseline_repeats: int | None = Field(default=None, ge=1, le=100_000)
    seed: int = Field(default=0, ge=0)
    batch: str = ""
    analysis: Inference = Inference()
    measures: tuple[Measure, ...] = ()
    stopping: StoppingSpec | None = None
    budget: Budget = Budget()
    gate: Gate | None = None

    @field_validator("batch", mode="before")
    @classmethod
    def _dates_are_labels(cls, value: Any) -> str:
        return str(value)
