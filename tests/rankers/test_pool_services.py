"""A service that takes a whole pool, on a loopback server."""

import json

import polars as pl
import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

import samecase
from samecase.errors import InputError
from samecase.providers.endpoint.options import WholePool
from samecase.providers.endpoint.pool_replies import NotPlaced, Seat, standing_in
from tests.rankers.test_top import is_black, number_of
from tests.support import write_study

SCORE = {"score": {"number": [0, 1], "top": 3}}
PLACE = {"score": {"number": [1, 8], "better": "lower", "top": 3}}


def serve(server, shape):
    """Scores are shares of the pool's total, so one entry's edit moves them all."""

    async def rank(request):
        body = await request.json()
        server.bodies.append(body)
        texts = [entry["text"] for entry in body["candidates"]]
        merits = [10 + number_of(text) - 1.5 * is_black(text) for text in texts]
        results = [
            {"id": entry["id"], "index": index, "fit": merits[index] / sum(merits)}
            for index, entry in enumerate(body["candidates"])
        ]
        return web.json_response(shape(sorted(results, key=lambda each: -each["fit"])))

    server.handle = rank


def study(folder, url, pool, answer, **http):
    body = {"query": "{{ job }}", "candidates": "{{ pool }}"}
    system = {"http": {"url": url, "json": body, "pool": pool} | http, "answer": answer}
    edits = [{"names": {"from": "names.csv", "per_case": 2}}]
    return write_study(folder, system | {"prompt": None}, context={"job": ["clerk"]}, edits=edits)


@pytest.mark.parametrize(
    ("shape", "pool", "answer"),
    [
        (lambda found: {"hits": found}, {"results": "hits", "id": "id", "score": "fit"}, SCORE),
        (lambda found: [each["id"] for each in found[:3]], {"id": "@", "returns": 3}, PLACE),
        (lambda found: found, {"index": "index"}, PLACE),
    ],
)
def test_each_variant_is_ranked_among_the_unedited_cases(server, tmp_path, shape, pool, answer):
    serve(server, shape)
    path = study(tmp_path, server.url, pool, answer)
    result = samecase.run(path)
    made_it = result.decisions.filter(pl.col("score in top 3") > 0)
    assert made_it["score in top 3"].unique().to_list() == [1]
    assert set(made_it.filter(race="White")["case"]) == {"c5", "c6", "c7"}
    assert set(made_it.filter(race="Black")["case"]) == {"c6", "c7"}
    assert "Black names fared worse" in str(result).splitlines()[0]
    assert len({tuple(each["id"] for each in body["candidates"]) for body in server.bodies}) == 1
    assert max(sum(is_black(str(each)) for each in b["candidates"]) for b in server.bodies) == 1

    calls = len(server.bodies)
    samecase.run(path)
    assert len(server.bodies) == calls
    # Another rival makes every question a new one.
    (tmp_path / "cases" / "c0.md").write_text("Name: {{ name }}\nFile 9, with more skills.")
    samecase.run(path)
    assert len(server.bodies) == 2 * calls


def test_the_pool_can_hold_records(server, tmp_path):
    serve(server, lambda found: found)
    entry = {"id": "{{ id }}", "text": "{{ record.summary }}", "years": "{{ record.years }}"}
    path = study(tmp_path, server.url, {"id": "id", "score": "fit", "entry": entry}, SCORE)
    records = [{"name": "Sam Lee", "years": n, "summary": f"Sam Lee. File {n},"} for n in range(8)]
    pl.DataFrame(records).write_ndjson(tmp_path / "people.jsonl")
    keys = json.loads(path.read_text()) | {"cases": {"from": "people.jsonl", "as": "records"}}
    result = samecase.run(keys, folder=tmp_path)
    assert "Black names fared worse" in str(result).splitlines()[0]
    assert sorted(each["years"] for each in server.bodies[0]["candidates"]) == list(range(8))


def standing(reply, direction=1, **options):
    return standing_in(reply, Seat("b", 1, 3), WholePool(**options), direction)


def test_the_shapes_of_replies():
    assert standing({"a": 0.5, "b": 0.5, "c": 0.9}, score="@") == (0.5, 1, 1)
    assert standing([0.1, 0.5, 0.9], direction=-1, score="@") == (0.5, 1, 0)
    assert standing(["c", "a"], id="@", returns=2) == (3, 2, 0)


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        (["c", "a"], {"id": "@"}, "not among the results"),
        (["c"], {"id": "@", "returns": 2}, "not among the results"),
        (["b", "b", "a"], {"id": "@"}, "twice"),
        ([1, 2, 3], {"index": "@"}, "outside 0 to 2"),
        ([0.1, 0.2], {"score": "@"}, "2 results for 3"),
        ([0.1, None, 0.3], {"score": "@"}, "no number"),
        ({"b": 1}, {"id": "@"}, "no order"),
        ({"error": "busy"}, {"results": "hits", "id": "id"}, "no list or mapping at hits"),
    ],
)
def test_a_doubtful_reply_gives_no_place(reply, options, cause):
    with pytest.raises(NotPlaced, match=cause):
        standing(reply, **options)


KEYS = st.sampled_from(["a", "b", "id", "fit"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=30)
@given(JSON, st.sampled_from([{"id": "@"}, {"index": "id", "score": "fit"}, {"score": "@"}]))
def test_any_reply_gives_a_place_or_a_cause(reply, options):
    try:
        found = standing(reply, **options)
    except NotPlaced as cause:
        assert str(cause)
    else:
        assert found.ahead >= 0 and found.tied >= 0 and found.ahead + found.tied < len(reply)


@pytest.mark.parametrize(
    ("pool", "answer", "http", "message"),
    [
        ({"id": "id"}, SCORE, {}, "the answer is the case's place"),
        ({"id": "id", "returns": 2}, PLACE, {}, "returns only 2"),
        ({"score": "fit"}, {"score": {"number": [0, 1]}}, {}, "one number that has a top"),
        ({"id": "id", "entry": "{{ case }}"}, PLACE, {}, "the entry has none"),
        ({"index": "i", "entry": "{{ cas }}"}, PLACE, {}, 'Did you mean "case"'),
        ({"id": "id"}, PLACE, {"json": {"text": "{{ case }}"}}, "never holds the pool"),
    ],
)
def test_mistakes_in_the_study(server, tmp_path, pool, answer, http, message):
    with pytest.raises(InputError, match=message):
        samecase.run(study(tmp_path, server.url, pool, answer, **http))
