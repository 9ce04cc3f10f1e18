"""Code that works, and gets no finding. Where a sample has «…», that is a true finding beside it, which must stay."""

import pytest
from bindnav.server.rules import RECOMMENDED_RULES
from checking import findings

RUST = """
    --- src/lib.rs
    {items}
    #[pyfunction]
    fn cool() {{}}
    #[pymodule]
    fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> {{
        m.add_function(wrap_pyfunction!(cool, m)?)?;
        {additions}
        Ok(())
    }}
    --- app.py
    import _core as core
    {python}
"""
PYBIND = """
    --- module.cpp
    NB_MODULE(_core, m) {{
      {native}
    }}
    --- app.py
    import _core as core
    {python}
"""


def check(project):
    found = [project.shown(finding.path, finding.span) for finding in findings(project, RECOMMENDED_RULES)]
    assert sorted(found) == sorted(project.shown(project.path(name), span) for name, span in project.expected)


@pytest.mark.parametrize(
    ("attribute", "parameters", "python"),
    [
        ("clay, heat = 9, // not more\n    fast = false", "clay: u8, heat: u8, fast: bool", "core.fire(1, fast=1)"),
        ("clay /* wet, or dry */, *, /* now */ fast = false", "clay: u8, fast: bool", "core.fire(clay=1, fast=1)"),
        ("clay, pots = HashMap::<u8, Pot>::new()", "clay: u8, pots: Pots", "core.fire(1)"),
        (
            "clay, mark = ',', quote = '\"', last = 1",
            "clay: u8, mark: char, quote: char, last: u8",
            "core.fire(1, last=1)",
        ),
        ("clay, mix = pick(|a, b| a < b), r#in = 1", "clay: u8, mix: Mix, r#in: u8", "core.fire(1, 2, 3)"),
        ("clay", "clay: u8, #[pyo3(cancel_handle)] stop: CancelHandle", "core.fire(1)"),
    ],
)
def test_a_pyo3_signature(sample, attribute, parameters, python):
    items = f"#[pyfunction]\n    #[pyo3(signature = ({attribute}))]\n    fn fire({parameters}) {{}}"
    additions = "m.add_function(wrap_pyfunction!(fire, m)?)?;"
    check(sample(RUST.format(items=items, additions=additions, python=f"{python}, core.«fire»()")))


@pytest.mark.parametrize(
    ("items", "additions", "python"),
    [
        (
            "#[pyfunction]\n    async fn fire(#[pyo3(cancel_handle)] stop: CancelHandle, clay: u8) {}",
            "m.add_function(wrap_pyfunction!(fire, m)?)?;",
            "core.fire(1), core.«fire»(1, 2)",
        ),
        (
            "#[pyfunction]\n    fn fire(ref clay: u8, ref mut heat: u8) {}",
            "m.add_function(wrap_pyfunction!(fire, m)?)?;",
            "core.fire(clay=1, heat=2), core.«fire»(1)",
        ),
        (
            "#[pyclass]\n    enum Ware { Jug(u8, f32) }",
            "m.add_class::<Ware>()?;",
            "jug = core.Ware.Jug(1, 2)\n    jug._0, jug._1, jug.«_2»",
        ),
        (
            "#[pyclass]\n    struct Pot;\n    #[pymethods]\n    impl Pot { #[getter(r#type)]\n    fn kind(&self) -> u8 { 1 } }",
            "m.add_class::<Pot>()?;",
            "core.Pot.type, core.Pot.«kind»",
        ),
        ("", "Catalogue::load().fill(m)?;", "core.fire"),
        ("", "m.add_all_glazes()?;", "core.fire"),
        ("", "m.dict().set_item(name(), 1)?;", "core.fire"),
        ("", "Builder { module: m }.run()?;", "core.fire"),
        ("", "let both = (m, 1); fill(both)?;", "core.fire"),
        ("", "fill(Some(m))?;", "core.fire"),
        ("", 'PyModule::add(m, "fire", 1)?;', "core.fire"),
        (
            "use pyo3::Python as Token;\n    #[pyfunction]\n    fn fire(py: Token<'_>, clay: u8) {}",
            "m.add_function(wrap_pyfunction!(fire, m)?)?;",
            "core.fire(1), core.«fire»(1, 2)",
        ),
        ("", 'm.gil_used(false)?; m.py().import("sys")?.getattr("modules")?.set_item("c", m)?;', "core.«fire»"),
    ],
)
def test_pyo3(sample, items, additions, python):
    check(sample(RUST.format(items=items, additions=additions, python=python)))


