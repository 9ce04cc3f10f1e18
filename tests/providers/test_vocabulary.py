import ast
import re

import pytest
from bindnav import providers
from bindnav.patterns.cpp.words import Words
from bindnav.providers import macros, scanning
from bindnav.providers.conventions import cpython, pybind
from bindnav.providers.vocabulary import PLAIN_CPP, Vocabulary
from conftest import TOP

MACHINERY = sorted({*TOP.glob("providers/*.py"), *TOP.glob("patterns/cpp/*.py")} - {TOP / "providers/__init__.py"})
CONVENTION_WORDS = re.compile(
    r"Py[A-Z_]|tp_|(?i:pybind|nanobind|torch|library|tvm)|NB_|class_|enum_|def_|dispatch|intrusive|overload_cast"
)


@pytest.mark.parametrize("path", MACHINERY, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_machinery_spells_no_word_of_a_convention(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    assert [string for string in strings if CONVENTION_WORDS.search(string)] == []


@pytest.mark.parametrize(
    ("provider", "code"),
    [
        (pybind.PROVIDER, 'PYBIND11_MODULE(_core, m) { m.def("«fire»", &f); }'),
        (
            cpython.PROVIDER,
            'PyMethodDef rows[] = {{"«fire»", f, METH_O}}; PyModuleDef d = {PyModuleDef_HEAD_INIT, "_core", 0, -1, rows};',
        ),
    ],
)
def test_a_provider_needs_no_other(navigate, monkeypatch, provider, code):
    monkeypatch.setattr(scanning, "NATIVE", (provider,))
    monkeypatch.setattr(macros, "NATIVE", (provider,))
    monkeypatch.setattr(scanning, "VOCABULARY", PLAIN_CPP | provider.vocabulary)
    navigate.definition(f"""
        --- module.cpp
        {code}
        --- app.py
        from _core import fi│re
    """)


def test_one_conventions_words_serve_the_others(navigate, monkeypatch):
    kiln = Vocabulary(import_module=Words("kiln_import"), pass_on_argument={"kiln_check": 1})
    monkeypatch.setattr(scanning, "VOCABULARY", providers.VOCABULARY | kiln)
    navigate.definition("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { kiln_check(0, kiln_import("_core")).def("«fire»", &f); }
        PYBIND11_MODULE(_other, m) { kiln_check(0, kiln_import("_other")).def("fire", &f); }
        --- app.py
        from _core import fi│re
    """)
