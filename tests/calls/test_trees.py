"""`trace`, `callers` and `affected` on the command line."""

import json
import re

import pytest
from conftest import git, write

FILES = {
    "native_functions.yaml": """
- func: bake(Tensor self) -> Tensor
  dispatch:
    CPU: bake_cpu
    CUDA: bake_cuda
- func: stir(Tensor self) -> Tensor
  dispatch:
    CUDA: stir_cuda
""",
    "cpu/bake.cpp": "namespace native {\nvoid check(Tensor t) { complain(); }\nTensor bake_cpu(Tensor t) {\n  check(t);\n  cblas_sgemm(t);\n}\n}\n",
    "bake.cu": """#define WIDTH 32
namespace native {
__device__ float warm(float x) {
  return x + 1;
}
template <class T> __global__ void heat_rows(T* clay) { *clay = warm(*clay); }
static int launch(Tensor t) { heat_rows<float><<<1, WIDTH>>>(t); }
Tensor stir_cuda(Tensor t) { launch(t); }
Tensor bake_cuda(Tensor t) { at::stir(t); launch(t); }
}
""",
    "layers.py": "import torch\nclass Oven(torch.nn.Module):\n    def forward(self, x):\n        return torch.ops.aten.bake(x)\ndef plain(x):\n    return x\n",
    "tests/conftest.py": "import pytest, layers\n@pytest.fixture\ndef oven():\n    return layers.Oven()\n",
    "tests/test_layer.py": "class TestLayer:\n    def test_runs(self, oven):\n        pass\n",
    "tests/test_stir.py": "import torch\ndef test_stirs():\n    torch.ops.aten.stir(1)\n",
    "tests/test_plain.py": "from layers import plain\ndef test_plain():\n    plain(1)\n",
}


@pytest.fixture
def tree(tmp_path):
    root = write(tmp_path / "tree", FILES)
    git(root, "init", "--quiet")
    git(root, "add", ".")
    git(root, "commit", "--quiet", "-m", "first")
    return root


@pytest.fixture
def lines(tree, bindnav):
    """Without the places, and with a space for each level."""

    def run(*arguments):
        text = re.sub(r"  \S+:\d+:\d+", "", bindnav(*arguments, cwd=tree).stdout)
        return [re.sub(r"[│├└─ ]{3}", " ", line)[1:] for line in text.splitlines()[1:]]

    return run


def change(root, name, old, new):
    write(root, {name: (root / name).read_text().replace(old, new)})


def test_a_trace_shows_the_ways_that_end_in_work_and_each_subtree_once(lines):
    assert lines("trace", "layers.Oven") == [
        "wrapper: Oven",
        " wrapper: Oven.forward",
        "  binding: torch.ops.aten.bake",
        "   CPU: bake_cpu",
        "    library: cblas_sgemm",
        "   CUDA: bake_cuda",
        "    function: launch",
        "     kernel: heat_rows",
        "    op: torch.ops.aten.stir",
        "     CUDA: stir_cuda",
        "      function: launch  (shown elsewhere)",
    ]


def test_backend_narrows_it_and_a_cut_is_marked(lines, tree, bindnav):
    assert lines("trace", "aten::bake", "--backend", "cuda", "--depth", "3") == [
        "binding: torch.ops.aten.bake",
        " CUDA: bake_cuda",
        "  function: launch  … down to heat_rows",
        "  op: torch.ops.aten.stir  …",
    ]
    (root,) = json.loads(bindnav("trace", "launch", "--depth", "1", "--json", cwd=tree).stdout)
    assert (root["cut"], root["leads_to"], root["children"]) == ("more", "heat_rows", [])


def test_plain_python_has_no_trace(tree, bindnav):
    assert "plain Python" in bindnav("trace", "layers.plain", cwd=tree, status=1).stderr


def test_a_wide_trace_is_kept_short_unless_a_depth_is_given(lines, tree):
    launchers = [
        f"__global__ void k{a}_{b}() {{}} int f{a}_{b}() {{ k{a}_{b}<<<1, 1>>>(); }}"
        for a in range(9)
        for b in range(9)
    ]
    groups = [f"int g{a}() {{ {' '.join(f'f{a}_{b}();' for b in range(9))} }}" for a in range(9)]
    write(
        tree,
        {"wide.cu": "\n".join((*launchers, *groups, f"int wide() {{ {' '.join(f'g{a}();' for a in range(9))} }}"))},
    )
    short = lines("trace", "wide")
    assert len(short) < 80 and any("… down to k" in line for line in short)
    assert len(lines("trace", "wide", "--depth", "4")) == 1 + 9 + 81 + 81


