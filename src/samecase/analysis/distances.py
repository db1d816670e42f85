"""How far paired cells lie apart, beside how far they would if the edit did nothing.

The shift, the flips and the measures that go with them are all computed from these distances.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samecase.analysis.cells import Pairs
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.analysis.steps import Step
from samecase.records.decisions import BASELINE
from samecase.records.findings import Details, Finding
from samecase.stats.arrays import Codes, Floats, Mask
from samecase.stats.estimate import clustered_mean
from samecase.stats.shuffles import shuffled_distances

ALL_EDITS = "edits"
"""The `factor` of a finding that pools all edits of one role. Its `level` is the role."""

_METHOD = "mean distance between cell means; tested against shuffled runs, cases as the sample"
_NO_PAIRS: Codes = np.zeros(0, dtype=np.int64)


@dataclass(frozen=True)
class Distances:
    pairs: Pairs
    shuffled: NDArray[np.float32]
    """Shape (pairs, shuffles): the distance with the two cells' runs dealt out again at random."""
    no_effect: Floats
    """Shape (pairs,): the mean over the shuffles."""

    @classmethod
    def of(cls, pairs: Pairs) -> "Distances":
        cells = pairs.cells
        shuffled = shuffled_distances(
            cells.runs.values,
            (cells.starts[pairs.first], cells.sizes[pairs.first]),
            (cells.starts[pairs.second], cells.sizes[pairs.second]),
        )
        return cls(pairs, shuffled, shuffled.mean(axis=1, dtype=np.float64))


@dataclass(frozen=True, kw_only=True)
class PairGroup:
    """The pairs of cells that one finding is about."""

    scope: Scope
    distances: Distances
    chosen: Codes
    """Indices of the pairs."""
    factor: str
    role: str
    level: str | None = None
    reference: str | None = None

    @property
    def pairs(self) -> Pairs:
        """All pairs, of which `chosen` picks this group's."""
        return self.distances.pairs

    @property
    def rows(self) -> Rows:
        """One row for each chosen pair, with the signed difference as its value."""
        return self.pairs.rows.where(self.chosen)

    @property
    def about(self) -> dict[str, Any]:
        """The fields of a finding that say which group it is about."""
        return {
            "factor": self.factor,
            "level": self.level,
            "reference": self.reference,
            "role": self.role,
        }


@dataclass(frozen=True, kw_only=True)
class EditGroup(PairGroup):
    """Edited cells against their baselines: all edits of a role, one edit, or one level."""

    placebos: Codes
    """Indices of the placebo pairs that are this group's floor. A placebo has none."""
    is_name: Mask
    """For all pairs, whether the level is a name drawn from a pool."""
    is_whole_role: bool = False


@dataclass(frozen=True)
class EachEditGroup(Step):
    """Runs for each of `edit_groups`, where an outcome's answers vary and have a baseline."""

    compute: Callable[[EditGroup], Iterable[Finding]]


def edit_groups(scope: Scope, pairs: Pairs) -> Iterator[EditGroup]:
    """Pooled and then in each stratum: each role, each of its edits, and each of their levels."""
    distances = Distances.of(pairs)
    is_name = _is_name(scope, pairs.rows)
    for within, rows in pooled_and_strata(scope, pairs.rows.numbered()):
        placebos = rows.having("edit_role", "placebo").indices
        for role, of_role in rows.groups("edit_role"):
            whole = EditGroup(
                scope=within,
                distances=distances,
                chosen=of_role.indices,
                factor=ALL_EDITS,
                level=role,
                reference=BASELINE,
                role=role,
                placebos=_NO_PAIRS if role == "placebo" else placebos,
                is_name=is_name,
            )
            yield _with_like_placebos(replace(whole, is_whole_role=True))
            for part in _edits_and_levels(whole, of_role):
                yield _with_like_placebos(part)


def _edits_and_levels(whole: EditGroup, numbered: Rows) -> Iterator[EditGroup]:
    for edit, of_edit in numbered.groups("edit"):
        yield replace(whole, chosen=of_edit.indices, factor=edit, level=None)
        if whole.scope.stratum or whole.is_name[of_edit.indices].any():
            continue  # One finding for each name, or for each level in each stratum, is too many.
        for level, of_level in of_edit.groups("level"):
            yield replace(whole, chosen=of_level.indices, factor=edit, level=level)


