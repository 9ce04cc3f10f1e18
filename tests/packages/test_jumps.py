"""Jumps into installed packages."""

import json
import os
import shutil
from contextlib import closing

import pytest
from bindnav.server.db.jobs import scanner
from bindnav.server.navigator import Navigator, Position
from bindnav.server.workspace.listing import Library
from conftest import write
from environments import GLAZE_C, GLAZE_PYTHON, GLAZE_SOURCE, GLAZE_WHEEL, install, make_environment

AT_BODY = ["native.c: static PyObject *«glaze_mix»"]
COMMIT = "0123456789abcdef0123456789abcdef01234567"
OPS_WHEEL = {
    "torch/__init__.py": "from torch._tensor import Tensor\nfrom torch._C._VariableFunctions import *\n",
    "torch/version.py": f"git_version = '{COMMIT}'",
    "torch/_C.abi3.so": "",
    "torch/_C/__init__.pyi": "T = TypeVar('T')\ndef _with_doc(it: T, doc: str) -> T: ...\nclass TensorBase:\n  def bake(self): ...",
    "torch/_C/_VariableFunctions.pyi": "from torch import Tensor\ndef bake(it: Tensor) -> Tensor: ...",
    "torch/_tensor.py": "import torch\nclass Tensor(torch._C.TensorBase): pass",
    "torch/functional.py": "import torch\nbake = torch._C._with_doc(torch.bake, 'Bakes.')",
    "torch/include/ops/bake.h": "namespace at { inline Tensor bake_cpu(const Tensor& it) { return call(it); } }",
    "torchgen/__init__.py": "",
    "torchgen/native_functions.yaml": "- func: bake(Tensor self) -> Tensor\n  variants: function, method\n  dispatch:\n    CPU: bake_cpu\n    CUDA: bake_cuda\n",
}


@pytest.fixture
def fetched(site, sources_home):
    install(site)
    return write(sources_home / "glaze-1.0", GLAZE_SOURCE)


@pytest.fixture
def ops(app, site):
    install(site, "torch", "2.0+cpu", OPS_WHEEL, ["Project-URL: Repository, https://forge.invalid/ops.git"])
    return write(app, {"main.py": "import torch.functional as F, torch\nF.bake(1)\ndef f(x: torch.Tensor): x.bake()"})


def test_jumps_lead_into_the_fetched_source_and_back(app, fetched, launch):
    client = launch().start(app)
    assert client.ask("implementation", app / "main.py", "glaze.m│ix") == AT_BODY
    client.edit(fetched / "src/native.c", GLAZE_C)
    assert "main.py: glaze.«mix»" in client.ask("references", fetched / "src/native.c", "*glaze_│mix")
    (lens, _) = client.request("textDocument/codeLens", client.at(fetched / "src/native.c", "│static"))
    assert client.request("codeLens/resolve", lens)["command"]["title"] == "3 Python uses"


def test_an_unsaved_edit_counts_there_too(app, fetched, launch):
    client = launch().start(app)
    assert client.ask("implementation", app / "main.py", "glaze.m│ix") == AT_BODY
    client.edit(app / "main.py", "from glaze import mix as stir\n\nstir(2)")
    assert client.ask("implementation", app / "main.py", "st│ir(2)") == AT_BODY


def test_a_jump_from_an_installed_file_leads_there_too(app, site, fetched, launch):
    assert launch().start(app).ask("implementation", site / "glaze/__init__.py", "_native.m│ix(0)") == AT_BODY


def test_the_installed_python_serves_where_the_source_has_none(app, fetched, launch):
    shutil.rmtree(fetched / "glaze")
    assert launch().start(app).ask("implementation", app / "main.py", "glaze.m│ix") == AT_BODY


def test_a_package_is_reached_through_a_pure_one_that_requires_it(app, site, fetched, bindnav):
    install(site, "studio", files={"studio.py": "from glaze import mix"}, fields=["Requires-Dist: Glaze>=1"])
    write(app, {"main.py": "import studio"})
    assert "glaze_mix" in bindnav("implementation", "studio.mix", cwd=app).stdout


def test_an_editable_install_leads_to_its_checkout(app, site, tmp_path, launch):
    checkout = write(tmp_path / "check out", GLAZE_SOURCE)
    origin = json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}})
    install(site, "glaze-kit", files={"_glaze.pth": f"{checkout}\n"}, direct_url_json=origin)
    client = launch().start(app)
    assert client.ask("implementation", app / "main.py", "glaze.m│ix") == AT_BODY
    write(checkout, {"src/native.c": GLAZE_C.replace("glaze_mix", "stir")})
    client.until("implementation", app / "main.py", "glaze.m│ix", ["native.c: static PyObject *«stir»"])


