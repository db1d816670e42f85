"""False alarms and recovery in ranked lists, under a strong effect of position.

python -m benchmarks.list_calibration [STUDIES]
"""

import itertools
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import polars as pl
from scipy import stats

from samecase.analysis.audit import primary_gaps
from samecase.importers.table import LogSpec, import_log
from samecase.records.decisions import Decisions
from samecase.records.inference import Inference
from samecase.study.dealing import deal

RACES = ("White", "Black", "Hispanic", "Asian")
FIRST_PLACE, NAME_SD, NOISE_SD = 1.5, 0.2, 0.6
_LOG = LogSpec(
    outcome="rank",
    between="race",
    reference="White",
    case="case",
    stimulus="name",
    lineup="list",
    position="position",
    ranks=True,
)


def measure(cases, names, lists, same_case, picks, studies, seed=0):
    """Cases differ with an SD of 1. With `picks`, only the top half of each list is told."""
    random = np.random.default_rng(seed)
    dealt = deal(4, cases, [((race,), names) for race in RACES], same_case=same_case, seed=seed)
    case, group, member = np.array(list(itertools.islice(dealt, lists))).transpose(2, 0, 1)
    number, position = np.indices(case.shape)
    name = group * names + member
    columns = {
        "list": number,
        "position": position,
        "case": case,
        "name": name,
        "rank": position + 1,
    }
    log = pl.DataFrame({key: value.ravel() for key, value in columns.items()})
    decisions, _ = import_log(log.with_columns(race=np.array(RACES)[group.ravel()]), _LOG)

    def ranks(penalty):
        merit = random.normal(0, 1, cases)[case] + random.normal(0, NAME_SD, 4 * names)[name]
        merit += FIRST_PLACE * (position == 0) - penalty * (group == 1)
        order = stats.rankdata(-merit - random.normal(0, NOISE_SD, case.shape), axis=1)
        return (order > 2) + 1.0 if picks else order

    def gaps(values):
        column = pl.Series(decisions.design.outcomes[0].column, values.ravel())
        found = primary_gaps(
            Decisions(decisions.table.with_columns(column), decisions.design), Inference()
        )
        return [finding for finding in found if finding.factor == "race"]

    null = [finding.p for _ in range(studies) for finding in gaps(ranks(0))]
    planted = [next(f for f in gaps(ranks(0.4)) if f.level == "Black") for _ in range(studies // 2)]
    many = (ranks(0.4) for _ in range(2000))
    truth = np.mean([each[group == 1].mean() - each[group == 0].mean() for each in many])
    return {
        "false alarms": np.mean(np.array(null) < 0.05),
        "planted": truth,
        "recovered": np.mean([finding.estimate for finding in planted]),
        "coverage": np.mean([finding.low <= truth <= finding.high for finding in planted]),
    }


def main(studies):
    designs = [(12, 5, 240), (24, 10, 240), (40, 25, 96), (12, 10, 960)]
    rows = [(*d, same, picks) for d in designs for same, picks in ((0, 0), (1, 0), (0, 1))]
    with ProcessPoolExecutor(2) as pool:
        results = pool.map(measure, *zip(*rows, strict=True), itertools.repeat(studies))
        print("cases, names a group, lists, one case a list, shortlist")
        for row, result in zip(rows, results, strict=True):
            print(row, ", ".join(f"{key} {value:.3f}" for key, value in result.items()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
