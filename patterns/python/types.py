"""Annotations in Python's syntax, as trees of names."""

import ast
from functools import lru_cache

from ..types import Type

UNION, ELLIPSIS = "|", "..."
# For a result that is None on some path. Most callers rightly do not check, so it must not make them fail.
MAYBE_NONE = "MaybeNone"


@lru_cache(maxsize=4096)
def parse_annotation(text: str) -> Type:
    """One that is not understood is a type with the whole text for its name."""
    try:
        return _type_of(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        return Type(text)


def _type_of(node: ast.expr) -> Type:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return Type(UNION, (_type_of(left), _type_of(right)))
        case ast.Subscript(generic, index) if not isinstance(index, ast.Slice):  # as in Cython's `int[:]`
            arguments = index.elts if isinstance(index, ast.Tuple) else [index]
            return Type(ast.unparse(generic), tuple(map(_type_of, arguments)))
        case ast.Constant(str(quoted)):
            return parse_annotation(quoted)
        case _:
            return Type(ast.unparse(node))
