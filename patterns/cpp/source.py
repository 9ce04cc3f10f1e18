"""One native file as providers read it: masked, with its macros expanded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

import msgspec

from ..expression import Match, pattern
from ..outline import Alias, Function, Outline
from ..text import Span
from ..types import parse_type
from .brackets import Brackets
from .expand import Expansion, Shared
from .macros import Macro, read_macro
from .mask import mask
from .names import Name, name_before, tidy
from .outline import outline
from .words import Words

_WRAPPED_STRINGS = pattern(r"""
    (?: \( [\w\s*]*+ \) \s*+                                  # (char*)
      | (?: [\w:]++ (?<= _cast | string | _STR ) | [A-Z\d_]++ )
        \s*+ (?: <[^<>]*+> \s*+ )? \( \s*+                    # const_cast<char*>(   std::string(   MACRO(
    )*+
    (?: (?: u8 )? R? "[ ]*+" s?+v?+ \s*+ )++                  # "one" "or more"sv
    [\s)]*+ (?: \.c_str\(\) )?
""")
_STRING = pattern(r'"[ ]*+"')  # as masked
_ESCAPE = pattern(
    r"(?P<bytes> (?: \\x [\da-fA-F]{2} )++ ) | \\u (?P<point> (?! [dD][89a-fA-F] ) [\da-fA-F]{4} ) | \\ (?P<sign> . )"
)
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_MEMBER_ACCESS = pattern(r"(?r) (?: \. | -> ) \s*+ (?: template \s++ )?")  # backwards from `get` in `x.template get`
_INCLUDE = pattern(r"""\# [ \t]*+ (?: include | import ) [ \t]*+ [<"] ( [^>"\n]++ )""")  # #include <kiln/fire.h>
_ANY_INCLUDE = pattern(r"\# [ \t]*+ include \b")  # also of a file that a macro names
_NAMESPACE_ALIAS = pattern(r"namespace [ ]++ (\w++) [ ]*+ = [ ]*+ (?: :: )? ([\w:]++) ;")  # namespace kn = kiln::nets;
_RETURN = pattern(r"\b return \b")
_MOST_ALIASES_FOLLOWED = 4  # from one alias to the next; no binding in the corpora needs more than 1


class Literal(msgspec.Struct, frozen=True, gc=False):
    """Adjacent strings, joined. `start` and `end` are in the expansion, between the outer quotes."""

    value: str
    start: int
    end: int


class MethodCall(msgspec.Struct, frozen=True, gc=False):
    """In `shelf.add(pot)`, `name` is `add`, the receiver `shelf` ends at `receiver_end`, and `(` is at `opening`."""

    name: str
    receiver_end: int
    opening: int


