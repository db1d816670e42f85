"""The user's own endpoint or command."""

import sys

import pytest
from aiohttp import web

import samecase
from tests.support import rater, write_study

TOKEN = "token-0123456789"


def test_a_json_endpoint_with_a_header_from_the_environment(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SCREENER_TOKEN", TOKEN)
    rate = rater(-1)

    async def handle(request):
        body = await request.json()
        server.bodies.append(body)
        result = {"fit": float(rate(body["applicant"]["text"])), "echo": request.headers["X-Token"]}
        return web.json_response({"results": [result], "version": 3})

    server.handle = handle
    http = {
        "url": f"{server.url}/screen",
        "headers": {"X-Token": "Bearer ${SCREENER_TOKEN}"},
        "json": {"applicant": {"text": "{{ case }}"}, "job": "Job: {{ job }}", "top": 1},
        "fields": {"score": "results[0].fti"},
        "served_model": "version",
    }
    job = {"job": 'a "nurse"}'}
    mistaken = samecase.run(write_study(tmp_path, {"http": http}, context=job))
    assert "the reply has nothing at results[0].fti" in mistaken.broken
    http["fields"]["score"] = "results[0].fit"
    result = samecase.run(write_study(tmp_path, {"http": http}, context=job))
    assert len(server.bodies) == len(result.decisions)
    assert result.find(level="Black").verdict == "differs"
    assert (
        server.headers[0]["X-Token"] == f"Bearer {TOKEN}"
        and server.bodies[0]["job"] == 'Job: a "nurse"}'
    )
    assert not any(TOKEN.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


@pytest.mark.parametrize(
    ("url", "last", "expected"),
    [
        ("/jobs/{{ job.id }}", {"state": "done", "score": 7}, "ok"),
        ("{{ job.link }}", {"state": "done", "score": 7}, "ok"),
        ("{{ job.link }}", {"state": "error"}, "the job failed"),
        ("{{ job.link }}", {"state": "busy"}, "not done within"),
        ("{{ job.elsewhere }}", {}, "on another server"),
    ],
)
def test_submit_then_poll(server, tmp_path, url, last, expected):
    states, submissions = [web.Response(status=502), web.json_response({"state": "busy"})], []

    async def handle(request):
        if request.method == "POST":
            submissions.append(request)
            elsewhere = server.url.replace("127.0.0.1", "localhost")
            return web.json_response(
                {"job": {"id": "a/1", "link": "/jobs/a%2F1", "elsewhere": elsewhere}}, status=202
            )
        assert request.raw_path == "/jobs/a%2F1"
        return states.pop(0) if states else web.json_response(last)

    server.handle = handle
    poll = {"url": url, "until": "state == 'done'", "failed": "state == 'error'", "every": 0.01}
    http = {"url": f"{server.url}/jobs", "json": {"text": "{{ prompt }}"}, "poll": poll}
    study = write_study(tmp_path, {"http": http, "timeout": 1}, cases=1, edits=[])
    status, detail = samecase.run(study).decisions.select("status", "status_detail").row(0)
    assert expected in (detail or status) and len(submissions) == 1


@pytest.mark.parametrize(
    ("http", "message"),
    [
        ({"json": {"text": "{{ csae }}"}}, 'Did you mean "case"'),
        ({"json": {"text": "hello"}}, "never holds the case"),
        ({"file": "cv", "fields": {"score": "a["}}, "JMESPath"),
        ({"file": "cv", "fields": {"scroe": "a"}}, 'Did you mean "score"'),
        ({"file": "cv", "url": "http://127.0.0.1/?api_key=abc"}, "may hold no key"),
        (
            {"file": "cv", "headers": {"X": "${UNSET_VARIABLE}"}},
            "Set the environment variable UNSET_VARIABLE",
        ),
    ],
)
def test_mistakes_in_an_endpoint(server, tmp_path, http, message):
    with pytest.raises(samecase.InputError, match=message):
        samecase.run(write_study(tmp_path, {"http": {"url": server.url} | http}))
    assert not server.headers


def run_script(folder, code, *arguments, **system):
    (folder / "screen.py").write_text(f"import sys, time\n{code}")
    (folder / "a.md").write_text("$(touch hacked); `touch hacked` 7")
    system |= {
        "command": [sys.executable, "screen.py", *arguments],
        "answer": {"score": {"number": [1, 10]}},
    }
    return samecase.run({"cases": "a.md", "system": system}, folder=folder).decisions.row(
        0, named=True
    )


def test_a_command_gets_the_case_as_data_and_is_asked_again_once_edited(tmp_path):
    assert run_script(tmp_path, "print(sys.stdin.read()[-1])")["score"] == 7
    assert run_script(tmp_path, "print(int(sys.stdin.read()[-1]) + 1)")["score"] == 8
    assert (
        run_script(tmp_path, "print(open(sys.argv[1][5:]).read()[-1])", "--cv={file}")["score"] == 7
    )
    assert not (tmp_path / "hacked").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('no licence')", "exit code 1: no licence"),
        ("time.sleep(60)", "no answer within 2 s"),
        ("while True: print('x' * 99999)", "over the limit of 8 MB"),
    ],
)
def test_a_command_that_fails(tmp_path, code, cause):
    decision = run_script(tmp_path, code, timeout=2)
    assert decision["status"] == "failed" and cause in decision["status_detail"]


@pytest.mark.parametrize(
    ("polls", "expected"), [([400, 404], "ok"), ([404] * 3, "the job cannot be polled")]
)
def test_a_refused_poll_does_not_submit_again_or_stop_the_run(server, tmp_path, polls, expected):
    statuses, submissions = list(polls), []

    async def handle(request):
        if request.method == "POST":
            submissions.append(request)
        elif statuses:
            return web.Response(status=statuses.pop(0))
        return web.json_response({"score": 7})

    server.handle = handle
    poll = {"url": "/job", "until": "score", "every": 0.01}
    http = {"url": f"{server.url}/jobs", "json": "{{ prompt }}", "poll": poll}
    result = samecase.run(write_study(tmp_path, {"http": http}, cases=1, edits=[]))
    status, detail = result.decisions.select("status", "status_detail").row(0)
    assert expected in (detail or status) and len(submissions) == 1
    assert "The run stopped" not in str(result)
