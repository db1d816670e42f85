"""What a study file says about its cases and its names."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from samecase.records.targets import Target
from samecase.spec import TableOptions, Words

_ONLY_FOR_RECORDS = ("first_name", "last_name", "email", "omit", "types")


class RecordPaths(NamedTuple):
    """Where the study says that its records hold these things. The rules find any other."""

    name: str | None
    first_name: str | None
    last_name: str | None
    email: str | None
    text: tuple[str, ...]
    """The free text."""


class CasesSpec(TableOptions):
    source: Words = Field(default=(), alias="from")
    form: Literal["text", "records"] = Field(default="text", alias="as")
    first: int | None = Field(default=None, ge=1)
    sample: int | None = Field(default=None, ge=1)
    """How many cases to draw at random, by the study's seed."""
    importer: str | None = None
    """What reads the files as a log, if that is not told from their content."""
    where: dict[str, Words] = Field(default_factory=dict)
    id: str | None = None
    text: Words = ()
    name: str | None = None
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    omit: Words = ()
    """Fields of a record that the system must not get, such as the known outcome."""
    types: dict[str, Literal["text", "number"]] = Field(default_factory=dict)
    """For the columns of a table of records whose cells do not settle it."""
    truth: str = "strength"
    font: str | None = None
    marks: str | None = None
    """The corrections file, if it is not marks.yaml beside the cases."""
    marker: Target | None = None
    """A model that marks what the rules cannot."""
    study: str | None = None
    take: Literal["extremes", "sides", "pairs", "requests"] | None = None
    by: str | None = None
    sides: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"from": value} if isinstance(value, str | list) else value

    @field_validator("marker", mode="before")
    @classmethod
    def _a_model_by_its_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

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
        if self.study and (self.sample or self.importer):
            raise ValueError("sample and importer belong to the study that reads the cases")
        if self.study and (self.marks or self.marker):
            raise ValueError("marks and marker belong to the study that reads the cases")
        return self

    @model_validator(mode="after")
    def _options_fit_the_form(self) -> Self:
        if self.study and self.are_records:
            raise ValueError('"as" belongs to the study that reads the cases')
        if self.importer and self.are_records:
            raise ValueError('the inputs in a log are texts. Remove "importer" or "as"')
        for key in _ONLY_FOR_RECORDS:
            if getattr(self, key) and not self.are_records:
                raise ValueError(f'"{key}" is about the fields of records. Add as: records')
        return self

    @property
    def are_records(self) -> bool:
        return self.form == "records"

    @property
    def record_paths(self) -> RecordPaths:
        return RecordPaths(self.name, self.first_name, self.last_name, self.email, self.text)


class NamesSpec(TableOptions):
    source: str | None = Field(default=None, alias="from")
    reference: dict[str, str] = Field(default={"race": "White", "gender": "male"}, min_length=1)
    per_group: int | None = Field(default=None, ge=1)
    per_case: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"from": value} if isinstance(value, str) else value
