"""A Rust file with those of the project's `macro_rules!` macros expanded that lead to a binding.

macro_rules! glaze { ($name:ident) => { #[pyclass] struct $name; }; }
glaze!(Matt);
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..cpp.expand import Shared
from ..cpp.macros import Macro
from ..limits import MACRO_DEPTH, MACRO_TOKENS, UnusableFile
from ..names import snake_case
from ..text import Span
from ..written import Piece, Written, copied
from .rules import Rules
from .tokens import Group, Token, Tree, flattened, place_in, trees_in

_DEFINES = "macro_rules"
_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "snake": snake_case,
    "camel": lambda word: snake_case(word).title().replace("_", ""),
}
_PASTES = "paste"  # the crate's macro, in which `[<set_ size>]` is `set_size`


class _Definition(NamedTuple):
    name: str
    body: Span  # between its brackets


class _Use(NamedTuple):
    """`crate::glaze!(Matt);` is the trees from `first` to before `after`."""

    name: Token
    given: Group
    first: int
    after: int


def defined_in(text: str) -> list[Macro]:
    return [Macro(name, None, text[start:end]) for name, (start, end) in _definitions(text)]


def shared_macro_words(text: str, shared: Shared) -> Iterator[tuple[str, Span]]:
    """The words and strings of this file's shared macros, each under the name that their users know its place by."""
    for name, (start, end) in _definitions(text):
        if name in shared.macros and shared.macros[name].body == text[start:end]:
            for token in flattened(trees_in(text, start, end)):
                if token.origin and (token.kind == "word" or token.text.endswith('"')):
                    first, last = token.origin
                    inside = (text.index('"', first) + 1, last - 1) if token.kind == "literal" else token.origin
                    yield place_in(name, first - start), inside


def written_out(text: str, shared: Shared) -> Written:
    return Written(_Expansion(text, shared).pieces()) if shared.active else Written.unchanged(text)


def _definitions(text: str) -> list[_Definition]:
    found: list[_Definition] = []
    pending = [trees_in(text)] if _DEFINES in text else []
    for trees in pending:
        for at, tree in enumerate(trees):
            if isinstance(tree, Group) and not _is_definitions_body(trees, at):
                pending.append(tree.trees)
            elif isinstance(tree, Group) and tree.opening.origin and tree.closing.origin:
                found.append(_Definition(trees[at - 1].text, (tree.opening.origin[1], tree.closing.origin[0])))
    return sorted(found, key=lambda each: each.body)


def _is_definitions_body(trees: list[Tree], at: int) -> bool:
    return at >= 3 and trees[at - 3].text == _DEFINES and trees[at - 2].text == "!"


def _use_at(trees: list[Tree], at: int) -> _Use | None:
    """The one whose name stands there."""
    match trees[at : at + 3]:
        case [Token(_, "word") as name, Token("!"), Group() as given]:
            first = at
            while first >= 1 and trees[first - 1].text == "::":
                before = trees[first - 2] if first >= 2 else None
                first -= 2 if isinstance(before, Token) and before.kind == "word" else 1
            return _Use(name, given, first, at + 3)
        case _:
            return None


class _Expansion:
    def __init__(self, text: str, shared: Shared) -> None:
        self._text, self._shared, self._tokens_left = text, shared, MACRO_TOKENS
        self._own = {name: body for name, body in reversed(_definitions(text)) if name in shared.macros}
        self._rules: dict[str, Rules] = {}

    def pieces(self) -> Iterator[Piece]:
        done = 0
        for use, (start, end) in self._uses_in(trees_in(self._text)):
            if (written := self._written_by(use, 0)) is not None:
                yield copied(self._text, done, start)
                for token in flattened(written):
                    yield from _as_pieces(token, use.name.origin or (start, end))
                done = end
        yield copied(self._text, done, len(self._text))

    def _uses_in(self, trees: list[Tree]) -> Iterator[tuple[_Use, Span]]:
        """The outermost that lead to a binding: by themselves, or through a macro that they are given."""
        at = 0
        while at < len(trees):
            tree, use = trees[at], _use_at(trees, at)
            if use and use.name.text in self._shared.macros and self._is_active(use):
                first, last = flattened(trees[use.first : at + 1])[0].origin, use.given.closing.origin
                yield from [(use, (first[0], last[1]))] if first and last else []
                at = use.after
                continue
            if isinstance(tree, Group) and not _is_definitions_body(trees, at):
                yield from self._uses_in(tree.trees)
            at += 1

    def _is_active(self, use: _Use) -> bool:
        return any(token.text in self._shared.active for token in (use.name, *flattened(use.given.trees)))

    def _written_by(self, use: _Use, depth: int) -> list[Tree] | None:
        if depth > MACRO_DEPTH:
            raise UnusableFile(f"its macros nest deeper than the limit of {MACRO_DEPTH}")
        name = use.name.text
        if name == _PASTES:
            return self._expanded(_pasted(use.given.trees), depth + 1)
        written = self._rules_of(name).applied_to(use.given.trees, self._spend) if name in self._shared.macros else None
        return written and self._expanded(written, depth + 1)

    def _expanded(self, trees: list[Tree], depth: int) -> list[Tree]:
        self._spend(len(trees))
        result: list[Tree] = []
        at = 0
        while at < len(trees):
            tree, use = trees[at], _use_at(trees, at)
            if use and (written := self._written_by(use, depth)) is not None:
                result[max(0, len(result) - (at - use.first)) :] = written
                at = use.after
            else:
                result.append(
                    tree._replace(trees=self._expanded(tree.trees, depth)) if isinstance(tree, Group) else tree
                )
                at += 1
        return result

    def _rules_of(self, name: str) -> Rules:
        if name not in self._rules:
            own, body = self._own.get(name), self._shared.macros[name].body
            self._rules[name] = Rules(trees_in(self._text, *own) if own else trees_in(body, of_macro=name))
        return self._rules[name]

    def _spend(self, tokens: int) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise UnusableFile(f"its macros expand to more than the limit of {MACRO_TOKENS:,} tokens")


def _pasted(trees: list[Tree]) -> list[Tree]:
    """A pasted word has the place of its last part."""

    def one(tree: Tree) -> Tree:
        match tree:
            case Group(Token("["), [Token("<"), *parts, Token(">")]) if tokens := flattened(parts):
                last = tokens[-3] if len(tokens) > 2 and tokens[-2].text == ":" else tokens[-1]
                return last._replace(text=_joined(tokens), kind="word")
            case Group():
                return tree._replace(trees=_pasted(tree.trees))
            case _:
                return tree

    return list(map(one, trees))


def _joined(tokens: list[Token]) -> str:
    """`is_hot` for `is_ Hot:lower`."""
    words: list[str] = []
    for before, text in pairwise(["", *(token.text for token in tokens)]):
        if words and before == ":":
            words[-1] = _CASES.get(text, str)(words[-1])
        elif text != ":":
            words.append(text.strip('"'))
    return "".join(words)


def _as_pieces(token: Token, use: Span) -> Iterator[Piece]:
    origin = token.origin or use
    is_copied = token.origin is not None and origin[1] - origin[0] == len(token.text)
    yield Piece(token.text, origin, is_copied, token.spelled_at)
    yield Piece("" if token.is_joint else " ", origin)