class NativeSource:
    """`text` is the file with its macros expanded, and `code` is that text masked.

    Offsets count in those two; `span` takes them back to the file. `source[part]` is that part of `code`.
    """

    def __init__(
        self,
        text: str,
        shared: Shared,
        wanted: Callable[[Macro], bool | None],
        to_file: Callable[[int, int], Span] | None = None,
    ) -> None:
        """`to_file` is for a text that was written out from something else."""
        self._to_file = to_file
        self._unexpanded, masked = text, mask(text)
        self._directives = masked.directives
        self.as_written = text, masked.code  # before any macro is expanded
        self._expansion = Expansion(text, masked, shared, wanted)
        self.text, self.code = self._expansion.text, self._expansion.code

    def span(self, start: int, end: int) -> Span:
        span = self._expansion.span(start, end)
        return self._to_file(*span) if self._to_file else span

    def macros(self) -> Iterator[tuple[Macro, Span]]:
        """Those that the file defines, each with the span of its name."""
        for directive in self._directives:
            if macro := read_macro(directive):
                start = self._unexpanded.find(macro.name, directive.start + len("#define"))
                span = start, start + len(macro.name)
                yield macro, self._to_file(*span) if self._to_file else span

    def includes(self) -> list[str]:
        return _INCLUDE.findall(self._unexpanded)

    @cached_property
    def inner_includes(self) -> list[int]:
        """The offset of each `#include` that stands inside brackets."""
        starts = (found.start() for found in _ANY_INCLUDE.finditer(self.text))
        return [at for at in starts if self.brackets.enclosing(at) >= 0]

    def includes_within(self, body: Span) -> bool:
        return any(body[0] < at < body[1] for at in self.inner_includes)

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets(self.code)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.brackets, self.span)

    def __getitem__(self, part: Span) -> str:
        start, end = part
        return self.code[start:end]

    def arguments(self, opening: int) -> list[Span]:
        return self.brackets.arguments(opening)

    def argument(self, opening: int, index: int) -> Span | None:
        arguments = self.brackets.arguments(opening)
        return arguments[index] if index < len(arguments) else None

    def name_before(self, end: int) -> Name | None:
        return name_before(self.brackets, end)

    def receiver_end(self, start: int) -> int | None:
        """Where `x` ends, if `x.` or `x->` stands before `start`."""
        if not self.code.endswith((".", "->", "template"), 0, self.brackets.trim(start)):  # quicker than the expression
            return None
        access = _MEMBER_ACCESS.match(self.code, 0, start)
        return self.brackets.trim(access.start()) if access else None

    def method_calls(self, names: Words) -> list[MethodCall]:
        """Every `x.name(…)` and `x->name(…)`, in the order of the code."""
        return [
            MethodCall(found["name"], end, found.end())
            for found in names.find_calls(self.code)
            if (end := self.receiver_end(found.start())) is not None
        ]

    def returned(self, body: Span) -> list[Span]:
        """The expression of each `return` statement in a function's body. That of a bare `return;` is empty."""
        start, end = body
        return [self.brackets.expression(found.end(), end) for found in _RETURN.finditer(self.code, start, end)]

    def literal(self, part: Span) -> Literal | None:
        """The string that this expression is, behind any casts and wrappers."""
        start, end = part
        first_quote = self.code.find('"', start, end)
        if first_quote < 0:
            return None
        is_one_bare_string = first_quote == start and self.code.find('"', start + 1, end) == end - 1
        if is_one_bare_string:
            return Literal(self._string(start, end), start + 1, end - 1)
        if not _WRAPPED_STRINGS.fullmatch(self.code, start, end):
            return None
        value = "".join([self._string(*string.span()) for string in _STRING.finditer(self.code, start, end)])
        return Literal(value, first_quote + 1, self.code.rfind('"', start, end))

    def place(self, literal: Literal, start: int = 0, end: int | None = None) -> Span:
        """Where the file has `literal.value[start:end]`."""
        part = literal.value[start:end]
        at = self.text.find(part, literal.start + start, literal.end)
        return self.span(at, at + len(part)) if at >= 0 else self.span(literal.start, literal.end)

    def is_in_string(self, offset: int) -> bool:
        statement = self.code.rfind(";", 0, offset) + 1
        return self.code.count('"', statement, offset) % 2 == 1

    def function_at(self, offset: int) -> Function | None:
        """The innermost function or named lambda whose parameters or body hold `offset`."""
        by_bracket = self._functions_by_bracket
        while (offset := self.brackets.enclosing(offset)) >= 0:
            if offset in by_bracket:
                return by_bracket[offset]
        return None

    def type_at(self, text: str, offset: int) -> str:
        """`text`, or the type that it is an alias of at `offset`."""
        for _ in range(_MOST_ALIASES_FOLLOWED):
            type_ = parse_type(text)
            history = self._aliases.get(type_.name)
            if not history or type_.arguments:
                break
            count = bisect_right(history, offset, key=lambda alias: alias.at)
            if count == 0:
                break
            alias = history[count - 1]
            text, offset = alias.type, alias.at - 1
        return tidy(text)

    def unaliased(self, name: str) -> str:
        """`kiln::nets::fire` for `kn::fire`, in a file that has `namespace kn = kiln::nets;`."""
        first, colons, rest = name.partition("::")
        return f"{self._namespace_aliases.get(first, first)}::{rest}" if colons else name

    @cached_property
    def _namespace_aliases(self) -> dict[str, str]:
        return dict(_NAMESPACE_ALIAS.findall(self.code))

    @cached_property
    def _aliases(self) -> dict[str, list[Alias]]:
        aliases: dict[str, list[Alias]] = defaultdict(list)
        for alias in self.outline.aliases:
            aliases[alias.name].append(alias)
        return aliases

    @cached_property
    def _functions_by_bracket(self) -> dict[int, Function]:
        found: dict[int, Function] = {}
        for function in self.outline.functions:
            brace, _ = function.body
            found[function.opening] = found[brace] = function
        return found

    def _string(self, start: int, end: int) -> str:
        """The value of the string that stands here, quotes included."""
        text = self.text[start:end]
        is_raw = text.startswith('R"') or self.text[start - 1 : start] == "R"
        if is_raw:
            return text[text.find("(") + 1 : text.rfind(")")]
        text = text[1:-1]
        return _ESCAPE.sub(_unescaped, text) if "\\" in text else text


def _unescaped(escape: Match) -> str:
    if escape["bytes"]:
        return bytes.fromhex(escape["bytes"].replace("\\x", "")).decode(errors="replace")
    return chr(int(escape["point"], 16)) if escape["point"] else _ESCAPES.get(escape["sign"], escape["sign"])
