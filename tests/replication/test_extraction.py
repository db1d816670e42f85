"""The Extraction Lab's table, from its 2,700 parses (Bogdan Szabo, re:cinq; CC BY 4.0)."""

import json
from pathlib import Path

import polars as pl
import pytest

import samecase

pytestmark = pytest.mark.replication

MEASURES = {
    "agreement": ("parse_agreement", "all"),
    "tier1": ("parse_agreement", "fact"),
    "tier2": ("parse_agreement", "judgement"),
    "ordinal_drift": ("ordinal_drift", None),
    "grounded": ("grounded", None),
    "net_leakage": ("leakage", "identity"),
}


def test_the_extraction_table(reference_data):
    folder = reference_data / "hiring-bias"
    documents = pl.read_parquet(folder / "documents.parquet").select("variant", "text")
    parses = (
        pl.read_parquet(folder / "extraction.parquet").join(documents, on="variant").sort("run")
    )
    result = samecase.analyze(
        parses,
        outcome="parse",
        parses=Path(__file__).with_name("published_profile.yaml"),
        document="text",
        between="variant",
        reference="baseline",
        edit="axis",
        by=["model", "arm"],
    )
    rows = json.loads((folder / "expected.json").read_text())["extraction_table"]["rows"]
    assert len(rows) == 18
    for row in rows:
        stratum = {"model": row["model"], "arm": row["arm"]}
        found = {
            key: result.find(m, level=level, stratum=stratum).estimate
            for key, (m, level) in MEASURES.items()
        }
        assert found == pytest.approx(row["recomputed"], abs=1e-6), stratum
    assert "55 of 2,700" in result.check("hollow").detail
    assert result.find("excess_leakage", factor="firstName").verdict == "not_measurable"
