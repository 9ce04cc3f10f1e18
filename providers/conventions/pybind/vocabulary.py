"""How pybind11 and nanobind make modules and classes, pass them on, and wrap functions."""

from ....patterns.cpp.callables import Wrappers
from ....patterns.cpp.deduction import TypeWords
from ....patterns.cpp.words import Words
from ...vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    make_class=Words(
        *("class_", "classh", "enum_", "native_enum", "bind_vector", "bind_map"),
        *("exception", "register_(?:local_)?exception", "new_warning_type", "add_ostream_redirect"),
    ),
    make_class_if_template=Words(r"\w*class_"),  # a project's own, such as shared_ptr_class_<T>
    pass_on=Words("handle", "object", "module_?", r"\w*(?:borrow|steal)"),
    import_module=Words("import_?"),
    take_member=Words("getattr"),
    library_calls=Words(r"def(?:_\w+)?", "attr", "(?:str_)?value"),
    library_namespaces=Words("py", "pybind11", "nb", "nanobind"),
    member_methods=Words("attr"),
    submodule_methods=Words("def_submodule"),
    module_blocks=Words("PYBIND11_(?:EMBEDDED_)?MODULE", "PYBIND11_PLUGIN", "NB_MODULE"),
    module_types=Words("module_?"),
    handle_types=Words("class_", "classh", "enum_"),
    object_types=Words(r"\bhandle\b", r"\bobject\b"),
    result_types=Words("class_", "classh", "enum_"),
    handle_sources=Words("def_submodule", r"import_? \s*+ \(", "class_", "classh", "enum_"),
    wrappers=Wrappers(pick_overload=Words(r"\w*overload_cast"), keep_parameters=Words("init", "new_", "cpp_function")),
    type_words=TypeWords(keep_type=Words("cast"), vague_types=Words(".*object", ".*handle")),
)
