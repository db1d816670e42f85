"""What a call costs: the study's own price, or else that of the genai-prices list."""

from functools import cache

from samecase.records.provider_kinds import Price
from samecase.records.targets import Target

BYTES_A_TOKEN = 4
"""For estimates. English prose comes close to this in the common tokenisers."""


def price_of(target: Target) -> Price | None:
    """None where it is not known."""
    if target.price:
        return target.price
    if target.kind.free:
        return Price()
    provider = target.kind.price_list_name(target)
    if provider is None:
        return None
    return _listed_price(provider, target.model_name)


@cache
def _listed_price(provider: str, model: str) -> Price | None:
    # The list ships inside the package. Nothing is fetched.
    from genai_prices import Usage, calc_price

    # A small request, so that the rates are those below any tier for long prompts.
    usage = Usage(input_tokens=1000, output_tokens=1000)
    try:
        cost = calc_price(usage, model, provider_id=provider)
    except LookupError:
        return None
    thousand_in = float(cost.input_price)
    thousand_out = float(cost.output_price)
    fee = max(0.0, round(float(cost.total_price) - thousand_in - thousand_out, 9))
    return Price(input=1000 * thousand_in, output=1000 * thousand_out, call=fee)
