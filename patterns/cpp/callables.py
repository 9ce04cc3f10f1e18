"""What an expression such as `static_cast<int (Shelf::*)()>(&Shelf::size)` calls, and the type that it returns."""

from typing import NamedTuple

from ..expression import pattern, skip
from ..names import last_part
from ..text import Span
from ..types import Derivation
from .names import tidy
from .source import NativeSource

_PREFIX = pattern(r"[\s&*+]*+")
_NAME_PART = pattern(r"\s*+ (?: ::\s*+ )? (?: template \s++ )? (?P<word> operator\s*+\(\) | [^\W\d]\w*+ ) \s*+")
_NO_FUNCTION = frozenset(("NULL", "nullptr", "true", "false"))
_LAMBDA_BODY = pattern(r"[^{};]{0,300}+ \{")
_RETURN = pattern(r"\b return \b \s*+ (?!;)")
_STEP = pattern(
    r"\s*+ (?: (?: \. | -> ) \s*+ (?: template\s++ )? (?P<member> \w++ ) \s*+ (?:<[^<>;]*+>)? | (?P<bracket> [(\[] ) )"
)
_OPERAND = pattern(r"[\s&*]*+ (?: new \s++ )?")
_DECLARED = pattern(r"(?r) (?P<type> [\w:]++ \s*+ (?: <[^;(){}]*> )? ) [\s&*]*+ (?: const [\s&*]++ )?")
_INITIALISER = pattern(r"\s*+ = \s*+")
_MAKERS = frozenset(("make_shared", "make_unique", "make_intrusive", "static_cast", "dynamic_cast"))
_PASSES_ON = frozenset(("move", "cast", "ref", "forward"))
_DEEPEST = 8


class Callee(NamedTuple):
    """A `symbol`, with the `parameters` that a cast picks an overload by; or a lambda at `start`, with its `body`."""

    symbol: str
    start: int
    parameters: str | None = None
    body: Span | None = None
    template: str = ""


def callee(source: NativeSource, part: Span, parameters: str | None = None, depth: int = 0) -> Callee | None:
    code, closing = source.code, source.brackets.closing
    start, end = skip(_PREFIX, code, *part), part[1]
    if start >= end or depth > _DEEPEST:
        return None
    if code[start] == "[":
        opening = source.brackets.skip_space(closing[start] + 1)
        listed = (opening + 1, closing[opening]) if code[opening : opening + 1] == "(" else (opening, opening - 1)
        brace = _LAMBDA_BODY.match(code, min(listed[1] + 1, end), end)
        return brace and Callee("", start, tidy(source[listed]), (brace.end() - 1, closing[brace.end() - 1]))
    if code[start] == "(":
        if closing[start] + 1 >= end:
            return callee(source, (start + 1, closing[start]), parameters, depth + 1)
        return callee(source, (closing[start] + 1, end), _cast_parameters(code[start + 1 : closing[start]]), depth + 1)
    name, template, after = _qualified_name(source, start, end)
    if not name or name in _NO_FUNCTION:
        return None
    if after >= end:
        scope, _, member = name.rpartition("::")
        scope = scope and source.type_at(scope, start).partition("<")[0].removeprefix("typename ")
        return Callee(
            f"{scope}::{member}" if scope else name, start, parameters, None, tidy(source[template]) if template else ""
        )
    if code[after] not in "({":
        return None
    if template and name.endswith("overload_cast"):
        parameters = tidy(source[template])
    elif template and name.endswith("_cast"):
        parameters = _cast_parameters(source[template])
    inside = source.arguments(after) or ([template] if template and code[template[0]] == "&" else [])
    ordered = inside[::-1] if last_part(name) == "dispatch" else inside
    return next(filter(None, (callee(source, item, parameters, depth + 1) for item in ordered)), None)


def derivation(source: NativeSource, called: Callee) -> Derivation | None:
    """The type of what `called` returns, or holds if it is a field."""
    if called.body is None:
        scope, _, member = called.symbol.rpartition("::")
        return Derivation(scope, (f"{member}<{called.template}>" if called.template and not scope else member,))
    _, arrow, declared = source.code[called.start : called.body[0]].rpartition("->")
    if arrow and not declared.rstrip().endswith(("object", "auto", "handle")):
        return Derivation(source.type_at(declared, called.start))
    for statement in reversed(list(_RETURN.finditer(source.code, *called.body))[-3:]):
        end = source.brackets.expression_end(statement.end(), called.body[1])
        if found := _type_of(source, (statement.end(), end), called.start, 0):
            return found
    return None


def _type_of(source: NativeSource, part: Span, scope: int, depth: int) -> Derivation | None:
    code, end = source.code, part[1]
    start = skip(_OPERAND, code, *part)
    name, template, at = _qualified_name(source, start, end)
    if not name or depth > _DEEPEST:
        return None
    if code[at : at + 1] in ("(", "{") and at < end:
        inside, last = source.arguments(at), last_part(name)
        if "iterator" in last:
            items = (_type_of(source, item, scope, depth + 1) for item in reversed(inside))
            found = next(filter(None, items), None)
            steps = found and [step for step in found.steps if step not in ("begin", "end", "cbegin", "cend")]
            return found and Derivation(found.type, (*(steps or ()), "[]", "*"))
        if last in _MAKERS and template:
            found = Derivation(source.type_at(source[template], start))
        elif last in _PASSES_ON and inside:
            found = _type_of(source, inside[0], scope, depth + 1)
        else:
            found = Derivation("", (source.type_at(code[start:at], start),))
        at = source.brackets.closing[at] + 1
    else:
        found = _variable_type(source, name, scope, start, depth)
    while found and at < end and (step := _STEP.match(code, at, end)):
        at = source.brackets.closing[step.end() - 1] + 1 if step["bracket"] else step.end()
        if step["bracket"] != "(":
            found = Derivation(found.type, (*found.steps, step["member"] or "[]"))
    return found if source.brackets.skip_space(at, end) >= end else None


def _variable_type(source: NativeSource, name: str, scope: int, use: int, depth: int) -> Derivation | None:
    at = scope
    for _ in range(20):
        at = source.code.find(name, at + 1, use)
        if at < 0:
            break
        whole = source.name_before(at + len(name))
        declared = _DECLARED.match(source.code, scope, at)
        if not whole or whole.text != name or source.code[at + len(name)].isalnum() or not declared:
            continue
        if declared["type"].strip() != "auto":
            return Derivation(source.type_at(declared["type"], at))
        value = _INITIALISER.match(source.code, at + len(name))
        return value and _type_of(
            source, (value.end(), source.brackets.expression_end(value.end(), use)), scope, depth + 1
        )
    return None


def _qualified_name(source: NativeSource, at: int, end: int) -> tuple[str, Span | None, int]:
    """The name that begins at `at`, its last template arguments, and the offset of what follows it."""
    parts: list[str] = []
    template = None
    while (
        at < end
        and (not parts or source.code.startswith("::", at))
        and (part := _NAME_PART.match(source.code, at, end))
    ):
        parts.append(part["word"])
        at, template = part.end(), None
        if source.code[at : at + 1] == "<" and (after := source.brackets.template_end(at)):
            at, template = source.brackets.skip_space(after), (source.brackets.skip_space(at + 1), after - 1)
    return "::".join(parts), template, at


def _cast_parameters(cast: str) -> str | None:
    """`int, bool` from `void (Shelf::*)(int, bool) const`."""
    _, pointer, rest = tidy(cast).partition("*)(")
    return rest.rpartition(")")[0] if pointer else None
