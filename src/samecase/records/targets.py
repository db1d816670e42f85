"""Whom a step asks, with which settings, and how much a run may spend."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import (
    Field,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema

from samecase.records.answers import AnswerForm
from samecase.records.provider_kinds import ProviderKind, RequestSettings
from samecase.records.provider_options import check_options, error_details, option_schemas
from samecase.records.provider_registry import (
    PROVIDER_KINDS,
    ModelProviders,
    all_kinds,
    is_provider_key,
)
from samecase.spec import Spec

TRACE = "_trace"
"""Ends the name of the answer field in which a scorer accounts for its points."""

PROVIDERS = ModelProviders()


class Budget(Spec):
    """The most that one run may spend."""

    calls: int | None = Field(default=None, ge=0)
    dollars: float | None = Field(default=None, ge=0)


class Target(RequestSettings):
    """A provider, chosen by `model` or by a key such as `http`, with its options."""

    @model_validator(mode="wrap")
    @classmethod
    def _with_provider_options(cls, given: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        """Reports mistakes in the common keys and in the providers' options together."""
        if not isinstance(given, Mapping):
            return handler(given)
        options = check_options(given, cls.model_fields)
        errors = options.errors
        try:
            target = handler({**given, **options.values})
        except ValidationError as error:
            errors = errors + error_details(error)
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return target

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        reference = handler(core_schema)
        schema = handler.resolve_ref_schema(reference)
        for key, option in option_schemas(handler).items():
            schema["properties"].setdefault(key, option)
        schema["additionalProperties"] = False
        return reference

    @classmethod
    def registered_fields(cls) -> dict[str, FieldInfo]:
        """Every provider's options by key, to suggest one in place of a misspelt key."""
        fields: dict[str, FieldInfo] = {}
        for kind in all_kinds():
            fields = kind.option_fields() | fields
        return fields

    def option(self, key: str) -> Any:
        """The value of a provider's option, or None if the study gives none."""
        return self.stated().get(key)

    @property
    def provider_keys(self) -> list[str]:
        """The keys with a value that choose a provider. One that makes no calls comes first."""
        keys = [key for key, value in self.stated().items() if is_provider_key(key) and value]
        return sorted(keys, key=lambda key: PROVIDER_KINDS.get(key).makes_calls)

    @property
    def provider(self) -> str:
        """The provider's registered name."""
        keys = self.provider_keys
        if keys:
            return keys[0]
        return (self.model or "").partition("/")[0]

    @property
    def kind(self) -> ProviderKind[Any]:
        return PROVIDER_KINDS.get(self.provider)

    @property
    def label(self) -> str:
        # A judge's label is read before its model has been checked.
        if not self.provider_keys:
            return str(self.model)
        return self.kind.label(self)

    @property
    def takes_files(self) -> bool:
        """Also true of a scorer that stands beside an upload, which its earlier steps inherit."""
        names = self.provider_keys or [self.provider]
        return any(PROVIDER_KINDS.get(name).takes_files(self) for name in names)

    def reads_probabilities(self, form: AnswerForm) -> bool:
        return self.kind.reads_probabilities(self, form)
