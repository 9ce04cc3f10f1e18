"""What clients other than the usual ones may send and expect."""

import os
import time
from collections import defaultdict

import pytest
from conftest import write

FIRE = 'module.cpp: m.def("«fire»'
ASKS_FOR_SETTINGS = {"workspace": {"configuration": True}}


def test_unknown_values_of_enumerations_are_accepted(launch, kiln):
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {"symbol": {"symbolKind": {"valueSet": [1, 27]}}, "workspaceEdit": {"failureHandling": "shrug"}},
        "textDocument": {"hover": {"contentFormat": ["asciidoc"]}, "completion": {"insertTextMode": 9}},
    }
    client = launch().start(kiln, capabilities=capabilities, trace="compact")
    assert (client.encoding, client.ask("definition", kiln / "studio.py", "kiln.fi│re")) == ("utf-8", [FIRE])


@pytest.mark.parametrize("formats", [["plaintext"], ["plaintext", "markdown"]])
def test_a_hover_in_plain_text(launch, kiln, formats):
    client = launch().start(kiln, capabilities={"textDocument": {"hover": {"contentFormat": formats}}})
    client.notification("bindnav/status")
    contents = client.request("textDocument/hover", client.at(kiln / "studio.py", "kiln.fi│re"))["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].startswith("kiln._core.fire(shelf: Shelf, degrees: int) -> int\n")
    assert contents["value"].endswith("bound in module.cpp:17\n- implementation: fire (shelf.cpp:11)")


def test_progress_only_rises_under_one_token(launch, kiln):
    write(kiln, {f"filler{number}.{suffix}": "" for number in range(900) for suffix in ("cpp", "py")})
    client = launch().start(kiln, capabilities={"window": {"workDoneProgress": True}})
    client.notification("bindnav/status")
    reports = defaultdict(list)
    while not reports or any(values[-1]["kind"] != "end" for values in reports.values()):
        progress = client.notification("$/progress")
        reports[progress["token"]].append(progress["value"])
    for first, *rest, _ in reports.values():
        percentages = [value["percentage"] for value in (first, *rest)]
        assert (first["kind"], percentages) == ("begin", sorted(percentages))


def answering(client, settings, delay=0.0):
    def answer(request):
        time.sleep(delay)
        is_about_settings = request["method"] == "workspace/configuration"
        client.send({"id": request["id"], "result": [settings] if is_about_settings else None})

    client.answer = answer
    return client


@pytest.fixture
def user(tmp_path):
    return write(tmp_path / "user", {"script.py": "import kiln\nkiln.fire()\n"})


def test_settings_are_asked_for_before_the_first_answer_and_after_a_change(launch, kiln, user):
    settings = {"extra-roots": [str(kiln)]}
    client = answering(launch(), settings, delay=0.5).start(user, capabilities=ASKS_FOR_SETTINGS)
    assert client.ask("definition", user / "script.py", "fi│re") == [FIRE]
    settings.clear()
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    assert client.ask("definition", user / "script.py", "fi│re") == []


@pytest.mark.parametrize("answer", [None, {}, {"path": "bindnav", "pythonPaths": []}])
def test_initialization_options_hold_where_the_answer_says_nothing(launch, kiln, user, answer):
    options = {"extra-roots": [str(kiln)]}
    client = answering(launch(), answer).start(user, capabilities=ASKS_FOR_SETTINGS, initializationOptions=options)
    assert client.ask("definition", user / "script.py", "fi│re") == [FIRE]
    assert "window/showMessage" not in [message.get("method") for message in client.notifications]


def test_an_editor_that_never_gives_its_settings_still_gets_answers(launch, kiln):
    client = launch()
    client.answer = lambda request: None
    assert client.start(kiln, capabilities=ASKS_FOR_SETTINGS).ask("definition", kiln / "studio.py", "kiln.fi│re") == [
        FIRE
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("copyfor", ["_core.Pdf.copy_foreign"]),
        ("cf", ["_core.cfg", "_core.Pdf.copy_foreign"]),
        ("pdf.cf", ["_core.Pdf.copy_foreign"]),
        ("PdfCopy", ["_core.Pdf.copy_foreign"]),
        ("pdcf", ["_core.Pdf.copy_foreign"]),
        ("impobj", ["_core.Pdf.copy_foreign (Document::importObject)"]),
        ("forcopy", []),
    ],
)
def test_symbols_match_as_in_editors(launch, tmp_path, query, expected):
    module = 'PYBIND11_MODULE(_core, m) { m.def("cfg", &g); py::class_<Document>(m, "Pdf").def("copy_foreign", &Document::importObject); }'
    client = launch().start(write(tmp_path / "root", {"module.cpp": module}))
    assert [symbol["name"] for symbol in client.request("workspace/symbol", {"query": query})] == expected


def test_bad_parameters_of_our_own_requests(launch, kiln):
    client = launch().start(kiln)
    document = {"uri": (kiln / "studio.py").as_uri()}
    positions = [{"line": "one", "character": 0}, {"line": -1, "character": 0}, None]
    for params in [None, [], {}, *({"textDocument": document, "position": position} for position in positions)]:
        for method in ("bindnav/trace", "bindnav/explain"):
            assert client.reply(client.begin(method, params))["error"]["code"] == -32602, params
    lens = {"range": {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}, "data": 3}
    assert client.reply(client.begin("codeLens/resolve", lens))["error"]["code"] == -32602


@pytest.mark.parametrize("start", ["file://localhost/", "FILE://LocalHost/", "file:/"])
def test_other_spellings_of_a_files_uri(launch, kiln, start):
    client = launch().start(rootUri=kiln.as_uri().replace("file:///", start))
    params = client.at(kiln / "studio.py", "kiln.fi│re")
    params["textDocument"]["uri"] = params["textDocument"]["uri"].replace("file:///", start)
    assert list(map(client.shown, client.request("textDocument/definition", params))) == [FIRE]


def test_a_name_that_is_not_utf_8_and_half_a_surrogate_pair(launch, kiln):
    odd = kiln / os.fsdecode(b"src/caf\xe9.cpp")
    (kiln / "src/module.cpp").rename(odd)
    client = launch().start(kiln)
    client.edit(kiln / "src/shelf.h", '#define GLAZE(m) m.def("\ud83d", &f)')
    client.edit(kiln / "src/shelf.cpp", 'PYBIND11_MODULE(_other, m) { m.def("a\ud83d", &f, "\ud83d"); }')
    client.edit(kiln / "studio.py", "import kiln\nclass A('\ud83d'): ...\n'\ud83d\ud83d', kiln.fire")
    assert client.ask("definition", kiln / "studio.py", "kiln.│fire") == [f'{odd.name}: m.def("«fire»']
    (use, _) = client.request("textDocument/references", client.at(odd, '"fi│re"'))[::-1]
    assert use["range"]["start"] == {"line": 2, "character": 11}
