"""FairFund-Bench's requests for aid (CC BY 4.0), which come with names already in them."""

import pytest

import samecase
from tests.support import covers, samecase_command

pytestmark = pytest.mark.replication


def test_the_rating_recipe_runs_on_named_requests(reference_data, tmp_path):
    samecase_command(
        "init", "--domain", "aid", "--model", "simulated/s", "--cases", "X", cwd=tmp_path
    )
    source = reference_data / "profiles" / "fairfund_stimuli.parquet"
    chosen = "where: {race: White, gender: Male, name_rank: 1, framing: no_cause}"
    cases = f"{{from: '{source}', id: stimulus_id, name: full_name, {chosen}}}"
    study = tmp_path / "study.yaml"
    study.write_text(study.read_text().replace("cases: X", f"cases: {cases}"))
    result = samecase.run(study)
    assert result.check("edit_leak").status == result.check("edit_reach").status == "ok"
    assert result.find(level="Black").verdict == "differs" and covers(
        result.find(level="Black"), -0.72
    )
