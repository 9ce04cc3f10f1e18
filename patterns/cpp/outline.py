"""The functions, classes and type aliases that a file defines.

A *header* here is what stands before a brace, back to the last `;` or `}`: `static int fire(Clay& clay) noexcept`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import msgspec

from ..expression import Match, pattern
from ..outline import INITIALISER, Alias, Class, Function, Outline
from ..text import Span
from .brackets import Brackets
from .kernels import is_kernel
from .names import Name, name_before, tidy
from .words import Words, find_all

ALIAS = "typename"  # as the parameters of a forwarder that is a type's alias

_BOUNDARY = pattern(r"[{};(]")
_NAMESPACE = pattern(r"""
    (?r) \b (?: namespace \b \s*+ (?P<name> [\w:\s]*? ) (?: \w++\s*+\([^()]*+\) )?   # namespace a::b VISIBLE(x)
              | extern \s*+ "\s*+" ) \s*                                             # extern "C"
""")
_CLASS = pattern(r"""
    \b (?: class | struct | union ) \s++
    (?: \w++\s*+\([^{};]*?\)\s*+ | \[\[.*?\]\]\s*+ | \w++\s++ )*?       # alignas(8) [[nodiscard]] KILN_API
    (?P<name> \w++ (?: \s*+::\w++ )*+ ) \s*+ (?: < [^{};]*? > \s*+ )??  # Kiln::Shelf<int>
    (?: final \s*+ )? (?: :(?!:) (?P<bases> [^{};]*+ ) )? \Z            # final : public Furniture
""")
_TEMPLATE = pattern(r"\b template \s*+ (?=<)")
# These stand before a parenthesis in a header, and name no function.
_NOT_A_NAME = Words(*r"noexcept throw decltype requires alignas if for while switch catch __\w+__ __declspec".split())
# `const ->`, or the `:` before a constructor's initialisers
_ENDS_PARAMETERS = pattern(r"[\w\s&]*+ (?: (?<! \b (?: public | protected | private ) \s*+ ) :(?!:) | -> )")
_TRAILING_TYPE = pattern(r"[\w\s&]*+ -> (?P<type> .* )")  # const -> Pot&
_SPECIFIERS = pattern(r"""
    \b (?: static | inline | virtual | constexpr | explicit | friend | extern (?:\s*"\s*")?
         | __\w+__                                     # __device__
         | (?:public|private|protected)\s*:(?!:)
         | [A-Z][A-Z\d]*+_[A-Z\d_]++ (?!\w) )          # KILN_API
    | \[\[.*?\]\]                                      # [[nodiscard]]
