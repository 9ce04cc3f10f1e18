"""`bindnav stubs`: where the files go, and what it leaves alone."""

import pytest
from conftest import write
from environments import GLAZE_SOURCE, archive, install


def add_binding(kiln):
    module = kiln / "src/module.cpp"
    module.write_text(module.read_text().replace('m.def("fire"', 'm.def("cool", []() {});\n  m.def("fire"'))


def test_it_writes_beside_the_package_and_check_says_when_that_is_out_of_date(bindnav, kiln):
    stub = kiln / "kiln/_core.pyi"
    assert bindnav("stubs", "--check", cwd=kiln, status=1).stdout == "kiln/_core.pyi\n"
    assert not stub.exists()
    assert bindnav("stubs", cwd=kiln).stdout == "kiln/_core.pyi\n"
    first = stub.read_bytes()
    stub.write_bytes(first.replace(b"\n", b"\r\n"))
    assert "0 stubs missing or out of date, 1 up to date" in bindnav("stubs", "--check", cwd=kiln).stderr
    add_binding(kiln)
    bindnav("stubs", "--check", cwd=kiln, status=1)
    bindnav("stubs", cwd=kiln)
    assert "def cool() -> None" in stub.read_text()


def test_another_checkout_gives_the_same_bytes(bindnav, kiln, tmp_path):
    bindnav("stubs", "-o", tmp_path / "one", "--root", kiln)
    bindnav("stubs", "kiln._core", "-o", tmp_path / "two", "--root", kiln.rename(tmp_path / "moved"))
    assert (tmp_path / "one/kiln/_core.pyi").read_bytes() == (tmp_path / "two/kiln/_core.pyi").read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda text: text + "HOT: int\n", "has been edited"), (lambda _: "HOT: int\n", "was not written by bindnav")],
)
def test_it_replaces_nobodys_work(bindnav, kiln, change, cause):
    stub = kiln / "kiln/_core.pyi"
    bindnav("stubs", cwd=kiln)
    stub.write_text(theirs := change(stub.read_text()))
    add_binding(kiln)
    assert f"kiln/_core.pyi {cause}" in bindnav("stubs", "kiln._core", cwd=kiln, status=2).stderr
    assert stub.read_text() == theirs


def test_a_module_with_its_own_stub_is_skipped_unless_it_is_named(bindnav, kiln):
    write(kiln, {"kiln/_core.pyi": "def fire(shelf, degrees): ...\n"})
    assert "kiln._core is skipped, since it has kiln/_core.pyi" in bindnav("stubs", "-o", "out", cwd=kiln).stderr
    assert not (kiln / "out").exists()
    assert bindnav("stubs", "kiln._core", "-o", "out", cwd=kiln).stdout == "out/kiln/_core.pyi\n"


def test_a_name_of_no_native_module_stops_no_other(bindnav, kiln):
    done = bindnav("stubs", "kiln", "../x", "kiln._core", cwd=kiln, status=2)
    assert (done.stdout, done.stderr.count("is no native module")) == ("kiln/_core.pyi\n", 2)


def test_a_folder_that_cannot_be_made_is_named(bindnav, kiln):
    assert (
        "studio.py/kiln/_core.pyi cannot be written" in bindnav("stubs", "-o", "studio.py", cwd=kiln, status=2).stderr
    )


def test_our_stubs_change_no_answer(bindnav, kiln):
    before = bindnav("dump", kiln).stdout
    bindnav("stubs", cwd=kiln)
    assert bindnav("dump", kiln).stdout == before
    module = kiln / "src/module.cpp"
    module.write_text(module.read_text().replace('"glaze"', '"coat"'))
    assert "stale-stub" not in bindnav("check", kiln).stdout


def test_an_installed_packages_stub_is_a_partial_stub_package(bindnav, app, site, index, fetch):
    install(site)
    index.publish(archive(GLAZE_SOURCE))
    fetch("glaze")
    assert bindnav("stubs", "glaze._native", cwd=app).stdout == "typings/glaze-stubs/_native.pyi\n"
    assert (app / "typings/glaze-stubs/py.typed").read_text() == "partial\n"


def test_a_module_that_loses_its_submodule_leaves_no_stub_that_hides_the_new_one(bindnav, kiln):
    module = kiln / "src/module.cpp"
    plain = module.read_text()
    module.write_text(plain.replace('m.def("fire"', 'm.def_submodule("tools");\n  m.def("fire"'))
    bindnav("stubs", cwd=kiln)
    module.write_text(plain)
    bindnav("stubs", cwd=kiln)
    assert ((kiln / "kiln/_core.pyi").exists(), (kiln / "kiln/_core/__init__.pyi").exists()) == (True, False)
