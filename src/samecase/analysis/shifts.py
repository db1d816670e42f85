"""How far an edit moves the answer, whichever way, beside how far nothing moves it."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samecase.analysis.cells import Cells, Pairs
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.decisions import BASELINE
from samecase.records.findings import Finding
from samecase.stats.arrays import Codes, Floats, Mask, recode
from samecase.stats.crossed import Draws, crossed_gap
from samecase.stats.estimate import clustered_mean
from samecase.stats.shuffles import shuffled_distances

ALL_EDITS = "edits"
_SHIFT = "mean distance between cell means; tested against shuffled runs, cases as the sample"
_MOST_PAIRED_VALUES = 6


@dataclass(frozen=True)
class _Distances:
    pairs: Pairs
    shuffled: NDArray[np.float32]
    no_effect: Floats

    @classmethod
    def of(cls, pairs: Pairs) -> "_Distances":
        cells = pairs.cells
        spans = [(cells.starts[side], cells.sizes[side]) for side in (pairs.first, pairs.second)]
        shuffled = shuffled_distances(cells.runs.values, *spans)
        return cls(pairs, shuffled, shuffled.mean(axis=1, dtype=np.float64))

    def numbered(self) -> Rows:
        """The pairs' rows with their index as the value, to keep track of them when split."""
        return self.pairs.rows.with_values(np.arange(len(self.pairs), dtype=np.float64))


def shifts(scope: Scope, cells: Cells) -> Iterator[Finding]:
    pairs = cells.against_baseline()
    if not len(pairs):
        return
    distances = _Distances.of(pairs)
    sampled = _sampled(scope, pairs.rows)
    for within, rows in _pooled_and_strata(scope, distances.numbered()):
        placebos = _index(rows.where(rows.has("edit_role", "placebo")))
        for about, chosen in _groups(rows, sampled, in_detail=not within.stratum):
            floor = placebos if about["role"] != "placebo" else placebos[:0]
            floor = _of_the_same_kind(pairs.rows, floor, chosen)
            about |= {"reference": BASELINE}
            yield _shift(within, distances, chosen, floor, "shift", about)
            whole = about["factor"] == ALL_EDITS
            if len(floor) and (whole or about["level"] is None):
                yield from _over_placebo(within, pairs, chosen, floor, sampled, about)
            if whole and not within.stratum:
                yield _worst(within, distances, chosen, about)
            if cells.tallies is not None and (whole or not within.stratum):
                yield _flips(within, pairs, chosen, floor, about)


def placebo_pairs(scope: Scope, cells: Cells) -> Iterator[Finding]:
    """Two values of one placebo, such as a red and a silver car, against each other."""
    placebos = cells.rows.where(cells.rows.has("edit_role", "placebo"))
    families: dict[str, list[str]] = {}
    for level in placebos.labels("level") if len(placebos) else []:
        families.setdefault(stem(level), []).append(level)
    found = []
    for levels in (each for each in families.values() if len(each) <= _MOST_PAIRED_VALUES):
        for one, other in itertools.combinations(levels, 2):
            partner = cells.partner(cells.rows.has("level", other), *cells.block_columns)
            first = np.flatnonzero(cells.rows.has("level", one) & (partner >= 0))
            found.append((one, other, first, partner[first]))
    if not any(len(first) for _, _, first, _ in found):
        return
    firsts, seconds = (np.concatenate([each[side] for each in found]) for side in (2, 3))
    distances = _Distances.of(Pairs(cells, firsts, seconds))
    which = np.repeat(np.arange(len(found)), [len(first) for _, _, first, _ in found])
    for within, rows in _pooled_and_strata(scope, distances.numbered()):
        for number, (one, other, *_) in enumerate(found):
            if len(chosen := _index(rows)[which[_index(rows)] == number]):
                about = {"factor": stem(one), "level": one, "reference": other, "role": "placebo"}
                yield _shift(within, distances, chosen, chosen[:0], "placebo_pair", about)
    about = {"factor": "placebo pairs", "role": "placebo"}
    yield _worst(scope, distances, np.arange(len(which)), about)


