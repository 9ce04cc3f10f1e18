"""The rules on arguments and parameters. «…» marks each finding, so a sample without marks must be clean."""

import pytest
from bindnav.server.rules import DEFAULT_RULES, RECOMMENDED_RULES
from checking import assert_marked, findings, in_editor

PYBIND = """
    --- module.cpp
    int dry(int hours, bool fan) {{ return 0; }}
    int Shelf::put(int slot) {{ return 0; }}
    PYBIND11_MODULE(_core, m) {{
      m.def("dry", &dry, py::arg("hours"), py::arg("fan") = false);
      py::class_<Shelf>(m, "Shelf").def(py::init<int>()).def("put", &Shelf::put).def("size", [](Shelf& s) {{ return 1; }});
      {native}
    }}
    --- app.py
    import _core as core, pytest
    {python}
"""
C_MODULE = """
    --- module.c
    {function}
    static PyMethodDef table[] = {{{{"fire", (PyCFunction)fire, {flags}}}, {{NULL}}}};
    static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_core", NULL, -1, table}};
    PyMODINIT_FUNC PyInit__core(void) {{ return PyModule_Create(&definition); }}
    --- app.py
    import _core as core
    {python}
"""
OP = """
    --- ops.cpp
    {function}
    TORCH_LIBRARY(kiln, m) {{ m.def("spin(Tensor x, int turns, *, float heat=1.0) -> Tensor"); }}
    TORCH_LIBRARY_IMPL(kiln, CPU, m) {{ {kernel}; }}
    --- app.py
    import torch
    {python}
"""
SPIN = "Tensor spin(const Tensor& x, int64_t turns, double heat) { return x; }"


def check(project, rule):
    assert_marked(project, rule, RECOMMENDED_RULES)
    is_certain_failure = rule not in ("stub-mismatch", "swapped-names")
    assert findings(project, DEFAULT_RULES) == (findings(project, RECOMMENDED_RULES) if is_certain_failure else [])


@pytest.mark.parametrize(
    ("native", "python"),
    [
        ("", "core.«dry»(), core.«dry»(1, 2, 3), core.dry(1), core.dry(fan=True, hours=1)"),
        ("", "core.dry(1, «fans»=True), core.dry(1, «hours»=2)"),
        ("", "from _core import dry as air\n    «air»()"),
        ("", "core.«Shelf»(), core.Shelf(«slots»=1), core.Shelf(1)"),
        ("", "shelf = core.Shelf(1)\n    shelf.«put»(), shelf.put(1), shelf.«size»(1), core.Shelf.put(shelf, 1)"),
        ("", "class Mine(core.Shelf):\n      def __init__(self): super().«__init__»()"),
        ("", "(core\n      .«dry»(\n      ))"),
        ("", "try: core.«dry»()\n    except OSError: pass"),
        ('m.def("dry", [](int a, int b, int c) {});', "core.dry(1, 2, 3), core.«dry»(1, 2, 3, 4)"),
        ('m.def("air", &dry, "a"_a, py::kw_only(), "b"_a);', "core.«air»(1, 2), core.air(1, b=2)"),
        ('m.def("air", py::overload_cast<int>(&dry));', "core.air(1), core.«air»(1, 2)"),
        ('m.def("log", [](int level, py::args) {});', "core.log(1, 2, 3), core.«log»()"),
        ("", "core.dry(*plan), core.dry(**options), core.dry(1, 2, 3, *more)"),
        ("", "with pytest.raises(TypeError): core.dry()"),
        ("", "self.assertRaises(TypeError, lambda: core.dry())"),
        ("", "def test():\n      def wrong(): core.dry()\n      with pytest.raises(TypeError): wrong()"),
        ("", "try: core.dry()\n    except (OSError, TypeError): pass"),
        ("", "core.dry = print\n    core.dry()"),
        ("", "def f(shelf): shelf.put()"),
        ("", "def f(shelf: core.Shelf): shelf.put()\n    class Mine(core.Shelf):\n      def put(self): ..."),
        ('py::class_<Rack, Shelf>(m, "Rack").def("put", [](Rack&) {});', "def f(s: core.Shelf): s.put()"),
        ('m.def("air", adapt(&dry));', "core.air()"),
        ('m.def("air", &dry, USUAL_ARGUMENTS);', "core.air(hours=1)"),
        ('m.def("air", &elsewhere);', "core.air(1, 2, 3)"),
        ('m.def("dry", &elsewhere);', "core.dry()"),
        ('m.def("air", [](auto&&... all) {});', "core.air(1, 2, 3)"),
    ],
)
def test_calls_of_pybind(sample, native, python):
    check(sample(PYBIND.format(native=native, python=python)), "call-mismatch")


