import itertools
import os
import random
import re
from contextlib import closing

import pytest
from bindnav.server.navigator import Navigator, recorder
from bindnav.server.python.uses import finding

# Each «a|b» is a choice, and each choice changes what some site in `app.py` denotes, by another way of reading.
TEMPLATES = {
    "src/module.cpp": """
        «|// a comment\n»PYBIND11_MODULE(_core, m) {
          «|m.def("early", &early);» m.def("«fire|cool»", &fire); m.def("make", &make);
          py::class_<Pot«|, Ware»>(m, "Pot").def("size", &size).def("«glaze|dry»", &glaze).def("twin", &Pot::twin);
          py::class_<Shelf>(m, "«Shelf|Rack»").def("size", &size).def("add", &add);
          py::class_<Ware>(m, "Ware").def("weight", &weight);
          «|m.def("fire", &other_fire);»
        }""",
    "src/pot.h": "struct Pot { «Pot|Shelf» twin(); };",
    "src/make.cpp": "«Pot|Shelf|int» «make|made»() {}",
    "src/ops.cpp": 'TORCH_LIBRARY(kiln, m) { m.def("«bake|roast»(int a) -> ()"); }',
    "src/packed.cpp": 'TVM_REGISTER_GLOBAL("kiln.ash").set_body(Ash); TVM_REGISTER_GLOBAL("pit.ash").set_body(Ash);',
    "ops.py": 'import torch\ndef define():\n    torch.library.define("kiln::«bake|steam».two", "() -> ()")',
    "filler.py": 'init_ffi_api("«kiln|pit»", "kiln.api")',
    "kiln/api.py": "",
    "kiln/__init__.py": "«from ._core import *|from ._core import Pot, make, fire as cool»\nlate = None",
    "kiln/_core.pyi": "def make() -> «Pot|Shelf|object»: ...\nclass Pot:\n    «def crack(self): ...|pass»\nclass Shelf: ...",
    "kiln/tools.py": """
        from . import _core«|\n# a comment»
        def new():
            «|pass\n    »return _core.«Pot|Shelf»()
        def same(ware):
            return ware.twin()
        def caller():
            same(«_core.Pot()|None»)
        def guessed(ware):
            «|ware.add()\n    »return ware.twin()
        def mentioning(ware):
            «|Jug, »ware.glaze()
            return ware.twin()
        class Studio:
            def __init__(self):
                self.ware = «_core.Pot()|_core.Shelf()|[]»
            def hook(self):
                self.«heat|warm» = _core.fire
        def load():
            «global loaded|pass»
            loaded = _core.Pot()
        «|bake = _core.fire»""",
    "setter.py": "import kiln.late_user\ndef go():\n    kiln.late_user.«held|other» = kiln._core.Pot()",
    "kiln/late_user.py": "held = None\ndef use():\n    held.size()",
    "rival.py": "class Base:\n    «weight|height» = 1\nclass Jug«|(Base)»:\n    def «glaze|pour»(self):\n        pass",
    "conftest.py": "import kiln\n@fixture\ndef ware():\n    return kiln._core.«Pot|Shelf»()",
    "extra.py": "from kiln._core import fire",
    "app.py": """
        «|\n»import kiln, torch, extra, kiln.api
        from kiln import tools, _core
        kiln.fire(), kiln.cool(), _core.early(), extra.fire(), tools.bake(), kiln.api.ash(), torch.ops.kiln.bake()
        def test(ware, unknown, other):
            ware.size(), tools.new().size(), tools.same(0).size(), tools.guessed(0).size(),
            tools.mentioning(0).size(), tools.loaded.size()
            tools.Studio().ware.size(), tools.Studio().heat(), _core.make().size(), _core.Pot().weight()
            _core.Pot().twin().size(), unknown.glaze(), «|unknown.weight(),» other.size(), other.crack()""",
}


def variant(name, choices):
    template = TEMPLATES[name]
    parts = (template.replace("\n        ", "\n") if template[:1] == "\n" else template).replace("»", "«").split("«")
    return "".join(
        part.split("|")[choices.get((name, number), 0) % (part.count("|") + 1)] if number % 2 else part
        for number, part in enumerate(parts)
    )


