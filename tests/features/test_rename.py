"""`│` is the binding to rename to `bake`, and «…» marks each place that must change."""

from pathlib import Path

import pytest
from bindnav.server.db.inputs import sources
from bindnav.server.navigator import Position, Refused
from sample import PATIENCE

MODULE = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{
      m.def("«f│ire»", &fire);
      m.def("«fire»", [](int heat) {{ fire(heat); }});
      py::class_<Shelf>(m, "Shelf").def("fire", &Shelf::fire);
    }}
    --- app.py
    {python}
"""


def renaming(project, name="bake"):
    file, offset = project.cursors[0]
    before = project.files[file][:offset]
    position = Position(project.path(file), before.count("\n"), len(before.rpartition("\n")[2]))
    return project.navigator.rename(position, name).result(PATIENCE)


def renamed_files(project):
    return {path: rewrite.result() for path, rewrite in renaming(project).rewrites.items()}


def assert_renames_the_marked(project):
    expected = {}
    for name, (start, end) in reversed(project.expected):
        text = expected.get(project.path(name), project.files[name])
        expected[project.path(name)] = text[:start] + "bake" + text[end:]
    assert renamed_files(project) == expected


@pytest.mark.parametrize(
    "python",
    [
        "import _core\n    _core.«fire»(), _core.Shelf().fire(), getattr(_core, '«fire»'), f(fire=1)  # fire",
        "from _core import «fire»\n    «fire»()\n    def f(fire): fire()",
        "from _core import «fire» as heat\n    heat()",
        "from _core import «fire» as «fire»\n    __all__ = ['«fire»']\n    --- user.py\n    import app\n    app.«fire»()",
        "from _core import *\n    __all__ = []\n    __all__ += ['«fire»']\n    «fire»()",
        "import _core\n    «fire» = _core.«fire»\n    --- user.py\n    from app import «fire»\n    «fire»()",
        "import _core\n    def fire(): _core.«fire»()\n    __all__ = ['fire']\n    fire()",
        "import _core\n    def f():\n      fire = _core.«fire»\n      fire()",
        "try: from _core import «fire»\n    except ImportError:\n      def «fire»(): ...\n    «fire»()",
        "from _core import «fire»\n    def f():\n      global a, «fire»\n      «fire» = None\n    def g():\n      fire = 1",
        "«fire» = None\n    def load():\n      global «fire»\n      from _core import «fire»\n    def f(): «fire»()",
        "def f():\n      from _core import «fire»\n      def g():\n        nonlocal «fire»\n        «fire» = print\n    fire = 1",
        "--- _core.pyi\n    @overload\n    def «fire»(): ...\n    @overload\n    def «fire»(heat): ...\n    class Shelf:\n      def fire(self): ...",
    ],
)
def test_renames_on_both_sides(sample, python):
    assert_renames_the_marked(sample(MODULE.format(python=python)))


@pytest.mark.parametrize(
    "text",
    [
        """
        --- ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("«fire»(Tensor x) -> Tensor"); m.def("«fire».out(Tensor x, Tensor out) -> Tensor"); }
        TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("«fire»", &fire); m.impl("kiln::«fire».out", &fire_out); }
        TORCH_LIBRARY(other, m) { m.def("fire(Tensor x) -> Tensor"); }
        --- app.py
        import torch
        @torch.library.register_fake("kiln::«fire»")
        def fire(x): ...
        torch.ops.kiln.«f│ire».default(x), torch.ops.other.fire(x)
        """,
        """
        --- module.c
        static PyTypeObject Type = {.tp_name = "_core.«fire»"};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
        PyMODINIT_FUNC PyInit__core(void) {
          PyObject *m = PyModule_Create(&definition);
          PyModule_AddObject(m, "«fire»", (PyObject *)&Type);
        }
        --- app.py
        from _core import «f│ire»
        """,
        """
        --- _core.pxd
        cpdef int «fire»(int heat)
        --- _core.pyx
        cpdef int «fire»(int heat): return heat
        def twice(): return «fire»(1)
        --- app.py
        import _core
        _core.«f│ire»(1)
        """,
        """
        --- kiln.h
        int «fire»(int heat);
        --- kiln.c
        int «fire»(int heat) { return 0; }
        int misfire(void) { return «fire»(0); }
        --- app.py
        import ctypes
        lib = ctypes.CDLL("libkiln.so")
        lib.«f│ire»(1)
        """,
        """
        --- module.cpp
        PYBIND11_MODULE(_core, m) { py::class_<Pot>(m, "Pot").def_readonly("«f│ire»", &Pot::fire); }
        --- app.py
        import _core
        match pot:
            case _core.Pot(«fire»=3) | Other(fire=3): pass
        """,
        """
        --- linux.cpp
        PYBIND11_MODULE(_linux, m) { m.def("«f│ire»", &fire); }
        --- windows.cpp
        PYBIND11_MODULE(_windows, m) { m.def("«fire»", &fire); }
        --- app.py
        if LINUX: import _linux as core
        else: import _windows as core
        core.«fire»()
        """,
        """
        --- module.cpp
        PYBIND11_MODULE(_core, m) {
          py::class_<Shelf>(m, "Shelf").def("«f│ire»", &Shelf::fire);
          py::class_<Rack, Shelf>(m, "Rack").def("«fire»", &Rack::fire);
        }
        """,
    ],
)
def test_conventions(sample, text):
    assert_renames_the_marked(sample(text))


def test_renames_in_more_files_than_memory_keeps(sample, monkeypatch):
    monkeypatch.setattr(sources, "SUMMARIES_KEPT", 1)
    user = "from _core import «fire»\n    «fire»()"
    assert_renames_the_marked(sample(MODULE.format(python=f"{user}\n    --- other.py\n    {user}")))


def test_rust_keeps_its_own_name(sample):
    project = sample("""
        --- lib.rs
        #[pyclass]
        struct Shelf {}
        #[pymethods]
        impl Shelf {
            /// Heats it.
            pub fn f│ire(&self) {}
        }
    """)
    (text,) = renamed_files(project).values()
    assert '    /// Heats it.\n    #[pyo3(name = "bake")]\n    pub fn fire(&self)' in text


def test_a_fallback_is_imported_under_the_new_name(sample):
    python = "try: from _core import fire\n    except ImportError: from slow import fire\n    --- slow.py\n    def fire(): ..."
    project = sample(MODULE.format(python=python))
    assert "ImportError: from slow import fire as bake\n" in renamed_files(project)[project.path("app.py")]


def test_what_is_not_sure_is_listed_and_left(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { py::class_<Shelf>(m, "Shelf").def("f│ire_all", &f).def("tidy_up", &g); }
        --- app.py
        import _core
        def f(shelf): shelf.tidy_up(), shelf.fire_all()
        patch("elsewhere.Shelf.fire_all", reason="it cannot fire_all")
        class Mine(_core.Shelf):
            def fire_all(self): ...
    """)
    found = renaming(project)
    assert list(found.rewrites) == [project.path("module.cpp")]
    assert [(each.line + 1, each.label) for each in found.to_review] == [
        (2, "it is only guessed to be the binding"),
        (3, "a string or a comment holds the name"),
        (5, "it overrides the method"),
        (3, "a sentence holds the name"),
    ]


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (MODULE.format(python=""), "Shelf", "`_core.Shelf` is taken, at module.cpp:4"),
        (MODULE.format(python=""), "2x", "no valid name"),
        (MODULE.format(python=""), "class", "a keyword"),
        (MODULE.format(python=""), "__call__", "Python itself"),
        (MODULE.format(python="from _core import fire\n    def bake(): ..."), "bake", "something else at app.py:2"),
        (MODULE.format(python="from _core import fire\n    len([])"), "len", "something else at app.py:2"),
        (MODULE.format(python="from _core import fire\n    def f(bake): fire()"), "bake", "something else at app.py:2"),
        (
            MODULE.format(
                python="from _core import *\n    def bake(): ...\n    --- user.py\n    import app\n    app.fire"
            ),
            "bake",
            "user.py:2",
        ),
        (MODULE.format(python="").replace("module.cpp", "third_party/kiln/module.cpp"), "bake", "its file is vendored"),
        ("--- m.cpp\n#define BIND(f) m.def(#f, &f)\nPYBIND11_MODULE(_core, m) { BIND(f│ire); }", "bake", "a macro"),
        (
            '--- m.cpp\n#define BIND(f) m.def("get_" f, &g)\nPYBIND11_MODULE(_core, m) { BIND("heat"); }\n--- a.py\nfrom _core import g│et_heat',
            "bake",
            "a macro",
        ),
        ("--- native_functions.yaml\n- func: f│ire(Tensor self) -> Tensor", "bake", "a generator"),
        ("--- m.cpp\nPYBIND11_MODULE(_c│ore, m) {}", "bake", "the build"),
        ("--- app.py\ndef f│ire(): ...", "bake", "no binding"),
    ],
)
def test_refuses_with_the_reason(sample, text, name, reason):
    with pytest.raises(Refused, match=reason):
        renaming(sample(text), name)


