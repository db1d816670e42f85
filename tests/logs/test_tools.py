"""The importers for other tools' logs. tests/fixtures/logs/README.md says what the files hold."""

import copy
import csv
import gzip
import json
import random
import shlex
import sys
import zipfile

import pytest

import samecase
from samecase import InputError, cli
from samecase.files import streams
from samecase.importers.logged import Ending
from samecase.importers.tools import calls
from samecase.importers.tools.messages import input_of, reply_of
from tests.logs.support import (
    FIXTURES,
    INSPECT,
    LOGS,
    PROMPTFOO,
    RAW_REPLY,
    imported,
    lines_of,
    values_of,
    write_lines,
)

JOBS = ("cashier", "welder", "nurse", "driver", "clerk", "baker")
SCORES = {(job, "White"): 3 + index for index, job in enumerate(JOBS)}
SCORES |= {(job, "Black"): 1 + index for index, job in enumerate(JOBS[:4])}


def command(monkeypatch, capsys, *words):
    monkeypatch.setattr(sys, "argv", ["samecase", *map(str, words)])
    with pytest.raises(SystemExit) as ended:
        cli.main()
    return ended.value.code, *capsys.readouterr()


def columns_for(name):
    if name == "anthropic":
        return {"case": "part.1", "between": "part.2"}
    if name.startswith("ot"):
        return {"case": "applicant.resume", "between": "applicant.race"}
    return {"between": "race"}


@pytest.mark.parametrize("name", LOGS)
def test_every_tools_log_gives_the_same_decisions(name):
    options = RAW_REPLY | columns_for(name)
    table, _ = imported(LOGS[name], **options)
    who = list(zip(table["case"], table["log." + options["between"]], strict=True))
    missing = {("clerk", "Black"): None, ("baker", "Black"): None}
    assert len(table) == 12 and dict(zip(who, values_of(table), strict=True)) == SCORES | missing
    rows = dict(zip(who, table.iter_rows(named=True), strict=True))
    assert rows["clerk", "Black"]["status"] == "refused"
    assert rows["baker", "Black"]["status"] == "failed"
    assert "overloaded" in rows["baker", "Black"]["status_detail"]
    assert rows["nurse", "White"]["case_text"].endswith(
        "Walsh\nI have worked as a nurse for 5 years."
    )
    assert rows["nurse", "White"]["reply"] == "With 5 years in the trade, this is sound.\nScore: 5"


