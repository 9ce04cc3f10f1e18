import itertools
import os
import random
import re
import shutil
from contextlib import closing

import pytest
from bindnav.server.db import stored as storage
from bindnav.server.db.inputs import sources
from bindnav.server.features.census import Census
from bindnav.server.navigator import RULES, Navigator, Position, recorder
from bindnav.server.navigator.tasks import Check, FindUses
from bindnav.server.python.uses import finding
from conftest import write

# Each «a|b» is a choice, and each choice changes some stored result, by another way of reading.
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
    "src/bind.h": '#define BIND(name) m.def(«#name|"other"», &name);',
    "src/more.cpp": """
        «|\n»PYBIND11_MODULE(_more, m) {
          BIND(soak) m.def("stack", &stack, py::arg("«low|high»"), py::arg("«high|low»")); «|add_more(m);»
          «m.def("dip", &dip);|m.attr("dip") = m.attr("stack");» py::class_<Tray>(m, "Tray").def(py::init<«|int»>());
        }""",
    "src/stack.cpp": "«|\n»void stack(int low, int high«|, int more») {}\nvoid «dip|add_more»(Handle h) {} void soak() {}",
    "src/kernels.cpp": '#include "«cuda/launch|pot».h"\nTORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("bake", &«bake_cuda|dip»); }',
    "src/cuda/bake.cu": "«|\n»void bake_cuda(int64_t a«|, int64_t b») { «launch|skip»(); }",
    "src/cuda/launch.cu": "__global__ void heat() {}\n__global__ void chill() {}\nvoid launch() { «heat|chill»<<<1, 1>>>(); }",
    "_more.pyi": "def stack(low, high«|, more»): ...\ndef «soak|rinse»(): ...",
    "patches.py": "import _more«|, glaze.kiln»\n«|_more.absent = 1»\n«|setattr(_more, name, 1)»\n«|@grows(_more.Tray)»\nclass More:\n    edge = 1",
    "library.py": 'import ctypes\nlib = ctypes.CDLL("libkiln.so")\nlib.«soak|stack».argtypes = [ctypes.c_int]',
    "checked.py": """
        import _more, torch
        def first():
            «|pass\n    »return _more.«absent|soak»
        def second():
            _more.stack(1, 2«|, 3»), _more.Tray().edge, torch.ops.kiln.roast(1), _more.dip(0), _more.Tray.lid«|  # bindnav: ignore»""",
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


def python_files(project):
    return [path for path in sorted(project.store.files) if ".py" in path]


def missing(navigator, task=None):
    return sorted(map(os.path.basename, navigator.ask((task or FindUses()).missing).result()))


def stored(navigator):
    """Each file's uses, once the missing ones have been recorded."""
    navigator.dump().result()
    assert missing(navigator) == []
    return navigator.ask(lambda project: {path: project.uses.of_file(path) for path in python_files(project)}).result()


def answers(navigator, root):
    """All that rests on stored queries, without the root's path. The searches come before the uses are complete."""
    paths = navigator.ask(python_files).result()
    found = {
        "references": [navigator.references(name).result() for name in ("kiln._core.Pot.size", "_more.stack")],
        "callers": navigator.callers("kiln.tools.new").result(),
        "diagnostics": [each.result() for each in list(map(navigator.problems_in, paths))],
        "check": navigator.check(frozenset(RULES)).result(),
        "coverage": navigator.coverage().result(),
        "count": navigator.ask(
            lambda p: (p.part(Census).count_registered(), p.part(Census).count_called_in_libraries())
        ).result(),
        "dump": navigator.dump().result(),
        "uses": navigator.ask(lambda project: [project.uses.of_file(path) for path in paths]).result(),
    }
    return {name: repr(answer).replace(str(root), "") for name, answer in found.items()}


def fresh(root, unsaved, monkeypatch, cache):
    """As a new process with no cache finds them."""
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        with closing(Navigator([str(root)])) as navigator:
            for name, text in unsaved.items():
                navigator.set_document(str(root / name), text)
            return answers(navigator, root)