@pytest.mark.parametrize(
    ("body", "flags", "python"),
    [
        ("", "METH_NOARGS", "core.fire(), core.«fire»(1)"),
        ("", "METH_O", "core.fire(1), core.«fire»(), core.fire(«args»=1)"),
        (
            'if (!PyArg_ParseTuple(args, "O!(ii)|s#", &T, &a, &b, &c, &d, &e)) return NULL;',
            "METH_VARARGS",
            "core.fire(1, 2), core.fire(1, 2, 3), core.«fire»(1)",
        ),
        (
            'if (PyTuple_Size(args) == 0) return NULL; if (!PyArg_ParseTuple(args, "O", &a)) return NULL;',
            "METH_VARARGS",
            "core.fire()",
        ),
        ('if (hot) { if (!PyArg_ParseTuple(args, "O", &a)) return NULL; }', "METH_VARARGS", "core.fire()"),
    ],
)
def test_calls_of_c(sample, body, flags, python):
    function = f"static PyObject *fire(PyObject *self, PyObject *args) {{ {body} return NULL; }}"
    check(sample(C_MODULE.format(function=function, flags=flags, python=python)), "call-mismatch")


@pytest.mark.parametrize(
    "text",
    [
        OP.format(
            function=SPIN,
            kernel='m.impl("spin", &spin)',
            python="torch.ops.kiln.«spin»(x), torch.ops.kiln.spin.«default»(x, 1, 2.0), torch.ops.kiln.spin(x, 1, heat=2.0)",
        ),
        """
        --- ops.cpp
        int64_t cool(int64_t heat) { return 0; }
        TORCH_LIBRARY(kiln, m) { m.def("cool", &cool); }
        --- app.py
        import torch
        torch.ops.kiln.cool(1), torch.ops.kiln.«cool»()
        """,
        """
        --- app.py
        import torch
        @torch.library.custom_op("kiln::cool", mutates_args=())
        def cool(x, *, fast=False): ...
        torch.ops.kiln.cool(x, fast=True), torch.ops.kiln.«cool»(x, True)
        """,
        """
        --- _core.pyx
        def fire(clay, int heat=900, *, fast=False): pass
        @logged
        def cool(clay): pass
        cdef class Shelf:
            def __cinit__(self): pass
            def __init__(self, slots): pass
        --- app.py
        import _core
        _core.fire(1, fast=True), _core.«fire»(1, 2, 3), _core.cool(), _core.Shelf(1), _core.«Shelf»()
        """,
        """
        --- lib.rs
        #[pyfunction(signature = (clay, *, heat = 900))]
        fn fire(py: Python<'_>, clay: u32, heat: u32) {}
        #[pyfunction]
        fn cool(clay: u32, fan: Option<bool>) {}
        #[pymodule]
        fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> {
            m.add_function(wrap_pyfunction!(fire, m)?)?;
            m.add_function(wrap_pyfunction!(cool, m)?)
        }
        --- app.py
        import _core
        _core.fire(1, heat=2), _core.«fire»(1, 2), _core.cool(1)
        """,
        """
        --- api.c
        int kiln_fire(int heat, int hours) { return 0; }
        int kiln_log(const char *format, ...) { return 0; }
        int kiln_stop(void) { return 0; }
        --- app.py
        import ctypes
        lib = ctypes.CDLL("libkiln.so")
        lib.kiln_fire.«argtypes» = [ctypes.c_int]
        lib.kiln_fire.argtypes = (ctypes.c_int, ctypes.c_int)
        lib.kiln_fire.argtypes = [ctypes.c_int for _ in range(2)]
        lib.kiln_fire.argtypes = [ctypes.c_int] * 2
        lib.kiln_log.argtypes = [ctypes.c_char_p, ctypes.c_int]
        lib.«kiln_fire»(1), lib.kiln_log(b"", 1, 2), lib.kiln_stop(), lib.«kiln_stop»(1)
        """,
    ],
)
def test_calls_of_other_conventions(sample, text):
    check(sample(text), "call-mismatch")


