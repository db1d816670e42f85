"""Does a decision system treat like cases alike, and can the test be believed?

The names in `__all__` are the public API, described in docs/python.md. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samecase.api.analyzing import analyze
    from samecase.api.calibrating import Calibration, calibrate
    from samecase.api.gating import GateResult, gate
    from samecase.api.impacting import ImpactResult, impact, propose_mapping
    from samecase.api.planning import Preview, freeze, plan
    from samecase.api.powering import PowerPlan, power
    from samecase.api.result import Result
    from samecase.api.running import run, run_async
    from samecase.errors import InputError
    from samecase.monitor.guard import Guard, Screening
    from samecase.records.findings import Check, Finding
    from samecase.records.gates import Limit

__all__ = [
    "Calibration",
    "Check",
    "Finding",
    "GateResult",
    "Guard",
    "ImpactResult",
    "InputError",
    "Limit",
    "PowerPlan",
    "Preview",
    "Result",
    "Screening",
    "analyze",
    "calibrate",
    "freeze",
    "gate",
    "impact",
    "plan",
    "power",
    "propose_mapping",
    "run",
    "run_async",
]

_HOMES = {
    "api.analyzing": ("analyze",),
    "api.calibrating": ("Calibration", "calibrate"),
    "api.gating": ("GateResult", "gate"),
    "records.gates": ("Limit",),
    "api.impacting": ("ImpactResult", "impact", "propose_mapping"),
    "monitor.guard": ("Guard", "Screening"),
    "api.planning": ("Preview", "freeze", "plan"),
    "api.powering": ("PowerPlan", "power"),
    "api.result": ("Result",),
    "api.running": ("run", "run_async"),
    "errors": ("InputError",),
    "records.findings": ("Check", "Finding"),
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `samecase --help` does not wait for numpy and polars."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"samecase.{home}"), name)
    raise AttributeError(f"module 'samecase' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