@pytest.mark.parametrize(
    "target",
    [
        "heat_rows",
        "bake.cu:6:40",
        "void native::(anonymous namespace)::heat_rows<c10::Half, std::array<char*, 2> >(float*, int)",
        "native::heat_rows<fl",
    ],
)
def test_callers_go_up_to_the_tests(lines, target):
    assert lines("callers", target) == [
        "kernel: heat_rows",
        " function: launch",
        "  function: stir_cuda",
        "   binding: torch.ops.aten.stir",
        "    test: test_stirs",
        "    function: bake_cuda  (shown elsewhere)",
        "  function: bake_cuda",
        "   binding: torch.ops.aten.bake",
        "    python: Oven.forward",
        "     python: Oven",
        "      python: oven",
        "       test: TestLayer.test_runs",
    ]


def test_callers_are_the_same_once_the_uses_are_stored(lines, tree, bindnav):
    before = lines("callers", "warm")
    bindnav("dump", tree)
    assert lines("callers", "warm") == before


def test_callers_pass_through_cython(tmp_path, bindnav):
    pyx = 'cdef extern from "c.h":\n    int heat()\ncdef int inner():\n    return heat()\ndef outer():\n    return inner()\n'
    files = {"c.h": "int heat(void);", "c.c": "int heat(void) { return 1; }", "_m.pyx": pyx}
    write(tmp_path, files | {"test_m.py": "import _m\ndef test_outer():\n    _m.outer()\n"})
    assert "test: test_outer" in bindnav("callers", "heat", cwd=tmp_path).stdout
    assert "c.c:1:5" in bindnav("trace", "_m.outer", "--depth", "9", cwd=tmp_path).stdout


def test_affected_lists_the_nearest_files_first(tree, bindnav):
    change(tree, "bake.cu", "x + 1", "x + 2")
    done = bindnav("affected", cwd=tree)
    assert (done.stdout, done.stderr) == ("tests/test_stir.py\ntests/test_layer.py\n", "")
    near, far = json.loads(bindnav("affected", "--json", cwd=tree).stdout)
    assert [step["name"] for step in near["path"]] == [
        "warm",
        "heat_rows",
        "launch",
        "stir_cuda",
        "torch.ops.aten.stir",
        "test_stirs",
    ]
    assert (far["file"], far["name"]) == ("tests/test_layer.py", "TestLayer::test_runs")


def test_it_takes_a_revision_removed_lines_python_and_new_tests(tree, bindnav):
    change(tree, "cpu/bake.cpp", "  check(t);\n", "")
    git(tree, "commit", "--quiet", "-am", "second")
    assert bindnav("affected", cwd=tree, status=1).stdout == ""
    assert bindnav("affected", "--since", "HEAD~1", cwd=tree).stdout == "tests/test_layer.py\n"
    change(tree, "layers.py", "return x\n", "return -x\n")
    write(tree, {"tests/test_née.py": "def test_new():\n    pass\n"})
    assert bindnav("affected", cwd=tree).stdout == "tests/test_née.py\ntests/test_plain.py\n"


def test_a_wrong_revision_or_no_repository_is_a_wrong_call(tree, tmp_path, bindnav):
    assert "no such revision" in bindnav("affected", "--since=--output=x", cwd=tree, status=2).stderr
    assert "git cannot tell" in bindnav("affected", "--root", write(tmp_path / "bare", {"a.py": ""}), status=2).stderr


CODECS = {
    "codecs.c": """static void to_grey(void) {
}
static void to_sepia(void) {}
static struct Row rows[] = {{"grey", to_grey},
    {"sepia", to_sepia}};
PyObject *convert(PyObject *m, PyObject *mode) { rows[0].run(); }
PyObject *new_zip(PyObject *m, PyObject *none) {
}
static PyMethodDef all[] = {{"convert", convert, METH_O}, {"zip_decoder", new_zip, METH_O}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_codecs_", NULL, -1, all};
""",
    "decoding.py": 'import _codecs_\ndef decoder(name):\n    return getattr(_codecs_, f"{name}_decoder")\n',
    "png.py": 'def read():\n    return "zip"\nregister(read)\n',
    "tests/test_a.py": 'import _codecs_\ndef test_a():\n    _codecs_.convert("sepia")\n',
    "tests/test_b.py": 'import _codecs_\ndef test_b():\n    _codecs_.convert("grey")\n',
    "tests/test_c.py": "import png\ndef test_c():\n    pass\n",
}


