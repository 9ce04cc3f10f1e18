"""What a stub says. Where it goes is in `frontends/test_stubs_command.py`."""

import ast
import json
import subprocess
import sys

import pytest
from sample import PATIENCE


def stub_files(sample, text):
    project = sample(text)
    files = project.navigator.stubs(folder=project.path("out")).result(PATIENCE).files
    return {file.path.removeprefix(project.path("out") + "/"): file.body for file in files}


def lines_of(sample, text):
    """Each definition is on one line."""
    (body,) = stub_files(sample, text).values()
    return [line.strip() for line in ast.unparse(ast.parse(body)).replace(":\n    ...", ": ...").split("\n") if line]


def pybind(inside, before=""):
    return f'--- core.cpp\n{before}\nPYBIND11_MODULE(_core, m) {{\npy::class_<Pot>(m, "Pot");\n{inside}\n}}'


def c_api(body, flags="METH_VARARGS", before=""):
    return (
        f"--- core.c\n{before}\nstatic PyObject* fire(PyObject* self, PyObject* args) {{ {body} }}\n"
        f'static PyMethodDef rows[] = {{{{"fire", fire, {flags}}}, {{NULL}}}};\n'
        'static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", NULL, -1, rows};'
    )


def pyo3(item):
    return f"--- src/lib.rs\n#[pymodule]\nmod _core {{\n#[pyclass] struct Pot;\n{item}\n}}"


