"""No real change leaves `affected` with nothing to say."""

import json

import pytest
from conftest import git, write

FILES = {
    "setup.py": 'Extension("kiln._gas", ["src/gas.cpp", "src/valve.c"]), Extension("kiln._wood", ["src/wood.cpp"])\n',
    "README.md": "A kiln.\n",
    "src/limits.h": """#  define HOTTEST \\
    1280
#define TWICE (2 * HOTTEST)
struct Door { int width; };
static inline int hidden(int x) { return x; }
""",
    "src/gas.cpp": """#include "limits.h"
#define LOCAL 3
int fire(int heat) {
  heat += 1;
  return heat < TWICE;
}
int cool(Door door) {
  // gently
  return door.width + LOCAL;
}
PYBIND11_MODULE(_gas, m) {
  m.def("fire", &fire);
  m.def("cool", &cool);
  m.def("idle", [] { return 0; });
}
""",
    "src/valve.c": "void on_signal(int number) {\n  close_valve();\n}\n",
    "src/wood.cpp": 'int stoke() { return 1; }\nPYBIND11_MODULE(_wood, m) { m.def("stoke", &stoke); }\n',
    "kiln/__init__.py": "",
    "kiln/oven.py": "from . import _gas\nSLOTS = 3\ndef bake():\n    print(1)\n    return _gas.fire(1)\ndef clean():\n    pass\n",
    "tests/test_bake.py": "from kiln import oven\ndef test_bake():\n    oven.bake()\n",
    "tests/test_cool.py": "import kiln._gas\ndef test_cool():\n    kiln._gas.cool(1)\n",
    "tests/test_oven.py": "import kiln.oven\ndef test_clean():\n    kiln.oven.clean()\n",
    "tests/test_wood.py": 'from kiln import _wood\ndef test_stoke():\n    _wood.stoke("logs.csv")\n',
    "tests/logs.csv": "oak\n",
}


def commit(root, message="more"):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "-m", message)


def repository(root, files):
    git(write(root, files), "init", "--quiet", "--initial-branch=main")
    commit(root)
    return root


@pytest.fixture
def tree(tmp_path):
    return repository(tmp_path / "tree", FILES)


@pytest.fixture
def affected(tree, bindnav):
    """The tests that reach the change, and then those that it was widened to: `bake | cool oven`."""

    def run(*arguments, status=0):
        tests = json.loads(bindnav("affected", "--json", *arguments, cwd=tree, status=status).stdout)
        names = {test["file"].removeprefix("tests/test_").removesuffix(".py"): bool(test["path"]) for test in tests}
        assert list(names.values()) == sorted(names.values(), reverse=True)
        reached, widened = (sorted(name for name in names if names[name] == kind) for kind in (True, False))
        return " ".join([*reached, *(["|", *widened] if widened else [])])

    return run


def change(root, name, old, new):
    data = (root / name).read_bytes()
    assert old.encode() in data
    (root / name).write_bytes(data.replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("name", "old", "new", "tests"),
    [
        ("src/gas.cpp", "  heat += 1;", "  // heat += 1;", "bake"),
        ("src/gas.cpp", "  heat += 1;", "/*\n  heat += 1;\n*/", "bake"),
        ("kiln/oven.py", "    print(1)", "    # print(1)", "bake"),
        ("src/limits.h", "1280", "1300", "bake"),
        ("src/gas.cpp", "#define LOCAL 3", "#  define LOCAL 4", "cool"),
        ("src/limits.h", "int width;", "long width;", "cool | bake oven"),
        ("src/limits.h", "return x;", "return -x;", "| bake cool oven"),
        ("src/gas.cpp", '  m.def("cool", &cool);\n', "", "cool | bake oven"),
        ("src/gas.cpp", '"cool"', '"chill"', "cool | bake oven"),
        ("src/gas.cpp", "return 0;", "return 1;", "| bake cool oven"),
        ("src/valve.c", "close_valve", "open_valve", "| bake cool oven"),
        ("kiln/oven.py", "SLOTS = 3", "SLOTS = 4", "| bake oven"),
        ("kiln/oven.py", "def clean", "def scrub", "oven | bake"),
        ("kiln/oven.py", "    return _gas.fire(1)\ndef clean()", "def clean(well)", "bake oven"),
        ("tests/logs.csv", "oak", "ash", "| wood"),
        ("setup.py", '"src/wood.cpp"]', '"src/wood.cpp"], extra_compile_args=["-O0"]', "| bake cool oven wood"),
    ],
)
def test_a_change(tree, affected, name, old, new, tests):
    change(tree, name, old, new)
    assert affected() == tests


@pytest.mark.parametrize(
    ("name", "tests"),
    [("src/wood.cpp", "wood"), ("src/limits.h", "| bake cool oven"), ("kiln/oven.py", "bake oven")],
)
def test_a_file_that_is_gone(tree, affected, name, tests):
    (tree / name).unlink()
    assert affected() == tests


