"""Prints the installed genai-prices as JSON, for the generator in this folder."""

import json
import sys
from decimal import Decimal
from importlib.metadata import distribution

from genai_prices.data import providers
from genai_prices.types import ConditionalPrice


def plain(value):
    if isinstance(value, Decimal):
        return {"base": float(value)}
    if hasattr(value, "tiers"):
        return {"base": float(value.base), "tiers": [{"start": tier.start, "price": float(tier.price)} for tier in value.tiers]}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return {key: field for key, field in vars(value).items() if field is not None and not key.startswith("_")}


def model(info):
    prices = info.prices if isinstance(info.prices, list) else [ConditionalPrice(prices=info.prices)]
    return {"id": info.id, "match": info.match, "context_window": info.context_window, "deprecated": info.deprecated, "prices": prices}


package = distribution("genai-prices")
models = {provider.id: [model(info) for info in provider.models] for provider in providers}
json.dump({"version": package.version, "licence": package.read_text("licenses/LICENSE"), "models": models}, sys.stdout, default=plain)
