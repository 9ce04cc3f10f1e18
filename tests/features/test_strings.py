"""Names that stand in native code only as strings: the last resort, and what native code fetches from Python."""

import pytest
from bindnav.server.features import jumps

OWN_MACHINERY = """
    --- loom.cpp
    static Palette warm("Warm", {{"RED", "AMBER", "GOLD"}});
    static Palette cold("Cold", {{"{red}", "TEAL", "SKY"}});
    bool is_widest(const char* word) {{ return !strcmp(word, "WIDEST"); }}
    PYBIND11_MODULE(_loom, m) {{ Palette::publish(m); Limits().note("{widest}", 80); }}
    --- app.py
    import _loom
    {use}
"""


def test_a_literal_in_the_modules_source_is_given_as_a_guess(sample):
    project = sample(OWN_MACHINERY.format(red="RED", widest="«WIDEST»", use="_loom.WID│EST"))
    project.check(jumps.definition)
    assert [place.label for place in project.ask(jumps.definition)] == ["_loom.WIDEST (a guess)"]


def test_a_member_is_looked_for_after_its_class(navigate):
    navigate.definition(OWN_MACHINERY.format(red="«RED»", widest="WIDEST", use="_loom.Cold.R│ED"))


def test_nothing_is_guessed_for_what_may_be_python(navigate):
    navigate.definition(OWN_MACHINERY.format(red="RED", widest="WIDEST", use="def f(thing): thing.WID│EST"))


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ('struct Limit limits[] = {{"«WIDEST»", 80}};', "WIDEST"),
        ('struct Spelling spellings[] = {{"GREY", "gray"}};', "GREY"),
        ('bool is_wrapping(const char* mode) { return !strcmp(mode, "wrap"); }', "wrap"),
        (
            'static PyMethodDef yarn_methods[] = {{"cut", cut, METH_O}}; PyTypeObject T = {.tp_name = "x.T", .tp_methods = yarn_methods};',
            "cut",
        ),
    ],
)
def test_beside_the_module_only_a_table_of_unknown_use_counts(navigate, code, name):
    navigate.definition(f"""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) {{ }}
        --- other.cpp
        {code}
        --- app.py
        from _loom import {name}│
    """)


FETCHING = """
    --- loom.c
    void dye(void) {{
      PyObject *colours = PyImport_ImportModule("loom.colours");
      PyObject_GetAttrString(colours, "{}");
      PyObject_GetAttrString(PyImport_ImportModule("loom.other"), "blend");
    }}
    static PyModuleDef loom = {{PyModuleDef_HEAD_INIT, "_loom"}};
    --- loom/__init__.py
    --- loom/other.py
    def blend(): ...
    --- loom/colours.py
    def {}(): ...
"""


def test_a_fetched_name_leads_to_python(navigate):
    navigate.definition(FETCHING.format("ble│nd", "«blend»"))


def test_a_python_function_lists_where_native_code_fetches_it(navigate):
    navigate.references(FETCHING.format("«blend»", "ble│nd"))


def test_a_variable_that_was_given_something_else_is_no_module(navigate):
    code = FETCHING.format("ble│nd", "blend")
    navigate.definition(code.replace('"loom.colours");', '"loom.colours"); colours = PyImport_Import(name);'))
