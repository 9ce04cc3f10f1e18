"""Reading parameters and defaults, for the providers that state a `Signature`."""

from msgspec.structs import replace

from ..patterns.cpp.brackets import Brackets
from ..patterns.cpp.variables import declared_parameter
from ..patterns.expression import pattern
from ..patterns.types import parse_type
from .facts import Parameter, Passing, Signature

_IN_PYTHON = {"true": "True", "false": "False", "nullptr": "None", "NULL": "None", "nullopt": "None"}
_NUMBER = pattern(r"(?P<digits> -? [\d.]++ (?: [eE] [-+]? \d++ )? ) [fFuUlL]*+")  # 1.5f, 10UL
_QUALIFIED = pattern(r"(?: \w++ :: )*? (?P<last_two> (?: \w++ :: )? (?P<last> \w++ ) )")  # kiln::Glaze::Matt
_LONGEST_DEFAULT = 60  # characters; a longer one would crowd out the signature
_ITEM = pattern(r"""(?P<item> (?: [^,()\[\]"']++ | "[^"]*+" | '[^']*+' | [(\[] (?: (?&item) | , )*+ [)\]] )++ )""")


def as_python(value: str) -> str:
    """A default value in C++, as Python would spell it if that is plain: `1.5` for `1.5f`, `True` for `true`."""
    value = " ".join(value.split())
    if number := _NUMBER.fullmatch(value):
        return number["digits"]
    if name := _QUALIFIED.fullmatch(value):
        return _IN_PYTHON.get(name["last"]) or name["last_two"].replace("::", ".")
    return value if len(value) <= _LONGEST_DEFAULT else "..."


def declared_parameters(listed: str) -> list[Parameter]:
    """Those of a C++ list such as `const Clay& clay, int`, which go by position."""
    parameters: list[Parameter] = []
    for number, (start, end) in enumerate(Brackets(listed).split(0, len(listed))):
        text = listed[start:end]
        type_, name = parse_type(text), declared_parameter(text).name
        has_name = name and name != type_.last and not text.endswith(">")
        parameters.append(Parameter(name if has_name else f"arg{number}", "position", type=str(type_)))
    return parameters


def items_in(listed: str) -> list[tuple[str, int]]:
    """The comma-separated parts of a list in Python or in a schema, each with its offset."""
    found = (item for item in _ITEM.finditer(listed) if item[0].strip())
    return [(item[0].strip(), item.end() - len(item[0].lstrip())) for item in found]


def read_python_signature(listed: str) -> Signature:
    """From `clay, /, heat=900, *, fast=False`. `$self` and `$module` are left out."""
    parameters: list[Parameter] = []
    passing: Passing = "either"
    for item, _ in items_in(listed):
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
