"""Native code behind a name that looks like plain Python, and types whose way to their module is not plain."""

import pytest

FAST = """
--- kiln/_fast.c
static PyMethodDef rows[] = {{"«fire»", fire, METH_O}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kiln._fast", NULL, -1, rows};
--- app.py
import kiln
kiln.fi│re(1)
--- kiln/__init__.py
def slow_fire(clay): ...
"""
LOADER = "def load():\n  try:\n    from ._fast import fire\n    return {}\n  except ImportError:\n    return {}\n"


@pytest.mark.parametrize(
    "package",
    [
        "try: from ._fast import fire as c_fire\nexcept ImportError: c_fire = None\nfire = c_fire or slow_fire",
        "fire = slow_fire\nif not NO_EXTENSIONS:\n  from ._fast import fire as c_fire\n  fire = c_fire",
        LOADER.format("fire", "None") + "fire = load() or slow_fire",
        LOADER.format("fire, 1", "slow_fire, 0") + "fire, is_fast = load()",
        "def use_c(plain):\n  from . import _fast\n  return getattr(_fast, plain.__name__, plain)\n@use_c\ndef fire(clay): ...",
    ],
)
def test_a_plain_name_leads_to_its_accelerator(navigate, package):
    navigate.definition(FAST + package)


def test_a_library_that_ctypes_loads_by_attribute(navigate):
    navigate.definition("""
        --- kiln.c
        int «fire»(int clay) { return 0; }
        --- app.py
        import ctypes
        ctypes.cdll.kiln.fi│re(1)
    """)


def test_the_stub_of_a_module_that_star_imports_gives_result_types(navigate):
    navigate.definition("""
        --- module.c
        static PyMethodDef pot_rows[] = {{"«tip»", pot_tip, METH_O}, {NULL}};
        static PyMethodDef cup_rows[] = {{"tip", cup_tip, METH_O}, {NULL}};
        static PyTypeObject PotType = {.tp_name = "_kiln.Pot", .tp_methods = pot_rows};
        static PyTypeObject CupType = {.tp_name = "_kiln.Cup", .tp_methods = cup_rows};
        static PyMethodDef rows[] = {{"fire", fire, METH_O}, {NULL}};
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1, rows};
        PyObject* PyInit__kiln(void) {
          PyObject* m = PyModule_Create(&definition);
          PyModule_AddType(m, &PotType);
          PyModule_AddType(m, &CupType);
        }
        --- kiln.py
        from _kiln import *
        --- kiln.pyi
        class Pot: ...
        def fire(clay) -> Pot: ...
        --- app.py
        import kiln
        kiln.fire(1).ti│p()
    """)


@pytest.mark.parametrize(
    ("name", "addition"),
    [
        ('"kiln._core.Pot"', 'PyModule_AddObject(m, "Pot", types_of(m)->first());'),
        ('MODULE_NAME ".Pot"', 'PyModule_AddObject(m, "Pot", made_elsewhere(m));'),
        ("pot_name", 'PyModule_AddObject(m, "Pot", state->pot_type);'),
    ],
)
def test_a_type_keeps_its_methods_by_its_own_name(navigate, name, addition):
    navigate.definition(f"""
        --- pot.c
        static const char* pot_name = "kiln._core.Pot";
        static PyMethodDef pot_rows[] = {{{{"«tip»", pot_tip, METH_O}}, {{NULL}}}};
        static PyMethodDef cup_rows[] = {{{{"tip", cup_tip, METH_O}}, {{NULL}}}};
        PyTypeObject PotType = {{.tp_name = {name}, .tp_methods = pot_rows}};
        PyTypeObject CupType = {{.tp_name = "kiln._core.Cup", .tp_methods = cup_rows}};
        --- module.c
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, MODULE_NAME, NULL, -1}};
        PyObject* PyInit__core(void) {{
          PyObject* m = Owned(PyModule_Create(&definition));
          {addition}
        }}
        --- app.py
        from kiln import _core
        _core.Pot().ti│p()
        --- kiln/__init__.py
    """)


def test_an_object_that_takes_its_modules_place(navigate):
    navigate.definition(FAST + "import sys\nfrom . import _fast\nsys.modules[__name__] = _fast")