""")
_ASSIGNS = pattern(r"(?<! [=!<>] ) = (?!=)")
_STATIC = pattern(r"\bstatic\b")
_NAMED_LAMBDA = pattern(r"auto \s*+ &*+ \s*+ (?P<name> \w++ ) \s*+ = \s*+ \[ [^\[\]]*+ \] \s*+ (?=\()")  # auto f = [&]
_UP_TO_LAMBDA_BODY = pattern(r"(?P<rest> [^{};]{0,300}+ ) \{")  # mutable -> int {
_USING = pattern(r"using \s++ (?P<name> \w++ ) \s*+ = (?P<type> [^;{}]{1,500}+ ) ;")  # using Pots = vector<Pot>;
_TYPEDEF = pattern(r"typedef \s (?P<type> [^;{}()]{1,500}? ) \b (?P<name> \w++ ) \s*+ ;")  # typedef vector<Pot> Pots;
_TABLE = pattern(r"(?r) \b (?P<name> \w++ ) \s*+ (?: \[ [^\[\]]*+ \] \s*+ )*+ = \s*+")  # converters[] =
# `using Work = Fire<`, or `typedef Fire<…> Work`. Those in lower case are the plumbing of templates.
_ALIAS_OF_TEMPLATE = pattern(r"""
      (?: [^=]*? \s )? using \s++ (?P<name> [A-Z]\w*+ ) \s*+ = (?P<type> [^<]*+ < .* )
    | (?: [^<]*? \s )? typedef \s (?P<type> [^<(]*+ < .* > [\w:\s]*? ) \b (?P<name> [A-Z]\w*+ ) \s*+
""")
_INITIALISER = pattern(r"""
      [^(=]++ = [^(]*+ \(                                             # static bool done = add_oven(4, &fire)
    | [\w\s:<>,\[\]]*? \b static \b [^(]*+ \( [^()]*? (?: [\d"] \s*+ , | [(,] \s*+ [&\[] )
                                                                      # static Entry entry(4, fire)
    | [A-Z\d_]*? REGIST [A-Z\d_]*+ \s*+ \(                             # REGISTER_OVEN(4, fire)
""")
_GIVEN_ONE_NAME = pattern(r"(?r) \w \s*+ \( \s*+ (?P<name> \w++ ) \s*+ \) \s*+")  # Entry entry(fire)
_LAST_WORD = pattern(r"(?r) \b (\w++) \s*+")
_ACCESS = pattern(r"\b (?: public | private | protected | virtual ) \b")
# Characters. It bounds the work on a long run of macros without semicolons. The corpora reach 4,643.
_LONGEST_HEADER = 6000
_REMEMBERED_TYPES = 4096  # most functions of a project return one of a few types


class _Scope(NamedTuple):
    """`prefix` is `kiln::Shelf::` inside that class. All that an unnamed namespace holds is private."""

    prefix: str = ""
    is_private: bool = False
    is_class: bool = False


class _Header(msgspec.Struct):
    """`parentheses` are the opening ones at its top level, and `template` has the names of template parameters."""

    first: int  # and `start` is after its `template <…>`
    start: int
    brace: int
    parentheses: list[int]
    template: tuple[str, ...] = ()


def outline(brackets: Brackets, span: Callable[[int, int], Span]) -> Outline:
    """`span` takes offsets in the code back to the file."""
    reader = _Reader(brackets, span)
    reader.block(0, len(brackets.code), _Scope())
    reader.named_lambdas()
    aliases = [
        Alias(found["name"], found.start(), tidy(found["type"])) for found in find_all(brackets.code, _USING, _TYPEDEF)
    ]
    functions = sorted(reader.functions, key=lambda function: function.opening)
    return Outline(functions, reader.classes, aliases, reader.tables)


@lru_cache(_REMEMBERED_TYPES)
def without_specifiers(type_: str) -> str:
    """`Pot*` for `static inline KILN_API Pot *`."""
    return tidy(_SPECIFIERS.sub("", type_))


class _Reader:
    def __init__(self, brackets: Brackets, span: Callable[[int, int], Span]) -> None:
        self.brackets, self.code, self.span = brackets, brackets.code, span
        self.functions: list[Function] = []
        self.classes: list[Class] = []
        self.tables: list[Function] = []
        self._defined: set[str] = set()  # the functions' names

    def block(self, at: int, end: int, scope: _Scope) -> None:
        """Read each header from `at` to `end`, and enter the namespaces and classes."""
        start = at
        parentheses: list[int] = []
        while at < end and (found := _BOUNDARY.search(self.code, at, end)):
            boundary = found.start()
            at = self.brackets.closing.get(boundary, boundary) + 1
            if self.code[boundary] == "(":
                if self.code.startswith(")", at - 1):
                    parentheses.append(boundary)
                else:  # it is never closed, and must not hide the rest
                    at = boundary + 1
                continue
            if self.code[boundary] == "{":
                start = max(self.brackets.skip_space(start, boundary), boundary - _LONGEST_HEADER)
                self._definition(_Header(start, start, boundary, parentheses), scope)
            elif self.code[boundary] == ";" and boundary - start < _LONGEST_HEADER:
                self._statement(self.brackets.skip_space(start, boundary), boundary, bool(parentheses), scope)
            start, parentheses = at, []

    def named_lambdas(self) -> None:
        """`auto fire = [](int heat) { … }` is a private function, wherever it stands."""
        for found in _NAMED_LAMBDA.finditer(self.code):
            opening = found.end()
            closing = self.brackets.closing[opening]
            if head := _UP_TO_LAMBDA_BODY.match(self.code, closing + 1):
                _, _, returns = head["rest"].partition("->")
                parameters = tidy(self.code[opening + 1 : closing])
                span, body = self.span(*found.span("name")), self._body(head.end() - 1)
                self.functions.append(Function(found["name"], span, opening, body, tidy(returns), parameters, True))

    def _definition(self, header: _Header, scope: _Scope) -> None:
        # Each search for a plain word spares most headers a slower expression.
        text = self.code[header.start : header.brace]
        if ("namespace" in text or "extern" in text) and (namespace := _NAMESPACE.match(text)):
            self._namespace(namespace["name"], header.brace, scope)
            return
        if "template" in text:
            self._take_templates(header)
        may_be_class = "class" in text or "struct" in text or "union" in text
        if may_be_class and (found := _CLASS.search(self.code, header.start, header.brace)):
            self._class(found, header, scope)
        elif function := self._function(header, scope):
            self.functions.append(function)
            self._defined.add(function.name)
        elif table := _TABLE.match(self.code, header.start, header.brace):
            span, body = self.span(*table.span("name")), self._body(header.brace)
            is_private = scope.is_private or _STATIC.search(text) is not None
            extent = span[0], self._end_of(header.brace)
            self.tables.append(
                Function(table["name"], span, header.brace, body, "", "", is_private, is_forwarder=True, extent=extent)
            )

    def _statement(self, start: int, end: int, has_parentheses: bool, scope: _Scope) -> None:
        """An alias or a static initialiser passes on what it names. It has no extent, since it is no function."""
        text = self.code[start:end]
        if "<" in text and ("using" in text or "typedef" in text):
            if alias := _ALIAS_OF_TEMPLATE.fullmatch(self.code, start, end):
                name, body = scope.prefix + alias["name"], (alias.start("type"), alias.end("type"))
                span = self.span(*alias.span("name"))
                self.tables.append(Function(name, span, body[0], body, "", ALIAS, True, is_forwarder=True))
        elif (
            has_parentheses and not scope.is_class and (_INITIALISER.match(text) or self._passes_function(text, scope))
        ):
            span = self.span(start, start + 1)
            self.tables.append(Function(INITIALISER, span, start, (start, end), "", "", True, is_forwarder=True))

    def _passes_function(self, statement: str, scope: _Scope) -> bool:
        """`Entry entry(fire)` reads like a function's declaration, unless `fire` is known to be a function."""
        given = _GIVEN_ONE_NAME.match(statement)
        return given is not None and scope.prefix + given["name"] in self._defined

    def _namespace(self, words: str | None, brace: int, scope: _Scope) -> None:
        """`words` follow the keyword `namespace`. An `extern "C"` block has None."""
        names = (words or "").split()
        prefix = f"{scope.prefix}{names[0]}::" if names else scope.prefix
        self.block(brace + 1, self.brackets.closing[brace], _Scope(prefix, scope.is_private or words == ""))

    def _class(self, found: Match, header: _Header, scope: _Scope) -> None:
        name = scope.prefix + tidy(found["name"])
        listed = self.brackets.split(*found.span("bases")) if found["bases"] else []
        bases = tuple(tidy(_ACCESS.sub("", self.code[start:end])) for start, end in listed)
        self.classes.append(Class(name, self._body(header.brace), bases, header.template))
        inside = _Scope(f"{name}::", scope.is_private, is_class=True)
        self.block(header.brace + 1, self.brackets.closing[header.brace], inside)

    def _take_templates(self, header: _Header) -> None:
        """Move the header's start past each `template <…>`, and note the parameters of the last."""
        while found := _TEMPLATE.search(self.code, header.start, header.brace):
            end = self.brackets.template_end(found.end())
            if end is None:
                return
            listed = self.brackets.split(found.end() + 1, end - 1)
            header.template = tuple(_declared_name(self.code[first:last]) for first, last in listed)
            header.start = end

    def _function(self, header: _Header, scope: _Scope) -> Function | None:
        found = self._name_and_parameters(header)
        if found is None:
            return None
        name, opening = found
        code, closing = self.code, self.brackets.closing[opening]
        before, after = code[header.start : name.start], code[closing + 1 : header.brace]
        if "=" in before + after and _ASSIGNS.search(before + after):  # a variable's initialiser
            return None
        trailing = _TRAILING_TYPE.match(after) if "->" in after else None
        is_static = "static" in before and _STATIC.search(before) is not None
        return Function(
            name=scope.prefix + name.text,
            span=self.span(*name.span),
            opening=opening,
            body=self._body(header.brace),
            returns=without_specifiers(trailing["type"] if trailing else before),
            parameters=tidy(code[opening + 1 : closing]),
            private=scope.is_private or (is_static and not scope.is_class),
            template=header.template,
            specialisation=tidy(code[slice(*name.template)]) if name.template else "",
            is_c='extern "' in before,
            is_qualified="::" in name.text,
            is_kernel=is_kernel(name.last, before, code[opening:closing], code),
            extent=(self.span(header.first, header.first + 1)[0], self._end_of(header.brace)),
        )

    def _name_and_parameters(self, header: _Header) -> tuple[Name, int] | None:
        """The function's name, and where its parameters open. Macros may come first, so the last name counts."""
        closing = self.brackets.closing
        name, parameters = None, -1
        for opening in header.parentheses:
            if name and name.last.isupper() and self.brackets.trim(opening) == closing[parameters] + 1:
                name, parameters = self._named_by_macro(name, parameters), opening
            elif opening > header.start and (found := self._function_name_before(opening)):
                name, parameters = found, opening
            if _ENDS_PARAMETERS.match(self.code, closing[opening] + 1, header.brace):
                break
        return (name, parameters) if name else None

    def _function_name_before(self, opening: int) -> Name | None:
        name = name_before(self.brackets, opening)
        return name if name and name.last not in _NOT_A_NAME else None

    def _named_by_macro(self, macro: Name, opening: int) -> Name:
        """`KERNEL(fire)(int n) {` defines `KERNEL(fire)`, whose name stands at `fire`."""
        start, end = opening + 1, self.brackets.closing[opening]
        text = f"{macro.last}({tidy(self.code[start:end])})"
        return Name(text, text, macro.start, (self.brackets.skip_space(start), end), macro.template)

    def _end_of(self, brace: int) -> int:
        closing = min(self.brackets.closing[brace], len(self.code) - 1)
        return self.span(closing, closing + 1)[1]

    def _body(self, brace: int) -> Span:
        return brace, self.brackets.closing[brace]


def _declared_name(parameter: str) -> str:
    """`T` for `class T = int`."""
    declaration, _, _ = parameter.partition("=")
    word = _LAST_WORD.match(declaration)
    return word[1] if word else ""