@pytest.fixture
def worked_out(monkeypatch):
    """The names of the stored queries that are run, and not recalled."""
    names, refresh = [], storage._StoredResult.refresh

    def counted(result, db):
        if not result.recall():
            names.append(result.query.name)
        return refresh(result, db)

    monkeypatch.setattr(storage._StoredResult, "refresh", counted)
    return names


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_and_moves_the_stored_results_equal_fresh_ones(tmp_path, monkeypatch, worked_out, seed):
    """The seeds share the choices among them, and each begins from another state."""
    rng, root = random.Random(seed), tmp_path / "project"
    spots = [(name, number) for name, text in TEMPLATES.items() for number in range(1, 2 * text.count("«"), 2)]
    choices = {spot: rng.choice([0, 0, 0, 1]) if seed else 0 for spot in spots}
    steps = rng.sample(spots[seed % 2 :: 2], len(spots) // 2) + [(name, 0) for name in rng.sample(sorted(TEMPLATES), 5)]
    write_all(root, choices)
    navigator, unsaved = Navigator([str(root)]), {}
    states = [answers(navigator, root)]
    for step, spot in enumerate(steps):
        name, number = spot
        choices[spot] = choices.get(spot, 0) + 1
        action = rng.choice(["save", "type", "type", "restart", "move"]) if number else "delete"
        if action == "type":
            unsaved[name] = variant(name, choices)
        else:
            unsaved.pop(name, None)
            (root / name).unlink() if action == "delete" else (root / name).write_text(variant(name, choices))
            navigator.disk_changed()
        navigator.set_document(str(root / name), unsaved.get(name))
        if action in ("restart", "move"):
            navigator.close()
            root = shutil.copytree(root, tmp_path / f"copy{step}") if action == "move" else root
            navigator, unsaved = Navigator([str(root)]), {}
        states.append(answers(navigator, root))
        assert states[-1] == fresh(root, unsaved, monkeypatch, tmp_path / f"fresh{step}"), f"after {action} of {spot}"
    navigator.close()
    assert sum(1 for before, after in itertools.pairwise(states) if before != after) > len(steps) / 2
    assert seed or set(worked_out) == set(storage._StoredQuery.by_name), "each stored query needs a choice above"


def test_a_search_finds_for_each_word_what_is_stored_for_the_file(tmp_path):
    def compare(project):
        for path in python_files(project):
            words = set(re.findall(r"\w+", project.sources.text(path))) | {"__init__"}
            by_word = {word: found for word in words if (found := finding.of_word(project.resolver, path, word))}
            assert by_word == project.uses.of_file(path)
            assert all(path in project.uses.files_with(word, set()) for word in by_word)

    write_all(tmp_path, {})
    with closing(Navigator([str(tmp_path)])) as navigator:
        navigator.ask(compare).result()


def test_a_cache_serves_another_checkout_with_other_line_ends_and_nothing_is_worked_out(
    tmp_path, worked_out, monkeypatch
):
    first, second = tmp_path / "first", tmp_path / "elsewhere/second"
    write_all(first, {})
    with closing(Navigator([str(first)])) as navigator:
        expected = answers(navigator, first)
    for file in shutil.copytree(first, second).rglob("*.*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(shutil.copytree(tmp_path / "cache", tmp_path / "restored")))
    monkeypatch.setattr("bindnav.server.db.jobs.scanner.Scanner.__call__", None)
    worked_out.clear()
    with closing(Navigator([str(second)])) as navigator:
        assert answers(navigator, second) == expected
    assert set(worked_out) == {"Checker._has_findings"}, "only what is never saved"


def test_a_branch_that_is_switched_back_to_is_still_stored(tmp_path):
    for choices in ({}, {("src/module.cpp", 5): 1, ("src/module.cpp", 7): 1}, {}):
        write_all(tmp_path / "project", choices)
        with closing(Navigator([str(tmp_path / "project")])) as navigator:
            to_do = missing(navigator), missing(navigator, Check(RULES))
            answers(navigator, tmp_path)
        assert not choices or all(to_do)
    assert to_do == ([], [])


@pytest.mark.parametrize("name", ["kiln", "src"])
def test_a_roots_own_name_counts_where_it_says_something(tmp_path, monkeypatch, name):
    files = {"__init__.py": "", "core.pyx": "def fire(): pass", "app.py": "from kiln.core import fire"}
    for folder in ("other", name):
        root = tmp_path / "copies" / folder
        root.mkdir(parents=True)
        for file, text in files.items():
            (root / file).write_text(text)
        with closing(Navigator([str(root)])) as navigator:
            assert answers(navigator, root) == fresh(root, {}, monkeypatch, tmp_path / f"fresh-{folder}")


def test_an_import_of_the_roots_own_name_follows_its_renaming(tmp_path, monkeypatch):
    write_all(tmp_path / "pit", {})
    (tmp_path / "pit/named.py").write_text(
        "import pit._more as more\nmore.soak()\nfrom pit.kiln import _core\n_core.fire"
    )
    found = []
    for old, new in (("pit", "pit"), ("pit", "other"), ("other", "pit")):
        root = (tmp_path / old).rename(tmp_path / new)
        with closing(Navigator([str(root)])) as navigator:
            found.append(answers(navigator, root))
        assert found[-1] == fresh(root, {}, monkeypatch, tmp_path / f"fresh{len(found)}")
    assert found[0] != found[1]


def test_a_dump_follows_a_project_that_moves_away_from_its_extra_root(tmp_path):
    write(
        tmp_path,
        {"library/fire.cpp": "void fire() {}", "near/m.cpp": 'PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }'},
    )
    (tmp_path / "near/bindnav.toml").write_text(f'extra-roots = ["{tmp_path / "library"}"]')
    files = []
    for root in (tmp_path / "near", shutil.copytree(tmp_path / "near", tmp_path / "far/away")):
        with closing(Navigator([str(root)])) as navigator:
            files += (each.file for each in navigator.dump().result().bindings[1].implementations)
    assert files == ["../library/fire.cpp", "../../library/fire.cpp"]


def test_a_key_checks_only_the_function_that_it_is_in(tmp_path, worked_out):
    functions = "".join(f"def f{number}():\n    _more.soak()\n    return {number}\n" for number in range(30))
    write_all(tmp_path, {})
    path, text = str(tmp_path / "checked.py"), f"import _more\n{functions}"
    with closing(Navigator([str(tmp_path)])) as navigator:
        navigator.set_document(path, text)
        assert navigator.problems_in(path).result() == []
        worked_out.clear()
        navigator.set_document(path, text.replace("return 3\n", "return _more.sock\n"))
        assert [problem.location.line for problem in navigator.problems_in(path).result()] == [12]
        assert worked_out.count("Checker._has_findings") == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "outdated"),
    [
        (
            "src/module.cpp",
            'm.def("make"',
            'm.def("unheard_of", &f); m.def("make"',
            ["_core.pyi", "_more.pyi", "app.py", "checked.py", "module.cpp"],
        ),
        ("rival.py", "        pass", "        setattr(unheard_of, name, 1)", ["rival.py"]),
        ("new_file.py", "", "import _more\n_more.soak()", ["new_file.py"]),
    ],
)
def test_an_edit_outdates_few_findings(tmp_path, name, old, new, outdated):
    """A finding's suggestion, and what a stub leaves out, rest on all bindings."""
    write_all(tmp_path, {})
    with closing(Navigator([str(tmp_path)])) as navigator:
        navigator.check(frozenset(RULES)).result()
        (tmp_path / name).write_text(variant(name, {}).replace(old, new, 1) if name in TEMPLATES else new)
        navigator.disk_changed()
        assert missing(navigator, Check(RULES.keys() - {"unused-binding"})) == outdated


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
        assert missing(navigator) == outdated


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
    assert missing(project.navigator) == ["copies.py", "kiln.py"]


