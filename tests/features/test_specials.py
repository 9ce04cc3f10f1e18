"""Calls that have no name in the text, and keyword arguments."""

import pytest

LOOM = """
    --- loom.cpp
    PYBIND11_MODULE(_loom, m) {{
      py::class_<Yarn>(m, "Yarn").def(py::init<>()){members};
    }}
    --- app.py
    from _loom import Yarn
    yarn = Yarn()
    {use}
"""
DUNDERS = "add radd iadd sub neg lt gt contains getitem setitem delitem len iter enter call".split()


def loom(wanted, use):
    marked = (f"«__{name}__»" if name == wanted else f"__{name}__" for name in DUNDERS)
    return LOOM.format(members="".join(f'.def("{name}", &Yarn::f)' for name in marked), use=use)


@pytest.mark.parametrize(
    ("use", "method"),
    [
        ("yarn │+ 1", "add"),
        ("1 │+ yarn", "radd"),
        ("yarn │+= 1", "iadd"),
        ("yarn │-= 1", "sub"),
        ("│-yarn", "neg"),
        ("yarn │< 1", "lt"),
        ("1 │< yarn", "gt"),
        ("1 │in yarn", "contains"),
        ("yarn│[0]", "getitem"),
        ("yarn│[0] = 1", "setitem"),
        ("del yarn│[0]", "delitem"),
        ("l│en(yarn)", "len"),
        ("f│or knot in yarn: pass", "iter"),
        ("w│ith yarn: pass", "enter"),
        ("yarn│(1)", "call"),
        ("1 │+ 2", None),
        ("unknown │+ yarn", None),
        ("len = print; l│en(yarn)", None),
    ],
)
def test_a_sign_leads_to_its_special_method(navigate, use, method):
    navigate.definition(loom(method, use))


def test_an_operator_written_with_self(navigate):
    members = ".def(py::self + py::self).def(py::self «*» float())"
    navigate.definition(LOOM.format(members=members, use="yarn │* 2"))


def test_such_an_operator_is_implemented_by_the_classes_own(navigate):
    header = "\n    --- yarn.h\n    struct Yarn { Yarn operator-() {} Yarn «operator-»(const Yarn& other) {} };"
    navigate.implementation(LOOM.format(members=".def(py::self - py::self)", use="yarn │- yarn") + header)


def test_an_iterator_that_is_its_own_is_not_indexed(navigate):
    navigate.implementation("""
        --- loom.c
        static PyObject *«yarn_next»(PyObject *self) { return NULL; }
        static PyObject *yarn_item(PyObject *self, Py_ssize_t index) { return NULL; }
        static PySequenceMethods sequence = {.sq_item = yarn_item};
        static PyTypeObject Type = {
          .tp_name = "_loom.Yarn", .tp_iter = PyObject_SelfIter, .tp_iternext = yarn_next, .tp_as_sequence = &sequence};
        static PyModuleDef loom = {PyModuleDef_HEAD_INIT, "_loom"};
        PyMODINIT_FUNC PyInit__loom(void) { PyModule_AddObject(PyModule_Create(&loom), "Yarn", &Type); }
        --- app.py
        from _loom import Yarn
        f│or knot in Yarn(): pass
    """)


def test_references_list_the_signs(navigate):
    members = '.def("__su│b__", &Yarn::cut).def("__add__", &Yarn::tie)'
    navigate.references(LOOM.format(members=members, use="yarn «-» 1, yarn + 1, 3 - 1, yarn.«__sub__»(1)"))


def test_a_python_override_hides_the_native_operator(navigate):
    use = "class Silk(Yarn):\n        def __add__(self, other): ...\n    Silk() │+ 1"
    navigate.definition(LOOM.format(members='.def("__add__", &Yarn::tie)', use=use))


def test_each_operator_gives_its_own_type(navigate):
    navigate.definition("""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) {
          py::class_<Yarn>(m, "Yarn").def("length", &Yarn::length)
              .def("__add__", [](Yarn&, int) -> Yarn {}).def("__matmul__", [](Yarn&, int) -> Cloth {});
          py::class_<Cloth>(m, "Cloth").def("«length»", &Cloth::length);
        }
        --- app.py
        from _loom import Yarn
        (Yarn() @ 2).len│gth()
    """)


