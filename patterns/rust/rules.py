"""One use of a `macro_rules!` macro: which of its rules fits, and what that writes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .tokens import Group, Token, Tree

_ONE_TREE = ("tt", "block", "lifetime")
_WITH_ANGLES = ("ty", "path")  # in which `<` is a bracket
_ENDS_FRAGMENT = (",", ";", "=>")
_MAY_FOLLOW_TYPE = ("=", "|", ":", "as", "where", "{")


class _Variable(NamedTuple):
    name: str
    kind: str  # empty in what a rule writes


class _Repetition(NamedTuple):
    parts: list["_Part"]
    separator: Token | None
    sign: str


class _Brackets(NamedTuple):
    group: Group
    parts: list["_Part"]


class _Repeated(NamedTuple):
    """A variable's value in each round of a repetition."""

    rounds: list["_Value"]


_Part = Token | _Variable | _Repetition | _Brackets
_Value = list[Tree] | _Repeated
_Values = dict[str, _Value]


class Rules:
    def __init__(self, body: list[Tree]) -> None:
        groups = [tree for tree in body if isinstance(tree, Group)]
        pairs = zip(groups[::2], groups[1::2], strict=False)
        self._rules = [(_parts(wanted.trees, True), _parts(written.trees, False)) for wanted, written in pairs]

    def applied_to(self, given: list[Tree], spend: Callable[[int], None]) -> list[Tree] | None:
        """None if no rule fits. `spend` is told of the work, and may raise."""
        for wanted, written in self._rules:
            values: _Values = {}
            spend(len(given))
            if _match(wanted, given, 0, values) == len(given):
                return list(_write(written, values, spend))
        return None


def _parts(trees: list[Tree], has_kinds: bool) -> list[_Part]:
    parts: list[_Part] = []
    at = 0
    while at < len(trees):
        match trees[at : at + 4]:
            case [Token("$"), Group() as group, Token("*" | "+" | "?" as sign), *_]:
                part, length = _Repetition(_parts(group.trees, has_kinds), None, sign), 3
            case [Token("$"), Group() as group, Token() as separator, Token("*" | "+" as sign)]:
                part, length = _Repetition(_parts(group.trees, has_kinds), separator, sign), 4
            case [Token("$"), Token(name, "word"), Token(":"), Token(kind, "word")] if has_kinds:
                part, length = _Variable(name, kind), 4
            case [Token("$"), Token(name, "word"), *_]:
                part, length = _Variable(name, ""), 2
            case _:
                tree = trees[at]
                part, length = _Brackets(tree, _parts(tree.trees, has_kinds)) if isinstance(tree, Group) else tree, 1
        parts.append(part)
        at += length
    return parts


def _match(parts: list[_Part], trees: list[Tree], start: int, values: _Values) -> int | None:
    """The position after what fits the parts, if they all fit. As in the compiler, no step is taken back."""
    at: int | None = start
    for part in parts:
        tree = trees[at] if at < len(trees) else None
        if isinstance(part, _Repetition):
            at = _match_rounds(part, trees, at, values)
        elif isinstance(part, _Variable):
            end = _fragment_end(part.kind, trees, at)
            values[part.name] = trees[at:end]
            at = end if end > at or part.kind == "vis" else None
        elif isinstance(part, _Brackets):
            is_same = isinstance(tree, Group) and tree.text == part.group.text
            inside = tree.trees if is_same and isinstance(tree, Group) else None
            at = at + 1 if inside is not None and _match(part.parts, inside, 0, values) == len(inside) else None
        else:
            at = at + 1 if isinstance(tree, Token) and tree.text == part.text else None
        if at is None:
            return None
    return at


def _match_rounds(repetition: _Repetition, trees: list[Tree], at: int, values: _Values) -> int | None:
    rounds: list[_Values] = []
    while at < len(trees) and not (rounds and repetition.sign == "?"):
        separator = [repetition.separator] if rounds and repetition.separator else []
        own: _Values = {}
        end = _match([*separator, *repetition.parts], trees, at, own)
        if end is None or end == at:
            break
        rounds.append(own)
        at = end
    values |= {name: _Repeated([own[name] for own in rounds]) for name in _names_in(repetition.parts)}
    return at if rounds or repetition.sign != "+" else None


def _fragment_end(kind: str, trees: list[Tree], start: int) -> int:
    """`start` if no such fragment begins there."""
    first = trees[start] if start < len(trees) else None
    if first is None or kind in _ONE_TREE:
        return start + (first is not None)
    if kind in ("ident", "literal"):
        sign = int(kind == "literal" and first.text == "-")
        is_one = isinstance(first, Token) and first.kind == ("word" if kind == "ident" else kind)
        return start + sign + bool(is_one or sign)
    if kind == "vis":
        has_scope = start + 1 < len(trees) and trees[start + 1].text == "("
        return start + 1 + has_scope if first.text == "pub" else start
    if kind == "item":
        return next((at + 1 for at in range(start, len(trees)) if trees[at].text in (";", "{")), start)
    return _expression_end(trees, start, is_type=kind in _WITH_ANGLES)


def _expression_end(trees: list[Tree], start: int, is_type: bool) -> int:
    depth = 0
    for at in range(start, len(trees)):
        text = trees[at].text
        if text == "<" and (is_type or depth or trees[at - 1].text == "::"):
            depth += 1
        elif text == ">" and depth:
            depth -= 1
        elif not depth and (text in _ENDS_FRAGMENT or (is_type and text in (*_MAY_FOLLOW_TYPE, ">"))):
            return at
    return len(trees)


def _names_in(parts: list[_Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, _Variable):
            yield part.name
        elif not isinstance(part, Token):
            yield from _names_in(part.parts)


def _write(parts: list[_Part], values: _Values, spend: Callable[[int], None]) -> Iterator[Tree]:
    spend(len(parts) + 1)
    for part in parts:
        if isinstance(part, Token):
            yield part
        elif isinstance(part, _Brackets):
            yield part.group._replace(trees=list(_write(part.parts, values, spend)))
        elif isinstance(part, _Repetition):
            yield from _write_rounds(part, values, spend)
        elif isinstance(value := values.get(part.name), list):
            spend(len(value))
            yield from value
        else:
            yield Token(part.name, "word")  # as for `$crate`


def _write_rounds(repetition: _Repetition, values: _Values, spend: Callable[[int], None]) -> Iterator[Tree]:
    named = ((name, values.get(name)) for name in _names_in(repetition.parts))
    repeated = {name: value.rounds for name, value in named if isinstance(value, _Repeated)}
    for number, own in enumerate(zip(*repeated.values(), strict=False)):
        if number and repetition.separator:
            yield repetition.separator
        yield from _write(repetition.parts, values | dict(zip(repeated, own, strict=True)), spend)
