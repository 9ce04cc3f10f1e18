"""NumPy's ways: universal functions, templates with repeated blocks, and types inside larger structs."""

from bindnav.patterns import written

MODULE = """
    --- src/module.c
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_oven", NULL, -1, NULL};
    PyMODINIT_FUNC PyInit__oven(void) {
      PyObject *module = PyModule_Create(&definition);
      add_operations(PyModule_GetDict(module));
      return module;
    }"""
GENERATOR = """
    --- tools/generate_umath.py
    operations = {
        "%s": Ufunc(1, 1, None, None, None, TD("fd"), TD("g", f="bakel"), TD(O, f="bake_object")),
    }
    OPENING = "static int add_operations(PyObject *names) {"
    --- app.py
    import _oven"""


def test_a_ufunc_that_is_made_in_c_leads_to_its_own_loops(navigate):
    navigate.implementation("""
        --- src/module.c
        static void «bake_floats»(char **arguments, const npy_intp *sizes, const npy_intp *steps, void *data) {}
        static double «bake_one»(double heat) { return heat; }
        static void unrelated(void) {}
        static PyUFuncGenericFunction loops[2] = {bake_floats, PyUFunc_d_d};
        static void *data[2];
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_oven", NULL, -1, NULL};
        PyMODINIT_FUNC PyInit__oven(void) {
          PyObject *module = PyModule_Create(&definition);
          data[1] = (void *)bake_one;
          PyObject *bake = PyUFunc_FromFuncAndData(loops, data, types, 2, 1, 1, PyUFunc_None, "bake", "", 0);
          PyDict_SetItemString(PyModule_GetDict(module), "bake", bake);
          return module;
        }
        --- app.py
        import _oven
        _oven.ba│ke(1.0)
    """)


def test_a_generators_entry_is_a_binding_of_the_module_that_calls_what_it_writes(navigate):
    navigate.definition(MODULE + GENERATOR % "«bake»" + "\n    _oven.ba│ke(1.0)")


def test_a_generated_ufunc_leads_to_its_loops_in_a_template(navigate):
    loops = """
    --- src/loops.c.src
    /**begin repeat
     * #TYPE = FLOAT, DOUBLE#
     */
    /**begin repeat1
     * #kind = bake, cool#
     */
    void «@TYPE@_@kind@»(char **arguments) {}
    /**end repeat1**/
    /**end repeat**/
    long double «npy_bakel»(long double heat) { return heat; }
    void npy_bake_object(void) {}"""
    navigate.implementation(MODULE + loops + GENERATOR % "bake" + "\n    _oven.ba│ke(1.0)")


def test_a_ufunc_has_the_methods_of_its_type(navigate):
    type_ = """
    --- src/ufunc.c
    static PyMethodDef methods[] = {{"«reduce»", reduce, METH_VARARGS}, {NULL}};
    PyTypeObject Ufunc = {.tp_name = "oven.ufunc", .tp_basicsize = sizeof(PyUFuncObject), .tp_methods = methods};"""
    navigate.definition(MODULE + type_ + GENERATOR % "bake" + "\n    _oven.bake.red│uce([1.0])")


def test_a_template_binds_a_name_for_each_value(navigate):
    navigate.definition("""
        --- src/module.c.src
        static PyMethodDef methods[] = {
        /**begin repeat
         * #name = bake, cool#
         * #flag = METH_O*2#
         */
          {"«@name@»", oven_@name@, @flag@},
        /**end repeat**/
          {NULL}};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_oven", NULL, -1, methods};
        --- app.py
        import _oven
        _oven.ba│ke(1), _oven.co│ol(2)
    """)


def test_a_template_that_would_grow_without_end_is_skipped_with_the_cause(sample, monkeypatch):
    monkeypatch.setattr(written, "FILE_BYTES", 2**20)
    opening = "/**begin repeat\n * #a = x*999#\n */\n"
    project = sample(f"--- m.c.src\nPyMethodDef rows;\n{opening * 4}int @a@;\n{'/**end repeat**/' * 4}")
    (problem,) = project.navigator.status().result().skipped.values()
    assert "limit" in problem


def test_a_type_object_may_begin_a_larger_struct(navigate):
    navigate.definition("""
        --- src/module.c
        static PyMethodDef methods[] = {{"«shrink»", shrink, METH_O}, {NULL}};
        ClayMeta ClayType = {{{ PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "_oven.Clay", .tp_methods = methods }}};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_oven", NULL, -1, NULL};
        PyMODINIT_FUNC PyInit__oven(void) {
          PyObject *module = PyModule_Create(&definition);
          PyModule_AddObject(module, "Clay", (PyObject *)&ClayType);
          return module;
        }
        --- app.py
        import _oven
        _oven.Clay().shr│ink(1)
    """)


def test_ufuncs_that_a_loop_makes_of_a_table_and_a_wrapper_that_converts_their_result(navigate):
    navigate.implementation("""
        --- linear.cpp
        template <class T> static void «invert»(char** arguments) {}
        static void factor_double(char** arguments) {}
        static PyUFuncGenericFunction factor_loops[] = {factor_double};
        static Description descriptions[] = {{"invert", "(n)->(n)", LOOPS_OF(invert)}, {"factor", "(n)->()", factor_loops}};
        static int add_all(PyObject* names) {
          for (int i = 0; i < 2; i++) {
            Description* row = &descriptions[i];
            PyObject* made = PyUFunc_FromFuncAndDataAndSignature(row->loops, 0, 0, 1, 1, 1, 0, row->name, "", 0, row->shape);
            PyDict_SetItemString(names, row->name, made);
          }
        }
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_linear", NULL, -1, NULL};
        PyMODINIT_FUNC PyInit__linear(void) { PyObject* m = PyModule_Create(&definition); add_all(PyModule_GetDict(m)); }
        --- app.py
        import _linear
        def invert(matrix, finish):
            inverse = _linear.invert(matrix)
            return finish(inverse.astype(float))
        inv│ert(1, 2), _linear.inv│ert
    """)


def test_references_from_a_generators_entry(navigate):
    navigate.references(MODULE + GENERATOR % "ba│ke" + "\n    _oven.«bake»(1.0)")


def test_a_ufunc_that_a_helper_makes_of_a_list(navigate):
    navigate.implementation("""
        --- module.cpp
        double «fire»(double clay) { return clay; }
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1};
        PyObject* PyInit__kiln() {
          PyObject* m = PyModule_Create(&definition);
          PyObject* made = kiln::ufunc({static_cast<d_d>(fire)}, "fire", fire_doc);
          PyModule_AddObjectRef(m, "fire", made);
        }
        --- app.py
        import _kiln
        _kiln.fi│re(1)
    """)