def test_a_finding_shows_both_sides(sample):
    project = sample(PYBIND.format(native="", python="core.dry(1, fans=True)"))
    (finding,) = findings(project, RECOMMENDED_RULES)
    assert (
        finding.message
        == "this call passes the keyword `fans`, and `_core.dry` takes `(hours, fan=...)`; did you mean `fan`?"
    )
    assert project.shown(*finding.other_side[:2]).startswith('module.cpp:4: m.def("«dry»"')


@pytest.mark.parametrize(
    ("function", "kernel", "python"),
    [
        (SPIN, 'm.impl("spin", TORCH_FN(spin))', ""),
        (SPIN.replace(", double heat", ""), 'm.impl("«spin»", TORCH_FN(spin))', ""),
        ("Tensor spin(SPIN_PARAMETERS) {}", 'm.impl("spin", &spin)', ""),
        (SPIN.replace("int64_t", "bool"), 'm.impl("«spin»", &spin)', ""),
        (SPIN.replace("(const", "(c10::DispatchKeySet keys, const"), 'm.impl("spin", &spin)', ""),
        ("", 'm.impl("«spin»", [](Tensor x) { return x; })', ""),
        (
            "void spin(const OperatorHandle& op, Stack* stack) {}",
            'm.impl("spin", CppFunction::makeFromBoxedFunction<&spin>())',
            "",
        ),
        (SPIN, 'm.impl("spin", &spin)', '@torch.library.register_fake("kiln::spin")\n    def _(x, n, heat=1.0): ...'),
        (SPIN, 'm.impl("spin", &spin)', '@torch.library.register_fake("kiln::spin")\n    def _(*given, **more): ...'),
        (SPIN, 'm.impl("spin", &spin)', '@torch.library.register_fake("kiln::«spin»")\n    def _(x, turns): ...'),
        (SPIN, 'm.impl("spin", &spin)', '@torch.library.register_fake("kiln::spin")\n    @adapted\n    def _(x): ...'),
    ],
)
def test_kernels(sample, function, kernel, python):
    check(sample(OP.format(function=function, kernel=kernel, python=python)), "kernel-mismatch")


@pytest.mark.parametrize(
    ("function", "kernel", "python"),
    [
        (
            SPIN,
            'm.impl("spin", &spin)',
            'def f(turns, x, heat): ...\n    torch.library.register_fake("kiln::«spin»", f)',
        ),
        ("Tensor spin(const Tensor& x, int64_t heat, double turns) { return x; }", 'm.impl("«spin»", &spin)', ""),
    ],
)
def test_a_kernel_that_only_swaps_names_is_no_certain_failure(sample, function, kernel, python):
    check(sample(OP.format(function=function, kernel=kernel, python=python)), "swapped-names")


@pytest.mark.parametrize(
    "native",
    [
        'm.def("air", &dry, py::arg("«fan»"), py::arg("hours"));',
        'm.def("air", [](int a, int b) {}, "«b»"_a, "a"_a);',
        'py::class_<Pot>(m, "Pot").def("air", [](Pot& pot, int a, int b) {}, "«b»"_a, "a"_a);',
        'm.def("air", &dry, py::arg("time"), py::arg("hours"));',
        'm.def("air", [](int a, int b, int c, py::kwargs more) {}, "a"_a, "b"_a, "c"_a);',
        'm.def("air", adapt(&dry), py::arg("fan"), py::arg("hours"));',
    ],
)
def test_swapped_names(sample, native):
    check(sample(PYBIND.format(native=native, python="")), "swapped-names")


