"""What a study file says about its edits."""

from typing import Any, Literal

from pydantic import Field, model_validator

from samecase.cases.spec import NamesSpec
from samecase.records.decisions import Role
from samecase.spec import Spec, Texts


class ValuesSpec(Spec):
    values: Texts | None = None

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        return {"values": value} if isinstance(value, str | int | list) else value


class OwnEditSpec(Spec):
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


class EditSpec(Spec):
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
