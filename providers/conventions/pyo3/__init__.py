"""PyO3, which binds Rust.

#[pyclass(name = "Shelf")]
struct PyShelf { #[pyo3(get)] slots: usize }

#[pymethods]
impl PyShelf { fn size(&self) -> usize { … } }

#[pymodule]
fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_class::<PyShelf>() }
"""

from ....patterns.expression import pattern
from ....patterns.types import TypeNames
from ...provider import Provider
from ...traits import BareName, Traits
from .context import CONVENTION
from .items import scan

_TYPE_NAMES = TypeNames(
    pointers=("PyResult", "Py", "Bound", "Borrowed", "PyRef", "PyRefMut", "PyCell", "PyClassInitializer"),
    in_python=(
        *((f"Py{name.title()}", name) for name in ("bytes", "list", "dict", "tuple", "set", "int", "float", "bool")),
        *(("PyString", "str"), ("PyBackedStr", "str"), ("PyBackedBytes", "bytes"), ("PyByteArray", "bytearray")),
        *(("PyType", "type"), ("PySlice", "slice"), ("PyIterator", "Iterator[Any]"), ("PyFrozenSet", "frozenset")),
        *((f"Py{name}", f"datetime.{name.lower()}") for name in ("DateTime", "Date", "Time")),
    ),
    as_parameters=(("PyBackedBytes", "bytes | bytearray"), ("PyBuffer", "ReadableBuffer")),
)
_WRAPPED = pattern(r"(?r) wrap_py (?: function | module ) \w* ! \s* \( \s* (?: \w+ :: )*")
_BARE_NAMES = (
    BareName(CONVENTION, pattern(r"(?r) [gs]etter \s*+ \( \s*+")),  # #[getter(size)]
    # Before `pub fn fire`, `struct Shelf`, a field or a variant, each of which follows an attribute or another item.
    BareName(
        CONVENTION,
        pattern(r"""(?r)
            (?<= [\]{},] \s* | // [^\n]* \n \s* )
            (?: (?: pub (?: \( [^()]* \) )? | async | unsafe | const | fn | struct | enum ) \s+ )*
        """),
        '#[pyo3(name = "{}")]',
    ),
)
_GENERATED_NAMES = (
    (pattern(r"^ (.*) __pyfunction_ (\w++) $"), r"\1\2"),
    (pattern(r"^ (.*) __pymethod_ (?: [gs]et_ )? (\w+) __ $"), r"\1\2"),
)

PROVIDER = Provider(
    CONVENTION,
    markers=("pyclass", "pymethods", "pyfunction", "pymodule", "PyModule", "create_exception"),
    scan=scan,
    traits=Traits(
        without_overloads=(CONVENTION,),
        types=(_TYPE_NAMES,),
        bare_names=_BARE_NAMES,
        wrapping_macros=(_WRAPPED,),
        generated_names=_GENERATED_NAMES,
    ),
)