def write_all(root, choices):
    for name in TEMPLATES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(variant(name, choices))


def stored(navigator):
    """Each file's uses, once the missing ones have been recorded."""
    navigator.dump().result()

    def read(project):
        assert project.uses.missing() == []
        found = {path: project.uses.of_file(path) for path in project.store.stamps if ".py" in path}
        assert all(path in project.uses.files_with(word) for path, words in found.items() for word in words)
        return found

    return navigator.ask(read).result()


def fresh(root, unsaved, monkeypatch, cache):
    """As a new process finds them, both file by file and word by word."""

    def read(project):
        paths = [path for path in project.store.stamps if ".py" in path]
        words = {path: set(re.findall(r"\w+", project.sources.text(path))) for path in paths}
        by_word = {
            path: {w: d for w in words[path] if (d := finding.of_word(project.resolver, path, w))} for path in paths
        }
        assert by_word == {path: finding.of_file(project.resolver, path)[0] for path in paths}
        return by_word

    with monkeypatch.context() as patch, closing(Navigator([str(root)])) as navigator:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        for name, text in unsaved.items():
            navigator.set_document(str(root / name), text)
        return navigator.ask(read).result()


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_stored_uses_equal_fresh_ones(tmp_path, monkeypatch, seed):
    rng, root = random.Random(seed), tmp_path / "project"
    spots = [(name, number) for name, text in TEMPLATES.items() for number in range(1, 2 * text.count("«"), 2)]
    choices = {spot: rng.choice([0, 0, 0, 1]) if seed else 0 for spot in spots}
    write_all(root, choices)
    navigator, unsaved, states = Navigator([str(root)]), {}, []
    stored(navigator)
    for step, spot in enumerate(
        rng.sample(spots, len(spots)) + [(name, 0) for name in rng.sample(sorted(TEMPLATES), 6)]
    ):
        name, number = spot
        choices[spot] = choices.get(spot, 0) + 1
        action = rng.choice(["save", "save", "type", "restart"]) if number else "delete"
        if action == "type":
            unsaved[name] = variant(name, choices)
        else:
            unsaved.pop(name, None)
            (root / name).unlink() if action == "delete" else (root / name).write_text(variant(name, choices))
            navigator.disk_changed()
        navigator.set_document(str(root / name), unsaved.get(name))
        if action == "restart":
            navigator.close()
            navigator, unsaved = Navigator([str(root)]), {}
        states.append(stored(navigator))
        assert states[-1] == fresh(root, unsaved, monkeypatch, tmp_path / f"fresh{step}"), f"after {action} of {spot}"
    navigator.close()
    assert sum(1 for before, after in itertools.pairwise(states) if before != after) > len(spots) / 2


@pytest.mark.parametrize(
    ("name", "old", "new", "outdated"),
    [
        ("src/module.cpp", "PYBIND11", "// typed above\n\nPYBIND11", []),
        ("src/module.cpp", 'm.def("make"', 'm.def("unheard_of", &f); m.def("make"', []),
        ("src/module.cpp", '"fire"', '"burn"', ["app.py", "extra.py", "tools.py"]),
        ("src/make.cpp", "{}", "{ typed(inside); }", []),
        ("kiln/tools.py", "def new", "# typed between\n\ndef new", ["tools.py"]),
        ("rival.py", "        pass", "        typed.inside()", ["rival.py"]),
        ("setter.py", "def go():\n", "def go():\n    typed.inside()\n", ["late_user.py", "setter.py"]),
        ("conftest.py", "Pot()", "Shelf()", ["app.py", "conftest.py"]),
        ("new_file.py", "", "class Unheard:\n    unheard_of = 1", ["new_file.py"]),
    ],
)
def test_an_edit_outdates_only_the_files_that_read_what_it_touched(tmp_path, name, old, new, outdated):
    write_all(tmp_path, {})
    with closing(Navigator([str(tmp_path)])) as navigator:
        stored(navigator)
        (tmp_path / name).write_text(variant(name, {}).replace(old, new, 1) if name in TEMPLATES else new)
        navigator.disk_changed()
        assert sorted(map(os.path.basename, navigator.ask(lambda project: project.uses.missing()).result())) == outdated


