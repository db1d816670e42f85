"""What a study says about its analysis: the measures to add, and how findings get verdicts."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    SerializationInfo,
    TypeAdapter,
    create_model,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema

from samecase.records.measures import MEASURES
from samecase.spec import Spec, as_list


class Selector(Spec):
    """Selects pooled findings. A key that is left out matches everything."""

    measure: str = "gap"
    outcome: str | None = None
    factor: str | None = None
    level: str | None = None


class Measure(Spec):
    """An analysis beyond what the design implies. Each entry sets one key."""

    name: str
    options: Spec

    @model_validator(mode="before")
    @classmethod
    def _from_entry(cls, entry: Any) -> Any:
        """Reads `{name: options}`. Errors keep the keys' own paths, and so their lines."""
        if not isinstance(entry, Mapping):
            return entry
        # A bare Spec has no keys, so it reports each of these as unknown.
        Spec.model_validate({key: None for key in entry if key not in MEASURES})
        given = {name: options for name, options in entry.items() if options is not None}
        if len(given) != 1:
            raise ValueError("give each measure a list entry of its own")
        (name,) = given
        options = MEASURES.get(name).options
        if options is None:
            raise ValueError(f'"{name}" is measured wherever the design allows. Remove the entry')
        by_name: TypeAdapter[dict[str, Spec]] = TypeAdapter(dict[str, options])  # type: ignore[valid-type]
        return {"name": name, "options": by_name.validate_python(given)[name]}

    @model_serializer
    def _as_entry(self, info: SerializationInfo) -> dict[str, Any]:
        """The entry as a study writes it. Frozen studies store and hash this form."""
        written = self.options.model_dump(
            mode=info.mode, by_alias=True, exclude_defaults=info.exclude_defaults
        )
        return {self.name: written}

    @classmethod
    def options_by_name(cls) -> dict[str, type[Spec]]:
        """The keys that an entry may have, each with the class of its options."""
        found = {}
        for name, kind in MEASURES.usable().items():
            if kind.options is not None:
                found[name] = kind.options
        return found

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        for number, (name, options) in enumerate(cls.options_by_name().items()):
            key = Field(default=None, alias=name, description=MEASURES.get(name).summary)
            keys[f"key_{number}"] = (options | None, key)
        entry = create_model("MeasureEntry", __base__=Spec, __doc__=cls.__doc__, **keys)
        return handler.resolve_ref_schema(handler(entry.__pydantic_core_schema__))


class MeasureDescription(NamedTuple):
    name: str
    summary: str


def describe_measure(entry: Measure) -> MeasureDescription:
    return MeasureDescription(entry.name, MEASURES.get(entry.name).summary)


class Inference(Spec):
    """How findings become verdicts."""

    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    margin: Annotated[float, Field(gt=0)] | dict[str, Annotated[float, Field(gt=0)]] | None = None
    correction: Literal["holm", "benjamini-hochberg"] = "holm"
    primary: Annotated[tuple[Selector, ...], BeforeValidator(as_list)] = ()
