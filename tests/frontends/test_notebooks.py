import pytest

CELL = "vscode-notebook-cell:/glazes.ipynb#{}"
NOTEBOOKS = {"notebookDocument": {"synchronization": {}}, "textDocument": {"publishDiagnostics": {}}}
FIRE = 'module.cpp: m.def("«fire»'


def cells(**texts):
    """A cell whose name begins with `note` is Markdown."""
    listed, documents = [], []
    for name, text in texts.items():
        kind, language = (1, "markdown") if name.startswith("note") else (2, "python")
        listed.append({"kind": kind, "document": CELL.format(name)})
        documents.append({"uri": CELL.format(name), "languageId": language, "version": 1, "text": text})
    return listed, documents


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def at(uri, line, column):
    position = {"line": line, "character": column}
    return {"textDocument": {"uri": uri}, "position": position, "context": {"includeDeclaration": False}}


class Notebook:
    def __init__(self, client, uri, **texts):
        self.client, self.uri = client, uri
        listed, documents = cells(**texts)
        notebook = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": listed}
        client.notify("notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": documents})

    def change(self, **changes):
        notebook = {"uri": self.uri, "version": 2}
        self.client.notify("notebookDocument/didChange", {"notebookDocument": notebook, "change": {"cells": changes}})

    def type(self, name, where, text):
        change = {"range": where, "text": text}
        self.change(textContent=[{"document": {"uri": CELL.format(name), "version": 2}, "changes": [change]}])

    def close(self):
        self.client.notify(
            "notebookDocument/didClose", {"notebookDocument": {"uri": self.uri}, "cellTextDocuments": []}
        )

    def definition(self, name, line, column):
        found = self.client.request("textDocument/definition", at(CELL.format(name), line, column))
        return [self.client.shown(location) for location in found or []]


@pytest.fixture
def client(launch, kiln):
    return launch().start(kiln, capabilities=NOTEBOOKS)


@pytest.fixture
def notebook(client, kiln):
    """It has the name of the package that it imports."""
    return lambda **texts: Notebook(client, (kiln / "kiln.ipynb").as_uri(), **texts)


def uses_of_fire(client, kiln):
    """But for those in the example's own files."""
    found = client.request("textDocument/references", client.at(kiln / "src/module.cpp", '"fi│re"'))
    return [(each["uri"], each["range"]) for each in found if not each["uri"].endswith(("/studio.py", "/__init__.py"))]


def test_cells_are_one_module(client, notebook):
    assert client.capabilities["notebookDocumentSync"]["notebookSelector"] == [{"cells": [{"language": "python"}]}]
    opened = notebook(a="!pip list\r\nimport kiln as k", note="k = '''", b="%%bash\nk = 1", c="x = 1\n%timeit k.fire()")
    assert opened.definition("c", 1, 11) == [FIRE]
    assert opened.definition("c", 0, 0) == opened.definition("note", 0, 0) == []


@pytest.mark.parametrize(
    "typed", ["print(kiln.Shelf(", "for pot in", "def f(", 'x = """', "kiln.", "x = \\", "  x = 1"]
)
def test_a_cell_that_is_half_typed_spoils_no_other(notebook, typed):
    opened = notebook(a="x = 1", b=typed, c="import kiln as k", d='k.fire()\n"""Fired."""')
    assert opened.definition("d", 0, 3) == [FIRE]


def test_references_lead_into_the_cell_until_it_is_closed(client, kiln, notebook):
    opened = notebook(a="import kiln\n\n", b="'😀'\n'😀', kiln.fire()")
    assert uses_of_fire(client, kiln) == [(CELL.format("b"), span(1, 11, 15))]
    opened.close()
    assert uses_of_fire(client, kiln) == []


