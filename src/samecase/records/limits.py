"""What a release gate concludes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "fail", "inconclusive", "untested"]


@dataclass(frozen=True, kw_only=True)
class Limit:
    """One limit, judged."""

    kind: str
    name: str
    status: Status
    subject: str = ""
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    limit: float | None = None
    method: str = ""
    detail: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.subject})" if self.subject else self.name


def overall(limits: Sequence[Limit]) -> Status:
    statuses = {limit.status for limit in limits}
    if "fail" in statuses:
        return "fail"
    return "pass" if "pass" in statuses and "inconclusive" not in statuses else "inconclusive"