def definition_of_fire(sample, text):
    (body,) = stub_files(sample, text).values()
    (function,) = (node for node in ast.walk(ast.parse(body)) if getattr(node, "name", "") == "fire")
    return f"({ast.unparse(function.args)}) -> {ast.unparse(function.returns)}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            pybind('m.def("fire", &fire, "pots"_a, py::kw_only(), "heat"_a = 1.5);', "std::optional<Pot> fire(const std::vector<Pot>& p, double h) {}"),
            "(pots: Sequence[Pot], *, heat: float=1.5) -> Pot | None",
        ),
        (
            pybind('m.def("fire", [](std::variant<int, std::string> a, Pot* b) {}, "a"_a, "b"_a = nullptr);'),
            "(a: int | str, b: Pot | None=None) -> None",
        ),
        (
            pybind('m.def("fire", [](std::function<void(int)> f, py::array_t<float> a, Unbound u, void* p) -> torch::Tensor {});'),
            "(f: Callable[..., Incomplete], a: numpy.typing.ArrayLike, u: Incomplete, p: Incomplete, /) -> torch.Tensor",
        ),
        (
            pybind('m.def("fire", [](std::vector<Pot>& pots) { return py::make_iterator(pots.begin(), pots.end()); });'),
            "(pots: Sequence[Pot], /) -> Iterator[Pot]",
        ),
        (pybind('m.def("fire", []() { each([](int a) { return 1; }); });'), "() -> None"),
        (pybind('m.def("fire", [](ware::Pot pot) {});', "").replace("class_<Pot>", "class_<kiln::Pot>"), "(pot: Incomplete, /) -> None"),
        (pybind('m.def("fire", &elsewhere);'), "(*args: Incomplete, **kwargs: Incomplete) -> Incomplete"),
        (pybind('m.def("fire", [](int a, int b) {}, "from"_a, "b"_a = "x");'), "(from_: int, b: int=...) -> None"),
        (
            pybind('m.def("fire", [](nb::handle h) {}, nb::sig("def fire(pots: list[Pot] | None = None) -> int"));'),
            "(pots: list[Pot] | None=None) -> int",
        ),
        (
            c_api('int heat = 9; if (!PyArg_ParseTuple(args, "y*O!|i", &data, &PyList_Type, &pots, &heat)) return NULL; Py_RETURN_NONE;'),
            "(data: ReadableBuffer, pots: list, heat: int=9, /) -> None",
        ),
        (c_api('return Py_BuildValue("(is)N", 1, "a", PyList_New(0));', "METH_NOARGS"), "() -> tuple[tuple[int, str], list]"),
        (
            c_api("PyObject* made = NULL; if (a) Py_RETURN_NONE; made = count(); return made;", "METH_NOARGS", "static PyObject* count() { return PyLong_FromLong(1); }"),
            "() -> int | MaybeNone",
        ),
        (c_api("if (a) return PyLong_FromLong(1); return elsewhere();", "METH_NOARGS"), "() -> Incomplete"),
        (c_api("PyObject* made = PyList_New(0); swap(&made); return made;", "METH_NOARGS"), "() -> Incomplete"),
        (
            c_api("", "METH_NOARGS").replace("static PyObject* fire(", "static PyObject* unused(")
            + "\n--- fire.c\nPyObject* fire(PyObject *self, PyObject* args) { Py_RETURN_TRUE; }",
            "() -> bool",
        ),
        (
            c_api("", "METH_FASTCALL").replace(
                "static PyObject* fire(PyObject* self, PyObject* args)",
                "/*[clinic input]\n_core.fire -> bool\n\n    clay: str\n        What to fire.\n    /\n    heat: int = 900\n\n"
                "Heats it.\n[clinic start generated code]*/\nstatic int fire_impl(PyObject* module, char* clay, int heat)",
            ),
            "(clay: str, /, heat: int=900) -> bool",
        ),
        (
            c_api('parse("fire", args, count, names, "clay", &clay, "|heat", &heat, "$fast", &fast);', "METH_FASTCALL | METH_KEYWORDS")
            .replace("PyObject* args)", "PyObject** args, int count, PyObject* names)"),
            "(clay: Incomplete, heat: Incomplete=..., *, fast: Incomplete=...) -> Incomplete",
        ),
        (pybind('py::implicitly_convertible<int, Pot>(); m.def("fire", [](Pot pot) { return pot; });'), "(pot: Incomplete, /) -> Pot"),
        (pyo3("impl<'a> FromPyObject<'a> for Pot {}\n#[pyfunction]\nfn fire(pot: Pot) {}"), "(pot: Incomplete) -> None"),
        (pybind('m.def("fire", [](int a) { return a == 1 ? py::make_tuple(a, "b") : other; });'), "(a: int, /) -> tuple[int, str]"),
        (pybind('m.def("fire", (Pot (*)(int)) &fire);', "int fire(int a, int b) {} Pot fire(int a) {}"), "(a: int, /) -> Pot"),
        (pyo3("#[pyfunction]\nfn fire(a: HashSet<u8>) -> HashSet<u8> {}"), "(a: set[int] | frozenset[int]) -> set[int]"),
        (pybind('m.def("fire", [](int a, nb::args more) {}, "a"_a, "more"_a);'), "(a: int, *more: Incomplete) -> None"),
        (pybind('m.def("fire", py::vectorize([](double a) -> double {}), "a"_a);'), "(a: Incomplete) -> Incomplete"),
        (pyo3("#[pyfunction]\nfn fire(#[pyo3(from_py_with = f)] a: u8, b: Option<u8>) {}"), "(a: Incomplete, b: int | None) -> None"),
        ("--- _core.pyx\ndef fire():\n    'What we yield.'\n    return [1]", "() -> list"),
        ("--- _core.pyx\ndef fire(a):\n    total = 0\n    total+=a\n    return total", "(a: Incomplete) -> Incomplete"),
        ("--- _core.pyx\ndef fire(a):\n    return a.encode(a)", "(a: Incomplete) -> Incomplete"),
        ("--- _core.pyx\ncpdef double fire(uint8_t a, int[:] b, str c=None): pass", "(a: int, b: Incomplete, c: str | None=None) -> float"),
        ("--- _core.pyx\ndef fire():\n    cdef long count = 0\n    return count", "() -> int"),
        ("--- _core.pyx\ncdef class Pot: pass\ndef fire(a):\n    if a: return None\n    return Pot()", "(a: Incomplete) -> Pot | MaybeNone"),
        ("--- _core.pyx\ndef fire(a):\n    made = []\n    made = a\n    return made", "(a: Incomplete) -> Incomplete"),
        ("--- _core.pyx\ndef fire():\n    raise NotImplementedError", "() -> Incomplete"),
        ("--- _core.pyx\nasync def fire():\n    return 1", "() -> Coroutine[Incomplete, Incomplete, Incomplete]"),
        (
            pyo3("#[pyfunction(signature = (pots, heat = None))]\nfn fire(pots: Vec<Pot>, heat: Option<u32>) -> PyResult<HashMap<String, Py<Pot>>> {}"),
            "(pots: Sequence[Pot], heat: int | None=None) -> dict[str, Pot]",
        ),
    ],
)  # fmt: skip
def test_types(sample, text, expected):
    assert definition_of_fire(sample, text) == expected


