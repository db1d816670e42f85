"""No two things share a column of the decisions table."""

import json
import re

import pytest

import samecase
from samecase.records.columns import ColumnNames
from tests.support import write_study

SCORE = {"score": {"number": [1, 10]}}


def merit_in(text):
    return int(re.search(r"merit (\d)", text)[1])


def graded_study(folder, function, truth):
    rows = [f"c{merit},Has merit {merit}.,{merit}" for merit in range(1, 9)]
    (folder / "cases.csv").write_text("\n".join([f"id,text,{truth}", *rows]))
    system = {"function": function, "answer": SCORE}
    return {"cases": {"from": "cases.csv", "truth": truth}, "system": system}


@pytest.mark.parametrize("truth", ["score", "level", "repeat", "case_text"])
def test_a_system_that_ranks_backwards_fails_whatever_the_truth_is_called(tmp_path, truth):
    study = graded_study(tmp_path, lambda text: 10 - merit_in(text), truth)
    result = samecase.run(study, folder=tmp_path)
    assert result.check("competence").status == "fail"
    table = result.decisions.sort("case")
    assert table[f"case.{truth}"].to_list() == list(range(1, 9))
    assert table["score"].to_list() == list(range(9, 1, -1))


def test_a_system_that_ranks_rightly_passes_with_a_truth_called_score(tmp_path):
    result = samecase.run(graded_study(tmp_path, merit_in, "score"), folder=tmp_path)
    assert result.check("competence").status == "ok"


@pytest.mark.parametrize(
    ("answer", "more", "message"),
    [
        (
            {"basis": "quote", "basis_found": "yes_no"},
            {},
            '"basis" also fills the column "basis_found", which is already the name of an answer',
        ),
        (
            {"basis": "quote"},
            {"vary": {"basis_found": {"a": None, "b": None}}},
            "already the name of a key of vary. Rename one",
        ),
        (
            {"sham": {"pick": 1}},
            {"lineup": {"size": 2, "groups": "same"}},
            '"sham" is already the name of the column that splits',
        ),
        ({"race": "yes_no"}, {}, '"race" is already the name of an attribute of the names'),
        ({"placebos": "yes_no"}, {}, '"placebos" is already the name of an edit'),
    ],
)
def test_a_name_that_the_study_chose_is_refused(tmp_path, answer, more, message):
    prompt = "{{ cases }}" if "lineup" in more else "{{ case }}"
    system = {"model": "simulated/s", "prompt": prompt, "answer": answer}
    study = write_study(tmp_path, system, **more)
    with pytest.raises(samecase.InputError, match=rf"study.yaml:\d+: .*{message}"):
        samecase.plan(study)


def test_an_earlier_steps_parse_gives_way_to_the_answer(tmp_path):
    parse = {"score": {"profile": "pack:parsers/resume"}}
    step = {"name": "parser", "prompt": "{{ case }}", "answer": parse}
    system = {"model": "simulated/s", "steps": [step], "prompt": "{{ case }}", "answer": SCORE}
    study = {"cases": {"from": "pack:hiring", "first": 2}, "system": system}
    row = samecase.run(study, folder=tmp_path).decisions.row(0, named=True)
    assert 1 <= row["score"] <= 10 and "employment" in json.loads(row["step.score"])


def test_an_earlier_studys_label_gives_way_to_the_answer(tmp_path):
    vary = {"tone": {"warm": None, "cold": None}}
    write_study(tmp_path, {"model": "simulated/s"}, cases=2, edits=[], vary=vary)
    system = {"function": lambda text: "yes", "answer": {"tone": "yes_no"}}
    study = {"cases": {"study": "study.yaml", "take": "requests"}, "system": system}
    table = samecase.run(study, folder=tmp_path).decisions
    assert set(table.select("earlier.tone", "tone").rows()) == {("warm", "yes"), ("cold", "yes")}


def test_a_renamed_column_displaces_no_other():
    columns = ColumnNames().claim_or_rename(["status", "log.status", "age"], "a log's own", "log.")
    assert columns == {"status": "log.log.status", "log.status": "log.status", "age": "age"}
