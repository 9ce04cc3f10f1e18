"""What a rename of `_core.fire` leaves is listed, unless it is known to be something else. «…» marks what is listed."""

import os

import pytest
from conftest import git, write
from sample import PATIENCE

MODULE = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) { m.def("fire", &fire); py::class_<Gun>(m, "Gun").def("fire", &f); }
"""
USER = "import _core\n_core.fire()\n"


def renaming(project, target="_core.fire"):
    return project.navigator.rename(target, "bake").result(PATIENCE)


def causes(project, target="_core.fire"):
    return {os.path.relpath(each.path, project.root): each.label for each in renaming(project, target).to_review}


def assert_lists_the_marked(project, target="_core.fire"):
    def position(name, at):
        before = project.files[name][:at]
        return project.path(name), before.count("\n"), len(before.rpartition("\n")[2])

    listed = sorted(each[:3] for each in renaming(project, target).to_review)
    assert listed == sorted(position(name, start) for name, (start, _) in project.expected)


@pytest.mark.parametrize(
    "files",
    [
        "--- pyproject.toml\n    [project.scripts]\n    kiln = '_core:«fire»'  # misfire, fire_all",
        '--- app.py\n    """\n    >>> _core.«fire»()\n    """\n    # they «fire» pots\n    exec("_core.«fire»()")',
        "--- guide.rst\n    >>> from _core import «fire»",
        '--- pots.ipynb\n    {"cells": [{"source": "from _core import «fire»\\n«fire»()"}]}',
        "--- bin/kiln\n    #!/usr/bin/env python\n    import _core; _core.«fire»()",
        '--- more.c\n    PyTypeObject Type = {0, MODULE ".«fire»"};\n    _Py_IDENTIFIER(«fire»); ADD(m, «fire»);',
        "--- typings/engine.pyi\n    def «fire»(): ...\n    --- app.py\n    import engine\n    from engine import «fire»",
        "--- app.py\n    from absent import «fire»\n    «fire»()\n    unknown.«fire», load().«fire», make(«fire»=1)",
        "--- app.py\n    import pickle\n    pickle.loads(data).«fire»",
        "--- app.py\n    def «fire»(): ...\n    try: from _core import *\n    except ImportError: pass\n    «fire»()",
        "--- _core.py\n    def «fire»(): ...",
        "--- app.py\n    try: from _core import *\n    except ImportError: from slow import *\n    --- slow.py\n    def «fire»(): ...",
        "--- app.py\n    try: from _core import fire\n    except ImportError: from a import *\n    --- a.py\n    from b import *\n    --- b.py\n    «fire» = len",
    ],
)
def test_what_may_mean_it_is_listed(sample, files):
    assert_lists_the_marked(sample(MODULE + "    " + files))


def test_a_rust_function_that_is_wrapped_keeps_its_name(sample):
    project = sample("""
        --- src/lib.rs
        #[pyfunction]
        fn fire() {}
        #[pymodule]
        fn _core(m: &Bound<'_, PyModule>) -> PyResult<()> { m.add_function(wrap_pyfunction!(fire, m)?) }
    """)
    assert causes(project) == {}


@pytest.mark.parametrize(
    "files",
    [
        "--- app.py\n    def fire(): ...\n    __all__ = ['fire']\n    --- user.py\n    import app\n    from app import fire\n    fire(), app.fire",
        "--- app.py\n    def f(fire, a=lambda fire: fire):\n      return fire\n    f(fire=1)\n    for fire in x: fire",
        "--- app.py\n    class A:\n      def __init__(self, a): self.fire = a\n    class B:\n      def fire(self): ...\n    A(1).fire, B().fire()",
        "--- app.py\n    import _core, os, fire\n    _core.Gun().fire(), os.fire, fire.Fire(), getattr(os, 'fire')",
        "--- _core.pyi\n    class Gun:\n      def fire(self, fire): ...",
        "--- app.py\n    def fire(): ...\n    --- app.pyi\n    def fire(): ...",
        '--- fire.h\n    void fire() { if (fire) log(fire); }\n    --- more.c\n    #include "fire.h"\n    --- Makefile\n    a: src/fire.h',
    ],
)
def test_what_is_something_else_is_not_listed(sample, files):
    assert causes(sample(MODULE + "    " + files)) == {}


def test_a_method_that_may_override_it_is_listed(sample):
    files = "--- app.py\n    class A(load()):\n      def «fire»(self): ...\n    class B:\n      def fire(self): ..."
    assert_lists_the_marked(sample(MODULE + "    " + files), "Gun.fire")


def test_what_else_names_a_shared_librarys_function_is_listed(sample):
    project = sample("""
        --- kiln.c
        int fire(int heat) { return 0; }
        --- exports.map
        { global: «fire»; };
        --- exports.darwin
        _«fire»
        --- wrapper.pyx
        cdef extern from "kiln.h":
            int «fire»(int heat)
        --- app.py
        import ctypes
        lib = ctypes.CDLL("libkiln.so")
        lib.fire(1)
    """)
    assert_lists_the_marked(project, "app.lib.fire")


def test_excluded_hidden_and_vendored_files_are_listed_and_never_changed(sample):
    project = sample(MODULE + "    --- bindnav.toml\n    exclude = ['old']")
    write(project.root, dict.fromkeys(["old/a.py", "old/open.py", ".ci/a.py", ".hook.py", "vendor/a.py"], USER))
    project.navigator.set_document(project.path("old/open.py"), USER)
    assert list(renaming(project).rewrites) == [project.path("module.cpp")]
    assert causes(project) == {
        "old/a.py": "its file is excluded or ignored",
        "old/open.py": "its file is excluded or ignored",
        ".ci/a.py": "its file is hidden",
        ".hook.py": "its file is hidden",
        "vendor/a.py": "its file is vendored",
    }


def test_the_whole_repository_is_searched_from_a_subfolder(sample, tmp_path):
    project = sample(MODULE, folder="top/native")
    files = ["tools/a.py", "out/tracked.txt", "out/built.txt", "native/new.txt"]
    top = write(tmp_path / "top", {".gitignore": "out", **dict.fromkeys(files, USER)})
    git(top, "init", "--quiet")
    git(top, "add", "--force", "native/module.cpp", "tools", "out/tracked.txt")
    assert causes(project) == {
        "../tools/a.py": "its file is outside the workspace",
        "../out/tracked.txt": "bindnav does not read this kind of file",
        "new.txt": "bindnav does not read this kind of file",
    }


def test_a_repository_that_tracks_nothing_of_the_root_is_not_searched(sample, tmp_path):
    project = sample(MODULE + "    --- notes.txt\n    fire", folder="home/download")
    home = write(tmp_path / "home", {".gitignore": "*", "diary.txt": "fire"})
    git(home, "init", "--quiet")
    git(home, "add", "--force", "diary.txt")
    assert list(causes(project)) == ["notes.txt"]


def test_environments_ignored_files_and_links_are_not_searched(sample, tmp_path):
    project = sample(MODULE + "    --- .gitignore\n    *.log")
    write(project.root, dict.fromkeys(["run.log", "env/pyvenv.cfg", "env/a.py", "node_modules/a.js", ".hg/a"], USER))
    (project.root / "link").symlink_to(write(tmp_path, {"private": USER}) / "private")
    os.mkfifo(project.root / "pipe")
    assert causes(project) == {}


def test_files_that_are_not_plain_utf_8(sample):
    project = sample(MODULE)
    project.write("wide.ps1", "_core.fire()".encode("utf-16"))
    project.write("latin.txt", "café = _core.fire()".encode("latin-1"))
    project.write("pot.pickle", b"\x80\x04\x00\x8c\x04fire\x94\x8c\x04fire\x94")
    project.write("picture.png", b"\x00misfired")
    project.write("movie.fli", b"\xff\xfe\x00\x00")
    project.write("empty", b"")
    assert [(os.path.basename(each.path), each.column, each.label) for each in renaming(project).to_review] == [
        ("latin.txt", 13, "bindnav does not read this kind of file"),
        ("pot.pickle", 0, "this binary or very large file holds the name"),
        ("wide.ps1", 6, "bindnav does not read this kind of file"),
    ]


def test_what_no_module_is_seen_to_add_is_listed(sample):
    project = sample("""
        --- module.c
        static PyTypeObject Type = {.tp_name = "kiln.fire"};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
        PyMODINIT_FUNC PyInit__core(void) {
          PyObject *m = PyModule_Create(&definition);
          PyModule_AddObject(m, "fire", types[0]);
        }
        --- lib.rs
        #[pyfunction]
        fn «fire»() {}
    """)
    assert_lists_the_marked(project)


def test_a_generated_file_is_listed_once(sample):
    files = "--- made.c\n    /* Generated by a tool */\n    int fire; /* «fire» fire */\n    --- made.toml\n    # DO NOT EDIT\n    «fire» = 'fire'"
    assert_lists_the_marked(sample(MODULE + "    " + files))


def test_of_cythons_other_methods_only_one_that_python_does_not_see_is_listed(sample):
    project = sample("""
        --- _core.pyx
        cdef class Base:
            cdef «fire»(self): pass
        cdef class Shelf(Base):
            cpdef fire(self): pass
        cdef class Gun:
            def fire(self): pass
    """)
    assert_lists_the_marked(project, "Shelf.fire")


def test_a_second_rename_sees_what_an_unread_file_has_become(sample):
    project = sample(MODULE + "    --- notes.txt\n    fire")
    assert [each.line for each in renaming(project).to_review] == [0]
    project.write("notes.txt", "\n\nfire")
    assert [each.line for each in renaming(project).to_review] == [2]