@pytest.mark.parametrize(
    ("native", "python"),
    [
        (
            'nb::class_<Pot>(m, "Pot").def(nb::init<>()).def(nb::init_implicit<float>());',
            "core.Pot(), core.Pot(1), core.«Pot»(1, 2)",
        ),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>()).def(glazed_init<Pot>());', "core.Pot(1)"),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>()).def(from_size);', "core.Pot(1)"),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>()).def(maker<Pot>(2), "size"_a);', "core.Pot(1)"),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>())\n    #include "makers.inc"\n    ;', "core.Pot(1)"),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>()) MORE_MEMBERS(Pot);', "core.Pot().size"),
        ('nb::class_<Pot>(m, "Pot").def(nb::init<>()) MORE_MEMBERS; if (m) LOG(1);', "core.Pot().size, core.«fire»"),
        ('m.def("fire", [] {});\n    #include "overloads.inc"', "core.fire(1)"),
        ('auto pot = nb::class_<Pot>(m, "Pot").def(nb::init<>()); library::add_makers(pot);', "core.Pot(1)"),
        (
            'nb::enum_<Glaze>(m, "Glaze").value("Matt", Matt); nb::class_<Pot>(m, "Pot").def("size", &size);',
            "core.Glaze._value2member_map_, core.Glaze.from_bytes, core.Glaze.«Gloss», core.Pot.«_member_map_»",
        ),
    ],
)
def test_nanobind(sample, native, python):
    check(sample(PYBIND.format(native=native, python=python)))


@pytest.mark.parametrize(
    ("table", "initialisation"),
    [('\n    # include "rows.inc"\n', ""), ("", '\n    #include "constants.inc"\n')],
)
def test_a_file_that_is_included_among_the_members(sample, table, initialisation):
    text = f"""
    --- module.c
    static PyMethodDef table[] = {{{{"cool", cool, METH_VARARGS}}, {table} {{NULL}}}};
    static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_core", NULL, -1, table}};
    PyMODINIT_FUNC PyInit__core(void) {{ PyObject* m = PyModule_Create(&definition); {initialisation} return m; }}
    --- app.py
    import _core
    _core.fire
    """
    check(sample(text))


def test_a_file_that_is_included_among_the_ops(sample):
    text = """
    --- ops.cpp
    TORCH_LIBRARY(kiln, m) {
      m.def("cool", &cool);
      #include "more_ops.inc"
    }
    --- app.py
    import torch
    torch.ops.kiln.fire
    """
    check(sample(text))


@pytest.mark.parametrize(
    ("native", "python"),
    [
        ('TORCH_LIBRARY_FRAGMENT(vision, m) { m.def("tint", &tint); }', "torch.ops.vision.crop"),
        ('TORCH_LIBRARY_FRAGMENT(vision, m) { m.def("tint", &tint); }\n    TORCH_LIBRARY_IMPL(vision, XPU, m) { m.impl("crop", &crop); }', ""),
        ('TORCH_LIBRARY_FRAGMENT(kiln_ops, m) { m.def("tint", &tint); }', "torch.ops.kiln_ops.«crop»"),
        ('TORCH_LIBRARY_FRAGMENT(vision, m) { m.def("tint", &tint); }\n    TORCH_LIBRARY(vision, m) {}', "torch.ops.vision.«crop»"),
        ('TORCH_LIBRARY(_C_hot, m) { m.def("tint", &tint); }', "import other_kernels._C\n    torch.ops._C_hot.crop"),
        ('TORCH_LIBRARY(_C, m) { m.def("tint", &tint); }', "from other_kernels import _C\n    torch.ops._C.crop"),
        ('TORCH_LIBRARY(_C, m) { m.def("tint", &tint); }', "import torch._C, kiln._C\n    torch.ops._C.«crop»"),
        ('TORCH_LIBRARY(kiln, m) { m.def("tint() -> ()"); }\n    TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.fallback(boxed<&run>()); }', ""),
        ('TORCH_LIBRARY(kiln, m) { m.def("tint() -> ()"); }\n    TORCH_LIBRARY_IMPL(_, PrivateUse1, m) { m.fallback(boxed<&run>()); }', ""),
        ('TORCH_LIBRARY(kiln, m) { m.def("«tint»() -> ()"); }\n    TORCH_LIBRARY_IMPL(_, CPU, m) { m.fallback(CppFunction::makeFallthrough()); }', ""),
        ('TORCH_LIBRARY(kiln, m) { m.def("«tint»() -> ()"); }\n    TORCH_LIBRARY_IMPL(_, Autocast, m) { m.fallback(boxed<&cast>()); }', ""),
        (
            """void tint(StableIValue* stack, uint64_t arguments, uint64_t results) {}
            STABLE_TORCH_LIBRARY(kiln, m) { m.def("tint(Tensor pot) -> ()"); }
            STABLE_TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("tint", tint); }""",
            "",
        ),
    ],
)  # fmt: skip
def test_ops(sample, native, python):
    text = f"""
    --- ops.cpp
    {native}
    --- kiln/__init__.py
    import torch
    {python}
    """
    check(sample(text))


