"""JSON Schema from type hints, for functions that come with no schema."""

import collections.abc
import dataclasses
import datetime
import enum
import inspect
import types
import typing
from collections.abc import Callable
from typing import Any

_SIMPLE: dict[object, dict[str, Any]] = {
    Any: {},
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    types.NoneType: {"type": "null"},
    datetime.date: {"type": "string", "format": "date"},
    datetime.datetime: {"type": "string", "format": "date-time"},
}


def parameters_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the schema of a function's parameters, or say which of them has none."""
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise TypeError(f"{function.__name__}: a type hint cannot be read: {error}") from error
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        try:
            properties[name] = _schema(hints.get(name, Any), ())
        except TypeError as error:
            raise TypeError(
                f"{function.__name__}: parameter {name}: {error}; "
                "give a (schema, function) pair, or apply your framework's decorator"
            ) from error
        if parameter.default is parameter.empty:
            required.append(name)
    return {"type": "object", "properties": properties, "required": required}


def _schema(hint: Any, within: tuple[type, ...]) -> dict[str, Any]:
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        words = [note for note in args[1:] if isinstance(note, str)]
        return _schema(args[0], within) | ({"description": words[0]} if words else {})
    if origin in _SIMPLE:
        return dict(_SIMPLE[origin])
    if origin is typing.Literal:
        return {"enum": list(args)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema(arg, within) for arg in args]}
    if origin in (list, set, frozenset, collections.abc.Sequence):
        return {"type": "array", "items": _schema(args[0] if args else Any, within)}
    if origin in (dict, collections.abc.Mapping):
        return {"type": "object", "additionalProperties": _schema(args[1] if args else Any, within)}
    if isinstance(hint, enum.EnumType):
        return {"enum": [member.value for member in typing.cast(type[enum.Enum], hint)]}
    if hint in within or not (dataclasses.is_dataclass(hint) or typing.is_typeddict(hint)):
        raise TypeError(f"no schema is known for {getattr(hint, '__name__', hint)}")
    return _record(hint, within)


def _record(record: Any, within: tuple[type, ...]) -> dict[str, Any]:
    fields = typing.get_type_hints(record, include_extras=True)
    if typing.is_typeddict(record):
        required = [name for name in fields if name in record.__required_keys__]
    else:
        required = [name for name, p in inspect.signature(record).parameters.items() if p.default is p.empty]
    properties = {name: _schema(hint, (*within, record)) for name, hint in fields.items()}
    return {"type": "object", "properties": properties, "required": required}
