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


SHELF = """
        static PyMethodDef shelf_methods[] = {{"«size»", size, METH_NOARGS}, {NULL}};
        static PyTypeObject ShelfType = {.tp_name = "Anonymous", .tp_methods = shelf_methods};
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln"};
"""


@pytest.mark.parametrize(
    "addition",
    [
        'add(module, "Shelf", &ShelfType);',
        'static struct {char* name; PyTypeObject* type;} types[] = {{"Shelf", &ShelfType}, {NULL}};'
        "for (int i = 0; types[i].name; i++) PyModule_AddObject(module, (char*)types[i].name, types[i].type);",
        'static Entry types[] = {{&ShelfType, "Shelf"}, {NULL}};'
        "for (Entry* entry = types; entry->name; entry++) PyModule_AddObject(module, entry->name, entry->type);",
    ],
)
def test_ways_to_add_a_type(navigate, addition):
    navigate.definition(f"""
        --- module.c
        {SHELF}
        static int add(PyObject* to, const char* name, PyTypeObject* type) {{ return PyModule_AddObject(to, name, type); }}
        PyMODINIT_FUNC PyInit__kiln(void) {{
          PyObject* module;
          if (!(module = PyModule_Create(&definition))) return NULL;
          {addition}
        }}
        --- app.py
        import _kiln
        _kiln.Shelf().si│ze()
    """)


def test_sources_that_include_one_another(navigate, sample):
    files = """
        --- module.c
        #include "fire.c"
        #include "constants.c"
        static PyMethodDef functions[] = {{"fire", fire, METH_O}, {NULL}};
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1, functions};
        PyMODINIT_FUNC PyInit__kiln(void) { PyObject* m; m = kept = PyModule_Create(&definition); add_constants(m); }
        --- constants.c
        static int add_constants(PyObject* module) { PyModule_AddIntConstant(module, "HOT", 1); }
        --- fire.c
        static PyObject* «fire»(PyObject* s, PyObject* a) { return NULL; }
        --- app.py
        from _kiln import fi│re
    """
    navigate.implementation(files)
    assert "_kiln.HOT" in [binding.name for binding in sample(files).dump().bindings]


@pytest.mark.parametrize(
    "type_",
    [
        '{.tp_name = "Shelf", .tp_methods = (PyMethodDef[]){{"«size»", size, METH_NOARGS}, {NULL}}}',
        '{.tp_name = "Shelf", .tp_methods = (PyMethodDef[]){ROW(«size», flags), {NULL}}}',
        '{.tp_name = "Shelf"}; void finish(void) { PyDict_SetItemString(ShelfType.tp_dict, "«size»", three); }',
    ],
)
def test_members_outside_a_named_table(navigate, type_):
    navigate.definition(f"""
        --- rows.h
        #define ROW(name, how) {{#name, shelf_##name, how}}
        #define ShelfType (*(PyTypeObject *)api[0])
        --- module.c
        static PyTypeObject ShelfType = {type_};
        static PyTypeObject OtherType = {{.tp_name = "Other"}};
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_kiln"}};
        PyMODINIT_FUNC PyInit__kiln(void) {{ PyModule_AddType(PyModule_Create(&definition), &ShelfType); }}
        --- app.py
        import _kiln
        _kiln.Shelf.si│ze
    """)


def test_the_arms_of_a_conditional_fill_the_same_fields(sample):
    project = sample("""
        --- module.c
        static PyMethodDef functions[] = {{"fire", fire, METH_O}, {NULL}};
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL,
        #ifdef WITH_STATE
          sizeof(State),
        #else
          0,
        #endif
          functions};
    """)
    assert [binding.name for binding in project.dump().bindings] == ["_kiln", "_kiln.fire"]


@pytest.mark.parametrize(
    ("flags", "function"),
    [
        ("METH_CLASS", "static PyObject* make(PyObject* class_, PyObject* a) { return build(class_); }"),
        ("METH_STATIC", "static ShelfObject* make(PyObject* s, PyObject* a) { return build(); }"),
        ("METH_STATIC", "static PyObject* make(PyObject* s, PyObject* a) { ShelfObject *r; return (PyObject*)r; }"),
        (
            "METH_STATIC",
            "\n        --- make.c\n        ShelfObject* make(PyObject* s, PyObject* a) { return build(); }",
        ),
    ],
)
def test_what_a_function_makes(navigate, flags, function):
    navigate.definition(f"""
        --- module.c
        static PyMethodDef methods[] = {{{{"make", make, {flags}}}, {{"«copy»", copy, METH_NOARGS}}, {{NULL}}}};
        static PyTypeObject ShelfType = {{.tp_name = "_kiln.Shelf", .tp_basicsize = sizeof(ShelfObject), .tp_methods = methods}};
        {function}
        --- app.py
        import _kiln
        _kiln.Shelf.make().co│py()
    """)


