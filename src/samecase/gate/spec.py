"""The `gate` block of a study file. docs/gate.md describes each key."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, GetJsonSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema, PydanticCustomError

from samecase.errors import suggest
from samecase.gate.definitions import LIMITS, LimitDefinition
from samecase.records.targets import Target
from samecase.spec import Spec, TableOptions, Words

LimitValue = Annotated[float, Field(gt=0, lt=1)] | None
"""None switches a limit off."""


def _registered(name: str) -> str:
    """Looks only at the names, so that reading a study imports no limit."""
    if name not in LIMITS:
        problem = f'unknown key "{name}". {suggest(name, LIMITS.names())}'
        raise PydanticCustomError("unknown_key", "{problem}", {"problem": problem})
    return name


LimitName = Annotated[str, AfterValidator(_registered)]


class _SchemaFromRegistry:
    """Gives `limits` one property in the JSON Schema for each limit that is installed."""

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        properties = {}
        for name, limit in LIMITS.usable().items():
            properties[name] = TypeAdapter(LimitValue).json_schema()
            properties[name]["description"] = limit.summary
            if isinstance(limit, LimitDefinition):
                properties[name]["default"] = limit.default
        return {"type": "object", "properties": properties, "additionalProperties": False}


class TableFile(TableOptions):
    source: str = Field(alias="from")


def _from_path(value: Any) -> Any:
    return {"from": value} if isinstance(value, str) else value


class Judge(Target):
    grades: Literal["rationales", "answers"] = "rationales"
    prompt: str | None = None
    calibration: str = "judge-calibration.json"


class Gate(Spec):
    outcome: str | None = None
    rationale: str | None = None
    flag: str | None = None
    labels: Annotated[TableFile, BeforeValidator(_from_path)] | None = None
    pairs: tuple[tuple[str, str], ...] = ()
    rubric: dict[str, Words] = Field(default_factory=dict)
    outside: Words = ()
    judge: Judge | None = None
    limits: Annotated[dict[LimitName, LimitValue], _SchemaFromRegistry()] = Field(
        default_factory=dict
    )
    """Only those that the study sets. The others keep their defaults."""
    tolerance: float = Field(default=2, ge=1, le=2)
