"""The functions that a shared library exports for tvm-ffi. Python gets them as attributes of the loaded module.

TVM_FFI_DLL_EXPORT_TYPED_FUNC(fire, Fire);

tvm_ffi.load_module("kiln.so").fire(clay)
"""

from collections.abc import Iterator

from ...patterns.cpp.words import Words
from ...patterns.expression import pattern
from ..facts import Binding, Body, Export, Registry, Signature
from ..files import NativeFile, PythonFile
from ..provider import Provider
from ..traits import BareName, Traits

CONVENTION = "tvm-ffi"

_EXPORTED = Registry(family="tvm-ffi modules")
_MACROS = r"TVM_(?:FFI_)?DLL_EXPORT_TYPED_FUNC"
_EXPORTS = Words(_MACROS)
_IN_MACRO = pattern(rf"(?r) {_MACROS} \s*+ \( \s*+")
_PREFIX = "__tvm_ffi_"  # of a function that is exported without the macro


def scan_native(file: NativeFile) -> Iterator[Binding]:
    source = file.source
    for call in _EXPORTS.find_calls(source.code):
        match source.arguments(call.end()):
            case [name, function] if source[name].isidentifier():
                called = file.callee(function)
                yield Binding(
                    file.name(source[name], source.span(*name)),
                    "function",
                    CONVENTION,
                    (_EXPORTED,),
                    bodies=file.bodies(called),
                    signature=Signature((), lacks_types=True, is_exact=called is not None and not called.is_adapted),
                )
            case _:
                pass
    for function in source.outline.functions:
        if function.name.startswith(_PREFIX):
            name = file.name(function.name.removeprefix(_PREFIX), function.span)
            yield Binding(name, "function", CONVENTION, (_EXPORTED,), bodies=(Body(function.name, name.mark),))


def scan_python(file: PythonFile) -> Iterator[Export]:
    if "tvm" in file.text:
        yield from (Export(_EXPORTED, mark=file.marks.at((call.at, call.at))) for call in file.calls(["load_module"]))


NATIVE_PROVIDER = Provider(
    CONVENTION,
    markers=("DLL_EXPORT_TYPED_FUNC", _PREFIX),
    scan=scan_native,
    reserved=pattern(_MACROS),
    traits=Traits(of_loaded_modules=(_EXPORTED,), bare_names=(BareName(CONVENTION, _IN_MACRO),)),
)
PYTHON_PROVIDER = Provider(CONVENTION, markers=("load_module(",), scan=scan_python)
