"""What a call costs: the provider's own figure, the study's price, or that of genai-prices."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from samecase.records.calls import Request, Usage
from samecase.records.provider_kinds import Price
from samecase.records.targets import Target

BYTES_A_TOKEN = 4
"""For estimates. English prose comes close to this in the common tokenisers."""

# A provider wraps a request in tokens of its own, such as its instructions for function calls.
_HIDDEN_TOKENS = {"text": 50, "json": 1000, "function": 1000}
# As multiples of the input's price, which OpenAI and Anthropic both document.
_CACHE_READ = 0.1
_CACHE_WRITE = 1.25
_LONG_CACHE_WRITE = 2.0
_LONG_LIFETIMES = ("1h", "12h")


class _Band(NamedTuple):
    """The price of all tokens of a call whose prompt has at least `start`."""

    start: int
    price: Price


class Tariff:
    """Prices the calls to one target. Without `price`, its model has to be in the list."""

    def __init__(self, target: Target, price: Price | None) -> None:
        self._target = target
        self._own_price = price
        self._limit = target.kind.output_limit(target)
        self._takes_breakpoints = target.kind.known_model(target).breakpoint is not None
        self._caches_for_long = _asks_for_long_lifetime(target.parameters)
        self._surcharge = 1.0
        """By how much calls have cost more than seemed possible."""
        base = self._bands(None)[0].price
        self.call = base.call
        """The fee for one call."""
        self.is_unbounded = bool(base.output) and self._limit.tokens is None
        self._is_free = not any(base.model_dump().values())

    def cost(self, usage: Usage, calls: int = 1) -> float:
        """In dollars, for that many calls of one size with this usage in all."""
        if usage.dollars is not None:
            return usage.dollars
        bands = self._bands(usage.tier)
        price = [band.price for band in bands if usage.input >= calls * band.start][-1]
        uncached = max(0, usage.input - usage.cache_reads - usage.cache_writes)
        millionths = (
            uncached * price.input
            + usage.cache_reads * self._read_rate(price)
            + usage.cache_writes * self._write_rate(price)
            + usage.output * price.output
        )
        return calls * price.call + millionths / 1e6

    def highest_cost(self, request: Request) -> float:
        """The most that a request could cost."""
        return self._surcharge * self._highest_as_priced(request)

    def charge(self, request: Request, usage: Usage) -> float:
        """The cost of a call that has ended. If that seemed impossible, later calls reserve more.

        A dearer tier or backend than the study named, or a server that ignores the token limit,
        then overspends only by the calls that were in flight.
        """
        cost, highest = self.cost(usage), self._highest_as_priced(request)
        if highest:
            self._surcharge = max(self._surcharge, cost / highest)
        return cost

    def _highest_as_priced(self, request: Request) -> float:
        if self._is_free:
            return 0.0
        # No token is shorter than a byte.
        tokens_in = len(request.body) + _HIDDEN_TOKENS[self._target.format]
        tokens_out = (self._limit.tokens or 0) * self._limit.replies
        writes = tokens_in if self._takes_breakpoints else 0
        return self.cost(Usage(tokens_in, tokens_out, cache_writes=writes))

    def _bands(self, served_tier: str | None) -> Sequence[_Band]:
        if self._own_price:
            return [_Band(0, self._own_price)]
        return _listed_bands(self._target, served_tier)

    def _read_rate(self, price: Price) -> float:
        if price.cache_read is not None:
            return price.cache_read
        # Other servers count cached tokens too, and need not take anything off for them.
        return price.input * (_CACHE_READ if self._takes_breakpoints else 1)

    def _write_rate(self, price: Price) -> float:
        is_own = self._own_price and price.cache_write is not None
        if self._caches_for_long and not is_own:
            return price.input * _LONG_CACHE_WRITE
        if price.cache_write is not None:
            return price.cache_write
        return price.input * _CACHE_WRITE


def tariff_of(target: Target) -> Tariff | None:
    """None where the price is not known."""
    if target.price:
        return Tariff(target, target.price)
    if target.kind.free:
        return Tariff(target, Price())
    if _listed_bands(target, None):
        return Tariff(target, None)
    return None


def _asks_for_long_lifetime(parameters: dict[str, Any]) -> bool:
    for key in ("cache_control", "prompt_cache_options"):
        options = parameters.get(key)
        if isinstance(options, dict) and options.get("ttl") in _LONG_LIFETIMES:
            return True
    return False


def _listed_bands(target: Target, served_tier: str | None) -> Sequence[_Band]:
    provider = target.kind.price_list_name(target)
    if provider is None:
        return ()
    parameters = target.parameters
    tier = served_tier or parameters.get("service_tier") or parameters.get("serviceTier")
    return _look_up(provider, target.model_name, str(tier).lower(), str(parameters.get("speed")))


@cache
def _look_up(provider: str, model: str, tier: str, speed: str) -> Sequence[_Band]:
    """From the shortest prompts to the longest. Empty if the model is not listed."""
    # The list ships inside the package. Nothing is fetched.
    import genai_prices

    try:
        listed = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1, output_tokens=1),
            model,
            provider_id=provider,
            price_context={"service_tier": tier, "speed": speed},
        ).model_price
    except LookupError:
        return ()
    rates = {
        "input": listed.input_mtok,
        "output": listed.output_mtok,
        "cache_read": listed.cache_read_mtok,
        "cache_write": listed.cache_write_mtok,
    }
    starts = {0}
    for rate in rates.values():
        starts.update(step.start for step in getattr(rate, "tiers", ()))
    fee = _rate_at(listed.requests_kcount or 0, 0) / 1000
    bands = []
    for start in sorted(starts):
        known = {name: _rate_at(rate, start) for name, rate in rates.items() if rate is not None}
        # A tier applies to prompts that are longer than its start.
        bands.append(_Band(start + 1 if start else 0, Price(call=fee, **known)))
    return bands


def _rate_at(rate: Any, start: int) -> float:
    """A listed rate is a number, or a base with tiers for long prompts."""
    value = getattr(rate, "base", rate)
    for step in getattr(rate, "tiers", ()):
        if step.start <= start:
            value = step.price
    return float(value)
