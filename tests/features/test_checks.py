import pytest
from bindnav.server.checks.run import Checker
from bindnav.server.navigator import how_much_checked
from bindnav.server.rules import DEFAULT_RULES
from checking import assert_marked, findings

MODULE = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{
      m.def("fire", &fire);
      py::class_<Shelf>(m, "Shelf").def("size", &size);
      {native}
    }}
    --- kiln/__init__.py
    from ._core import *
    --- app.py
    import kiln, torch
    from kiln import _core as core
    {python}
"""


@pytest.mark.parametrize(
    "python",
    [
        "core.«cool»()",
        "kiln.«cool»(), kiln.fire()",
        "from kiln._core import fire, «cool»",
        "core.Shelf.«count», core.Shelf.size, core.Shelf.__doc__",
        "other = core\n    def f(): other.«cool»()",
        "core.«cool»()  # bindnav: ignore[stale-stub]",
        "def f():\n      S = core.Shelf\n      S.«count»",
        "import os\n    hasattr(os, 'cool')\n    core.«cool»()",
        "def f(oven): oven.cool = True\n    core.«cool»()",
        "core.«cool»()\n    --- compat.h\n    int PyModule_Add(PyObject* m, char* n, PyObject* v) { PyModule_AddObject(m, n, v); }",
    ],
)
def test_missing_binding(sample, python):
    assert_marked(sample(MODULE.format(native="", python=python)), "missing-binding")


@pytest.mark.parametrize(
    ("native", "python"),
    [
        ("", "core.cool()  # bindnav: ignore"),
        ("", "core.cool()  # bindnav: ignore[missing-binding]"),
        ("", "if hasattr(core, 'cool'): core.cool()"),
        ("", "try: core.cool()\n    except AttributeError: pass"),
        ("", "core.cool = print\n    core.cool()"),
        ("", "for n in names: setattr(core, n, 1)\n    core.cool()"),
        ("", "@augments(core.Shelf)\n    class More:\n      def count(self): ...\n    core.Shelf.count"),
        ("", "def f(core): core.cool()"),
        ("for (auto& n : names) m.def(n.c_str(), &f);", "core.cool()"),
        ("library::add_more(m);", "core.cool()"),
        ('} void lost(py::module& m) { m.def("cool", &f);', "core.cool()"),
        ("", "torch.ops.aten.cool()"),
        ('\n    #include "generated.inc"\n', "core.cool, core.Shelf.tilt"),
        ('py::enum_<Glaze>(m, "Glaze").value(names[MATT], MATT);', "core.Glaze.MATT"),
        ("", "core.cool, core.dry = 1, 2\n    core.cool()"),
        ("", "def fill(cls, name): setattr(cls, name, 1)\n    fill(core.Shelf, 'ti' + 'lt')\n    core.Shelf.tilt"),
        ("", "from kiln._core import Clay\n    --- kiln/_core.pyi\n    Clay = int | str"),
        ('py::enum_<Glaze>(m, "Glaze").value("MATT", MATT);', "--- kiln/_core.pyi\n    class Glaze:\n      value: int"),
        ("}\n    void add(Wrapper& w, const char* name) { PyModule_AddObject(w.get() + 0, pick(), x);", "core.cool"),
        ("", "import _core\n    _core.cool\n    --- setup.py\n    Extension('kiln._core', ['module.cpp'])"),
    ],
)
def test_no_alarm_where_the_name_may_exist(sample, native, python):
    assert findings(sample(MODULE.format(native=native, python=python))) == []


STUB = """
    --- kiln/_core.pyi
    from typing import Protocol
    class Callback(Protocol): ...
    class _Base: ...
    Alias = int
    def {cool}() -> None: ...
    class Shelf:
        def size(self) -> int: ...
        def {count}(self) -> int: ...
        def __len__(self) -> int: ...
