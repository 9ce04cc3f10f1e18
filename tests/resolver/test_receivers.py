import random

import pytest
from bindnav.server.features import jumps

PROJECT = """
    --- src/model.h
    struct Pot { double weight; };
    struct Base { std::vector<Pot> pots; };
    struct Shelf : Base { std::shared_ptr<Pot> top(); std::map<std::string, Pot> named; };
    template <class P, class C> C& child(P& parent, int n) { return parent.pots[n]; }
    --- src/module.cpp
    PYBIND11_MODULE(_core, m) {
      py::class_<Pot>(m, "Pot").def_readonly("«weight»", &Pot::weight).def("glaze", &glaze).def("copy", &copy);
      py::class_<Tile>(m, "Tile").def_readonly("weight", &Tile::weight).def("grout", &grout);
      py::class_<Shelf>(m, "Shelf")
        .def("top", &Shelf::top).def_readonly("pots", &Shelf::pots).def_readonly("named", &Shelf::named)
        .def("first", [](Shelf& s) { return s.pots.front(); })
        .def("last", [](Shelf& s) -> Pot& { return find(s); })
        .def("anything", [](Shelf& s) -> py::object { return find(s); })
        .def("__getitem__", &child<Shelf, Pot>)
        .def("__iter__", [](Shelf& s) { return py::make_iterator(s.pots.begin(), s.pots.end()); });
    }
    --- _core.pyi
    class Pot: ...
    class Shelf:
        def anything(self) -> Pot: ...
    --- conftest.py
    import pytest, _core
    @pytest.fixture
    def pot():
        yield _core.Pot()
    --- app.py
    from _core import *
    from typing import *
    import contextlib, typing
"""

INFERRED = [
    "Pot().wei│ght",
    "def f(p: Pot): p.wei│ght",
    "def f(p: 'Optional[Pot]'): p.wei│ght",
    "def f(ps: dict[str, list[Pot]]): ps['a'][0].wei│ght",
    "Ware = Union[Pot, None]\ndef f(p: Ware): p.wei│ght",
    "class Mug(Pot):\n  def f(self): self.wei│ght, super().wei│ght",
    "class Mug(Pot):\n  def f(self): self.wei│ght = 1",
    "class A:\n  def __init__(self): self.it = Pot()\n  def f(self): self.it.wei│ght",
    "class A:\n  def f(self): self.it.wei│ght\nclass B(A):\n  def __init__(self): self.it = Pot()",
    "class A:\n  @property\n  def it(self): return Pot()\nA().it.wei│ght",
    "@augments(Pot)\nclass More:\n  def f(self): self.wei│ght",
    "def make(): return 1, Pot()\n_, p = make()\np.wei│ght",
    "def same(x): return x\nsame(Pot()).wei│ght",
    "def f(p): p.wei│ght\nf(Pot())",
    "@contextlib.contextmanager\ndef made(): yield Pot()\nwith made() as p: p.wei│ght",
    "def f(p):\n  if isinstance(p, Pot): p.wei│ght",
    "def f(p):\n  if not isinstance(p, Pot): return\n  p.wei│ght",
    "def f(p):\n  match p:\n    case Pot(): p.wei│ght",
    "def f(p): typing.cast(Pot, p).wei│ght",
    "p = Tile()\np = Pot()\np.wei│ght",
    "def test_it(pot): pot.wei│ght",
    "s = Shelf()\ns.top().wei│ght, s.first().wei│ght, s.last().wei│ght, s.anything().wei│ght",
    "s = Shelf()\ns[0].wei│ght, s.pots[0].wei│ght, s.named['a'].wei│ght",
    "for n, p in enumerate(Shelf()): p.wei│ght",
    "[p.wei│ght for p in Shelf().named.values()]",
    "def f(p): p.glaze(), p.wei│ght",
]


def with_code(code):
    return PROJECT + "".join(f"    {line}\n" for line in code.split("\n"))


