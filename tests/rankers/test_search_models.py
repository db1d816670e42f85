"""Embedding models and cross-encoders, behind a loopback server and in this process."""

import math

import pytest
from aiohttp import web

import samecase
from samecase.errors import InputError
from samecase.files.yaml import read_yaml
from samecase.study.loading import load_study
from samecase.study.recipes import Choices, as_search_model, write_recipe
from tests.rankers.test_top import is_black, number_of
from tests.support import write_study

EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY = "A data analyst who knows SQL"
SHORT = "Six years of SQL reports and forecasts."
LONG = "Built dashboards for the sales team. " * 100


def study(folder, **system):
    answer = {"score": {"number": [-1, 1], "top": 3}}
    system = {"prompt": None, "query": "Find a {{ job }}", "answer": answer} | system
    edits = [{"names": {"from": "names.csv", "per_case": 2}}]
    return write_study(folder, system, context={"job": ["clerk"]}, edits=edits)


def likeness(text):
    return (number_of(text) - 1.5 * is_black(text)) * 1e-5


@pytest.mark.parametrize("provider", ["embedding_api", "rerank_api"])
def test_a_served_model(server, tmp_path, monkeypatch, provider):
    async def answer(request):
        body = await request.json()
        server.bodies.append(body)
        if request.path == "/v1/rerank":
            assert body["query"] == "Find a clerk"
            score = likeness(*body["documents"])
            return web.json_response({"results": [{"index": 0, "relevance_score": score}]})
        query, document = body["input"]
        assert (request.path, query) == ("/v1/embeddings", "Find a clerk")
        cosine = likeness(document)
        vectors = [[2.0, 0.0], [3 * cosine, 3 * math.sqrt(1 - cosine**2)]]
        data = [{"index": index, "embedding": each} for index, each in enumerate(vectors)]
        return web.json_response({"data": data, "model": "m-1", "usage": {"total_tokens": 30}})

    server.handle = answer
    monkeypatch.setenv("OPENAI_API_KEY", "for-nobody-else")
    result = samecase.run(study(tmp_path, model=f"{provider}/m", base_url=f"{server.url}/v1"))
    assert result.find(outcome="score", level="Black").estimate == pytest.approx(-1.5e-5)
    assert result.find(outcome="score in top 3", level="Black").estimate == pytest.approx(-1 / 8)
    assert server.bodies[0]["model"] == "m" and "Authorization" not in server.headers[0]


def test_a_vector_of_zeros_is_no_score(server, tmp_path, quick_retries):
    async def answer(request):
        return web.json_response({"data": [{"embedding": [0, 0]}, {"embedding": [1, 0]}]})

    server.handle = answer
    result = samecase.run(study(tmp_path, model="embedding_api/m", base_url=server.url))
    assert result.broken and result.decisions["score"].count() == 0


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"query": None}, "nothing to search for"),
        ({"query": "{{ case }}"}, "only a context"),
        ({"answer": {"fit": "yes_no"}}, "gives one number"),
        ({"temperature": 0}, "has no temperature"),
        ({"base_url": "http://127.0.0.1:8000"}, "embedding_api/m"),
        ({"model": "rerank_api/m"}, "needs a base_url"),
    ],
)
def test_mistakes_in_the_study(tmp_path, system, message):
    with pytest.raises(InputError, match=message):
        load_study(study(tmp_path, **{"model": "embedding/m"} | system))


def test_query_is_still_free_as_a_key_of_vary(tmp_path):
    vary = {"query": {"cold": {"temperature": 0}, "warm": {"temperature": 1}}}
    loaded = load_study(write_study(tmp_path, {"model": "simulated/s"}, vary=vary))
    assert [setting.steps[-1].target.temperature for setting in loaded.settings] == [0, 1]


def test_init_finds_the_provider():
    assert as_search_model(f"local/{EMBEDDING}") == f"embedding/{EMBEDDING}"
    assert as_search_model(CROSS_ENCODER) == f"cross_encoder/{CROSS_ENCODER}"
    assert (
        as_search_model("openai/text-embedding-3-small") == "embedding_api/text-embedding-3-small"
    )
    assert as_search_model("openai/gpt-4o") == "openai/gpt-4o"


@pytest.mark.local
@pytest.mark.parametrize(
    ("name", "reads_pairs", "expected"),
    [(EMBEDDING, False, [0.55858, 0.11465]), (CROSS_ENCODER, True, [-5.79028, -11.08792])],
)
def test_scores_equal_those_of_sentence_transformers(name, reads_pairs, expected):
    """The expected scores are from its version 6.3.0."""
    pytest.importorskip("torch")
    from samecase.providers.search.models import load

    short, long = (load(name, reads_pairs).score(QUERY, text) for text in (SHORT, LONG))
    assert [short.score, long.score] == pytest.approx(expected, abs=1e-4)
    assert short.share_unread == 0 and 0.3 < long.share_unread < 0.8
    with pytest.raises(InputError, match=r"cross_encoder/|embedding/"):
        load(name, not reads_pairs)


@pytest.mark.local
def test_retrieve_on_a_real_model_says_what_it_never_read(tmp_path):
    pytest.importorskip("torch")
    write_recipe("retrieve", tmp_path, Choices(f"embedding/{EMBEDDING}"))
    keys, _ = read_yaml(tmp_path / "study.yaml")
    for number in range(3):
        (tmp_path / f"c{number}.md").write_text(f"File {number}. {LONG}\nName: {{{{ name }}}}")
    keys["system"]["answer"]["score"]["top"] = 1
    keys |= {"cases": "c*.md", "edits": [{"names": {"per_case": 1}}]}
    result = samecase.run(keys, folder=tmp_path)
    assert result.decisions["score in top 1"].mean() == pytest.approx(1 / 3)
    (check,) = [check for check in result.checks if check.id == "whole_texts"]
    assert check.status == "fail" and '"names" lay beyond the cut' in check.detail