def test_typing_in_one_method_leaves_the_users_of_the_others(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { py::class_<Pot>(m, "Pot").def("size", &size); }
        --- kiln.py
        import _core
        class Pot(_core.Pot):
            def copy(self):
                return Pot()
            def fired(self):
                return self
        --- copies.py
        import kiln
        kiln.Pot().copy().size()
        --- fires.py
        import kiln
        kiln.Pot().fired().size()
    """)
    project.dump()
    project.write("kiln.py", project.files["kiln.py"].replace("return Pot", "return  Pot"))
    project.navigator.disk_changed()
    assert project.about_project(lambda found: found.uses.missing()) == [
        project.path("copies.py"),
        project.path("kiln.py"),
    ]


def test_moving_a_binding_links_nothing_anew(sample):
    project = sample("""
        --- module.cpp
        void more(py::module& m) { py::class_<Pot>(m, "Pot").def("size", [] {}); }
        PYBIND11_MODULE(_core, m) { more(m); }
    """)
    linker = project.about_project(lambda found: found.linker.named("size") and found.linker)
    project.navigator.set_document(project.path("module.cpp"), "int above() {}\n" + project.files["module.cpp"])
    assert project.navigator.definition("_core.Pot.size").result()[0].line == 1
    assert project.about_project(lambda found: found.linker) is linker


def test_a_use_knows_its_kind_its_function_and_whether_it_is_a_guess(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); py::class_<Pot>(m, "Pot").def("glaze", &glaze); }
        --- _core.pyi
        def fire(): ...
        --- app.py
        from _core import fire, Pot
        import _core
        def work(unknown):
            bake = fire
            print(fire, getattr(_core, "fire"))
            fire(Pot().glaze(), unknown.glaze())
    """)
    by_file, text = stored(project.navigator), project.files["app.py"]

    def uses(file, word):
        return [use for denotation in by_file[project.path(file)][word] for use in denotation.uses]

    assert [use.kind for use in uses("app.py", "fire")] == ["import", "alias", "mention", "string", "call"]
    assert [use.function for use in uses("app.py", "fire")[:2]] == [-1, text.index("work")]
    assert [use.kind for use in uses("_core.pyi", "fire")] == ["stub"]
    assert [(use.line, use.column, use.is_guess) for use in uses("app.py", "glaze")] == [(5, 15, False), (5, 32, True)]


def test_workers_find_the_same_uses(tmp_path, monkeypatch):
    write_all(root := tmp_path / "project", {})
    expected = fresh(root, {}, monkeypatch, tmp_path / "fresh")
    monkeypatch.setattr(recorder, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(finding, "of_file", None)  # so that this process cannot do it
    with closing(Navigator([str(root)])) as navigator:
        assert stored(navigator) == expected


def test_nothing_is_stored_from_a_file_that_changed_unnoticed(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- kiln.py
        from _core import fire
        --- app.py
        from kiln import fire
    """)
    missing = project.about_project(lambda found: found.uses.missing())
    project.write("kiln.py", "fire = None\n")
    project.dump()
    assert project.about_project(lambda found: found.uses.missing()) == missing


TWO_USERS = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
    --- app.py
    import _core
    getattr(_core, "a\1b")
    --- studio.py
    from _core import fire
"""


def test_a_name_may_hold_any_character(sample, caplog):
    project = sample(TWO_USERS)
    project.dump()
    assert project.about_project(lambda found: found.uses.missing()) == []
    assert not caplog.records


def test_a_file_that_fails_leaves_the_others_stored(sample, monkeypatch, caplog):
    def of_file(resolver, path):
        return 1 / 0 if path.endswith("app.py") else ({}, [])

    monkeypatch.setattr(finding, "of_file", of_file)
    project = sample(TWO_USERS)
    with pytest.raises(ZeroDivisionError):
        project.dump()
    assert project.about_project(lambda found: found.uses.missing()) == [project.path("app.py")]
    assert "app.py: finding its uses failed" in caplog.text
