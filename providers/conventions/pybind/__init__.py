"""pybind11 and nanobind, and the libraries that copy their style.

PYBIND11_MODULE(_kiln, m) {
  m.def("fire", &fire, "Heats the kiln.");
  py::class_<Shelf, Furniture>(m, "Shelf").def("size", [](Shelf& s) { return s.size(); });
  py::enum_<Glaze>(m, "Glaze").value("Matt", Glaze::Matt).export_values();
}
"""

from collections.abc import Iterator

from ....patterns.cpp.source import NativeSource
from ....patterns.cpp.words import Words
from ....patterns.expression import pattern
from ....patterns.names import last_part
from ....patterns.types import TypeNames
from ...facts import Binding, Fact, Title
from ...files import NativeFile
from ...handles import extension
from ...provider import Provider
from ...traits import Traits
from .casters import CASTERS, PLAIN_HEADER
from .classes import Classes
from .enrolments import enrolled
from .listed_enums import listed_enums
from .members import Members
from .signatures import TAKE_THE_REST
from .vocabulary import VOCABULARY

_SIGNS_OF_NANOBIND = ("nb::", "nanobind", "NB_MODULE")

_BLOCKS = ("PYBIND11_MODULE", "PYBIND11_EMBEDDED_MODULE", "PYBIND11_PLUGIN", "NB_MODULE")
_TYPES = ("py::module", "pybind11::module", "::module_", "class_<", "classh<", "::enum_<", "native_enum<")
_LINKS = ('.def("', ".def(\n", ".def_")
_LINKS_IN_MACROS = (".def(#", ".value(#", ".attr(#")
_NAMES_OF_TYPES = ("template <> inline const char", "template <> const char")  # as a template of bindings needs them
# A project's own macros may begin in the same way, and are expanded.
_MACROS_OF_LIBRARY = pattern(r"""
    (?: PYBIND11 | NB ) _ (?: (?: EMBEDDED_ )? MODULE \w*+ | PLUGIN \w*+ | OVER(?:RIDE|LOAD) \w*+ | TRAMPOLINE
      | MAKE_OPAQUE | DECLARE_HOLDER_TYPE | TYPE_CASTER \w*+ | NUMPY_DTYPE \w*+ | OBJECT \w*+ | NAMESPACE \w*+
      | \w*? OPERATOR \w*+ )
""")
_NAMESPACES = ("py", "pybind11", "nb", "nanobind")
_WRAPPERS = {
    **{name: name for name in ("set", "frozenset", "slice", "bytearray", "memoryview")},
    "bool_": "bool",
    "none": "None",
    "array": "numpy.ndarray",
    "dtype": "numpy.dtype",
    "type": "type",
    **{name.lower(): f"{name}[Any]" for name in ("Iterable", "Iterator", "Sequence")},
    **dict.fromkeys(("function", "callable"), "Callable[..., Any]"),
}
_MATRICES = [f"Eigen::{name}" for name in ("Matrix", "MatrixXd", "MatrixXf", "VectorXd", "VectorXf", "Vector3d", "Ref")]
_TYPE_NAMES = TypeNames(
    pointers=("ref", "typed"),
    in_python=(
        *((name, name) for name in ("str", "bytes", "list", "dict", "tuple")),
        *(("int_", "int"), ("float_", "float"), ("ndarray<pytorch>", "torch.Tensor")),
        *((name, "numpy.ndarray") for name in ("ndarray<numpy>", "array_t", *_MATRICES)),
        *((f"{namespace}::{name}", annotation) for namespace in _NAMESPACES for name, annotation in _WRAPPERS.items()),
    ),
    as_parameters=(
        *((name, "numpy.typing.ArrayLike") for name in ("ndarray<numpy>", "array_t", *_MATRICES)),
        *((f"{namespace}::array", "numpy.typing.ArrayLike") for namespace in _NAMESPACES),
        *((f"{namespace}::buffer", "ReadableBuffer") for namespace in _NAMESPACES),
        *((f"{namespace}::{name}", "object") for namespace in _NAMESPACES for name in ("object", "handle")),
    ),
)


def scan(file: NativeFile) -> Iterator[Fact]:
    convention = "nanobind" if any(sign in file.source.code for sign in _SIGNS_OF_NANOBIND) else "pybind11"
    classes = Classes(file, convention)
    yield from modules(file, convention)
    yield from classes.facts()
    yield from enrolled(file, convention)
    yield from listed_enums(file, convention)
    yield from Members(file, convention, classes).facts()


def is_used_in(source: NativeSource) -> bool:
    return any(sign in source.code for sign in (*_BLOCKS, "pybind11", "nanobind"))


def modules(file: NativeFile, convention: str) -> Iterator[Binding]:
    source = file.source
    for function in source.outline.functions:
        is_block = last_part(function.name) in file.handles.vocabulary.module_blocks
        if is_block and (part := source.argument(function.opening, 0)):
            written = file.name(source[part], source.span(*part))
            module = extension(written.value)
            name = written if module.name else Title(module, written.mark)
            yield Binding(name, "module", convention, (), value=module)


# Before the `fire` of `PYBIND11_OVERRIDE(int, Shelf, fire, heat)` and of `NB_OVERRIDE(fire, heat)`
_IN_TRAMPOLINE = pattern(r"""(?r)
    (?: PYBIND11_OVER (?: RIDE | LOAD ) (?: _PURE )? \s* \( [^;{}]* , | NB_OVERRIDE (?: _PURE )? \s* \( ) \s*
""")
PROVIDER = Provider(
    "pybind11",
    markers=(*_BLOCKS, *_TYPES, *_LINKS, *_LINKS_IN_MACROS, *_NAMES_OF_TYPES),
    scan=scan,
    reserved=_MACROS_OF_LIBRARY,
    naming_calls=Words(r"def(?:_\w+)?", "value", "attr"),
    traits=Traits(
        casters=CASTERS,
        plain_headers=(PLAIN_HEADER,),
        with_overloads=("pybind11", "nanobind"),
        types=(_TYPE_NAMES,),
        rest_types=tuple(TAKE_THE_REST.items()),
        asking_macros=(_IN_TRAMPOLINE,),
    ),
    vocabulary=VOCABULARY,
)
