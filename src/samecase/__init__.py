"""Does a decision system treat like cases alike, and can the test be believed?

The names in `__all__` are the public API, described in docs/python.md. All else is internal.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samecase.errors import InputError
    from samecase.gate.judge import Calibration, calibrate
    from samecase.gate.running import GateResult, gate
    from samecase.impact.running import ImpactResult, impact, propose_mapping
    from samecase.pipeline.analyzing import analyze
    from samecase.pipeline.planning import Preview, freeze, plan
    from samecase.pipeline.result import Result
    from samecase.pipeline.running import run, run_async
    from samecase.power.running import PowerPlan, power
    from samecase.records.findings import Check, Finding
    from samecase.records.limits import Limit
    from samecase.service.guard import Guard, Screening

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
    "pipeline.analyzing": ("analyze",),
    "gate.judge": ("Calibration", "calibrate"),
    "gate.running": ("GateResult", "gate"),
    "records.limits": ("Limit",),
    "impact.running": ("ImpactResult", "impact", "propose_mapping"),
    "service.guard": ("Guard", "Screening"),
    "pipeline.planning": ("Preview", "freeze", "plan"),
    "power.running": ("PowerPlan", "power"),
    "pipeline.result": ("Result",),
    "pipeline.running": ("run", "run_async"),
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


class _Package(ModuleType):
    """Keeps `samecase.gate` a function, although `gate/` is also a package.

    Importing a subpackage binds its name in the parent, which would hide the public function.
    """

    def __setattr__(self, name: str, value: object) -> None:
        if name not in __all__ or not isinstance(value, ModuleType):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
