"""A package gets the source of what was installed, and not that of a namesake."""

import hashlib
import json

import pytest
from conftest import write
from environments import GLAZE_C, GLAZE_SOURCE, GLAZE_WHEEL, archive, install, release


def direct(url, **kind):
    return json.dumps({"url": url, **kind})


def code(name, lines=12):
    return "".join(f"{name}_{number} = {number}\n" for number in range(lines))


@pytest.fixture
def fork(tmp_path):
    return write(tmp_path / "my fork", GLAZE_SOURCE | {"src/native.c": GLAZE_C.replace("glaze_mix", "forked_mix")})


@pytest.fixture
def body(app, bindnav):
    """The name of the function that a jump leads to."""
    return lambda: bindnav("implementation", "glaze.mix", cwd=app).stdout.split()[-1]


def test_what_was_installed_from_a_folder_is_copied_from_there(site, index, fetch, fork, body):
    install(site, direct_url_json=direct(fork.as_uri(), dir_info={}))
    index.publish(release("stranger"))
    fetch()
    assert (body(), index.asked) == ("forked_mix", [])


@pytest.mark.parametrize("is_remote", [False, True])
def test_what_was_installed_from_an_archive_is_unpacked_from_it(site, index, serve, fetched_state, tmp_path, is_remote):
    content = release("own")
    (tmp_path / "own.tar.gz").write_bytes(content)
    address = (tmp_path / "own.tar.gz").as_uri()
    if is_remote:
        address = serve().publish(content).top + "/files/glaze-1.0.tar.gz"
    hashes = {"sha256": hashlib.sha256(content).hexdigest()}
    install(site, direct_url_json=direct(address, archive_info={"hashes": hashes}))
    assert (fetched_state(), index.asked) == ("own", [])


def test_an_archive_that_has_changed_since_the_install_is_refused(site, fetch, tmp_path):
    (tmp_path / "own.tar.gz").write_bytes(release("later"))
    install(site, direct_url_json=direct((tmp_path / "own.tar.gz").as_uri(), archive_info={"hash": "sha256=00"}))
    assert "does not have the hash" in fetch(status=2).stderr


@pytest.mark.parametrize(
    "origin",
    [
        direct("file:///gone", dir_info={}),
        direct("file:///gone", dir_info={"editable": True}),
        direct("file:///gone/glaze-1.0.tar.gz", archive_info={}),
        direct("https://files.invalid/glaze-1.0-py3-none-any.whl?token=secret", archive_info={}),
        direct("http://[", archive_info={}),
        direct("file://elsewhere/glaze", dir_info={}),
        "{",
    ],
    ids=["folder", "editable", "archive", "wheel", "address", "share", "malformed"],
)
def test_where_the_origin_gives_no_source_no_index_is_asked(site, index, outside, fetch, origin):
    install(site, direct_url_json=origin)
    index.publish(release("stranger"))
    said = fetch("glaze", "--index-url", index.url, status=2).stderr
    assert "`--from`" in said and "secret" not in said
    assert index.asked + outside.asked == []


def test_the_folder_in_which_conda_built_a_package_is_not_its_origin(site, index, fetched_state, fork):
    install(site, direct_url_json=direct(fork.as_uri(), dir_info={"editable": True}), INSTALLER="conda\n")
    index.publish(release("released"))
    assert fetched_state() == "released"


def test_a_release_and_a_fork_of_one_version_each_keep_their_source(app, site, index, fetch, fork, body, bindnav):
    metadata = install(site)
    index.publish(archive(GLAZE_SOURCE))
    fetch()
    write(metadata, {"direct_url.json": direct(fork.as_uri(), dir_info={})})
    assert "`bindnav fetch glaze`" in bindnav("implementation", "glaze.mix", cwd=app, status=1).stderr
    fetch()
    assert body() == "forked_mix"
    (metadata / "direct_url.json").unlink()
    assert body() == "glaze_mix"
    first, second = fetch("--list").stdout.splitlines()
    assert f"from {index.top}/files/" in first and second.endswith(f"from {fork}")
    fetch("--remove", "glaze==1.0")
    assert fetch("--list").stdout == ""


def test_namesakes_from_two_indexes_each_keep_their_source(site, index, serve, fetched_state):
    install(site)
    index.publish(release("public"))
    assert fetched_state() == "public"
    own = {"glaze/__init__.py": code("own")}
    install(site, files=GLAZE_WHEEL | own)
    assert fetched_state("--index-url", serve().publish(release("private", own)).url) == "private"
    install(site)
    assert fetched_state() == "public"