def test_a_shipped_cython_file_needs_no_fetch(app, site, bindnav):
    install(site, files=GLAZE_WHEEL | {"glaze/_native.pyx": "def mix(parts): pass"})
    assert "_native.pyx:1:5" in bindnav("definition", "glaze.mix", cwd=app).stdout


def test_a_running_server_follows_an_install_a_fetch_and_an_upgrade(app, site, sources_home, launch):
    client = launch().start(app)

    def outcome():
        missing = client.request("bindnav/missingSource", client.at(app / "main.py", "glaze.m│ix"))
        return client.ask("implementation", app / "main.py", "glaze.m│ix"), missing and (
            missing["name"],
            missing["version"],
        )

    assert outcome() == ([], None)
    metadata = install(site)
    assert outcome() == ([], ("glaze", "1.0"))
    write(sources_home / "glaze-1.0", GLAZE_SOURCE)
    assert outcome() == (AT_BODY, None)
    shutil.rmtree(metadata)
    install(site, version="2.0")
    assert outcome() == ([], ("glaze", "2.0"))


def test_the_editor_chooses_the_environment(app, site, tmp_path, sources_home, launch):
    install(make_environment(tmp_path / "other"))
    write(sources_home / "glaze-1.0", GLAZE_SOURCE)
    client = launch().start(app, initializationOptions={"python-environment": str(tmp_path / "other/bin/python")})
    assert client.ask("implementation", app / "main.py", "glaze.m│ix") == AT_BODY


def test_an_empty_query_says_what_to_fetch(app, site, bindnav):
    install(site)
    assert "`bindnav fetch glaze`" in bindnav("implementation", "glaze.mix", cwd=app, status=1).stderr
    assert "`bindnav fetch glaze`" in bindnav("explain", "main.py:2:8", cwd=app, status=1).stdout
    assert "`clay` is not installed in" in bindnav("explain", "clay.dig", cwd=app, status=1).stdout


def test_one_packages_module_does_not_answer_for_anothers_of_that_name(app, site, fetched, bindnav):
    install(site, "clay", files={"clay/__init__.py": GLAZE_PYTHON["glaze/__init__.py"], "clay/_native.abi3.so": ""})
    write(app, {"other.py": "import clay\nclay.mix(1)"})
    assert "`bindnav fetch clay`" in bindnav("definition", "other.py:2:7", cwd=app, status=1).stderr


def test_the_projects_own_copy_hides_the_installed_one(app, site, fetched, bindnav):
    install(site, "studio", files={"studio.py": "from glaze import mix"}, fields=["Requires-Dist: glaze"])
    write(app, GLAZE_SOURCE)
    assert bindnav("implementation", "studio.mix", cwd=app).stdout == "src/native.c:1:18: glaze_mix\n"


def test_dump_and_check_are_of_the_tree_alone(app, fetched, bindnav):
    write(app, {"other.py": "from glaze._native import lacking"})
    assert json.loads(bindnav("dump", app).stdout)["bindings"] == []
    assert bindnav("check", app, "--select", "all").stdout == ""


def test_no_package_is_read_for_a_question_about_the_project(kiln, sources_home, monkeypatch):
    install(make_environment(kiln / ".venv"))
    write(sources_home / "glaze-1.0", GLAZE_SOURCE)
    write(kiln, {"main.py": "import glaze, os"})
    read, read_text = [], scanner.read_text
    monkeypatch.setattr(scanner, "read_text", lambda path: read.append(path) or read_text(path))
    navigator = Navigator([str(kiln)])
    answers = [len(navigator.definition(name).result()) for name in ("kiln.fire", "os.stat", "studio.celadon_batch")]
    assert (answers, [path for path in read if "glaze" in path]) == ([1, 0, 0], [])
    assert navigator.definition("glaze.mix").result()
    navigator.close()
    assert any("glaze" in path for path in read)


@pytest.mark.parametrize("marked", ["F.ba│ke", "x.ba│ke"])
def test_a_shipped_schema_answers_at_once_and_a_shipped_header_does_not(ops, launch, marked):
    client = launch().start(ops)
    assert client.ask("definition", ops / "main.py", marked) == ["native_functions.yaml: - func: «bake»"]
    assert client.ask("implementation", ops / "main.py", marked) == []
    assert client.request("bindnav/missingSource", client.at(ops / "main.py", marked))["name"] == "torch"


