"""What a bound function takes: the lambda's parameters, and the names and defaults that follow the function.

m.def("fire", [](Clay& clay, int heat) { … }, py::arg("clay"), py::kw_only(), "heat"_a = 900);
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ....patterns.cpp.callables import Callee
from ....patterns.expression import pattern
from ....patterns.text import Span
from ....patterns.types import parse_type, parse_types
from ...facts import Parameter, Passing, Signature
from ...files import NativeFile
from ...signatures import as_python, declared_parameters

_NAME = pattern(r"""
      [\w:]*? \b arg (?P<with_value> _v )? \s*+ (?P<opening> \( ) \s*+ (?: "(?P<name> \w*+ )" )?   # py::arg("heat"
    | "(?P<name> \w++ )" \s*+ _a \b                                                                # "heat"_a
    | "(?<= \b args \s* \( [^()]* " ) (?P<name> \w++ )"                                           # args("heat"
""")
_DIVIDER = pattern(r"[\w:]*? \b (?P<word> kw_only | pos_only ) \b")
_UP_TO_DEFAULT = pattern(r"(?: [^=()]++ | (?P<call> \( (?: [^()]++ | (?&call) )*+ \) ) )*+ = \s*+")  # arg("heat") =
_TAKE_THE_REST: dict[str, Passing] = {"args": "rest", "kwargs": "rest of keywords"}
_NOTHING = pattern(r"[\w:]*? \b none \s*+ \( \)")  # py::none()


def signature(file: NativeFile, called: Callee | None, extras: list[Span], may_take_self: bool) -> Signature:
    """Of a function that is no lambda, the types are found later, where it is defined."""
    named = list(_named(file, extras))
    if called and called.body:
        return _joined(declared_parameters(called.parameters or ""), named, may_take_self)
    return Signature(tuple(named), may_take_self=may_take_self, lacks_types=True)


def of_constructor(file: NativeFile, types: str, extras: list[Span]) -> Signature:
    """`py::init<Clay, int>()`"""
    declared = [Parameter(f"arg{n}", "position", type=str(type_)) for n, type_ in enumerate(parse_types(types))]
    return _joined(declared, list(_named(file, extras)), may_take_self=False)


def _joined(declared: list[Parameter], named: list[Parameter], may_take_self: bool) -> Signature:
    """The names go to the last of the parameters, since `self` gets none. Without a name, one goes by position."""
    parameters = [
        replace(each, passing=_TAKE_THE_REST.get(parse_type(each.type).last, "position")) for each in declared
    ]
    takers = [number for number, each in enumerate(parameters) if each.passing == "position"]
    if not named or len(named) > len(takers):
        return Signature(tuple(named or parameters), may_take_self=may_take_self and not named)
    unnamed = len(takers) - len(named)
    for number, given in zip(takers[unnamed:], named, strict=True):
        parameters[number] = replace(given, name=given.name or parameters[number].name, type=parameters[number].type)
    return Signature(tuple(parameters), may_take_self=may_take_self and unnamed > 0)


def _named(file: NativeFile, extras: list[Span]) -> Iterator[Parameter]:
    source, found, passing = file.source, list[Parameter](), "either"
    for start, end in extras:
        if divider := _DIVIDER.match(source.code, start, end):
            if divider["word"] == "kw_only":
                passing = "keyword"
            else:
                found = [replace(each, passing="position") for each in found]
        elif argument := _NAME.match(source.text, start, end):
            value = source.argument(argument.start("opening"), 1) if argument["with_value"] else None
            if equals := _UP_TO_DEFAULT.match(source.code, start, end):
                value = equals.end(), end
            name = argument["name"] or ""
            mark = file.marks.at(source.span(*argument.span("name"))) if name else None
            found.append(Parameter(name, passing if name else "position", default=_default(file, value), mark=mark))
    yield from found


def _default(file: NativeFile, value: Span | None) -> str:
    if value is None:
        return ""
    return "None" if _NOTHING.fullmatch(file.source[value]) else as_python(file.source.text[slice(*value)])
