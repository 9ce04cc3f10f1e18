"""The order of indexes that the installers' configurations give. Nothing is asked here."""

import sys

import pytest
from bindnav.server.packages.fetching.installers import pip
from bindnav.server.packages.fetching.installers.choice import index_at, indexes_for, project_folder
from bindnav.server.packages.fetching.installers.records import PUBLIC_INDEX, Lookup
from bindnav.server.packages.fetching.reports import FetchFailed, Report
from conftest import write


class Machine(Report):
    """In files and variables, `@name` is short for the address of an index, and `@public` for the public one's."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch, self.said = folder, monkeypatch, []

    def say(self, sentence):
        self.said.append(sentence)

    def set(self, files, **variables):
        def expanded(text):
            return text.replace("@public", PUBLIC_INDEX).replace("@", "https://shelf.invalid/")

        write(self.folder, {name: expanded(text) for name, text in files.items()})
        for name, text in variables.items():
            self.monkeypatch.setenv(name, expanded(text))
        return self

    def lookup(self, project="app"):
        return Lookup("glaze", self.folder / project, self.folder / "env", "3.12.4")

    def indexes(self, installer, project="app"):
        return indexes_for(self.lookup(project), installer, self)

    def order(self, installer, project="app"):
        found = self.indexes(installer, project)
        return " ".join("public" if each.is_public else each.address.rpartition("/")[2] for each in found)


@pytest.fixture
def machine(outside, tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(pip, "_SYSTEM_FOLDER", str(tmp_path / "etc"))
    return Machine(tmp_path, monkeypatch)


def uv(name, more="", table="tool.uv.index"):
    return f"[[{table}]]\nname = '{name}'\nurl = '@{name}'\n{more}\n"


def poetry(name, more=""):
    return f"[[tool.poetry.source]]\nname = '{name}'\nurl = '@{name}'\n{more}\n"


def test_each_of_pips_files_overrides_those_before_it(machine):
    files = "system/pip/pip.conf", "etc/pip.conf", "home/.pip/pip.conf", "config/pip/pip.conf", "env/pip.conf"
    for number, file in enumerate(files):
        assert machine.set({file: f"[global]\nindex_url = @{number}"}).order("pip") == str(number)
    machine.set({"named": "[global]\nindex-url = @named"}, PIP_CONFIG_FILE=str(machine.folder / "named"))
    assert machine.order("pip") == "named"
    assert machine.set({"etc/pip.conf": "[install]\nindex-url = @install"}).order("pip") == "install"
    assert machine.set({}, PIP_INDEX_URL="@variable").order("pip") == "variable"


def test_a_named_file_takes_the_place_of_the_users(machine):
    machine.set({"config/pip/pip.conf": "[global]\nindex-url = @user", "named": ""})
    assert machine.set({}, PIP_CONFIG_FILE=str(machine.folder / "named")).order("pip") == "public"


def test_pips_public_index_comes_last_wherever_it_is_written(machine):
    machine.set({"env/pip.conf": "[global]\nindex-url = @own\nextra-index-url =\n  @public\n  @b\nfind-links = @flat"})
    assert machine.order("pip") == "flat b own public"
    assert machine.set({}, PIP_NO_INDEX="yes").order("pip") == "flat"


def test_uvs_order_runs_from_variables_to_the_systems_file(machine):
    project = (
        "[tool.uv]\nextra-index-url = ['@extra']\nindex-url = '@old'\n" + uv("project") + uv("x", "explicit = true")
    )
    machine.set({"app/pyproject.toml": project, "system/uv/uv.toml": uv("system", table="index")})
    assert machine.order("uv") == "project system extra old"
    machine.set({"config/uv/uv.toml": uv("default", "default = true", "index") + uv("user", table="index")})
    assert machine.order("uv") == "project user system extra default"
    machine.set({}, UV_INDEX="@first user=@moved x", UV_DEFAULT_INDEX="@last")
    assert machine.order("uv") == "first moved x project system extra last"
    assert machine.set({}, UV_NO_CONFIG="1", UV_INDEX="").order("uv") == "last"


@pytest.mark.parametrize(
    "files, order",
    [
        ({"app/uv.toml": uv("a", table="index"), "app/pyproject.toml": uv("b")}, "a public"),
        ({"pyproject.toml": uv("above"), "app/pyproject.toml": "[project]\nname = 'app'"}, "above public"),
        ({"app/pyproject.toml": uv("a", "default = true\nexplicit = true") + uv("b")}, "b"),
        ({"app/uv.toml": "[pip]\nindex-url = '@a'\nfind-links = ['wheels']"}, "wheels a"),
        ({"app/uv.toml": "no-index = true\nfind-links = ['@flat']"}, "flat"),
        ({"pyproject.toml": "[tool.uv.workspace]\nmembers = ['a*']\n" + uv("root"), "app/pyproject.toml": uv("own")}, "root public"),
    ],
)  # fmt: skip
def test_which_of_uvs_settings_count(machine, files, order):
    assert machine.set(files).order("uv") == order


@pytest.mark.parametrize(
    "pin, order",
    [
        ("{index = 'a'}", "a"),
        (f"[{{index = 'a', marker = 'sys_platform != \"{sys.platform}\"'}}, {{index = 'b', marker = 'python_version == \"3.12\"'}}]", "b"),
        ("{index = 'a', marker = 'python_version < \"3.12\"'}", "b public"),
        ("[{index = 'a', extra = 'cpu'}, {index = 'b', extra = 'gpu'}]", "a b"),
        ("{path = '../glaze'}", "b public"),
    ],
)  # fmt: skip
def test_uv_follows_a_pin_where_it_applies(machine, pin, order):
    project = uv("a", "explicit = true") + uv("b") + f"[tool.uv.sources]\nglaze = {pin}\nclay.index = 'a'"
    assert machine.set({"app/pyproject.toml": project}).order("uv") == order


def test_a_pin_counts_beside_uvs_own_file_and_in_any_member_of_a_workspace(machine):
    member = uv("own", "explicit = true") + "[tool.uv.sources]\nglaze.index = 'own'"
    root = {"app/pyproject.toml": "[tool.uv.workspace]\nmembers = ['parts/*']", "app/uv.toml": uv("a", table="index")}
    machine.set(root | {"app/parts/one/pyproject.toml": member, "app/parts/two/pyproject.toml": ""})
    assert machine.order("uv") == machine.order("uv", "app/parts/two") == "own"


PUBLIC_SOURCE = "[[tool.poetry.source]]\nname = 'PyPI'\n"


@pytest.mark.parametrize(
    "project, order",
    [
        (poetry("late", "priority = 'supplemental'") + poetry("a") + poetry("b"), "a b late"),
        (poetry("late", "priority = 'supplemental'") + poetry("x", "priority = 'explicit'"), "late public"),
        (PUBLIC_SOURCE + poetry("a"), "a public"),
        (PUBLIC_SOURCE + "priority = 'explicit'\n" + poetry("late", "priority = 'supplemental'"), "late"),
        (poetry("late", "secondary = true") + poetry("a") + poetry("first", "default = true"), "first a late"),
        (poetry("a") + poetry("x", "priority = 'explicit'") + "[tool.poetry.dependencies]\npython = '^3.12'\nGlaze.source = 'X'", "x"),
        (poetry("a") + poetry("b") + f"[tool.poetry.group.dev.dependencies]\nglaze = [{{source = 'a', platform = 'other'}}, {{source = 'b', platform = '{sys.platform}'}}]", "b"),
        (poetry("a") + "[tool.poetry.dependencies]\nglaze.source = 'pypi'", "public"),
    ],
)  # fmt: skip
def test_poetrys_priorities_and_pins(machine, project, order):
    assert machine.set({"app/pyproject.toml": project}).order("poetry") == order


def test_poetry_may_be_told_to_check_no_certificate(machine):
    machine.set({"app/pyproject.toml": poetry("a"), "config/pypoetry/auth.toml": "[certificates.a]\ncert = false"})
    assert machine.indexes("poetry")[0].transport.trusted_hosts == ("shelf.invalid",)


def test_an_installer_with_its_own_default_decides_alone_unless_there_is_a_pin(machine):
    machine.set({"app/pyproject.toml": uv("uv", "default = true") + poetry("poetry")}, PIP_INDEX_URL="@pip")
    assert [machine.order(each) for each in ("pip", "uv", "poetry", "conda")] == [
        "pip",
        "uv",
        "poetry",
        "poetry pip uv",
    ]
    machine.set({"app/pyproject.toml": uv("pinned") + "[tool.uv.sources]\nglaze.index = 'pinned'"})
    assert machine.order("pip") == "pinned"


def test_the_other_installers_indexes_come_before_the_public_one(machine):
    machine.set({"app/pyproject.toml": poetry("poetry")}, PIP_EXTRA_INDEX_URL="@pip")
    assert (machine.order("uv"), machine.order("")) == ("pip poetry public", "pip poetry")


@pytest.mark.parametrize(
    "installer, project, users",
    [
        ("uv", uv("a"), {"config/uv/uv.toml": "[[index]]\nname = 'a'\nurl = 'https://ours.invalid'\nexplicit = true"}),
        ("poetry", poetry("a"), {"config/pypoetry/config.toml": "[repositories.a]\nurl = 'https://ours.invalid'"}),
    ],
)
def test_a_project_cannot_take_the_login_of_the_users_index_by_its_name(machine, installer, project, users):
    machine.set({"app/pyproject.toml": project}, UV_INDEX_A_PASSWORD="secret", POETRY_HTTP_BASIC_A_PASSWORD="secret")
    assert machine.indexes(installer)[0].login == ("", "secret")
    assert [each.login for each in machine.set(users).indexes(installer) if each.login] == []


def test_a_given_address_has_the_login_of_the_configured_index_on_its_host(machine):
    machine.set({"app/pyproject.toml": uv("a") + uv("b")}, UV_INDEX_A_PASSWORD="for a", UV_INDEX_B_PASSWORD="for b")
    addresses = "https://shelf.invalid/b/", "https://other.invalid/b", "http://shelf.invalid/b"
    assert [index_at(each, machine.lookup(), machine).login for each in addresses] == [("", "for b"), None, None]


@pytest.mark.parametrize(
    "installer, file, text, cause",
    [
        ("pip", "env/pip.conf", "index-url = https://me:secret", "line 1 comes before any section"),
        ("pip", "env/pip.conf", "[global]\nsecret", "line 2 is no section and no option"),
        ("pip", "env/pip.conf", "[global]\na = 1\na = secret", "line 3 repeats"),
        ("pip", "env/pip.conf", "[global]\ntimeout = soon", "no number of seconds"),
        ("pip", "env/pip.conf", "[global]\nindex-url = ftp://secret", "address is not valid"),
        ("uv", "app/uv.toml", "index-url = secret", "line 1"),
        ("uv", "app/uv.toml", "[[index]]\nname = 'a'", "missing required field `url`"),
        ("uv", "app/pyproject.toml", "[tool.uv.sources]\nglaze.index = 'a'", "unknown index `a`"),
        ("uv", "app/pyproject.toml", "[tool.uv.sources]\nglaze = {index = 'a', marker = 'x'}", "marker `x`"),
        ("poetry", "app/pyproject.toml", poetry("a", "priority = 'high'"), "priority"),
        ("poetry", "app/pyproject.toml", "[[tool.poetry.source]]\nname = 'a'", "has no `url`"),
        ("poetry", "app/pyproject.toml", "[tool.poetry.dependencies]\nglaze.source = 'a'", "unknown source `a`"),
        ("poetry", "config/pypoetry/auth.toml", "http-basic = 'secret'", "Expected `object`"),
    ],
)
def test_a_broken_file_stops_its_own_installer_only(machine, installer, file, text, cause):
    with pytest.raises(FetchFailed) as failure:
        machine.set({file: text}).indexes(installer)
    said = str(failure.value)
    assert str(machine.folder / file) in said and cause in said and "secret" not in said
    assert machine.order("uv" if installer == "pip" else "pip") == "public"
    assert [sentence.startswith(said) for sentence in machine.said] == [True]


def test_the_project_is_the_one_around_the_environment_or_else_around_the_root(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "services/a/pyproject.toml": ""})
    assert project_folder(tmp_path, tmp_path / "services/a/.venv") == tmp_path / "services/a"
    assert project_folder(tmp_path / "services/a/src", tmp_path / ".venv") == tmp_path / "services/a"
