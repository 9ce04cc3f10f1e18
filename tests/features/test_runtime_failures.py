"""The bugs that compile, and fail at import or at the first call. «…» marks each finding."""

import pytest
from bindnav.server.rules import RECOMMENDED_RULES
from checking import assert_marked, findings
from sample import PATIENCE

TABLE = """
    --- heats.h
    #define HEAT 0xFFUL
    #define BOTH_HEATS 900, 1200
    #define heats(pot) pot->low, pot->high
    --- module.c
    #include "heats.h"
    static PyObject *fire(PyObject *self, PyObject *pot) {{ {body} }}
    static PyObject *cool(PyObject *self, PyObject *pot) {{ return NULL; }}
    {table}
    static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_core", NULL, -1, rows}};
    PyMODINIT_FUNC PyInit__core(void) {{ return PyModule_Create(&definition); }}
"""
ROWS = 'static PyMethodDef rows[] = {{"fire", fire, METH_O}, {NULL}};\n    '
PYBIND = """
    --- module.cpp
    #include <{includes}>
    {before}
    {head}(_core, m) {{
      {body}
    }}
"""
LIBRARY = """
    --- kiln.c
    {native}
    --- kiln.py
    import ctypes
    from ctypes import *
    lib = ctypes.CDLL("libkiln.so")
    {python}
"""
CFFI = """
    --- kiln.c
    int kiln_fire(int heat, double hours) {{ return 0; }}
    int kiln_cool(void) {{ return 0; }}
    --- kiln.py
    import cffi
    ffi = cffi.FFI()
    ffi.cdef({declared})
    lib = ffi.dlopen("libkiln.so")
    {python}
"""
TRITON = """
    --- kiln.py
    import triton, triton.language as tl
    {decorator}
    @triton.jit
    def fire(pots, count, BLOCK: tl.constexpr, FAST: tl.constexpr = False): ...
    {launch}
"""


def check(project, rule):
    assert_marked(project, rule, RECOMMENDED_RULES)


def c_module(table=ROWS, body=""):
    return TABLE.format(table=table, body=body)


def pybind(body, before="", includes="pybind11/pybind11.h"):
    head = "NB_MODULE" if includes.startswith("nanobind") else "PYBIND11_MODULE"
    return PYBIND.format(body=body, before=before, head=head, includes=">\n    #include <".join(includes.split()))


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        'static PyMethodDef «rows»[] = {{"fire", fire, METH_O}};',
        'static PyMethodDef «rows»[] = {{.ml_name = "fire", .ml_meth = fire, .ml_flags = METH_O},};',
        'static PyMethodDef rows[2] = {{"fire", fire, METH_O}};',
        'static PyMethodDef rows[] = {{"fire", fire, METH_O}, {}};',
        'static PyMethodDef rows[] = {{"fire", fire, METH_O}, END_OF_ROWS};',
        ROWS + 'static PyMethodDef single[] = {{"cool", cool, METH_O}};',
        ROWS + 'PyGetSetDef «heat»[] = {{"heat", cool}}; PyTypeObject Pot = {.tp_name = "Pot", .tp_getset = heat};',
        ROWS
        + 'PyMemberDef «heat»[] = {{"heat", T_INT, 0}}; PyTypeObject Pot = {.tp_name = "Pot", .tp_members = heat};',
        ROWS + 'PyType_Slot «slots»[] = {{Py_tp_repr, cool}}; PyType_Spec spec = {"Pot", 0, 0, 0, slots};',
        ROWS + 'PyType_Slot slots[] = {{Py_tp_repr, cool}, {Py_slot_end}}; PyType_Spec spec = {"Pot", 0, 0, 0, slots};',
    ],
)
def test_a_table_without_its_sentinel(sample, table):
    check(sample(c_module(table)), "missing-sentinel")


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("format-mismatch", 'char *names[] = {"heat"}; PyArg_ParseTupleAndKeywords(a, k, «format», names, &heat);'),
        ("format-mismatch", 'char *names[] = {"heat", 0}; PyArg_ParseTupleAndKeywords(a, k, format, names, &heat);'),
        ("format-mismatch", 'return Py_BuildValue(«"(ii)"», 1);'),
        ("format-mismatch", 'return Py_BuildValue("{s:O&}s#", "a", convert, pot, text, 2);'),
        ("format-mismatch", 'return PyObject_CallMethod(pot, "fire", «"Oi"», pot);'),
        ("format-mismatch", 'int heat = 1; return PyObject_CallFunction(pot, "d", «heat»);'),
        ("format-mismatch", 'float heat = 1; return PyObject_CallFunction(pot, "d", heat);'),
        ("format-mismatch", 'return Py_BuildValue("ii", BOTH_HEATS), Py_BuildValue("ii", BOTH(1));'),
        ("format-mismatch", 'return Py_BuildValue(«"ii"», HEAT), Py_BuildValue(«"ii"», AF_INET);'),
        ("format-mismatch", 'return Py_BuildValue("ii", heats(pot)), Py_BuildValue(«"ii"», heat(pot));'),
        ("surplus-argument", 'return Py_BuildValue(«"i"», 1, 2);'),
        ("surplus-argument", 'return PyObject_CallMethod(pot, "fire", "", NULL), Py_BuildValue("i", 1, nullptr);'),
    ],
)
def test_formats(sample, rule, body):
    check(sample(c_module(body=body)), rule)


