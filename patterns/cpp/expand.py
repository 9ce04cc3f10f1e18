"""A file with the macros that lead to a binding or a definition expanded, and a map from that text back to the file."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from ..expression import WORD, occurrences, pattern
from ..text import Span
from .macros import Macro, leading_to, read_macro
from .mask import Masked, blank_string
from .names import KEYWORDS_BEFORE_NAMES
from .substitution import TOKEN, Expander, Token

_OPENING = pattern(r"\s*+\(")
_PARENTHESIS = pattern(r"[()]")
_WORD_BEFORE = pattern(r"(?r) (?P<name> \w++ ) \s*+")
_NO_SPACE_AFTER = ("::", ".", "->")  # markers such as `.def(` are searched for as plain text
_MOST_NAMES_SEARCHED_SINGLY = 30  # with more macros than this, one pass over all the words is quicker
_LONGEST_LIST_ARGUMENTS = 200  # characters from `FOR_EACH(` to the macro that it is given: a line or two


class Shared(NamedTuple):
    """Macros from headers. The `active` ones lead to a binding or a definition; the rest only serve those."""

    macros: Mapping[str, Macro]
    active: frozenset[str]


class _Definition(NamedTuple):
    """From `start` on, a name stands for `macro`. An `#undef` has none."""

    start: int
    macro: Macro | None


class _Invocation(NamedTuple):
    """In `BIND(fire)`, `name` covers `BIND`, and `end` follows the parenthesis."""

    name: Span
    end: int


class _Piece(msgspec.Struct, frozen=True, gc=False):
    """The stretch of the expansion from `start` on, which comes from `origin` in the file."""

    start: int
    origin: Span
    is_spelled: bool  # in the file, as opposed to a macro's body
    is_verbatim: bool  # character for character


class Expansion:
    """`text` has the strings and `code` is masked. They are equally long."""

    def __init__(self, text: str, masked: Masked, shared: Shared, wanted: Callable[[Macro], bool | None]) -> None:
        """`wanted` says whether a macro of this file leads to a binding; None forbids its expansion."""
        writer = _Writer(text, masked.code)
        macros = _FileMacros(masked, shared, wanted)
        for invocation in macros.invocations():
            writer.replace(invocation, macros.expand(invocation, text))
        self.text, self.code = writer.finish()
        self._pieces = writer.pieces
        self._starts = [piece.start for piece in self._pieces]

    def span(self, start: int, end: int) -> Span:
        """Where the file spells this part of the expansion, or else the name of the macro that wrote it."""
        if not self._pieces:
            return start, end
        first = bisect_right(self._starts, start) - 1
        piece = self._pieces[first]
        if not piece.is_spelled:
            later = self._pieces[first + 1 : bisect_left(self._starts, end)]
            piece = next((other for other in later if other.is_spelled), piece)
        if not piece.is_verbatim:
            return piece.origin
        origin_start, origin_end = piece.origin
        shift = origin_start - piece.start
        return max(start, piece.start) + shift, min(end + shift, origin_end)


class _FileMacros:
    """The macros that one file can use, its own and the headers', and the places where it uses the active ones."""

    def __init__(self, masked: Masked, shared: Shared, wanted: Callable[[Macro], bool | None]) -> None:
        self._code, self._shared = masked.code, shared
        self._own: dict[str, list[_Definition]] = defaultdict(list)
        defined: list[Macro] = []
        for directive in masked.directives:
            macro = read_macro(directive)
            if macro is None:
                self._own[directive.text.strip()].append(_Definition(directive.start, None))
            elif macro.body and wanted(macro) is not None:
                self._own[macro.name].append(_Definition(directive.start, macro))
                defined.append(macro)
        chosen = leading_to(defined, lambda macro: wanted(macro) or macro.may_write_name, shared.active)
        self._active = shared.active | {macro.name for macro in chosen}
        self._at = 0  # the place in hand, which decides which of the file's definitions hold
        self._expander = Expander({*self._own, *shared.macros}, self._lookup)

    def invocations(self) -> Iterator[_Invocation]:
        """Each outermost use of an active macro."""
        done = 0
        for start, name in sorted(self._mentions()):
            if start >= done and (invocation := self._invocation(start, name, done)):
                done = invocation.end
                yield invocation

    def expand(self, invocation: _Invocation, text: str) -> list[Token]:
        self._at, _ = invocation.name
        spans = (token.span() for token in TOKEN.finditer(self._code, self._at, invocation.end))
        return self._expander.expand([Token(text[start:end], (start, end)) for start, end in spans])

    def _mentions(self) -> Iterator[tuple[int, str]]:
        if len(self._active) > _MOST_NAMES_SEARCHED_SINGLY:
            return ((word.start(), word[0]) for word in WORD.finditer(self._code) if word[0] in self._active)
        return ((at, name) for name in self._active for at in occurrences(self._code, name))

    def _invocation(self, start: int, name: str, done: int) -> _Invocation | None:
        self._at = start
        macro = self._lookup(name)
        if macro is None:
            return None
        end = start + len(name)
        opening = _OPENING.match(self._code, end)
        if macro.parameters is not None and not opening:
            return self._list_around(start, done)
        takes_arguments = macro.parameters is not None or macro.body in self._active
        return _Invocation((start, end), self._call_end(opening.end()) if opening and takes_arguments else end)

    def _list_around(self, start: int, done: int) -> _Invocation | None:
        """`FOR_EACH_COLOUR(BIND_COLOUR)`, where `BIND_COLOUR` stands at `start`: the list applies the macro."""
        opening = self._code.rfind("(", max(done, start - _LONGEST_LIST_ARGUMENTS), start)
        outer = _WORD_BEFORE.match(self._code, done, opening) if opening > done else None
        if outer and (macro := self._lookup(outer["name"])) and macro.applies_parameter:
            return _Invocation(outer.span("name"), self._call_end(opening + 1))
        return None

    def _call_end(self, start: int) -> int:
        """The offset after the arguments that begin at `start`. Arguments that never end count as none."""
        depth = 1
        for parenthesis in _PARENTHESIS.finditer(self._code, start):
            self._expander.spend(1)
            depth += 1 if parenthesis[0] == "(" else -1
            if depth == 0:
                return parenthesis.end()
        return start

    def _lookup(self, name: str) -> Macro | None:
        history = self._own.get(name)
        if history and (count := bisect_left(history, self._at, key=lambda definition: definition.start)):
            return history[count - 1].macro
        return self._shared.macros.get(name)


