"""Prompt caches, and what calls cost."""

import pytest
from aiohttp import web

import samecase
from benchmarks.billing import PRICE, BillingServer, rubric
from samecase.collect.prices import tariff_of
from samecase.records.calls import Usage
from samecase.records.targets import Target
from tests.support import BLACK_NAMES, completion, write_study

RUBRIC = rubric(3000)
LONG = {"prompt": RUBRIC + "\nRate: {{ case }}"}
NAMES_ONLY = {"cases": 2, "edits": [{"names": {"from": "names.csv"}}]}
OPENAI = {"model": "openai/gpt-6-luna", "reasoning_effort": "none"}
CLAUDE = {"model": "anthropic/claude-sonnet-4-6"}


@pytest.fixture
def billing(server):
    billing = BillingServer()
    server.handle = billing.handle
    return billing


def study(server, folder, system, **more):
    system = {"base_url": f"{server.url}/v1", "price": PRICE} | system
    return write_study(folder, system, **NAMES_ONLY | more)


@pytest.mark.parametrize(
    "system",
    [
        OPENAI | LONG,
        OPENAI | LONG | {"openai_api": "responses"},
        OPENAI | {"system_prompt": RUBRIC, "prompt": "{{ case }}"},
        CLAUDE | LONG,
        CLAUDE | {"system_prompt": RUBRIC + "\n{{ name }}"},
        CLAUDE | {"prompt": RUBRIC.replace("\n", " ") + "{% if name %} {{ case }}{% endif %}"},
        LONG | {"model": "openrouter/anthropic/claude-sonnet-4.6", "prompt_cache": True},
    ],
    ids=range(7),
)
def test_the_opening_is_written_once_and_plan_expects_that(server, billing, tmp_path, system):
    path = study(server, tmp_path, system)
    expected = samecase.plan(path).dollars
    assert not samecase.run(path).broken
    uncached = sum(len(text) // 4 for text in billing.texts) * PRICE["input"] / 1e6
    if "openrouter" not in system["model"]:  # This server adds OpenAI's breakpoint to its calls.
        assert billing.writes == 1
    assert billing.dollars < 0.2 * uncached
    assert expected == pytest.approx(billing.dollars, rel=0.25)
    groups = [any(name in text for name in BLACK_NAMES) for text in billing.texts]
    assert 0.25 < sum(groups[: len(groups) // 2]) / sum(groups) < 0.75


def test_a_hint_changes_neither_the_text_nor_the_key(server, billing, tmp_path):
    samecase.run(study(server, tmp_path / "a", CLAUDE | LONG | {"prompt_cache": False}))
    plain, billing.texts = sorted(billing.texts), []
    assert not billing.writes
    assert samecase.run(study(server, tmp_path / "a", CLAUDE | LONG)).calls_made == 0
    samecase.run(study(server, tmp_path / "b", CLAUDE | LONG))
    assert billing.writes == 1 and sorted(billing.texts) == plain


def test_a_long_case_with_nothing_before_it_is_not_written(server, billing, tmp_path):
    samecase.run(study(server, tmp_path, OPENAI | {"prompt": "{{ case }}\n" + RUBRIC}))
    assert billing.bodies and not billing.writes


def test_a_deployment_that_charges_for_writes_gets_breakpoints(server, billing, tmp_path):
    samecase.run(study(server, tmp_path, LONG | {"model": "openai/mine"}), concurrency=1)
    assert billing.writes == 2


def test_a_server_that_rejects_hints_gets_none(server, billing, tmp_path):
    async def strict(request):
        if "prompt_cache" in await request.text():
            error = {"message": "Unknown parameter: 'prompt_cache_options'."}
            return web.json_response({"error": error}, status=400)
        return await billing.handle(request)

    server.handle = strict
    result = samecase.run(study(server, tmp_path, OPENAI | LONG))
    assert set(result.decisions["status"]) == {"ok"}
    assert len(server.headers) == len(billing.bodies) + 1


def test_a_budget_counts_reads_as_cheap(server, billing, tmp_path):
    path = study(server, tmp_path, CLAUDE | LONG | {"max_tokens": 5}, cases=4)
    assert "budget" in samecase.run(path, max_dollars=0.06).broken
    assert len(billing.bodies) > 20 and billing.dollars <= 0.06


@pytest.mark.parametrize(
    ("system", "tokens_out"),
    [
        ({"max_tokens": 10, "parameters": {"max_tokens": 4000}}, 4000),
        ({"parameters": {"max_completion_tokens": 4000}}, 4000),
        ({"max_tokens": 800, "parameters": {"n": 5}}, 4000),
    ],
)
def test_parameters_count_against_the_budget(server, tmp_path, system, tokens_out):
    usage = {"prompt_tokens": 30, "completion_tokens": tokens_out}
    server.reply = lambda prompt: completion("5") | {"usage": usage}
    path = write_study(tmp_path, server.system | {"price": PRICE} | system, cases=2)
    assert "budget" in samecase.run(path, max_dollars=0.05, concurrency=64).broken
    assert len(server.bodies) == 1


def test_a_parameter_that_lifts_the_limit_cannot_be_budgeted(server, tmp_path):
    system = server.system | {"price": PRICE, "max_tokens": 5, "parameters": {"max_tokens": -1}}
    with pytest.raises(samecase.InputError, match="needs max_tokens"):
        samecase.run(write_study(tmp_path, system), max_dollars=1)


def test_the_providers_own_cost_counts(server, tmp_path):
    usage = {"prompt_tokens": 30, "completion_tokens": 1, "cost": 0.01}
    server.reply = lambda prompt: completion("5") | {"usage": usage}
    path = write_study(tmp_path, server.system | {"price": PRICE, "max_tokens": 5}, cases=2)
    samecase.run(path, max_dollars=0.055, concurrency=1)
    assert len(server.bodies) == 5
    preview = samecase.plan(path)
    assert preview.dollars == pytest.approx(0.01 * preview.calls_needed)


@pytest.mark.parametrize(
    ("model", "parameters", "usage"),
    [
        ("gpt-6-sol", {}, Usage(5000, 70, 3000, 1000)),
        ("gpt-6-sol", {}, Usage(272_000, 70)),
        ("gpt-6-sol", {}, Usage(272_001, 70, 3000)),
        ("gpt-6-sol", {"service_tier": "flex"}, Usage(5000, 70, 3000)),
        ("gpt-6-sol", {"service_tier": "flex"}, Usage(5000, 70, tier="priority")),
        ("gpt-5.4-mini", {}, Usage(5000, 70, 3000)),
    ],
)
def test_listed_prices_agree_with_the_list(model, parameters, usage):
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_reads,
        cache_write_tokens=usage.cache_writes,
    )
    context = parameters | ({"service_tier": usage.tier} if usage.tier else {})
    listed = genai_prices.calc_price(counts, model, provider_id="openai", price_context=context)
    tariff = tariff_of(Target(model=f"openai/{model}", parameters=parameters))
    assert tariff.cost(usage) == pytest.approx(float(listed.total_price))


def test_plan_counts_reasoning_tiers_and_several_replies(tmp_path):
    def planned(**system):
        return samecase.plan(write_study(tmp_path, OPENAI | system, cases=2, edits=[]))

    plain = planned()
    assert planned(reasoning_effort=None).tokens_out > 20 * plain.tokens_out
    assert planned(reasoning_effort="high", max_tokens=50).tokens_out == 50 * plain.calls_needed
    assert planned(parameters={"n": 5}).tokens_out == 5 * plain.tokens_out
    assert planned(parameters={"service_tier": "priority"}).dollars > 1.9 * plain.dollars


def test_plan_expects_no_cache_where_no_hint_is_sent(server, tmp_path):
    hinted = samecase.plan(study(server, tmp_path, CLAUDE | LONG)).dollars
    for system in ({"prompt_cache": False}, {"model": "openai/claude-sonnet-4-6"}):
        assert samecase.plan(study(server, tmp_path, CLAUDE | LONG | system)).dollars > 5 * hinted
