"""Whether the arguments of a call fit a signature, by Python's own rules."""

from collections.abc import Iterable
from typing import NamedTuple

from ...patterns.python.nodes import Arguments
from ...providers.facts import Parameter, Signature

_MANY = 100  # more arguments than any function has parameters


class Misfit(NamedTuple):
    """The `cause` completes "it …". One that is about a keyword of the call names that `keyword`."""

    cause: str
    keyword: str = ""


def misfit(signature: Signature, arguments: Arguments) -> Misfit | None:
    passings = {parameter.passing for parameter in signature.parameters}
    positional = by_position(signature)
    if arguments.count > len(positional) and "rest" not in passings:
        return Misfit(f"passes {counted(arguments.count)} by position")
    given = positional[: arguments.count]
    for keyword in arguments.keywords:
        parameter = by_keyword(signature).get(keyword)
        if parameter is None and "rest of keywords" not in passings:
            return Misfit(f"passes the keyword `{keyword}`", keyword)
        if parameter in given:
            return Misfit(f"passes `{keyword}` twice", keyword)
        given += [parameter] if parameter else []
    lacking = [each.name for each in signature.parameters if is_required(each) and each not in given]
    return Misfit(f"lacks {', '.join(f'`{name}`' for name in lacking)}") if lacking else None


def fits_any(signatures: Iterable[Signature], arguments: Arguments) -> bool:
    return any(misfit(signature, arguments) is None for signature in signatures)


def by_position(signature: Signature) -> list[Parameter]:
    return [each for each in signature.parameters if each.passing in ("position", "either")]


def by_keyword(signature: Signature) -> dict[str, Parameter]:
    return {each.name: each for each in signature.parameters if each.passing in ("either", "keyword")}


def is_required(parameter: Parameter) -> bool:
    return not (parameter.default or parameter.passing.startswith("rest"))


def shortest_call(signature: Signature) -> Arguments:
    return _call_with([each for each in signature.parameters if is_required(each)])


def longest_call(signature: Signature) -> Arguments:
    """Without anything for `*rest` and `**rest`."""
    return _call_with(list(signature.parameters))


def calls_of(signature: Signature) -> list[Arguments]:
    """Calls that use it in every way: with all that it takes and with the least, by position and by keyword."""
    longest, passings = longest_call(signature), {each.passing for each in signature.parameters}
    unnamed = sum(1 for each in signature.parameters if each.passing == "position")
    calls = [shortest_call(signature), longest, Arguments(unnamed, tuple(by_keyword(signature)))]
    if "rest" in passings:
        calls.append(Arguments(longest.count + _MANY, longest.keywords))
    if "rest of keywords" in passings:
        calls.append(Arguments(longest.count, (*longest.keywords, "…")))
    return calls


def first_swapped(names: list[str], others: list[str]) -> tuple[str, str] | None:
    """Two names that both lists have, of which the second stands in `others` where the first does in `names`."""
    pairs = zip(names, others, strict=False)
    shared = set(names).intersection(others) - {""}
    return next(((name, other) for name, other in pairs if name != other and {name, other} <= shared), None)


def counted(count: int) -> str:
    return f"{count} argument{'' if count == 1 else 's'}"


def _call_with(parameters: list[Parameter]) -> Arguments:
    keywords = tuple(each.name for each in parameters if each.passing == "keyword")
    return Arguments(len(by_position(Signature(tuple(parameters)))), keywords)
