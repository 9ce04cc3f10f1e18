"""Templates and macros that are written out before a file is read."""

import pytest
from checking import findings


def tempita(text, use, name="_core.pyx.tp"):
    return f"--- kiln/__init__.py\n--- kiln/{name}\n{text}\n--- app.py\nfrom kiln import _core\n{use}"


LOOP = "{{for suffix in sizes}}\ndef «fire{{suffix}}»(clay): pass\n{{endfor}}"


@pytest.mark.parametrize("name", ["_core.pyx.tp", "_core.pyx.in", "_core.pyx.templ", "_core.templ.pyx"])
def test_a_loop_over_literals(navigate, name):
    navigate.definition(tempita("{{py: sizes = ['32', '64']}}\n" + LOOP, "_core.fire3│2, _core.fire6│4", name))


def test_tuples_and_conditions(navigate):
    text = (
        "{{py:\nsizes = [('32', True), ('64', False)]\n}}\n{{for suffix, is_small in sizes}}\n"
        "cdef class Shelf{{suffix}}:\n    {{if is_small}}\n    def «lift»(self): pass\n    {{else}}\n"
        "    def lift(self): pass\n    {{endif}}\n{{endfor}}"
    )
    navigate.definition(tempita(text, "_core.Shelf32().li│ft()"))


def test_no_code_of_a_template_is_run(navigate, tmp_path):
    text = f"{{{{py: sizes = [open({str(tmp_path / 'ran')!r}, 'w').name]}}}}\n" + LOOP.replace("«", "").replace("»", "")
    navigate.definition(tempita(f"{text}\ndef «cool»(): pass", "_core.co│ol"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "text",
    [
        "{{py: sizes = range(10**12)}}\n{{for size in sizes}}\nx = {{size}}\n{{endfor}}",
        "{{py: sizes = range(1000000000000)}}\n{{for size in sizes}}\nx = {{size}}\n{{endfor}}",
        "{{py: a = 'x' * 1000000000000}}\n{{py: (}}\n{{endfor}}\n{{for x in}}",
    ],
)
def test_a_huge_or_broken_template_leaves_the_rest_readable(navigate, text):
    navigate.definition(tempita(f"def «cool»(): pass\n{text}", "_core.co│ol"))


RUST_MODULE = "#[pymodule]\nfn kiln(m: &Bound<PyModule>) {{ {} }}\n--- app.py\nimport kiln\n"


def test_a_rust_macro_that_repeats(navigate):
    navigate.definition(
        "--- src/lib.rs\nmacro_rules! glazes { ($($name:ident),*) => { $(#[pyclass] struct $name;)* }; }\n"
        "glazes!(Matt, «Gloss»);\n" + RUST_MODULE.format("m.add_class::<Gloss>();") + "kiln.Glo│ss"
    )


def test_a_name_that_a_macro_of_another_file_spells_is_found_there(navigate):
    navigate.definition(
        "--- src/macros.rs\nmacro_rules! fired { ($type:ident) => {\n"
        "  #[pymethods] impl $type { fn «fire»(&self) {} }\n}; }\n"
        "--- src/lib.rs\n#[pyclass] struct Pot;\ncrate::fired!(Pot);\n"
        + RUST_MODULE.format("m.add_class::<Pot>();")
        + "kiln.Pot().fi│re()"
    )


def test_a_rust_macro_without_end_costs_only_its_file(navigate):
    navigate.definition(
        "--- src/other.rs\nmacro_rules! ever { ($a:tt) => { #[pyclass] struct A; ever!($a); ever!($a); }; }\never!(1);\n"
        "--- src/lib.rs\n#[pyfunction] fn «fire»() {}\n"
        + RUST_MODULE.format("m.add_function(wrap_pyfunction!(fire, m));")
        + "kiln.fi│re"
    )


def test_rust_on_the_raw_c_api(navigate):
    navigate.implementation("""
        --- src/lib.rs
        unsafe extern "C" fn «fire_clay»(module: *mut PyObject, clay: *mut PyObject) -> *mut PyObject { clay }
        unsafe fn fill(module: *mut PyObject) {
            // PyMethodDef { ml_name: c"fire".as_ptr(), ml_meth: other }
            let row = PyMethodDef { ml_name: c"fire".as_ptr(), ml_meth: PyMethodDefPointer { PyCFunction: fire_clay } };
            let definition = PyModuleDef { m_name: c"kiln".as_ptr() };
        }
        --- app.py
        import kiln
        kiln.fi│re(1)
    """)


def test_an_enumeration_that_a_macro_makes_from_rows(navigate):
    navigate.definition("""
        --- module.cpp
        KILN_DECLARE_ENUM("Glaze", "IntEnum", {"«MATT»", Glaze::Matt}, {"GLOSS", Glaze::Gloss},);
        KILN_DECLARE_ENUM("Finish", "IntEnum", {"MATT", 1});
        PYBIND11_MODULE(_core, m) { add_declared_enums(m); }
        --- app.py
        import _core
        _core.Glaze.MA│TT
    """)


def test_a_pasted_name_in_another_case(navigate):
    navigate.definition(
        "--- src/lib.rs\n#[pyclass] struct Pot;\nmacro_rules! asks { ($glaze:ident) => { paste! {\n"
        "  #[pymethods] impl Pot { fn [<is_ $glaze:snake>](&self) {} }\n} }; }\nasks!(«HighGloss»);\n"
        + RUST_MODULE.format("m.add_class::<Pot>();")
        + "kiln.Pot().is_high_gl│oss()"
    )


def test_a_list_that_a_templates_function_changes_is_not_known(sample):
    code = "{{py:\nsizes = ['32']\ndef add(size): sizes.append(size)\nadd('64')\n}}\n"
    assert findings(sample(tempita(code + LOOP, "_core.fire64(1)"))) == []


def test_a_call_is_not_checked_against_a_function_that_a_template_may_leave_out(sample):
    text = "cdef class Pot:\n    {{if unknown()}}\n    def __init__(self, {{name}}): pass\n    {{endif}}\n{{py: a = 1}}"
    assert findings(sample(tempita(text, "_core.Pot()"))) == []