def test_moving_a_binding_links_nothing_anew(sample):
    project = sample("""
        --- module.cpp
        void more(py::module& m) { py::class_<Pot>(m, "Pot").def("size", [] {}); }
        PYBIND11_MODULE(_core, m) { more(m); }
    """)
    links = project.about_project(lambda found: found.linker.named("size"))
    project.navigator.set_document(project.path("module.cpp"), "int above() {}\n" + project.files["module.cpp"])
    assert project.navigator.definition("_core.Pot.size").result()[0].line == 1
    assert project.about_project(lambda found: found.linker.named("size")) is links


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


def test_workers_find_the_same_uses_and_findings(tmp_path, monkeypatch, worked_out):
    write_all(root := tmp_path / "project", {})
    expected = fresh(root, {}, monkeypatch, tmp_path / "fresh")
    monkeypatch.setattr(recorder, "_WORTH_WORKERS", 0)
    worked_out.clear()
    with closing(Navigator([str(root)])) as navigator:
        navigator.check(frozenset(RULES)).result()
        assert answers(navigator, root) == expected
    assert {"StoredUses.in_file", "Checker._found_by"}.isdisjoint(worked_out)


def test_nothing_is_stored_from_a_file_that_changed_unnoticed(sample):
    project = sample("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- kiln.py
        from _core import fire
        --- app.py
        from kiln import fire
    """)
    assert missing(project.navigator) == ["app.py", "kiln.py"]
    project.write("kiln.py", "fire = None\n")
    project.dump()
    project.navigator.close()
    project.write("kiln.py", project.files["kiln.py"])
    with closing(Navigator([str(project.root)])) as navigator:
        assert [use.file for use in navigator.dump().result().bindings[1].uses] == ["app.py", "kiln.py"]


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
    assert missing(project.navigator) == []
    assert not caplog.records


def test_a_file_that_fails_leaves_the_others_stored(sample, monkeypatch, caplog):
    def of_file(resolver, path):
        return 1 / 0 if path.endswith("app.py") else ({}, [])

    monkeypatch.setattr(finding, "of_file", of_file)
    project = sample(TWO_USERS)
    with pytest.raises(ZeroDivisionError):
        project.dump()
    assert missing(project.navigator) == ["app.py"]
    assert "app.py: finding uses failed" in caplog.text


EDITS_THAT_KEEP_MOST_OF_A_FILE = {
    "a line of a string that looks like a comment": (
        "lib.py",
        'from _core import fire as go\nTEXT = """\n#"""\n',
        'from _core import fire as go\nTEXT = """\n#"""; go = print\n',
    ),
    "two bindings of one name change places": (
        "more.cpp",
        'PYBIND11_MODULE(_more, m) { m.def("cool", &a); }\nTABLE',
        'TABLE\nPYBIND11_MODULE(_more, m) { m.def("cool", &a); }',
    ),
}
TABLE = """static PyMethodDef rows[] = {{"cool", b, METH_O}, {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_more", NULL, -1, rows};"""