@pytest.mark.parametrize("function, expected", [("to_grey(void) {", "b a"), ("PyObject *none) {", "c")])
def test_a_rows_keys_order_the_tests_and_a_computed_name_is_followed(tree, bindnav, function, expected):
    write(tree, CODECS)
    git(tree, "add", ".")
    git(tree, "commit", "--quiet", "-m", "second")
    change(tree, "codecs.c", function, f"{function} more();")
    assert bindnav("affected", cwd=tree).stdout.split() == [f"tests/test_{each}.py" for each in expected.split()]


def test_what_a_packages_module_registers_leads_to_the_tests_that_import_it(tree, bindnav):
    files = {name: text for name, text in CODECS.items() if name in ("codecs.c", "decoding.py")} | {
        "formats/__init__.py": "",
        "formats/png.py": CODECS["png.py"],
        "formats/tests/__init__.py": "",
        "formats/tests/test_inside.py": "from .. import png\ndef test_inside():\n    pass\n",
        "tests/test_outside.py": "from formats import png\ndef test_outside():\n    pass\n",
        "tests/test_namesake.py": "def test_namesake():\n    png = 1\n",
    }
    git(write(tree, files), "add", ".")
    git(tree, "commit", "--quiet", "-m", "second")
    change(tree, "codecs.c", "PyObject *none) {", "PyObject *none) { more();")
    assert bindnav("affected", cwd=tree).stdout.split() == ["formats/tests/test_inside.py", "tests/test_outside.py"]


def test_asking_whether_an_op_is_there_is_no_call(lines, tree):
    write(tree, {"probe.py": 'import torch\ndef has():\n    return hasattr(torch.ops.aten, "stir")\n'})
    assert not any("has" in line for line in lines("callers", "aten::stir"))


@pytest.mark.parametrize(
    "name, code, is_caller",
    [
        ("more.py", "def other(oven: Oven) -> Oven:\n    held: Oven = oven", False),
        ("more.py", "@lowering_of(torch.ops.aten.bake)\ndef other():\n    pass", False),
        ("tests/test_more.py", "@each_of(torch.ops.aten.bake)\ndef test_other():\n    pass", True),
    ],
)
def test_an_annotation_or_a_registering_decorator_is_no_call(lines, tree, name, code, is_caller):
    write(tree, {name: f"import torch\nfrom layers import Oven\n{code}\n"})
    assert any("other" in line for line in lines("callers", "aten::bake")) == is_caller


def test_overloads_that_launch_different_kernels_are_all_shown(lines, tree):
    code = "__global__ void k1() {} __global__ void k2() {} void go(float*) { k1<<<1, 1>>>(); } void go(half*) { k2<<<1, 1>>>(); }"
    write(tree, {"two.cu": code + " void both() { go(x); }"})
    assert lines("trace", "both")[1:] == [
        " function: go  (a guess)",
        "  kernel: k1",
        " function: go  (a guess)",
        "  kernel: k2",
    ]


@pytest.mark.parametrize(
    "field, call",
    [
        ("nn.Sequential(Oven())", "self.all(x)"),
        ("nn.ModuleList([Oven() for _ in x])", "[each(x) for each in self.all]"),
        ("None", "baked(x)"),
    ],
)
def test_layers_in_a_container_and_an_alias_of_apply(lines, tree, field, call):
    write(tree, {"aliases.py": "from layers import Oven\nbaked = Oven.apply\n"})
    model = f"class Model:\n  def __init__(self): self.all = {field}\n  def forward(self, x): {call}"
    write(tree, {"model.py": f"from torch import nn\nfrom layers import Oven\nfrom aliases import baked\n{model}"})
    assert "  wrapper: Oven.forward" in lines("trace", "model.Model")


def test_a_backend_that_nothing_is_for_and_a_name_that_nothing_has_are_named(tree, bindnav):
    assert "backend cdua" in bindnav("trace", "aten::bake", "--backend", "cdua", cwd=tree).stderr
    assert "native function or module is named" in bindnav("callers", "heat_rws", cwd=tree, status=1).stderr