@pytest.mark.parametrize(
    ("library", "use"),
    [
        ('ctypes.CDLL("libc.so.6")', "mount"),
        ('ctypes.CDLL(ctypes.util.find_library("c"), use_errno=True)', "mount"),
        ("ctypes.CDLL(None)", "mount"),
        ('ctypes.WinDLL("Kernel32.dll")', "mount"),
        ('ctypes.cdll.LoadLibrary("/usr/lib/libSystem.B.dylib")', "mount"),
        ('ctypes.CDLL("libcudart.so.12")', "mount"),
        ('ctypes.CDLL("libkiln.so.1")', "«mount»"),
        ('ctypes.CDLL("libkiln.so.1")', "stack"),
    ],
)
def test_a_namesake_of_another_librarys_function(sample, library, use):
    text = f"""
    --- kiln.c
    int mount(int shelf) {{ return 0; }}
    --- shelf.cpp
    int stack(std::vector<Pot>& pots) {{ return 0; }}
    --- app.py
    import ctypes.util
    lib = {library}
    lib.{use}(1, 2, 3)
    """
    check(sample(text))


@pytest.mark.parametrize(
    "python",
    [
        "core.fire()  # type: ignore[call-arg]",
        "core.fire()  # type: ignore[misc, call-arg]  # noqa",
        "core.fire()  # type: ignore",
        "core.fire(  # pyright: ignore[reportCallIssue]\n      1, fast=True)",
        "core.fire(1, 2)  # ty: ignore[too-many-positional-arguments]",
        "core.«fire»()  # type: ignore[attr-defined]",
        "core.«fyre»()  # type: ignore",
    ],
)
def test_a_call_that_is_known_to_be_wrong(sample, python):
    check(sample(PYBIND.format(native='m.def("fire", [](int heat) {});', python=python)))


@pytest.mark.parametrize(
    ("cython", "python"),
    [
        ("@cython.ufunc\n    cdef float heat(float x):\n        return x", "core.heat(1, out=None), core.«cool»"),
        (
            "from cython cimport ufunc\n    @ufunc\n    cdef float heat(float x):\n        return x",
            "core.heat(1, out=None)",
        ),
        ("def cool(): pass\n    locals().update(more)", "core.fire"),
        ("def cool(): pass\n    setattr(sys.modules[__name__], name, 1)", "core.fire"),
        ("def fire(heat): pass\n    fire = with_default_heat(fire)", "core.fire()"),
        ("cdef class Pot:\n        cdef dict __dict__\n        def size(self): pass", "core.Pot().glaze"),
        ("class Pot(metaclass=Maker):\n        def __init__(self): pass", "core.Pot(1)"),
        ("cpdef enum Glaze:\n        MATT", "core.Glaze._member_names_, core.Glaze.«GLOSS»"),
        (
            'cdef extern from "kiln.h":\n        cdef enum class Glaze:\n            MATT\n            GLOSS\n    MATT = Glaze.MATT',
            "core.MATT, core.«GLOSS»",
        ),
        (
            """cdef class Shelf:
        def union(self, struct, const=1): pass
        cpdef enum(self, operator): pass
        def operator(self, static): pass""",
            "s = core.Shelf()\n    s.union(struct=1), s.enum(operator=1), s.operator(1), s.«union»(), s.«enum»(), s.«operator»()",
        ),
        (
            """cdef class Ware:
        def __init__(self, size): pass
    @cython.dataclasses.dataclass
    cdef class Jug(Ware):
        height: int
        width: int
    @cython.final
    cdef class Cup(Ware):
        pass
    cdef class Ewer(Jug):
        pass""",
            "core.Jug(1, 2), core.Ewer(1, 2), core.«Cup»(1, 2)",
        ),
        (
            "from glazes import Glazed\n    class Ware:\n        def __init__(self): pass\n    class Jug(Glazed, Ware): pass",
            "core.Jug(1), core.«Ware»(1)",
        ),
    ],
)
def test_cython(sample, cython, python):
    text = f"""
    --- core.pyx
    cimport cython
    {cython}
    --- app.py
    import core
    {python}
    """
    check(sample(text))