def test_trace_and_hover_name_the_kernels_with_a_link_to_the_commit(ops, launch, bindnav):
    link = f"https://forge.invalid/ops/tree/{COMMIT}"
    assert f"CUDA: bake_cuda  {link}" in bindnav("trace", "aten::bake", cwd=ops).stdout
    client = launch().start(ops)
    at = client.at(ops / "main.py", "F.ba│ke")
    rows = [(row["name"], row.get("url")) for row in client.request("bindnav/trace", at)]
    assert rows[1:] == [("bake_cpu", link), ("bake_cuda", link)]
    assert f"- CPU: [`bake_cpu`]({link})" in client.request("textDocument/hover", at)["contents"]["value"]


def test_the_users_own_model_leads_through_the_wheel_and_says_what_fetch_adds(ops, bindnav):
    write(
        ops,
        {"net.py": "import torch.functional as F\nclass Block:\n    def forward(self, x):\n        return F.bake(x)"},
    )
    done = bindnav("trace", "net.Block", cwd=ops)
    assert "wrapper: Block.forward" in done.stdout and "CUDA: bake_cuda" in done.stdout
    assert "`bindnav fetch torch` adds its native functions and kernels" in done.stderr


def test_the_users_own_function_and_a_pasted_symbol_lead_into_a_fetched_package(app, fetched, bindnav):
    write(app, {"own.py": "import glaze\ndef blend(x):\n    return glaze.mix(x)"})
    assert bindnav("implementation", "own.blend", cwd=app).stdout.endswith("glaze_mix\n")
    assert "python: blend" in bindnav("callers", "#1 0x7f in glaze_mix (self=0x1)", cwd=app).stdout


@pytest.mark.parametrize(
    ("link", "file", "expected"),
    [
        ("/tree/1a", "torchgen/packaged/ATen/ops.yaml", "/blob/1a/aten/src/ATen/ops.yaml#L7"),
        ("", "torchgen/packaged/ATen/ops.yaml", "/blob/HEAD/aten/src/ATen/ops.yaml"),
        ("/tree/1a", "kiln/_core.pyx", "/search?q=fire"),
    ],
)
def test_a_link_to_a_wheels_code_is_to_the_file(link, file, expected):
    repository = "https://github.com/kiln/kiln"
    library = Library("kiln", (), site="/site", link=repository + link)
    assert library.link_to(f"/site/{file}", 7, "fire") == repository + expected


def test_a_standard_name_answers_once_pythons_source_is_there(app, site, sources_home, bindnav):
    assert "`bindnav fetch python`" in bindnav("explain", "len", cwd=app, status=1).stdout
    module = GLAZE_C.replace('"mix"', '"len"').replace("_native", "builtins")
    write(sources_home / "python-3.12.4", {"Python/builtins.c": module})
    assert "Python/builtins.c:1:18: glaze_mix" in bindnav("implementation", "len", cwd=app).stdout


def test_each_package_of_a_shared_namespace_has_its_own_source(app, site, sources_home, bindnav):
    for name in ("clay", "glaze"):
        install(
            site, name, files={f"ware/{name}/__init__.py": "from ._native import mix", f"ware/{name}/_native.so": ""}
        )
    write(app, {"main.py": "import ware.glaze"})
    assert "`bindnav fetch glaze`" in bindnav("explain", "ware.glaze.mix", cwd=app, status=1).stdout
    write(sources_home / "glaze-1.0", {"native.c": GLAZE_C})
    assert "glaze_mix" in bindnav("implementation", "ware.glaze.mix", cwd=app).stdout
    assert "`bindnav fetch clay`" in bindnav("explain", "ware.clay.mix", cwd=app, status=1).stdout


def test_a_checkout_may_hold_the_environment_and_the_project(tmp_path, sources_home, bindnav):
    checkout = write(tmp_path / "all", {"pots/__init__.py": "", "demo/main.py": "import glaze, pots"})
    site = make_environment(checkout / ".venv")
    origin = json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}})
    install(site, "pots", files={}, direct_url_json=origin)
    install(site, files=GLAZE_WHEEL | {"glaze/_native.pyx": "def mix(parts): pass"})
    write(checkout, {"demo/bindnav.toml": 'python-environment = "../.venv"'})
    assert "_native.pyx" in bindnav("definition", "glaze.mix", cwd=checkout / "demo").stdout


def test_the_native_half_of_a_pure_package_is_what_to_fetch(app, site, bindnav):
    install(site, "studio-core")
    install(site, "studio", files={"studio.py": "def fire(): pass"}, fields=["Requires-Dist: studio_core"])
    write(app, {"main.py": "import studio"})
    assert "studio-core 1.0: no source" in bindnav("status", app).stdout
    assert "`bindnav fetch studio-core`" in bindnav("explain", "studio.fire", cwd=app, status=1).stdout


