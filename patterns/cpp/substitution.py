"""The preprocessor's rules for one use of a macro: arguments, `#`, `##`, and macros within macros."""

from collections.abc import Callable, Container
from functools import lru_cache

import msgspec

from ..expression import pattern
from ..limits import MACRO_DEPTH, MACRO_TOKENS, UnusableFile
from ..text import Span
from .macros import Macro

TOKEN = pattern(r"""
      R?" (?: [^"\\] | \\. )*+ "                      # "a string"
    | \w++
    | \#\# | <<< | :: | -> | [-+*/<>=!&|]= | && | \|\|  # the operators that a space would break
    | \S
""")
_CHARACTERS_PER_TOKEN = 50  # what a pasted name counts as, since `##` can double its length without adding a token
_REMEMBERED_BODIES = 1024  # a file uses a few dozen macros, each of them many times


class Token(msgspec.Struct, frozen=True, gc=False):
    """`origin` is where the file spells the token; a token from a macro's body has none."""

    text: str
    origin: Span | None = None


class _BodyToken(msgspec.Struct, frozen=True, gc=False):
    token: Token
    is_stringified: bool  # #x
    joins_previous: bool  # a ## x
    joins_next: bool  # x ## b


class _Call(msgspec.Struct, frozen=True):
    """The arguments of a macro, and the index of the token after them."""

    arguments: list[list[Token]]
    end: int


class Expander:
    """Expands the macros of one file, which share one limit.

    `lookup` gives the macro that a name stands for at the place in hand. Only the `known` names can have one.
    """

    def __init__(self, known: Container[str], lookup: Callable[[str], Macro | None]) -> None:
        self._known, self._lookup = known, lookup
        self._tokens_left = MACRO_TOKENS

    def expand(self, tokens: list[Token], expanding: frozenset[str] = frozenset(), depth: int = 0) -> list[Token]:
        """The macros that we are `expanding` already are left alone, as a compiler leaves them."""
        if depth > MACRO_DEPTH:
            raise UnusableFile(f"its macros nest deeper than the limit of {MACRO_DEPTH}")
        self.spend(len(tokens))
        result: list[Token] = []
        done = 0
        for index in [index for index, token in enumerate(tokens) if token.text in self._known]:
            name = tokens[index].text
            if index < done or name in expanding or not (macro := self._macro(name)):
                continue
            call = _Call([], index + 1) if macro.parameters is None else _call_at(tokens, index + 1)
            if call:
                body = self._substitute(macro, call.arguments, expanding, depth + 1)
                result += tokens[done:index]
                result += self.expand(body, expanding | {name, macro.name}, depth + 1)
                done = call.end
        return result + tokens[done:]

    def spend(self, tokens: int) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise UnusableFile(f"its macros expand to more than the limit of {MACRO_TOKENS:,} tokens")

    def _macro(self, name: str) -> Macro | None:
        """After `#define SHORT LONG_NAME`, `SHORT` is the macro `LONG_NAME`, and takes its arguments."""
        macro = self._lookup(name)
        if macro and macro.parameters is None and macro.body != macro.name:
            return self._lookup(macro.body) or macro
        return macro

    def _substitute(
        self, macro: Macro, arguments: list[list[Token]], expanding: frozenset[str], depth: int
    ) -> list[Token]:
        """The macro's body, with the arguments in place of the parameters."""
        values = _by_parameter(macro.parameters or (), arguments)
        result: list[Token] = []
        left_is_empty = False  # in `a ## b` with an empty `a`, there is nothing to join `b` to
        for item in _body_tokens(macro.body):
            tokens = values.get(item.token.text)
            if item.is_stringified:
                tokens = [_stringified([item.token] if tokens is None else tokens)]
            elif tokens is None:
                tokens = [item.token]
            elif not (item.joins_previous or item.joins_next):
                tokens = self.expand(tokens, expanding, depth)
            self.spend(len(tokens))
            if item.joins_previous and not left_is_empty:
                self._paste(result, tokens)
            else:
                result += tokens
                left_is_empty = not tokens
        return result

    def _paste(self, result: list[Token], tokens: list[Token]) -> None:
        """Add `tokens` to `result`, with the two that meet made one. `, ##__VA_ARGS__` joins nothing."""
        if not tokens or not result or result[-1].text == ",":
            result += tokens
            return
        left, (right, *rest) = result.pop(), tokens
        pasted = Token(left.text + right.text, left.origin or right.origin)
        self.spend(len(pasted.text) // _CHARACTERS_PER_TOKEN)
        result += pasted, *rest


@lru_cache(_REMEMBERED_BODIES)
def _body_tokens(body: str) -> list[_BodyToken]:
    texts: list[str] = TOKEN.findall(body)
    return [
        _BodyToken(Token(text), before == "#", before == "##", after == "##")
        for before, text, after in zip(["", *texts], texts, [*texts[1:], ""], strict=False)
        if text not in ("#", "##")
    ]


def _call_at(tokens: list[Token], opening: int) -> _Call | None:
    if opening >= len(tokens) or tokens[opening].text != "(":
        return None
    arguments: list[list[Token]] = []
    depth, start = 0, opening + 1
    for index in range(start, len(tokens)):
        text = tokens[index].text
        if depth == 0 and text in (",", ")"):
            arguments.append(tokens[start:index])
            start = index + 1
            if text == ")":
                return _Call(arguments, start)
        elif text == "(":
            depth += 1
        elif text == ")":
            depth -= 1
    return None


def _by_parameter(parameters: tuple[str, ...], arguments: list[list[Token]]) -> dict[str, list[Token]]:
    values: dict[str, list[Token]] = {}
    for number, parameter in enumerate(parameters):
        if parameter.endswith("..."):
            rest = [token for argument in arguments[number:] for token in (Token(","), *argument)]
            values[parameter.removesuffix("...") or "__VA_ARGS__"] = rest[1:]
        else:
            values[parameter] = arguments[number] if number < len(arguments) else []
    return values


def _stringified(tokens: list[Token]) -> Token:
    text = "".join(token.text for token in tokens).replace("\\", "").replace('"', "'")
    return Token(f'"{text}"', next((token.origin for token in tokens if token.origin), None))
