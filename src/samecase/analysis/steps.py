"""When a built-in measure is computed, and what it is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

from samecase.analysis.cells import Cells, repeats_are_known
from samecase.analysis.groups import Population, populations
from samecase.analysis.scope import Scope
from samecase.errors import InputError, suggest
from samecase.records.decisions import IMPORTED, Decisions, Outcome, label
from samecase.records.findings import Check, Finding
from samecase.records.inference import Inference
from samecase.records.measures import MEASURES, MeasureKind
from samecase.spec import Spec


@dataclass(frozen=True)
class OutcomeData:
    """All answers for one outcome."""

    scope: Scope

    @cached_property
    def cells(self) -> Cells | None:
        """None unless it is known which rows are repeats of one request."""
        if not len(self.scope.rows) or not repeats_are_known(self.scope):
            return None
        return Cells(self.scope)

    @cached_property
    def populations(self) -> list[Population]:
        return populations(self.scope)

    @property
    def is_first_of_its_rows(self) -> bool:
        """The fields of one answer share its status and its rationale, which count only once."""
        outcome = self.scope.outcome
        alike = [each for each in self.scope.design.outcomes if each.asked_in == outcome.asked_in]
        return alike[0] == outcome


@dataclass(frozen=True)
class StudyData:
    """All planned answers, and the findings that have been made from them so far."""

    decisions: Decisions
    scopes: Sequence[Scope]
    findings: Sequence[Finding]
    alpha: float

    def scope_named(self, name: str) -> Scope:
        """The scope of an outcome, or of a yes/no column such as `quote_found`."""
        for scope in self.scopes:
            if scope.outcome.name == name:
                return scope
        first = self.scopes[0]
        outcome = Outcome(name, column_named(first, name), "yes_no", (0, 1))
        if not first.asked.is_numeric(outcome.column):
            raise InputError(
                f'measures: "{name}" is text. Name a number, a choice or a yes/no column.'
            )
        asked = first.asked.with_values(first.asked.numbers(outcome.value()))
        return Scope.of(first.design, outcome, asked, Inference(alpha=first.alpha))


def column_named(scope: Scope, name: str) -> str:
    """The column that a measure's options mean by this name."""
    columns = scope.asked.columns
    for candidate in (IMPORTED + name, name):
        if candidate in columns:
            return candidate
    # The columns that the analysis adds for itself start with a control character.
    known = [label(column) for column in columns if column.isprintable()]
    raise InputError(f'measures: the decisions have no column "{name}". {suggest(name, known)}')


@dataclass(frozen=True)
class Step:
    """A computation that runs whenever the design allows it."""

    order: int
    """Steps of one class run in this order, which is also that of their findings."""


@dataclass(frozen=True)
class EachStratum(Step):
    """Runs for each outcome and pass rate: on the pooled answers, and then in each stratum."""

    compute: Callable[[Scope, Sequence[Finding]], Iterable[Finding]]
    """It is also given the findings of the earlier steps in that scope."""


@dataclass(frozen=True)
class PrimaryOnly(Step):
    """Runs in place of all other steps where only the main comparisons are wanted, quickly."""

    compute: Callable[[Scope, Sequence[Finding]], Iterable[Finding]]


@dataclass(frozen=True)
class EachOutcome(Step):
    """Runs once for each outcome, after its strata. Pass rates are left out."""

    compute: Callable[[OutcomeData], Iterable[Finding]]


@dataclass(frozen=True)
class WholeStudy(Step):
    """Runs once, after all outcomes. It may add checks as well as findings."""

    compute: Callable[[StudyData], Iterable[Finding | Check]]


@dataclass(frozen=True, kw_only=True)
class ComputedMeasure(MeasureKind):
    """The part of a built-in measure's declaration that the analysis reads."""

    name: str
    """Its entry point's name, and the `measure` of its findings."""
    summary: str
    steps: Sequence[Step] = ()
    """For a measure that the design implies."""
    options: type[Spec] | None = None
    on_request: Callable[[Any, StudyData], Iterable[Finding]] | None = None
    """For a measure that a study asks for. It is given an instance of `options`."""
    always_has_stratum: bool = False
    """It has no pooled form, so a study's primary questions select its findings in strata."""
    is_search: bool = False
    """It looks for unequal treatment, and its p values allow for all that it looked at."""


StepClass = TypeVar("StepClass", bound=Step)


@cache
def built_in_measures() -> dict[str, ComputedMeasure]:
    """By name. No plug-in is loaded, since a plug-in's measure runs only when it is asked for."""
    found = {}
    for name in filter(MEASURES.is_built_in, MEASURES.names()):
        measure = MEASURES.get(name)
        assert isinstance(measure, ComputedMeasure)
        found[name] = measure
    return found


def steps_of(step_class: type[StepClass]) -> list[StepClass]:
    """Every built-in measure's steps of one class, in their order."""
    found = []
    for measure in built_in_measures().values():
        for step in measure.steps:
            if isinstance(step, step_class):
                found.append(step)
    return sorted(found, key=lambda step: step.order)
