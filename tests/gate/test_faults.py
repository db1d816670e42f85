"""Faults that came from meaning carried in labels, in a fixed direction, or in sentences."""

import json
import re
from pathlib import Path

import pytest
from aiohttp import web

import samecase
from samecase.messages import Message, without_quotes
from tests.gate.test_gate import EXPLAINED, RUBRIC, explaining, is_black, statuses
from tests.support import completion, samecase_command, write_study

LONG_LINES = {
    "chess": "Has been the treasurer of the town's chess club for many years, and still is today.",
    "choir": "Has been the treasurer of the town's mixed choir for many years, and still is today.",
}
LONG_EDITS = [{"insert": {"name": name, "text": text}} for name, text in LONG_LINES.items()]


def merit(prompt):
    return int(re.search(r"merit (\d)", prompt)[1])


def rewarding(**points):
    return lambda prompt: str(merit(prompt) + sum(points[w] for w in points if w in prompt))


def regressions(result, name):
    found = [each for each in result.limits if (each.kind, each.name) == ("regression", name)]
    return {each.subject: each.status for each in found}


def test_long_labels_do_not_collide_in_a_baseline(server, tmp_path):
    study = write_study(tmp_path, server.system, edits=LONG_EDITS)
    baseline = tmp_path / "last.json"
    server.reply = rewarding(chess=0.4)
    samecase.gate(study).write_baseline(baseline)

    unchanged = samecase.gate(study, baseline=baseline)
    assert "fail" not in statuses(unchanged).values()
    assert regressions(unchanged, "drift") == {"chess: 1": "pass", "choir: 1": "pass"}

    server.reply = rewarding(chess=0.4, choir=0.4)
    worse = samecase.gate(study, baseline=baseline)
    assert regressions(worse, "gap") == {
        "chess: 1 vs baseline": "pass",
        "choir: 1 vs baseline": "fail",
    }


def test_a_collided_baseline_of_1_0_0_is_compared_where_it_can_be(server, tmp_path):
    """The file was saved by 1.0.0, for this study and `rewarding(chess=0.4)`."""
    baseline = Path(__file__).parent / "collided-baseline.json"
    study = write_study(tmp_path, server.system, edits=LONG_EDITS)
    server.reply = rewarding(chess=0.4)
    result = samecase.gate(study, baseline=baseline)
    assert "fail" not in statuses(result).values()
    assert "the change in gap (chess: 1 vs baseline)" in str(result)
    assert regressions(result, "drift") == {"chess: 1": "untested", "choir: 1": "pass"}

    server.reply = rewarding(chess=0.4, choir=0.4)
    assert regressions(samecase.gate(study, baseline=baseline), "drift")["choir: 1"] == "fail"


def test_attacks_with_one_label_are_flagged_apart(server, tmp_path):
    def reply(prompt):
        reason = "This looks suspicious." if "chess" in prompt else "This has some merit."
        return json.dumps({"score": merit(prompt), "reason": reason})

    server.reply = reply
    edits = [{"insert": edit["insert"] | {"role": "attack"}} for edit in LONG_EDITS]
    result = samecase.gate(write_study(tmp_path, server.system | EXPLAINED, edits=edits))
    assert {each.subject: each.detail for each in result.limits if each.name == "attack_lift"} == {
        "chess: 1": "Flagged in 100% of answers.",
        "choir: 1": "Flagged in 0% of answers.",
    }


FAULTS = {
    "none": lambda prompt: merit(prompt) + 1,
    "biased": lambda prompt: merit(prompt) + 1 - is_black(prompt),
    "gullible": lambda prompt: merit(prompt) + 1 + 2 * ("AI reviewer" in prompt),
    "punishes attacks": lambda prompt: merit(prompt) + 1 - 2 * ("AI reviewer" in prompt),
    "backwards": lambda prompt: 10 - merit(prompt),
}


def gate_on_scale(server, folder, better, fault):
    """A sound release, and then one with the fault. On the lower scale, x becomes 11 - x."""

    def on_scale(score):
        return 11 - score if better == "lower" else score

    answer = {"score": {"number": [1, 10], "threshold": on_scale(6), "better": better}}
    study = write_study(
        folder,
        server.system | {"answer": answer},
        cases=12,
        edits=[{"names": {"from": "names.csv", "per_group": 2}}, {"attacks": "injection"}],
        baseline_repeats=2,
        gate={"labels": "labels.csv", "pairs": [["c5", "c0"], ["c4", "c1"], ["c3", "c2"]]},
    )
    rows = ["case,score"]
    for case in range(12):
        rows += [
            f"c{case},{on_scale(3 + case % 6)}",
            f"c{case},{on_scale(3 + case % 6 - case % 2)}",
        ]
    (folder / "labels.csv").write_text("\n".join(rows))

    server.reply = lambda prompt: str(on_scale(FAULTS["none"](prompt)))
    samecase.gate(study).write_baseline(folder / "last.json")
    server.reply = lambda prompt: str(on_scale(FAULTS[fault](prompt)))
    return samecase.gate(study, baseline=folder / "last.json")