def test_it_says_why_it_widens(tree, bindnav):
    change(tree, "src/valve.c", "close_valve", "open_valve")
    assert bindnav("affected", cwd=tree).stderr == (
        "bindnav: src/valve.c:1: nothing is seen to call it, and it runs the change,"
        " so the list is widened to 3 test files\n"
    )


def test_comments_prose_and_new_data_are_no_change(tree, affected):
    change(tree, "src/gas.cpp", "// gently", "/* very\n gently */")
    change(tree, "src/gas.cpp", "heat += 1;", "heat += 1;  // hotter\n")
    change(tree, "README.md", "A kiln", "The kiln")
    write(tree, {"report.json": "[]"})
    assert affected(status=1) == ""


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r").encode(), lambda text: text.encode("utf-16")])
def test_lines_count_as_in_an_editor(tree, affected, saved):
    (tree / "src/gas.cpp").write_bytes(saved(FILES["src/gas.cpp"]))
    commit(tree)
    (tree / "src/gas.cpp").write_bytes(saved(FILES["src/gas.cpp"].replace("+ LOCAL", "- LOCAL")))
    assert affected() == "cool"


def test_the_users_settings_for_diffs_do_not_matter(tree, affected, git_home, monkeypatch):
    settings = "interHunkContext = 20\ncontext = 9\nmnemonicPrefix = true\nrelative = true\nexternal = false"
    write(git_home, {"config": f"[diff]\n{settings}\n[color]\nui = always\n"})
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    change(tree, "src/gas.cpp", "LOCAL 3", "LOCAL 4")
    change(tree, "src/gas.cpp", "+ LOCAL", "- LOCAL")
    assert affected() == "cool"


def test_since_a_branch_means_since_the_two_parted(tree, affected):
    git(tree, "branch", "work")
    change(tree, "src/wood.cpp", "return 1", "return 2")
    commit(tree)
    git(tree, "switch", "--quiet", "work")
    change(tree, "src/gas.cpp", "heat += 1", "heat += 2")
    commit(tree)
    assert affected("--since", "main") == "bake"


def test_before_the_first_commit_everything_is_new(tmp_path, bindnav):
    git(write(tmp_path / "new", FILES), "init", "--quiet")
    assert len(bindnav("affected", cwd=tmp_path / "new").stdout.split()) == 4


def test_a_submodule(tree, affected):
    library = repository(tree / "src/thermo", {"read.c": "int read_heat(void) {\n  return 1;\n}\n"})
    change(tree, "src/wood.cpp", "return 1", "return read_heat()")
    git(tree, "config", "advice.addEmbeddedRepo", "false")
    git(tree, "config", "diff.ignoreSubmodules", "all")
    commit(tree)
    change(library, "read.c", "return 1", "return 2")
    assert affected() == "wood"
    commit(library)
    assert affected() == "wood"
    git(tree, "update-index", "--cacheinfo", f"160000,{'1' * 40},src/thermo")
    git(tree, "commit", "--quiet", "--allow-empty", "-m", "a commit that was never fetched")
    assert affected() == "| bake cool oven wood"


def test_a_source_outside_the_root_that_its_build_lists(tmp_path, bindnav):
    files = {f"python/{name}": text for name, text in FILES.items()} | {
        "lib/ash.c": "int a;\n",
        "other/b.c": "int b;\n",
    }
    files["python/setup.py"] = FILES["setup.py"].replace('"src/wood.cpp"', '"src/wood.cpp", "../lib/ash.c"')
    top = repository(tmp_path / "top", files)
    write(top, {"lib/ash.c": "long a;\n", "other/b.c": "long b;\n"})
    assert bindnav("affected", cwd=top / "python").stdout == "tests/test_wood.py\n"