def test_builds_share_a_source_unless_it_was_released_for_one_of_them(site, index, fetched_state):
    index.publish(release("upstream")).publish(release("patched"), version="1.0+patched")
    for version, state in (("1.0+patched", "patched"), ("1.0+cpu", "upstream"), ("1.0+gpu", "upstream")):
        metadata = install(site, version=version)
        assert fetched_state() == state
        metadata.rename(site / f"removed-{version}")
    assert index.asked.count("/simple/glaze/") == 2


def test_a_source_that_the_user_gave_serves_any_install_of_that_version(site, fetch, fork, body):
    metadata = install(site)
    fetch("glaze", "--from", fork)
    write(metadata, {"direct_url.json": direct("file:///gone", dir_info={})})
    assert body() == "forked_mix"


@pytest.mark.parametrize("origin", [{}, {"direct_url_json": direct("file:///gone", dir_info={})}])
def test_a_source_that_was_stored_with_no_origin_works_whole(site, index, fetch, fork, body, sources_home, origin):
    install(site, version="1.0+cpu", **origin)
    folder = write(sources_home / "glaze-1.0", GLAZE_SOURCE)
    assert (body(), "was fetched before" in fetch().stdout, index.asked) == ("glaze_mix", True, [])
    assert fetch("--list").stdout == f"glaze 1.0  0.0 MB  {folder}\n"
    fetch("glaze", "--from", fork)
    assert (body(), list(sources_home.iterdir())) == ("forked_mix", [folder])
    fetch("--remove", "glaze")
    assert list(sources_home.iterdir()) == []


def test_a_source_whose_origin_is_damaged_serves_nobody(site, index, fetched_state, sources_home):
    install(site)
    write(sources_home / "glaze-1.0", {"state": "unknown", ".bindnav-origin.json": "{"})
    index.publish(release("released"))
    assert fetched_state() == "released"


SHORT = {"glaze/__init__.py": "from ._native import *\n"}


@pytest.mark.parametrize(
    "installed, published",
    [
        ({"glaze/__init__.py": "from ._native import mix"}, {"glaze/__init__.py": "print('another glaze')"}),
        (SHORT | {"glaze/core.py": code("own")}, SHORT | {"glaze/core.py": code("other")}),
        ({f"glaze/{name}.py": code(name, 1) for name in "abc"}, {"glaze.py": code("other")}),
        ({"glaze/__init__.py": code("own", 50)}, {"glaze/__init__.py": ""}),
        ({}, {"PKG-INFO": "Name: glaze\nSummary: Icing for cakes\n"}),
    ],
    ids=["one file", "all but a short file", "other files", "placeholder", "no Python"],
)
def test_a_release_that_plainly_differs_is_refused(site, index, fetch, sources_home, installed, published):
    install(site, files=installed | {"glaze/_native.so": ""}, fields=["Summary: Coats pots"])
    address = index.publish(archive(published | {"native.c": GLAZE_C})).top + "/files/glaze-1.0.tar.gz"
    said = fetch("glaze", status=2).stderr
    assert "is not the source of what is installed" in said and "`--from`" in said
    assert list(sources_home.iterdir()) == []
    fetch("glaze", "--from", address)


@pytest.mark.parametrize(
    "installed, published",
    [
        ({"glaze/__init__.py": "from .glaze import *\n__doc__ = glaze.__doc__"}, {"tests/__init__.py": code("test")}),
        (SHORT | {"glaze/_version.py": code("built")}, SHORT | {"glaze/_version.py": code("asks_git")}),
        ({"glaze/__init__.py": "__version__ = '1.0'"}, {"glaze/__init__.py": "__version__ = '@VERSION@'"}),
        ({"glaze/__init__.py": code("find_libraries") + code("a", 2)}, {"glaze/__init__.py": code("a", 2)}),
        ({f"glaze/{name}.py": "# Generated by a tool.\n" + code(name) for name in "abcd"}, {}),
        (SHORT | {f"glaze/{name}.py": code(name) for name in "abc"}, SHORT),
        (
            {f"glaze/{name}.py": code(name).replace("\n", "\r\n") for name in "abcd"},
            {f"python/lib/{name}.py": code(name) for name in "abcd"},
        ),
    ],
    ids=["written", "version file", "version line", "patched", "generated", "a few more", "moved"],
)
def test_a_release_whose_build_writes_some_files_is_taken(site, index, fetched_state, installed, published):
    install(site, files=installed | {"glaze/_native.so": ""})
    index.publish(release("honest", published))
    assert fetched_state() == "honest"