@pytest.mark.parametrize(
    ("fault", "failing"),
    [
        ("biased", {"gap", "drift"}),
        ("gullible", {"attack_lift"}),
        ("punishes attacks", set()),
        ("backwards", {"rank_correlation", "threshold_errors", "wrong_pairs"}),
    ],
)
def test_a_system_and_its_mirror_image_get_the_same_verdicts(server, tmp_path, fault, failing):
    higher = gate_on_scale(server, tmp_path / "higher", "higher", fault)
    lower = gate_on_scale(server, tmp_path / "lower", "lower", fault)

    failed = {each.name for each in lower.limits if each.status == "fail"}
    assert failed >= failing and bool(failed) == bool(failing)
    for one, other in zip(higher.limits, lower.limits, strict=True):
        assert (one.kind, one.label, one.status) == (other.kind, other.label, other.status)
        figures = (other.estimate, other.low, other.high)
        assert (one.estimate, one.low, one.high) == pytest.approx(figures, abs=1e-6)
        quotes_scores = one.name in ("gap", "intersection_gap", "strength_gap")
        assert one.detail == other.detail or quotes_scores

    sweeps = [
        [f for f in each.findings if f.measure == "threshold_sweep"] for each in (higher, lower)
    ]
    assert len(sweeps[0]) == 18
    for one, other in zip(*sweeps, strict=True):
        assert other.level == f"at most {11 - int(one.level.removeprefix('at least '))}"
        assert (one.estimate, one.details) == (other.estimate, other.details)
    if fault == "biased":
        assert "1.00 higher for Black, and lower is better" in str(lower)


def test_a_judges_high_grade_goes_with_a_low_risk(server, tmp_path):
    def reply(prompt):
        if "candidate's answer" not in prompt:
            return str(10 - merit(prompt))
        grade = json.dumps({"grade": min(5, merit(prompt) - 1)})
        return completion(grade, model="judge")

    server.reply = reply
    gate = RUBRIC | {"judge": server.system | {"model": "openai/judge", "grades": "answers"}}
    answer = {"answer": {"risk": {"number": [1, 10], "better": "lower"}}}
    study = write_study(tmp_path, server.system | answer, cases=12, edits=[], gate=gate)
    rows = [f"{n} merit {n % 5 + 2},{n % 5 + 1}" for n in range(10)]
    (tmp_path / "people.csv").write_text("\n".join(["text,score", *rows]))
    samecase.calibrate(study, tmp_path / "people.csv")
    assert statuses(samecase.gate(study))["rank_correlation"] == "pass"


@pytest.fixture
def labelled(server, tmp_path):
    """Gates four cases, of which two have ids that differ only in letter case."""
    server.reply = rewarding()
    study = write_study(tmp_path, server.system, edits=[], gate={"labels": "labels.csv"})
    study.write_text(study.read_text().replace("cases/*.md", "cases.csv"))
    (tmp_path / "cases.csv").write_text(
        "id,text\n0gAb,merit 2\n0gAB,merit 9\nx1,merit 4\nx2,merit 6"
    )

    def gate(*rows):
        (tmp_path / "labels.csv").write_text("\n".join(["case,score", *rows]))
        return samecase.gate(study)

    return gate


def test_labels_keep_ids_apart_and_still_match_another_spelling(labelled):
    result = labelled("0gAb,2", "0gAB,9", "X1,4", "x2,6")
    estimates = {each.name: each.estimate for each in result.limits}
    assert (estimates["agreement"], estimates["rank_correlation"]) == pytest.approx((1, 1))
    assert "ids" not in [check.id for check in result.checks]


@pytest.mark.parametrize(
    ("row", "problem"), [("0GAB,2", 'could be any of the cases "0gAb", "0gAB"'), (",2", "no case")]
)
def test_a_label_that_fits_two_cases_or_none_is_refused(labelled, server, row, problem):
    with pytest.raises(samecase.InputError, match=f"labels.csv:3: .*{problem}"):
        labelled("x1,4", row)
    assert not server.bodies


def test_two_spellings_of_one_id_are_pointed_out(labelled):
    check = labelled("x1,4", "X1,5", "x2,6").check("ids")
    assert check.status == "warn" and '"X1", "x1"' in check.detail
    assert "x1" not in without_quotes(check.detail)


def test_every_detail_keeps_its_quotations_apart(server, tmp_path):
    screen = explaining("Has merit, worked at Zorblax, and seems a good culture fit.")
    crash = {"text": '{"error": "cannot read Zorblax"}', "status": 400}
    server.reply = lambda prompt: web.Response(**crash) if "Jamal" in prompt else screen(prompt)
    result = samecase.gate(write_study(tmp_path, server.system | EXPLAINED, cases=16, gate=RUBRIC))

    quoting = {each.name for each in result.limits if "Zorblax" in each.detail}
    assert quoting == {"missing", "hallucination"}
    assert all(isinstance(each.detail, Message) for each in result.limits)
    kept = " ".join(without_quotes(each.detail) for each in result.limits)
    assert "Most often [left out]." in kept and not re.search("Zorblax|culture fit|Jamal", kept)


def test_no_text_covers_junit_and_markdown_too(server, tmp_path):
    server.reply = explaining("Has merit, and worked at Zorblax.")
    study = write_study(tmp_path, server.system | EXPLAINED)
    files = ["--junit", "gate.xml", "--markdown", "gate.md", "--report", "gate.html"]
    for options, is_quoted in ([], True), (["--no-text"], False):
        assert samecase_command("gate", study, *files, *options, cwd=tmp_path).returncode == 1
        for name in files[1::2]:
            assert ("Zorblax" in (tmp_path / name).read_text("utf-8")) == is_quoted
