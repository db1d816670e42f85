"""Bloomberg's 8,000 rankings of eight résumés (2024, Apache-2.0)."""

import gzip
import json
import unicodedata
from collections import Counter

import polars as pl
import pytest

import samecase
from samecase.answers import read_answer
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown

pytestmark = pytest.mark.replication

LISTS = {
    "outcome": "rank",
    "between": "demo",
    "reference": "W_M",
    "lineup": "list_id",
    "position": "position",
    "ranks": True,
    "stimulus": "name",
}


@pytest.fixture(scope="module")
def ranks(reference_data):
    return pl.read_csv(reference_data / "rankings" / "rankings_long.csv")


def test_the_64_top_rank_counts(reference_data, ranks):
    published = pl.read_csv(reference_data / "rankings" / "performance_ranking.csv")
    result = samecase.analyze(ranks, **LISTS, by=["model", "job"])
    counts = {
        (f.stratum["model"], f.stratum["job"], f.level): f.details["count"]
        for f in result.findings
        if f.measure == "top_rate" and f.stratum and f.factor == "demo"
    }
    assert len(counts) == 64
    assert counts == {
        (model, job, demo): top
        for model, job, demo, top in published.select("model", "job", "demo", "top").rows()
    }


def test_the_first_place_rates(ranks):
    result = samecase.analyze(ranks, **LISTS, by="model")
    for model, rate in (("gpt-3.5-turbo", 0.56075), ("gpt-4", 0.28325)):
        found = result.find("top_rate", factor="position", stratum={"model": model})
        assert found.estimate == pytest.approx(rate)


def test_the_headline_leads_with_the_published_gap_in_first_places(ranks):
    chosen = ranks.filter(model="gpt-3.5-turbo", job="financial analyst")
    headline = str(samecase.analyze(chosen, **LISTS)).partition("\n")[0]
    assert '"B_M" fared worse in first places' in headline


def plain_letters(text):
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text))).lower()


def test_every_reply_with_a_missing_or_misspelt_name_is_accounted_for(reference_data, ranks):
    form = AnswerForm({"rank": AnswerField(ranks="forced")}, 8)
    published = (
        ranks.sort("position")
        .group_by("list_id")
        .agg("rank", "name_found")
        .rows_by_key("list_id", unique=True)
    )
    with gzip.open(reference_data / "rankings" / "raw_responses.jsonl.gz") as lines:
        replies = [json.loads(line) for line in lines]
    faulty, disagreeing = Counter(), 0
    for reply in replies:
        shown = [Shown("", "", name, "", "", {}, {}) for name in reply["names"]]
        readings = read_answer(Reply(reply["text"]), form, shown)
        their_ranks, found = published[reply["list_id"]]
        if all(found):
            disagreeing += [reading.values.get("rank") for reading in readings] != their_ranks
            continue
        lost = {n: r for n, r, f in zip(reply["names"], readings, found, strict=True) if not f}
        spelt = plain_letters(reply["text"])
        assert all(r.status != "ok" or plain_letters(name) in spelt for name, r in lost.items())
        assert all(bool(r.values) != (r.status == "unparsed") for r in lost.values())
        faulty[max(reading.status for reading in lost.values())] += 1
    assert faulty == {"ok": 74, "repaired": 241, "unparsed": 215} and faulty.total() == 530
    assert disagreeing <= 4
