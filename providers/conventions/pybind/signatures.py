"""What a bound function takes: the lambda's parameters, and the names and defaults that follow the function.

m.def("fire", [](Clay& clay, int heat) { … }, py::arg("clay"), py::kw_only(), "heat"_a = 900);
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ....patterns.cpp.callables import Callee
from ....patterns.expression import pattern
from ....patterns.text import Span
from ....patterns.types import parse_types
from ...facts import Parameter, Passing, Signature
from ...files import NativeFile
from ...signatures import as_python, declared_parameters, read_definition, with_names

_NAME = pattern(r"""
      [\w:]*? \b arg (?P<with_value> _v )? \s*+ (?P<opening> \( ) \s*+ (?: "(?P<name> \w*+ )" )?   # py::arg("heat"
    | "(?P<name> \w++ )" \s*+ _a \b                                                                # "heat"_a
    | "(?<= \b args \s* \( [^()]* " ) (?P<name> \w++ )"                                           # args("heat"
""")
_DIVIDER = pattern(r"[\w:]*? \b (?P<word> kw_only | pos_only ) \b")
_UP_TO_DEFAULT = pattern(r"(?: [^=()]++ | (?P<call> \( (?: [^()]++ | (?&call) )*+ \) ) )*+ = \s*+")  # arg("heat") =
TAKE_THE_REST: dict[str, Passing] = {
    "args": "rest",
    "Args": "rest",
    "kwargs": "rest of keywords",
    "KWArgs": "rest of keywords",
}
# An option that has no bearing on the parameters: a doc string, `py::keep_alive<1, 2>()`, `rv_policy::copy`, `fire_doc`
_NO_PARAMETER = pattern(r"""
      R?" | [\w:]*? (?i: doc | help | descr | policy | keep_alive | call_guard | is_operator | prepend | \b sig \b )
""")
_WRITTEN = pattern(r"[\w:]*? \b sig \s*+ (?=\()")
_TAKES_NONE = pattern(r"\. \s*+ none \s*+ \( \s*+ (?: true \s*+ )? \)")  # "clay"_a.none()
_NOTHING = pattern(r"[\w:]*? \b none \s*+ \( \)")  # py::none()


def signature(file: NativeFile, called: Callee | None, extras: list[Span], may_take_self: bool) -> Signature:
    """Of a function that is no lambda, the types are found later, where it is defined."""
    named = list(_named(file, extras))
    is_exact = _are_understood(file, extras) and called is not None and not called.is_adapted
    if called and called.body:
        joined = with_names(declared_parameters(called.parameters or ""), named, TAKE_THE_REST)
        found = replace(joined, is_exact=is_exact and joined.is_exact)
    else:
        found = Signature(tuple(named), may_take_self=True, lacks_types=True, is_exact=is_exact)
    return found if may_take_self else replace(found, may_take_self=False, is_static=True)


def as_written(file: NativeFile, extras: list[Span], seen: Signature | None) -> tuple[Signature | None, str]:
    """The signature with the types of `nb::sig("def fire(clay: Clay) -> Pot")`, if there is one, and its result."""
    for start, end in extras:
        option = _WRITTEN.match(file.source.code, start, end)
        text = option and file.source.literal(file.source.argument(option.end(), 0) or (end, end))
        if seen and text and (written := read_definition(text.value)):
            return replace(seen, written=written.parameters), written.result
    return seen, ""


def vectorized(scalar: Signature | None) -> Signature | None:
    """It takes arrays in place of numbers."""
    parameters = scalar and tuple(replace(each, type="") for each in scalar.parameters)
    return scalar and replace(scalar, parameters=parameters or (), lacks_types=False, is_exact=False)


def of_constructor(file: NativeFile, types: str, extras: list[Span]) -> Signature:
    """`py::init<Clay, int>()`"""
    declared = [Parameter(f"arg{n}", "position", type=str(type_)) for n, type_ in enumerate(parse_types(types))]
    joined = with_names(declared, list(_named(file, extras)), TAKE_THE_REST)
    is_exact = joined.is_exact and _are_understood(file, extras) and "..." not in types
    return Signature(joined.parameters, is_exact=is_exact)


def names_argument(file: NativeFile, option: Span) -> bool:
    return _NAME.match(file.source.text, *option) is not None


def _are_understood(file: NativeFile, extras: list[Span]) -> bool:
    """Any other, such as a macro or a variable, may name parameters or give them defaults."""
    source = file.source
    return all(
        _NAME.match(source.text, *part) or _DIVIDER.match(source.code, *part) or _NO_PARAMETER.match(source.code, *part)
        for part in extras
    )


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
            default, takes_none = _default(file, value), _TAKES_NONE.search(source.code, start, end) is not None
            found.append(Parameter(name, passing if name else "position", "", "", default, mark, takes_none))
    yield from found


def _default(file: NativeFile, value: Span | None) -> str:
    if value is None:
        return ""
    return "None" if _NOTHING.fullmatch(file.source[value]) else as_python(file.source.text[slice(*value)])
