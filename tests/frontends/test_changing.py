"""Changing a binding, as the command line and the protocol show it: sets of rules, baselines, fixes and renames."""

import json

import pytest
from conftest import TOP, write

WRONG_CALL = "import kiln\nkiln.fire(kiln.Shelf(), degres=900)\n"
MISSING = "from kiln._core import fyre\n"
WITH_DIAGNOSTICS = {"textDocument": {"publishDiagnostics": {}}}


def rules_found(bindnav, root, *arguments, status=1):
    found = json.loads(bindnav("check", root, "--format", "json", *arguments, status=status).stdout)
    return [(finding["rule"], finding["line"]) for finding in found]


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_call_that_must_fail_is_found_by_default(bindnav, kiln):
    write(kiln, {"app.py": WRONG_CALL})
    assert rules_found(bindnav, kiln) == [("call-mismatch", 2)]


@pytest.mark.parametrize(
    ("settings", "arguments", "rules"),
    [
        ('select = ["recommended"]', [], ["call-mismatch", "missing-binding"]),
        ('select = ["recommended"]', ["--select", "missing-binding"], ["missing-binding"]),
        ('select = ["recommended"]', ["--ignore", "missing-binding"], ["call-mismatch"]),
        ('ignore = ["missing-binding"]', ["--select", "recommended"], ["call-mismatch"]),
        ('ignore = ["missing-binding"]', ["--select", "missing-binding"], ["missing-binding"]),
    ],
)
def test_rules_from_the_settings(bindnav, kiln, settings, arguments, rules):
    write(kiln, {"app.py": WRONG_CALL + MISSING, "bindnav.toml": settings})
    assert [rule for rule, _ in rules_found(bindnav, kiln, *arguments)] == rules


def test_a_second_run_follows_every_change(bindnav, kiln):
    def found(status=1):
        return rules_found(bindnav, kiln, "--select", "recommended", status=status)

    write(kiln, {"app.py": WRONG_CALL})
    assert found() == found() == [("call-mismatch", 2)]
    write(kiln, {"bindnav.toml": 'exclude = ["app.py"]'})
    assert found(status=0) == []
    write(
        kiln, {"bindnav.toml": "", "src/module.cpp": (kiln / "src/module.cpp").read_text().replace("degrees", "degres")}
    )
    assert found(status=0) == []
    write(kiln, {"app.py": WRONG_CALL.replace("degres", "degree")})
    assert found() == [("call-mismatch", 2)]


def test_an_unknown_rule_in_the_settings(bindnav, kiln):
    message = bindnav("check", write(kiln, {"bindnav.toml": 'select = ["calls"]'}), status=2).stderr
    assert ("bindnav.toml" in message, "there is no rule `calls`" in message) == (True, True)


def test_every_format_has_the_other_side(bindnav, kiln):
    write(kiln, {"app.py": WRONG_CALL})

    def report(format_):
        return bindnav("check", kiln, "--select", "recommended", "--format", format_, status=1).stdout

    assert report("text").endswith("    = the binding: src/module.cpp:17:10\n")
    assert report("github").endswith("%0Athe binding: src/module.cpp:17:10\n")
    (finding,) = json.loads(report("json"))
    assert finding["related"] == [{"message": "the binding", "file": "src/module.cpp", "line": 17, "column": 10}]
    ((related,),) = (result["relatedLocations"] for result in json.loads(report("sarif"))["runs"][0]["results"])
    assert related["physicalLocation"]["artifactLocation"]["uri"] == "src/module.cpp"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])  # PowerShell's `>` writes the last
