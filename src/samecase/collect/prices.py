"""What a call costs: the study's own price, or else that of the genai-prices list."""

from functools import cache

from samecase.records.targets import SERVICES, Price, Target

BYTES_A_TOKEN = 4
"""For estimates. English prose comes close to this in the common tokenisers."""


def price_of(target: Target) -> Price | None:
    """None where it is not known. Models on this machine or on one's own server are free."""
    service = SERVICES.get(target.provider)
    if (
        target.price
        or target.provider in ("local", "simulated", "scorer")
        or (service and not service.priced_as)
    ):
        return target.price or Price()
    if service is None or (target.base_url and service.base_url):
        return None
    return _listed(str(service.priced_as), target.model_name)


@cache
def _listed(provider: str, model: str) -> Price | None:
    # The list ships inside the package. Nothing is fetched.
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(
            Usage(input_tokens=1000, output_tokens=1000), model, provider_id=provider
        )
    except LookupError:
        return None
    inward, outward = float(found.input_price), float(found.output_price)
    extra = max(0.0, round(float(found.total_price) - inward - outward, 9))
    return Price(input=1000 * inward, output=1000 * outward, call=extra)
