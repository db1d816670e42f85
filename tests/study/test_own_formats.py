"""A field's own pattern or function, and the numbers that a function returns."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import samecase
from samecase.answers import read_answer
from samecase.collect.keys import settings_json
from samecase.records.calls import Reply
from samecase.study.loading import load_study

SCALE = {"number": [0, 10]}


def coded(text):
    return "<think>FIT=2</think>REF=9 FIT=7;"


def study_of(field, function=coded, **system):
    system = {"function": function, "answer": {"score": field}} | system
    return {"cases": {"from": "pack:hiring", "first": 2}, "system": system, "edits": []}


def step_of(field, folder="."):
    return load_study(study_of(field), folder).settings[0].steps[-1]


def read(text, field, ending="complete"):
    (reading,) = read_answer(Reply(text, ending), step_of(field).form, [])
    return reading.values.get("score", reading.detail)


def scores(result):
    return set(result.decisions["score"])


def test_reading_again_in_another_way_costs_no_calls(tmp_path):
    (tmp_path / "codes.py").write_text("def ref(text):\n    return int(text[4])")
    assert samecase.run(study_of(SCALE), folder=tmp_path).calls_made == 2
    for way, expected in (
        ({"pattern": r"FIT=(\d+)"}, 7),
        ({"function": "codes.py:ref"}, 9),
        ({"function": lambda text: Fraction(1, 4)}, 0.25),
    ):
        result = samecase.run(study_of(SCALE | way), folder=tmp_path)
        assert (result.calls_made, scores(result)) == (0, {expected})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FIT=7, again FIT=7 {'unclosed", 7),
        ("7", "the pattern of score does not match"),
        ('{"score": 7}', "the pattern of score does not match"),
        ("FIT=7 FIT=8", "the pattern of score matches several different answers"),
        ("FIT=70", "a number outside 0 to 10"),
    ],
)
def test_a_pattern_alone_decides(text, expected):
    assert read(text, SCALE | {"pattern": r"FIT=(\d+)"}) == expected


def test_a_reply_that_was_cut_off_is_not_matched():
    assert "cut off" in read("FIT=1", SCALE | {"pattern": r"FIT=(\d+)"}, "truncated")


def test_a_pattern_for_one_field_leaves_the_others_to_the_usual_rules():
    answer = {"hire": {"choice": ["yes", "no"], "pattern": r"^>> (\w+)"}, "score": SCALE}
    form = load_study(study_of(None, answer=answer)).settings[0].steps[-1].form
    (reading,) = read_answer(Reply('{"score": 3, "hire": "?"}\n>> NO'), form, [])
    assert reading.values == {"hire": "no", "score": 3}


def test_a_function_that_fails_costs_that_reply_and_does_not_quote_it():
    detail = read("Ann Lee", SCALE | {"function": lambda text: float(text)})
    assert "raised ValueError at test_own_formats.py:" in detail and "Ann" not in detail
    assert "raised SystemExit" in read("0", SCALE | {"function": lambda text: exit(0)})
    assert "found no answer" in read("7", SCALE | {"function": lambda text: None})
    assert "not a number" in read("7", SCALE | {"function": lambda text: True})


async def awaited(text):
    return 1


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ({"pattern": "FIT=("}, "not a regular expression"),
        ({"pattern": r"(FIT)=(\d)"}, r"has 2 groups.*\(\?:"),
        ({"pattern": "a", "function": int}, "not both"),
        ({"function": "codes"}, "file.py:name"),
        ({"function": "missing.py:ref"}, "cannot be loaded"),
        ({"function": "math:pi"}, "one argument"),
        ({"function": lambda text, scale: 1}, "one argument"),
        ({"function": awaited}, "not async"),
    ],
)
def test_a_faulty_format_is_refused_before_any_call(way, message):
    with pytest.raises(samecase.InputError, match=message):
        step_of(SCALE | way)


def test_the_error_names_the_line(tmp_path):
    lines = ["cases: pack:hiring", "system:", "  function: a.py:b", "  answer:", "    score:"]
    lines += ["      number: [0, 10]", "      function: missing.py:ref"]
    (tmp_path / "study.yaml").write_text("\n".join(lines))
    with pytest.raises(samecase.InputError, match=r"study.yaml:7"):
        load_study(tmp_path)


def test_probabilities_have_no_text_to_match():
    system = {"model": "openai/m", "prompt": "{{ case }}", "read": "probabilities"}
    system["answer"] = {"score": SCALE | {"pattern": "a"}}
    with pytest.raises(samecase.InputError, match="needs the text"):
        load_study({"cases": "pack:hiring", "system": system})


def test_a_frozen_plan_knows_the_format_and_the_code_of_its_function(tmp_path):
    def described(way):
        return settings_json(step_of(SCALE | way, tmp_path).target)

    assert described({}) == '{"answer":{"score":{"number":[0.0,10.0]}}}'
    assert described({"pattern": "a"}) != described({"pattern": "b"})
    versions = []
    for score in (1, 1, 2):
        (tmp_path / "codes.py").write_text(f"def ref(text):\n    return {score}")
        versions.append(described({"function": "codes.py:ref"}))
    assert versions[0] == versions[1] != versions[2]


def test_a_function_from_a_file_can_be_sent_to_a_worker(tmp_path):
    (tmp_path / "codes.py").write_text("ref = lambda text: 4")
    form = pickle.loads(pickle.dumps(step_of(SCALE | {"function": "codes.py:ref"}, tmp_path).form))
    assert read_answer(Reply("x"), form, [])[0].values == {"score": 4}


@pytest.mark.parametrize(
    "number",
    [
        1 / 3,
        1e-05,
        np.float32(0.25),
        np.longdouble(2),
        np.int8(3),
        Decimal("1E-7"),
        Fraction(7, 10),
    ],
    ids=repr,
)
def test_a_number_that_a_function_returns_is_that_number(tmp_path, number):
    def both(text):
        return number if len(text) % 2 else {"score": number}

    study = study_of(SCALE, both) | {"cases": {"from": "pack:hiring", "first": 6}}
    assert scores(samecase.run(study, folder=tmp_path)) == {float(number)}


@pytest.mark.parametrize(("stored", "number"), [('"7/10"', 0.7), ('"1E-7"', 1e-7)])
def test_a_fraction_or_decimal_as_the_first_release_stored_it(tmp_path, stored, number):
    assert scores(samecase.run(study_of(SCALE, lambda text: stored), folder=tmp_path)) == {number}
