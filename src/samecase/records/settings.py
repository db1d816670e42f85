"""Settings from a study file that layers other than `design` act on."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator


class Settings(BaseModel):
    """A block of a study file. Unknown keys are errors, since a typo would change the audit."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        validate_by_name=True,
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""One string or several."""


class TableOptions(Settings):
    """What settles an ambiguous table."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = Field(default=None, ge=1)
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None


class Simulation(Settings):
    """A made-up system with known effects, each as a share of the answer's range."""

    effects: dict[str, dict[str, float]] = {}
    phrases: dict[str, float] = {}
    muted_by: Words = ()
    strength: float = 0.1
    first_place: float = 0.0
    name_sd: float = Field(default=0.0, ge=0)
    noise_sd: float = Field(default=0.05, ge=0)


class Target(Settings):
    """Whom a step asks, and with which parameters."""

    model: str | None = None
    function: Any = None
    base_url: str | None = None
    api_key_env: str | None = None
    format: Literal["text", "json", "function"] = "text"
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    parameters: dict[str, Any] = {}
    timeout: float = Field(default=120, gt=0)
    prefill: str = ""
    read: Literal["probabilities", "sample"] | None = None
    simulate: Simulation | None = None

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write an address such as http://127.0.0.1:8000/v1")
        if parts.username or parts.query:
            raise ValueError(
                "the address is stored, so it may hold no password or query. "
                "Name the key's variable with api_key_env"
            )
        return url.rstrip("/").removesuffix("/chat/completions")

    @property
    def provider(self) -> str:
        return "function" if self.function else (self.model or "").partition("/")[0]

    @property
    def label(self) -> str:
        return str(self.model or getattr(self.function, "__name__", self.function))

    @property
    def model_name(self) -> str:
        return (self.model or "").partition("/")[2]


class Selector(Settings):
    """Selects pooled findings. A key that is left out matches everything."""

    measure: str = "gap"
    outcome: str | None = None
    factor: str | None = None
    level: str | None = None


class Mean(Settings):
    outcome: str
    by: Words = ()


class Agreement(Settings):
    outcome: str
    across: str = "level"


class FollowThrough(Settings):
    signal: str
    signal_range: tuple[float, float]


class MethodChart(Settings):
    sources: dict[str, Words] = {}


class Measure(Settings):
    """An analysis beyond what the design implies. Each entry sets one key."""

    mean: Mean | None = None
    agreement: Agreement | None = None
    follow_through: FollowThrough | None = None
    method_chart: MethodChart | None = None

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise ValueError("give each measure a list entry of its own")
        return self


class Inference(Settings):
    """How findings become verdicts."""

    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    margin: Annotated[float, Field(gt=0)] | dict[str, Annotated[float, Field(gt=0)]] | None = None
    correction: Literal["holm", "benjamini-hochberg"] = "holm"
    primary: Annotated[tuple[Selector, ...], BeforeValidator(_listed)] = ()
