"""The calls in the body of each function and forwarder, and what else they name that may run."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ..expression import Match, pattern
from ..limits import UnusableFile
from ..names import last_part, scope_part
from ..outline import LAMBDA, OWN_CLASS, UNKNOWN_ARITY, CallSite, Class, Function
from ..text import Span
from ..types import parse_type
from .brackets import Brackets
from .mask import mask
from .named_in_strings import names_in_strings
from .names import tidy
from .outline import ALIAS
from .source import NativeSource

_TEMPLATE = r"""(?(DEFINE)
    (?P<template> < (?! [<=] ) (?: [^<>;{}()]++ | (?<= \s ) [<>]= | \{\} | (?&template) | (?&group) )*+ > )
                                                     # <float, Tile<4>, (N > 2), N <= 8>
    (?P<group> \( (?: [^();{}]++ | (?&group) | \{\} )*+ \) ) )
"""
_MENTION = pattern(rf"""{_TEMPLATE}
    \b (?P<name> [^\W\d]\w*+ (?: (?: [ ]?+ (?&template) )?+ :: (?: template \s++ )? [^\W\d]\w*+ )*+ )
    (*SKIP)                                              # Kiln<int>::fire
    (?= \s*+ (?: (?&template) \s*+ )?
        (?: (?P<opening> \( )                            # fire(
          | (?P<unlisted> <<< | \{{ \s*+ \}} )           # fire<<<   Fire{{}}
          | [,);:?\[.}}>] | \Z )                         # &fire,   table[
      | (?<= [=(,] \s*+ & \s*+ [\w:]++ ) < )               # = &fire<, whatever comparisons follow
