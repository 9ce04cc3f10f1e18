import pytest
from bindnav.server.features import hover, jumps


def described(sample, native, use):
    project = sample(f"""
        --- loom.cpp
        {native}
        --- app.py
        import _loom, torch
        {use}
    """)
    project.ask(jumps.implementation)  # a hover does not wait for the native files
    return project.ask(hover.describe)


@pytest.mark.parametrize(
    ("native", "use", "signatures"),
    [
        (
            """
            std::vector<Yarn> weave(const Yarn& y, int n, bool t) {}
            PYBIND11_MODULE(_loom, m) {
              py::class_<Yarn>(m, "Thread");
              m.def("weave", &weave, py::arg("yarn"), py::arg("rows") = 2, py::kw_only(), py::arg("tight") = true);
            }
            """,
            "_loom.we│ave",
            ["_loom.weave(yarn: Thread, rows: int = 2, *, tight: bool = True) -> list[Thread]"],
        ),
        (
            """
            PYBIND11_MODULE(_loom, m) {
              py::class_<Yarn>(m, "Yarn").def("cut", [](Yarn& self, const std::string& at) -> double {});
            }
            """,
            "_loom.Yarn.c│ut",
            ["_loom.Yarn.cut(at: str, /) -> float"],
        ),
        (
            """
            PYBIND11_MODULE(_loom, m) {
              py::class_<Yarn>(m, "Yarn").def(py::init<>()).def(py::init<int>(), py::arg("plies"));
            }
            """,
            "_loom.Ya│rn",
            ["_loom.Yarn()", "_loom.Yarn(plies: int)"],
        ),
        (
            'TORCH_LIBRARY(loom, m) { m.def("weave(Tensor yarn, *, int? rows=None) -> Tensor"); }',
            "torch.ops.loom.we│ave",
            ["torch.ops.loom.weave(yarn: Tensor, *, rows: int | None = None) -> Tensor"],
        ),
    ],
    ids=["function", "method", "class", "op"],
)
def test_a_signature_reads_like_python(sample, native, use, signatures):
    assert described(sample, native, use).signatures == signatures


def test_a_type_shows_its_doc(sample):
    native = """
        static PyTypeObject Type = {.tp_name = "_loom.Yarn", .tp_doc = "Spun wool."};
        static PyModuleDef loom = {PyModuleDef_HEAD_INIT, "_loom"};
        PyMODINIT_FUNC PyInit__loom(void) { PyModule_AddObject(PyModule_Create(&loom), "Yarn", &Type); }
    """
    assert described(sample, native, "_loom.Ya│rn").doc == "Spun wool."


@pytest.mark.parametrize(
    ("definition", "signature"),
    [
        (
            "def weave(char* yarn, const unsigned char *dye, char tag) -> int:",
            "(yarn: bytes, dye: bytes, tag: int) -> int",
        ),
        (
            "def weave(Py_UCS4 mark, rows: cython.int = 2) -> dict[str, int]:",
            "(mark: str, rows: int = 2) -> dict[str, int]",
        ),
        ("cpdef const char* weave(double[:] widths) except NULL:", "(widths: double[:]) -> bytes"),
    ],
)
def test_a_signature_in_cython(sample, definition, signature):
    project = sample(f"""
        --- _loom.pyx
        {definition}
            pass
        --- app.py
        import _loom
        _loom.we│ave
    """)
    project.ask(jumps.implementation)
    assert project.ask(hover.describe).signatures == [f"_loom.weave{signature}"]
