"""How the C API makes modules, types and tables, and passes them on."""

from ....patterns.cpp.words import Words
from ...vocabulary import Vocabulary

CONVENTION = "cpython"

VOCABULARY = Vocabulary(
    make_class=Words(r"PyErr_NewException\w*"),
    # A module is known by its definition, a type by its spec, and an instance by its type.
    pass_on=Words(
        *("PyModule_Create2?", "PyModuleDef_Init", "PyModule_FromDefAndSpec", "PyModule_GetDict"),
        *(r"PyType_FromSpec\w*", "PyType_GenericNew", r"PyObject_Call\w*", "Py_X?NewRef", "PyDoc_STR"),
    ),
    pass_on_argument={"PyType_FromModuleAndSpec": 1, "PyType_FromMetaclass": 2},
    import_module=Words("PyImport_ImportModule", "PyImport_AddModule", "PyModule_New"),
    take_member=Words("PyObject_GetAttrString"),
    library_calls=Words(r"_?Py[A-Z_]\w*"),
    namespace_fields=Words("tp_dict"),
    table_types=Words("Py(?:Method|GetSet|Member|Module)Def", "PyTypeObject", "PyType_Spec", "PyType_Slot"),
    name_fields={"PyTypeObject": "tp_name"},
    handle_types=Words("pymethoddef"),
    object_types=Words(r"\bPyObject\b", r"\bPyTypeObject\b"),
    result_types=Words("PyMethodDef", "PyObject", "PyTypeObject"),
    table_result_types=Words("PyMethodDef"),
    nothing=Words("Py_None"),
    handle_sources=Words(
        "PyModule_(?:Create|New)", "PyImport_(?:Import|Add)Module", "PyType_From", r"vector \s*+ < \s*+ PyMethodDef"
    ),
)