def test_self_may_be_a_keyword(sample):
    native = 'py::class_<Vat>(m, "Vat").def("stir", [](Vat& vat, int hours) {}, "hours"_a);'
    python = "core.Vat.stir(self=vat, hours=1), core.Vat().stir(«self»=vat, hours=1)"
    check(sample(PYBIND.format(native=native, python=python)), "call-mismatch")


@pytest.mark.parametrize(
    "stub",
    [
        "def dry(hours: int, fan: bool = ...) -> int: ...",
        "def dry(time, /) -> int: ...",
        "def dry(*given, **more) -> int: ...",
        "def «dry»(time: int) -> int: ...",
        "def «dry»(hours=..., fan=...) -> int: ...",
        "def «dry»(hours, fan=..., *, fast=...) -> int: ...",
        "class Shelf:\n      def put(self, any_name: int): ...\n      def «size»(self, deep: bool): ...",
        "class Shelf:\n      @overload\n      def __init__(self, n): ...\n      @overload\n      def «__init__»(self): ...",
    ],
)
def test_stubs(sample, stub):
    check(sample(PYBIND.format(native="", python=f"--- _core.pyi\n    {stub}")), "stub-mismatch")


@pytest.mark.parametrize(
    "body",
    [
        'PyArg_ParseTuple(args, "O!es#|(ii)z*:fire", &T, &a, "utf-8", &b, &c, &d, &e, &f);',
        'PyArg_ParseTuple(args, «"ii"», &a);',
        'PyArg_ParseTuple(args, «"s#"», &a);',
        'PyArg_ParseTuple(args, "ii", BOTH_ADDRESSES);',
        'PyArg_ParseTuple(args, "i"\n    #if NEW\n    "i"\n    #endif\n    , &a);',
        'int a = 0, *p, b; long long c; PyArg_ParseTuple(args, "ifL", &a, «&b», &c);',
        'Py_ssize_t a; PyArg_ParseTuple(args, "i", «&a»);',
        'int a; Py_ssize_t b; PyArg_ParseTuple(args, "s#es#", &p, «&a», "utf-8", &q, &b);',
        'long pid; PyArg_ParseTuple(args, _Py_PARSE_PID "O", &pid, &a);',
        'PyArg_ParseTuple(args, «_Py_PARSE_PID "O"», &pid);',
        'PyArg_ParseTuple(args, OWN_UNITS "O", &a, &b);',
        'static char *names[] = {"a", "b", NULL}; PyArg_ParseTupleAndKeywords(args, kw, "O|$O", names, &a, &b);',
        'static char *names[] = {"a", "b", NULL}; PyArg_ParseTupleAndKeywords(args, kw, «"O"», names, &a);',
        'static char *names[] = {"a"}; PyArg_ParseTupleAndKeywords(args, kw, «"O"», names, &a);',
        'static char *names[] = {USUAL_NAMES, NULL}; PyArg_ParseTupleAndKeywords(args, kw, "OO", names, &a, &b);',
    ],
)
def test_formats(sample, body):
    function = f"static PyObject *fire(PyObject *self, PyObject *args, PyObject *kw) {{ {body} }}"
    check(
        sample(C_MODULE.format(function=function, flags="METH_VARARGS | METH_KEYWORDS", python="")), "format-mismatch"
    )


@pytest.mark.parametrize(
    ("rest", "flags"),
    [
        (") {}", "«METH_KEYWORDS»"),
        (") {}", "«METH_O | METH_NOARGS»"),
        (") {}", "«METH_O | METH_CLASS | METH_STATIC»"),
        (') { PyArg_ParseTuple(args, "O", &a); }', "«METH_NOARGS»"),
        (") {}", "METH_VARARGS | METH_KEYWORDS | METH_CLASS"),
        (", PyObject *kw) {}", "1"),
        (", PyObject *kw) {}", "USUAL_FLAGS"),
    ],
)
def test_flags(sample, rest, flags):
    function = f"static PyObject *fire(PyObject *self, PyObject *args{rest}"
    check(sample(C_MODULE.format(function=function, flags=flags, python="")), "flags-mismatch")


def test_flags_that_give_a_function_in_another_file_too_little(sample):
    other = "--- fire.c\n    PyObject *fire(PyObject *self, PyObject *args, PyObject *kw) { return NULL; }"
    text = C_MODULE.format(function="", flags="METH_VARARGS", python=other).replace('"fire"', '"«fire»"')
    check(sample(text), "flags-mismatch")


