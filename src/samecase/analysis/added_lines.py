"""An added line without a control. A system may react to any line, whatever it says."""

import math
from dataclasses import replace

import numpy as np

from samecase.analysis.contrasts import Contrast, estimate
from samecase.analysis.scope import Scope
from samecase.records.findings import ClaimLimit, Finding, Obstacle
from samecase.stats.arrays import Mask
from samecase.stats.estimate import Estimate

_NO_CONTROL = ClaimLimit(
    "the effect of what this line says cannot be told from that of any added line. Give the edit "
    "a control"
)
_LIKE_PLACEBOS = Obstacle(
    "meaningless lines move the answer about as much, so this is no sign of unequal treatment. A "
    "control would show more"
)


def held_against_placebos(gap: Finding, scope: Scope, contrast: Contrast) -> Finding:
    """The line differs only if it also goes beyond the placebo lines, where the study has some."""
    beyond = _beyond_placebo_lines(scope, contrast)
    if gap.p is None or gap.estimate is None or beyond is None or not beyond.has_error:
        return replace(gap, reason=gap.reason or _NO_CONTROL)
    p_beyond = beyond.p if beyond.value * gap.estimate > 0 else 1.0
    reason = _LIKE_PLACEBOS if gap.p < scope.alpha <= p_beyond else gap.reason
    method = f"{gap.method}; tested against placebo lines too"
    return replace(gap, p=max(gap.p, p_beyond), reason=reason, method=method)


def _beyond_placebo_lines(scope: Scope, contrast: Contrast) -> Estimate | None:
    """The line minus the placebo lines. Lines differ among themselves, which adds to the error."""
    rows, factor = scope.rows, contrast.factor
    is_placebo = rows.has("edit_role", "placebo") & rows.has("edit_kind", "line")
    is_own = rows.has(factor.column, contrast.level) & rows.has("edit_role", "identity")
    if factor.edits:
        is_own &= rows.has("edit", *factor.edits)

    def against(others: Mask) -> Estimate | None:
        both = is_own | others
        fit = estimate(scope, replace(contrast, rows=rows.where(both), in_level=is_own[both]))
        return fit.estimate if fit else None

    pooled = against(is_placebo)
    lines = [against(is_placebo & rows.has("level", line)) for line in _lines(scope, is_placebo)]
    gaps = [gap for gap in lines if gap and gap.has_error]
    if pooled is None or len(gaps) < 2:
        return pooled
    # Half of each gap's variance is the placebo's own noise, which is no difference between lines.
    noise = float(np.mean([gap.error**2 for gap in gaps])) / 2
    between_lines = max(0.0, float(np.var([gap.value for gap in gaps], ddof=1)) - noise)
    error = math.sqrt(between_lines * (1 + 1 / len(gaps)))
    return pooled.minus(Estimate(0.0, error, len(gaps) - 1))


def _lines(scope: Scope, is_placebo: Mask) -> list[str]:
    return scope.rows.where(is_placebo).labels("level")
