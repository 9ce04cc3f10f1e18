import json
import os
import shutil
from importlib.metadata import version

import jsonschema
import pytest
from conftest import TOP, write

SCHEMA = json.loads((TOP / "docs/dump.schema.json").read_text())
FORMAT_1 = TOP / "tests/fixtures/dump-format-1.json"


def rename(root, old, new):
    module = root / "src/module.cpp"
    module.write_text(module.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("command", "target", "expected"),
    [
        ("definition", "kiln.fire", "src/module.cpp:17:10: kiln._core.fire"),
        ("definition", "Shelf.add", "src/module.cpp:14:13: kiln._core.Shelf.add"),
        ("definition", "studio.py:9:27", "src/module.cpp:9:22: kiln._core.Pot.glaze"),
        ("implementation", "kiln.Shelf.size", "src/shelf.cpp:7:12: Shelf::size"),
        ("references", "src/shelf.cpp:3:13", 'studio.py:8:21: pot = shelf.add("celadon")'),
        (
            "trace",
            "kiln.fire",
            "kiln.fire\n└─ binding: kiln._core.fire  src/module.cpp:17:10\n   └─ implementation: fire  src/shelf.cpp:11:5",
        ),
    ],
)
def test_queries(bindnav, kiln, command, target, expected):
    done = bindnav(command, target, "--root", kiln, env=os.environ | {"LC_ALL": "C"})
    assert (done.stdout, done.stderr) == (expected + "\n", "")


def test_json(bindnav, kiln):
    assert json.loads(bindnav("implementation", "kiln.fire", "--json", cwd=kiln).stdout) == [
        {
            "file": "src/shelf.cpp",
            "line": 11,
            "column": 5,
            "name": "fire",
            "text": "int fire(Shelf& shelf, int degrees) {",
        }
    ]


def test_help_and_version(bindnav):
    assert "references" in bindnav("--help").stdout
    assert version("bindnav") in bindnav("--version").stdout


def test_nothing_found_says_why_in_one_line(bindnav, kiln):
    done = bindnav("definition", "kiln._core.fires", cwd=kiln, status=1)
    assert done.stdout == ""
    assert (
        done.stderr
        == "bindnav: nothing found. `kiln._core` is native, and no binding gives it `fires`. Near names: `kiln._core.fire`, `kiln._core.Pot.fired`.\n"
    )


def test_a_binding_without_references_is_said_to_be_unused(bindnav, tmp_path):
    (tmp_path / "module.cpp").write_text('PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }')
    done = bindnav("references", "_core.fire", cwd=tmp_path, status=1)
    assert done.stderr == "bindnav: nothing found. It is bound, and no Python code here uses it.\n"


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("torch.relu", "The module `torch` is not in the workspace"),
        ("studio.py:9:17", "plain Python"),
        ("hidden.py:1:1", "This file is ignored"),
        ("deep.cpp:1:1", "deep.cpp is skipped, because its brackets nest deeper"),
        ("src/shelf.cpp:11:6", "`fire` implements `kiln._core.fire`"),
    ],
)
def test_explain(bindnav, kiln, target, reason):
    (kiln / ".gitignore").write_text("hidden.py")
    (kiln / "hidden.py").write_text("x")
    (kiln / "deep.cpp").write_text("PyMethodDef " + "(" * 999)
    assert reason in bindnav("explain", target, cwd=kiln, status=1).stdout


def test_status(bindnav, kiln, cache_home):
    (kiln / "bindnav.toml").write_text('exclude = ["old"]')
    (kiln / "blob.cpp").write_bytes(bytes(range(256)))
    lines = bindnav("status", kiln).stdout.splitlines()
    assert lines[:-1] == [
        f"root: {kiln}",
        '  exclude = ["old"]',
        "environment: none found",
        "files: 7",
        "bindings: 9",
        "  pybind11: 9",
        "modules in which check looks for missing names: 1",
        "modules in which it does not: 0",
        "vendored folders, which it does not check: 0",
        "skipped: 1",
        f"  {kiln / 'blob.cpp'}: skipped, because it is a binary file, or in UTF-32, or in UTF-16 without a byte order mark",
    ]
    assert lines[-1].startswith(f"cache: {cache_home}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["definition", "no such name"], "dotted name"),
        (["definition", "gone.py:1:1"], "gone.py: no such file"),
        (["definition", "studio.py:0:0"], "count from 1"),
        (["dump", "nowhere"], "nowhere"),
        (["dump", "-o", "nowhere/dump.json"], "nowhere/dump.json: it cannot be written"),
        (["check", "--select", "spelling"], "no rule `spelling`"),
        (["check", "--against", "studio.py"], "studio.py: this is not a whole bindnav dump"),
        (["check", "--against", "future.json"], "format 2"),
    ],
)
def test_wrong_calls(bindnav, kiln, arguments, message):
    (kiln / "future.json").write_text('{"format": 2}')
    assert message in bindnav(*arguments, cwd=kiln, status=2).stderr


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("bindnav.toml", "exclude = 3", "`exclude`"),
        ("bindnav.toml", "exclude = [", "Invalid"),
        ("pyproject.toml", "[tool.bindnav]\nroots = []", "`roots`"),
        (
            "bindnav.toml",
            "[[patterns]]\nname = 'mine'\nnative = '('\npython = '(?P<name>x)'",
            "`native` of the pattern `mine`",
        ),
        (
            "bindnav.toml",
            "[[patterns]]\nname = 'mine'\nnative = '(?P<name>x)'\npython = 'x'",
            "`python` of the pattern `mine` has no group",
        ),
    ],
)
def test_broken_settings(bindnav, kiln, file, text, named):
    (kiln / file).write_text(text)
    error = bindnav("definition", "kiln.fire", cwd=kiln, status=2).stderr
    assert file in error
    assert named in error


