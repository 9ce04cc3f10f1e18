import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from bindnav.server.frontends.lsp.protocol import Protocol
from lsp_client import PATIENCE
from lsprotocol import types
from pygls.lsp.server import LanguageServer

FIRE = 'module.cpp: m.def("«fire»'
BINDING = 'PYBIND11_MODULE(_core, m) {{ m.def("{}", &f); }}\n'


def many_files(root, count=80):
    """Enough for workers and progress reports."""
    for number in range(count):
        (root / f"filler{number}.cpp").write_text(f"int filler{number}() {{ return 0; }}\n")
        (root / f"filler{number}.py").write_text("import kiln\nkiln.fire()\n" * 100)


def test_the_three_jumps(launch, kiln):
    client = launch().start(kiln)
    assert client.ask("definition", kiln / "studio.py", "kiln.fi│re") == [FIRE]
    assert client.ask("implementation", kiln / "studio.py", "shelf.a│dd") == ["shelf.cpp: Pot& Shelf::«add»"]
    uses = ["__init__.py: from ._core import Pot, Shelf, «fire»", "studio.py: return kiln.«fire»"]
    assert client.ask("references", kiln / "src/module.cpp", '"fi│re"') == uses
    assert client.ask("references", kiln / "src/shelf.cpp", "int fi│re") == uses
    assert client.ask("definition", kiln / "studio.py", "glazes.app│end") == []


def test_leaves_the_features_that_only_one_server_can_have(launch, kiln):
    offered = launch().start(kiln).capabilities
    assert offered["definitionProvider"]
    assert not {"renameProvider", "documentFormattingProvider", "callHierarchyProvider"} & offered.keys()


