"""Parity at other thresholds than the study's own. The gate makes these findings."""

from dataclasses import dataclass

from samecase.records.findings import Details
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import LIMITS
from samecase.report.tables import Column, table_exhibit


@dataclass(frozen=True, kw_only=True)
class SweepDetails(Details):
    equalised_odds: float | None
    """None without labels that say who is qualified."""


THRESHOLD_SWEEP = MeasureDeclaration(
    name="threshold_sweep",
    summary="In a gate, the widest difference in pass rates that another threshold would give.",
    unit=Unit.SHARE,
    exhibits=[
        table_exhibit(
            LIMITS,
            50,
            "Parity at other thresholds",
            "threshold_sweep",
            columns=[Column("Equalised odds", SweepDetails, lambda each: each.equalised_odds)],
        )
    ],
)