def test_code_that_cython_wrote_is_passed_over(navigate):
    navigate.definition(f"""
        --- module.c
        /* Generated by Cython 3.1 */
        static PyMethodDef functions[] = {{{{"fire", fire, METH_O}}, {{NULL}}}};
        {MODULE}
        --- app.py
        from _kiln import fi│re
    """)


def test_an_exception_goes_by_the_name_that_it_gives_itself(navigate):
    navigate.definition(f"""
        --- module.c
        {MODULE}
        PyMODINIT_FUNC PyInit__kiln(void) {{
          Cracked = PyErr_NewException("kiln.«Cracked»", NULL, NULL);
          PyModule_AddType(PyModule_Create(&definition), (PyTypeObject*)Cracked);
        }}
        --- app.py
        from _kiln import Cra│cked
    """)


def test_a_module_that_is_exported_as_slots(navigate):
    navigate.definition("""
        --- loom.c
        static PyMethodDef rows[] = {{"«weave»", weave, METH_O}, {NULL}};
        static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_methods, rows), PySlot_END};
        PyMODEXPORT_FUNC PyModExport__loom(void) { return slots; }
        --- mill.c
        static PyMethodDef rows[] = {{"weave", weave, METH_O}, {NULL}};
        static PyModuleDef mill = {PyModuleDef_HEAD_INIT, "_mill", NULL, -1, rows};
        --- app.py
        from _loom import we│ave
    """)


@pytest.mark.parametrize("bases", ["fibre", "PyTuple_Pack(1, fibre)"])
def test_a_heap_type_inherits(navigate, bases):
    navigate.definition(f"""
        --- loom.c
        static PyMethodDef rows[] = {{{{"«twist»", twist, METH_O}}, {{NULL}}}};
        static PyType_Slot slots[] = {{{{Py_tp_methods, rows}}, {{0}}}}, none[] = {{{{0}}}};
        static PyType_Spec fibre_spec = {{"_loom.Fibre", 0, 0, 0, slots}};
        static PyType_Spec yarn_spec = {{"_loom.Yarn", 0, 0, 0, none}};
        static PyModuleDef loom = {{PyModuleDef_HEAD_INIT, "_loom"}};
        PyMODINIT_FUNC PyInit__loom(void) {{
          PyObject *fibre = PyType_FromSpec(&fibre_spec);
          PyModule_Add(PyModule_Create(&loom), "Yarn", PyType_FromSpecWithBases(&yarn_spec, {bases}));
        }}
        --- app.py
        from _loom import Yarn
        Yarn.tw│ist
    """)


def test_the_fields_of_a_struct_sequence(navigate):
    navigate.definition("""
        --- loom.c
        static PyStructSequence_Field fields[] = {{"ends", NULL}, {"«picks»", NULL}, {NULL}};
        static PyStructSequence_Desc description = {"_loom.Count", NULL, fields, 2};
        static PyTypeObject CountType;
        static PyModuleDef loom = {PyModuleDef_HEAD_INIT, "_loom"};
        PyMODINIT_FUNC PyInit__loom(void) {
          PyStructSequence_InitType2(&CountType, &description);
          PyModule_AddObject(PyModule_Create(&loom), "Count", (PyObject*)&CountType);
        }
        --- app.py
        from _loom import Count
        Count((1, 2)).pi│cks
    """)


def test_a_function_that_is_made_from_a_row_of_its_own(navigate):
    navigate.implementation("""
        --- loom.c
        static PyObject *«loom_weave»(PyObject *self, PyObject *yarn) { return yarn; }
        static PyMethodDef row = {"weave", loom_weave, METH_O};
        static PyModuleDef loom = {PyModuleDef_HEAD_INIT, "_loom"};
        PyMODINIT_FUNC PyInit__loom(void) {
          PyModule_AddObject(PyModule_Create(&loom), "weave", PyCFunction_New(&row, NULL));
        }
        --- app.py
        from _loom import we│ave
    """)