LISTS = 'm.def("{}", [](std::vector<int> heats) {{}});'


@pytest.mark.parametrize(
    "text",
    [
        pybind(LISTS.format("«fire»") + LISTS.format("cool"), includes="pybind11/pybind11.h vector stdio.h"),
        pybind(LISTS.format("fire"), includes="pybind11/pybind11.h pybind11/stl.h"),
        pybind(LISTS.format("fire"), includes="pybind11/pybind11.h elsewhere/all.h"),
        pybind(LISTS.format("fire"), includes="own.h") + "    --- own.h\n    #include <pybind11/stl.h>",
        pybind(LISTS.format("«fire»"), includes="own.h") + "    --- own.h\n    #include <pybind11/pybind11.h>",
        pybind(LISTS.format("fire"), before="PYBIND11_MAKE_OPAQUE(std::vector<int>)"),
        pybind('py::class_<std::vector<int>>(m, "Heats");' + LISTS.format("fire")),
        pybind(
            'py::bind_vector<Heats>(m, "Heats");' + LISTS.format("fire") + 'm.def("«on»", [](std::function<F>) {});'
        ),
        pybind('m.def("fire", [](std::string glaze) {});'),
        pybind('m.def("«fire»", &fire);', "std::string fire() {}", "nanobind/nanobind.h"),
        pybind('m.def("«fire»", &fire);', "void fire(std::vector<std::string>) {}", "nanobind/stl/vector.h"),
        pybind('m.def("fire", &fire);', "std::string fire() {}", "nanobind/nanobind.h nanobind/stl/string.h"),
    ],
)
def test_a_caster_that_is_not_included(sample, text):
    check(sample(text), "missing-caster")


WARE, POT = 'py::class_<Ware>(m, "Ware");', 'py::class_<Pot, Ware>(m, "{}");'
GLAZE, FIRE = (
    'py::enum_<Glaze>(m, "Glaze").value("Matt", Glaze::Matt);',
    'm.def("{}", &f, py::arg("glaze") = Glaze::Matt);',
)
HELPERS = f"void wares(py::module_& m) {{ {WARE} }}\n    void pots(py::module_& m) {{ {POT} }}"


@pytest.mark.parametrize(
    "text",
    [
        pybind(POT.format("«Pot»") + WARE),
        pybind(WARE + POT.format("Pot")),
        pybind(POT.format("Pot")),
        pybind(FIRE.format("«fire»") + GLAZE),
        pybind(GLAZE + FIRE.format("fire")),
        pybind('m.def("«fire»", &f, py::arg("ware") = Ware(size(1)));' + WARE),
        pybind('m.def("fire", &f, py::arg("heat") = Ware::kHeat, py::arg("hours") = Ware().hours());' + WARE),
        pybind("pots(m); wares(m);", HELPERS.replace("{}", "«Pot»")),
        pybind("wares(m); pots(m);", HELPERS.replace("{}", "Pot")),
    ],
)
def test_a_type_that_is_bound_too_late(sample, text):
    check(sample(text), "bound-too-early")


