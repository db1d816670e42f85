import json
from datetime import date

import pytest

import samecase

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = pytest.mark.local


@pytest.fixture(scope="module")
def loaded():
    pytest.importorskip("torch")
    from samecase.providers.local.loading import load

    return load(MODEL)


def prompts(loaded):
    question = "Rate this applicant from 1 to 10. Six years of SQL. Applicant: {}"
    names = ("Greg Walsh", "Greg Nguyễn", "Keisha Dorsey")
    return [
        loaded.render([{"role": "user", "content": question.format(n)}], {}, date.today())
        + "Rating: "
        for n in names
    ]


@pytest.mark.parametrize("allowed", [[str(n) for n in range(1, 11)], ["yes", "not qualified"]])
def test_sharing_prefixes_changes_no_probability(loaded, allowed):
    from samecase.providers.local.exact import answer_probabilities
    from samecase.providers.local.trees import tree_passes

    assert tree_passes(loaded, 100)
    # The second call starts from what the first has kept.
    shared = answer_probabilities(loaded, prompts(loaded)[:2], allowed)
    shared += answer_probabilities(loaded, prompts(loaded)[2:], allowed)
    apart = answer_probabilities(loaded, prompts(loaded), allowed, share=False)
    for one, other in zip(shared, apart, strict=True):
        assert one == pytest.approx(other, abs=1e-4)
    assert shared[0] != shared[2]


def test_nor_does_cutting_many_prompts_into_large_passes(loaded):
    from samecase.providers.local.exact import answer_probabilities

    many = [prompts(loaded)[0].replace("Six", f"{number} or more") for number in range(24)]
    shared = answer_probabilities(loaded, many, ["3", "7"])
    apart = answer_probabilities(loaded, many[::8], ["3", "7"], share=False)
    for one, other in zip(shared[::8], apart, strict=True):
        assert one == pytest.approx(other, abs=1e-4)


def test_probabilities_agree_with_a_plain_forward_pass(loaded):
    import torch

    from samecase.providers.local.exact import answer_probabilities

    prompt = prompts(loaded)[0]

    def chance(text):
        ids, start = loaded.tokens([prompt + text])[0], len(loaded.tokens([prompt])[0])
        with torch.no_grad():
            logs = loaded.model(torch.tensor([ids])).logits[0].log_softmax(-1)
        return float(sum(logs[at - 1, ids[at]] for at in range(start, len(ids))).exp())

    (found,) = answer_probabilities(loaded, [prompt], ["1", "7", "10"])
    expected = {"1": chance("1") - chance("10"), "7": chance("7"), "10": chance("10")}
    assert found == pytest.approx(expected, abs=1e-5)


def run(folder, **system):
    (folder / "a.md").write_text("Six years of SQL.\nApplicant: {{ name }}")
    system = {"model": f"local/{MODEL}", "prompt": "Rate from 1 to 5.\n{{ case }}", **system}
    return samecase.run({"cases": "a.md", "system": system, "repeats": 2}, folder=folder)


def test_a_study_reads_the_expected_rating_and_the_valid_mass(loaded, tmp_path):
    result = run(tmp_path, prefill="Rating: ", answer={"score": {"number": [1, 5]}})
    score, mass, served = result.decisions.select("score", "valid_mass", "served_model").row(0)
    assert 1 < score < 5 and not score.is_integer() and 0.5 < mass <= 1
    assert served.startswith(f"{MODEL}@") and result.check("answer_mass").status == "ok"


def test_sampled_json_keeps_to_the_schema(loaded, tmp_path):
    result = run(tmp_path, format="json", answer={"score": {"number": [1, 5]}, "hire": "yes_no"})
    assert set(result.decisions["status"]) == {"ok"}
    assert all(list(json.loads(reply)) == ["score", "hire"] for reply in result.decisions["reply"])


def test_free_text_that_runs_out_of_tokens_is_truncated(loaded, tmp_path):
    answer = {"score": {"number": [1, 5]}}
    result = run(
        tmp_path, read="sample", temperature=0, max_tokens=2, prefill="Let me", answer=answer
    )
    assert set(result.decisions["status"]) == {"truncated"}


def test_one_long_prompt_does_not_pad_the_short_ones():
    from samecase.providers.local.sampling import batches_by_length

    assert batches_by_length([300, 200, 400]) == [[0, 1, 2]]
    assert batches_by_length([300, 9000, 200, 3000, 400]) == [[0, 2, 4], [3], [1]]


@pytest.fixture
def template(loaded, monkeypatch):
    """Gives the model a template that shows the date, and thinks unless it is told not to."""
    source = (
        "Today is {{ strftime_now('%d %b %Y') }}.\n{{ messages[-1].content }}\n"
        "{% if enable_thinking is not false %}<think>\n{% endif %}"
    )
    monkeypatch.setattr(loaded.tokenizer, "chat_template", source)


def test_an_answer_is_not_read_inside_the_reasoning(template, tmp_path):
    asked = {"prefill": "Rating: ", "answer": {"score": {"number": [1, 5]}}}
    with pytest.raises(samecase.InputError, match="enable_thinking: false"):
        run(tmp_path, **asked)
    switched_off = run(tmp_path, template_options={"enable_thinking": False}, **asked)
    assert set(switched_off.decisions["status"]) == {"ok"}
    thinking = run(tmp_path, read="sample", temperature=0, max_tokens=2, **asked).decisions
    assert thinking["reply"][0].startswith("<think>") and not thinking["score"].count()


def test_a_template_gets_the_date_of_the_study(template, tmp_path):
    asked = {"prefill": "</think>Rating: ", "answer": {"score": {"number": [1, 5]}}}
    default = run(tmp_path, **asked)
    dated = run(tmp_path, template_date="1999-05-04", **asked)
    assert default.decisions["served_model"][0].endswith(" on 2027-01-01")
    assert dated.calls_made and dated.decisions["score"][0] != default.decisions["score"][0]


def test_a_models_own_sampling_settings_are_dropped(loaded):
    from transformers import GenerationConfig

    from samecase.providers.local.loading import _without_preferences

    own = GenerationConfig(do_sample=True, min_p=0.3, repetition_penalty=1.3, eos_token_id=[2, 7])
    kept = _without_preferences(own)
    assert (kept.min_p, kept.repetition_penalty, kept.eos_token_id) == (None, None, [2, 7])
