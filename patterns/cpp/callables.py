"""Which function an expression such as `static_cast<int (Shelf::*)()>(&Shelf::size)` stands for."""

import msgspec

from ..expression import pattern, skip
from ..names import last_part
from ..text import Span
from .names import LeadingName, name_after, tidy
from .source import NativeSource
from .words import WordLists, Words

_PREFIX = pattern(r"[\s&*+]*+")  # the `&` of `&fire`, the `+` of `+[] {}`
# In `adapted<&kiln::fire>`. The `&Shelf::size` of a getter may as well be a field.
_ADDRESS_OF_FUNCTION = pattern(r"& \s*+ (?: [a-z_]\w*+ :: )*+ \w++ (?! :: )")
_NO_FUNCTION = frozenset(("NULL", "nullptr", "true", "false"))
_UP_TO_LAMBDA_BODY = pattern(r"[^{};]{0,300}+ \{")  # mutable -> int {
_MOST_WRAPPERS = 8  # casts and calls around one function; the corpora have up to 2


class Wrappers(WordLists, frozen=True):
    """A library's calls that wrap a function. Any other call is taken to wrap the first function that it is given."""

    take_function_last: Words = Words()  # wrap(option, &fire)
    pick_overload: Words = Words()  # pick<int, bool>(&fire)
    keep_parameters: Words = Words()  # what they give is called just as the function is, like a cast's result


class Callee(msgspec.Struct, frozen=True, gc=False):
    """A `symbol`, with the `parameters` that a cast picks an overload by; or a lambda at `start`, with its `body`.

    One that `is_adapted` stands in a call that may give a function with other parameters.
    """

    symbol: str
    start: int
    parameters: str | None = None
    body: Span | None = None
    template: str = ""
    is_adapted: bool = False


def callee(source: NativeSource, part: Span, wrappers: Wrappers) -> Callee | None:
    return _unwrap(source, part, wrappers, None, 0)


def _unwrap(source: NativeSource, part: Span, wrappers: Wrappers, parameters: str | None, depth: int) -> Callee | None:
    """`parameters` are those that a cast further out asks for."""
    start, end = part
    start = skip(_PREFIX, source.code, start, end)
    if start >= end or depth > _MOST_WRAPPERS:
        return None
    if source.code[start] == "[":
        return _lambda(source, start, end)
    if source.code[start] == "(":
        closing = source.brackets.closing[start]
        inside, rest = (start + 1, closing), (closing + 1, end)
        if closing + 1 >= end:
            return _unwrap(source, inside, wrappers, parameters, depth + 1)
        return _unwrap(source, rest, wrappers, _cast_parameters(source[inside]), depth + 1)
    name = name_after(source.brackets, start, end)
    if name is None or name.text in _NO_FUNCTION:
        return None
    if name.after >= end and name.template and _ADDRESS_OF_FUNCTION.match(source.code, *name.template):
        given = _unwrap(source, source.brackets.expression(*name.template), wrappers, None, depth + 1)
        return given and msgspec.structs.replace(given, is_adapted=True)
    if name.after >= end:
        return _symbol(source, name, start, parameters)
    if name.template and last_part(name.text) in wrappers.pick_overload:
        parameters = tidy(source[name.template])
    elif name.template and name.text.endswith("_cast"):
        parameters = _cast_parameters(source[name.template])
    is_cast = "cast" in name.text.lower() or last_part(name.text) in wrappers.keep_parameters
    for candidate in _wrapped(source, name, wrappers):
        if found := _unwrap(source, candidate, wrappers, parameters, depth + 1):
            return found if is_cast else msgspec.structs.replace(found, is_adapted=True)
    return None


def _lambda(source: NativeSource, start: int, end: int) -> Callee | None:
    closing = source.brackets.closing
    at, parameters = source.brackets.skip_space(closing[start] + 1), ""
    if source.code.startswith("(", at):
        at, parameters = closing[at] + 1, tidy(source.code[at + 1 : closing[at]])
    head = _UP_TO_LAMBDA_BODY.match(source.code, min(at, end), end)
    if head is None:
        return None
    brace = head.end() - 1
    return Callee("", start, parameters, (brace, closing[brace]))


def _symbol(source: NativeSource, name: LeadingName, start: int, parameters: str | None) -> Callee:
    """After `using Self = Shelf<int>`, the symbol of `Self::size` is `Shelf::size`."""
    scope, _, member = name.text.rpartition("::")
    if scope:
        scope = source.type_at(scope, start).partition("<")[0].removeprefix("typename ")
    symbol = source.unaliased(f"{scope}::{member}") if scope else name.text
    return Callee(symbol, start, parameters, None, tidy(source[name.template]) if name.template else "")


def _wrapped(source: NativeSource, wrapper: LeadingName, wrappers: Wrappers) -> list[Span]:
    """Where the function may be in `wrap(&fire, option)` or `wrap<&fire>()`, the likeliest place first."""
    if source.code[wrapper.after] not in "({":
        return []
    if arguments := source.arguments(wrapper.after):
        return arguments[::-1] if last_part(wrapper.text) in wrappers.take_function_last else arguments
    return [wrapper.template] if wrapper.template and source[wrapper.template].startswith("&") else []


def _cast_parameters(cast: str) -> str | None:
    """`int, bool` from `void (Shelf::*)(int, bool) const`."""
    _, pointer, rest = tidy(cast).partition("*)(")
    return rest.rpartition(")")[0] if pointer else None