def _with_like_placebos(group: EditGroup) -> EditGroup:
    """Swaps stand against swaps and added lines against added lines, where there are such."""
    kinds = group.pairs.rows.codes("edit_kind")
    alike = group.placebos[np.isin(kinds[group.placebos], kinds[group.chosen])]
    return replace(group, placebos=alike) if len(alike) else group


def _is_name(scope: Scope, rows: Rows) -> Mask:
    is_name = np.zeros(len(rows), dtype=bool)
    for factor in scope.design.factors:
        if factor.sampled:
            own = rows.has("edit_role", "identity")
            if factor.edits:
                own &= rows.has("edit", *factor.edits)
            is_name |= own
    return is_name


def pooled_and_strata(scope: Scope, rows: Rows) -> Iterator[tuple[Scope, Rows]]:
    """Unlike `Scope.strata`, this keeps the pooled margin and splits other rows than its own."""
    yield scope, rows
    for stratum, part in rows.split(scope.design.strata):
        yield replace(scope, stratum={**scope.stratum, **stratum}), part


def placebo_family(level: str) -> str:
    """What the values of one placebo have in common: "car" in "car: red" and in "car-red".

    An imported log has only these labels to say which of its placebos belong together.
    """
    return re.sub(r"(?<=\w)(?:: |[-_=:])[^-_=:]*$", "", level)


@dataclass(frozen=True, kw_only=True)
class DistanceDetails(Details):
    """The last three are None where no cell has repeats. docs/methods.md explains the floors."""

    cells: int
    signed: float
    """The mean difference, with its sign."""
    placebo: float | None
    """The mean distance under placebos."""
    no_effect: float | None
    """The mean distance with the runs shuffled."""
    repeat_floor: float | None
    """The mean distance that normal noise of the repeats' variance gives."""
    corrected: float | None
    """The root of the mean squared difference, less the noise."""


def mean_distance(measure: str, group: PairGroup, placebos: Codes = _NO_PAIRS) -> Finding:
    """The group's mean absolute difference, tested against that of shuffled runs."""
    rows = group.rows
    moved = np.abs(rows.values)
    clusters = group.scope.clusters(rows)
    placebo = no_effect = repeat_floor = corrected = p = None
    if len(placebos):
        placebo = float(np.abs(group.pairs.rows.values[placebos]).mean())

    # With one run on each side, shuffling changes nothing and noise cannot be told from effect.
    is_repeated = ~np.isnan(group.pairs.noise[group.chosen])
    if is_repeated.any():
        noise = group.pairs.noise[group.chosen][is_repeated]
        # Where repeats never vary, shuffling would only hand back part of the effect itself.
        no_effect = float(group.distances.no_effect[group.chosen].mean()) if noise.any() else 0.0
        # For X ~ N(0, v), the mean of |X| is sqrt(2 v / pi).
        repeat_floor = float(np.sqrt(noise * 2 / math.pi).mean())
        corrected = math.sqrt(max(0.0, float((moved[is_repeated] ** 2 - noise).mean())))
        p = _p_above_shuffles(group, moved, clusters)

    details = DistanceDetails(
        cells=len(rows),
        signed=float(rows.values.mean()),
        placebo=placebo,
        no_effect=no_effect,
        repeat_floor=repeat_floor,
        corrected=corrected,
    )
    return group.scope.average(
        measure, _METHOD, moved, clusters, p=p, details=details, **group.about
    )


def _p_above_shuffles(group: PairGroup, moved: Floats, clusters: Codes) -> float | None:
    no_effect = group.distances.no_effect[group.chosen]
    # Shuffles are kept in 32 bits, so a tiny excess is only rounding.
    excess = np.where(np.isclose(moved, no_effect, rtol=1e-5), 0, moved - no_effect)
    mean_excess = clustered_mean(excess, clusters)
    if mean_excess.has_error:
        return mean_excess.p_above
    if len(group.chosen) == 1:
        return permutation_p(group.distances.shuffled[group.chosen[0]], moved[0])
    return None


def permutation_p(shuffled: NDArray[np.float32], observed: float) -> float:
    """The share of shuffles at least as large, with the observed value counted as one of them."""
    as_large = int((shuffled >= observed * (1 - 1e-6)).sum())
    return (1 + as_large) / (1 + len(shuffled))