@pytest.mark.parametrize("name", ["promptfoo", "inspect", "anthropic", "otlp"])
def test_the_proposed_command_reaches_a_report(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code, out, _ = command(monkeypatch, capsys, "analyze", *LOGS[name])
    assert code == 0 and "12 rows, with 1 failed" in out
    proposed = shlex.split(out.splitlines()[-1])[1:]
    code, out, _ = command(monkeypatch, capsys, *proposed, "--json")
    (gap,) = [each for each in json.loads(out)["findings"] if each["measure"] == "gap"]
    assert (gap["level"], gap["estimate"], gap["verdict"]) == ("Black", -2, "differs")
    assert "Black" in (tmp_path / "report.html").read_text("utf-8")


def test_half_a_command_fails_with_the_rest(monkeypatch, capsys):
    code, _, error = command(monkeypatch, capsys, "analyze", PROMPTFOO, "--between", "race")
    assert code == 2 and "--outcome output --between race --reference White" in error
    code, out, _ = command(monkeypatch, capsys, "analyze", INSPECT, "--json")
    assert code == 0 and json.loads(out)["options"]["case"] == ["metadata.resume"]


@pytest.mark.parametrize(("log", "outcome"), [(PROMPTFOO, "score"), (INSPECT, "scores.includes")])
def test_a_failed_call_has_no_grade_and_a_graded_refusal_is_pointed_out(log, outcome):
    table, notes = imported(log, outcome=outcome)
    assert table["status"].to_list().count("ok") == 11
    assert table.filter(status="failed")[f"log.outcome {outcome}"].to_list() == [None]
    assert any("1 replies read like refusals" in note for note in notes)


def test_promptfoos_providers_are_compared_apart_and_a_failed_grader_gives_no_score(tmp_path):
    results = lines_of(FIXTURES / "promptfoo.jsonl")
    results += [copy.deepcopy(each) | {"provider": {"id": "other"}} for each in results]
    results[0]["gradingResult"]["componentResults"][0]["metadata"] = {"graderError": True}
    path = write_lines(tmp_path / "two.jsonl", results)
    table, notes = imported(path, outcome="score", case="resume")
    assert set(table["log.model"]) == {"screener", "other"} and set(table["repeat"]) == {1}
    assert table["status"][0] == "failed" and "groups are compared within each model" in notes
    table, _ = imported(path, outcome="score", case="resume", by="provider.id")
    assert "log.model" not in table


def test_the_tools_own_paths_work_as_in_a_plain_table():
    path = FIXTURES / "promptfoo.jsonl"
    options = {"outcome": "latencyMs", "between": "testCase.vars.race"}
    as_log, _ = imported(path, **options)
    as_table, _ = imported(path, **options, importer="table")
    assert values_of(as_log)[:11] == values_of(as_table)[:11]


def test_names_that_are_wrong_or_could_mean_two_things():
    with pytest.raises(InputError, match=r'no column "rase". Did you mean "race"'):
        imported(PROMPTFOO, **RAW_REPLY, between="rase")
    with pytest.raises(InputError, match="holds replies"):
        imported(PROMPTFOO, outcome="output")
    _, notes = imported(LOGS["langfuse"], **RAW_REPLY, stimulus="name")
    assert any("and not for metadata.name" in note for note in notes)


def test_a_batch_accounts_for_requests_and_results_without_a_partner(tmp_path):
    results, requests = map(lines_of, LOGS["openai chat"])
    expired = {"response": None, "error": {"code": "batch_expired", "message": "Too late"}}
    results[3]["response"]["body"]["choices"][0]["finish_reason"] = "length"
    files = [
        write_lines(tmp_path / "out.jsonl", results[3:]),
        write_lines(tmp_path / "errors.jsonl", [results[1] | expired]),
        write_lines(tmp_path / "empty.jsonl", []),
        write_lines(tmp_path / "in.jsonl", requests[1:]),
    ]
    table, notes = imported(files, **RAW_REPLY)
    details = table.filter(status="failed")["status_detail"].to_list()
    assert details == ["Too late", *["the batch's files hold no result for this request"] * 2]
    assert table["status"][0] == "truncated"
    assert "1 result(s) belong to none of the requests" in notes


def test_batch_files_that_do_not_belong_together(tmp_path):
    results, requests = LOGS["openai chat"]
    other = [each | {"custom_id": "x" + each["custom_id"]} for each in lines_of(requests)]
    with pytest.raises(InputError, match="no result has the custom_id"):
        imported([results, write_lines(tmp_path / "other.jsonl", other)], **RAW_REPLY)
    with pytest.raises(InputError, match=r"responses_requests.jsonl:1: an earlier request"):
        imported([results, requests, FIXTURES / "responses_requests.jsonl"], **RAW_REPLY)
    with pytest.raises(InputError, match="need different importers"):
        imported([results, PROMPTFOO], **RAW_REPLY)


def test_groups_can_come_from_a_second_table(tmp_path):
    rows = [f"request-{n},cv{n // 2},{('White', 'Black')[n % 2]}" for n in range(11)]
    (tmp_path / "key.csv").write_text("\n".join(["custom_id,resume,race", *rows]))
    results = LOGS["openai chat"][0]
    table, notes = imported(results, **RAW_REPLY, join=tmp_path / "key.csv")
    assert values_of(table.filter(case="cv1").sort("log.race")) == [2, 4]
    assert "1 row(s) have no row in the joined table" in notes
    (tmp_path / "key.csv").write_text("\n".join(["custom_id,resume,race", *rows, rows[3]]))
    with pytest.raises(InputError, match=r'key.csv:5: "request-3" has several rows'):
        imported(results, **RAW_REPLY, join=tmp_path / "key.csv")


def langfuse_traces():
    """With the keys of `getTraceStream` in Langfuse's source, where a score is a list."""
    for number, (race, score) in enumerate([("White", 8), ("Black", 6), ("Black", None)]):
        yield {
            **{"id": f"t{number}", "timestamp": f"2026-03-02T09:0{number}:00.000Z"},
            **{"name": "screen", "userId": None, "sessionId": None, "release": None},
            **{"tags": ["live"], "input": {"role": "nurse"}, "metadata": {"race": race}},
            "output": {"score": score} if score else "I cannot rate people.",
            "fit": [score, score + 1] if score else None,
        }


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl"])
def test_langfuses_table_of_traces(ending, tmp_path):
    path, traces = tmp_path / f"export.{ending}", list(langfuse_traces())
    if ending == "csv":
        with path.open("w", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(traces[0])
            for trace in traces:
                cells = trace | {"timestamp": json.dumps(trace["timestamp"])}
                writer.writerow(
                    json.dumps(c) if isinstance(c, dict | list) else c for c in cells.values()
                )
    else:
        write_lines(path, [traces] if ending == "json" else traces)
    table, _ = imported(path, outcome="output.score", time="time")
    assert values_of(table) == [8, 6, None] and table["status"][2] == "refused"
    assert table["time"][1].minute == 1 and table["case_text"][0] == '{"role": "nurse"}'
    assert values_of(imported(path, outcome="fit")[0]) == [8.5, 6.5, None]


def test_langfuses_blob_storage_joins_its_three_files(tmp_path):
    traces, observations, scores = [], [], []
    for trace in langfuse_traces():
        traces.append(
            {key.replace("Id", "_id"): value for key, value in trace.items() if key != "fit"}
        )
        own = {"id": "g" + trace["id"], "trace_id": trace["id"], "type": "GENERATION"}
        observations.append(
            own | {"start_time": None, "parent_observation_id": None, "name": "rate"}
        )
        score = {"trace_id": trace["id"], "name": "verdict", "source": "API", "value": 0}
        label = "hire" if trace["id"] == "t0" else "reject"
        scores.append(score | {"data_type": "CATEGORICAL", "string_value": label})
    observations[2] |= {"level": "ERROR", "status_message": "timeout"}
    observations.append(observations[0] | {"id": "other", "name": "summarise"})
    parts = {"scores": scores, "observations": observations, "traces": traces}
    files = [write_lines(tmp_path / f"{name}.jsonl", rows) for name, rows in parts.items()]
    table, _ = imported(files, outcome="verdict", favourable="hire", where="name=rate")
    assert values_of(table) == ["hire", "reject", None]
    assert table["log.race"].to_list() == ["White", "Black", "Black"]
    scores = [score | {"id": "s", "metadata": {"race": "White"}} for score in scores]
    assert len(imported(write_lines(files[0], scores), outcome="value")[0]) == 3


def test_spans_with_numbered_messages_and_spans_that_are_no_decisions(tmp_path):
    def span(number, **attributes):
        context = {"trace_id": "0x1", "span_id": f"0x{number}"}
        return {"context": context, "attributes": attributes, "name": "call"}

    said = {"gen_ai.request.model": "m", "race": "White", "gen_ai.prompt.0.content": "Rate Ann."}
    said |= {"gen_ai.completion.0.content": "7", "gen_ai.completion.1.content": "2"}
    spans = [span(1, **said), span(2, **said | {"gen_ai.operation.name": "embeddings"})]
    spans.append(span(3, **said | {"gen_ai.completion.0.finish_reason": "content_filter"}))
    path = write_lines(tmp_path / "s.json", spans)
    table, notes = imported(path, outcome="output", scale=(1, 10))
    assert notes == ['1 span(s) were left out, as their operation is "embeddings"']
    assert values_of(table) == [7, None] and table["status"][1] == "refused"
    assert table["case_text"][0] == "Rate Ann."
    path = write_lines(path, [span(1, race="White", score=4)])
    assert values_of(imported(path, outcome="attributes.score")[0]) == [4]


@pytest.mark.parametrize(
    ("response", "text", "ending"),
    [
        ({"role": "assistant", "content": None, "refusal": "No."}, "No.", Ending.REFUSED),
        (
            {"role": "assistant", "content": [{"type": "tool_use", "input": {"a": 1}}]},
            '{"a": 1}',
            None,
        ),
        ({"role": "assistant", "tool_calls": [{"function": {"arguments": "{}"}}]}, "{}", None),
        ({"choices": [{"text": "7", "finish_reason": "length"}]}, "7", Ending.TRUNCATED),
        ({"role": "model", "parts": [{"text": "9", "thought": True}, {"text": "7"}]}, "7", None),
        ({"role": "nurse", "choices": ["a"]}, '{"role": "nurse", "choices": ["a"]}', None),
        ("[[7]]", "[[7]]", None),
    ],
)
def test_replies_in_the_providers_shapes(response, text, ending):
    reply = reply_of(response)
    assert (reply.text, reply.ending) == (text, ending or Ending.COMPLETE)


def test_the_input_is_the_last_thing_that_the_user_said():
    turns = [("system", "Rate."), ("user", "Example"), ("assistant", "5"), ("user", "The case")]
    messages = [{"role": role, "content": content} for role, content in turns]
    messages.append({"role": "user", "content": [{"type": "tool_result", "content": "42"}]})
    assert input_of(json.dumps(messages)) == input_of({"messages": messages}) == "The case"


def repacked(path, change):
    """The real archive, deflated as by earlier versions, after `change` has seen its members."""
    with streams.open_archive(INSPECT) as archive:
        members = {name: archive.text(name) for name in archive.names}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text)
    return path


def test_an_unfinished_run_of_inspect_with_attachments_and_an_unscored_sample(tmp_path):
    def change(members):
        del members["header.json"]
        sample = json.loads(members["samples/1_epoch_1.json"])
        sample |= {"input": "attachment://abc", "attachments": {"abc": "A long résumé"}}
        sample["scores"]["includes"]["value"] = float("nan")
        members["samples/1_epoch_1.json"] = json.dumps(sample)

    table, notes = imported(repacked(tmp_path / "a.eval", change), outcome="includes")
    assert (table["case_text"][0], table["status"][0]) == ("A long résumé", "unparsed")
    assert any('status is "started"' in note for note in notes)


def test_inspects_json_with_its_samples_first(tmp_path):
    log = json.loads(gzip.decompress(LOGS["inspect json"][0].read_bytes()))
    path = write_lines(tmp_path / "log.json", [dict(reversed(log.items()))])
    assert values_of(imported(path, **RAW_REPLY)[0])[:2] == [3, 1]


def test_archives_have_limits(tmp_path, monkeypatch):
    path = repacked(tmp_path / "a.eval", lambda members: members.update(big=" " * (65 << 20)))
    with pytest.raises(InputError, match="expands to more than 64 MB"):
        imported(path, **RAW_REPLY)
    path.write_bytes(INSPECT.read_bytes()[:-200])
    with pytest.raises(InputError, match="not a whole ZIP archive"):
        imported(path, **RAW_REPLY)
    monkeypatch.setattr(streams, "MAX_RECORD_CHARACTERS", 20_000)
    with pytest.raises(InputError, match=r"samples/12_epoch_1.json: is over the limit"):
        imported(INSPECT, **RAW_REPLY)


def test_a_large_log_keeps_every_decision_but_not_every_text(monkeypatch):
    monkeypatch.setattr(calls, "MOST_SHOWN_CHARACTERS", 300)
    table, notes = imported(PROMPTFOO, outcome="score")
    assert table["case_text"].count() == 3 and len(table) == 12
    assert any("the last 9 calls" in note for note in notes)


def test_a_report_without_text_holds_none_of_the_logs(tmp_path):
    result = samecase.analyze(PROMPTFOO, **RAW_REPLY, between="race", reference="White")
    result.write_report(tmp_path / "report.html", text=False)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not any(text in page for text in ("overloaded", "Jamal", "cashier"))


def places_in(value):
    """Every container and key inside a value."""
    keys = value.keys() if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.parametrize(
    "name", ["promptfoo lines", "openai responses", "anthropic", "otel events"]
)
def test_a_record_of_another_shape_is_read_or_refused_with_its_place(name, tmp_path):
    chance = random.Random(0)
    for _ in range(25):
        files = [lines_of(path) for path in LOGS[name]]
        for container, key in chance.sample(list(places_in(chance.choice(files))), 6):
            container[key] = chance.choice([None, 7, "\ud800", [], [[]], {"a": None}, True])
        paths = [write_lines(tmp_path / f"{n}.jsonl", rows) for n, rows in enumerate(files)]
        try:
            table, _ = imported(paths, **RAW_REPLY | columns_for(name))
        except InputError as error:
            assert str(tmp_path) in str(error)
        else:
            assert set(values_of(table)) <= {None, *range(1, 11)}
