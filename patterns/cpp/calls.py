"""The calls in the body of each function, macro and table, and the functions that they pass on by address."""

from collections.abc import Callable, Collection, Iterator

from ..expression import Match, pattern
from ..limits import UnusableFile
from ..outline import LAMBDA, OWN_CLASS, UNKNOWN_ARITY, CallSite, Function
from ..text import Span
from .brackets import Brackets
from .mask import mask
from .names import tidy
from .source import NativeSource

_TEMPLATE = r"""(?(DEFINE)
    (?P<template> < (?! [<=] ) (?: [^<>;{}()]++ | (?&template) | (?&group) )*+ > )  # <float, Tile<4>, (N > 2)>
    (?P<group> \( (?: [^();{}]++ | (?&group) )*+ \) ) )
"""
_MENTION = pattern(rf"""{_TEMPLATE}
    \b (?P<name> [^\W\d]\w*+ (?: (?&template)?+ :: (?: template \s++ )? [^\W\d]\w*+ )*+ ) (*SKIP)  # Kiln<int>::fire
    (?= \s*+ (?: (?&template) \s*+ )?
        (?: (?P<opening> \( )                            # fire(
          | (?P<unlisted> <<< | \{{ \s*+ \}} )           # fire<<<   Fire{{}}
          | [,);:?\[.}}>] ) )                            # &fire,   table[
""")
# `const Shelf<int>& shelf =`, or `Shelf shelf(3)`; but not `heat * scale(x)`
_DECLARATION = pattern(rf"""{_TEMPLATE}
    \b (?P<type> [^\W\d]\w*+ (?: :: \w++ )*+ (?&template)?+ ) (*SKIP)
    (?: [\s&*]++ (?: (?: const | __restrict_*+ ) \b [\s&*]*+ )?+
        (?P<name> [^\W\d]\w*+ ) (?= \s*+ (?: [=;,)\[{{] | :(?!:) ) )
      | [ ]++ (?P<name> [^\W\d]\w*+ ) (?= \( ) )
""")
_IN_TEMPLATE = pattern(rf"{_TEMPLATE} (?&template) | template \s++")
# Backwards from `add` in `shelf.add`, `this->shelf->add` or `top().add`
_RECEIVER = pattern(r"""(?r)
    (?: (?: this -> | (?<! [\w.>] ) ) (?P<variable> \w++ ) \s*+ )? (?: \. | -> ) \s*+ (?: template \s++ )?
""")
_NAMESPACE_ALIAS = pattern(r"namespace [ ]++ (\w++) [ ]*+ = [ ]*+ (?: :: )? ([\w:]++) ;")  # namespace kn = kiln::nets;
_LAMBDA = pattern(r"\[ [^\[\]]*+ \] \s*+ (?P<parameters> \( )?")
_UP_TO_BODY = pattern(r"[^{};]{0,300}+ \{")  # mutable -> int {
_NO_TYPES = frozenset("return else case new delete throw goto do co_return co_await template using not and or".split())
_NO_FUNCTIONS = frozenset(
    """if for while switch return sizeof catch decltype alignof static_cast const_cast dynamic_cast reinterpret_cast
    true false nullptr NULL this void int float double bool char long unsigned constexpr break continue default else
    int64_t size_t int32_t uint8_t defined""".split()
)
_MOST_ALIKE = 4  # calls of one name in a body whose arguments are counted; more seldom have another number of them


def of_functions(source: NativeSource, functions: list[Function], lambdas: list[Function]) -> dict[int, list[CallSite]]:
    """By each one's `opening`. What one of the `lambdas` calls is not called by the function around it."""
    aliases = _namespace_aliases(source)

    def calls(function: Function, holes: list[Span]) -> list[CallSite]:
        reader = _Reader(source.brackets, aliases, lambda at: source.span(at, at + 1)[0])
        return reader.calls(function.opening, function.body, holes)

    def holes_in(function: Function) -> list[Span]:
        return [each.body for each in lambdas if function.body[0] < each.opening < function.body[1]]

    return {each.opening: calls(each, holes_in(each)) for each in (*functions, *lambdas)}


