import pytest

MODULE = 'static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1, functions};'


@pytest.mark.parametrize(
    "row",
    [
        '{"«fire»", fire, METH_O, NULL}',
        '{(char*)"«fire»", (PyCFunction)(void (*)(void))fire, METH_O}',
        '{const_cast<char*>("«fire»"), castPyCFunctionWithKeywords(fire), METH_VARARGS | METH_KEYWORDS}',
        '{.ml_meth = fire, .ml_name = "«fire»", .ml_flags = METH_O}',
    ],
)
def test_rows(navigate, row):
    project = """
        --- module.c
        static PyObject* {fire}(PyObject* self, PyObject* clay) {{ return NULL; }}
        static PyMethodDef functions[] = {{{row}, {{NULL}}}};
        {module}
        --- app.py
        import _kiln
        _kiln.fi│re(1)
    """
    navigate.definition(project.format(fire="fire", row=row, module=MODULE))
    navigate.implementation(project.format(fire="«fire»", row=row.replace("«", "").replace("»", ""), module=MODULE))


@pytest.mark.parametrize(
    ("declaration", "setup"),
    [
        ('PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "k.Inner", .tp_methods = methods};', ""),
        ('PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) "k.Inner", ' + "0, " * 25 + "methods};", ""),
        ("PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0)};", "Type.tp_methods = methods;"),
        (
            'PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}}; PyType_Spec spec = {"k.Inner", 0, 0, 0, slots};',
            "PyObject* Type = PyType_FromModuleAndSpec(m, &spec, NULL);",
        ),
    ],
)
def test_one_name_in_several_tables(navigate, declaration, setup):
    navigate.definition(f"""
        --- module.c
        static PyMethodDef functions[] = {{{{"size", total, METH_O}}, {{NULL}}}};
        static PyMethodDef methods[] = {{{{"«size»", size, METH_O}}, {{NULL}}}};
        {declaration}
        {MODULE}
        PyMODINIT_FUNC PyInit__kiln(void) {{
            PyObject* m = PyModule_Create(&definition);
            {setup}
            PyModule_AddObject(m, "Shelf", (PyObject*)&Type);
            return m;
        }}
        --- app.py
        from _kiln import Shelf
        Shelf().si│ze()
    """)


@pytest.mark.parametrize(
    ("addition", "name"),
    [('PyModule_AddIntConstant(m, "«HOT»", 1)', "HOT"), ("PyModule_AddIntMacro(m, «HOT»)", "HOT")],
)
def test_constants_in_an_exec_slot(navigate, addition, name):
    navigate.definition(f"""
        --- module.c
        static int fill(PyObject* m) {{ return {addition}; }}
        static PyModuleDef_Slot slots[] = {{{{Py_mod_exec, fill}}, {{0, NULL}}}};
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, .m_name = "_kiln", .m_slots = slots}};
        --- other.c
        static int fill(PyObject* m) {{ return PyModule_AddIntConstant(m, "HOT", 2); }}
        --- app.py
        import _kiln
        _kiln.│{name}
    """)


def test_a_type_added_under_its_own_name_from_another_file(navigate):
    navigate.definition(f"""
        --- shelf.c
        PyTypeObject ShelfType = {{.tp_name = "kiln.«Shelf»"}};
        --- module.c
        extern PyTypeObject ShelfType;
        {MODULE}
        PyMODINIT_FUNC PyInit__kiln(void) {{ PyObject* m = PyModule_Create(&definition); PyModule_AddType(m, &ShelfType); }}
        --- app.py
        from _kiln import Sh│elf
    """)


def test_a_getset_of_an_object_that_a_function_makes(navigate):
    navigate.definition(f"""
        --- module.c
        static PyGetSetDef pot_getset[] = {{{{"«glaze»", (getter)glaze}}, {{NULL}}}};
        static PyMemberDef tile_members[] = {{{{"glaze", T_INT, 0}}, {{NULL}}}};
        static PyTypeObject PotType = {{.tp_name = "Pot", .tp_basicsize = sizeof(Pot), .tp_getset = pot_getset}};
        static PyTypeObject TileType = {{.tp_name = "Tile", .tp_basicsize = sizeof(Tile), .tp_members = tile_members}};
        static PyObject* new_pot(void) {{ return (PyObject*)PyObject_New(Pot, &PotType); }}
        static PyObject* throw_pot(PyObject* self, PyObject* _) {{ return new_pot(); }}
        static PyMethodDef functions[] = {{{{"throw_pot", throw_pot, METH_NOARGS}}, {{NULL}}}};
        {MODULE}
        --- app.py
        import _kiln
        _kiln.throw_pot().gl│aze
    """)


