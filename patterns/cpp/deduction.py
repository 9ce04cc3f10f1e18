"""The type that a function or a lambda returns, as far as one file tells.

For `[](Kiln& kiln) { return kiln.shelves[0]; }` that is: start at `Kiln`, take `shelves`, take an element.
"""

from msgspec.structs import replace

from ..expression import pattern, skip
from ..names import last_part
from ..text import Span
from ..types import Derivation
from .callables import Callee
from .names import LeadingName, name_after
from .source import NativeSource
from .words import WordLists, Words

_STEP = pattern(r"""
    \s*+ (?: (?: \. | -> ) \s*+ (?: template\s++ )? (?P<member> \w++ ) \s*+ (?:<[^<>;]*+>)?   # .top, ->get<0>
           | (?P<bracket> [(\[] ) )                                                           # a call or an index
""")
_PREFIX = pattern(r"[\s&*]*+ (?: new \s++ )?")  # the `*new` of `*new Shelf()`
# Backwards from `pots` in `std::vector<Pot> const& pots`.
_TYPE_BEFORE = pattern(r"(?r) (?P<type> [\w:]++ \s*+ (?: <[^;(){}]*> )? ) [\s&*]*+ (?: const [\s&*]++ )?")
_EQUALS = pattern(r"\s*+ = \s*+")
_LITERALS = {
    "bool": pattern(r"true | false | ! [^?]*+"),
    "int": pattern(r"-? (?: \d++ | 0x [\da-fA-F]++ ) [uUlL]*+"),
    "double": pattern(r"-? \d*+ \. \d*+ (?: [eE] [-+]? \d++ )? f?"),
    "string": pattern(r'" [ ]*+ " (?: \s*+ \+ .*+ )?'),
}
_BRACKETED = pattern(r"[(\[{] (?: [^()\[\]{}]++ | (?R) )*+ [)\]}]")
_FIRST_ARM = pattern(r"\? \s*+ (?P<arm> (?: [^:?]++ | :: )+? ) \s* : (?! : )")
_GIVES_BOOL = pattern(r"[=!<>]= | && | \|\| | [ ] [<>] [ ]")
# [&](int heat) -> Pot {
_LAMBDA_HEAD = pattern(r"(?<! [\w\])] ) \[ [^\[\]]*+ \] \s*+ (?: \( [^{};]* \) [^{};()]*+ )? (?=\{)")
_MAY_HIDE_RETURN = pattern(r"RETURN | DISPATCH | \b throw \b [^;]*+ ; \s*+ \} \Z")
_ENDS_OF_RANGE = ("begin", "end", "cbegin", "cend")

_MOST_NESTED_VALUES = 8  # calls and `auto` variables that lead to one another; the corpora have up to 3
_RETURNS_TRIED = 3  # from the last one back, since early returns tend to be for failures
_MENTIONS_TRIED = 20  # of a variable's name, to find its declaration; the corpora need up to 9


class TypeWords(WordLists, frozen=True):
    """What a library's names say about a type."""

    make_template_argument: Words = Words()  # make<Shelf>(…) is a Shelf
    make_tuple: Words = Words()
    keep_type: Words = Words()  # keep(shelf) is what `shelf` is
    make_iterator: Words = Words()  # iterate(pots.begin(), pots.end()) is a sequence of what `pots` holds
    vague_types: Words = Words()  # `-> any` says less than the lambda's `return` does


STANDARD_TYPE_WORDS = TypeWords(
    make_template_argument=Words("make_shared", "make_unique", "static_cast", "dynamic_cast"),
    make_tuple=Words("make_tuple", "make_pair"),
    keep_type=Words("move", "ref", "forward"),
    make_iterator=Words(r"\w*iterator\w*"),
    vague_types=Words(r".*auto"),
)


def derivation(source: NativeSource, called: Callee, words: TypeWords) -> Derivation | None:
    """The type of what `called` returns, or holds if it is a field."""
    if called.body is None:
        scope, _, member = called.symbol.rpartition("::")
        is_function_template = called.template and not scope
        return Derivation(scope, (f"{member}<{called.template}>" if is_function_template else member,))
    brace, _ = called.body
    _, arrow, declared = source.code[called.start : brace].rpartition("->")
    if arrow and declared.strip() not in words.vague_types:
        return Derivation(source.type_at(declared, called.start))
    reader = _LambdaReader(source, called.start, words)
    values = [part for part in _own_returns(source, called.body) if source[part]]
    if not values and not _MAY_HIDE_RETURN.search(source.code, *called.body):
        return Derivation("void")
    # The others may return something else, if all are made objects of Python's.
    may_differ = len(values) > 1 and (bool(arrow) or any("cast" in source[part] for part in values))
    for value in reversed(values[-_RETURNS_TRIED:]):
        if found := reader.type_of(value, 0):
            return replace(found, is_guess=True) if may_differ else found
    return None