def of_macros(source: NativeSource) -> Iterator[tuple[Function, list[CallSite]]]:
    """Those that call something. All their calls stand at their names, and their `opening` is a negative number."""
    aliases = _namespace_aliases(source)
    for number, (macro, span) in enumerate(source.macros(), 1):
        if "(" not in macro.body:
            continue
        try:
            brackets = Brackets(mask(f" {macro.body};").code)
        except UnusableFile:
            continue
        sites = _Reader(brackets, aliases, lambda _, at=span[0]: at).calls(0, (0, len(brackets.code)), [])
        if own := [site for site in sites if site.name not in (macro.name, *(macro.parameters or ()))]:
            yield Function(macro.name, span, -number, (0, 0), "", "...", private=True, is_relay=True), own


def lambdas_at(source: NativeSource, spans: Collection[Span]) -> Iterator[Function]:
    for found in _LAMBDA.finditer(source.code) if spans else ():
        if (span := source.span(found.start(), found.start() + 1)) in spans:
            closing = source.brackets.closing
            after = closing[found.end() - 1] + 1 if found["parameters"] else found.end()
            if head := _UP_TO_BODY.match(source.code, after):
                body = head.end() - 1, min(closing[head.end() - 1], len(source.code) - 1)
                extent = span[0], source.span(body[1], body[1] + 1)[1]
                parameters = tidy(source.code[found.end() : after - 1])
                yield Function(LAMBDA, span, found.start(), body, "", parameters, private=True, extent=extent)


def _namespace_aliases(source: NativeSource) -> dict[str, str]:
    return dict(_NAMESPACE_ALIAS.findall(source.code))


class _Reader:
    """`in_file` takes an offset in the code to the file."""

    def __init__(self, brackets: Brackets, aliases: dict[str, str], in_file: Callable[[int], int]) -> None:
        self._aliases = aliases
        self._brackets, self._code, self._in_file = brackets, brackets.code, in_file
        self._variables: dict[str, str] = {}  # with their types

    def calls(self, opening: int, body: Span, holes: list[Span]) -> list[CallSite]:
        """Each once. The function's own variables are no functions, though one may be an object that is called."""
        for found in _DECLARATION.finditer(self._code, opening, body[1]):
            if found["type"] not in _NO_TYPES:
                self._variables.setdefault(found["name"], found["type"])
        sites: dict[tuple[str, str, int, str, str], CallSite] = {}
        counts: dict[str, int] = {}
        edges = [body[0], *(edge for hole in holes for edge in hole), body[1] + 1]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            for found in _MENTION.finditer(self._code, start, end):
                name = found["name"]
                if name in _NO_FUNCTIONS or (not found["opening"] and name in self._variables):
                    continue
                counts[name] = counts.get(name, 0) + 1
                if counts[name] <= _MOST_ALIKE and (site := self._site(found)):
                    sites.setdefault((site.name, site.form, site.arity, site.receiver, site.field), site)
        return list(sites.values())

    def _site(self, found: Match) -> CallSite | None:
        name, start = found["name"], found.start("name")
        name = _IN_TEMPLATE.sub("", name) if "<" in name else name
        first, colons, rest = name.partition("::")
        name = f"{self._aliases[first]}::{rest}" if colons and first in self._aliases else name
        is_member = self._code.endswith((".", "->", "template "), 0, start)
        access = _RECEIVER.match(self._code, 0, start) if is_member else None
        if not found["opening"]:
            form = "function" if found["unlisted"] else "value"
            return None if access else CallSite(name, self._in_file(start), form)
        at, arity = self._in_file(start), self._arity(found.start("opening"))
        if access:
            variable = access["variable"] or ""
            type_ = OWN_CLASS if variable == "this" else self._variables.get(variable)
            return CallSite(name, at, "method", arity, _stated(type_), variable if type_ is None else "")
        if name not in self._variables:
            return CallSite(name, at, "function", arity)
        type_ = _stated(self._variables[name])
        is_declared_here = self._code.endswith(self._variables[name], 0, self._brackets.trim(start))
        return CallSite("operator()", at, "method", arity, type_) if type_ and not is_declared_here else None

    def _arity(self, opening: int) -> int:
        closing = self._brackets.closing[opening]
        is_spread = self._code.find("...", opening, closing) >= 0 or self._code.find("__VA_", opening, closing) >= 0
        return UNKNOWN_ARITY if is_spread else len(self._brackets.arguments(opening))


def _stated(type_: str | None) -> str:
    return "" if type_ in (None, "auto") else tidy(type_ or "")
