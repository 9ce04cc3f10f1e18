"""What cffi is told of a library. Each declaration stands for its function where no source here defines that.

builder.cdef("int kiln_fire(int heat); enum { KILN_HOT, KILN_COLD };")

A build script may read those from files instead. So the headers around one that the build names count too:

setup(cffi_modules=["kiln/build.py:builder"])
"""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from ...patterns.cpp.brackets import Brackets
from ...patterns.cpp.mask import mask
from ...patterns.cpp.prototypes import declarations
from ...patterns.expression import pattern
from ...patterns.python.nodes import Attribute, Call, Constant, Expression, Name, Operation, String, parts, walk
from ..declarations import Binder
from ..facts import DECLARED_SYMBOLS, Binding, Declares
from ..files import NativeFile, PythonFile
from ..interfaces import Interface
from ..provider import Provider
from ..traits import Traits

CONVENTION = "cffi"

_CONSTANT = pattern(r"(?m) ^ [ \t]*+ \# [ \t]*+ define [ \t]++ (?P<name> \w++ )")
_BUILD_SCRIPT = pattern(r"""["'] ( [\w./-]+ \.py ) : \w++ ["']""")
_HEADER = pattern(r"""["'] ( [\w./-]+ \.h ) ["']""")
_ENDS_STRING = pattern(r"""["']++ \s*+ (?! [a-zA-Z]{0,2} ["'] | [%\#] )""")
_ESCAPED_LINE_END = pattern(r"\\ [n\n]")


def scan(file: PythonFile) -> Iterator[Binding | Declares]:
    calls = (found.call for found in file.calls(["cdef"]))
    texts = (each for call in calls for text in call.arguments[:1] for each in (text, *_added_to(file, text)))
    pieces = [piece for text in texts for piece in file.pieces(_unformatted(file, text))]
    strings = [piece for piece in pieces if isinstance(piece, String)]
    for string in strings:
        yield from _declared_in(file, string)
    if pieces:
        is_read = len(strings) == len(pieces) and all(_is_whole(file.text, each) for each in strings)
        yield Declares(is_read, () if is_read else tuple(_HEADER.findall(file.text)))


def _added_to(file: PythonFile, text: Expression) -> Iterator[Expression]:
    """`SOURCE += "int kiln_cool(void);"`"""
    for name in (each for each in walk([text]) if isinstance(each, Name)):
        for scope in file.module.chain(name.at):
            yield from scope.body.augmented.get(name.name, ())


def _unformatted(file: PythonFile, text: Expression) -> Expression:
    """Numbers that `"…".format` fills in declare nothing."""
    match file.value(text):
        case Call(Attribute(String() as template, "format")) as call:
            values = walk([file.value(each) or each for each in parts(call)[1:]])
            return template if all(isinstance(each, Constant | Operation) for each in values) else text
        case _:
            return text


def _is_whole(text: str, string: String) -> bool:
    """No other string is joined to it by standing beside it."""
    return _ENDS_STRING.match(text, string.at + len(_as_written(text, string))) is not None


def _declared_in(file: PythonFile, string: String) -> Iterator[Binding]:
    text = _ESCAPED_LINE_END.sub(" \n", _as_written(file.text, string))
    binder = Binder(CONVENTION, file.marks, lambda start, end: (string.at + start, string.at + end))
    yield from _declarations(binder, Brackets(mask(text).code))
    for found in _CONSTANT.finditer(text):
        yield Binding(binder.name(found["name"], found.span("name")), "constant", CONVENTION, (DECLARED_SYMBOLS,))


def interfaces(_name: str, text: str) -> Iterator[Interface]:
    for script in _BUILD_SCRIPT.findall(text) if "cffi" in text else ():
        yield Interface(CONVENTION, script, (posixpath.join(posixpath.dirname(script), "*.h"),))


def scan_header(file: NativeFile) -> Iterator[Binding]:
    yield from _declarations(Binder(CONVENTION, file.marks, file.source.span), file.source.brackets)
    for macro, span in file.source.macros():
        if macro.parameters is None and macro.body:
            yield Binding(file.name(macro.name, span), "constant", CONVENTION, (DECLARED_SYMBOLS,))


def _declarations(binder: Binder, brackets: Brackets) -> Iterator[Binding]:
    for each in declarations(brackets):
        if each.kind == "function":
            yield replace(binder.function(each, each.name, DECLARED_SYMBOLS, ""), bodies=())
        elif each.kind in ("enum", "variable"):
            constants = each.members if each.kind == "enum" else [each]
            yield from (binder.variable(constant, constant.name, DECLARED_SYMBOLS) for constant in constants)


def _as_written(text: str, string: String) -> str:
    """Up to the quotes that it begins with."""
    quote = text[string.at - 1]
    quotes = quote * 3 if text.endswith(quote * 3, 0, string.at) else quote
    return text[string.at : text.find(quotes, string.at)]


PROVIDER = Provider(CONVENTION, markers=(".cdef(",), scan=scan, traits=Traits(generated_from_name=(CONVENTION,)))
HEADER_PROVIDER = Provider(
    CONVENTION, markers=(), scan=scan_header, interfaces=interfaces, interface_names=("setup.py", "pyproject.toml")
)
