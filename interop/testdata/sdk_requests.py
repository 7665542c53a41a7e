"""Holds requests against the SDKs' own parameter types: sdk_requests.py <REQUESTS.json

It prints a list with each request's fault, or "". The types are walked here, as
pydantic checks an Iterable only when it is read, and so settles a union too early.
"""

import collections.abc
import functools
import json
import sys
import types
import typing

import typing_extensions as te
from anthropic._types import SequenceNotStr as AnthropicSequence
from anthropic.types import message_create_params
from anthropic.types.beta import message_create_params as beta_create_params
from openai._types import SequenceNotStr as OpenAISequence
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params

PARAMS = {
    "/v1/chat/completions": completion_create_params.CompletionCreateParamsStreaming,
    "/v1/responses": response_create_params.ResponseCreateParams,
    "/v1/messages": message_create_params.MessageCreateParamsStreaming,
}
LISTS = (list, collections.abc.Iterable, collections.abc.Sequence, OpenAISequence, AnthropicSequence)
SCALARS = {str: (str,), int: (int,), float: (int, float), bool: (bool,), type(None): (type(None),)}


@functools.cache
def fields(kind):
    return te.get_type_hints(kind, include_extras=True)


def is_required(kind, key):
    hint = fields(kind)[key]
    while te.get_origin(hint) is te.Annotated:
        hint = te.get_args(hint)[0]
    return te.get_origin(hint) is te.Required or key in kind.__required_keys__ and te.get_origin(hint) is not te.NotRequired


def faults(value, kind, path, beyond):
    """Yields (path, what is wrong). A key in beyond may be unknown to the SDK."""
    origin, args = te.get_origin(kind), te.get_args(kind)
    if kind in (object, typing.Any):
        return
    if isinstance(kind, te.TypeAliasType):
        yield from faults(value, kind.__value__, path, beyond)
    elif origin in (te.Required, te.NotRequired, te.Annotated):
        yield from faults(value, args[0], path, beyond)
    elif origin in (typing.Union, types.UnionType):
        tried = [list(faults(value, member, path, beyond)) for member in args]
        yield from min(tried, key=distance)
    elif origin in (typing.Literal, te.Literal):
        if not any(type(value) is type(allowed) and value == allowed for allowed in args):
            yield path, f"{value!r} is not one of {args}"
    elif origin in LISTS and isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, args[0], (*path, index), beyond)
    elif origin in (dict, collections.abc.Mapping) and isinstance(value, dict):
        for key, item in value.items():
            yield from faults(item, args[1], (*path, key), beyond)
    elif te.is_typeddict(kind) and isinstance(value, dict):
        yield from field_faults(value, kind, path, beyond)
    elif type(value) not in SCALARS.get(kind, ()):
        yield path, f"{value!r:.60} is not {kind}"


def field_faults(value, kind, path, beyond):
    for key in fields(kind):
        if key not in value and is_required(kind, key):
            yield (*path, key), "missing"
    extra = getattr(kind, "__extra_items__", te.NoExtraItems)
    for key, item in value.items():
        if key in fields(kind):
            yield from faults(item, fields(kind)[key], (*path, key), beyond)
        elif extra is not te.NoExtraItems:
            yield from faults(item, extra, (*path, key), beyond)
        elif key not in beyond:
            yield (*path, key), "unknown key"


def distance(found):
    """Orders a union's members: one that fits, and then the one that was most likely meant."""
    if not found:
        return (0,)
    depth = min(len(path) for path, _ in found)
    mistagged = any(len(path) == depth and path[-1] in ("type", "role") for path, _ in found)
    return 1, -depth, mistagged, len(found)


def check(request):
    kind = beta_create_params.MessageCreateParamsStreaming if request["beta"] else PARAMS[request["path"]]
    found = faults(request["body"], kind, (), request["beyond"] or ())
    return "; ".join(".".join(map(str, path)) + ": " + what for path, what in found)


json.dump([check(request) for request in json.load(sys.stdin)], sys.stdout)
