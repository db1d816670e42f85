"""What an analysis returns."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Verdict = Literal["differs", "equivalent", "inconclusive", "not_measurable"]
Family = Literal["primary", "secondary", "exploratory", "descriptive"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """An estimate with its interval, method and verdict. What cannot be estimated is None."""

    measure: str
    outcome: str
    factor: str | None = None
    level: str | None = None
    reference: str | None = None
    stratum: Mapping[str, str] = field(default_factory=dict)
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    verdict: Verdict = "inconclusive"
    method: str
    reason: str | None = None
    """Why a figure is missing, or what the claim is limited to."""
    role: str | None = None
    family: Family = "secondary"
    details: Mapping[str, Any] = field(default_factory=dict)
    """Figures that only some measures have; docs/results.md lists them."""

    def to_dict(self) -> dict[str, Any]:
        lifted = {key: self.details[key] for key in ("below_four_fifths",) if key in self.details}
        return {key: _finite(value) for key, value in (vars(self) | lifted).items()}


@dataclass(frozen=True)
class Check:
    """A test of the audit itself."""

    id: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    tested: bool = True
    """False where the data cannot show the fault either way; the status is then "ok"."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, Mapping):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
