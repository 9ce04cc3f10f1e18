"""How the C API makes modules, types and tables, and passes them on."""

from ....patterns.cpp.words import Words
from ...vocabulary import Vocabulary

CONVENTION = "cpython"

# A project's own names may begin with `Py` too, as `PyKiln_Register` does.
_FAMILIES = """
    AIter Arg Array Async Bool Buffer ByteArray Bytes CFunction CMethod Callable CallIter Capsule Cell ClassMethod
    Code Codec Complex Context ContextVar Coro Date DateTime Delta Descr Dict DictProxy Doc Err Eval Exception File
    Float Frame FrozenSet Function GC GILState Gen Import Index InstanceMethod Int InterpreterState Iter List Long
    Mapping Mem Member MemoryView Method Module ModuleDef Mutex Number OS Object Property Run SeqIter Sequence Set
    Slice Slot State StaticMethod String StructSequence Sys Thread ThreadState Time TraceBack Tuple Type UFunc Unicode
    Unstable VarObject Vectorcall Weakref ABIInfo
"""
API_NAME = rf"_?Py (?: {'|'.join(_FAMILIES.split())} )? _\w+ | _Py\w+ | PyMOD(?:INIT|EXPORT)_FUNC"

VOCABULARY = Vocabulary(
    make_class=Words(r"PyErr_NewException\w*"),
    # A module is known by its definition, a type by its spec, and an instance by its type.
    pass_on=Words(
        *(
            "PyModule_Create2?",
            "_PyModule_CreateInitialized",
            "PyModuleDef_Init",
            "PyModule_FromDefAndSpec",
            "PyModule_GetDict",
        ),
        *(r"PyType_FromSpec\w*", "PyType_GenericNew", r"PyObject_Call(?!Method)\w*", "Py_X?NewRef", "PyDoc_STR"),
        *("PyType_FromSlots", "PyModule_FromSlotsAndSpec", "PyStructSequence_NewType"),
    ),
    pass_on_argument={"PyType_FromModuleAndSpec": 1, "PyType_FromMetaclass": 2},
    import_module=Words("PyImport_ImportModule", "PyImport_AddModule(?:Ref)?", "PyModule_New"),
    take_member=Words("PyObject_GetAttrString"),
    call_member=Words("PyObject_CallMethod"),
    library_calls=Words(API_NAME),
    filling_calls=Words(
        "PyDict_(?:Update|Merge|SetItem|SetDefault)", "PyObject_Set(?:Attr|Item)", r"Py(?:Run_|Eval_Eval)\w+"
    ),
    namespace_fields=Words("tp_dict"),
    table_types=Words(
        "Py(?:Method|GetSet|Member|Module)Def",
        "PyTypeObject",
        "PyType_Spec",
        "PyType_Slot",
        "PySlot",
        "Py(?:Number|Sequence|Mapping|Async)Methods",
        "PyStructSequence_(?:Field|Desc)",
    ),
    name_fields={"PyTypeObject": "tp_name"},
    handle_types=Words("pymethoddef"),
    object_types=Words(r"\bPyObject\b", r"\bPyTypeObject\b"),
    result_types=Words("PyMethodDef", "PyObject", "PyTypeObject"),
    table_result_types=Words("PyMethodDef"),
    nothing=Words("Py_None"),
    handle_sources=Words(
        "_?PyModule_(?:Create|New)", "PyImport_(?:Import|Add)Module", "PyType_From", r"vector \s*+ < \s*+ PyMethodDef"
    ),
)
