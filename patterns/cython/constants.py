"""The values of expressions that are made of literals, worked out from their syntax."""

import ast
import operator
from collections.abc import Callable
from typing import Any, cast

_LONGEST = 10_000  # items of a list, or characters of a string; `a = a + a` doubles it


class Unknown:
    """The class itself is the value of whatever is no literal."""


Names = dict[str, object]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "zip": zip,
    "enumerate": enumerate,
    "list": list,
    "tuple": tuple,
    "sorted": sorted,
    "reversed": reversed,
    "range": range,
    "len": len,
}
_METHODS = ("items", "keys", "values", "upper", "lower", "capitalize", "title", "split", "startswith", "endswith")
_OPERATORS: dict[type, Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def value_of(node: ast.expr, names: Names) -> Any:
    try:
        value = _value_of(node, names)
        is_too_long = type(value) in (str, list) and len(value) > _LONGEST
        return Unknown if is_too_long else value
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        return Unknown


def items_of(value: object) -> list[object] | None:
    """None if they are not known."""
    return list(cast(list[object], value)) if isinstance(value, list | dict | str) else None


def assign(target: ast.expr, value: object, names: Names) -> None:
    match target:
        case ast.Name(id=name):
            names[name] = value
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            items = items_of(value) or []
            for number, inner in enumerate(targets):
                assign(inner, items[number] if len(items) == len(targets) else Unknown, names)
        case _:
            pass


def _value_of(node: ast.expr, names: Names) -> Any:
    """Every sequence is a list. Its items may be unknown."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return names.get(name, Unknown)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [value_of(item, names) for item in items]
        case ast.Dict(keys=keys, values=values) if all(keys):
            return {
                value_of(key, names): value_of(value, names) for key, value in zip(keys, values, strict=True) if key
            }
        case ast.Subscript(value=whole, slice=index):
            return _known(whole, names)[_known(index, names)]
        case ast.BinOp(left=left, op=sign, right=right) | ast.Compare(left=left, ops=[sign], comparators=[right]):
            return _OPERATORS[type(sign)](_known(left, names), _known(right, names))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return not _known(operand, names)
        case ast.BoolOp(op=sign, values=operands):
            return (all if isinstance(sign, ast.And) else any)(_known(each, names) for each in operands)
        case ast.IfExp(test=test, body=one, orelse=other):
            return value_of(one if _known(test, names) else other, names)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name not in names:
            return _as_lists(_FUNCTIONS[name](*(_known(each, names) for each in arguments)))
        case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=arguments, keywords=[]) if name in _METHODS:
            return _as_lists(getattr(_known(receiver, names), name)(*(_known(each, names) for each in arguments)))
        case _:
            return Unknown


def _known(node: ast.expr, names: Names) -> Any:
    if (value := value_of(node, names)) is Unknown:
        raise ValueError("it is no literal")
    return value


def _as_lists(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, range) and len(value) > _LONGEST:
        return Unknown
    return [list(cast(tuple[object, ...], item)) if isinstance(item, tuple) else item for item in value]