"""


def test_stale_stub(sample):
    assert_marked(
        sample(MODULE.format(native="", python="") + STUB.format(cool="«cool»", count="«count»")), "stale-stub"
    )


@pytest.mark.parametrize(("rule", "python"), [("missing-stub", ""), ("unused-binding", "core.Shelf().size()")])
def test_rules_that_must_be_asked_for(sample, rule, python):
    text = MODULE.format(native="", python=python).replace('"fire"', '"«fire»"') + STUB.format(
        cool="__dir__", count="__bool__"
    )
    assert_marked(sample(text), rule, {rule})
    assert findings(sample(text)) == []


OPS = """
    --- ops.cpp
    TORCH_LIBRARY(kiln, m) {{ m.def("fire({arguments}) -> ()"); m.def("{cool}() -> ()"); m.def("dry", &dry); }}
    TORCH_LIBRARY_IMPL(kiln, CPU, m) {{ m.impl("fire", &fire); m.impl("{kernel}", &cool); }}
    TORCH_LIBRARY_IMPL(aten, CPU, m) {{ m.impl("elsewhere", &f); }}
"""


def test_missing_implementation(sample):
    assert_marked(sample(OPS.format(arguments="", cool="«cool»", kernel="«kool»")), "missing-implementation")


def test_a_missing_op(sample):
    use = "    --- app.py\n    import torch\n    torch.ops.kiln.fire(), torch.ops.kiln.«fyre»()"
    assert_marked(sample(OPS.format(arguments="", cool="cool", kernel="cool") + use), "missing-binding")


def test_changes_since_a_dump(sample):
    earlier = sample(OPS.format(arguments="int a", cool="cool", kernel="cool")).dump()
    assert findings(sample(OPS.format(arguments="int  a", cool="cool", kernel="cool")), earlier=earlier) == []
    changed = sample(
        OPS.format(arguments="int a, int b", cool="chill", kernel="chill").replace('m.def("dry", &dry);', "")
    )
    assert sorted(finding.message for finding in findings(changed, earlier=earlier)) == [
        "`torch.ops.kiln.cool` was renamed to `torch.ops.kiln.chill`",
        "`torch.ops.kiln.dry` was removed",
        "`torch.ops.kiln.fire` was `(int a) -> ()` and is `(int a, int b) -> ()`",
    ]


EDITED = MODULE.format(native="add_more(m);", python="core.cool(), kiln.cool(), core.Shelf.tilt") + (
    "    --- more.cpp\n    void add_more(Handle h) {}\n    --- extras.py\n    setattr(other, name, 1)\n"
)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("module.cpp", '"fire"', '"cool"'),
        ("more.cpp", "add_more", "add_less"),
        ("extras.py", "other", "Shelf"),
        ("extras.py", "setattr(other, name, 1)", "import kiln\nkiln.cool = 1"),
        ("app.py", "core.cool()", "core.Shelf.__dict__.update(more)"),
        ("kiln/__init__.py", "import *", "import *\ndef __getattr__(name): ..."),
    ],
)
def test_a_checker_follows_an_edit_and_its_undoing(sample, name, old, new):
    project = sample(EDITED)
    checker = project.about_project(lambda p: p.part(Checker))

    def kept_findings():
        found = project.about_project(lambda _: checker.in_open_file(project.path("app.py"), DEFAULT_RULES))
        assert found == project.about_project(lambda _: checker.everything(DEFAULT_RULES)) == findings(project)
        return found

    before = kept_findings()
    project.navigator.set_document(project.path(name), project.files[name].replace(old, new))
    assert kept_findings() != before
    project.navigator.set_document(project.path(name), None)
    assert kept_findings() == before


class Stopped(Exception):
    pass


def test_a_checker_may_be_stopped_at_any_lookup(sample, monkeypatch):
    project = sample(EDITED)
    expected = findings(project)

    def is_stopped(db, checker, lookups):
        remaining, require = iter(range(lookups)), db.require

        def require_or_stop(job):
            if next(remaining, None) is None:
                raise Stopped
            require(job)

        with monkeypatch.context() as patch:
            patch.setattr(db, "require", require_or_stop)
            try:
                checker.in_open_file(project.path("app.py"), DEFAULT_RULES)
            except Stopped:
                return True
        return False

    def stop_ever_later(p):
        lookups = 0
        p.store.db.reset()
        while is_stopped(p.store.db, checker := p.part(Checker), lookups):
            assert checker.in_open_file(project.path("app.py"), DEFAULT_RULES) == expected
            lookups += 1
            p.store.db.reset()
        return lookups

    assert project.about_project(stop_ever_later) > 0


def test_a_package_of_the_project_is_checked_whatever_its_name(sample):
    text = MODULE.format(native="", python="")
    for folder, use in {
        "app/external": "«cool»",
        "app/deps": "«cool»",
        "external/glaze": "cool",
        "app/_vendor": "cool",
    }.items():
        text += f"    --- {folder}/__init__.py\n    import _core\n    _core.{use}()\n"
    project = sample(text)
    assert_marked(project, "missing-binding")
    assert project.navigator.coverage().result().vendored == ["app/_vendor", "external"]


def test_a_skipped_file_is_named_and_may_hold_an_op(sample):
    project = sample(
        OPS.format(arguments="", cool="cool", kernel="cool")
        + "    --- app.py\n    import torch\n    torch.ops.kiln.wet"
    )
    assert len(findings(project)) == 1
    project.write("more.cpp", "{" * 600 + 'TORCH_LIBRARY_FRAGMENT(kiln, m) { m.def("wet", &wet); }')
    project.navigator.disk_changed()
    assert findings(project) == []
    summary = how_much_checked(project.navigator.coverage().result())
    assert "Not checked: 1 native module (torch.ops.kiln); 1 skipped file (more.cpp)" in summary


def test_the_nearest_name_among_many(sample):
    bound = "".join(f'm.def("{verb}_pot_{number}", &f);' for verb in ("dry", "glaze") for number in range(150))
    found = findings(sample(MODULE.format(native=bound, python="core.fyre, core.glace_pot_71, core.unlike")))
    assert [finding.replacement for finding in found] == ["fire", "glaze_pot_71", ""]


@pytest.mark.parametrize("namesake", ["kiln/tools/glaze.py", "kiln/tools/_glaze.py", "glaze.py"])
def test_a_python_file_is_not_taken_for_an_extension_of_its_name(sample, namesake):
    module = namesake.removesuffix(".py").replace("/", ".")
    name = module.rpartition(".")[2]
    project = sample(f"""
        --- kiln/native/bindings.cpp
        PYBIND11_MODULE({name}, m) {{ m.def("fire", &fire); }}
        --- kiln/__init__.py
        --- kiln/native/__init__.py
        from .{name} import fire, «cool»
        --- kiln/tools/__init__.py
        --- {namesake}
        def mix(): ...
        --- app.py
        from {module} import mix
    """)
    assert_marked(project, "missing-binding")


def test_an_extension_that_is_built_in_place_of_a_python_file_is_checked(sample):
    project = sample("""
        --- setup.py
        setup(ext_modules=[Extension("kiln.glaze", ["bindings.cpp"])])
        --- bindings.cpp
        PYBIND11_MODULE(glaze, m) { m.def("fire", &fire); }
        --- kiln/__init__.py
        --- kiln/glaze.py
        def fire(): ...
        def mix(): ...
        --- app.py
        from kiln.glaze import fire, «mix»
    """)
    assert_marked(project, "missing-binding")


@pytest.mark.parametrize(
    "line", ["from ._version import number", "import kiln._version", "from kiln._version.parts import major"]
)
def test_a_submodule_that_the_build_writes_is_there_once_its_package_imports_it(sample, line):
    text = MODULE.format(native="", python="kiln._version, kiln.«_edition»")
    assert_marked(sample(text.replace("--- app.py", f"{line}\n    --- app.py")), "missing-binding")
