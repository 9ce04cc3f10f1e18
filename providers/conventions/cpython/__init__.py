"""The CPython C API.

static PyMethodDef shelf_methods[] = {{"size", (PyCFunction)shelf_size, METH_NOARGS, "How many."}, {NULL}};
static PyTypeObject ShelfType = {.tp_name = "kiln.Shelf", .tp_methods = shelf_methods};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1, functions};
PyModule_AddObject(module, "Shelf", (PyObject*)&ShelfType);
"""

from collections.abc import Iterator

from ....patterns.expression import pattern
from ....patterns.types import TypeNames
from ...facts import Fact
from ...files import NativeFile
from ...provider import Provider
from ...traits import Traits
from . import additions, classes, flaws, signatures
from .functions import Functions
from .tables import Tables
from .vocabulary import API_NAME, CONVENTION, VOCABULARY

_DECLARATIONS = ("PyMethodDef", "PyGetSetDef", "PyMemberDef", "PyModuleDef", "PyType_Spec", "PyTypeObject ", "PyInit_")
_SLOTS = ("PyModExport_", "PySlot", "PyType_Slot", "PyNumberMethods", "PySequenceMethods", "PyMappingMethods")
_FIELDS = ("METH_", "tp_base", "(getter)")
_CALLS = (
    "PyModule_Add",
    "PyArg_Parse",
    "Py_BuildValue(",
    "PyObject_CallFunction(",
    "PyObject_CallMethod(",
    "PyType_From",
    "_SetAttrString(",
    "PyDict_SetItemString(",
    "PyImport_ImportModule(",
    "PyStructSequence_Desc",
)
_PARAMETERS = (
    *("(PyObject *self", "(PyObject* self"),
    *("PyObject *module", "PyObject* module"),
    *("PyObject *m)", "PyObject* m)"),
)


def scan(file: NativeFile) -> Iterator[Fact]:
    functions = Functions(file)
    yield from Tables(file, functions).facts()
    yield from functions.for_other_files()
    yield from classes.derived(file)
    yield from additions.to_modules(file, functions.results)
    yield from additions.to_vectors(file)
    yield from signatures.for_other_files(file)
    yield from flaws.in_formats(file)
    yield from flaws.in_built_values(file)


PROVIDER = Provider(
    CONVENTION,
    markers=(*_DECLARATIONS, *_SLOTS, *_FIELDS, *_CALLS, *_PARAMETERS),
    scan=scan,
    reserved=pattern(API_NAME),  # PyDoc_STR, _Py_CAST
    traits=Traits(without_overloads=(CONVENTION,), types=(TypeNames(in_python=(("Py_ssize_t", "int"),)),)),
    vocabulary=VOCABULARY,
)
