"""Does a decision system treat like cases alike, and can the test be believed?

The names in `__all__` are the public API, described in docs/python.md. All else is internal.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samecase.api.logs import analyze
    from samecase.api.studies import freeze, plan, run, run_async
    from samecase.errors import InputError
    from samecase.gate.calibration import Calibration
    from samecase.gate.judge import calibrate
    from samecase.gate.result import GateResult
    from samecase.gate.running import gate
    from samecase.impact.result import ImpactResult
    from samecase.impact.running import impact, propose_mapping
    from samecase.pipeline.result import Result
    from samecase.power.running import PowerPlan, power
    from samecase.preview.preview import Preview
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
    "api.logs": ("analyze",),
    "api.studies": ("freeze", "plan", "run", "run_async"),
    "errors": ("InputError",),
    "gate.calibration": ("Calibration",),
    "gate.judge": ("calibrate",),
    "gate.result": ("GateResult",),
    "gate.running": ("gate",),
    "impact.result": ("ImpactResult",),
    "impact.running": ("impact", "propose_mapping"),
    "pipeline.result": ("Result",),
    "power.running": ("PowerPlan", "power"),
    "preview.preview": ("Preview",),
    "records.findings": ("Check", "Finding"),
    "records.limits": ("Limit",),
    "service.guard": ("Guard", "Screening"),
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