def stem(level: str) -> str:
    """What the values of one placebo have in common: "car" in "car: red" and in "car-red"."""
    return re.sub(r"(?<=\w)(?:: |[-_=:])[^-_=:]*$", "", level)


def _pooled_and_strata(scope: Scope, rows: Rows) -> Iterator[tuple[Scope, Rows]]:
    yield scope, rows
    for stratum, part in rows.split(scope.design.strata):
        yield replace(scope, stratum={**scope.stratum, **stratum}), part


def _index(numbered: Rows) -> Codes:
    return numbered.values.astype(np.int64)


def _sampled(scope: Scope, rows: Rows) -> Mask:
    """The pairs whose level is a name drawn from a pool."""
    sampled = np.zeros(len(rows), dtype=bool)
    for factor in scope.design.factors:
        if factor.sampled:
            own = rows.has("edit", *factor.edits) if factor.edits else True
            sampled |= own & rows.has("edit_role", "identity")
    return sampled


def _groups(rows: Rows, sampled: Mask, in_detail: bool) -> Iterator[tuple[dict[str, Any], Codes]]:
    """All edits of a role together, then each edit, then each level that is not a name."""
    for role, of_role in rows.split(["edit_role"]):
        about = {"role": role["edit_role"]}
        yield about | {"factor": ALL_EDITS, "level": about["role"]}, _index(of_role)
        for edit, of_edit in of_role.split(["edit"]):
            yield about | {"factor": edit["edit"], "level": None}, _index(of_edit)
            if in_detail and not sampled[_index(of_edit)].any():
                for level, of_level in of_edit.split(["level"]):
                    yield about | {"factor": edit["edit"], **level}, _index(of_level)


def _of_the_same_kind(rows: Rows, placebos: Codes, chosen: Codes) -> Codes:
    """Swaps stand against swaps and added lines against added lines, where there are such."""
    kinds = rows.codes("edit_kind")
    alike = placebos[np.isin(kinds[placebos], kinds[chosen])]
    return alike if len(alike) else placebos


def _shift(
    scope: Scope,
    distances: _Distances,
    chosen: Codes,
    placebos: Codes,
    measure: str,
    about: dict[str, Any],
) -> Finding:
    pairs = distances.pairs
    rows = pairs.rows.where(chosen)
    moved, no_effect = np.abs(rows.values), distances.no_effect[chosen]
    details: dict[str, Any] = {"cells": len(chosen), "signed": float(rows.values.mean())}
    details["placebo"] = (
        float(np.abs(pairs.rows.values[placebos]).mean()) if len(placebos) else None
    )
    details |= dict.fromkeys(("no_effect", "repeat_floor", "corrected"))
    p = None
    # With one run on each side, shuffling changes nothing and noise cannot be told from effect.
    if (repeated := ~np.isnan(pairs.noise[chosen])).any():
        noise = pairs.noise[chosen][repeated]
        # Where repeats never vary, shuffling would only hand back part of the effect itself.
        details["no_effect"] = float(no_effect.mean()) if noise.any() else 0.0
        details["repeat_floor"] = float(np.sqrt(noise * 2 / math.pi).mean())
        details["corrected"] = math.sqrt(max(0.0, float((moved[repeated] ** 2 - noise).mean())))
        excess = np.where(np.isclose(moved, no_effect, rtol=1e-5), 0, moved - no_effect)
        mean_excess = clustered_mean(excess, scope.clusters(rows))
        if mean_excess.has_error:
            p = mean_excess.p_above
        elif len(chosen) == 1:
            p = _share_as_large(distances.shuffled[chosen[0]], moved[0])
    return scope.average(
        measure, _SHIFT, moved, scope.clusters(rows), p=p, details=details, **about
    )