def test_follows_typing_and_cells_that_come_move_and_go(notebook):
    opened = notebook(a="import kiln, os as k", b="'\f😀'; k.cool()")
    opened.type("b", span(0, 9, 13), "fire")
    assert opened.definition("b", 0, 10) == []
    listed, documents = cells(new="\n\nk = kiln")
    opened.change(structure={"array": {"start": 1, "deleteCount": 0, "cells": listed}, "didOpen": documents})
    assert opened.definition("b", 0, 10) == [FIRE]
    moved, _ = cells(b="")
    opened.change(structure={"array": {"start": 2, "deleteCount": 1}})
    opened.change(structure={"array": {"start": 2, "deleteCount": 0, "cells": moved}})
    assert opened.definition("b", 0, 10) == [FIRE]
    opened.change(structure={"array": {"start": 1, "deleteCount": 1}, "didClose": [{"uri": CELL.format("new")}]})
    assert opened.definition("b", 0, 10) == []


def test_findings_and_their_fixes_are_in_the_cell(client, notebook):
    opened = notebook(a="from kiln import _core\n", b="\n_core.fyre()")
    shown = client.notification("textDocument/publishDiagnostics")
    assert (shown["uri"], [each["range"] for each in shown["diagnostics"]]) == (CELL.format("b"), [span(1, 6, 10)])
    params = {"textDocument": {"uri": shown["uri"]}, "range": span(1, 6, 6), "context": shown}
    fix, _ = client.request("textDocument/codeAction", params)
    assert fix["edit"]["changes"] == {CELL.format("b"): [{"range": span(1, 6, 10), "newText": "fire"}]}
    opened.close()
    assert client.notification("textDocument/publishDiagnostics") == {"uri": CELL.format("b"), "diagnostics": []}


def test_rename_takes_in_an_open_notebook(client, notebook):
    notebook(a="import kiln", b="kiln.fire()")
    changes = client.request("bindnav/rename", at(CELL.format("b"), 0, 6) | {"newName": "bake"})["edit"]["changes"]
    assert changes[CELL.format("b")] == [{"range": span(0, 5, 9), "newText": "bake"}]


def test_a_binding_in_a_cell_is_shown_in_that_cell_alone(client, notebook):
    op = '@torch.library.custom_op("kiln::cool", mutates_args=())\ndef cool(x): ...'
    notebook(a="import torch", b=op, c="torch.ops.kiln.cool")
    (found,) = client.request("textDocument/definition", at(CELL.format("c"), 0, 16))
    assert (found["uri"], found["range"]["start"]["line"]) == (CELL.format("b"), 0)
    symbols = [client.request("textDocument/documentSymbol", at(CELL.format(name), 0, 0)) for name in "ab"]
    assert [len(each or ()) for each in symbols] == [0, 1]
    client.notification("bindnav/status")
    assert "](file:" not in client.request("textDocument/hover", at(CELL.format("c"), 0, 16))["contents"]["value"]


def test_imports_start_at_the_notebooks_folder(client, kiln):
    (kiln / "studies").mkdir()
    (kiln / "studies/oven.py").write_text("from kiln import fire\n")
    opened = Notebook(client, (kiln / "studies/a.ipynb").as_uri(), a="import oven\noven.fire")
    assert opened.definition("a", 1, 6) == [FIRE]


def test_an_untitled_notebook_counts_and_an_old_version_does_not(client, kiln):
    Notebook(client, "untitled:Untitled-1.ipynb?jupyter-notebook", new="import kiln; kiln.fire")
    Notebook(client, "git:/glazes.ipynb?HEAD", old="import kiln; kiln.fire")
    assert uses_of_fire(client, kiln) == [(CELL.format("new"), span(0, 18, 22))]


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "untitled:{}/kiln.py"])
def test_an_untitled_file(client, kiln, uri):
    uri = uri.format(kiln)
    document = {"uri": uri, "languageId": "python", "version": 1, "text": ""}
    client.notify("textDocument/didOpen", {"textDocument": document})
    changes = [{"text": "import kiln\nkiln.fire, len"}]
    client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    assert list(map(client.shown, client.request("textDocument/definition", at(uri, 1, 6)))) == [FIRE]
    assert uses_of_fire(client, kiln) == [(uri, span(1, 5, 9))]
    assert "standard library" in client.request("bindnav/explain", at(uri, 1, 12))[0]
    client.notify("textDocument/didClose", {"textDocument": document})
    assert uses_of_fire(client, kiln) == []
