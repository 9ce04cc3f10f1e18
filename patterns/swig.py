"""SWIG's interface files, which are C++ with directives in it.

%module kiln
%include "kiln.h"
%rename(bake) fire;
%inline %{ int cool(int heat) { return heat - 1; } %}
%extend Shelf { int size() { return $self->slots; } }
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .cpp import declarations
from .cpp.brackets import Brackets
from .cpp.expand import Shared
from .cpp.source import NativeSource
from .expression import Match, pattern
from .outline import Outline
from .text import Span
from .written import Written

_COMMENT_OR_STRING = r"""// [^\n]*+ | /\* .*? \*/ | " (?: [^"\\\n]++ | \\. )*+ " """
_GROUP = r"(?P<group> \( (?: [^()]++ | (?&group) )*+ \) )"
# `%{ … %}` is C++, unless a directive for Python's code stands before it.
_BLOCK = pattern(rf"""
      (?: {_COMMENT_OR_STRING} ) (*SKIP)(*FAIL)
    | (?: % \s*+ (?P<directive> \w++ ) \s*+ {_GROUP}? [^%{{}};]{{0,300}}+ )?
      %\{{ (?P<code> .*? ) %\}}
    | % (?P<directive> python\w++ ) [^%{{}};]{{0,300}}+ (?P<braces> \{{ (?: [^{{}}]++ | (?&braces) )*+ \}} )
""")
_NATIVE_BLOCKS = (None, "inline", "header", "wrapper", "runtime", "begin")
_TAKES_ONE_WORD = ("module", "include", "import")  # so a block after it is not its own
_DEFINITION = pattern(r"%define \b (?P<body> .*? ) %enddef \b")
_DIRECTIVE = pattern(r"""
    (?: (?<! [\w)\]] [ ]?+ )                                         # not the sign of `a % b`,
      | (?= % [ ] (?: template | extend | rename | ignore ) \b ) )   # unless a macro has written this
    % [ ]?+ (?P<name> [a-z]\w*+ ) \s*+
""")
_WORD_OR_FILE = pattern(r'" [^"\n]*+ " | < [^<>\n]*+ > | [\w./-]++')
_END = pattern(r"[;{%(]")
_NO_MACROS = Shared({}, frozenset())


class Directive(NamedTuple):
    """`%rename(bake) fire;` has the `option` `bake` and the `subject` `fire`. Offsets count in the native source."""

    name: str
    option: Span
    subject: Span
    extent: Span


class SwigSource:
    """`native` is the file as C++ and directives, with `%define` expanded and Python blanked."""

    def __init__(self, text: str) -> None:
        self.written, self.text = Written.unchanged(text), text
        self._hidden: list[Span] = []  # the blocks that SWIG only copies
        plain = _DEFINITION.sub(_as_macro, _BLOCK.sub(self._as_code, text))
        self.native = NativeSource(plain, _NO_MACROS, lambda macro: "%" in macro.body)
        self.directives = list(_directives(self.native))

    def __getitem__(self, part: Span) -> str:
        """With its strings, but without their quotes."""
        return self.native.text[slice(*part)].strip().strip('"')

    def span(self, start: int, end: int) -> Span:
        return self.native.span(start, end)

    def is_wrapped(self, offset: int) -> bool:
        """Whether SWIG reads the declaration there."""
        return self.wraps_place(self.span(offset, offset + 1)[0])

    def wraps_place(self, at: int) -> bool:
        """The same for an offset in the file."""
        return not any(start <= at < end for start, end in self._hidden)

    @cached_property
    def brackets(self) -> Brackets:
        """Of the code without directives, in which `%extend Shelf {` is `struct  Shelf {`."""
        return Brackets(_without_directives(self.native.code, self.directives))

    def outline(self) -> Outline:
        code = NativeSource(self.brackets.code, _NO_MACROS, lambda _: None, to_file=self.span)
        return declarations.outline(code, ())

    def _as_code(self, block: Match) -> str:
        """Text of the same length, which keeps C++ and blanks Python. It notes the blocks that SWIG only copies."""
        follows_other_directive = block["directive"] in _TAKES_ONE_WORD
        if block["braces"] or not (follows_other_directive or block["directive"] in _NATIVE_BLOCKS):
            return ";".ljust(len(block[0]))
        if block["directive"] != "inline":
            self._hidden.append(block.span("code"))
        before = block[0][: block.start("code") - block.start() - len("%{")]
        return f"{before if follows_other_directive else ' ' * len(before)}; {block['code']}\n;"


def _as_macro(definition: Match) -> str:
    lines = (line.partition("//")[0].ljust(len(line)) for line in definition["body"].split("\n"))
    return f"#define{' '.join(lines)}".ljust(len(definition[0]))


def _directives(source: NativeSource) -> Iterator[Directive]:
    at = 0
    while found := _DIRECTIVE.search(source.code, at):
        at = found.end()
        has_option = source.code.startswith("(", at)
        option = (at + 1, source.brackets.closing[at]) if has_option else (at, at)
        start = source.brackets.skip_space(option[1] + has_option)
        subject, at = _subject(source, found["name"], start)
        yield Directive(found["name"], option, subject, (found.start(), at))


def _subject(source: NativeSource, name: str, start: int) -> tuple[Span, int]:
    """The subject's span, and where the directive ends: after its body, except for `%extend`."""
    if name in _TAKES_ONE_WORD:
        word = _WORD_OR_FILE.match(source.code, start)
        return (word.span(), word.end()) if word else ((start, start), start)
    at = start
    while (end := _END.search(source.code, at)) and end[0] == "(":
        at = source.brackets.closing[end.start()] + 1
    stop = end.start() if end else len(source.code)
    has_body = end is not None and end[0] == "{" and name != "extend"
    return (start, stop), source.brackets.closing[stop] + 1 if has_body else stop


def _without_directives(code: str, directives: list[Directive]) -> str:
    pieces, done = list[str](), 0
    for name, _, subject, (start, end) in directives:
        end = subject[0] if name == "extend" else min(end, len(code))
        pieces += code[done:start], ("struct" if name == "extend" else ";").ljust(end - start)
        done = end
    return "".join((*pieces, code[done:]))
