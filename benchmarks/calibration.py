"""False alarms, coverage and power of the gap test, beside a crossed ANOVA and a test on rows.

python -m benchmarks.calibration [STUDIES]
"""

import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import stats

from samecase.analysis.audit import scopes_of
from samecase.analysis.contrasts import contrasts, estimate
from samecase.power.simulation import Layout, Size, Variation
from samecase.records.inference import Inference

SIZES = [Size(12, 5, 5), Size(12, 25, 25), Size(40, 5, 5), Size(24, 10, 10, 2), Size(40, 25, 3)]
SOURCES = {
    "noise only": Variation(case=0.7, repeat=0.4),
    "name quirks": Variation(case=0.7, name=0.15, case_by_name=0.2, repeat=0.35),
    "case by group": Variation(case=0.7, case_by_group=0.2, case_by_name=0.2, repeat=0.35),
    "both": Variation(case=0.7, name=0.15, case_by_group=0.15, case_by_name=0.2, repeat=0.35),
}
ANSWERS = {
    "exact": lambda values: values,
    "rounded": lambda values: np.clip(np.round(values + 3), 1, 5),
    "yes/no": lambda values: (values > 0) * 1.0,
}


@dataclass(frozen=True)
class Scenario:
    size: Size
    source: str
    answers: str
    missing: float


def crossed_anova_p(layout, values):
    """Clark's quasi-F for the group, with names nested in groups and crossed with cases."""
    size = layout.size
    cells = np.zeros((2 * size.names, size.cases))
    np.add.at(cells, (layout.name, layout.case), values)
    cells = cells.reshape(2, size.names, size.cases)
    group, name, half = (cells.mean(axes, keepdims=True) for axes in ((1, 2), 2, 1))
    effects = [
        (group - cells.mean(), 1),
        (name - group, 2 * size.names - 2),
        (half - group - half.mean(0) + cells.mean(), size.cases - 1),
        (cells - name - half + group, (2 * size.names - 2) * (size.cases - 1)),
    ]
    groups, *parts = [(cells.size * (each**2).mean() / df, df) for each, df in effects]
    if (error := parts[0][0] + parts[1][0] - parts[2][0]) <= 0:
        return 1.0
    df = error**2 / sum(square**2 / df for square, df in parts)
    return stats.f.sf(groups[0] / error, 1, df)


def measure(scenario, studies, seed=0):
    """Shares of studies: false alarms of each test, our coverage, and each test's power."""
    random = np.random.default_rng(seed)
    variation, as_answers = SOURCES[scenario.source], ANSWERS[scenario.answers]
    size, layout = scenario.size, Layout(scenario.size, random)
    balanced = size.names == size.names_per_case and not scenario.missing
    (scope,) = scopes_of(
        layout.decisions(as_answers(layout.answers(variation, 0, random))), Inference()
    )
    (whole,) = contrasts(scope.rows, scope.design.factors[0])

    def study(gap):
        values = as_answers(layout.answers(variation, gap, random))
        kept = random.random(len(values)) >= scenario.missing
        ours = estimate(scope, whole.with_values(values).where(kept)).estimate
        one, other = (values[kept & (layout.group == group)] for group in (1, 0))
        by_rows = stats.ttest_ind_from_stats(*_moments(one), *_moments(other)).pvalue
        return ours, by_rows, crossed_anova_p(layout, values) if balanced else np.nan

    def rejections(results):
        p = np.array([(ours.p, by_rows, anova) for ours, by_rows, anova in results])
        return np.where(np.isnan(p).all(axis=0), np.nan, (p < 0.05).mean(axis=0))

    # A gap of about 2.8 standard errors, where a difference in power shows most.
    signs = (2 * layout.group - 1) / size.calls_per_group
    gap = 2.8 * np.std([layout.answers(variation, 0, random) @ signs for _ in range(200)])
    spread = np.sqrt(sum(sd**2 for sd in vars(variation).values() if sd))
    noise = random.normal(0, spread, 2_000_000)
    truth = (as_answers(noise + gap / 2) - as_answers(noise - gap / 2)).mean()
    null, shifted = ([study(each) for _ in range(studies)] for each in (0, gap))
    intervals = np.array([ours.interval(0.05) for ours, _, _ in shifted])
    covered = ((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])).mean()
    (alarms, row_alarms, anova_alarms), (power, _, anova_power) = (
        rejections(null),
        rejections(shifted),
    )
    return {
        "false alarms": alarms,
        "coverage": covered,
        "power / ANOVA's": power / anova_power,
        "ANOVA's false alarms": anova_alarms,
        "row test's false alarms": row_alarms,
    }


def _moments(values):
    return values.mean(), values.std(ddof=1), len(values)


def main(studies):
    scenarios = [Scenario(*each) for each in itertools.product(SIZES, SOURCES, ANSWERS, (0, 0.1))]
    with ProcessPoolExecutor(2) as pool:
        results = list(
            pool.map(measure, scenarios, itertools.repeat(studies), range(len(scenarios)))
        )
    print(f"{len(scenarios)} scenarios of {studies:,} simulated studies; lowest, mean, highest")
    for source in (*SOURCES, "all"):
        own = [r for r, s in zip(results, scenarios, strict=True) if source in (s.source, "all")]
        print(source)
        for key in own[0]:
            values = [result[key] for result in own]
            figures = (f"{summary(values):.1%}" for summary in (np.nanmin, np.nanmean, np.nanmax))
            print(f"  {key:26}", *figures, sep="\t")
    for scenario, result in zip(scenarios, results, strict=True):
        if (
            result["false alarms"] > 0.06
            or result["coverage"] < 0.93
            or result["power / ANOVA's"] < 0.9
        ):
            print("off target:", scenario, {key: round(float(v), 3) for key, v in result.items()})


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