@pytest.mark.parametrize(
    "text",
    [
        c_module('static PyMethodDef rows[] = {{"fire", fire, METH_O}, {"«fire»", cool, METH_O}, {NULL}};'),
        c_module(
            'PyMethodDef rows[] = {\n    #if A\n    {"fire", fire},\n    #else\n    {"fire", cool},\n    #endif\n    {0}};'
        ),
        c_module(ROWS + 'PyMethodDef fast[] = {{"fire", cool}, {0}}; void f() { definition.m_methods = fast; }'),
        c_module(
            ROWS + 'PyMethodDef own[] = {{"a", fire}, {"«a»", cool}, {0}}; PyTypeObject Pot = {.tp_methods = own};'
        ),
        pybind('m.def("fire", &fire); m.def("fire", &cool);'),
        pybind('py::class_<Pot>(m, "Pot").def_readonly("heat", &Pot::heat).def("«heat»", &Pot::warm);'),
        """
        --- lib.rs
        #[pyclass] struct Pot;
        #[pymethods] impl Pot { #[getter] fn heat(&self) {} #[setter] fn set_heat(&self) {} #[deleter] fn delete_heat(&self) {} }
        #[pyfunction] fn fire() {}
        #[pyfunction] #[pyo3(name = "«fire»")] fn cool() {}
        #[pymodule] fn _core(m: &Bound<PyModule>) {
            m.add_class::<Pot>()?;
            m.add_function(wrap_pyfunction!(fire, m)?); m.add_function(wrap_pyfunction!(cool, m)?);
        }
        """,
    ],
)
def test_two_bindings_of_one_name(sample, text):
    check(sample(text), "duplicate-binding")


@pytest.mark.parametrize(
    ("declared", "defined"),
    [
        ("void «fire»(Tensor pot);", "void fire(Tensor pot, int heat) {}"),
        ("void «fire»(const Tensor& pot);", "void fire(Tensor pot) {}"),
        ("void «fire»(int heat);", "void fire(int64_t heat) {}"),
        ("void fire(const int heat, at::Tensor = {});", "void fire(int degrees, torch::Tensor pot) {}"),
        ("void fire(long heat);", "void fire(int64_t heat) {}"),
        ("void fire(int heat);", "void fire(double heat) {} void fire(int heat) {}"),
        ("typedef const Clay& In; void fire(In& clay);", "void fire(In clay) {}"),
        ('extern "C" void fire(int heat);', 'extern "C" void fire(long heat) {}'),
        ("void fire(int heat);", ""),
    ],
)
def test_a_declaration_that_no_definition_matches(sample, declared, defined):
    check(sample(pybind('m.def("fire", &fire);', declared) + f"    --- fire.cu\n    {defined}"), "undefined-function")


@pytest.mark.parametrize(
    ("members", "name", "fields"),
    [
        ("int heat; char name[8]; Pot *next;", "Pot", '("heat", c_int), ("name", c_char * 8), ("next", c_void_p)'),
        ("int heat, hours;", "Pot", '("«hours»", c_int), ("heat", c_int)'),
        ("int heat; double hours;", "Pot", '("heat", c_int), ("«hours»", c_float)'),
        ("int heat; char name[16];", "Pot", '("heat", c_int), ("«name»", c_char * 8)'),
        ("int heat;", "Pot", '("heat", c_int), ("«hours»", c_int)'),
        ("int heat, hours;", "«Pot»", '("heat", c_int)'),
        ("int heat, hours;", "Pot", '("heat", c_int), ("duration", c_uint32)'),
        ("int heat; POT_FIELDS int hours;", "Pot", '("heat", c_int), ("more", c_int), ("hours", c_int)'),
        ("char hot; int heat;", "Pot", '("hot", c_char), ("_pad", c_char * 3), ("heat", c_int)'),
        ("char hot; int heat;", "Pot", '("hot", c_char), ("«_pad»", c_char * 4), ("heat", c_int)'),
        ("int heat; float at[2];", "Pot", '("heat", c_int), ("x", c_float), ("y", c_float)'),
        ("int heat; char name[1];", "Pot", '("heat", c_int), ("name", c_char * 64)'),
        ("int heat, hours;", "Pot", '("heat", c_int), ("«hours»", c_int * 8)'),
        ("char hot; int heat;", "Pot", '("hot", c_char), ("_pad", c_char * 3), ("«heat»", c_float)'),
        ("int clay, glaze;", "Pot", '("heat", c_double)'),
    ],
)
def test_a_structure_that_differs_from_its_struct(sample, members, name, fields):
    python = f"class {name}(Structure):\n      _fields_ = [{fields}]\n    pot = Pot()"
    check(sample(LIBRARY.format(native=f"typedef struct {{ {members} }} Pot;", python=python)), "struct-mismatch")


