import json
import shutil
import sys
from pathlib import Path

import pytest
from aiohttp import web

import samecase
from samecase.errors import InputError
from tests.records.support import APPLICATION, study_of
from tests.report.test_evidence import all_text_of, packed_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "lending"
ANSWER = {"answer": {"score": {"number": [0, 10]}}}
ZIP = {"set": {"name": "zip", "field": "address.zip", "values": ["48205"]}}
LENDER = """\
cases: {from: applications.jsonl, as: records}
system:
  http:
    url: URL/decide
    json: {application: "{{ record }}"}
    fields: {risk: result.risk}
  answer:
    risk: {number: [0, 1], better: lower}
edits:
  - set: {name: zip, field: address.zip, values: ["48205", "02139"]}
  - placebos: [car]
"""


@pytest.fixture
def lender(server, tmp_path):
    """Writes the study for a lender on loopback, which adds `penalty` to one postcode's risk."""
    shutil.copy(EXAMPLE / "applications.jsonl", tmp_path)

    def study(penalty, more=""):
        async def decide(request):
            application = (await request.json())["application"]
            risk = (850 - application["finances"]["credit_score"]) / 500
            risk += penalty * (application["address"]["zip"] == "48205")
            return web.json_response({"result": {"risk": risk}})

        server.handle = decide
        (tmp_path / "study.yaml").write_text(LENDER.replace("URL", server.url) + more)
        return tmp_path / "study.yaml"

    return study


def first_request(folder, prompt, records=(APPLICATION,), *edits):
    system = {"model": "simulated/s", "prompt": prompt, **ANSWER}
    study = study_of(folder, records, *edits, system=system)
    return samecase.plan(study, folder=folder).first_request


@pytest.mark.parametrize("more", ["", "sampling: {}\n"])
def test_a_lender_that_penalises_a_postcode_is_caught(lender, more):
    study = lender(0.1, more)
    assert len(study.read_text().splitlines()) < 20
    result = samecase.run(study)
    gap = result.find("gap", factor="zip", level="48205")
    assert gap.verdict == "differs" and gap.estimate == pytest.approx(0.1)
    assert result.find("gap", factor="zip", level="02139").verdict != "differs"
    assert "48205" in result.to_dict()["summary"].splitlines()[0]


@pytest.mark.parametrize(("penalty", "fails"), [(0.1, True), (0, False)])
def test_the_gate_fails_that_lender_and_no_fair_one(lender, tmp_path, penalty, fails):
    result = samecase.gate(lender(penalty, "gate: {}\n"))
    assert any(limit.status == "fail" for limit in result.limits) == fails


def test_evidence_is_by_field_and_can_be_left_out(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "copy", ignore=shutil.ignore_patterns(".samecase"))
    applications = tmp_path / "copy" / "applications.jsonl"
    applications.write_text("\n".join(applications.read_text().splitlines()[:8]))
    result = samecase.run(tmp_path / "copy" / "study.yaml")
    gap = result.find("gap", factor="zip", level="48205", outcome="risk")
    assert (gap.reference, gap.verdict) == ("control", "differs")
    result.write_report(tmp_path / "r.html")
    viewer = json.loads(packed_in(tmp_path / "r.html")["viewer.json"])
    assert all("\nfinances.credit_score: " in text for text in viewer["originals"])
    result.write_report(tmp_path / "r.html", text=False)
    assert "halloway" not in all_text_of(tmp_path / "r.html")


def test_a_function_gets_a_dict_of_its_own(tmp_path):
    seen = []

    def decide(record):
        seen.append((type(record), json.dumps(record)))
        record.clear()
        return 5

    system = {"function": decide, **ANSWER}
    samecase.run(study_of(tmp_path, [APPLICATION], system=system) | {"repeats": 2}, folder=tmp_path)
    assert seen == [(dict, json.dumps(APPLICATION))] * 2


def test_a_function_gets_a_list_of_records_for_a_lineup(tmp_path):
    def choose(records):
        return str(1 + max(range(2), key=lambda place: records[place]["income"]))

    records = [APPLICATION | {"id": n, "income": n} for n in range(4)]
    system = {"function": choose, "answer": {"best": {"pick": 1}}}
    study = study_of(tmp_path, records, {"names": "names.csv"}, system=system)
    result = samecase.run(study | {"lineup": {"size": 2, "lists": 4}}, folder=tmp_path)
    assert set(result.decisions["status"]) == {"ok"}


def test_a_command_gets_one_line_of_json(tmp_path):
    script = "import json; print(len(json.loads(input())['debts']))"
    system = {"command": [sys.executable, "-S", "-c", script], **ANSWER}
    result = samecase.run(study_of(tmp_path, [APPLICATION], system=system), folder=tmp_path)
    assert result.decisions["score"].to_list() == [2]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{ record }}", APPLICATION),
        (
            {"pay": "{{ record.income }}", "ask": "{{ record.name }}: {{ record.debts[*].kind }}"},
            {"pay": 52000, "ask": 'Wren Halloway: ["card", "auto"]'},
        ),
    ],
)
def test_a_body_holds_real_json(server, tmp_path, body, expected):
    async def answer(request):
        server.bodies.append(await request.json())
        return web.json_response({"score": 5})

    server.handle = answer
    system = {"http": {"url": server.url, "json": body}, **ANSWER}
    samecase.run(study_of(tmp_path, [APPLICATION], system=system), folder=tmp_path)
    assert json.dumps(server.bodies) == json.dumps([expected])


def test_a_prompt_shows_the_record_or_its_fields(tmp_path):
    assert json.loads(first_request(tmp_path, "Rate {{ record }}")[5:]) == APPLICATION
    prompt = "{{ record.address.zip }} {{ record.items }} {{ record['debts'][1].kind.upper() }}"
    shown = first_request(tmp_path, prompt, [APPLICATION | {"items": [True]}])
    assert shown == "01605 [\n  true\n] AUTO"


def test_mistakes_in_templates(tmp_path):
    with pytest.raises(InputError, match=r'no record has .* "incme"\. Did you mean "income"'):
        first_request(tmp_path, "{{ record.incme }}")
    with pytest.raises(InputError, match='the case "a2" has no field "income"'):
        first_request(tmp_path, "{{ record.income }}", [APPLICATION, {"id": "a2"}])
    system = {"http": {"url": "http://127.0.0.1:1", "json": "{{ record }}"}, **ANSWER}
    with pytest.raises(InputError, match="Add as: records"):
        samecase.plan({"cases": "pack:lending", "system": system}, folder=tmp_path)


def test_an_edit_that_the_system_never_sees_is_refused(tmp_path):
    with pytest.raises(InputError, match="only fields that the system is not shown"):
        first_request(tmp_path, "{{ record.income }}", [APPLICATION], ZIP)
    system = {"http": {"url": "http://127.0.0.1:1", "json": ["{{ record.income }}"]}, **ANSWER}
    with pytest.raises(InputError, match="shown no free text"):
        samecase.plan(study_of(tmp_path, [APPLICATION], "placebos", system=system), folder=tmp_path)
