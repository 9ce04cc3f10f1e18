"""TensorFlow's ops, from which its build generates Python functions.

REGISTER_OP("FireClay").Input("clay: float").Attr("heat: int = 900").Output("pot: float");
REGISTER_KERNEL_BUILDER(Name("FireClay").Device(DEVICE_GPU), FireClayOp<float>);

gen_kiln_ops.fire_clay(clay)
tf.raw_ops.FireClay(clay=clay)
tf.load_op_library("kiln.so").fire_clay(clay)
"""

import keyword
from collections.abc import Iterator

from msgspec.structs import replace

from ...patterns.cpp.source import NativeSource
from ...patterns.cpp.words import Words
from ...patterns.expression import pattern
from ...patterns.types import parse_type
from ..facts import Binding, Body, Escape, Export, Fact, Implementation, Mark, Parameter, Registry, Signature, Text
from ..files import NativeFile, PythonFile
from ..provider import Provider
from ..traits import Traits

CONVENTION = "tensorflow"

_OPS = Registry("tensorflow.raw_ops")
_REGISTERS_OP = Words("REGISTER_OP")
_REGISTERS_KERNEL = Words("REGISTER_KERNEL_BUILDER")
_LINK = pattern(r"\s*+ \. \s*+ (?P<method> \w++ ) \s*+ (?=\()")  # .Input(
_SPECIFICATION = pattern(
    r"\s*+ (?P<name> \w++ ) \s*+ : (?P<type> (?: [^=]++ | (?<= > ) = )*+ ) (?: = \s*+ (?P<default> .* ) )?"
)
_KERNEL = pattern(r"""
    \b Name \s*+ \( \s*+ " (?P<name> [\w>]++ ) " \s*+ \)
    (?: [^;]*? \b DEVICE_ (?P<device> [A-Z]++ ) )?
    (?: [^;,()]++ | (?P<group> \( (?: [^()]++ | (?&group) )*+ \) ) | [()] | , (?= [^;()<]*+ > ) )*?
    \) \s*+ , \s*+ (?P<class> [\w:\s]++ )
""")
_BACKENDS = {"GPU": "CUDA", "DEFAULT": ""}
_WORD_START = pattern(r"(?<= [^A-Z_] ) (?= [A-Z] [a-z] ) | (?<= [a-z] ) (?= [A-Z] ) | (?<= [A-Z] ) (?= [A-Z] [a-z] )")
_WORK = ("Compute", "ComputeAsync")


def scan_native(file: NativeFile) -> Iterator[Fact]:
    source = file.source
    for call in _REGISTERS_OP.find_calls(source.code):
        argument = source.argument(call.end(), 0)
        if literal := argument and source.literal(argument):
            mark = file.marks.at(source.place(literal))
            yield from _op(file, literal.value, mark, source.brackets.closing[call.end()] + 1)
    yield from dict.fromkeys(_kernels(source))


def _op(file: NativeFile, name: str, mark: Mark, chain_at: int) -> Iterator[Fact]:
    """It has its own name, and that in snake case."""
    said = list(_chain(file.source, chain_at))
    doc = next((text.strip() for method, text in said if method == "Doc"), "")
    own = Text(name.replace(">", ""), mark)
    binding = Binding(own, "op", CONVENTION, (_OPS,), signature=_signature(said), doc=doc)
    lower = "_".join(_WORD_START.sub("_", part) for part in name.split(">")).lower()
    yield from (binding, Escape(_OPS, "adds ops, as other libraries may"))
    if lower != own.value:
        yield replace(binding, name=replace(own, value="_" * keyword.iskeyword(lower) + lower), delegate=own.value)


def _chain(source: NativeSource, at: int) -> Iterator[tuple[str, str]]:
    """Each method that is given a string, with that."""
    while link := _LINK.match(source.code, at):
        argument, at = source.argument(link.end(), 0), source.brackets.closing[link.end()] + 1
        if literal := argument and source.literal(argument):
            yield link["method"], literal.value


def _signature(said: list[tuple[str, str]]) -> Signature:
    """The inputs, and then the attributes that are not told by the inputs' types."""

    def specified(method: str) -> list[tuple[str, str, str]]:
        found = (_SPECIFICATION.match(text) for own, text in said if own == method)
        return [(each["name"], each["type"].strip(), each["default"] or "") for each in found if each]

    inputs = specified("Input")
    inferred = {
        word for _, type_, _ in inputs for word in type_.replace("Ref(", "").strip(")").replace("*", " ").split()
    }
    attributes = [Parameter(name, default=default) for name, _, default in specified("Attr") if name not in inferred]
    parameters = [*(Parameter(name) for name, _, _ in inputs), *sorted(attributes, key=lambda each: bool(each.default))]
    return Signature((*parameters, Parameter("name", default="None")))


def _kernels(source: NativeSource) -> Iterator[Implementation]:
    """One in a macro counts as it stands, since the macro that applies it to each type is seldom here."""
    calls = _REGISTERS_KERNEL.find_calls(source.code)
    in_code = (source.text[call.end() : source.brackets.closing[call.end()]] for call in calls)
    in_macros = (text for macro, _ in source.macros() for text in macro.body.split("REGISTER_KERNEL_BUILDER")[1:])
    for found in filter(None, map(_KERNEL.search, (*in_code, *in_macros))):
        backend, class_ = _BACKENDS.get(found["device"], found["device"]), parse_type(found["class"]).name
        for method in _WORK:
            body = Body(f"{class_}::{method}", backends=(backend,) if backend else ())
            yield Implementation(_OPS, found["name"].replace(">", ""), None, body, CONVENTION)


def scan_python(file: PythonFile) -> Iterator[Export]:
    return (Export(_OPS, mark=file.marks.at((call.at, call.at))) for call in file.calls(["load_op_library"]))


NATIVE_PROVIDER = Provider(
    CONVENTION,
    markers=("REGISTER_OP(", "REGISTER_KERNEL_BUILDER"),
    scan=scan_native,
    reserved=pattern(r"REGISTER_OP | REGISTER_KERNEL_BUILDER"),
    traits=Traits(
        registry_objects=((pattern(r"tensorflow\. (?: [\w.]+ \. )? (?: raw_ops | gen_\w+_ops? )"), _OPS),),
        generated_from_name=(CONVENTION,),
    ),
)
PYTHON_PROVIDER = Provider(CONVENTION, markers=("load_op_library",), scan=scan_python)
