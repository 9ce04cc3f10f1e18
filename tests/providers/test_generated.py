"""Modules that come from something which is not read."""

import pytest
from bindnav.server.features import explain, jumps

NAMESAKE = """
    --- other/spin.c
    static PyMethodDef rows[] = {{"turn", turn, METH_O}, {NULL}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_spin", NULL, -1, rows};
    --- loom/__init__.py
    from . import _spin
    _spin.tu│rn()
"""


@pytest.mark.parametrize(
    ("files", "tool"),
    [
        ('--- loom/spin.i\n    %module(package="loom") spin', "SWIG"),
        ("--- loom/spin.pyf\n    python module _spin\n    end python module", "f2py"),
        ("--- loom/meson.build\n    py.extension_module('_spin', [wrapper, 'spin.f90'])", "f2py"),
        ("--- loom/_spin.py\n    def turn(): ...\n    --- loom/setup.py\n    mypycify(['_spin.py'])", "mypyc"),
    ],
)
def test_no_namesake_answers_and_explain_says_why(sample, files, tool):
    project = sample(f"{NAMESAKE}    {files}")
    assert project.ask(jumps.definition) == []
    assert f"`loom._spin` is built by {tool}" in project.ask(explain.explain)[0]


def test_a_generated_wrapper_that_is_in_the_tree_still_answers(navigate):
    wrapper = NAMESAKE.replace("other/spin.c", "loom/spin_wrap.c").replace('"turn"', '"«turn»"')
    navigate.definition(f"{wrapper}    --- loom/spin.i\n    %module spin")