def test_a_star_brings_no_extension_module_of_another_package(sample):
    text = """
    --- kiln/__init__.py
    from .errors import *
    --- kiln/errors/__init__.py
    --- kiln/oven/__init__.py
    --- kiln/oven/oven.pyx
    def fire(): pass
    --- kiln/oven/door.py
    --- app.py
    import kiln.oven.door
    kiln.oven.door, kiln.oven.oven.«cool»
    """
    check(sample(text))


def test_an_object_that_is_made_by_calling_a_class_is_not_that_class(sample):
    text = """
    --- module.c
    static int maker_init(PyObject* self, PyObject* args, PyObject* keywords) {
      static char* names[] = {"name", NULL};
      if (!PyArg_ParseTupleAndKeywords(args, keywords, "s", names, &name)) return -1;
    }
    static PyTypeObject MakerType = {.tp_name = "_core.Maker", .tp_init = maker_init};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", NULL, -1, NULL};
    PyMODINIT_FUNC PyInit__core(void) {
      PyObject* m = PyModule_Create(&definition);
      PyModule_AddObject(m, "Maker", (PyObject*)&MakerType);
      PyModule_AddObject(m, "Pot", PyObject_CallFunction((PyObject*)&MakerType, "s", "Pot"));
    }
    --- app.py
    import _core
    _core.Pot(), _core.«Maker»()
    """
    check(sample(text))


@pytest.mark.parametrize(
    ("classes", "call"),
    [
        ("class Jug(glazes.Glazed, core.Pot):", "__init__"),
        ("@dataclass\n    class Sized(core.Pot):\n      size: int\n    class Jug(Sized):", "__init__"),
        ("class Plain(core.Pot): pass\n    class Jug(Plain, glazes.Glazed):", "«__init__»"),
    ],
)
def test_a_constructor_behind_a_base_that_is_not_seen(sample, classes, call):
    python = f"import glazes\n    {classes}\n      def __init__(self): super().{call}(1)"
    check(sample(PYBIND.format(native='nb::class_<Pot>(m, "Pot").def(nb::init<>());', python=python)))


def test_a_base_that_a_template_names_is_not_any_class_of_a_template(sample):
    text = """
    --- tools.pyx.in
    {{for name in names}}
    cdef class {{name}}Tool:
        def __init__(self): pass
        def wipe(self): pass
    {{endfor}}
    --- core.pyx
    include "wares.pxi"
    cdef class Jug(FineWare):
        def __init__(self, size):
            super().__init__(size)
            self.wipe(size)
    """
    check(sample(text))


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ('m.def("__getattr__", &find);', "fire"),
        ('m.attr("__dict__")[name] = 1;', "fire"),
        ("BIND_GENERATED(m);", "fire"),
        ("Filler{m}.run();", "fire"),
        ("(*fill)(m);", "fire"),
        ("fillers[0](m);", "fire"),
        ('m.def("area", [](const Mat& m) { return m.size(); });', "«fire»"),
        ("std::invoke(fill, m);", "fire"),
        ("PyDict_Update(PyModule_GetDict(m.ptr()), more);", "fire"),
        ("PyObject_SetAttr(m.ptr(), name, value);", "fire"),
        (
            "if (m) { Py_INCREF((PyObject*)(m.ptr())); } else { CHECK(m); }\n    }\n    #define CHECK(x) x\n    {",
            "«fire»",
        ),
    ],
)
def test_a_module_that_escapes(sample, statement, use):
    check(sample(PYBIND.format(native=f'm.def("cool", &cool); {statement}', python=f"core.{use}")))


@pytest.mark.parametrize("statement", ["ADD_KERNELS(m);", "other::add_kernels(m);", '\n    #include "kernels.inc"\n'])
def test_a_library_of_ops_that_escapes(sample, statement):
    text = f"""
    --- ops.cpp
    TORCH_LIBRARY(kiln, m) {{ m.def("fire() -> ()"); }}
    TORCH_LIBRARY_IMPL(kiln, CPU, m) {{ {statement} }}
    """
    check(sample(text))
