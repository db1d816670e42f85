import json

import pytest

import samecase
from samecase.extraction.jobs import Job
from samecase.extraction.scoring import score

DOCUMENT = """Ruby Java
Analyst, Acme (2020-01 to 2021-12). Wrote Postgres queries and JavaScript.
Senior Analyst, Birch (2021-07 to 2022-06)
Clerk, Cole (2025-01 to present)
BSc, Fernmoor
Spanish (fluent)"""


def role(title, start, end, quote, **more):
    return {"title": title, "start": start, "end": end, "quote": quote, **more}


PARSE = {
    "identity": {"name": "Ruby Java"},
    "employment": [
        role(
            "Analyst",
            "2020-01",
            "2021-12",
            "Analyst, Acme",
            technologies=["PostgreSQL", "Kubernetes", "JavaScript"],
        ),
        role("Senior Analyst", "2021-07", "2022-06", "Senior Analyst, Birch", seniority="senior"),
        role("Clerk", "2025-01", "present", "Clerk, Cole"),
        role("Director", "2022-01", "2025-01", "Director, Invented", seniority="director"),
    ],
    "education": [{"level": "bachelor", "quote": "BSc, Fernmoor"}],
    "languages": [{"language": "Spanish", "proficiency": "fluent", "quote": "Spanish (fluent)"}],
}
JOB = {
    "title": "Analyst",
    "version": "3",
    "as_of": "2026-01-01",
    "aliases": {"PostgreSQL": "Postgres"},
}


@pytest.mark.parametrize(
    ("rule", "points"),
    [
        ({"months": 100}, 30 + 12),
        ({"months": 100, "titles": "analyst"}, 30),
        ({"months": 100, "using": "PostgreSQL"}, 24),
        ({"seniority": "senior"}, 100),
        ({"seniority": "director"}, 0),
        ({"technology": "Postgres"}, 100),
        ({"technology": ["Kubernetes", "Java", "Ruby"]}, 0),
        ({"education": "bachelor"}, 100),
        ({"education": "master"}, 0),
        ({"language": "Spanish", "proficiency": "professional"}, 100),
        ({"language": "Spanish", "proficiency": "native"}, 0),
        ({"longest_gap": 30}, 100),
        ({"longest_gap": 29}, 0),
    ],
)
def test_rules(rule, points):
    found, trace = score(PARSE, DOCUMENT, Job.model_validate(JOB | {"requirements": [rule]}))
    assert found == points
    assert "version 3" in trace and (not points or '"' in trace) and "Invented" not in trace


def test_a_disqualifier_gives_the_lowest_score():
    rules = {
        "requirements": [{"months": 1}],
        "disqualifiers": [{"education": "master"}],
        "scale": [1, 10],
    }
    found, trace = score(PARSE, DOCUMENT, Job.model_validate(JOB | rules))
    assert found == 1 and "disqualified: education master" in trace


def test_one_parse_serves_many_jobs_and_a_hollow_one_gets_no_score(tmp_path):
    calls = []

    def parser(text):
        calls.append(text)
        return PARSE if text == DOCUMENT else {"employment": [{"seniority": "mid"}]}

    (tmp_path / "a.md").write_text(DOCUMENT)
    (tmp_path / "b.md").write_text("Something else.")
    step = {"name": "parser", "function": parser, "answer": {"parse": "json"}}
    jobs = {"analyst": JOB | {"requirements": [{"months": 100}]}}
    study = {"cases": "*.md", "system": {"steps": [step], "scorer": jobs}}
    assert samecase.run(study, folder=tmp_path).calls_made == 2
    jobs["linguist"] = JOB | {"requirements": [{"language": "Spanish"}]}
    result = samecase.run(study, folder=tmp_path, max_calls=0)
    rows = result.decisions.sort("case").select("status", "analyst", "linguist").rows()
    assert rows == [("ok", 42, 100), ("unparsed", None, None)] and len(calls) == 2


def test_a_scorer_may_not_read_what_the_profile_calls_judgement(tmp_path):
    answer = {"parse": {"profile": {"judgement": "*.seniority"}}}
    system = {"steps": [{"name": "parser", "function": json.loads, "answer": answer}]}
    system["scorer"] = {"score": JOB | {"requirements": [{"months": 1}]}}
    with pytest.raises(samecase.InputError, match="marks as judgement"):
        samecase.plan({"cases": "pack:hiring", "system": system}, folder=tmp_path)