class _Writer:
    """Copies a file's text and its masked code side by side, with tokens in place of each invocation."""

    def __init__(self, text: str, code: str) -> None:
        self.pieces: list[_Piece] = []
        self._text, self._code = text, code
        self._texts: list[str] = []
        self._codes: list[str] = []
        self._written = self._read = 0

    def replace(self, invocation: _Invocation, tokens: list[Token]) -> None:
        start, _ = invocation.name
        self._copy_up_to(start)
        for token, following in zip_longest(tokens, tokens[1:]):
            is_scope = following and following.text == "::" and token.text not in KEYWORDS_BEFORE_NAMES
            gap = "" if is_scope or token.text in _NO_SPACE_AFTER else " "
            text = token.text + gap
            if token.origin:
                start, end = token.origin
                is_verbatim = self._text.startswith(text[: end - start], start)
                self.pieces.append(_Piece(self._written, token.origin, True, is_verbatim))
            elif self.pieces[-1].is_spelled:  # a run of tokens from the macro's body is one piece
                self.pieces.append(_Piece(self._written, invocation.name, False, False))
            self._texts.append(text)
            self._codes.append(_masked(token.text) + gap if '"' in text or "'" in text else text)
            self._written += len(text)
        self._read = invocation.end

    def finish(self) -> tuple[str, str]:
        """The text and the code."""
        if not self.pieces:
            return self._text, self._code
        self._copy_up_to(len(self._text))
        return "".join(self._texts), "".join(self._codes)

    def _copy_up_to(self, end: int) -> None:
        self.pieces.append(_Piece(self._written, (self._read, end), True, True))
        self._texts.append(self._text[self._read : end])
        self._codes.append(self._code[self._read : end])
        self._written += end - self._read


def _masked(token: str) -> str:
    if token.endswith('"'):
        return blank_string(token)
    return "0" * len(token) if token.startswith("'") else token