SHARED = {
    "CMakeLists.txt": "add_library(clay src/gas/clay.cpp)\n"
    "pybind11_add_module(_gas src/gas/gas.cpp)\npybind11_add_module(_wood src/wood/wood.cpp)\n",
    "setup.py": "from flags import flags\nsetup(cmake_args=flags())\n",
    "flags.py": 'def flags():\n    return ["-O2"]\n',
    ".cargo/config.toml": "a = 1\n",
    "src/gas/clay.cpp": "int grades[] = {\n  7,\n};\nPot::Pot() {\n  size = 8;\n}\n",
    "src/gas/gas.cpp": """int fire() { return 10; }
Pot make() { return Pot(); }
Pot join(Pot a, Pot b) { return 17; }
PYBIND11_MODULE(_gas, m) {
  m.def("fire", &fire);
  m.def("make", &make);
  py::class_<Pot>(m, "Pot").def(py::init<>()).def("__add__", &join);
}
""",
    "src/wood/wood.cpp": """int split() { return 18; }
static auto* axe = &split;
int stack() { Pot pot; PyObject_CallMethod(glaze, "dry", NULL); return split(); }
PYBIND11_MODULE(_wood, m) { m.def("stack", &stack); }
""",
    "kiln/__init__.py": "",
    "kiln/authors.json": "[12]\n",
    "kiln/glaze.py": "def mix():\n    return 13\nclass Brush:\n    def dip(self):\n        return 14\ndef dry():\n    return 19\n",
    "kiln/studio.py": "from .glaze import mix as blend\ndef paint():\n    blend()\ndef use(tool):\n    tool.dip()\n",
    "tests/test_gas.py": "from kiln import _gas\ndef test_it():\n    _gas.fire(), _gas.Pot() + _gas.Pot()\n",
    "tests/test_name.py": 'from kiln import _gas\n@each("name", ["fire"])\ndef test_it(name):\n    getattr(_gas, name)()\n',
    "tests/test_twins.py": "class Both:\n    def test_it(self):\n        self.module.fire()\nclass InC(Both, TestCase):\n    module = load()\n",
    "tests/test_wood.py": "from kiln import _wood\ndef test_it():\n    _wood.stack()\n",
    "tests/test_glaze.py": "from kiln import glaze\ndef test_it():\n    glaze.mix(), glaze.dry(), glaze.Brush().dip()\n",
    "tests/test_paint.py": "from kiln import studio\ndef test_it():\n    studio.paint()\n",
    "tests/test_use.py": "from kiln import studio\ndef test_it(tool):\n    studio.use(tool)\n",
    "tests/test_all_cases.py": 'def test_it():\n    glob("tests/cases/*")\n',
    "tests/test_one_case.py": 'def test_it():\n    open("tests/cases/one.md")\n',
    "tests/cases/one.md": "15\n",
    "tests/cases/two.md": "16\n",
}
ALL = "| all_cases gas glaze name one_case paint twins use wood"


class TestWhatTheCallsDoNotShow:
    @pytest.fixture
    def tree(self, tmp_path):
        return repository(tmp_path / "tree", SHARED)

    @pytest.mark.parametrize(
        ("name", "old", "tests"),
        [
            ("src/gas/clay.cpp", "7", "| gas name wood"),
            ("src/gas/clay.cpp", "8", "gas | name wood"),
            ("src/gas/gas.cpp", "10", "gas name twins"),
            ("src/gas/gas.cpp", "17", "gas | name"),
            ("kiln/glaze.py", "19", "glaze wood"),
            ("kiln/glaze.py", "13", "glaze paint"),
            ("kiln/glaze.py", "14", "glaze use"),
            ("tests/cases/one.md", "15", "| all_cases one_case"),
            ("tests/cases/two.md", "16", "| all_cases"),
            ("kiln/authors.json", "12", ALL),
            ("flags.py", "2", ALL),
            (".cargo/config.toml", "1", ALL),
        ],
    )
    def test_a_change(self, tree, affected, name, old, tests):
        change(tree, name, old, "0")
        assert affected() == tests

    @pytest.mark.parametrize(("name", "tests"), [("tests/cases/new.txt", "| all_cases"), ("pytest.ini", ALL)])
    def test_a_new_file(self, tree, affected, name, tests):
        write(tree, {name: "[pytest]\n"})
        assert affected() == tests

    def test_a_function_in_a_global_pointer_widens(self, tree, bindnav):
        change(tree, "src/wood/wood.cpp", "18", "0")
        assert "wood.cpp:1: it is called without being named" in bindnav("affected", cwd=tree).stderr

    def test_a_deleted_test_needs_no_word(self, tree, bindnav):
        (tree / "tests/test_use.py").unlink()
        change(tree, "kiln/glaze.py", "13", "0")
        assert bindnav("affected", cwd=tree).stderr == ""


def test_a_rust_function_under_another_name(tmp_path, bindnav):
    source = """mod clay;
use clay::knead as work;
#[pyfunction]
fn throw() -> i32 { clay::knead() }
#[pyfunction]
fn coil() -> i32 { work() }
#[pymodule]
fn kiln(m: &Bound<'_, PyModule>) -> PyResult<()> {
    m.add_function(wrap_pyfunction!(throw, m)?)?;
    m.add_function(wrap_pyfunction!(coil, m)?)
}
"""
    tests = {f"tests/test_{name}.py": f"import kiln\ndef test_it():\n    kiln.{name}()\n" for name in ("throw", "coil")}
    root = repository(tmp_path / "tree", {"src/lib.rs": source, "src/clay.rs": "pub fn knead() -> i32 { 1 }\n"} | tests)
    change(root, "src/clay.rs", "1", "2")
    assert bindnav("affected", cwd=root).stdout == "tests/test_throw.py\ntests/test_coil.py\n"


def test_a_range_is_no_revision(tree, bindnav):
    assert "give one revision" in bindnav("affected", "--since", "main...HEAD", cwd=tree, status=2).stderr
