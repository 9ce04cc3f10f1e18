"""Standard names, where a root defines them."""

import pytest

INTERPRETER = """
    --- Python/builtins.c
    static PyMethodDef functions[] = {{"len", measure, METH_O}, {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "builtins", NULL, -1, functions};
    PyObject *start(void) {
      PyObject *module = _PyModule_CreateInitialized(&definition, 3);
      PyDict_SetItemString(PyModule_GetDict(module), "list", (PyObject *)&List);
      PyDict_SetItemString(PyModule_GetDict(module), "str", (PyObject *)&Text);
      return module;
    }
    --- Objects/sequences.c
    static PyMethodDef of_list[] = {{"append", list_add, METH_O}, {NULL}};
    static PyMethodDef of_text[] = {{"split", text_cut, METH_O}, {NULL}};
    PyTypeObject List = {.tp_name = "list", .tp_methods = of_list};
    PyTypeObject Text = {.tp_name = "str", .tp_methods = of_text};
    --- Modules/system.c
    static PyMethodDef functions[] = {{"stat", look, METH_O}, {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "posix", NULL, -1, functions};
    --- Modules/queues.c
    static PyMethodDef of_queue[] = {{"append", queue_add, METH_O}, {NULL}};
    static PyTypeObject Queue = {.tp_name = "collections.deque", .tp_methods = of_queue};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_collections", NULL, -1, NULL};
    --- Lib/os.py
    from posix import *
    --- Lib/collections/__init__.py
    from _collections import deque
    --- app.py
    import collections, math, os, typing
    """


def with_mark_at(row, code):
    name, function = row.split()
    return INTERPRETER.replace(f'"{name}", {function}', f'"«{name}»", {function}') + code


@pytest.mark.parametrize(
    "row, code",
    [
        ("len measure", "l│en([])"),
        ("stat look", "os.st│at('.')"),
        ("stat look", "from os import stat as inspect; insp│ect('.')"),
        ("append list_add", "[].app│end(1); 'a b'.split().app│end('c')"),
        ("append list_add", "class Stack(list): pass\n    Stack().app│end(1)"),
        ("split text_cut", "''.spl│it(); b''.decode().spl│it()"),
        ("append queue_add", "collections.deque().app│end(1)"),
    ],
)
def test_a_standard_name_leads_to_its_c(navigate, row, code):
    navigate.definition(with_mark_at(row, code))


@pytest.mark.parametrize(
    "code",
    [
        "math.sq│rt(2)",
        "def len(x): pass\n    l│en(1)",
        "size = os.stat + 1; si│ze",
        "''.encode().spl│it()",
        "def fill(items: typing.MutableSequence[int]): items.app│end(1)",
    ],
)
def test_what_only_resembles_one_does_not(navigate, code):
    navigate.definition(INTERPRETER + code)


def test_references_lead_back(navigate):
    navigate.references(INTERPRETER.replace('"stat"', '"st│at"') + "os.«stat»('.')")


def test_a_packages_own_module_of_a_standard_name_is_not_that_one(navigate):
    navigate.definition("""
        --- src/mathmodule.c
        static PyMethodDef functions[] = {{"sqrt", root, METH_O}, {NULL}};
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kiln.math", NULL, -1, functions};
        --- app.py
        import math
        math.sq│rt(2)
    """)