def test_a_dump_is_valid_and_the_same_anywhere(bindnav, kiln, tmp_path):
    before = sorted(kiln.rglob("*"))
    bindnav("dump", kiln, "-o", tmp_path / "dump.json")
    elsewhere = shutil.copytree(kiln, tmp_path / "generated/tests/elsewhere")
    text = (tmp_path / "dump.json").read_text()
    assert text == bindnav("dump", kiln).stdout == bindnav("dump", cwd=elsewhere).stdout
    assert sorted(kiln.rglob("*")) == before
    jsonschema.validate(json.loads(text), SCHEMA)
    assert {
        "name": "kiln._core.Shelf.add",
        "kind": "method",
        "convention": "pybind11",
        "file": "src/module.cpp",
        "line": 14,
        "column": 13,
        "implementations": [{"symbol": "Shelf::add", "file": "src/shelf.cpp", "line": 3, "column": 13}],
        "uses": [{"file": "studio.py", "line": 8, "column": 21}],
        "signature": "(glaze)",
        "takes": ["(glaze)"],
    } in json.loads(text)["bindings"]


def test_tags_are_sorted(bindnav, kiln):
    tags = [line for line in bindnav("dump", kiln, "--format", "ctags").stdout.splitlines() if not line.startswith("!")]
    assert tags == sorted(tags)
    assert 'fire\tsrc/module.cpp\t17;"\tkind:function' in tags


def test_a_dump_of_format_1_always_loads(bindnav, kiln):
    jsonschema.validate(json.loads(FORMAT_1.read_text()), SCHEMA)
    rename(kiln, "PYBIND11_MODULE", "\n\n\nPYBIND11_MODULE")
    assert bindnav("check", kiln, "--against", FORMAT_1).stdout == ""
    rename(kiln, '"size"', '"count"')
    assert (
        "`kiln._core.Shelf.size` was renamed to `kiln._core.Shelf.count`"
        in bindnav("check", kiln, "--against", FORMAT_1, status=1).stdout
    )


def test_check_formats(bindnav, kiln):
    (kiln / "a,b%.py").write_text("from kiln._core import fyre\n")
    message = "`kiln._core` has no binding `fyre`; did you mean `fire`?"
    output = {
        name: bindnav("check", kiln, "--format", name, status=1).stdout for name in ("text", "json", "github", "sarif")
    }
    assert output["text"] == f"a,b%.py:1:24: missing-binding: {message}\n    | from kiln._core import fyre\n"
    assert (
        output["github"]
        == f"::error file=a%2Cb%25.py,line=1,col=24,endColumn=28,title=bindnav%3A missing-binding::{message}\n"
    )
    assert [(item["rule"], item["line"], item["column"]) for item in json.loads(output["json"])] == [
        ("missing-binding", 1, 24)
    ]
    sarif = json.loads(output["sarif"])
    assert (
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb%25.py"
    )
    assert bindnav("check", kiln, "--ignore", "missing-binding").stdout == ""


@pytest.mark.parametrize(
    ("file", "cause"),
    [("old/a/b.py", "`exclude` setting"), ("out/b.py", "`include` setting"), ("../b.py", "`extra-roots` setting")],
)
def test_explain_names_the_setting_that_bears_on_a_file(bindnav, kiln, file, cause):
    write(kiln, {file: "len\n", "bindnav.toml": 'exclude = ["old/"]', ".gitignore": "out\n"})
    assert cause in bindnav("explain", f"{file}:1:1", cwd=kiln, status=1).stdout.split("\n")[0]


def test_explain_knows_a_native_function_by_its_bare_name(bindnav, kiln):
    write(kiln, {"src/oven.cpp": "int preheat() { return 0; }\n"})
    assert "is a native function" in bindnav("explain", "preheat", cwd=kiln, status=1).stdout


def test_one_count_of_bindings_everywhere(bindnav, launch, kiln):
    """The op is a function and a method too, and only one of the library's functions is called."""
    files = {
        "native_functions.yaml": "- func: spin(Tensor self) -> Tensor\n  variants: function, method\n",
        "oven.c": "int preheat(void) { return 0; }\nint vent(void) { return 0; }\n",
        "oven.py": (oven := "import ctypes\nlib = ctypes.CDLL('oven.so')\nlib.preheat()\n"),
    }
    write(kiln, files)
    client = launch().start(kiln)
    assert client.notification("bindnav/status")["bindings"] == 11
    assert len(json.loads(bindnav("dump", kiln).stdout)["bindings"]) == 11
    assert "\nbindings: 11\n" in bindnav("status", kiln).stdout
    client.edit(kiln / "oven.py", f"{oven}lib.vent()\n")
    client.wait_for(lambda message: message.get("params") == {"state": "ready", "bindings": 12})