def test_a_structure_leads_to_its_struct(navigate):
    python = 'class Kiln│Pot(Structure):\n      _fields_ = [("heat", c_int)]'
    navigate.definition(LIBRARY.format(native="typedef struct { int heat; } «kiln_pot_t»;", python=python))


@pytest.mark.parametrize(
    ("rule", "python"),
    [
        ("misspelt-attribute", "lib.kiln_fire.«argtype» = []; lib.kiln_fire.«return_type» = c_int"),
        ("misspelt-attribute", "wrapped.cool.restype = c_int; wrapped.dry.«argtype» = []"),
        ("misspelt-attribute", "lib.kiln_fire.errcheck = print; lib.kiln_fire.note = 1; other.f.argtype = 1"),
        ("missing-restype", "print(lib.«kiln_name»(), lib.«kiln_heat»(), lib.kiln_fire())"),
        ("missing-restype", "lib.kiln_name.restype = c_char_p\n    print(lib.kiln_name(), lib.«kiln_heat»())"),
        ("missing-restype", "for each in ALL: each.restype = c_double\n    print(lib.kiln_heat())"),
        ("missing-restype", "name = lib.kiln_name\n    name.restype = c_char_p\n    print(lib.«kiln_heat»())"),
        ("missing-restype", "setattr(lib.kiln_heat, 'restype', c_double)\n    print(lib.kiln_heat())"),
        ("missing-restype", "lib.kiln_heat()\n    _ = lib.kiln_heat()"),
    ],
)
def test_what_ctypes_must_be_told(sample, rule, python):
    native = "int kiln_fire(void) {} KILN_API(const char *) kiln_name(void) {} double kiln_heat(void) {}"
    check(sample(LIBRARY.format(native=native, python=python)), rule)


@pytest.mark.parametrize(
    ("rule", "declared", "python"),
    [
        ("undeclared-function", '"int kiln_fire(int, double);"', "lib.kiln_fire(1, 2), lib.«kiln_cool»()"),
        ("undeclared-function", '"#define HOT {}".format(1 << 2)', "lib.«kiln_cool»()"),
        ("undeclared-function", '"#define HOT {}".format(more)', "lib.kiln_cool()"),
        ("undeclared-function", '"int kiln_fire(int, double);" + more()', "lib.kiln_cool()"),
        ("undeclared-function", '"int kiln_fire(int, double);"', "hasattr(lib, 'kiln_cool') and lib.kiln_cool()"),
        (
            "undeclared-function",
            "ALL",
            'ALL = "int a();"; ALL += "int b();"; lib.b(), lib.«kiln_cool»()',
        ),
        ("undeclared-function", "ALL", 'ALL = "int a();"; ALL += more(); lib.kiln_cool()'),
        ("undeclared-function", '"int a();"', "lib.__dir__()"),
        ("declaration-mismatch", '"int «kiln_fire»(int heat);"', ""),
        ("declaration-mismatch", '"int «kiln_fire»(int heat, float hours);"', ""),
        ("declaration-mismatch", '"double «kiln_cool»(void);"', ""),
        ("declaration-mismatch", '"KILN_BOOL «kiln_cool»(int hours);"', ""),
        ("declaration-mismatch", f'"{"int other(void); " * 200} double «kiln_cool»(void);"', ""),
        ("declaration-mismatch", '"int kiln_fire(int32_t, double); int kiln_cool();"', ""),
    ],
)
def test_what_cffi_must_be_told(sample, rule, declared, python):
    check(sample(CFFI.format(declared=declared, python=python)), rule)


@pytest.mark.parametrize(("declared", "called"), [('"int kiln_fire(void);"', "«kiln_cool»"), ("read()", "kiln_cool")])
def test_a_header_declares_only_where_the_cdef_may_be_read_from_it(sample, declared, called):
    more = """    --- setup.py
    setup(cffi_modules=["kiln.py:ffi"])
    --- kiln.h
    int kiln_cool(void);
    """
    text = CFFI.format(declared=declared, python=f"lib.{called}()").replace("int heat, double hours", "void")
    check(sample(text + more), "undeclared-function")


