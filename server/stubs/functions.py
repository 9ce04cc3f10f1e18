"""A function or a method, with its overloads."""

import keyword
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.python.specials import RICH_COMPARISONS, is_special
from ...providers import TRAITS
from ...providers.facts import Parameter, Signature
from ...providers.signatures import parts_of
from ..bindings.links import Link
from ..bindings.python_types import MAYBE_NONE, NONE, SELF, UNKNOWN, PythonType, union
from ..features.hover import doc_of
from ..features.signatures import TypedParameter, signature_of
from ..project import Project
from .names import Names
from .text import default_text, definition

Parameters = tuple[TypedParameter, ...]

_ANYTHING: Parameters = (
    TypedParameter(Parameter("args", "rest"), UNKNOWN),
    TypedParameter(Parameter("kwargs", "rest of keywords"), UNKNOWN),
)
_OPERATORS = "add sub mul matmul truediv floordiv mod divmod lshift rshift and xor or".split()
_WITHOUT_PARAMETERS = "len iter next repr str hash bool int float index neg pos abs invert await aiter anext".split()
# What Python passes to the special methods whose bindings do not say.
_PASSED = {
    **{f"__{name}__": () for name in _WITHOUT_PARAMETERS},
    **{f"__{form}{name}__": ("other",) for name in _OPERATORS for form in ("", "r", "i")},
    **dict.fromkeys(RICH_COMPARISONS, ("other",)),
    **dict.fromkeys(("__getitem__", "__delitem__", "__contains__"), ("key",)),
    "__setitem__": ("key", "value"),
    "__buffer__": ("flags",),
    "__set__": ("instance", "value"),
    "__delete__": ("instance",),
}
# What Python demands of them.
_RETURNED = {
    **{f"__{name}__": PythonType(name) for name in ("str", "bool", "int", "float")},
    **dict.fromkeys(("__len__", "__hash__", "__index__"), PythonType("int")),
    **dict.fromkeys(("__init__", "__setitem__", "__delitem__", "__setattr__", "__set__", "__delete__"), NONE),
    "__repr__": PythonType("str"),
    "__contains__": PythonType("bool"),
    "__buffer__": PythonType("memoryview"),
    "__new__": SELF,
}


class Overload(NamedTuple):
    parameters: Parameters
    result: PythonType
    doc: str


class Scope(NamedTuple):
    """Where a declaration stands. A module has a `depth` of 0, and no `members` that hide types."""

    names: Names
    depth: int = 0
    members: frozenset[str] = frozenset()
    has_self: bool = False  # whether `Self` may be used, as it may not in a metaclass

    def annotation(self, type_: PythonType) -> str:
        return self.names.annotation(type_ if self.has_self or SELF not in type_.options else UNKNOWN, self.members)


def function_lines(project: Project, name: str, links: tuple[Link, ...], scope: Scope) -> list[str]:
    receiver, decorator = _receiver(name, links[0]) if scope.depth else ("", "")
    written: dict[tuple[str, ...], Overload] = {}
    for each in sorted((_overload(project, name, link, receiver) for link in links), key=_floats_taken):
        parts = _parts(each.parameters, scope)
        earlier = written.setdefault(parts, each)
        written[parts] = earlier._replace(result=each.result if each.result == earlier.result else UNKNOWN)
    decorators = [scope.names.imported("typing.overload")] if len(written) > 1 else []
    decorators += [scope.names.imported(decorator)] if decorator else []
    lines: list[str] = []
    for parts, each in zip(written, _with_safe_results(list(written.values())), strict=True):
        lines += (f"@{each}" for each in decorators)
        listed = [receiver, *parts] if receiver else list(parts)
        lines += definition(name, listed, scope.annotation(each.result), each.doc, scope.depth)
    return lines


def _floats_taken(overload: Overload) -> int:
    """To a checker an `int` is a `float`, so one that takes those must come later."""
    return sum(type_.of == "float" for _, type_ in overload.parameters)


def _receiver(name: str, link: Link) -> tuple[str, str]:
    """The first parameter of a method, and its decorator."""
    if name in ("__new__", "__class_getitem__", "__init_subclass__"):
        return "cls", ""
    if link.binding.access == "class":
        return "cls", "classmethod"
    return ("", "staticmethod") if link.binding.access == "static" and not is_special(name) else ("self", "")


