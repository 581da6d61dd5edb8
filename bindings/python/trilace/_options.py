"""Turns keywords into the text that the library's table of options takes."""

import operator
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from . import _arguments as check
from . import _native
from ._native import Option, OptionType

Arguments = list[tuple[str, bytes]]

HELP = {name: text for name, text, _ in _native.verbs()}
OPTIONS = {name: options + _native.common_options() for name, _, options in _native.verbs()}


def _text_of(option: Option, value: Any) -> bytes:
    if isinstance(value, str) or option.type == OptionType.path:
        return os.fsencode(value)
    match option.type:
        case OptionType.flag | OptionType.boolean:
            return b"yes" if value else b"no"
        case OptionType.integer | OptionType.size | OptionType.id:
            return b"%d" % operator.index(value)
        case OptionType.number:
            return b"%r" % float(value)
        case OptionType.numbers:
            return b",".join(b"%r" % float(number) for number in value)
    raise TypeError(f"{option.name} must be a string, not {type(value).__name__}")


def _values_of(verb: str, option: Option, value: Any) -> Iterable[Any]:
    if value is None:
        return ["none"] if (verb, option.name) == ("strip", "cache") else []
    if option.type == OptionType.size and value == 0:
        return []
    if not option.repeats or isinstance(value, str | bytes | os.PathLike):
        return [value]
    if option.type == OptionType.numbers:
        rows = check.numbers(option.name, value)
        return rows.reshape(-1, rows.shape[-1]) if rows.size else []
    return check.one_or_many(value) if option.type == OptionType.id else list(value)


def arguments_of(
    verb: str, keywords: Mapping[str, Any], only: Collection[str] | None = None
) -> Arguments:
    """What is left out, or `None`, gets the library's default."""
    options = {o.name: o for o in OPTIONS[verb] if only is None or o.name in only}
    if unknown := keywords.keys() - options.keys():
        raise TypeError(f"{verb} got an unexpected keyword argument {min(unknown)!r}")
    return [
        (name, _text_of(options[name], item))
        for name, value in keywords.items()
        for item in _values_of(verb, options[name], value)
    ]
