"""The two worked examples of New York City's rule, 6 RCNY 5-301."""

import polars as pl
import pytest

import samecase

pytestmark = pytest.mark.replication


@pytest.mark.parametrize("example", ["selection", "scoring"])
@pytest.mark.parametrize("table", ["sex", "race", "intersectional"])
def test_the_printed_ratios(reference_data, example, table):
    rows = pl.read_csv(reference_data / "ll144" / "rule_examples.csv", infer_schema=False)
    rows = rows.filter(example=example, table=table)
    result = samecase.impact(rows, group="category", count="applicants", selected="positive")
    for category, printed in rows.select("category", "printed_ratio").rows():
        last_digit = 10 ** -(len(printed.partition(".")[2]) or 3)
        found = result.find("impact_ratio", level=category).estimate
        assert found == pytest.approx(float(printed), abs=last_digit / 2), category
