"""The comment from which Argument Clinic writes a function's parser.

/*[clinic input]
@classmethod
Shelf.make
    slots: int = 3
    /
Makes one.
[clinic start generated code]*/
"""

from typing import NamedTuple

from msgspec.structs import replace

from ....patterns.expression import pattern
from ....patterns.outline import Function
from ...facts import Signature
from ...files import NativeFile
from ...signatures import python_signature

_OPENING, _CLOSING = "/*[clinic input]", "[clinic start generated code]*/"
_BLOCK = pattern(r"""
    \s*+ (?: @ [^\n]*+ \n )*+ (?P<head> [^\n]*+ ) \n
    (?P<parameters> (?: [ \t]*+ \n | [ \t] [^\n]*+ \n )*+ ) (?P<doc> .* )
""")
# `clay as pot: str(accept={str, NoneType}) = None`
_PARAMETER = pattern(r"""
    (?P<name> \*{0,2} \w++ ) (?: [ ]++ as [ ]++ \w++ )? [ ]*+ : [ ]*+ (?P<converter> \w++ | ["'] [^"']*+ ["'] )
    (?P<options> \( (?: [^()]++ | (?&options) )*+ \) )? (?P<default> .* )
""")
_INTEGERS = "int short long long_long size_t Py_ssize_t unsigned_char unsigned_short unsigned_int unsigned_long"
_CONVERTERS = {
    **dict.fromkeys((*_INTEGERS.split(), "unsigned_long_long"), "int"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("str", "unicode"), "str"),
    "bool": "bool | int",
    "Py_buffer": "ReadableBuffer",
    "PyBytesObject": "bytes",
}
_NO_ARGUMENTS = ("self", "defining_class")
_FARTHEST = 200  # characters from the comment to the function's name


class Described(NamedTuple):
    signature: Signature
    result: str
    doc: str


def described(file: NativeFile, function: Function) -> Described | None:
    """None also for a copy of another function, and for one with optional groups."""
    text = file.source.text
    end = text.rfind(_CLOSING, max(0, function.opening - _FARTHEST), function.opening)
    start = text.rfind(_OPENING, 0, max(end, 0))
    block = _BLOCK.match(text, start + len(_OPENING), end) if start >= 0 else None
    if block is None or "=" in block["head"]:
        return None
    lines = [line for line in block["parameters"].replace("\\\n", " ").split("\n") if line.strip()]
    indent = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    entries, annotations = list[str](), dict[str, str]()
    for line in (line.strip() for line in lines if not line[indent].isspace() and line[indent] != "#"):
        found = _PARAMETER.match(line)
        if not found and line[0] not in "/*":
            return None
        if not found:
            entries.append(line[0])
        elif found["converter"] not in _NO_ARGUMENTS:
            entries.append(found["name"] + found["default"].replace("NULL", "..."))
            is_plain = "accept" not in (found["options"] or "") and found["name"][0] != "*"
            annotations[found["name"]] = _CONVERTERS.get(found["converter"], "") if is_plain else ""
    parameters = python_signature(entries).parameters
    annotated = tuple(replace(each, annotation=annotations.get(each.name, "")) for each in parameters)
    result = block["head"].partition("->")[2].strip()
    result = "bool" if result == "bool" else _CONVERTERS.get(result, "")
    return Described(Signature(annotated, is_exact=True), result, block["doc"].strip())
