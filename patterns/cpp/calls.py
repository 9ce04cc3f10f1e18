"""The calls in the body of each function, macro and table, and the functions that they pass on by address."""

from collections import Counter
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
_MADE = pattern(
    rf"{_TEMPLATE} \s*+ = \s*+ (?P<type> (?: \w++ :: )*+ [A-Z][a-z]\w*+ (?&template)?+ ) [({{] [^;.]*+ ;"
)  # = Shelf(3);
_IN_TEMPLATE = pattern(rf"{_TEMPLATE} (?&template) | template \s++")
# Backwards from `add` in `shelf.add`, `this->shelf->add` or `top().add`
_RECEIVER = pattern(r"""(?r)
    (?: (?: this -> | (?<! [\w.>] ) ) (?P<variable> \w++ ) \s*+ )? (?: \. | -> ) \s*+ (?: template \s++ )?
""")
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

    def calls(function: Function, holes: list[Span]) -> list[CallSite]:
        reader = _Reader(source.brackets, source.unaliased, lambda at: source.span(at, at + 1)[0])
        return reader.calls(function.opening, function.body, holes)

    def holes_in(function: Function) -> list[Span]:
        return [each.body for each in lambdas if function.body[0] < each.opening < function.body[1]]

    return {each.opening: calls(each, holes_in(each)) for each in (*functions, *lambdas)}


def of_macros(source: NativeSource) -> Iterator[tuple[Function, list[CallSite]]]:
    """Those that call something. All their calls stand at their names, and their `opening` is a negative number."""
    for number, (macro, span) in enumerate(source.macros(), 1):
        if "(" not in macro.body:
            continue
        try:
            brackets = Brackets(mask(f" {macro.body};").code)
        except UnusableFile:
            continue
        sites = _Reader(brackets, source.unaliased, lambda _, at=span[0]: at).calls(0, (0, len(brackets.code)), [])
        if own := [site for site in sites if site.name not in (macro.name, *(macro.parameters or ()))]:
            yield Function(macro.name, span, -number, (0, 0), "", "...", private=True, is_forwarder=True), own


def lambdas_at(source: NativeSource, spans: Collection[Span]) -> Iterator[Function]:
    if not spans:
        return
    for found in _LAMBDA.finditer(source.code):
        if (span := source.span(found.start(), found.start() + 1)) in spans:
            closing = source.brackets.closing
            after = closing[found.end() - 1] + 1 if found["parameters"] else found.end()
            if head := _UP_TO_BODY.match(source.code, after):
                body = head.end() - 1, min(closing[head.end() - 1], len(source.code) - 1)
                extent = span[0], source.span(body[1], body[1] + 1)[1]
                parameters = tidy(source.code[found.end() : after - 1])
                yield Function(LAMBDA, span, found.start(), body, "", parameters, private=True, extent=extent)


class _Reader:
    """`in_file` takes an offset in the code to the file."""

    def __init__(self, brackets: Brackets, unaliased: Callable[[str], str], in_file: Callable[[int], int]) -> None:
        self._unaliased = unaliased
        self._brackets, self._code, self._in_file = brackets, brackets.code, in_file
        self._variables: dict[str, list[tuple[int, str]]] = {}  # where each is declared, and as what

    def calls(self, opening: int, body: Span, holes: list[Span]) -> list[CallSite]:
        """Each once. The function's own variables are no functions, though one may be an object that is called."""
        sites = [*self._declarations(opening, body)]
        counts = Counter[str]()
        edges = [body[0], *(edge for hole in holes for edge in hole), body[1] + 1]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            for found in _MENTION.finditer(self._code, start, end):
                name = found["name"]
                if name in _NO_FUNCTIONS or (not found["opening"] and name in self._variables):
                    continue
                counts[name] += 1
                if counts[name] <= _MOST_ALIKE and (site := self._site(found)):
                    sites.append(site)
        first = {(site.name, site.form, site.arity, site.receiver, site.field): site for site in reversed(sites)}
        return sorted(first.values(), key=lambda site: site.at)

    def _declarations(self, opening: int, body: Span) -> Iterator[CallSite]:
        """Notes each variable. `Shelf shelf(3)` also calls the constructor."""
        for found in _DECLARATION.finditer(self._code, opening, body[1]):
            type_, after = found["type"], found.end()
            if type_ in _NO_TYPES:
                continue
            if type_ == "auto":
                type_ = made["type"] if (made := _MADE.match(self._code, after)) else ""
            self._variables.setdefault(found["name"], []).append((found.start("name"), type_))
            if after > body[0] and self._code.startswith("(", after) and type_:
                yield CallSite(self._plain(type_), self._in_file(found.start()), arity=self._arity(after))

    def _site(self, found: Match) -> CallSite | None:
        name, start = self._plain(found["name"]), found.start("name")
        is_member = self._code.endswith((".", "->", "template "), 0, start)
        access = _RECEIVER.match(self._code, 0, start) if is_member else None
        if not found["opening"]:
            form = "function" if found["unlisted"] else "value"
            return None if access else CallSite(name, self._in_file(start), form)
        at, arity = self._in_file(start), self._arity(found.start("opening"))
        if access:
            variable = access["variable"] or ""
            type_ = OWN_CLASS if variable == "this" else self._type_of(variable, start)
            return CallSite(name, at, "method", arity, type_, "" if type_ or variable in self._variables else variable)
        if name not in self._variables:
            return CallSite(name, at, "function", arity)
        is_declared_here = any(place == start for place, _ in self._variables[name])
        type_ = "" if is_declared_here else self._type_of(name, start)
        return CallSite("operator()", at, "method", arity, type_) if type_ else None

    def _type_of(self, variable: str, at: int) -> str:
        """By its latest declaration before this place, since each branch may have one. Empty if it is not stated."""
        return tidy(next((type_ for place, type_ in reversed(self._variables.get(variable, ())) if place < at), ""))

    def _plain(self, name: str) -> str:
        """Without template arguments, and with the namespace that an alias stands for."""
        return self._unaliased(_IN_TEMPLATE.sub("", name) if "<" in name else name)

    def _arity(self, opening: int) -> int:
        closing = self._brackets.closing[opening]
        is_spread = self._code.find("...", opening, closing) >= 0 or self._code.find("__VA_", opening, closing) >= 0
        return UNKNOWN_ARITY if is_spread else len(self._brackets.arguments(opening))