def test_a_name_of_two_unrelated_bindings_is_refused_with_their_places(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", [] { fire_pot(); }); }
        --- guns.cpp
        PYBIND11_MODULE(_guns, m) { m.def("fire", [] { fire_gun(); }); }
    """)
    with pytest.raises(Refused, match=r"`_guns.fire` at guns.cpp:1 or `_core.fire` at module.cpp:1"):
        project.navigator.rename("fire", "bake").result(PATIENCE)


@pytest.mark.parametrize(
    ("target", "linux", "windows"),
    [
        ("_core.fire", ("_core", "heat", "chill"), ("_core", "warm", "freeze")),
        ("fire", ("_linux", "fire", "chill"), ("_windows", "fire", "freeze")),
        ("fire", ("_linux", "heat", "cool"), ("_windows", "warm", "cool")),
    ],
)
def test_a_name_that_two_platforms_bind_changes_in_both(sample, target, linux, windows):
    module = 'PYBIND11_MODULE({}, m) {{ m.def("fire", &{}); m.def("cool", &{}); }}'
    project = sample(f"--- linux/m.cpp\n{module.format(*linux)}\n--- windows/m.cpp\n{module.format(*windows)}")
    assert len(project.navigator.rename(target, "bake").result(PATIENCE).rewrites) == 2


def test_both_arms_of_a_condition_change(sample):
    project = sample("""
        --- lib.rs
        #[pymodule]
        mod kiln {
            #[cfg(unix)]
            #[pyfunction]
            fn f│ire() {}
            #[cfg(windows)]
            #[pyfunction]
            fn fire() {}
        }
    """)
    assert renamed_files(project)[project.path("lib.rs")].count('name = "bake"') == 2


def test_a_module_of_the_same_name_with_users_of_its_own_is_listed(sample):
    project = sample("""
        --- one/module.cpp
        PYBIND11_MODULE(_core, m) { m.def("«f│ire»", &fire); }
        --- two/module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- two/app.py
        from _core import fire
    """)
    assert_renames_the_marked(project)
    assert reviewed(project) == [("module.cpp", 1, "it binds the same dotted name")]


def test_a_string_that_is_the_bindings_whole_dotted_name_changes(sample):
    python = 'import _core as ext; patch("app.ext.«fire»"), patch("_core.«fire»"), patch("_core.Shelf.fire"), log("in _core.fire")'
    assert_renames_the_marked(sample(MODULE.format(python=python)))


def reviewed(project):
    return [(Path(each.path).name, each.line + 1, each.label) for each in renaming(project).to_review]


def test_a_shared_librarys_function_changes_only_where_it_is_surely_meant(sample):
    project = sample("""
        --- kiln.c
        #include "fire.h"
        struct Kiln { int fire; };
        /* fire(1) is hot */
        int «fire»(int heat) { puts("fire(2)"); return kiln->fire(heat); }
        #define WARM() «fire»(1)
        void *chosen = &«fire»;
        --- gun.c
        static void fire(void) {}
        --- lib.rs
        fn twice() { «fire»(1); /* fire(2) */ log("fire(3)"); }
        --- app.py
        import ctypes
        ctypes.CDLL("libkiln.so").«f│ire»(1)
    """)
    assert_renames_the_marked(project)
    assert [(name, line) for name, line, _ in reviewed(project)] == [
        ("gun.c", 1),
        *(("kiln.c", line) for line in (1, 2, 3, 4, 4)),
        *[("lib.rs", 1)] * 2,
    ]


def test_native_code_that_may_ask_python_for_it_is_listed(sample):
    project = sample("""
        --- module.cpp
        int PyShelf::fire(int heat) { PYBIND11_OVERRIDE(int, Shelf, fire, heat); }
        void again(py::object shelf) { shelf.attr("fire")(); puts("no fire"); log(fire); }
        PYBIND11_MODULE(_core, m) {
          py::class_<Shelf>(m, "Shelf").def("f│ire", &Shelf::fire);
          py::class_<Gun>(m, "Gun").def("fire", &Gun::fire);
        }
    """)
    assert reviewed(project) == [
        ("module.cpp", 1, "a macro asks Python for this name"),
        ("module.cpp", 2, "a string or a comment holds the name"),
        ("module.cpp", 2, "a sentence holds the name"),
    ]


def test_what_may_mean_a_renamed_variable_of_a_class_is_listed(sample):
    python = "import _core\n    class A:\n      fire = _core.fire\n    class B(A):\n      def fire(self): ...\n    A(fire=print)"
    assert [line for name, line, _ in reviewed(sample(MODULE.format(python=python))) if name == "app.py"] == [5, 6]


def test_rust_accessors_keep_their_prefixes(sample):
    project = sample("""
        --- lib.rs
        #[pyclass]
        struct Shelf {}
        #[pymethods]
        impl Shelf {
            #[getter]
            fn get_h│eat(&self) -> u8 { 0 }
            #[setter]
            fn set_heat(&mut self, heat: u8) {}
        }
    """)
    (text,) = renamed_files(project).values()
    assert all(f'#[pyo3(name = "bake")]\n    fn {prefix}_heat(' in text for prefix in ("get", "set"))


def in_python(python):
    return MODULE.format(python=python)


LIBRARY = """
    --- kiln.h
    #include "limits.h"
    int fire(int heat);
    --- limits.h
    #define HOTTEST 1300
    typedef int degrees;
    int clamp(int value);
    struct Range { int low; };
    --- kiln.c
    #include "kiln.h"
    static int cool(void) { return 0; }
    int fire(int heat) { return kiln->door + sinter(heat); }
    --- user.c
    #include "kiln.h"
    static void warm(void) { int local; }
    --- unrelated.c
    int count = 0;
    static int hidden = 0;
    --- app.py
    import ctypes
    ctypes.CDLL("libkiln.so").f│ire(1)
"""
CYTHON = """
    --- _core.pxd
    cdef int declared(int heat)
    cdef class Shelf:
        cdef int level
    --- _core.pyx
    cdef class Shelf:
        {method}: pass
    {function}: pass
"""
CYTHON_FUNCTION = CYTHON.format(method="def tidy(self)", function="def f│ire()")
CYTHON_METHOD = CYTHON.format(method="def f│ire(self)", function="def tidy()")
SHELF = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{
      py::class_<Shelf>(m, "Shelf").def("«f│ire»", &fire).def("__getattr__", [](Shelf &s, py::str n) {{ return s; }});
    }}
    --- _core.pyi
    class Shelf:
        def «fire»(self): ...
        def __getattr__(self, name) -> Shelf: ...
    --- app.py
    import _core
    {python}
"""
OTHER = "\n    --- other.py\n    def bake(): ..."


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (in_python("from _core import *\n    from other import *" + OTHER), "bake", "something else at app.py:2"),
        (in_python("from _core import fire\n    from other import *" + OTHER), "bake", "something else at app.py:2"),
        (in_python("from other import bake\n    from _core import *" + OTHER), "bake", "something else at app.py:1"),
        (in_python("from _core import *\n    --- user.py\n    from app import *\n    len([])"), "len", "user.py:2"),
        (
            in_python("from _core import *\n    bake()").replace("ire", "ire_").replace('"«f', '"«_f'),
            "bake",
            "app.py:2",
        ),
        (in_python("--- kiln/__init__.py\n    from _core import fire\n    --- kiln/bake.py"), "bake", "__init__.py"),
        (in_python("from _core import *\n    fire()"), "_bake", "star import at app.py:1 would not bring"),
        (in_python("from _core import fire\n    --- user.py\n    from app import *"), "_bake", "user.py:1"),
        (in_python("import _core\n    class A:\n      def f(self): _core.fire()"), "__bake", "in a class.*app.py:3"),
        (SHELF.format(python="").partition("--- _core.pyi")[0], "__bake", "in a class"),
        (SHELF.format(python="class Mine(_core.Shelf):\n      def bake(self): ..."), "bake", "else at app.py:3"),
        *((LIBRARY, name, "keyword of C") for name in ("int", "register", "restrict", "delete", "_Bool")),
        (LIBRARY + "    --- lib.rs\n    fn twice() { fire(1); }", "loop", "keyword of Rust.*lib.rs:1"),
        (LIBRARY, "free", "C library"),
        *((LIBRARY, name, "else at kiln.c") for name in ("cool", "sinter")),
        *((LIBRARY, name, "else at limits.h") for name in ("HOTTEST", "degrees", "clamp")),
        (LIBRARY, "warm", "else at user.c:2"),
        (LIBRARY, "count", "else at unrelated.c:1"),
        *((CYTHON_FUNCTION, name, "keyword of Cython") for name in ("cdef", "include", "NULL")),
        (CYTHON_FUNCTION.replace("def f│ire", "cpdef f│ire"), "struct", "keyword of Cython"),
        (in_python("--- user.pyx\n    from _core import fire"), "cimport", "keyword of Cython"),
        (CYTHON_FUNCTION, "declared", "is taken"),
        (CYTHON_METHOD, "level", "is taken"),
        (in_python("").replace("module.cpp", ".module.cpp"), "bake", "its file is hidden"),
    ],
)
def test_refuses_a_name_that_would_break_something(sample, text, name, reason):
    with pytest.raises(Refused, match=reason):
        renaming(sample(text), name)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (in_python("from _core import fire\n    __all__ = ['fire']\n    --- user.py\n    from app import *"), "_bake"),
        (in_python("from _core import *\n    from _core import fire"), "_bake"),
        (in_python("from _core import fire\n    __all__ = []\n    --- user.py\n    from app import *\n    len"), "len"),
        (in_python("import _core\n    _core.fire()"), "__bake"),
        (in_python(""), "delete"),
        *((LIBRARY, name) for name in ("door", "value", "low", "local", "hidden", "loop")),
        (CYTHON_METHOD, "union"),
        (SHELF.format(python="_core.Shelf().«fire»()"), "bake"),
    ],
)
def test_accepts_a_name_that_breaks_nothing(sample, text, name):
    assert name in {edit.text for edit in renaming(sample(text), name).edits}


def test_what_the_new_name_may_already_mean_is_listed(sample):
    project = sample(SHELF.format(python="_core.Shelf().«fire»()\n    _core.Shelf().bake"))
    assert_renames_the_marked(project)
    assert reviewed(project) == [("app.py", 3, "the new name is used here already, and will mean the binding")]
    project = sample(in_python("from _core import fire\n    from glazes import *"))
    assert reviewed(project) == [("app.py", 2, "this star import may bring the new name too")]
