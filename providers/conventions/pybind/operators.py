"""Special methods that are written as C++ expressions: `.def(py::self + float())` is `__add__`."""

from typing import NamedTuple

from ....patterns.cpp.source import NativeSource
from ....patterns.expression import pattern
from ....patterns.python.specials import ARITHMETIC, COMPARISONS, MIRRORED
from ....patterns.text import Span

_SELF = r"(?: \w++ :: )*+ self \b"
_SIGN = r"(?P<sign> (?: << | >> | [-+*/%&|^<>] ) =? | == | != )"
_FORMS = {
    "left": pattern(rf"{_SELF} \s*+ {_SIGN} .+"),  # py::self + float()
    "right": pattern(rf".+ [)}}] \s*+ {_SIGN} \s*+ {_SELF}"),  # float() + py::self
    "unary": pattern(rf"(?P<sign> [-+~!] ) \s*+ {_SELF}"),  # -py::self
    "call": pattern(rf"(?: \w++ :: )*+ (?P<sign> \w++ ) \s*+ \( \s*+ {_SELF} [^()]*+ \)"),  # hash(py::self)
}
_NAMES = {
    "left": ARITHMETIC | {f"{sign}=": f"i{name}" for sign, name in ARITHMETIC.items()} | COMPARISONS,
    "right": {sign: f"r{name}" for sign, name in ARITHMETIC.items()} | MIRRORED,
    "unary": {"-": "neg", "+": "pos", "~": "invert", "!": "bool"},
    "call": {"int_": "int", "float_": "float"} | {name: name for name in ("hash", "abs", "str", "repr", "pow")},
}


class Operator(NamedTuple):
    """`form` is a key of `_FORMS`."""

    method: str
    sign: Span
    form: str


def operator_in(source: NativeSource, part: Span) -> Operator | None:
    if "self" not in source[part]:
        return None
    for form, expression in _FORMS.items():
        if (found := expression.fullmatch(source.code, *part)) and (name := _NAMES[form].get(found["sign"])):
            return Operator(f"__{name}__", found.span("sign"), form)
    return None
