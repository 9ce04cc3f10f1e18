"""Macro expansion that keeps a map back to the file."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ..expression import WORD, occurrences, pattern
from ..limits import MACRO_DEPTH, MACRO_TOKENS, UnusableFile
from ..text import Span
from .macros import Macro, leading_to, read_macro
from .mask import Masked, blank_string

_TOKEN = pattern(r"""R?" (?: [^"\\] | \\. )*+ " | \w++ | \#\# | :: | -> | [-+*/<>=!&|]= | && | \|\| | \S""")
_OPENING = pattern(r"\s*+\(")
_PARENTHESIS = pattern(r"[()]")
_WRITES_FUNCTION = pattern(
    r"(?! (?: if | for | while | switch | do ) \b ) ( \w [^{};=]*? ) \( [^(){};]*+ \) [\w\s]*+ \{"
)
_BEFORE_WORD = pattern(r"(?r) (\w++) \s*+")


class Token(NamedTuple):
    """`origin` is where the file spells the token; a token from a macro's body has none."""

    text: str
    origin: Span | None = None


class Shared(NamedTuple):
    """Macros from headers. The `active` ones lead to a binding; the rest are expanded only in their service."""

    macros: Mapping[str, Macro]
    active: frozenset[str]


class _Piece(NamedTuple):
    start: int
    origin: Span
    spelled: bool  # in the file, as opposed to a macro's body
    verbatim: bool  # character for character


