"""What tokens cost, from a table that ships with a library. Nothing is fetched."""

from recuse.models.specs import Model


def price(model: Model, tokens_in: int, tokens_out: int, cached: int = 0, to_cache: int = 0) -> float | None:
    """The cost in dollars, or None if it is not known. `tokens_in` includes those read from and put in a cache."""
    if model.server is None:
        return None
    if model.server.price:
        return (tokens_in * model.server.price[0] + tokens_out * model.server.price[1]) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cache_read_tokens=cached,
        cache_write_tokens=to_cache,
    )
    try:
        return float(calc_price(usage, model.name.rpartition("/")[2], provider_id=model.vendor).total_price)
    except (LookupError, ValueError):
        return None
