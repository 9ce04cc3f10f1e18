import random
import shutil
from contextlib import closing

import msgspec
import pytest
from bindnav.server.features import cursor, jumps, references
from bindnav.server.navigator import Navigator
from conftest import TOP

CONTENTS = {
    "macros.h": ["#define BIND(n) m.def(#n, &n);", '#define BIND(n) m.def("x_" #n, &n);', ""],
    "src/module.cpp": [
        'PYBIND11_MODULE(_core, m) { more(m); BIND(fire) m.def("cool", &cool); }',
        "\nPYBIND11_MODULE(_other, m) { more(m); }",
    ],
    "src/more.cpp": [
        'void more(py::module& m) { py::class_<S>(m, "Shelf").def("size", &S::size); }',
        "void more(py::module& m) { BIND(dry) }",
    ],
    "src/bodies.cpp": ["void fire() {} void cool() {}", "\n\nvoid dry() {} int S::size() {}"],
    "setup.py": ['Extension("kiln._core", [])', 'Extension("pit._core", [])'],
    "kiln/__init__.py": ["from ._core import *", "from ._core import fire as cool"],
    "app.py": [
        "import kiln\nkiln.fire(), kiln.cool(), kiln.Shelf().size()",
        "from kiln import *\nx_fire(), dry()\ntorch.ops.k.op",
    ],
    "ops.py": ['import torch\ntorch.library.define("k::op", "() -> ()")\ntorch.ops.k.op', ""],
    "kiln/_fast.pyx": [
        'include "part.pxi"\ncpdef Pot make(): pass',
        "\ndef make(): return Pot()\ncdef class Pot: pass",
    ],
    "kiln/_fast.pxd": ["cdef class Pot:\n    cdef public int size", "cdef class Pot:\n    cdef int size"],
    "kiln/part.pxi": ["cdef class Pot:\n    def glaze(self): return self.size", "def glaze(): make()"],
    "src/lib.rs": ["#[pymodule] mod _rust { #[pymodule_export] use a::mix; }", "#[pymodule] mod _rust {}"],
    "src/a.rs": ["#[pyfunction] fn mix() {}", '\n#[pyfunction(name = "stir")] fn mix() {}'],
    "user.py": ["from kiln._fast import *\nmake().glaze(), make().size", "import _rust\n_rust.mix(), _rust.stir()"],
    ".gitignore": ["", "src/more.cpp"],
}


@pytest.mark.parametrize("seed", range(12))
def test_after_any_edits_the_index_equals_one_built_from_nothing(tmp_path, monkeypatch, seed):
    rng, root = random.Random(seed), tmp_path / "project"
    (root / "src").mkdir(parents=True)
    (root / "kiln").mkdir()
    for name, texts in CONTENTS.items():
        (root / name).write_text(texts[0])
    navigator, unsaved, dumps = Navigator([str(root)]), {}, set()
    for step in range(25):
        name, action = rng.choice(sorted(CONTENTS)), rng.choice(["save", "save", "delete", "type", "close", "restart"])
        file, text = root / name, rng.choice(CONTENTS[name])
        if action in ("save", "delete"):
            file.write_text(text) if action == "save" else file.unlink(missing_ok=True)
            navigator.disk_changed(str(file))
        elif action == "restart":
            navigator.close()
            navigator = Navigator([str(root)])
            unsaved.clear()
        elif action == "type" or file in unsaved:
            unsaved[file] = text if action == "type" else None
            navigator.set_document(str(file), unsaved[file])
        if rng.random() < 0.3:
            continue
        dumped = navigator.dump().result()
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"fresh{step}"))
            fresh = Navigator([str(root)])
        with closing(fresh):
            for file, text in unsaved.items():
                fresh.set_document(str(file), text)
            assert dumped == fresh.dump().result(), f"after step {step}"
        dumps.add(msgspec.json.encode(dumped))
    navigator.close()
    assert len(dumps) > 1


def mangled(text, rng):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 6)):
        a, b = rng.randrange(len(lines)), rng.randrange(len(lines))
        lines[a], lines[b] = lines[b], lines[a][: rng.randint(0, len(lines[a]) * 2)]
    text = "\n".join(lines)
    return text[rng.choice([0, rng.randrange(len(text))]) :][: rng.randint(1, 2 * len(text))]


@pytest.mark.parametrize("seed", range(12))
def test_cut_and_shuffled_files_break_nothing(tmp_path, caplog, seed):
    """The providers' tests are read as every kind of file, since they hold all the conventions."""
    rng, root = random.Random(seed), tmp_path / "project"
    shutil.copytree(TOP / "examples/kiln", root)
    for file in sorted(root.rglob("*.*")):
        file.write_text(mangled(file.read_text(), rng))
    for number, test in enumerate(sorted([*TOP.glob("tests/providers/*.py"), *TOP.glob("tests/features/*.py")])):
        text = test.read_text(encoding="utf-8").translate({ord(mark): None for mark in "«»│"})
        sources = (f"m{number}.{suffix}" for suffix in ("cpp", "py", "pyx", "pxd", "rs"))
        for name in (*sources, f"{number}/native_functions.yaml", f"{number}/CMakeLists.txt"):
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(
                mangled(text.replace('"""', "").replace("\n    ", "\n").replace("{{", "{").replace("}}", "}"), rng),
                encoding="utf-8",
            )

    def ask_everywhere(project):
        for path in project.store.files:
            for offset in (rng.randint(0, len(project.sources.text(path))) for _ in range(8)):
                subject = cursor.subject_at(project, path, offset)
                for feature in (jumps.definition, jumps.implementation, references.references):
                    feature(project, subject)

    with closing(Navigator([str(root)])) as navigator:
        assert navigator.dump().result().bindings
        navigator.ask(ask_everywhere).result()
    assert "failed" not in caplog.text


@pytest.mark.parametrize("file", ["ops.cpp", "ops.py"])
def test_an_answer_never_mixes_new_text_with_old_facts(sample, file):
    """A question can come between the listing of an edit and the job that reads it."""
    project = sample("""
        --- ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("«fire»", &fire); }
        --- ops.py
        import torch
        torch.library.define("kiln::«fire».twice", "() -> ()")
        --- app.py
        import torch
        torch.ops.kiln.fi│re
    """)
    project.check(jumps.definition)
    project.navigator.set_document(project.path(file), "\n" + project.files[file])
    project.expected = [(name, (a + (name == file), b + (name == file))) for name, (a, b) in project.expected]
    assert project.text(project.path(file)).startswith("\n")
    project.check(jumps.definition)