class Expansion:
    """`text` has the strings and `code` is masked. They are equally long."""

    def __init__(self, text: str, masked: Masked, shared: Shared, wanted: Callable[[Macro], bool | None]) -> None:
        """`wanted` says whether a macro of this file leads to a binding; None forbids its expansion."""
        self._source, self._masked, self._shared = text, masked.code, shared
        self._local: dict[str, list[tuple[int, Macro | None]]] = defaultdict(list)
        for directive in masked.directives:
            macro = read_macro(directive)
            if macro is None:
                self._local[directive.text.strip()].append((directive.start, None))
            elif macro.body and wanted(macro) is not None:
                self._local[macro.name].append((directive.start, macro))
        local = (macro for history in self._local.values() for _, macro in history if macro)
        chosen = leading_to(local, lambda macro: wanted(macro) or _writes_names(macro), shared.active)
        self._active = shared.active | {macro.name for macro in chosen}
        self._tokens_left = MACRO_TOKENS
        self._at = 0
        self._pieces: list[_Piece] = []
        self.text, self.code = self._expanded()
        self._starts = [piece.start for piece in self._pieces]

    def span(self, start: int, end: int) -> Span:
        """Where the file spells this part of the expansion, or else the name of the macro that wrote it."""
        if not self._pieces:
            return start, end
        first = bisect_right(self._starts, start) - 1
        pieces = self._pieces[first : max(first + 1, bisect_left(self._starts, end))]
        piece = next((piece for piece in pieces if piece.spelled), pieces[0])
        if not piece.verbatim:
            return piece.origin
        shift = piece.origin[0] - piece.start
        return max(start, piece.start) + shift, min(end + shift, piece.origin[1])

    def _expanded(self) -> tuple[str, str]:
        texts: list[str] = []
        codes: list[str] = []
        length = done = 0

        def add(text: str, code: str, origin: Span, spelled: bool) -> None:
            nonlocal length
            verbatim = spelled and self._source.startswith(text[: origin[1] - origin[0]], origin[0])
            self._pieces.append(_Piece(length, origin, spelled, verbatim))
            texts.append(text)
            codes.append(code)
            length += len(text)

        for name, end in self._invocations():
            self._at = name[0]
            add(self._source[done : name[0]], self._masked[done : name[0]], (done, name[0]), True)
            found = _TOKEN.finditer(self._masked, name[0], end)
            for token in self._expand([Token(self._source[slice(*t.span())], t.span()) for t in found], frozenset(), 0):
                gap = "" if token.text in ("::", ".", "->") else " "
                add(token.text + gap, _masked_token(token.text) + gap, token.origin or name, token.origin is not None)
            done = end
        if not self._pieces:
            return self._source, self._masked
        add(self._source[done:], self._masked[done:], (done, len(self._source)), True)
        return "".join(texts), "".join(codes)

    def _invocations(self) -> Iterator[tuple[Span, int]]:
        """The name and the end of each outermost use of an active macro."""
        code, done = self._masked, 0
        for start, name in sorted(self._mentions()):
            self._at = start
            macro = self._macro(name)
            if start < done or macro is None:
                continue
            end = start + len(name)
            opening = _OPENING.match(code, end)
            if macro.parameters is not None and not opening:
                # FOR_EACH_COLOUR(BIND_COLOUR): the list applies the macro.
                listing = code.rfind("(", max(done, start - 200), start)
                outer = _BEFORE_WORD.match(code, done, listing) if listing > done else None
                macro = outer and self._macro(outer[1])
                if not (outer and macro and macro.applies_parameter):
                    continue
                (start, end), opening = outer.span(1), _OPENING.match(code, listing)
            done = end
            if opening and (macro.parameters is not None or macro.body in self._active):
                done = self._call_end(opening.end())
            yield (start, end), done

    def _mentions(self) -> Iterator[tuple[int, str]]:
        if len(self._active) > 30:
            return ((word.start(), word[0]) for word in WORD.finditer(self._masked) if word[0] in self._active)
        return ((at, name) for name in self._active for at in occurrences(self._masked, name))

    def _call_end(self, start: int) -> int:
        depth = 1
        for parenthesis in _PARENTHESIS.finditer(self._masked, start):
            self._spend(1)
            depth += 1 if parenthesis[0] == "(" else -1
            if not depth:
                return parenthesis.end()
        return start

    def _macro(self, name: str) -> Macro | None:
        history = self._local.get(name, ())
        if count := bisect_left(history, self._at, key=lambda entry: entry[0]):
            return history[count - 1][1]
        return self._shared.macros.get(name)

    def _expand(self, tokens: list[Token], expanding: frozenset[str], depth: int) -> list[Token]:
        if depth > MACRO_DEPTH:
            raise UnusableFile(f"its macros nest deeper than the limit of {MACRO_DEPTH}")
        self._spend(len(tokens))
        result: list[Token] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            index += 1
            macro = None if token.text in expanding else self._macro(token.text)
            if macro and macro.parameters is None and macro.body != macro.name:
                macro = self._macro(macro.body) or macro  # one macro as another name of a second
            call = _arguments(tokens, index) if macro and macro.parameters is not None else (list[list[Token]](), index)
            if macro is None or call is None:
                result.append(token)
                continue
            arguments, index = call
            body = self._substitute(macro, arguments, expanding, depth + 1)
            result += self._expand(body, expanding | {token.text, macro.name}, depth + 1)
        return result

    def _substitute(
        self, macro: Macro, arguments: list[list[Token]], expanding: frozenset[str], depth: int
    ) -> list[Token]:
        values = _bind(macro.parameters or (), arguments)
        body: list[str] = _TOKEN.findall(macro.body)
        result: list[Token] = []
        last_was_empty = False
        for before, text, after in zip(["", *body], body, [*body[1:], ""], strict=False):
            if text in ("#", "##"):
                continue
            tokens = values.get(text, [Token(text)])
            if before == "#":
                tokens = [_stringified(tokens)]
            elif text in values and "##" not in (before, after):
                tokens = self._expand(tokens, expanding, depth)
            self._spend(len(tokens))
            if before == "##" and tokens and result and not last_was_empty and result[-1].text != ",":
                left = result.pop()
                tokens = [Token(left.text + tokens[0].text, left.origin or tokens[0].origin), *tokens[1:]]
                self._spend(len(tokens[0].text) // 50)
            last_was_empty = not tokens and (before != "##" or last_was_empty)
            result += tokens
        return result

    def _spend(self, tokens: int) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise UnusableFile(f"its macros expand to more than the limit of {MACRO_TOKENS:,} tokens")


def _writes_names(macro: Macro) -> bool:
    """Whether the macro may write a name, a table's row, a link of a chain or a function's definition."""
    if (
        macro.body[0] in '".'
        or (macro.body[0] == "{" and '"' in macro.body)
        or ("#" in macro.body and not macro.body.startswith(("do", "if", "case", "(")))
    ):
        return True
    function = _WRITES_FUNCTION.match(macro.body)
    return function is not None and not set(WORD.findall(function[1])).isdisjoint(macro.parameters or ())


def _arguments(tokens: list[Token], index: int) -> tuple[list[list[Token]], int] | None:
    """The arguments of the call that opens at `index`, and the index after it."""
    if index >= len(tokens) or tokens[index].text != "(":
        return None
    arguments: list[list[Token]] = [[]]
    depth = 0
    for position in range(index + 1, len(tokens)):
        token = tokens[position]
        if not depth and token.text == ")":
            return arguments, position + 1
        if not depth and token.text == ",":
            arguments.append([])
        else:
            depth += (token.text == "(") - (token.text == ")")
            arguments[-1].append(token)
    return None


def _bind(parameters: tuple[str, ...], arguments: list[list[Token]]) -> dict[str, list[Token]]:
    values: dict[str, list[Token]] = {}
    for number, parameter in enumerate(parameters):
        if parameter.endswith("..."):
            rest = [token for argument in arguments[number:] for token in (Token(","), *argument)]
            values[parameter[:-3] or "__VA_ARGS__"] = rest[1:]
        else:
            values[parameter] = arguments[number] if number < len(arguments) else []
    return values


def _masked_token(text: str) -> str:
    return blank_string(text) if text.endswith('"') else "0" * len(text) if text.startswith("'") else text


def _stringified(tokens: list[Token]) -> Token:
    text = "".join(token.text for token in tokens).replace("\\", "").replace('"', "'")
    return Token(f'"{text}"', next((token.origin for token in tokens if token.origin), None))