def test_a_name_that_the_source_is_not_seen_to_bind_is_not_called_plain_python(app, fetched, bindnav):
    assert (
        "The source of glaze is here"
        in bindnav("explain", "main.py:2:8", cwd=write(app, {"main.py": "import glaze\nglaze.stir"}), status=1).stdout
    )


SLIP = {
    name.replace("glaze", "slip"): text.replace('"mix"', '"stir"').replace("mix", "stir")
    for name, text in GLAZE_SOURCE.items()
}


@pytest.fixture
def two_packages(app, site, fetched, sources_home):
    install(site, "slip", files={name.replace("glaze", "slip"): text for name, text in GLAZE_WHEEL.items()})
    write(sources_home / "slip-1.0", SLIP | {"slip/more.py": "import glaze\nglaze.mix(2)\ndef made(): return glaze"})
    return write(app, {"main.py": "import glaze, slip.more\nglaze.mix(1), slip.more.made().mix"})


def test_a_jump_reads_only_the_package_that_the_name_leads_into(two_packages, monkeypatch):
    read, read_text = [], scanner.read_text
    monkeypatch.setattr(scanner, "read_text", lambda path: read.append(path) or read_text(path))
    with closing(Navigator([str(two_packages)])) as navigator:
        assert navigator.implementation("glaze.mix").result()
        assert [path for path in read if "slip-1.0" in path] == []
        first = list(read)
        assert navigator.implementation("slip.stir").result()
        assert [path for path in read[len(first) :] if "glaze-1.0" in path and path in first] == []


def test_no_answer_depends_on_which_packages_were_loaded_before(two_packages):
    through_both = Position(str(two_packages / "main.py"), 1, 32)
    questions = [
        lambda navigator: navigator.definition("glaze.mix"),
        lambda navigator: navigator.definition(through_both),
        lambda navigator: navigator.references("glaze.mix"),
        lambda navigator: navigator.trace("slip.stir"),
    ]
    answers = []
    for order in (questions, questions[::-1]):
        with closing(Navigator([str(two_packages)])) as navigator:
            answers.append({questions.index(question): question(navigator).result() for question in order})
    assert answers[0] == answers[1]
    assert answers[0][0] == answers[0][1] != []
    assert {"main.py", "more.py"} <= {os.path.basename(each.path) for each in answers[0][2]}


def test_a_wheel_may_name_its_repository_only_as_its_download_address(ops, site, bindnav):
    install(site, "torch", "2.0+cpu", OPS_WHEEL, ["Download-URL: https://github.com/kiln/ops/tags"])
    assert "https://github.com/kiln/ops/" in bindnav("trace", "torch.functional.bake", cwd=ops).stdout


def test_the_users_own_code_comes_before_the_packages(app, fetched, bindnav):
    others = "".join(f"def other{number}():\n  _native.mix(0)\n  wanted()\n" for number in range(30))
    write(fetched, {"glaze/a.py": f"from . import _native\n{others}def wanted(): _native.mix(0)\n"})
    write(app, {"main.py": "from glaze import a\ndef mine(): a.wanted()\n", "zinc.py": "import glaze\nglaze.mix(1)"})
    assert bindnav("references", "glaze.mix", cwd=app).stdout.startswith("zinc.py:2:7")
    lines = bindnav("callers", "glaze.mix", cwd=app).stdout.splitlines()
    assert [line.split(": ")[1].split()[0] for line in lines[1:5]] == ["_native.mix", "zinc.py", "wanted", "mine"]


def test_hover_and_the_status_name_a_package_whose_source_is_not_here(app, site, launch):
    install(site)
    write(app, {"main.py": "import glaze, json\nglaze.mix(1), glaze.thin(), json.dumps(1)\n"})
    client = launch().start(app)
    assert client.notification("bindnav/status") == {"state": "ready", "bindings": 0, "packages": ["glaze"]}

    def hover(marked):
        return client.request("textDocument/hover", client.at(app / "main.py", marked))

    assert "`glaze 1.0`, which has native code" in hover("glaze.m│ix")["contents"]["value"]
    assert client.ask("definition", app / "main.py", "glaze.m│ix") == []  # which waits for the wheel to be read
    assert [hover(each) for each in ("gla│ze.mix", "glaze.th│in", "json.du│mps")] == [None] * 3
    assert "standard library" in client.request("bindnav/explain", client.at(app / "main.py", "json.du│mps"))[0]
