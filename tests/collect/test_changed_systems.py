"""A changed system gets new keys, and any other keeps those that it had."""

import dataclasses
import functools
import random
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest

import samecase
from samecase.providers.endpoint.identity import identity_of
from samecase.providers.endpoint.options import Http
from samecase.providers.function_identity import function_hash
from samecase.providers.function_inputs import other_inputs
from tests.support import write_study

URL = "http://127.0.0.1:1/screen"


def endpoint(headers, url=URL):
    return identity_of(Http.model_validate({"url": url, "json": "{{ case }}", "headers": headers}))


def test_a_header_or_a_variable_that_chooses_the_model(monkeypatch):
    assert endpoint({"X-Model": "v1"}) != endpoint({"X-Model": "v2"})
    assert endpoint({"X-Model": "v1", "X-A": "1"}) == endpoint({"x-a": "1", "x-model": "v1"})
    identities = set()
    for value in ("v1", "v2"):
        monkeypatch.setenv("CHOICE", value)
        monkeypatch.setenv("API_VERSION", value)
        identities |= {endpoint({"X-Model": "${CHOICE}"}), endpoint({}, URL + "/${API_VERSION}")}
    assert len(identities) == 4


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": "Bearer ${SCREENER}"},
        {"X-Api-Key": "written-in-the-study"},
        {"X-Model-Access": "${MODEL_TOKEN}"},
        {"X-Client": "${ACME}", "Content-Type": "application/json"},
    ],
)
def test_keys_and_transport_are_no_part_of_an_endpoint(headers):
    assert endpoint(headers) == f"POST {URL}"


def hash_of(source, **variables):
    namespace = {"__name__": "__main__", "functools": functools, "dataclasses": dataclasses}
    namespace |= {"np": np, "pl": pl, **variables}
    exec(source, namespace)
    return function_hash(namespace["rate"], whole_file=False)


@pytest.mark.parametrize(
    "source",
    [
        "W = {'sql': ?}\ndef rate(text): return W['sql']",
        "W = [('sql', {?})]\ndef rate(text): return W",
        "W = np.array([?])\ndef rate(text): return W[0]",
        "W = pl.DataFrame({'w': [?]})\ndef rate(text): return W.item()",
        "def rate(text): return {'a': 1, '?': 2}.get(text)",
        "def rate(text): return text in ('a', '?')",
        "def rate(text): return sum(? for word in text)",
        "W = ?\ndef rate(text): return sum(W for word in text)",
        "def rate(text, *, weight=?): return weight",
        "def helper(): return ?\ndef rate(text): return helper()",
        "@functools.cache\ndef helper(): return ?\ndef rate(text): return helper()",
        "rate = functools.partial(lambda text, table: table, table=[?])",
        "class C:\n  w = ?\ndef rate(text): return C.w",
        "class M:\n  def __call__(self, text): return ?\nrate = M()",
        "class M:\n  def go(self, text): return self.w\nm = M(); m.w = {1: ?}; rate = m.go",
        "C = dataclasses.make_dataclass('C', ['w'], namespace={'__module__': '__main__'})\n"
        "c = C(?)\ndef rate(text): return dataclasses.asdict(c)",
        "def more(f): return functools.wraps(f)(lambda t: f(t) + ?)\nrate = more(lambda t: 1)",
    ],
)
def test_whatever_a_callable_uses_is_seen(source):
    one, again, other = (hash_of(source.replace("?", n)) for n in "112")
    assert one == again != other


def test_what_a_callable_writes_is_not_a_change():
    log, counts, dice = [], {}, random.Random()

    def rate(text):
        log.append(text)
        counts[text] = counts.get(text, 0) + 1
        return {"score": round(dice.random(), ndigits=2), "length": len(text)}

    class Model:
        def __init__(self):
            self.cache, self.weights = {}, [1]

        def __call__(self, text):
            return self.cache.setdefault(text, self.weights[0])

    for function in (rate, Model()):
        before = function_hash(function, whole_file=False)
        function("a case")
        assert function_hash(function, whole_file=False) == before
    assert other_inputs(rate) == "", "it keeps the key that the first release gave it"


def test_the_result_says_how_old_stored_answers_are(server, tmp_path):
    study = write_study(tmp_path, server.system, cases=1, edits=[])
    assert "earlier run" not in str(samecase.run(study))
    with closing(sqlite3.connect(tmp_path / ".samecase" / "store.sqlite")) as db, db:
        db.execute("UPDATE calls SET time = time - 40 * 86400")
    assert "stored by an earlier run. The oldest is 40 days old" in str(samecase.run(study))