def type_of_literal(code: str) -> str:
    """Empty for anything else."""
    return next((type_ for type_, literal in _LITERALS.items() if literal.fullmatch(code)), "")


def _outside_brackets(source: NativeSource, part: Span) -> str:
    """The expression, with all that stands in brackets blanked."""
    return _BRACKETED.sub(lambda group: "_" * len(group[0]), source[part])


def _own_returns(source: NativeSource, body: Span) -> list[Span]:
    """Without those of the lambdas inside."""
    inner = [(each.end(), source.brackets.closing[each.end()]) for each in _LAMBDA_HEAD.finditer(source.code, *body)]
    return [part for part in source.returned(body) if not any(start < part[0] < end for start, end in inner)]


class _LambdaReader:
    """Finds the types of expressions in the lambda that begins at `start`."""

    def __init__(self, source: NativeSource, start: int, words: TypeWords) -> None:
        self._source, self._start, self._words = source, start, words

    def type_of(self, part: Span, depth: int) -> Derivation | None:
        source = self._source
        start, end = part
        if literal := type_of_literal(source[part]):
            return Derivation(literal)
        outside = _outside_brackets(source, part)
        if "?" in outside:
            arm = _FIRST_ARM.search(outside)
            return arm and self.type_of((start + arm.start("arm"), start + arm.end("arm")), depth + 1)
        if _GIVES_BOOL.search(outside):
            return Derivation("bool")
        start = skip(_PREFIX, source.code, start, end)
        name = name_after(source.brackets, start, end)
        if name is None or depth > _MOST_NESTED_VALUES:
            return None
        is_call = name.after < end and source.code[name.after] in "({"
        if not is_call:
            return self._after_steps(self._variable(name.text, start, depth), name.after, end)
        if last_part(name.text) in self._words.make_iterator:
            return self._sequence(name.after, depth)
        return self._after_steps(self._call(name, start, depth), source.brackets.closing[name.after] + 1, end)

    def _call(self, name: LeadingName, start: int, depth: int) -> Derivation | None:
        source, function = self._source, last_part(name.text)
        if function in self._words.make_template_argument and name.template:
            return Derivation(source.type_at(source[name.template], start))
        if function in self._words.make_tuple:
            items = (self.type_of(part, depth + 1) for part in source.arguments(name.after))
            return Derivation(f"tuple<{','.join(each.type if each and not each.steps else 'auto' for each in items)}>")
        if function in self._words.keep_type and (kept := source.argument(name.after, 0)):
            return self.type_of(kept, depth + 1)
        return Derivation("", (source.type_at(source.code[start : name.after], start),))

    def _sequence(self, opening: int, depth: int) -> Derivation | None:
        """The elements of `pots`, for the arguments `(pots.begin(), pots.end())`."""
        for argument in reversed(self._source.arguments(opening)):
            if found := self.type_of(argument, depth + 1):
                to_container = (step for step in found.steps if step not in _ENDS_OF_RANGE)
                return Derivation(found.type, (*to_container, "[]", "*"))
        return None

    def _after_steps(self, found: Derivation | None, at: int, end: int) -> Derivation | None:
        """`found`, followed by steps such as `.shelves()[0]`. None if anything else stands before `end`."""
        if found is None:
            return None
        code, brackets = self._source.code, self._source.brackets
        steps = list(found.steps)
        while at < end and (step := _STEP.match(code, at, end)):
            at = brackets.closing[step.start("bracket")] + 1 if step["bracket"] else step.end()
            if step["bracket"] != "(":
                steps.append(step["member"] or "[]")
        return Derivation(found.type, tuple(steps)) if brackets.skip_space(at, end) >= end else None

    def _variable(self, name: str, use: int, depth: int) -> Derivation | None:
        """The type of a parameter or a local variable, from its declaration before `use`."""
        source, at = self._source, self._start
        for _ in range(_MENTIONS_TRIED):
            at = source.code.find(name, at + 1, use)
            if at < 0:
                return None
            after = at + len(name)
            declared = _TYPE_BEFORE.match(source.code, self._start, at)
            if not declared or not self._is_whole_name(name, after):
                continue
            if declared["type"].strip() != "auto":
                return Derivation(source.type_at(declared["type"], at))
            equals = _EQUALS.match(source.code, after)
            return equals and self.type_of(source.brackets.expression(equals.end(), use), depth + 1)
        return None

    def _is_whole_name(self, name: str, end: int) -> bool:
        found = self._source.name_before(end)
        return found is not None and found.text == name and not self._source.code[end].isalnum()
