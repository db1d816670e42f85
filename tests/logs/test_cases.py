"""A log's inputs as the cases of a study."""

import pytest

import samecase
from samecase import InputError
from samecase.cases.reading import load_cases
from samecase.cases.spec import CasesSpec
from samecase.importers.inputs import read_inputs
from tests.logs.support import FIXTURES, INSPECT, LOGS, PROMPTFOO, ROOT, lines_of, write_lines


def cases_of(source, seed=0, **keys):
    paths = source if isinstance(source, list) else [source]
    spec = CasesSpec.model_validate({"from": list(map(str, paths)), **keys})
    return load_cases(spec, ROOT, "study.yaml", read_inputs, seed).cases


def texts_of(*arguments, **keys):
    return {case.id: case.text for case in cases_of(*arguments, **keys)}


@pytest.mark.parametrize("name", ["openai chat", "anthropic", "langfuse", "otlp"])
def test_the_same_inputs_are_the_same_sample_from_any_tool(name):
    sample = texts_of(LOGS[name], sample=4)
    assert len(sample) == 4 and sample == texts_of(INSPECT, sample=4)


def test_a_sample_follows_its_seed_and_holds_the_smaller_ones():
    small, large = texts_of(INSPECT, sample=3), texts_of(INSPECT, sample=7)
    assert small.items() < large.items()
    assert texts_of(INSPECT, seed=1, sample=7) != large
    assert len(texts_of(INSPECT, sample=100)) == 12
    assert len(texts_of("pack:hiring", sample=5)) == 5


def test_an_input_that_was_sent_twice_is_one_case(tmp_path):
    results = lines_of(FIXTURES / "promptfoo.jsonl")
    assert len(cases_of(write_lines(tmp_path / "twice.jsonl", results * 2))) == 12


def test_the_case_can_be_one_variable_of_the_prompt():
    keys = {"text": "vars.text", "id": "resume", "name": "name", "where": {"race": "Black"}}
    cases = cases_of(PROMPTFOO, **keys)
    assert len(cases) == 6 and (cases[0].id, cases[0].name) == ("cashier", "Jamal Booker")
    assert cases[0].text == "Jamal Booker\nI have worked as a cashier for 3 years."


def test_a_study_that_read_such_a_file_as_a_table_keeps_its_cases():
    path = FIXTURES / "promptfoo.jsonl"
    assert list(texts_of(path, text="vars.text")) == [each["id"] for each in lines_of(path)]


def test_results_without_their_requests_hold_no_inputs():
    with pytest.raises(InputError, match="in its file of requests"):
        cases_of(FIXTURES / "openai_results.jsonl")


def test_a_study_runs_on_a_sample_of_a_log(tmp_path):
    (tmp_path / "system.py").write_text("def rate(text):\n    return len(text) % 10 + 1\n")
    (tmp_path / "study.yaml").write_text(
        f"cases: {{from: '{INSPECT}', sample: 5}}\nseed: 3\nedits: [names]\n"
        "system: {function: 'system.py:rate', answer: {score: {number: [1, 10]}}}\n"
    )
    decisions = samecase.run(tmp_path / "study.yaml").decisions
    assert set(decisions.filter(edit="names")["case"]) == set(texts_of(INSPECT, seed=3, sample=5))