def test_a_baseline_hides_as_many_findings_as_it_has(bindnav, kiln, tmp_path, encoding):
    baseline = tmp_path / "baseline.json"
    earlier = bindnav("check", write(kiln, {"app.py": MISSING}), "--format", "json", status=1).stdout
    baseline.write_text(earlier, encoding=encoding)
    write(kiln, {"app.py": "\n\n" + MISSING})
    assert "The baseline hides 1 of" in bindnav("check", kiln, "--baseline", baseline).stderr
    write(kiln, {"app.py": "from kiln._core import cool\n" + MISSING * 2})
    assert rules_found(bindnav, kiln, "--baseline", baseline) == [("missing-binding", 1), ("missing-binding", 3)]


def test_a_baseline_holds_for_a_finding_that_has_moved_to_another_rule(bindnav, tmp_path):
    ops = 'void fire(int64_t b, int64_t a) {}\nTORCH_LIBRARY(kiln, m) { m.def("fire(int a, int b) -> ()", &fire); }\n'
    root = write(tmp_path / "ops", {"ops.cpp": ops})
    assert rules_found(bindnav, root, "--select", "recommended") == [("swapped-names", 2)]
    baseline = TOP / "tests/fixtures/baseline-0.2.json"
    assert rules_found(bindnav, root, "--select", "recommended", "--baseline", baseline, status=0) == []


@pytest.mark.parametrize("text", ["", "[{", '{"format": 1}', '[{"rule": "stale-stub"}]'])
def test_a_baseline_that_is_none(bindnav, kiln, tmp_path, text):
    (tmp_path / "old.json").write_text(text)
    message = bindnav("check", kiln, "--baseline", tmp_path / "old.json", status=2).stderr
    assert "old.json: this is not a whole output" in message


def test_a_clean_run_says_what_it_could_not_check(bindnav, kiln):
    assert bindnav("check", kiln).stderr == "bindnav: missing names were checked in 1 native module.\n"
    assert "no native module was found under this root" in bindnav("check", kiln / "kiln").stderr
    write(kiln, {"src/more.cpp": "PYBIND11_MODULE(_more, m) { for (auto name : names) m.def(name, &f); }"})
    (kiln / "blob.py").write_bytes(bytes(range(256)))
    assert "Not checked: 1 native module (_more); 1 skipped file (blob.py)" in bindnav("check", kiln).stderr
    (cause,) = (line for line in bindnav("status", kiln).stdout.splitlines() if "_more" in line)
    assert "computed" in cause


def test_rename_prints_a_diff_and_writes_nothing(bindnav, kiln):
    before = contents(kiln)
    lines = bindnav("rename", "kiln.fire", "bake", cwd=kiln).stdout.splitlines()
    assert [line for line in lines if line.startswith("+++")] == [
        "+++ b/kiln/__init__.py",
        "+++ b/src/module.cpp",
        "+++ b/studio.py",
    ]
    assert "+    return kiln.bake(shelf, 1280), glazes" in lines
    assert contents(kiln) == before


@pytest.mark.parametrize(
    ("head", "encoding", "ending"),
    [
        ("", "utf-8", "\r\n"),
        ("", "utf-8", "\r"),
        ("", "utf-8-sig", "\n"),
        ("\ufeff", "utf-16-be", "\r\n"),
        ("", "latin-1", "\n"),
        ("# coding: cp1252\n", "cp1252", "\n"),
    ],
)
def test_rename_keeps_every_other_byte(bindnav, kiln, head, encoding, ending):
    def saved(name):
        return f"{head}import kiln\n'céladon', kiln.{name}  \n\nfire = 1".replace("\n", ending).encode(encoding)

    (kiln / "app.py").write_bytes(saved("fire"))
    assert "+'céladon', kiln.bake  \n" in bindnav("rename", "kiln.fire", "bake", "--write", cwd=kiln).stdout
    assert (kiln / "app.py").read_bytes() == saved("bake")
    assert 'm.def("bake", &fire' in (kiln / "src/module.cpp").read_text()


def test_a_refused_rename(bindnav, kiln):
    before = contents(kiln)
    assert "kiln.fire is not renamed" in bindnav("rename", "kiln.fire", "Pot", "--write", cwd=kiln, status=1).stderr
    assert contents(kiln) == before