@pytest.mark.parametrize("code", INFERRED)
def test_infers_the_receiver(navigate, code):
    navigate.definition(with_code(code))


@pytest.mark.parametrize(
    "code",
    [
        "def f(p): p.wei│ght",
        "def f(p): p.co│py()",
        "class Cake:\n  def glaze(self): ...\ndef f(p): p.gla│ze()",
        "class Mug(Pot):\n  @property\n  def weight(self): ...\nMug().wei│ght",
        "def a(): return b()\ndef b(): return a()\na().wei│ght",
        "class A(B): ...\nclass B(A): ...\nA().wei│ght",
        "class A:\n  def f(self): self.x = self.x.next; self.x.wei│ght",
    ],
)
def test_stays_silent_without_evidence(navigate, code):
    navigate.definition(with_code(code).replace("«weight»", "weight"))


def test_an_answer_does_not_depend_on_earlier_questions(sample):
    calls = "".join(f"def f{n + 1}(): return f{n}()\nf{n + 1}().wei│ght\n" for n in range(8))
    aliases = "".join(f"p{n + 1} = p{n}\np{n + 1}.wei│ght\n" for n in range(60))
    text = with_code(f"def f0(): return Pot()\np0, other = Pot(), Tile()\n{calls}{aliases}")
    runs = []
    for seed in range(4):
        project = sample(text)
        order = random.Random(seed).sample(range(len(project.cursors)), len(project.cursors))
        runs.append({number: bool(project.ask(jumps.definition, number)) for number in order})
    assert set(runs[0].values()) == {True, False}, "the chains should run past the bounds"
    assert all(run == runs[0] for run in runs)


WEIGHED = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{
      py::class_<Pot>(m, "Pot").def("{0}", &a).def("glaze", &b).def("tobytes", &c).def("dry", &d).def("trim", &e).def("wax", &f);
    }}
    --- far/away.py
    {1}
    --- app.py
    import _core, zlib, far
    {2}
"""


@pytest.mark.parametrize(
    "code",
    [
        "def f(c, other): (_core.Pot() if c else []).wei│gh()",
        "def f(c, other):\n      pot = other if c else []\n      pot.glaze(), pot.wei│gh()",
        "class Vase:\n      def weigh(self): return self._pot.wei│gh()",
    ],
)
def test_what_does_not_speak_against_a_native_receiver(navigate, code):
    navigate.definition(WEIGHED.format("«weigh»", "", code))


@pytest.mark.parametrize(
    ("elsewhere", "code"),
    [
        ("", "def f(c): (_core.Pot() if c else zlib.compressobj()).wei│gh()"),
        ("", "def f(data): view = memoryview(data); view.glaze, view.toby│tes()"),
        ("", "class Vase(_core.Pot):\n      def weigh(self): ...\n    def f(vase): vase.glaze(), vase.wei│gh()"),
        (
            "class Jug:\n      weigh = 1\n      glaze = 1\n      dry = 1\n      trim = 1\n      wax = 1",
            "def f(x): x.glaze, x.dry, x.trim, x.wax, x.wei│gh",
        ),
    ],
)
def test_what_speaks_against_a_native_receiver(navigate, elsewhere, code):
    navigate.definition(WEIGHED.format("weigh", elsewhere, code))


@pytest.mark.parametrize(("expecting", "attribute"), [("pytest.raises", "value"), ("case.assertRaises", "exception")])
def test_what_a_test_catches_has_the_expected_class(navigate, expecting, attribute):
    navigate.definition(f"""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) {{
          py::class_<Snag>(m, "Snag").def("«row»", &Snag::row);
          py::class_<Knot>(m, "Knot").def("row", &Knot::row);
        }}
        --- test_loom.py
        import pytest, _loom
        with {expecting}(_loom.Snag) as caught:
            pass
        caught.{attribute}.ro│w()
    """)