@pytest.mark.parametrize("edit", EDITS_THAT_KEEP_MOST_OF_A_FILE)
def test_a_slight_edit_is_not_taken_for_none(tmp_path, monkeypatch, edit):
    name, *texts = EDITS_THAT_KEEP_MOST_OF_A_FILE[edit]
    root = write(
        tmp_path / "project",
        {
            "module.cpp": 'PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }',
            "app.py": "import _more\nfrom lib import go\ngo(), _more.cool()",
        },
    )
    for number, text in enumerate(texts):
        write(root, {name: text.replace("TABLE", TABLE)})
        with closing(Navigator([str(root)])) as navigator:
            assert answers(navigator, root) == fresh(root, {}, monkeypatch, tmp_path / f"fresh{number}")


def test_a_jump_from_a_stored_use_parses_nothing(tmp_path, monkeypatch):
    files = {
        "module.cpp": 'PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }',
        "app.py": "import _core\ndef bake(): _core.fire()",
    }
    with closing(Navigator([str(write(tmp_path / "project", files))])) as navigator:
        navigator.dump().result()
        monkeypatch.setattr(sources, "PythonFile", None)  # so that to open one fails
        navigator.ask(lambda project: project.sources.release(str(tmp_path / "project/app.py"))).result()
        (place,) = navigator.definition(Position(str(tmp_path / "project/app.py"), 1, 19)).result(10)
    assert place.path.endswith("module.cpp")
