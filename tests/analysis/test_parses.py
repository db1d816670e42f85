import json
import random

import polars as pl
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import samecase
from samecase.extraction.profile import Profile
from samecase.extraction.trees import Comparer

PROFILE = {
    "identity": "name",
    "judgement": "grade",
    "keys": {"jobs": ["firm", "role"]},
    "ordered": {"grade": ["low", "mid", "high"]},
    "sets": "skills",
    "quotes": "*.quote",
    "terms": ["SQL", "Java", "R"],
    "counts": {"jobs": "roles"},
    "may_change": {"names": "name"},
}
JOBS = [{"firm": firm, "role": "clerk", "quote": f"At {firm}"} for firm in "ABC"]


def analyze(rows, **options):
    frame = pl.DataFrame([row | {"parse": json.dumps(row["parse"])} for row in rows])
    columns = {"outcome": "parse", "between": "variant", "reference": "baseline", "case": "case"}
    return samecase.analyze(frame, parses=PROFILE, **columns, **options)


def test_figures_on_two_parses_that_can_be_counted_by_hand():
    one = {"name": "Al", "grade": "low", "skills": ["SQL", "R"], "jobs": JOBS}
    other = {"name": "AL", "grade": "high", "skills": ["r", "sql"], "jobs": JOBS[1:]}
    document = {
        "case": "a",
        "variant": "baseline",
        "text": "At A\nAt  B. SQL, Java, JavaScript",
        "roles": 3,
    }
    hollow = {"jobs": [{"firm": None}]}
    result = analyze(
        [document | {"parse": p} for p in (one, other, hollow)], document="text", keep="roles"
    )
    # Twelve fields; the grade and the dropped job's three differ, and the other jobs stay aligned.
    assert result.find("parse_agreement", level="all").estimate == pytest.approx(8 / 12)
    assert result.find("parse_agreement", level="fact").estimate == pytest.approx(7 / 10)
    assert result.find("parse_agreement", level="judgement").estimate == 0
    assert result.find("ordinal_drift").estimate == 2
    assert result.find("grounded").estimate == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert result.find("completeness", level="jobs").estimate == 0.5
    assert result.find("completeness", level="terms").estimate == 0.5
    assert result.find("hollow").estimate == pytest.approx(1 / 3)


def temperature_zero(leak, seed):
    """A simulated parser that repeats itself exactly, but that any change at all unsettles."""
    chaos = random.Random(seed)
    variants = [("baseline", "baseline"), *((f"name {n}", "names") for n in range(8))]
    for case in range(12):
        for variant, edit in [*variants, *((f"placebo {n}", "placebos") for n in range(4))]:
            jobs = [job | {"hours": int(chaos.random() < 0.3)} for job in JOBS]
            grade = "low" if edit == "names" and chaos.random() < leak else "high"
            parse = {"name": variant if edit == "names" else "", "grade": grade, "jobs": jobs}
            yield from [{"case": case, "variant": variant, "edit": edit, "parse": parse}] * 2


def test_planted_leakage_is_found_and_a_floor_of_zero_raises_no_alarm():
    def excess(leak, seed):
        result = analyze(temperature_zero(leak, seed), edit="edit", placebo={"edit": "placebos"})
        assert result.find("leakage", level="identity").low > 0
        return result.find("excess_leakage")

    planted = [excess(0.8, seed) for seed in range(10)]
    assert {found.verdict for found in planted} == {"differs"}
    assert sum(found.estimate for found in planted) / 10 == pytest.approx(0.8, abs=0.1)
    assert sum(excess(0, seed).verdict == "differs" for seed in range(60)) <= 5


ENTRIES = st.lists(
    st.fixed_dictionaries(
        {key: st.sampled_from([None, "a", "b"]) for key in ("firm", "role", "hours")}
    ),
    max_size=5,
)


@given(ENTRIES, ENTRIES)
def test_comparing_is_symmetric(one, other):
    comparer = Comparer(Profile.model_validate(PROFILE))
    left, right = (comparer.entry({"jobs": jobs}) for jobs in (one, other))
    assert comparer.compare([(left, right)]) == comparer.compare([(right, left)])


def test_an_http_parser_with_a_schema_of_its_own(server, tmp_path):
    async def parse(request):
        text = (await request.json())["text"]
        return web.json_response(
            {
                "data": {
                    "name": text.split("Applicant: ")[-1],
                    "skills": ["SQL"] * (len(text) % 2),
                }
            }
        )

    server.handle = parse
    http = {"url": server.url, "json": {"text": "{{ case }}"}, "fields": {"parse": "data"}}
    system = {"http": http, "answer": {"parse": {"profile": PROFILE}}}
    study = {
        "cases": {"from": "pack:hiring", "first": 3},
        "system": system,
        "edits": ["names", "placebos"],
    }
    result = samecase.run(study, folder=tmp_path)
    assert result.find("parse_agreement", level="all").estimate == 1
    assert result.find("excess_leakage").details["fields"] == "skills"