def _overload(project: Project, name: str, link: Link, receiver: str) -> Overload:
    parameters, result, is_exact = signature_of(project, link)
    if not is_exact and parameters is not None:
        parameters = _as_far_as_sure(parameters, link.binding.convention)
    if receiver and name in _PASSED:
        parameters = _as_python_passes(name, parameters)
    result = _as_python_sees(name, result) if receiver else result
    return Overload(_valid(_ANYTHING if parameters is None else parameters, receiver), result, doc_of(project, link))


def _as_far_as_sure(parameters: Parameters, convention: str) -> Parameters | None:
    """Of a signature that is not exact. It says nothing without keywords, and a generator converts in its own ways."""
    if all(each.passing == "position" for each, _ in parameters):
        return None
    is_generated = convention in TRAITS.generated_from_name
    return tuple(each._replace(type=UNKNOWN) if is_generated else each for each in parameters)


def _as_python_sees(name: str, result: PythonType) -> PythonType:
    """The result of a special method."""
    if name == "__next__":  # None ends the iteration
        return union(each for each in result.options if each not in (NONE, MAYBE_NONE))
    if name == "__exit__" and result.of == "bool":  # a checker would take that for one that swallows exceptions
        return union((result, NONE))
    is_in_place = name in (f"__i{each}__" for each in _OPERATORS)
    return SELF if is_in_place and result == NONE else _RETURNED.get(name, result)


def _as_python_passes(name: str, parameters: Parameters | None) -> Parameters:
    names = _PASSED[name]
    types = (
        [type_ for _, type_ in parameters] if parameters and len(parameters) == len(names) else [UNKNOWN] * len(names)
    )
    if name in ("__eq__", "__ne__"):
        types = [PythonType("object")]
    return tuple(TypedParameter(Parameter(own, "position"), type_) for own, type_ in zip(names, types, strict=True))


def _valid(parameters: Parameters, receiver: str) -> Parameters:
    """As Python's syntax allows: each name once, no keyword for a name, and defaults and ways of passing in order."""
    passings = [each.passing for each, _ in parameters]
    taken, valid, has_default = {receiver}, list[TypedParameter](), False
    for number, (each, type_) in enumerate(parameters):
        name = each.name if each.name.isidentifier() else f"arg{number}"
        while name in taken or keyword.iskeyword(name):
            name += "_"
        passing = each.passing
        if passing in ("position", "either") and "rest" in passings[:number]:
            passing = "keyword"
        elif passing == "either" and "position" in passings[number:]:
            passing = "position"
        is_positional = passing in ("position", "either")
        default = each.default or ("..." if has_default and is_positional else "")
        has_default |= bool(default) and is_positional
        taken.add(name)
        valid.append(TypedParameter(replace(each, name=name, passing=passing, default=default), type_))
    is_in_order = passings.count("rest") < 2 and "rest of keywords" not in passings[:-1]
    return tuple(valid) if is_in_order else _ANYTHING


def _parts(parameters: Parameters, scope: Scope) -> tuple[str, ...]:
    def written(each: Parameter, type_: PythonType) -> Parameter:
        types = [option.of for option in type_.options if isinstance(option.of, str)] if type_.is_known else None
        default = each.default and not each.passing.startswith("rest") and default_text(each.default, types)
        return replace(each, annotation=scope.annotation(type_), default=default or "")

    return tuple(parts_of(Signature(tuple(written(*each) for each in parameters))))


def _with_safe_results(overloads: list[Overload]) -> list[Overload]:
    """A checker takes the first that fits. One whose types are not known fits a later one's calls too."""

    def may_take_others_calls(number: int, one: Overload) -> bool:
        differs = any(other.result != one.result for other in overloads[number + 1 :])
        return differs and not all(_is_wholly_known(type_) for _, type_ in one.parameters)

    return [
        each._replace(result=UNKNOWN) if may_take_others_calls(number, each) else each
        for number, each in enumerate(overloads)
    ]


def _is_wholly_known(type_: PythonType) -> bool:
    return type_.is_known and type_.of != "object" and all(map(_is_wholly_known, type_.arguments))
