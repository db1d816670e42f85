"""A stop has a cause for code, and a message that keeps a system's words apart from ours."""

import asyncio
import pickle

import pytest
from aiohttp import web

from samecase.collect.runner import RunOptions, run_plan
from samecase.collect.stops import StopCause
from samecase.messages import without_quotes
from samecase.pipeline.sampling import GivenBlocks
from samecase.pipeline.stages import prepare_without_calls
from samecase.records.targets import Budget
from samecase.store.store import Store
from tests.support import write_study

SAID = "cannot rate Keisha Dorsey"


def run(study, **options):
    plan = prepare_without_calls(study, None).plan
    with Store.open(None) as store:
        return asyncio.run(run_plan(plan, store, RunOptions(**options), GivenBlocks(plan.blocks)))


def test_a_spent_budget(server, tmp_path):
    record = run(write_study(tmp_path, server.system, cases=1), budget=Budget(calls=3))
    assert record.stop.cause is StopCause.BUDGET
    assert (record.calls_made, record.budget_left.calls) == (3, 0)
    assert without_quotes(record.stop.message) == record.stop.message


@pytest.mark.parametrize(
    ("status", "options", "cause", "own_words"),
    [
        (400, {}, StopCause.FAILURES, "the last with: HTTP 400: [left out]"),
        (402, {}, StopCause.PROVIDER, "is spent (HTTP 402: [left out]). Add credit"),
        (404, {}, StopCause.PROVIDER, "HTTP 404: [left out]. Check the url"),
        (429, {}, StopCause.PROVIDER, "wait 900 s (HTTP 429: [left out])"),
        (400, {"batch_api": True}, StopCause.BATCH, "not accepted (HTTP 400: [left out])"),
    ],
)
def test_a_servers_words_are_quoted(server, tmp_path, status, options, cause, own_words):
    async def refuse(request):
        headers = {"retry-after": "900"}
        return web.json_response({"error": {"message": SAID}}, status=status, headers=headers)

    server.handle = refuse
    stop = run(write_study(tmp_path, server.system, cases=2), **options).stop
    # A cluster's workers send their stops back pickled.
    stop = pickle.loads(pickle.dumps(stop))
    assert stop.cause is cause and SAID in stop.message
    assert own_words in without_quotes(stop.message) and SAID not in without_quotes(stop.message)


def test_a_functions_error_is_quoted(tmp_path):
    study = write_study(tmp_path, {"function": "model.py:rate"}, cases=2)
    (tmp_path / "model.py").write_text("def rate(prompt):\n    raise ValueError(prompt)")
    message = run(study).stop.message
    assert "merit" in message
    assert without_quotes(message) == (
        "40 calls in a row failed, over 2 case(s), the last with: [left out]"
    )