def edits_of(client, edit):
    changes = edit["changes"].items()
    return [(client.shown({"uri": uri} | each), each["newText"]) for uri, listed in changes for each in listed]


def test_a_diagnostic_with_its_other_side_and_its_fixes(launch, kiln):
    client, app = launch().start(kiln, capabilities=WITH_DIAGNOSTICS), kiln / "studio.py"
    client.edit(app, WRONG_CALL)
    (diagnostic,) = client.notification("textDocument/publishDiagnostics")["diagnostics"]
    assert [client.shown(each["location"]) for each in diagnostic["relatedInformation"]] == [
        'module.cpp: m.def("«fire»'
    ]
    asked = {"textDocument": {"uri": app.as_uri()}, "range": diagnostic["range"]}
    fixes = client.request("textDocument/codeAction", asked | {"context": {"diagnostics": [diagnostic]}})
    assert [edits_of(client, fix["edit"]) for fix in fixes] == [
        [("studio.py: kiln.fire(kiln.Shelf(), «degres»", "degrees")],
        [("studio.py: kiln.fire(kiln.Shelf(), degres=900)«»", "  # bindnav: ignore[call-mismatch]")],
    ]
    assert client.request("textDocument/codeAction", asked | {"context": {"diagnostics": []}}) == []


def test_an_open_file_shows_a_use_whose_binding_was_renamed(launch, kiln):
    client, module = launch().start(kiln, capabilities=WITH_DIAGNOSTICS), kiln / "src/module.cpp"
    client.edit(kiln / "studio.py", (kiln / "studio.py").read_text())
    client.edit(module, module.read_text().replace('"fire"', '"bake"'))
    published = client.notification("textDocument/publishDiagnostics")
    assert [client.shown(published | each) for each in published["diagnostics"]] == ["studio.py: return kiln.«fire»"]


def test_the_editors_settings_choose_the_rules(launch, kiln):
    client = launch().start(kiln, capabilities=WITH_DIAGNOSTICS, initializationOptions={"ignore": ["call-mismatch"]})
    client.edit(kiln / "studio.py", WRONG_CALL + MISSING)
    published = client.notification("textDocument/publishDiagnostics")
    assert [each["code"] for each in published["diagnostics"]] == ["missing-binding"]


def test_rename_in_the_editor_sees_unsaved_text(launch, kiln):
    client, app = launch().start(kiln), kiln / "studio.py"
    client.edit(app, "import kiln\n'😀', kiln.fire\n")
    answer = client.request("bindnav/rename", client.at(app, "kiln.fi│re") | {"newName": "bake"})
    assert edits_of(client, answer["edit"])[-2:] == [
        ('module.cpp: m.def("«fire»', "bake"),
        ("studio.py: '😀', kiln.«fire»", "bake"),
    ]
    assert "refusal" in client.request("bindnav/rename", client.at(app, "kiln.fi│re") | {"newName": "class"})


def test_an_editor_learns_of_a_refusal_before_it_asks_for_a_name(launch, kiln):
    client, app = launch().start(kiln), kiln / "studio.py"
    assert client.request("bindnav/prepareRename", client.at(app, "kiln.fi│re")) == {"name": "fire"}
    assert "no binding" in client.request("bindnav/prepareRename", client.at(app, "1280), gla│zes"))["refusal"]


def test_the_places_to_review_are_where_the_edit_leaves_them(launch, kiln):
    client, app = launch().start(kiln), kiln / "studio.py"
    client.edit(app, "import kiln\nkiln.fire, 'fire'\n")
    answer = client.request("bindnav/rename", client.at(app, "kiln.fi│re") | {"newName": "sinter"})
    (start,) = (
        each["location"]["range"]["start"] for each in answer["toReview"] if each["location"]["uri"] == app.as_uri()
    )
    assert start == {"line": 1, "character": len("kiln.sinter, '")}