def test_unsaved_text_wins_until_it_is_closed(launch, kiln):
    client, module, studio = launch().start(kiln), kiln / "src/module.cpp", kiln / "studio.py"
    client.edit(studio, "from kiln import _core\n\f_core.cool(), _core.fire()\n")
    client.edit(module, "\n")
    client.edit(module, BINDING.format("cool"))
    assert client.ask("definition", studio, "co│ol") == ['module.cpp: PYBIND11_MODULE(_core, m) { m.def("«cool»']
    assert client.ask("definition", studio, "fi│re") == []
    client.close(module)
    assert client.ask("definition", studio, "fi│re") == [FIRE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_columns_after_an_emoji_on_both_sides(launch, kiln, encoding):
    (kiln / "src/module.cpp").write_text("/* 😀é */ " + BINDING.format("fire"), encoding="utf-8")
    client = launch(env=os.environ | {"LC_ALL": "C"}).start(
        kiln, capabilities={"general": {"positionEncodings": [encoding]}}
    )
    client.edit(kiln / "studio.py", "import kiln\n'😀😀😀😀😀😀\u2028', kiln.fire, a_long_name")
    assert client.encoding == encoding
    assert client.ask("definition", kiln / "studio.py", "kiln.│fire") == [
        'module.cpp: /* 😀é */ PYBIND11_MODULE(_core, m) { m.def("«fire»'
    ]


def test_answers_stay_under_a_linked_root_with_an_odd_name(launch, kiln, tmp_path):
    link = tmp_path / "proj[1] #é %41;"
    link.symlink_to(kiln)
    client = launch().start(link)
    for root in (link, kiln):
        (found,) = client.request("textDocument/definition", client.at(root / "studio.py", "kiln.fi│re"))
        assert found["uri"] == (link / "src/module.cpp").as_uri()


def test_hover_lenses_and_symbols(launch, kiln):
    client, module = launch().start(kiln), {"textDocument": {"uri": (kiln / "src/module.cpp").as_uri()}}
    assert client.notification("bindnav/status") == {"state": "ready", "bindings": 9}
    hover = client.request("textDocument/hover", client.at(kiln / "studio.py", "kiln.fi│re"))["contents"]["value"]
    assert "kiln._core.fire(shelf: Shelf, degrees: int) -> int" in hover
    assert "Heats the shelf" in hover
    assert f"[fire]({(kiln / 'src/shelf.cpp').as_uri()}#L11)" in hover
    assert client.request("textDocument/hover", client.at(kiln / "studio.py", "glazes.app│end")) is None
    lenses = [
        client.request("codeLens/resolve", lens)["command"] for lens in client.request("textDocument/codeLens", module)
    ]
    assert [lens["title"] for lens in lenses[-3:]] == ["1 Python use", "0 Python uses", "2 Python uses"]
    assert "kiln._core.Shelf.add" in [
        symbol["name"] for symbol in client.request("textDocument/documentSymbol", module)
    ]
    assert [symbol["name"] for symbol in client.request("workspace/symbol", {"query": "Shelf::si"})] == [
        "kiln._core.Shelf.size (Shelf::size)"
    ]


def test_doc_text_cannot_break_out_of_its_hover(launch, kiln):
    (kiln / "src/module.cpp").write_text('PYBIND11_MODULE(_core, m) { m.def("fire", &f, "``` [run](command:x)"); }')
    client = launch().start(kiln)
    client.notification("bindnav/status")
    hover = client.request("textDocument/hover", client.at(kiln / "studio.py", "kiln.fi│re"))["contents"]["value"]
    assert "````text\n``` [run](command:x)\n````" in hover


def test_trace_and_explain(launch, kiln):
    client = launch().start(kiln)
    rows = client.request("bindnav/trace", client.at(kiln / "studio.py", "kiln.fi│re"))
    assert [(row["depth"], row["kind"], client.shown(row["location"])) for row in rows] == [
        (0, "binding", FIRE),
        (1, "implementation", "shelf.cpp: int «fire»"),
    ]
    client.edit(kiln / "studio.py", "def f(x): x.size\nclass A: size = 1")
    assert client.request("bindnav/explain", client.at(kiln / "studio.py", "x.si│ze"))[0].startswith(
        "The type of `x` is unknown"
    )


def test_diagnostics_come_and_go(launch, kiln):
    client = launch().start(kiln, capabilities={"textDocument": {"publishDiagnostics": {}}})
    client.edit(kiln / "studio.py", "from kiln import _core\n_core.fires()\n")
    (diagnostic,) = client.notification("textDocument/publishDiagnostics")["diagnostics"]
    assert (diagnostic["code"], diagnostic["message"]) == (
        "missing-binding",
        "`kiln._core` has no binding `fires`; did you mean `fire`?",
    )
    client.edit(kiln / "studio.py", "from kiln import _core\n_core.fire(None, 900)\n")
    assert client.notification("textDocument/publishDiagnostics")["diagnostics"] == []


def test_follows_the_disk(launch, kiln):
    client, source = launch().start(kiln), kiln / "src"
    client.notification("bindnav/status")

    def leads_to(*files):
        client.until(
            "definition",
            kiln / "studio.py",
            "kiln.fi│re",
            [f'{file}: PYBIND11_MODULE(_core, m) {{ m.def("«fire»' for file in files],
        )

    (source / "saving.tmp").write_text(BINDING.format("fire"))
    (source / "saving.tmp").replace(source / "module.cpp")
    leads_to("module.cpp")
    (source / "module.cpp").rename(source / "moved.cpp")
    leads_to("moved.cpp")
    source.rename(kiln / "native")
    (kiln / "native/moved.cpp").write_text(BINDING.format("cool"))
    leads_to()
    (kiln / "new/deep").mkdir(parents=True)
    (kiln / "new/deep/again.cpp").write_text(BINDING.format("fire"))
    leads_to("again.cpp")
    (kiln / ".gitignore").write_text("new/\n")
    leads_to()
    (kiln / "bindnav.toml").write_text('include = ["new/deep"]')
    leads_to("again.cpp")
    shutil.rmtree(kiln / "new")
    leads_to()


def test_folders_and_settings_come_and_go(launch, kiln, tmp_path):
    (tmp_path / "user").mkdir()
    script, folder = tmp_path / "user/script.py", [{"uri": kiln.as_uri(), "name": "kiln"}]
    script.write_text("import kiln\nkiln.fire()\n")
    client = launch().start(tmp_path / "user")
    assert client.ask("definition", script, "fi│re") == []
    client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": folder, "removed": []}})
    assert client.ask("definition", script, "fi│re") == [FIRE]
    client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folder}})
    assert client.ask("definition", script, "fi│re") == []
    client.notify("workspace/didChangeConfiguration", {"settings": {"bindnav": {"extra-roots": [str(kiln)]}}})
    assert client.ask("definition", script, "fi│re") == [FIRE]