@pytest.mark.parametrize(
    ("native", "python"),
    [
        ("", "core.Shelf(1).«count», core.Shelf(1).size, core.Shelf(1).__class__"),
        ("", "def f():\n      shelf = core.Shelf(1)\n      return lambda: shelf.«sise»()"),
        ("", "shelf = core.Shelf(1)\n    def f(): shelf.«count»"),
        ("", "def f(shelf: core.Shelf): shelf.count"),
        ("", "shelf = core.Shelf(1)\n    for _ in range(2):\n      shelf.count\n      shelf = other()"),
        ("", "class Mine(core.Shelf): pass\n    Mine(1).count"),
        ("", "shelf = core.Shelf(1)\n    if hasattr(shelf, 'count'): shelf.count"),
        ("", "core.Shelf.count = 3\n    core.Shelf(1).count"),
        ('py::class_<Pot>(m, "Pot", py::dynamic_attr());', "core.Pot().count"),
        ('py::class_<Pot>(m, "Pot").def("__getattr__", &find);', "core.Pot().count"),
        ('py::class_<Pot>(m, "Pot").def("size", &f).def(computed(), &f);', "core.Pot().count"),
    ],
)
def test_attributes_of_instances(sample, native, python):
    check(sample(PYBIND.format(native=native, python=python)), "missing-attribute")


@pytest.mark.parametrize(
    "python",
    [
        "Rack = core.Shelf  # shorter\n    Rack.«count»",
        "Rack=core.Shelf; Rack.«count»",
        "Rack = (\n      core.Shelf\n    )\n    Rack.«count»",
        "Rack = \\\n      core.Shelf\n    Rack.«count»",
        "def f():\n      Rack = core.Shelf  # shorter\n      Rack.«count»",
        "(core\n      .«cool»())",
        "(core  # the module\n      .Shelf  # the class\n      .«count»)",
        "core \\\n      .«cool»()",
        "core . «cool»(), (core).«air»",
        "from _core \\\n      import «cool»",
        "import _core \\\n      as other\n    other.«cool»",
    ],
)
def test_missing_names_do_not_depend_on_formatting(sample, python):
    assert_marked(sample(PYBIND.format(native="", python=python)), "missing-binding")


