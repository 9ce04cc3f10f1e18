"""Reading and writing a `Signature`: from C++, from Python and as text."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from ..patterns.cpp.brackets import Brackets
from ..patterns.cpp.variables import declared_parameter
from ..patterns.expression import pattern
from ..patterns.python import scopes
from ..patterns.python.nodes import dotted
from ..patterns.types import parse_type
from .facts import Parameter, Passing, Signature

_IN_PYTHON = {"true": "True", "false": "False", "nullptr": "None", "NULL": "None", "nullopt": "None"}
_STRING = pattern(r'" (?: [^"\\\n] | \\ [^\n] )*+ "')
_NUMBER = pattern(r"(?P<digits> -? [\d.]++ (?: [eE] [-+]? \d++ )? ) [fFuUlL]*+")  # 1.5f, 10UL
_QUALIFIED = pattern(r"(?: \w++ :: )*? (?P<last_two> (?: \w++ :: )? (?P<last> \w++ ) )")  # kiln::Glaze::Matt
_LONGEST_DEFAULT = 60  # characters; a longer one would crowd out the signature
_ITEM = pattern(r"""(?P<item> (?: [^,()\[\]"']++ | "[^"]*+" | '[^']*+' | [(\[] (?: (?&item) | , )*+ [)\]] )++ )""")
_DEFINITION = pattern(r"def [ ]++ \w++ \( (?P<listed> .* ) \) \s*+ (?: -> (?P<result> .* ) )? \Z")
_MACRO = pattern(r"[A-Z] [A-Z\d_]++ (?: \s*+ \( .* )?")  # that stands alone in a list of parameters


def as_python(value: str) -> str:
    """A default value in C++, as Python would spell it if that is plain: `1.5` for `1.5f`, `True` for `true`."""
    value = value.strip() if _STRING.fullmatch(value.strip()) else " ".join(value.split())
    if number := _NUMBER.fullmatch(value):
        return number["digits"]
    if name := _QUALIFIED.fullmatch(value):
        return _IN_PYTHON.get(name["last"]) or name["last_two"].replace("::", ".")
    return value if len(value) <= _LONGEST_DEFAULT else "..."


def declared_parameters(listed: str) -> list[Parameter]:
    """Those of a C++ list such as `const Clay& clay, int`, which go by position. A `...` or a macro takes the rest."""
    parameters: list[Parameter] = []
    for number, (start, end) in enumerate(Brackets(listed).split(0, len(listed))):
        text = listed[start:end]
        type_, name = parse_type(text), declared_parameter(text).name
        has_name = name and name != type_.last and not text.endswith(">")
        may_be_several = "..." in text.rpartition(">")[2] or _MACRO.fullmatch(text)
        passing = "rest" if may_be_several else "position"
        if text != "void":
            parameters.append(Parameter(name if has_name else f"arg{number}", passing, type=str(type_)))
    return parameters


def with_names(declared: list[Parameter], named: list[Parameter], rest_types: Mapping[str, Passing]) -> Signature:
    """A function's parameters under the names that its binding gives. Without a name, one goes by position.

    The names go to the last of the parameters, since `self` gets none.
    """
    parameters = [replace(each, passing=rest_types.get(parse_type(each.type).last, each.passing)) for each in declared]
    takers = [number for number, each in enumerate(parameters) if each.passing == "position"]
    if len(takers) < len(named) <= len(parameters):  # the rest is named too
        named = [each for each, own in zip(named, parameters[-len(named) :], strict=True) if own.passing == "position"]
    if len(named) > len(takers):
        return Signature(tuple(named))
    unnamed = len(takers) - len(named)
    for number, given in zip(takers[unnamed:], named, strict=True):
        parameters[number] = replace(given, name=given.name or parameters[number].name, type=parameters[number].type)
    # A template's pack stands for a number that we do not know, and libraries differ in whether the rest is named.
    is_pack = any(each.passing == "rest" for each in declared)
    is_exact = not is_pack and (not named or len(takers) == len(parameters))
    return Signature(tuple(parameters), may_take_self=unnamed > 0, is_exact=is_exact)


def of_python(parameters: Iterable[scopes.Parameter]) -> tuple[Parameter, ...]:
    def passing(parameter: scopes.Parameter) -> Passing:
        if parameter.stars:
            return "rest" if parameter.stars == 1 else "rest of keywords"
        return parameter.only_by or "either"

    def converted(parameter: scopes.Parameter) -> Parameter:
        annotation = dotted(parameter.annotation) if parameter.annotation else ""
        return Parameter(parameter.name, passing(parameter), annotation, default="..." if parameter.default else "")

    return tuple(map(converted, parameters))


def items_in(listed: str) -> list[tuple[str, int]]:
    """The comma-separated parts of a list in Python or in a schema, each with its offset."""
    found = (item for item in _ITEM.finditer(listed) if item[0].strip())
    return [(item[0].strip(), item.end() - len(item[0].lstrip())) for item in found]


def read_python_signature(listed: str) -> Signature:
    """From `clay, /, heat=900, *, fast=False`."""
    return python_signature(item for item, _ in items_in(listed))


def python_signature(items: Iterable[str]) -> Signature:
    """From the parts of such a list. `$self` and `$module` are left out."""
    parameters: list[Parameter] = []
    passing: Passing = "either"
    for item in items:
        name, _, default = (part.strip() for part in item.partition("="))
        if name == "/":
            parameters = [replace(each, passing="position") for each in parameters]
        elif name.startswith("**"):
            parameters.append(Parameter(name[2:], "rest of keywords"))
        elif name.startswith("*"):
            parameters += [Parameter(name[1:], "rest")] if name[1:] else []
            passing = "keyword"
        elif not name.startswith("$"):
            parameters.append(Parameter(name, passing, default=default))
    return Signature(tuple(parameters))


class Definition(NamedTuple):
    parameters: tuple[Parameter, ...]  # without `self`
    result: str


def read_definition(text: str) -> Definition | None:
    """From `def fire(clay: Clay, heat: int = 900) -> Pot`."""
    found = _DEFINITION.search(text)
    if found is None:
        return None
    parameters = read_python_signature(found["listed"]).parameters
    split = ((each, *each.name.partition(":")) for each in parameters)
    annotated = [replace(each, name=name.strip(), annotation=type_.strip()) for each, name, _, type_ in split]
    return Definition(tuple(each for each in annotated if each.name != "self"), (found["result"] or "").strip())


def as_text(signature: Signature) -> str:
    """`(clay: Clay, /, heat: int = 900, *, fast: bool = False)`"""
    return f"({', '.join(parts_of(signature))})"


def parts_of(signature: Signature) -> list[str]:
    """Each parameter as text, and the `/` and `*` between them."""
    parts: list[str] = []
    passings = [parameter.passing for parameter in signature.parameters]
    for number, parameter in enumerate(signature.parameters):
        if parameter.passing == "keyword" and not {"keyword", "rest"} & set(passings[:number]):
            parts.append("*")
        parts.append(_parameter_as_text(parameter))
        if parameter.passing == "position" and "position" not in passings[number + 1 :]:
            parts.append("/")
    return parts


def as_plain_text(signature: Signature) -> str:
    """`(clay, /, heat=..., *, fast=...)`, which is all that decides whether a call fits."""
    bare = (Parameter(each.name, each.passing, default="..." if each.default else "") for each in signature.parameters)
    return as_text(Signature(tuple(bare)))


def _parameter_as_text(parameter: Parameter) -> str:
    name = {"rest": "*", "rest of keywords": "**"}.get(parameter.passing, "") + parameter.name
    if parameter.annotation:
        return f"{name}: {parameter.annotation}" + (f" = {parameter.default}" if parameter.default else "")
    return f"{name}={parameter.default}" if parameter.default else name
