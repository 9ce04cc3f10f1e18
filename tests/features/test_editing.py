"""Completion and signature help, at each `│`."""

import pytest
from bindnav.server.navigator import Position
from sample import PATIENCE

MODULE = """
--- core.cpp
PYBIND11_MODULE(_core, m) {
  py::class_<Ware>(m, "Ware").def_readonly("heat", &Ware::heat);
  py::class_<Pot, Ware>(m, "Pot").def(py::init<int>(), "size"_a).def("tip", [](Pot& pot) {});
  m.def("fire", [](Pot pot, int heat, bool fast) -> Pot {}, "pot"_a, "heat"_a = 900, py::kw_only(), "fast"_a = false);
  m.def("fire", [](std::string name) {}, "name"_a);
}
TORCH_LIBRARY(kiln, m) { m.def("soak(Tensor clay, int hours=2) -> Tensor"); }
--- kiln.py
from _core import *
--- app.py
import _core, kiln, os, torch
"""


def at_cursor(project, question):
    project.dump()
    name, offset = project.cursors[0]
    before = project.files[name][:offset]
    position = Position(project.path(name), before.count("\n"), len(before.rpartition("\n")[2]))
    return getattr(project.navigator, question)(position).result(PATIENCE)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("_core.│", "Pot Ware fire"),
        ("_core.fi│\nprint(1)", "Pot Ware fire"),
        ("kiln.│", "Pot Ware fire"),
        ("def f():\n    pot = _core.Pot(1)\n    pot.│\n    return 1", "__init__ tip heat"),
        ("print(_core.fire(_core.Pot(1), 2).│", "__init__ tip heat"),
        ("class Cup(_core.Ware):\n    def f(self):\n        self.│", "heat"),
        ("torch.ops.│", "kiln"),
        ("torch.ops.kiln.│", "soak"),
        ("_core.fire(│)", "pot heat fast name"),
        ("_core.fire(a, fast=True, h│", "heat"),
        ("_core.Pot(│", "size"),
        ("_core.fire(a,  # hot\n    │)", "heat fast"),
        ("_core.fire(a,  # h│\n)", ""),
        ("_core.fire(heat=│)", ""),
        ("os.│", ""),
        ("def f(pot):\n    pot.tip()\n    pot.│", ""),
        ("# _core.│", ""),
        ("'_core.│'", ""),
        ("_core.│\n--- _core.pyi\ndef fire(): ...", ""),
        ("kiln.│\n--- _core.pyi\ndef fire(): ...", ""),
        ("_core.Pot(1).│\n--- _core.pyi\nclass Pot: ...", ""),
        ("_core.│\n--- typings/_core.pyi\n# Written by `bindnav stubs`.", ""),
    ],
)
def test_completion(sample, typed, names):
    assert [each.name for each in at_cursor(sample(MODULE + typed), "completions") or ()] == names.split()


@pytest.mark.parametrize(
    ("typed", "active"),
    [
        ("_core.fire(│)", "pot: Pot"),
        ("_core.fire(f(1, 2), [3, │", "heat: int = 900"),
        ("_core.fire(a, fast=(1, │))", "fast: bool = False"),
        ("_core.fire(name='a, │')", "name: str"),
        ("def f():\n    made = _core.Pot(\n        │\n    )", "size: int"),
        ("torch.ops.kiln.soak(x, │", "hours: int = 2"),
        ("_core.fire(print(│))", None),
        ("_core.fire(a)│", None),
        ("_core.fire(│)\n--- _core.pyi\ndef fire(): ...", None),
    ],
)
def test_the_active_parameter(sample, typed, active):
    found = at_cursor(sample(MODULE + typed), "signature_help")
    overload = found and found.overloads[found.active]
    assert (overload and overload.label[slice(*overload.parameters[overload.active])]) == active