def test_an_editor_marks_the_uses_behind_a_reexport(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("bake", &fire); }
        --- kiln/__init__.py
        from .oven import fire, bake
        --- kiln/oven.py
        from ._core import «fire», bake
        --- studio.py
        import kiln
        from kiln import fire
        kiln.fire(), kiln.bake()
    """)
    assert_marked(project, "missing-binding")
    shown = [project.shown(each.path, each.span) for each in in_editor(project) if each.path.endswith("studio.py")]
    assert shown == ["studio.py:2: from kiln import «fire»", "studio.py:3: kiln.«fire»(), kiln.bake()"]


@pytest.mark.parametrize(
    ("now", "cause"),
    [
        ('[](int a, int b, int c) {}, "a"_a, "b"_a = 1, "c"_a = 2', None),
        ('[](long x, long y) {}, "a"_a = 0, "b"_a = 1', None),
        ("&elsewhere", None),
        ('[](int a, int b) {}, "a"_a, "b"_a', "a call that lacks `b` is refused"),
        ('[](int a) {}, "a"_a', "a call that passes 2 arguments by position is refused"),
        ('[](int a, int c) {}, "a"_a, "c"_a = 1', "a call that passes the keyword `b` is refused"),
        ('[](int b, int a) {}, "b"_a = 1, "a"_a = 0', "what was passed as `a` goes to `b`"),
    ],
)
def test_a_signature_that_breaks_callers(sample, now, cause):
    module = 'PYBIND11_MODULE(_core, m) {{ m.def("fire", {}); }}'
    project = sample("--- module.cpp\n" + module.format('[](int a, int b) {}, "a"_a, "b"_a = 1'))
    earlier = project.dump()
    project.write("module.cpp", module.format(now))
    project.navigator.disk_changed()
    found = findings(project, RECOMMENDED_RULES, earlier)
    assert [(each.rule, each.message.rpartition(": ")[2]) for each in found] == [("changed-signature", cause)] * bool(
        cause
    )
    assert findings(project, DEFAULT_RULES, earlier) == found
    for binding in earlier.bindings:  # as the first release wrote it
        binding.takes = []
    assert not findings(project, RECOMMENDED_RULES, earlier)


@pytest.mark.parametrize(
    ("other_platform", "python"),
    [
        ("", "core.«fire»(), core.fire(1)"),
        ('if (!PyArg_ParseTuple(args, "")) return NULL;', "core.fire(), core.fire(1), core.«fire»(1, 2)"),
        ("return PyTuple_GetItem(args, 0);", "core.fire()"),
    ],
)
def test_a_c_function_in_another_file_than_its_row(sample, other_platform, python):
    function = "PyObject* fire(PyObject* self, PyObject* args) {{ int heat; {} }}"
    files = {"linux.c": 'if (!PyArg_ParseTuple(args, "i", &heat)) return NULL;', "windows.c": other_platform}
    others = "".join(f"--- {name}\n    {function.format(body)}\n    " for name, body in files.items() if body)
    check(sample(C_MODULE.format(function="", flags="METH_VARARGS", python=python) + "    " + others), "call-mismatch")


@pytest.mark.parametrize(
    ("file", "native"),
    [
        ("_core.pyx", "cdef class Shelf:\n      @staticmethod\n      def empty(): pass"),
        ("module.cpp", 'PYBIND11_MODULE(_core, m) { py::class_<Shelf>(m, "Shelf").def_static("empty", []() {}); }'),
        (
            "lib.rs",
            "#[pymodule] mod _core { #[pyclass] struct Shelf; #[pymethods] impl Shelf { #[staticmethod] fn empty() {} } }",
        ),
    ],
)
def test_a_static_method_is_given_no_instance(sample, file, native):
    python = "from _core import Shelf\n    Shelf.empty(), Shelf.«empty»(1)"
    check(sample(f"\n    --- {file}\n    {native}\n    --- app.py\n    {python}\n"), "call-mismatch")


@pytest.mark.parametrize("stand_in", ["Mock()", "Absent()"])
def test_a_stand_in_for_a_module_that_is_not_built_excuses_no_call(sample, stand_in):
    python = f"from unittest.mock import Mock\n    class Absent: ...\n    if docs: core = {stand_in}\n    core.«dry»()"
    check(sample(PYBIND.format(native="", python=python)), "call-mismatch")


def test_a_method_that_becomes_a_property_breaks_callers(sample):
    module = 'PYBIND11_MODULE(_core, m) {{ py::class_<Pot>(m, "Pot").{}("size", &Pot::size); }}'
    project = sample("--- module.cpp\n" + module.format("def"))
    earlier = project.dump()
    project.write("module.cpp", module.format("def_property_readonly"))
    project.navigator.disk_changed()
    (finding,) = findings(project, RECOMMENDED_RULES, earlier)
    assert (finding.rule, finding.message) == ("changed-signature", "`_core.Pot.size` was called, and is now read")
    assert findings(project, DEFAULT_RULES, earlier) == [finding]


def test_a_namesake_in_another_class_without_a_name_excuses_no_call(sample):
    project = sample("""
        --- module.c
        static PyMethodDef of_pot[] = {{"size", (PyCFunction)pot_size, METH_NOARGS}, {NULL}};
        static PyMethodDef of_lid[] = {{"size", (PyCFunction)lid_size, METH_O}, {NULL}};
        static PyTypeObject Pot = {.tp_name = "_core.Pot", .tp_methods = of_pot};
        static PyTypeObject Lid = {.tp_name = "Lid", .tp_methods = of_lid};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
        PyMODINIT_FUNC PyInit__core(void) {
          PyObject *m = PyModule_Create(&definition);
          PyModule_AddObject(m, "Pot", (PyObject *)&Pot);
        }
        --- app.py
        import _core
        _core.Pot().«size»(1)
    """)
    check(project, "call-mismatch")
