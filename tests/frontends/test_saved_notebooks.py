"""Notebooks on the disk. Those that are open in an editor are in `test_notebooks.py`."""

import json

import pytest
from bindnav.patterns.python.notebooks import Notebook
from conftest import git

CELLS = [
    ("markdown", "# Call kiln.fire\n\n```\nkiln.fire()\n```"),
    ("code", "%matplotlib inline\nimport kiln\nfrom kiln import _core"),
    ("code", 'x = "é😀\\"" if 0 else 1\r\nprint("😀", kiln.fire(1, 2))\n_core.fyre()'),
]


def notebook(cells=CELLS, split=True, metadata=None, **layout):
    listed = [
        {
            "cell_type": kind,
            "metadata": {"source": "kiln.fire()"},
            "outputs": [{"text": ["kiln.fire()\n"], "source": 1}],
            "source": text.splitlines(keepends=True) if split else text,
        }
        for kind, text in cells
    ]
    return json.dumps({"cells": listed, "metadata": metadata or {}, "nbformat": 4}, **layout)


SAVED = {
    "jupyter": notebook(indent=1, ensure_ascii=False).encode(),
    "escaped": notebook(indent=2).encode(),
    "one line": notebook(split=False, separators=(",", ":")).encode(),
    "windows": notebook(indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.fixture(params=SAVED)
def saved(request, kiln):
    (kiln / "kiln.ipynb").write_bytes(SAVED[request.param])
    return SAVED[request.param]


def standing_at(saved, place):
    return saved.decode("utf-8-sig").splitlines()[place["line"] - 1][place["column"] - 1 :]


def test_references_and_the_dump_have_the_files_line_and_the_cell(bindnav, kiln, saved):
    found = json.loads(bindnav("references", "kiln.fire", "--json", cwd=kiln).stdout)
    (use,) = [each for each in found if each["file"] == "kiln.ipynb"]
    assert (use["cell"], use["text"], standing_at(saved, use)[:7]) == (3, 'print("😀", kiln.fire(1, 2))', "fire(1,")
    assert not any("cell" in each for each in found if each is not use)
    (fire,) = [each for each in json.loads(bindnav("dump", kiln).stdout)["bindings"] if each["name"].endswith(".fire")]
    assert {key: use[key] for key in ("file", "line", "column", "cell")} in fire["uses"]
    assert "module.cpp:17" in bindnav("definition", f"kiln.ipynb:{use['line']}:{use['column']}", cwd=kiln).stdout


def test_check_reports_in_it_and_a_baseline_outlasts_new_outputs(bindnav, kiln, saved, tmp_path):
    baseline = bindnav("check", "--format", "json", cwd=kiln, status=1).stdout
    (finding,) = json.loads(baseline)
    assert (finding["rule"], finding["cell"], standing_at(saved, finding)[:6]) == ("missing-binding", 3, "fyre()")
    (tmp_path / "baseline.json").write_text(baseline)
    (kiln / "kiln.ipynb").write_bytes(saved.replace(b'"text"', b'"more":[\n1,\n2],"text"'))
    bindnav("check", "--baseline", tmp_path / "baseline.json", cwd=kiln)
    (moved,) = json.loads(bindnav("check", "--format", "json", cwd=kiln, status=1).stdout)
    assert moved["line"] == finding["line"] + 6


def test_rename_changes_the_code_alone_and_lists_the_prose(bindnav, kiln, saved):
    done = bindnav("rename", "kiln.fire", "bake", "--write", cwd=kiln)
    assert (kiln / "kiln.ipynb").read_bytes() == saved.replace(b"kiln.fire(1", b"kiln.bake(1")
    to_review = {line.rpartition(": ")[2] for line in done.stderr.splitlines() if ".ipynb" in line}
    assert to_review == {"kiln.fire()", "# Call kiln.fire"}


def test_rename_refuses_a_name_that_is_split_between_two_strings(bindnav, kiln):
    split = notebook([("code", "import kiln\nkiln.fire")], indent=1).replace('"kiln.fire"', '"kiln.fi",\n"re"')
    (kiln / "split.ipynb").write_text(split)
    assert "split.ipynb" in bindnav("rename", "kiln.fire", "bake", "--write", cwd=kiln, status=1).stderr
    assert (kiln / "split.ipynb").read_text() == split


def test_an_editor_gets_the_json_of_a_closed_one(launch, kiln, saved):
    client = launch().start(kiln)
    params = client.at(kiln / "src/module.cpp", '"fi│re"') | {"newName": "bake"}
    (edit,) = client.request("bindnav/rename", params)["edit"]["changes"][(kiln / "kiln.ipynb").as_uri()]
    start = edit["range"]["start"]
    line = saved.decode("utf-8-sig").splitlines()[start["line"]].encode("utf-16-le")
    assert line[2 * start["character"] :].decode("utf-16-le").startswith("fire(1,")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook()[:-30], "not a notebook's JSON"),
        (notebook(indent=1).replace(' "cells"', '<<<<<<< HEAD\n "cells"'), "line 2"),
        ("version https://example.invalid/spec/v1\noid sha256:0\n", "not a notebook's JSON"),
        ('{"cells": [{"source": [1]}]}', "Expecting a string"),
        ('{"worksheets": [], "nbformat": 3}', "a format before 4"),
        ("", None),
        (notebook(metadata={"kernelspec": {"language": "R"}}), None),
    ],
)
def test_one_that_has_no_python_costs_only_itself(bindnav, kiln, text, cause):
    (kiln / "broken.ipynb").write_text(text)
    done = bindnav("check", cwd=kiln)
    assert ("broken.ipynb: skipped" in done.stderr and cause in done.stderr) if cause else "broken" not in done.stderr


def test_a_changed_notebook_of_the_docs_affects_no_test(bindnav, kiln):
    (kiln / "docs").mkdir()
    (kiln / "docs/tour.ipynb").write_text(notebook())
    (kiln / "test_kiln.py").write_text("import kiln\ndef test_fire():\n    kiln.fire(1, 2)\n")
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "first"]):
        git(kiln, *command)
    (kiln / "docs/tour.ipynb").write_text(notebook(CELLS[:2]))
    assert bindnav("affected", cwd=kiln, status=1).stdout == ""


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_each_character_of_a_cell_is_found_in_the_json_and_back(text):
    read = Notebook(text.decode("utf-8-sig").replace("\r\n", "\n"))
    ends = {*(cell.start - 1 for cell in read.cells), len(read.code) - 1}
    for offset, character in enumerate(read.source.text):
        start, end = read.span_in_file((offset, offset + 1))
        if offset not in ends:
            assert json.loads(f'"{read.file.text[start:end]}"').replace("\r", "\n") == character
            assert read.offset_in_module(start) == offset