MORE = {
    "ops.cpp": 'TORCH_LIBRARY(kiln, m) {\n  m.def("dip(int a) -> ()");\n  m.def("dry",\n    &dry_fast);\n}\nTORCH_LIBRARY_IMPL(kiln, CPU, m) {\n  m.impl("dip", &dip_once);\n}\n'
    "template <typename T>\nvoid dip_once(T* out) {\n  * out = 1;\n}\nvoid idle() {\n}\n",
    "tools.py": "import torch\ndef dip():\n    torch.ops.kiln.dip(1)\ndef last():\n    pass\n",
    "tests/auto/conftest.py": "import pytest, torch\n@pytest.fixture(autouse=True)\ndef dried():\n    torch.ops.kiln.dry()\n",
    "tests/auto/test_dry.py": "def test_dry():\n    pass\n",
    "tests/mixins.py": "import tools\nclass Dipping:\n    def test_dips(self):\n        tools.dip()\n",
    "tests/test_dip.py": "from mixins import Dipping\nclass TestDip(Dipping):\n    pass\n",
    "tests/test_marked.py": "import pytest\n@pytest.mark.usefixtures('oven')\ndef test_marked():\n    pass\n",
}


@pytest.mark.parametrize(
    "name, old, new, listed, said",
    [
        ("ops.cpp", "* out = 1", "* out = 2", ["tests/test_dip.py"], ""),
        ("ops.cpp", "typename T", "class T", ["tests/test_dip.py"], ""),
        ("ops.cpp", "&dip_once", "&dip_twice", ["tests/test_dip.py"], ""),
        ("ops.cpp", "&dry_fast", "&dry_slow", ["tests/auto/test_dry.py"], ""),
        ("layers.py", "bake(x)", "bake(-x)", ["tests/test_layer.py", "tests/test_marked.py"], ""),
        (
            "ops.cpp",
            "idle() {",
            "idle() { rest();",
            ["tests/auto/test_dry.py", "tests/test_dip.py"],
            "nothing is seen to call",
        ),
        ("tools.py", "def last():\n    pass\n", "", ["tests/test_dip.py"], "a name is gone"),
    ],
)
def test_each_kind_of_change_is_placed_or_named(tree, bindnav, name, old, new, listed, said):
    git(write(tree, MORE), "add", ".")
    git(tree, "commit", "--quiet", "-m", "second")
    change(tree, name, old, new)
    done = bindnav("affected", cwd=tree)
    assert (done.stdout.split(), said in done.stderr, bool(done.stderr)) == (listed, True, bool(said))


def test_a_function_that_is_made_of_others_leads_to_their_work(lines, tree):
    chooser = """
def choosing(flag, when_set, otherwise):
    def chosen(*args, **options):
        if options.get(flag):
            return when_set(*args)
        return otherwise(*args)
    return chosen
def _bake(x): return torch.ops.aten.bake(x)
def _stir(x): return torch.ops.aten.stir(x)
work = choosing("hot", _bake, otherwise=_stir)
def forward(x): return work(x)
"""
    write(tree, {"made.py": f"import torch{chooser}"})
    for target in ("made.work", "made.forward"):
        found = {line.strip() for line in lines("trace", target)}
        assert {"binding: torch.ops.aten.bake", "binding: torch.ops.aten.stir"} <= found


@pytest.mark.parametrize("target", ["aten::glaze", "dip_cuda"])
def test_a_backends_own_kernel_replaces_the_one_for_all(lines, tree, target):
    schema = "- func: glaze(Tensor self) -> Tensor\n  dispatch:\n    CUDA: glaze_cuda\n    CompositeExplicitAutograd: glaze_slowly\n"
    bodies = "Tensor glaze_cuda(Tensor t) { cublasSgemm(t); }\nTensor dip_cuda(Tensor t) { at::glaze(t); }\n"
    fallback = "namespace native { Tensor glaze_slowly(Tensor t) { at::bake(t); } }"
    write(tree, {"native_functions.yaml": FILES["native_functions.yaml"] + schema})
    write(tree, {"glaze.cu": f"namespace native {{\n{bodies}}}", "glaze.cpp": fallback})
    on_cuda, on_cpu = ("\n".join(lines("trace", target, "--backend", backend)) for backend in ("cuda", "cpu"))
    assert "glaze_cuda" in on_cuda and "glaze_slowly" not in on_cuda
    assert "glaze_slowly" in on_cpu


def test_a_depth_opens_the_calls_of_native_code_that_reaches_no_kernel(lines, tree):
    write(tree, {"plain.c": "void rub(void) {}\nvoid sand(void) { rub(); }\nvoid finish(void) { sand(); }\n"})
    assert lines("trace", "finish") == ["function: finish"]
    assert lines("trace", "finish", "--depth", "5") == ["function: finish", " function: sand", "  function: rub"]