def test_with_no_folder_the_open_files_project_serves(launch, kiln):
    client = launch().start()
    client.edit(kiln / "studio.py", (kiln / "studio.py").read_text())
    assert client.ask("definition", kiln / "studio.py", "kiln.fi│re") == [FIRE]


def test_broken_settings_are_shown_and_the_server_goes_on(launch, kiln):
    (kiln / "bindnav.toml").write_text('exclud = ["x"]')
    client = launch().start(kiln)
    message = client.notification("window/showMessage")["message"]
    assert "bindnav.toml" in message
    assert "`exclud`" in message
    assert client.ask("definition", kiln / "studio.py", "kiln.fi│re") == [FIRE]


def test_progress_is_shown_and_no_worker_stays(launch, kiln):
    many_files(kiln, 400)
    client = launch().start(kiln, capabilities={"window": {"workDoneProgress": True}})
    kinds = []
    while "end" not in kinds:
        kinds.append(client.notification("$/progress")["value"]["kind"])
    assert kinds[0] == "begin"
    deadline = time.monotonic() + PATIENCE
    while (workers := psutil.Process(client.process.pid).children()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert workers == []


def begin_long_search(launch, kiln):
    """It takes many seconds. The files are open, since the uses in unsaved ones are never stored."""
    client = launch().start(kiln)
    for number in range(10):
        client.edit(kiln / f"long{number}.py", "import kiln\n" + "kiln.fire()\n" * 20_000)
    assert client.ask("references", kiln / "studio.py", "shelf.a│dd")
    search = client.begin("textDocument/references", client.at(kiln / "studio.py", "kiln.fi│re"))
    assert client.ask("definition", kiln / "studio.py", "kiln.fi│re") == [FIRE]
    assert search not in [message.get("id") for message in client.notifications], "the jump waited for the search"
    return client, search


def test_a_long_search_holds_up_no_jump_and_can_be_cancelled(launch, kiln):
    client, search = begin_long_search(launch, kiln)
    client.notify("$/cancelRequest", {"id": search})
    assert client.reply(search)["error"]["code"] == -32800


def test_a_search_is_refused_once_its_document_changes(launch, kiln):
    client, search = begin_long_search(launch, kiln)
    client.edit(kiln / "studio.py", "\n" + (kiln / "studio.py").read_text())
    assert client.reply(search)["error"]["code"] == -32801


def test_a_lens_follows_its_binding_through_an_edit(launch, kiln):
    client, module = launch().start(kiln), kiln / "src/module.cpp"
    client.notification("bindnav/status")
    *_, fire = client.request("textDocument/codeLens", {"textDocument": {"uri": module.as_uri()}})
    client.edit(module, "\n\n" + module.read_text().replace('m.def("fire"', 'm.def("cool", &cool); m.def("fire"'))
    assert client.request("codeLens/resolve", fire)["command"]["title"] == "2 Python uses"


def test_workspace_code_is_never_imported(launch, kiln):
    many_files(kiln)
    for name in ("regex.py", "msgspec.py", "pickle.py"):
        (kiln / "src" / name).write_text(f"open({str(kiln / 'ran')!r}, 'w')")
    client = launch(cwd=kiln / "src").start(kiln)
    assert client.ask("definition", kiln / "studio.py", "kiln.fi│re") == [FIRE]
    assert not (kiln / "ran").exists()


def test_bad_requests_get_error_replies(launch, kiln):
    client = launch()
    assert client.reply(client.begin("workspace/symbol", {"query": ""}))["error"]["code"] == -32002
    client.start(kiln)
    assert client.reply(client.begin("textDocument/definition", {"position": "here"}))["error"]["code"] == -32602
    assert client.reply(client.begin("no/such", {}))["error"]["code"] == -32601
    client.send(b"{not json")
    assert client.reply(None)["error"]["code"] == -32700
    for uri in ("untitled:1", "file:///c%3A/nowhere.py", (kiln / "studio.py").as_uri()):
        assert (
            client.request(
                "textDocument/definition", {"textDocument": {"uri": uri}, "position": {"line": 99, "character": 99}}
            )
            is None
        )
    client.request("shutdown")
    assert client.reply(client.begin("workspace/symbol", {"query": ""}))["error"]["code"] == -32600
    client.notify("exit")
    assert client.process.wait(PATIENCE) == 0


def test_exit_without_shutdown_is_a_failure(launch, kiln):
    client = launch(env=os.environ).start(kiln)
    client.notify("exit")
    assert client.process.wait(PATIENCE) == 1


def test_ends_with_its_input(launch, kiln):
    client = launch(env=os.environ).start(kiln)
    client.process.stdin.close()
    assert client.process.wait(PATIENCE) == 1


def test_ends_with_its_parent(launch, kiln):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        client = launch(env=os.environ).start(kiln, processId=parent.pid)
        parent.communicate(b"\n")
    assert client.process.wait(PATIENCE) == 1


def test_a_key_cannot_become_a_link_in_its_hover(launch, kiln):
    (kiln / "table.py").write_text('def a(): ...\nTABLE = {"`[run](command:x)": a}\nTABLE[key]()')
    client = launch().start(kiln)
    client.notification("bindnav/status")
    hover = client.request("textDocument/hover", client.at(kiln / "table.py", "TAB│LE[key]"))["contents"]["value"]
    assert '- `` "`[run](command:x)" ``: [a](' in hover


def test_plain_python_hover_and_lenses_do_not_wait_for_the_index(launch, kiln):
    """The user's pattern takes its whole time limit on each file, so the bindings are not found in the meantime."""
    (kiln / "bindnav.toml").write_text(
        "[[patterns]]\nname = 'slow'\nnative = '(?P<name>(a|aa)+)(?<!a)'\npython = '(?P<name>x)'"
    )
    for number in range(50):
        (kiln / f"slow{number}.c").write_text("a" * 60)
    client = launch().start(kiln)
    native = client.begin("textDocument/definition", client.at(kiln / "studio.py", "kiln.fi│re"))
    assert client.ask("definition", kiln / "studio.py", "glazes.app│end") == []
    assert client.request("textDocument/hover", client.at(kiln / "studio.py", "kiln.fi│re")) is None
    assert (
        client.request("textDocument/codeLens", {"textDocument": {"uri": (kiln / "src/module.cpp").as_uri()}}) is None
    )
    assert native not in [message.get("id") for message in client.notifications]


def test_nothing_is_kept_of_a_key():
    protocol, opened = LanguageServer("test", "1", protocol_cls=Protocol).protocol, []
    protocol.is_initialized, protocol.own_handlers[types.TEXT_DOCUMENT_DID_OPEN] = True, opened.append
    params = types.DidOpenTextDocumentParams(types.TextDocumentItem("file:///a.py", "python", 1, ""))
    protocol.handle_message(types.DidOpenTextDocumentNotification(params))
    assert (opened, protocol._request_futures) == ([params], {})


def test_completion_and_signature_help_follow_unsaved_native_code(launch, kiln):
    client, module, studio = launch().start(kiln), kiln / "src/module.cpp", kiln / "studio.py"
    client.edit(studio, "from kiln import _core\n_core.cool(1)\n")
    client.edit(module, 'PYBIND11_MODULE(_core, m) { m.def("cool", [](int a) {}, "hours"_a, "Lets it rest."); }')
    assert all(client.ask(each, studio, "_core.co│ol") for each in ("references", "implementation"))  # they wait
    (item,) = client.request("textDocument/completion", client.at(studio, "_core.│cool") | {"context": None})
    resolved = client.request("completionItem/resolve", item)
    assert (resolved["detail"], resolved["documentation"]) == ("kiln._core.cool(hours: int) -> None", "Lets it rest.")
    (signature,) = client.request("textDocument/signatureHelp", client.at(studio, "cool(│1") | {"context": None})[
        "signatures"
    ]
    assert signature["label"][slice(*signature["parameters"][0]["label"])] == "hours: int"


def test_the_editors_command_writes_the_stubs(launch, kiln):
    assert launch().start(kiln).request("bindnav/stubs", {}) == {
        "message": "1 stub written, 0 up to date.",
        "failures": [],
    }
    assert (kiln / "kiln/_core.pyi").exists()