WHOLE = """
    --- setup.py
    Extension("kiln._core", ["core.cpp"])
    --- core.cpp
    struct Ware { int heat; std::vector<int> marks; };
    PYBIND11_MODULE(_core, m) {
      m.attr("HOT") = 1280;
      py::register_exception<Crack>(m, "Crack", PyExc_ValueError);
      py::enum_<Glaze>(m, "Glaze").value("Matt", Glaze::Matt).export_values();
      py::class_<Ware, std::shared_ptr<Ware>>(m, "Ware", "Anything \\"\\"\\"fired\\"\\"\\" \\\\ here\\"")
        .def_readwrite("heat", &Ware::heat).def_readonly("marks", &Ware::marks);
      py::class_<Pot, Ware>(m, "Pot")
        .def(py::init<>()).def(py::init<int>(), "size"_a = 3).def(py::self == py::self)
        .def_static("make", []() { return Pot(); })
        .def("list", []() -> std::vector<int> {});
      auto tools = m.def_submodule("tools");
      tools.def("lift", [](Pot& pot) {}, "pot"_a);
    }
"""


def test_a_module_with_classes_and_a_submodule(sample):
    files = stub_files(sample, WHOLE)
    assert files["kiln/_core/tools.pyi"].endswith(
        "from kiln._core import Pot  # type: ignore\n\ndef lift(pot: Pot) -> None: ...\n"
    )
    assert files["kiln/_core/__init__.pyi"].partition("\n\n")[2] == (
        '''import builtins
import enum
from typing import overload

from . import tools as tools

HOT: int
Matt: Glaze

class Crack(ValueError): ...

class Glaze(enum.IntEnum):
    Matt = ...

class Ware:
    """Anything \\"\\"\\"fired\\"\\"\\" \\\\ here"
    """

    heat: int

    @property
    def marks(self) -> builtins.list[int]: ...

class Pot(Ware):
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, size: int = 3) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    @staticmethod
    def make() -> Pot: ...
    def list(self) -> builtins.list[int]: ...
'''
    )


def test_pyright_and_ruff_have_nothing_to_say(sample, tmp_path):
    for name, body in stub_files(sample, WHOLE).items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_text(body)
    for command in (["pyright", "."], ["ruff", "format", "--check", "--no-cache", "."]):
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path / "out", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("text", ['"""', 'ends in "', "a\\", "'''\nimport os", "\x1b[0m\x0c\u2028x", '\\"""'])
def test_doc_strings_and_defaults_stay_text(sample, text):
    written = json.dumps(text, ensure_ascii=False).replace("\\u001b", "\x1b").replace("\\f", "\x0c")
    (body,) = stub_files(
        sample, pybind(f'm.def("fire", [](std::string a) {{}}, "a"_a = {written}, {written});')
    ).values()
    *_, function = ast.parse(body).body
    assert ast.get_docstring(function).strip() == text
    assert ast.literal_eval(function.args.defaults[0]) in (text, ...)
    assert len(function.body) == 1


def test_what_is_not_fully_known_allows_any_name(sample):
    text = pybind('library::add_more(m); py::class_<Cup> cup(m, "Cup"); cup.def("tip", &tip); library::fill(cup);')
    assert {"class Cup(Incomplete):", "def __getattr__(name: str) -> Incomplete: ..."} <= set(lines_of(sample, text))


def test_an_overload_with_an_unknown_type_does_not_decide_the_result(sample):
    text = pybind('m.def("fire", [](Unbound a) -> int {}); m.def("fire", [](int a) -> std::string {});')
    assert [line for line in lines_of(sample, text) if line.startswith("def fire")] == [
        "def fire(a: Incomplete, /) -> Incomplete: ...",
        "def fire(a: int, /) -> str: ...",
    ]