def test_tables_gathered_at_run_time(navigate):
    navigate.definition("""
        --- glaze.cpp
        namespace glaze {
        static PyMethodDef methods[] = {{"«dip»", dip, METH_O}, {nullptr}};
        PyMethodDef* functions() { return methods; } }
        --- clay.cpp
        namespace clay {
        static PyMethodDef methods[] = {{"dip", dip, METH_O}, {nullptr}};
        PyMethodDef* functions() { return methods; } }
        --- module.cpp
        static std::vector<PyMethodDef> all;
        PyObject* init() {
          append_rows(all, glaze::functions());
          static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kiln._C", nullptr, -1, all.data()};
          return PyModule_Create(&definition);
        }
        --- kiln/__init__.py
        from ._C import d│ip
    """)


def test_add_functions(navigate):
    navigate.definition(f"""
        --- module.c
        static PyMethodDef more[] = {{{{"«cool»", cool, METH_O}}, {{NULL}}}}, functions[] = {{{{NULL}}}};
        static PyMethodDef unused[] = {{{{"cool", cool, METH_O}}, {{NULL}}}};
        {MODULE}
        PyMODINIT_FUNC PyInit__kiln(void) {{ PyObject* m = PyModule_Create(&definition); PyModule_AddFunctions(m, more); }}
        --- app.py
        from _kiln import co│ol
    """)


CLINIC = f"""
    --- clinic/module.c.h
    #define KILN_FIRE_METHODDEF \\
        {{"fire", _PyCFunction_CAST(kiln_fire), METH_FASTCALL, kiln_fire__doc__}},
    static PyObject* kiln_fire_impl(PyObject* module);
    static PyObject* kiln_fire(PyObject* module) {{ return kiln_fire_impl(module); }}
    --- module.c
    static PyObject* kiln_fire_impl(PyObject* module) {{ return NULL; }}
    static PyMethodDef functions[] = {{
        KILN_FIRE_METHODDEF
        {{NULL}}
    }};
    {MODULE}
    --- app.py
    import _kiln
    _kiln.fire()
"""


def test_argument_clinic(navigate):
    asking = CLINIC.replace("_kiln.fire", "_kiln.fi│re")
    navigate.definition(asking.replace("        KILN_FIRE_METHODDEF", "        «KILN_FIRE_METHODDEF»"))
    navigate.implementation(
        asking.replace("kiln_fire_impl(PyObject* module) {", "«kiln_fire_impl»(PyObject* module) {")
    )
    navigate.references(CLINIC.replace('"fire"', '"fi│re"').replace("_kiln.fire", "_kiln.«fire»"))


def test_the_same_files_static_comes_first(navigate):
    navigate.implementation(f"""
        --- a.c
        PyObject* fire(PyObject* s, PyObject* a) {{ return NULL; }}
        --- module.c
        static PyObject* fire(PyObject* s, PyObject* a);
        static PyMethodDef functions[] = {{{{"fire", fire, METH_O}}, {{NULL}}}};
        static PyObject* «fire»(PyObject* s, PyObject* a) {{ return NULL; }}
        {MODULE}
        --- app.py
        from _kiln import fi│re
    """)


def test_a_module_for_each_platform(navigate):
    navigate.implementation(
        f"""
        --- kiln_posix.c
        static PyMethodDef functions[] = {{{{"fire", fire, METH_O}}, {{NULL}}}};
        {MODULE}
        --- arch/posix/fire.c
        PyObject* «fire»(PyObject* s, PyObject* a) {{ return NULL; }}
        --- arch/amiga/fire.c
        PyObject* «fire»(PyObject* s, PyObject* a) {{ return NULL; }}
        --- arch/private.c
        static PyObject* fire(PyObject* s, PyObject* a) {{ return NULL; }}
        --- app.py
        from _kiln import fi│re
        """,
        ordered=True,
    )
