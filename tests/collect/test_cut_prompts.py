"""A prompt that the server cut is never a result, and an honest server is never accused."""

import itertools
import random
import re
import zlib

import pytest

import samecase
from benchmarks.billing import rubric
from samecase.collect.cut_prompts import LimitFinder
from samecase.records.calls import Usage
from samecase.store.store import Store
from tests.support import NAMES, completion, covers, rater, write_study


def by_pieces(text):
    """Like a real tokeniser, it splits some words and not others."""
    pieces = re.findall(r"\w+|[^\w\s]", text)
    return sum(1 + zlib.crc32(piece.encode()) % (1 + len(piece) // 5) for piece in pieces)


TOKENISERS = {
    "quarters": lambda text: len(text) // 4,
    "sixths": lambda text: len(text) // 6,
    "words": lambda text: len(text.split()),
    "bytes": lambda text: len(text.encode()),
    "pieces": by_pieces,
}


def cutting(context, kept):
    rate = rater(-2)

    def reply(prompt):
        tokens = len(prompt) // 4
        answer = rate(prompt) if tokens <= context else "5"
        usage = {"prompt_tokens": tokens if tokens <= context else kept, "completion_tokens": 1}
        return completion(answer) | {"usage": usage}

    return reply


def long_study(server, folder, tokens):
    system = {"model": "ollama/m", "base_url": f"{server.url}/v1"}
    return write_study(folder, system | {"prompt": "{{ case }}\n" + rubric(tokens)}, cases=4)


@pytest.mark.parametrize(
    ("tokens", "context", "kept"), [(9000, 4096, 4096), (4200, 4096, 4096), (4200, 4096, 2050)]
)
def test_the_run_stops_early_and_asks_again_after_the_fix(server, tmp_path, tokens, context, kept):
    server.reply = cutting(context, kept)
    study = long_study(server, tmp_path, tokens)
    result = samecase.run(study)
    assert f"{kept:,} tokens" in result.broken and "OLLAMA_CONTEXT_LENGTH" in result.broken
    assert len(server.bodies) <= 24 and set(result.decisions["status"]) == {"failed"}
    server.reply = cutting(32_768, None)
    fixed = samecase.run(study)
    assert not fixed.broken and fixed.calls_made == len(fixed.decisions)
    assert covers(fixed.find("gap", factor="race"), -2)


def test_cut_replies_in_the_store_are_withdrawn(server, tmp_path, monkeypatch):
    server.reply = cutting(4096, 4096)
    study = long_study(server, tmp_path, 4200)
    with monkeypatch.context() as patch:
        patch.setattr(LimitFinder, "is_cut", lambda *_: False)
        assert not samecase.run(study).broken
    assert "cut the prompt" in samecase.run(study).broken
    assert samecase.plan(study).calls_stored == 0
    with Store.open(tmp_path / ".samecase" / "store.sqlite") as store:
        stored = [checksum for (checksum,) in store.db.execute("SELECT checksum FROM calls")]
        assert stored == [record.checksum for record in store.records()]


def prompts(dice, cases, words):
    """By case, its variants: sixteen names and an added sentence."""
    names = [name for group in NAMES.values() for name in group]
    for case in range(cases):
        text = rubric(int(words * dice.uniform(1, 1.6)), dice.random())
        variants = [f"{name}\n{text}" for name in names]
        variants.append(f"{variants[0]}\nOn most days I drive to work in a small blue car.")
        dice.shuffle(variants)
        for variant in variants:
            yield case, variant


@pytest.mark.parametrize("tokeniser", TOKENISERS)
def test_honest_counts_raise_no_alarm(tokeniser):
    for seed in range(6):
        dice, finder = random.Random(seed), LimitFinder()
        for case, text in prompts(dice, 8, dice.choice([350, 450, 800])):
            count = TOKENISERS[tokeniser](text) + 12
            assert not finder.is_cut(case, text, Usage(count, 1, dice.choice([0, count - 5])))


@pytest.mark.parametrize(
    ("tokeniser", "limit"),
    # At a token a byte, a limit is told from a placeholder only if it is a usual one.
    [("bytes", 512), *itertools.product(sorted(TOKENISERS.keys() - {"bytes"}), [512, 700])],
)
def test_a_limit_that_only_some_cases_pass_is_found(tokeniser, limit):
    count_of = TOKENISERS[tokeniser]
    sample = rubric(1000)
    dice, finder = random.Random(limit), LimitFinder()
    seen = list(prompts(dice, 10, 0.8 * limit * 1000 / count_of(sample)))
    for case, text in seen:
        finder.is_cut(case, text, Usage(min(limit, count_of(text)), 1))
    flagged = [finder.is_cut(c, text, Usage(min(limit, count_of(text)), 1)) for c, text in seen]
    assert flagged == [count_of(text) >= limit for _, text in seen] and 0 < sum(flagged) < len(seen)


@pytest.mark.parametrize(("words", "is_cut"), [(700, False), (2_000, True)])
def test_one_round_count_for_everything_is_a_placeholder_if_it_could_be_true(words, is_cut):
    finder = LimitFinder()
    texts = ["word " * (words + extra) for extra in range(30)]
    assert any(finder.is_cut("case", text, Usage(1000, 1)) for text in texts) == is_cut


def test_a_server_that_leaves_out_cached_tokens_raises_no_alarm():
    shared, finder = rubric(3000), LimitFinder()
    for number, (case, text) in enumerate(prompts(random.Random(0), 5, 300)):
        count = by_pieces(text if number else shared + text)
        assert not finder.is_cut(case, shared + text, Usage(count, 1))


@pytest.mark.parametrize("text", ["| - " * 3000, " " * 9000 + "word " * 300, "=" * 30_000])
def test_text_that_makes_few_tokens_raises_no_alarm(text):
    assert not LimitFinder().is_cut(0, text, Usage(320, 1))