def test_the_platforms_variants_are_one_stub(sample):
    other = c_api("Py_RETURN_NONE;", "METH_NOARGS").replace("core.c", "other/core.c").replace('"fire"', '"cool"')
    lines = lines_of(sample, f"{c_api('Py_RETURN_NONE;', 'METH_NOARGS')}\n{other}")
    assert lines == ["def fire() -> None: ...", "def cool() -> None: ..."]


def test_a_module_that_no_build_places_is_in_the_package_that_imports_it(sample):
    assert list(stub_files(sample, pybind("") + "\n--- kiln/__init__.py\nfrom ._core import Pot")) == ["kiln/_core.pyi"]


def test_a_class_that_the_module_does_not_have_is_only_for_checkers(sample):
    lines = lines_of(
        sample, "--- _core.pyx\n@cython.internal\ncdef class Ware: pass\ncdef class Pot(Ware): pass\nCup = Pot"
    )
    assert {"@type_check_only", "class _Ware: ...", "class Pot(_Ware): ...", "Cup = Pot"} <= set(lines)


def test_a_type_is_declared_under_the_name_that_its_module_gives_it(sample):
    lines = lines_of(
        sample,
        c_api("", before='PyTypeObject Type = {.tp_name = "_core.Shelf"}; PyTypeObject Rows = {.tp_name = "Rows"};')
        + 'PyObject* PyInit__core() { PyObject* m = PyModule_Create(&definition); PyModule_AddObject(m, "make", &Type); }',
    )
    assert [line for line in lines if line.startswith("class")] == ["class make: ...", "class _Rows: ..."]


@pytest.mark.parametrize(
    "text",
    [
        pybind('py::class_<Cup>(m, "Cup", py::buffer_protocol());'),
        "--- _core.pyx\ncdef class Cup:\n    def __getbuffer__(self, Py_buffer* view, int flags): pass",
    ],
)
def test_a_class_with_a_buffer_says_so(sample, text):
    assert "def __buffer__(self, flags: int, /) -> memoryview:" in lines_of(sample, text)


def test_a_package_that_its_extension_fills(sample):
    text = (
        '--- setup.py\nExtension("kiln._core", ["core.cpp"])\n--- kiln/__init__.py\nfrom . import _core\n--- core.cpp\n'
    )
    text += 'NB_MODULE(_core, own) { auto m = nb::module_::import_("kiln"); m.def("fire", []() {}); }'
    assert "def fire() -> None" in stub_files(sample, text)["kiln/__init__.pyi"]
    assert "kiln/__init__.pyi" not in stub_files(sample, text.replace("from . import _core", "def own(): ..."))


def test_an_overload_for_integers_comes_before_one_for_floats(sample):
    lines = lines_of(sample, pybind('m.def("fire", [](double a) -> double {}); m.def("fire", [](int a) -> int {});'))
    assert next(line for line in lines if line.startswith("def fire")) == "def fire(a: int, /) -> int: ..."


def test_special_methods_give_what_python_makes_of_their_results(sample):
    methods = "#[pymethods] impl Pot { fn __next__(&mut self) -> Option<u8> {} fn __iadd__(&mut self, n: u8) {} }"
    assert {"def __next__(self) -> int:", "def __iadd__(self, other: int, /) -> Self:"} <= set(
        lines_of(sample, pyo3(methods))
    )


def test_the_escapes_of_a_doc_string(sample):
    assert '"""°C °F"""' in lines_of(sample, pybind(r'm.def("fire", []() {}, "\xc2\xb0" "C \u00b0F");'))


@pytest.mark.parametrize("namesake", ["kiln/tools/glaze.py", "kiln/tools/glaze/__init__.py"])
def test_a_stub_is_not_put_in_place_of_a_python_module_of_its_name(sample, namesake):
    files = stub_files(
        sample,
        f"""
        --- kiln/native/bindings.cpp
        PYBIND11_MODULE(glaze, m) {{ m.def("fire", &fire); }}
        --- kiln/__init__.py
        --- kiln/native/__init__.py
        from .glaze import fire
        --- kiln/tools/__init__.py
        --- {namesake}
        def mix(): ...
        --- app.py
        from kiln.tools import glaze
        glaze.mix()
        """,
    )
    assert list(files) == ["kiln/native/glaze.pyi"]
