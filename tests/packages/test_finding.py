"""Which environment a project has, and what `status` says of it."""

import pytest
from bindnav.server.packages.environment.distributions import Distribution
from bindnav.server.packages.environment.finding import environment_around, environment_of
from bindnav.server.packages.environment.installed import installed_in
from conftest import write
from environments import GLAZE_C, install, make_environment


def test_a_setting_comes_before_the_active_environment_and_that_before_the_projects(app, site, tmp_path, monkeypatch):
    def found(setting=""):
        return environment_of(str(app), setting).prefix.removeprefix(f"{tmp_path}/")

    for name in ("conda", "active", "named"):
        make_environment(tmp_path / name)
    assert found() == "app/.venv"
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    assert found() == "conda"
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert found() == "app/.venv"
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert (found(), found("../named"), found(str(tmp_path / "named/bin/python"))) == ("active", "named", "named")


def test_one_in_the_project_may_have_any_name(app):
    assert environment_of(str(app), "") is None
    make_environment(app / "py312")
    assert environment_of(str(app), "").prefix == str(app / "py312")


@pytest.mark.parametrize(
    "files, site",
    [
        ({"pyvenv.cfg": "\ufeffhome = x\r\nversion_info = 3.12.4.final.0\r\n"}, "Lib/site-packages"),
        ({"conda-meta/python-3.12.4-h0_0.json": "{}"}, "lib/python3.12/site-packages"),
        ({"include/python3.12/patchlevel.h": '#define PY_VERSION   "3.12.4"'}, "lib/python3.12/dist-packages"),
    ],
)
def test_pythons_version_is_read_in_each_layout(tmp_path, files, site):
    write(tmp_path / "prefix", files | {f"{site}/a.py": ""})
    found = environment_of(str(tmp_path), "prefix")
    assert (found.python, found.sites) == ("3.12.4", (str(tmp_path / "prefix" / site),))


def test_an_interpreters_link_and_lib64_lead_to_nothing_else(tmp_path):
    site = make_environment(tmp_path / "env")
    write(tmp_path / "system", {"bin/python3.12": "", "lib/python3.12/site-packages/a.py": ""})
    (tmp_path / "env/lib64").symlink_to("lib")
    (tmp_path / "env/bin/python3").symlink_to(tmp_path / "system/bin/python3.12")
    assert environment_of(str(tmp_path), "env/bin/python3").sites == (str(site),)
    write(tmp_path / "env", {"pyvenv.cfg": f"home = {tmp_path}/system/bin\ninclude-system-site-packages = true"})
    assert environment_of(str(tmp_path), "env").sites[1:] == (str(tmp_path / "system/lib/python3.12/site-packages"),)


def test_a_package_without_a_record_is_known_by_its_top_level_names(app, site):
    write(site, {"Glaze_Kit.egg-info/top_level.txt": "glaze\n", "glaze/a.py": "", "glaze/deep/_b.so": ""})
    found = installed_in(environment_of(str(app), "")).named("glaze")
    assert (found.name, found.is_native) == ("glaze-kit", True)


def test_status_lists_the_native_packages_that_are_imported(app, site, bindnav):
    install(site)
    install(site, "clay", files={"clay/_a.so": ""})
    install(site, "pure", files={"pure.py": ""})
    write(app, {"other.py": "import os, pure\n# import clay\n"})
    said = bindnav("status", app).stdout
    assert f"environment: {app}/.venv (in the project), Python 3.12.4, 3 packages\n  glaze 1.0: no source;" in said
    assert "clay" not in said and "pure" not in said


def test_broken_metadata_costs_only_its_own_package(app, site, bindnav):
    install(site)
    (install(site, "clay", files={"clay/_a.so": ""}, direct_url_json="{") / "METADATA").write_bytes(b"\xff\xfe")
    write(app, {"other.py": "from clay import a"})
    done = bindnav("status", app)
    assert "glaze 1.0" in done.stdout
    assert "clay-1.0.dist-info: direct_url.json is left out" in done.stderr


def test_a_setting_that_names_no_environment_is_reported_and_does_not_stop_check(app, bindnav):
    write(app, {"bindnav.toml": 'python-environment = "gone"'})
    assert f"`python-environment` names {app}/gone" in bindnav("status", app).stderr
    assert "gone" not in bindnav("check", app).stderr


@pytest.fixture
def user_site(tmp_path):
    return tmp_path / "user/lib/python3.12/site-packages"


def test_the_users_packages_come_before_the_systems(tmp_path, user_site, monkeypatch):
    def version(prefix):
        found = installed_in(environment_of(str(tmp_path), prefix)).named("glaze")
        return found and found.version

    install(tmp_path / "system/lib/python3.12/site-packages")
    install(user_site, version="2.0")
    install(tmp_path / "user/lib/python3.13/site-packages", version="3.0")
    site = make_environment(tmp_path / "env")
    assert (version("system"), version("env")) == ("2.0", None)
    write(tmp_path / "env", {"pyvenv.cfg": f"home = {tmp_path}/system/bin\ninclude-system-site-packages = true"})
    assert version("env") == "2.0"
    install(site, version="4.0")
    monkeypatch.setenv("PYTHONNOUSERSITE", "1")
    assert (version("system"), version("env")) == ("1.0", "4.0")


def test_a_module_is_shadowed_by_a_package_of_another_name_too(tmp_path, user_site):
    install(tmp_path / "system/lib/python3.12/site-packages")
    install(user_site, "glaze-fast")
    found = installed_in(environment_of(str(tmp_path), "system")).providing(["glaze"])
    assert [each.name for each in found] == ["glaze-fast"]


def test_a_shadowed_file_still_belongs_to_its_own_version(tmp_path, user_site):
    site = install(tmp_path / "system/lib/python3.12/site-packages").parent
    install(user_site, version="2.0")
    path = str(site / "glaze/__init__.py")
    assert [each.version for each in installed_in(environment_around(path)).holding(path)] == ["1.0"]


def test_an_egg_link_leads_to_its_checkout(app, site, tmp_path, bindnav):
    metadata = {"src/Glaze_Kit.egg-info/PKG-INFO": "Name: Glaze-Kit\nVersion: 1.0", "native.c": GLAZE_C}
    python = {"src/Glaze_Kit.egg-info/top_level.txt": "glaze", "src/glaze/__init__.py": "from ._native import mix"}
    checkout = write(tmp_path / "checkout", metadata | python)
    write(site, {"Glaze-Kit.egg-link": f"{checkout}/src\n../", "gone.egg-link": "/nowhere\n.", "empty.egg-link": ""})
    assert "checkout/native.c:1:18" in bindnav("implementation", "glaze.mix", cwd=app).stdout
    assert f"1 packages\n  glaze-kit 1.0: {checkout}\n" in bindnav("status", app).stdout


def test_metadata_is_read_by_its_standards(site):
    fields = ["Requires-Dist: Clay_Body(>=2)", "Requires-Dist: slip; 'test' == extra", "Requires-Dist: ash;extra=='x'"]
    folder = install(site, fields=fields, RECORD='"glaze/a,b.py",sha256=0,1\r\nglaze/_native.so,,\r\n')
    distribution = Distribution(site, folder)
    assert (distribution.requires, distribution.python_files) == (["clay-body"], ["glaze/a,b.py"])