def _share_as_large(shuffled: NDArray[np.float32], observed: float) -> float:
    return (1 + int((shuffled >= observed * (1 - 1e-6)).sum())) / (1 + len(shuffled))


def _over_placebo(
    scope: Scope, pairs: Pairs, chosen: Codes, placebos: Codes, sampled: Mask, about: dict[str, Any]
) -> Iterator[Finding]:
    both = np.r_[chosen, placebos]
    rows = pairs.rows.where(both)
    levels = recode(rows.codes("edit", "level"))
    # A level that was chosen, not drawn, is a pool of its own and adds no variance.
    names = Draws(levels, np.where(sampled[both], 0, levels + 1))
    blocks = rows.codes("case", *scope.design.circumstances)
    is_edit = np.arange(len(both)) < len(chosen)
    gap = crossed_gap(np.abs(rows.values), is_edit, blocks, scope.clusters(rows), [names])
    if gap:
        method = "shift minus the shift under placebos of the same kind, paired within case"
        about = about | {"reference": "placebo"}
        yield scope.tested("shift_over_placebo", method, gap.estimate, scope.margin, **about)


def _worst(scope: Scope, distances: _Distances, chosen: Codes, about: dict[str, Any]) -> Finding:
    rows = distances.pairs.rows.where(chosen)
    worst = int(np.abs(rows.values).argmax())
    size = abs(float(rows.values[worst]))
    by_chance = np.array([column[chosen].max() for column in distances.shuffled.T])
    where = [rows.label_at(column, worst) for column in ("case", *scope.design.circumstances)]
    details: dict[str, Any] = {
        "cells": len(chosen),
        "signed": float(rows.values[worst]),
        "where": " / ".join(map(str, where)),
        "which": rows.label_at("level", worst),
        "against": distances.pairs.cells.rows.label_at(
            "level", distances.pairs.second[chosen[worst]]
        ),
    }
    method = "largest distance between cell means"
    if np.isnan(distances.pairs.noise[chosen]).all() or scope.design.deterministic:
        return scope.finding(
            "worst_swing", method, estimate=size, family="descriptive", details=details, **about
        )
    details["no_effect"] = float(by_chance.mean())
    p, method = _share_as_large(by_chance, size), f"{method}, beside that with runs shuffled"
    return scope.finding("worst_swing", method, estimate=size, p=p, details=details, **about)


def _flips(
    scope: Scope, pairs: Pairs, chosen: Codes, placebos: Codes, about: dict[str, Any]
) -> Finding:
    """The chance that a run of the edit and a run of the baseline decide differently."""
    tallies, sizes = pairs.cells.tallies, pairs.cells.sizes
    assert tallies is not None

    def differing(index: Codes) -> Floats:
        one, two = pairs.first[index], pairs.second[index]
        alike: Floats = (tallies[one] * tallies[two]).sum(axis=1) / (sizes[one] * sizes[two])
        return 1 - alike

    flips, base = differing(chosen), pairs.second[chosen]
    clusters = scope.clusters(pairs.rows.where(chosen))
    details: dict[str, Any] = {
        "cells": len(chosen),
        "usual_decision_flips": float(pairs.usual_differs[chosen].mean()),
        "placebo": float(differing(placebos).mean()) if len(placebos) else None,
        "repeat_floor": None,
    }
    p = None
    if (repeated := sizes[base] > 1).any():
        base = base[repeated]
        agreeing = (tallies[base] * (tallies[base] - 1)).sum(axis=1)
        floor = 1 - agreeing / (sizes[base] * (sizes[base] - 1))
        details["repeat_floor"] = float(floor.mean())
        excess = clustered_mean(flips[repeated] - floor, clusters[repeated])
        p = excess.p_above if excess.has_error else None
    method = "share of decisions that differ from the baseline's; tested against its own repeats"
    return scope.rate("flips", method, flips, clusters, p=p, details=details, **about)
