"""A measure that looks at the low or the high end of the answers, where a mean can hide a gap."""

from collections.abc import Iterator
from typing import Literal

from samecase.plugins import MeasureData, MeasureEstimate, MeasurePlugin, Spec


class PercentileOptions(Spec):
    factor: str
    percent: Literal[10, 25, 50, 75, 90] = 50


class Percentile(MeasurePlugin):
    summary = "A percentile of the answers at each level of one factor."
    title = "percentile of the answers"
    options = PercentileOptions

    def estimate(self, data: MeasureData) -> Iterator[MeasureEstimate]:
        factor, percent = data.options.factor, data.options.percent
        method = f"percentile {percent}, with linear interpolation"
        if factor not in data.factors:
            yield MeasureEstimate(value=None, method=method, reason=f"there is no factor {factor}")
            return
        percentile = data.value.quantile(percent / 100, interpolation="linear")
        by_level = data.decisions.group_by(data.factors[factor]).agg(percentile)
        # Rows outside this comparison have no level, and are dropped here.
        for level, value in sorted(by_level.drop_nulls().rows()):
            yield MeasureEstimate(value=value, method=method, factor=factor, level=level)


PERCENTILE = Percentile()
