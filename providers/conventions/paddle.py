"""PaddlePaddle's ops, from whose YAML its build generates the functions of `_C_ops`.

- op : fire
  args : (Tensor clay, int heat = 900)
  kernel :
    func : fire
  inplace : (clay -> out)
  backward : fire_grad

PD_REGISTER_KERNEL(fire, GPU, ALL_LAYOUT, phi::FireKernel, float, double) {}
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ...patterns.cpp.words import Words
from ...patterns.expression import pattern
from ..facts import Binding, Body, Escape, Fact, Implementation, Parameter, Registry, Signature
from ..files import NativeFile, TextFile
from ..provider import Provider
from ..signatures import as_python
from ..traits import Traits

CONVENTION = "paddle"

_OPS = Registry("paddle._C_ops")
_ENTRY = pattern(
    r"(?m) ^ - [ ]++ (?: backward_ )? op [ ]*+ : [ ]*+ (?P<name> \w++ ) (?P<rest> (?: [^\n]++ | \n (?! - ) )*+ )"
)
_ARGUMENTS = pattern(r"(?m) ^ [ ]++ args [ ]*+ : [ ]*+ \( (?P<listed> (?: [^()]++ | \( [^()]*+ \) )*+ ) \)")
_ARGUMENT = pattern(r"""
    (?P<name> \w++ ) \s*+ (?: = [ ]*+ (?P<default> (?: [^,{"]++ | \{ [^{}]*+ \} | " [^"]*+ " )*+ ) )? (?: , | \Z )
""")
_KERNEL = pattern(r"(?m) ^ [ ]++ kernel [ ]*+ : (?: [^\n]*+ \n )+? [ ]++ func [ ]*+ : [ ]*+ (?P<name> \w++ )")
_INVOKES = pattern(r"(?m) ^ [ ]++ invoke [ ]*+ : [ ]*+ (?P<name> \w++ )")
_IN_PLACE = pattern(r"(?m) ^ [ ]++ inplace [ ]*+ :")
_MACROS = r"PD_ (?: REGISTER_ (?: (?: BUILTIN | PLUGIN ) _ )? KERNEL (?: _FOR_ALL_DTYPE )? | CUSTOM_KERNEL_REGISTER )"
_FOR_BACKEND = Words(_MACROS)
_FOR_ALL = Words("PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE")
_BACKENDS = {"GPU": "CUDA", "GPUDNN": "CUDA", "KPS": "CUDA"}
_SPARSE = ("sparse", "strings")  # as the first word of a file's name; such ops have that before their names


def scan_ops(file: TextFile) -> Iterator[Fact]:
    prefix = next((f"{word}_" for word in _SPARSE if file.name.startswith(word)), "")
    for entry in _ENTRY.finditer(file.text):
        start, end = entry.span("rest")
        arguments = _ARGUMENTS.search(file.text, start, end)
        if arguments is None:
            continue
        kernel = _KERNEL.search(file.text, start, end)
        other = kernel or _INVOKES.search(file.text, start, end)
        name = replace(file.marks.word(entry["name"], entry.start("name")), value=prefix + entry["name"])
        delegate = other["name"] if other and other["name"] != name.value else ""
        op = Binding(name, "op", CONVENTION, (_OPS,), signature=_signature(arguments["listed"]), delegate=delegate)
        yield from (op, Escape(_OPS, "adds ops, as its generators do"))
        if _IN_PLACE.search(file.text, start, end) and not name.value.endswith("_"):
            yield replace(op, name=replace(name, value=f"{name.value}_"), delegate=delegate or name.value)
        if kernel and delegate:  # a kernel is registered under its own name
            own = file.marks.word(delegate, kernel.start("name"))
            yield Binding(own, "op", CONVENTION, (_OPS,), is_fallback=True)


def _signature(listed: str) -> Signature:
    found = _ARGUMENT.finditer(listed)
    return Signature(tuple(Parameter(each["name"], default=as_python(each["default"] or "")) for each in found))


def scan_kernels(file: NativeFile) -> Iterator[Implementation]:
    source = file.source
    for words, kernel_at in ((_FOR_BACKEND, 3), (_FOR_ALL, 2)):
        for call in words.find_calls(source.code):
            arguments = source.arguments(call.end())
            if len(arguments) > kernel_at and (called := file.callee(arguments[kernel_at])):
                backend = source[arguments[1]] if words is _FOR_BACKEND else ""
                body = Body(called.symbol, backends=(_BACKENDS.get(backend, backend),) if backend else ())
                mark = file.marks.at(source.span(*arguments[0]))
                yield Implementation(_OPS, source[arguments[0]], mark, body, CONVENTION)


YAML_PROVIDER = Provider(
    CONVENTION,
    markers=("- op", "- backward_op"),
    scan=scan_ops,
    names=("*ops.yaml", "*backward.yaml"),
    traits=Traits(registry_objects=((pattern(r"paddle\._C_ops"), _OPS),), generated_from_name=(CONVENTION,)),
)
NATIVE_PROVIDER = Provider(
    CONVENTION,
    markers=("PD_REGISTER_", "PD_CUSTOM_KERNEL_REGISTER"),
    scan=scan_kernels,
    reserved=pattern(rf"{_MACROS} \w*"),
)