""")
# `const Shelf<int>& shelf =`, or `Shelf shelf(3)`; but not `heat * scale(x)`
_DECLARATION = pattern(rf"""{_TEMPLATE}
    \b (?P<type> [^\W\d]\w*+ (?: :: \w++ )*+ (?: [ ]?+ (?&template) )?+ ) (*SKIP)
    (?: [\s&*]++ (?: (?: const | __restrict_*+ ) \b [\s&*]*+ )?+
        (?P<name> [^\W\d]\w*+ ) (?= \s*+ (?: [=;,)\[{{] | :(?!:) ) )
      | (?: (?<= > ) \s++ | [ ]++ ) (?P<name> [^\W\d]\w*+ ) (?= [ ]?+ \( ) )
""")
_MADE = pattern(
    rf"{_TEMPLATE} \s*+ = \s*+ (?P<type> (?: \w++ :: )*+ [A-Z][a-z]\w*+ (?&template)?+ ) [({{] [^;.]*+ ;"
)  # = Shelf(3);
_IN_TEMPLATE = pattern(rf"{_TEMPLATE} [ ]?+ (?&template) | template \s++")
# Backwards from `add` in `shelf.add`, `this->shelf->add`, `oven.shelf.add` or `top().add`
_RECEIVER = pattern(r"""(?r)
    (?: (?: this -> | (?<! [\w.>] ) ) (?: (?! this \b ) (?P<owner> \w++ ) [ ]?+ (?: \. | -> ) )?
        (?P<variable> \w++ ) \s*+ )?
    (?: \. | -> ) \s*+ (?: template \s++ )?
""")
_FIRST_TYPE = pattern(r"\s*+ < \s*+ (?: const \s++ )? (?P<type> (?: \w++ :: )*+ [A-Z]\w*+ )")  # after `make_shared`
# What follows `ovens` in `ovens.emplace(`, `ovens[key] =` or `ovens()[kind].push_back(`
_STORE = pattern(r"""
    (?: \(\) )?+ (?P<key> \s*+ \[ [^;]{0,200}? \] )?
    \s*+ (?: \. \s*+ (?: insert | (?: try_ )? emplace | insert_or_assign | (?: push | emplace ) _back ) \s*+ \(
           | (?(key) = (?!=) | (*FAIL) ) )
""")
_LOOKUP = pattern(r"\. (?: at | find ) \(")  # after a member that may be a table
_STREAM = pattern(r"(?i) stream")
_LAUNCHES_KERNEL = pattern(r"(?: \w++ :: )*+ (?: cu | cuda | hip ) (?: Module )? Launch (?: Cooperative )? Kernel \w*+")
_LAUNCHED = pattern(r"\b (?P<name> \w++ ) [\s)]*+ (?: < | \Z )")  # in `(void*)&kiln::fire<4>`
_ONE_CALL = pattern(r"""
    \{ \s*+ (?: return \s++ )? (?: [\w:.&*\s] | -> )*? \b (?P<name> \w++ ) \s*+ (?: < [^;(){}]*+ > \s*+ )?
    (?P<group> \( (?: [^();]++ | (?&group) )*+ \) ) \s*+ ; \s*+ \}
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


def of_functions(
    source: NativeSource, functions: list[Function], lambdas: list[Function], classes: list[Class]
) -> dict[int, list[CallSite]]:
    """By each one's `opening`. What one of the `lambdas` calls is not called by the function around it."""
    members = {last_part(each.name): each.members for each in classes}

    def calls(function: Function, holes: list[Span]) -> list[CallSite]:
        fields = _Fields(members, scope_part(function.name))
        reader = _Reader(source.brackets, source.text, source.unaliased, lambda at: source.span(at, at + 1)[0], fields)
        if function.is_forwarder and function.parameters == ALIAS:
            return reader.types(function.body)
        return reader.calls(function.opening, function.body, holes)

    def holes_in(function: Function) -> list[Span]:
        return [each.body for each in lambdas if function.body[0] < each.opening < function.body[1]]

    return {each.opening: calls(each, holes_in(each)) for each in (*functions, *lambdas)}


def of_macros(source: NativeSource) -> Iterator[tuple[Function, list[CallSite]]]:
    """Those that call something. All their calls stand at their names, and their `opening` is a negative number."""
    for number, (macro, span) in enumerate(source.macros(), 1):
        if "(" not in macro.body:
            continue
        text = f" {macro.body};"
        try:
            brackets = Brackets(mask(text).code)
        except UnusableFile:
            continue
        reader = _Reader(brackets, text, source.unaliased, lambda _, at=span[0]: at, _Fields({}, ""))
        sites = reader.calls(0, (0, len(text)), [])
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
                only_call = _ONE_CALL.fullmatch(source.code, body[0], body[1] + 1)
                callee = only_call["name"] if only_call else ""
                yield Function(
                    LAMBDA, span, found.start(), body, "", parameters, True, extent=extent, hands_on_to=callee
                )


class _Fields(NamedTuple):
    """The declared types of the members of the file's own classes, by the last part of each class's name."""

    of_class: dict[str, dict[str, str]]
    own_class: str  # of the method that is read

    def type_of(self, class_: str, field: str) -> str:
        return self.of_class.get(parse_type(class_).last, {}).get(field, "") if class_ else ""


class _Reader:
    """`text` has the strings that the code lacks. `in_file` takes an offset in the code to the file."""

    def __init__(
        self,
        brackets: Brackets,
        text: str,
        unaliased: Callable[[str], str],
        in_file: Callable[[int], int],
        fields: _Fields,
    ) -> None:
        self._text, self._unaliased, self._fields = text, unaliased, fields
        self._brackets, self._code, self._in_file = brackets, brackets.code, in_file
        self._variables: dict[str, list[tuple[int, str]]] = {}  # where each is declared, and as what
        self._body_start = 0

    def calls(self, opening: int, body: Span, holes: list[Span]) -> list[CallSite]:
        """Each once. The function's own variables are no functions, though one may be an object that is called."""
        self._body_start = body[0]
        sites = [*self._declarations(opening, body)]
        counts = Counter[str]()
        edges = [body[0], *(edge for hole in holes for edge in hole), body[1] + 1]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            for found in _MENTION.finditer(self._code, start, end):
                name = found["name"]
                if found["unlisted"] == "<<<":
                    sites += self._launch(last_part(name), found.start())
                if name in _NO_FUNCTIONS or (not found["opening"] and name in self._variables):
                    continue
                counts[name] += 1
                if counts[name] <= _MOST_ALIKE or "make_" in name:
                    sites += self._sites(found)
            named = names_in_strings(self._code, self._text, (start, end))
            sites += (CallSite(name, self._in_file(at), "string") for name, at in named)
        first = {(site.name, site.form, site.arity, site.receiver, site.field): site for site in reversed(sites)}
        return sorted(first.values(), key=lambda site: site.at)

    def types(self, part: Span) -> list[CallSite]:
        """The names in a type that may be those of classes."""
        names = ((self._plain(found["name"]), found.start()) for found in _MENTION.finditer(self._code, *part))
        first = {name: at for name, at in reversed(list(names)) if last_part(name)[0].isupper()}
        return [CallSite(name, self._in_file(at), "type") for name, at in reversed(first.items())]

    def _declarations(self, opening: int, body: Span) -> Iterator[CallSite]:
        """Notes each variable. `Shelf shelf(3)` and `Shelf shelf;` also call the constructor."""
        for found in _DECLARATION.finditer(self._code, opening, body[1] + 1):
            type_, after = found["type"], self._brackets.skip_space(found.end())
            if type_ in _NO_TYPES:
                continue
            if type_ == "auto":
                type_ = made["type"] if (made := _MADE.match(self._code, after)) else ""
            self._variables.setdefault(found["name"], []).append((found.start("name"), type_))
            if after <= body[0] or not type_:
                continue
            name, is_held = self._plain(type_), "*" not in found[0] and "&" not in found[0]
            if self._code.startswith("(", after):
                yield CallSite(name, self._in_file(found.start()), arity=self._arity(after))
            elif is_held and self._code.startswith((";", "{"), after) and last_part(name)[0].isupper():
                yield CallSite(
                    name, self._in_file(found.start()), arity=self._arity(after) if self._code[after] == "{" else 0
                )

    def _sites(self, found: Match) -> Iterator[CallSite]:
        name, start, end = self._plain(found["name"]), *found.span("name")
        at = self._in_file(start)
        is_member = self._code.endswith((".", "->", "template "), 0, start)
        access = _RECEIVER.match(self._code, 0, start) if is_member else None
        if self._code.startswith((".", "[", "()", " .", " ["), end) and _STORE.match(self._code, end):
            yield CallSite(last_part(name), at, "store")
        if found["opening"]:
            yield from self._call(name, start, found.start("opening"), access)
            if "make_" in name and (made := _FIRST_TYPE.match(self._code, end)):
                arity = self._arity(found.start("opening"))
                yield CallSite(self._plain(made["type"]), self._in_file(made.start("type")), "made", arity)
        elif not access or _LOOKUP.match(self._code, end):
            yield CallSite(name, at, "function" if found["unlisted"] else "value")

    def _call(self, name: str, start: int, opening: int, access: Match | None) -> Iterator[CallSite]:
        at, arity = self._in_file(start), self._arity(opening)
        is_on_stream = _STREAM.search(self._code, opening, self._brackets.closing[opening]) is not None
        if access:
            type_, field = self._receiver(access, start)
            yield CallSite(name, at, "method", arity, type_, field, is_on_stream)
            if is_on_stream and (field or access["owner"]):
                yield from self._template_arguments(type_ or self._fields.type_of(self._fields.own_class, field), at)
        elif name not in self._variables:
            form = "made" if self._code.endswith((" new ", "(new "), 0, start) else "function"
            yield CallSite(name, at, form, arity, is_on_stream=is_on_stream)
            if "Launch" in name and _LAUNCHES_KERNEL.fullmatch(name):
                yield from self._launch_by_api(name, opening)
        elif not any(place == start for place, _ in self._variables[name]):
            if type_ := self._type_of(name, start):
                yield CallSite("operator()", at, "method", arity, type_, is_on_stream=is_on_stream)
            elif is_on_stream:
                yield from self._launch(name, start)

    def _receiver(self, access: Match, at: int) -> tuple[str, str]:
        """Its type if this file states it, or else its name if that may be a field of the method's own class."""
        owner, variable = access["owner"], access["variable"] or ""
        if owner:
            owners_type = self._type_of(owner, at) or self._fields.type_of(self._fields.own_class, owner)
            return self._fields.type_of(owners_type, variable), ""
        type_ = OWN_CLASS if variable == "this" else self._type_of(variable, at)
        return type_, "" if type_ or variable in self._variables else variable

    def _template_arguments(self, type_: str, at: int) -> Iterator[CallSite]:
        """A field of the type `Launcher<HeatRows>` names its functor, as a variable's declaration would."""
        names = (self._plain(found["name"]) for found in _MENTION.finditer(type_.partition("<")[2]))
        return (CallSite(name, at, "type") for name in names if last_part(name)[0].isupper())

    def _launch_by_api(self, name: str, opening: int) -> Iterator[CallSite]:
        """`cudaLaunchKernel((void*)entry, …)`. Those with `Ex` in their names take the settings first."""
        index = 1 if "Ex" in name else 0
        for start, end in self._brackets.arguments(opening)[index : index + 1]:
            if launched := _LAUNCHED.search(self._code, start, end):
                yield from self._launch(launched["name"], launched.start())

    def _launch(self, name: str, start: int) -> Iterator[CallSite]:
        """Nothing for a parameter, since the function's callers name what it launches."""
        if all(place > self._body_start for place, _ in self._variables.get(name, ())):
            yield CallSite(name, self._in_file(start), "launch")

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