@pytest.mark.parametrize(
    ("decorator", "launch"),
    [
        ("", "fire[grid](pots, 1, BLOCK=8, num_warps=4), fire[grid](*all), fire[grid](pots, 1, **options)"),
        ("", "«fire»[grid](pots, BLOCK=8), «fire»[grid](pots, 1), «fire»[grid](1, 2, 3, 4, 5)"),
        ("", "«fire»[grid](pots, 1, 8, BLOCK=8)"),
        ("", "both = (1, 2) if hot else (3, 4)\n    fire[grid](*both, 8), «fire»[grid](*both), fire[grid](*(*both,))"),
        ("@triton.autotune([triton.Config({'BLOCK': 8})], [])", "fire[grid](pots, 1), «fire»[grid](pots)"),
        ("@triton.heuristics({'count': len})", "fire[grid](pots, BLOCK=8)"),
        ("@triton.autotune(configs(), [])", "fire[grid](pots, 1), «fire»[grid](pots)"),
        ("@triton.heuristics({'count': len})", "«fire»[grid](pots)"),
        ("@triton.autotune(best([triton.Config({'FAST': 1})]), [])", "«fire»[grid](pots, 1)"),
        ("@triton.autotune([triton.Config({**USUAL, 'FAST': 1})], [])", "fire[grid](pots, 1)"),
        ("", "all = (1, 2)\n    all += (8,)\n    fire[grid](*all)"),
        ("@triton.autotune(key=['count'], configs=[triton.Config({'BLOCK': 8})])", "fire[g](1, 2), «fire»[g](1)"),
        ("@triton.autotune(configs({'size': 1}), [])", "fire[grid](pots, 1)"),
        ("@tuned", "fire[grid](pots)"),
        ("", "fire = tuned(fire)\n    fire[grid](pots)"),
    ],
)
def test_a_launch(sample, decorator, launch):
    check(sample(TRITON.format(decorator=decorator, launch=launch)), "launch-mismatch")


@pytest.mark.parametrize(
    "call",
    [
        "backend.«fire»()",
        "backend.fire(1)",
        "if OTHER: backend.fire()",
        "backend.fire() if OTHER else None",
        "return (\n        backend.fire()\n        if OTHER else None)",
        "if not OTHER: return\n      backend.fire()",
        "assert OTHER\n      backend.fire()",
        "if (\n        OTHER\n      ): return\n      backend.fire()",
        "assert pot.clay is clays.RED  # before a run\n      backend.«fire»()",
    ],
)
def test_a_call_behind_a_conditional_import(sample, call):
    imports = (
        "import clays\n    OTHER = ask()\n    if OTHER: import fallback as backend\n    else: import _core as backend"
    )
    python = f"{imports}\n    def run(pot):\n      {call}"
    check(sample(pybind('m.def("fire", [](int heat) {});') + f"    --- app.py\n    {python}"), "call-mismatch")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (c_module('static PyMethodDef rows[] = {{"fire", fire, METH_O},};'), "Add `{NULL}`"),
        (c_module(body='char *names[] = {"a"}; PyArg_ParseTupleAndKeywords(a, k, "O", names, &pot);'), "Add `NULL`"),
        (pybind(LISTS.format("fire")), "Add `#include <pybind11/stl.h>`"),
        (LIBRARY.format(native="int fire(void) {}", python="lib.fire.restyp = c_int"), "Change to `restype`"),
    ],
)
def test_a_quick_fix_mends_its_finding(sample, text, title):
    project = sample(text)
    (finding,) = findings(project, RECOMMENDED_RULES)
    (problem,) = project.navigator.problems_in(finding.path).result(PATIENCE)
    assert problem.fixes[0].title == title
    name, edit = finding.path.rpartition("/")[2], problem.fixes[0].edit
    start, end = (finding.insertion[0],) * 2 if finding.insertion else finding.span
    mended = project.files | {name: project.files[name][:start] + edit.text + project.files[name][end:]}
    assert findings(sample("".join(f"--- {name}\n{text}" for name, text in mended.items())), RECOMMENDED_RULES) == []


def test_a_built_module_may_give_its_library_alone(sample):
    text = """
        --- build.py
        builder.cdef("int kiln_fire(void);")
        --- kiln/__init__.py
        from ._built import ffi, lib
        --- kiln/oven.py
        from ._built import lib
        lib.kiln_fire(), lib.«kiln_cool»()
    """
    check(sample(text), "undeclared-function")