YARN_TYPE = """
    --- loom.c
    static PyObject *«yarn_tie»(PyObject *a, PyObject *b) {{ return a; }}
    static PyObject *yarn_cut(PyObject *a, PyObject *b) {{ return a; }}
    {type}
    static PyModuleDef loom = {{PyModuleDef_HEAD_INIT, "_loom"}};
    PyMODINIT_FUNC PyInit__loom(void) {{ PyModule_AddObject(PyModule_Create(&loom), "Yarn", {value}); }}
    --- app.py
    from _loom import Yarn
    Yarn() │+ Yarn()
"""
STATIC = 'static PyTypeObject Type = {.tp_name = "_loom.Yarn", .tp_as_number = &numbers};'
SPEC = 'static PyType_Spec spec = {"_loom.Yarn", 0, 0, 0, slots};'


@pytest.mark.parametrize(
    ("type_", "value"),
    [
        (f"static PyNumberMethods numbers = {{.nb_subtract = yarn_cut, .nb_add = yarn_tie}}; {STATIC}", "&Type"),
        (f"static PyNumberMethods numbers = {{(binaryfunc)yarn_tie, yarn_cut}}; {STATIC}", "&Type"),
        (f"static PyNumberMethods numbers; {STATIC} void fill() {{ numbers.nb_add = yarn_tie; }}", "&Type"),
        (
            f"PyType_Slot slots[] = {{{{Py_nb_subtract, yarn_cut}}, {{Py_nb_add, yarn_tie}}}}; {SPEC}",
            "PyType_FromSpec(&spec)",
        ),
        (f"PyType_Slot slots[] = {{{{.slot = Py_nb_add, .pfunc = yarn_tie}}}}; {SPEC}", "PyType_FromSpec(&spec)"),
    ],
    ids=["designated", "positional", "assigned", "slots", "designated slots"],
)
def test_every_way_to_write_a_slot(navigate, type_, value):
    navigate.implementation(YARN_TYPE.format(type=type_, value=value))


CONSTRUCTED = """
    --- loom.c
    static int {}(PyObject *self, PyObject *args, PyObject *keywords) {{ return 0; }}
    static PyTypeObject Type = {{.tp_name = "_loom.Yarn", .tp_init = yarn_start}};
    static PyModuleDef loom = {{PyModuleDef_HEAD_INIT, "_loom"}};
    PyMODINIT_FUNC PyInit__loom(void) {{ PyModule_AddObject(PyModule_Create(&loom), "Yarn", &Type); }}
    --- app.py
    from _loom import Yarn
    class Silk(Yarn): pass
    {}
"""


def test_a_call_of_a_class_is_implemented_by_its_constructor(navigate):
    navigate.implementation(CONSTRUCTED.format("«yarn_start»", "Ya│rn(), Si│lk()"))


def test_a_constructor_leads_back_to_the_calls_of_its_class(navigate):
    navigate.references(CONSTRUCTED.format("yarn_st│art", "«Yarn»(), «Silk»(), isinstance(1, Yarn)"))


@pytest.mark.parametrize(
    "native",
    [
        'PYBIND11_MODULE(_loom, m) { m.def("weave", &weave, py::arg("yarn"), py::arg("«rows»") = 2); }',
        'NB_MODULE(_loom, m) { m.def("weave", &weave, "yarn"_a, "«rows»"_a = 2); }',
        'BOOST_PYTHON_MODULE(_loom) { def("weave", &weave, (arg("yarn"), arg("«rows»") = 2)); }',
        'BOOST_PYTHON_MODULE(_loom) { def("weave", &weave, args("yarn", "«rows»"), "doc"); }',
        """
        static PyObject *weave(PyObject *self, PyObject *args, PyObject *named) {
          static char *words[] = {"yarn", "«rows»", NULL};
          PyArg_ParseTupleAndKeywords(args, named, "O|i", words, &yarn, &rows);
        }
        static PyMethodDef rows[] = {{"weave", (PyCFunction)weave, METH_VARARGS | METH_KEYWORDS}, {NULL}};
        static PyModuleDef loom = {PyModuleDef_HEAD_INIT, "_loom", NULL, -1, rows};
        """,
    ],
    ids=["pybind11", "nanobind", "boost", "boost args", "cpython"],
)
def test_a_keyword_leads_to_its_parameter(navigate, native):
    navigate.definition(f"""
        --- loom.cpp
        {native}
        --- app.py
        import _loom
        _loom.weave(None, ro│ws=3)
    """)


def test_a_keyword_leads_into_the_schema(navigate):
    navigate.definition("""
        --- loom.cpp
        TORCH_LIBRARY(loom, m) { m.def("weave(Tensor yarn, *, int «rows»=2) -> Tensor"); }
        --- app.py
        import torch
        torch.ops.loom.weave(None, ro│ws=3)
    """)


def test_a_keyword_of_plain_python_has_no_answer(navigate):
    navigate.definition("""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) { m.def("weave", &weave, py::arg("rows")); }
        --- app.py
        def weave(rows): ...
        weave(ro│ws=3)
    """)
