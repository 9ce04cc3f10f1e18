"""What C++ files add to ATen: the kernels behind a dispatch stub, and the names of the dtypes.

REGISTER_DISPATCH(fire_stub, &fire_kernel);
case ScalarType::Half: return std::make_pair("float16", "half");
"""

from collections.abc import Iterator

from ....patterns.cpp.words import Words
from ....patterns.expression import pattern
from ....patterns.types import Derivation
from ...facts import POINTERS, Binding, Fact, Implementation, Named
from ...files import NativeFile
from ...provider import Provider
from .declarations import CONVENTION

_REGISTERS_KERNEL = Words(
    r"REGISTER_ (?: (?P<backend> [A-Z\d]++ ) _ )? DISPATCH",  # REGISTER_CUDA_DISPATCH
    r"ALSO_REGISTER_ (?: (?P<backend> [A-Z\d]++ ) _ )? DISPATCH",
)
# case at::ScalarType::Half: return std::make_pair(
_DTYPE_CASE = pattern(r"case \s++ [\w:]*? ScalarType::\w++ \s*+ : \s*+ return \s++ (?: std::make_pair \s*+ )? (?=[({])")
_KINDS_OF_CPU = ("ARCH", "AVX2", "AVX512", "VSX", "ZVECTOR", "SVE256")
_BACKENDS = (*_KINDS_OF_CPU, "CUDA", "HIP", "MPS", "XPU", "PRIVATEUSE1")


def scan(file: NativeFile) -> Iterator[Fact]:
    yield from _kernels(file)
    yield from _dtypes(file)


def _kernels(file: NativeFile) -> Iterator[Implementation]:
    source = file.source
    for call in _REGISTERS_KERNEL.find_calls(source.code):
        arguments = source.arguments(call.end())
        if len(arguments) < 2:
            continue
        stub, *_, kernel = arguments
        backend = "CPU" if call["backend"] in _KINDS_OF_CPU else call["backend"] or ""
        for body in file.bodies(file.callee(kernel), backend):
            yield Implementation(POINTERS, source[stub], file.marks.at(source.span(*stub)), body, CONVENTION)


def _dtypes(file: NativeFile) -> Iterator[Binding]:
    """The dtypes are added to `torch` in a loop, under the pairs of names that one switch gives."""
    source = file.source
    for case in _DTYPE_CASE.finditer(source.code):
        pair = source.arguments(case.end())
        if len(pair) != 2:
            continue
        for literal in map(source.literal, pair):
            if literal and literal.value.isidentifier():
                name = file.name(literal.value, source.place(literal))
                yield Binding(name, "constant", CONVENTION, (Named("torch"),), returns=Derivation("THPDtype"))


PROVIDER = Provider(
    CONVENTION,
    markers=("REGISTER_DISPATCH", *(f"REGISTER_{backend}_DISPATCH" for backend in _BACKENDS), "getDtypeNames"),
    scan=scan,
    reserved=pattern(r"""
          (?:ALSO_)?REGISTER_(?:[A-Z\d]+_)?DISPATCH | (?:DECLARE|DEFINE)_DISPATCH
        | TORCH_(?:IMPL|META|PRECOMPUTE_META)_FUNC2?
    """),
)
