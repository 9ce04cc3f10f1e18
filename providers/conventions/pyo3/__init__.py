"""PyO3, which binds Rust.

#[pyclass(name = "Shelf")]
struct PyShelf { #[pyo3(get)] slots: usize }

#[pymethods]
impl PyShelf { fn size(&self) -> usize { … } }

#[pymodule]
fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_class::<PyShelf>() }
"""

from ....patterns.types import TypeNames
from ...provider import Provider
from ...traits import Traits
from .context import CONVENTION
from .items import scan

_TYPE_NAMES = TypeNames(
    pointers=("PyResult", "Py", "Bound", "Borrowed", "PyRef", "PyRefMut", "PyCell", "PyClassInitializer"),
    in_python=(
        *((f"Py{name.title()}", name) for name in ("bytes", "list", "dict", "tuple", "set", "int", "float", "bool")),
        *(("PyString", "str"), ("PyBackedStr", "str")),
    ),
)

PROVIDER = Provider(
    CONVENTION,
    markers=("pyclass", "pymethods", "pyfunction", "pymodule", "PyModule", "create_exception"),
    scan=scan,
    traits=Traits(types=(_TYPE_NAMES,)),
)
