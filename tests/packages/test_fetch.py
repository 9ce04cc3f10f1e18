"""`bindnav fetch`, against an index on the loopback address and local repositories."""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
from conftest import git, write
from environments import GLAZE_C, GLAZE_SOURCE, GLAZE_WHEEL, archive, install
from lsp_client import PATIENCE

FORGE = "https://forge.invalid/glaze"
IN_FORGE = [f"Project-URL: Source, {FORGE}"]


@pytest.fixture
def repository(tmp_path, git_home):
    """Its commits say which they are. Git takes the made-up addresses for this folder."""
    folder = write(tmp_path / "repository", GLAZE_SOURCE)
    git(folder, "init", "--quiet")
    for state, tag in (
        ("other", "clay-1.0"),
        ("tagged", "v1.0.0"),
        ("built", ""),
        ("python", "v3.12.4"),
        ("latest", ""),
    ):
        write(folder, {"state": state})
        git(folder, "add", ".")
        git(folder, "commit", "--quiet", "-m", state)
        if tag:
            git(folder, "tag", tag)
    rewrites = (
        f'[url "{folder.as_uri()}"]\ninsteadOf = {each}\n' for each in (FORGE, "https://github.com/python/cpython")
    )
    write(git_home, {"config": "".join(rewrites)})
    return folder


def names_in(folder):
    return sorted(set(os.listdir(folder)) - {".bindnav-origin.json"}) if folder.exists() else []


def test_it_gets_just_the_installed_version_of_what_is_imported_and_builds_nothing(app, site, index, fetch, bindnav):
    install(site, version="1.0+gpu")
    install(site, "clay", files={"clay/_a.so": ""})
    for version in ("1.0", "1.1"):
        index.publish(archive(GLAZE_SOURCE, f"glaze-{version}/"), version=version)
    assert "glaze 1.0 is in" in fetch().stdout
    assert set(index.asked) == {"/simple/glaze/", "/files/glaze-1.0.tar.gz"}
    assert "glaze-1.0/src/native.c" in bindnav("implementation", "glaze.mix", cwd=app).stdout
    assert list(app.parent.rglob("built")) == []


def test_nothing_else_asks_the_index(app, site, index, bindnav):
    install(site)
    for command in ("explain", "implementation"):
        bindnav(command, "glaze.mix", cwd=app, status=1)
    bindnav("status", app)
    assert index.asked == []


def test_sources_are_kept_listed_and_removed(site, index, fetch, sources_home):
    install(site, "Glaze_Kit")
    index.publish(archive(GLAZE_SOURCE), "glaze-kit")
    fetch("glaze")
    index.asked.clear()
    assert ("was fetched before" in fetch("GLAZE.kit").stdout, index.asked) == (True, [])
    assert fetch("--list").stdout == f"glaze-kit 1.0  0.0 MB  {sources_home}/glaze-kit-1.0\n"
    assert "no source of it is here" in fetch("--remove", "glaze-kit==2.0", status=2).stderr
    fetch("--remove", "glaze_kit")
    assert (fetch("--list").stdout, names_in(sources_home)) == ("", [])


@pytest.mark.parametrize("variable", ["UV_DEFAULT_INDEX", "UV_INDEX_URL", ""])
def test_the_index_is_the_users(site, index, fetch, monkeypatch, variable):
    install(site)
    index.publish(archive(GLAZE_SOURCE))
    monkeypatch.setenv("PIP_INDEX_URL", "" if variable else f"{index.url}/nothing")
    monkeypatch.setenv(variable or "UNUSED", index.url)
    assert "glaze 1.0 is in" in fetch("glaze", *([] if variable else ["--index-url", index.url])).stdout


def test_a_release_may_be_a_zip_file(site, index, fetch, sources_home):
    install(site)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        file.writestr("glaze-1.0/src/native.c", GLAZE_C)
    index.publish(packed.getvalue(), suffix=".zip")
    fetch("glaze")
    assert (sources_home / "glaze-1.0/src/native.c").read_text() == GLAZE_C


def claiming(size):
    entry = tarfile.TarInfo("glaze-1.0/huge")
    entry.size = size
    return entry.tobuf() + bytes(1024)


@pytest.mark.parametrize(
    "content, digest, cause",
    [
        (archive(GLAZE_SOURCE), "0" * 64, "does not have the hash"),
        (archive({"a.c": "", "../../../../out": ""}), None, "would land outside"),
        (archive({"/tmp/out": ""}, top=""), None, "would land outside"),
        (claiming(5 * 2**30), None, "limit of 4 GB"),
        (archive(GLAZE_SOURCE)[:150], None, "is damaged"),
    ],
    ids=["hash", "upwards", "absolute", "size", "cut"],
)
def test_a_bad_release_leaves_nothing(site, index, fetch, sources_home, tmp_path, content, digest, cause):
    install(site)
    index.publish(content, digest=digest)
    assert cause in fetch("glaze", status=2).stderr
    assert (names_in(sources_home), list(tmp_path.rglob("out"))) == ([], [])


def test_a_link_in_a_release_leads_nowhere(site, index, fetch, sources_home, tmp_path):
    install(site)
    link = tarfile.TarInfo("glaze-1.0/door")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    index.publish(archive({"door/out": ""}, more=[link]))
    fetch("glaze")
    assert list(tmp_path.rglob("out")) == [sources_home / "glaze-1.0/door/out"]


def test_each_failure_says_what_to_do_and_the_others_are_still_fetched(site, index, fetch, sources_home):
    install(site)
    install(site, "clay", files={"clay/_a.so": ""})
    install(site, "slip", files={"slip/_a.so": ""}, fields=["Project-URL: Source, file:///etc"])
    install(site, "grog", files={"grog/_a.so": ""}, METADATA="Version: ../1")
    index.publish(archive(GLAZE_SOURCE))
    unknown, clay, slip, grog, _ = fetch("unknown", "clay", "slip", "grog", "glaze", status=2).stderr.splitlines()
    assert "It is not installed" in unknown and "gives no valid version" in grog
    assert "names no repository. `--from`" in clay and "is not https. `--from`" in slip
    assert names_in(sources_home) == ["glaze-1.0"]


def test_an_index_that_fails_is_not_taken_for_one_without_the_release(site, index, fetch, repository):
    install(site, fields=IN_FORGE)
    index.publish(archive(GLAZE_SOURCE))
    index.status = 503
    assert "cannot be reached (status 503)" in fetch("glaze", status=2).stderr
    index.close()
    said = fetch("glaze", "--index-url", index.url.replace("//", "//me:secret@"), status=2).stderr
    assert "Check the network" in said and "secret" not in said


def test_without_an_environment_it_says_how_to_name_one(app, index, bindnav):
    assert "set `python-environment`" in bindnav("fetch", cwd=app, status=2).stderr


@pytest.mark.parametrize(
    "arguments", [["--remove"], ["--list", "--remove", "a"], ["--from", "x"], ["a", "b", "--from", "x"]]
)
def test_a_wrong_call_is_refused(fetch, arguments):
    assert "Usage:" in fetch(*arguments, status=2).stderr


def test_killed_or_run_twice_at_once_it_is_whole_or_not_there(app, site, index, sources_home):
    def start():
        index.is_downloading.clear()
        process = subprocess.Popen([sys.executable, "-m", "bindnav.server", "fetch"], cwd=app)
        assert index.is_downloading.wait(PATIENCE)
        return process

    install(site)
    index.publish(archive(GLAZE_SOURCE))
    index.open.clear()
    killed = start()
    killed.kill()
    killed.wait()
    assert "glaze-1.0" not in names_in(sources_home)
    both = [start(), start()]
    index.open.set()
    assert [process.wait(PATIENCE) for process in both] == [0, 0]
    assert (names_in(sources_home), names_in(sources_home / "glaze-1.0")) == (
        ["glaze-1.0"],
        ["glaze", "setup.py", "src"],
    )


def test_without_a_release_it_checks_out_the_versions_tag(site, fetch, repository, sources_home):
    install(site, fields=IN_FORGE)
    assert f"from {FORGE}" in fetch("glaze").stderr
    assert (sources_home / "glaze-1.0/state").read_text() == "tagged"


@pytest.mark.parametrize("recorder", ["build", "installer"])
def test_a_recorded_commit_comes_before_the_tag(site, index, fetch, repository, sources_home, recorder):
    commit = git(repository, "rev-parse", "HEAD~2").strip()
    if recorder == "build":
        install(site, files=GLAZE_WHEEL | {"glaze/version.py": f"git_revision = '{commit}'"}, fields=IN_FORGE)
    else:
        install(site, direct_url_json=json.dumps({"url": FORGE, "vcs_info": {"commit_id": commit}}))
        index.publish(archive(GLAZE_SOURCE))
    fetch("glaze")
    assert (sources_home / "glaze-1.0/state").read_text() == "built"


def test_python_is_the_interpreters_repository_at_the_environments_version(fetch, repository, sources_home):
    fetch("python")
    assert (sources_home / "python-3.12.4/state").read_text() == "python"


def test_from_takes_a_repository_a_revision_an_archive_or_a_folder(site, fetch, repository, sources_home, tmp_path):
    def state_from(origin):
        fetch("glaze", "--from", origin)
        return (sources_home / "glaze-1.0/state").read_text()

    install(site)
    (tmp_path / "glaze.tar.gz").write_bytes(archive({"state": "packed"}))
    origins = repository, repository.as_uri() + "@clay-1.0", tmp_path / "glaze.tar.gz"
    assert list(map(state_from, origins)) == ["tagged", "other", "packed"]
    assert "There is no source at" in fetch("glaze", "--from", "nowhere", status=2).stderr
    git(repository, "tag", "--delete", "v1.0.0")
    assert "as ADDRESS@REV" in fetch("glaze", "--from", repository.as_uri(), status=2).stderr
    assert names_in(sources_home / "glaze-1.0") == ["state"]
    assert "taken as they are" in fetch("glaze", "--from", repository).stderr
    assert names_in(sources_home / "glaze-1.0") == ["glaze", "setup.py", "src"]


def test_an_editor_has_the_server_fetch(app, site, index, launch):
    install(site)
    client = launch().start(app)
    assert "no source release" in client.reply(client.begin("bindnav/fetch", {"name": "glaze"}))["error"]["message"]
    index.publish(archive(GLAZE_SOURCE))
    document = {"uri": (app / "main.py").as_uri()}
    assert "glaze 1.0 is in" in client.request("bindnav/fetch", {"name": "glaze", "textDocument": document})
    assert client.ask("definition", app / "main.py", "glaze.m│ix")


def test_an_editor_may_name_another_index_or_source(app, site, index, serve, tmp_path, launch):
    install(site)
    client, other = launch().start(app), serve()
    other.publish(archive(GLAZE_SOURCE))
    assert "glaze 1.0 is in" in client.request("bindnav/fetch", {"name": "glaze", "indexUrl": other.url})
    folder = write(tmp_path / "fork", GLAZE_SOURCE)
    assert "glaze 1.0 is in" in client.request("bindnav/fetch", {"name": "glaze", "source": str(folder)})
    assert not index.asked


@pytest.mark.parametrize("tag", ["ware2-1.0", "releases/1.0", "ware2_v1.0"])
def test_a_tag_may_begin_with_the_packages_name(site, fetch, repository, sources_home, tag):
    install(site, "ware2")
    git(repository, "tag", "--delete", "v1.0.0")
    git(repository, "tag", tag)
    fetch("ware2", "--from", f"git+{repository.as_uri()}")
    assert (sources_home / "ware2-1.0/state").read_text() == "latest"


@pytest.mark.parametrize(
    "arguments, advice",
    [
        (["json"], "fetch python"),
        (["glaze==1.0"], "name alone"),
        (["glaze", "--from", ""], "it is empty"),
        (["glaze", "--from", "file://[a/b"], "Check the address"),
    ],
)
def test_a_slip_gets_its_own_advice(site, fetch, arguments, advice):
    install(site)
    assert advice in fetch(*arguments, status=2).stderr


WHOLE = archive({"a.c": "a", "b.c": "b"})
SECOND_HEADER = 1024


@pytest.mark.parametrize(
    "content",
    [
        WHOLE[:-8] + bytes(4) + WHOLE[-4:],
        WHOLE[:-4],
        gzip.decompress(WHOLE)[: SECOND_HEADER + 100],
        gzip.decompress(WHOLE)[:SECOND_HEADER],
        gzip.compress(gzip.decompress(WHOLE)[: SECOND_HEADER + 100]),
        gzip.decompress(WHOLE).replace(b"b.c", b"c.c"),
    ],
    ids=["checksum", "trailer", "in a header", "before a header", "cut and then packed", "header's checksum"],
)
def test_a_damaged_archive_does_not_replace_a_good_source(site, fetch, sources_home, tmp_path, content):
    install(site)
    good = write(sources_home / "glaze-1.0", GLAZE_SOURCE)
    (tmp_path / "glaze.tar.gz").write_bytes(content)
    assert "is damaged" in fetch("glaze", "--from", tmp_path / "glaze.tar.gz", status=2).stderr
    assert names_in(good) == ["glaze", "setup.py", "src"]


@pytest.mark.parametrize("requirement", ["glaze==", "glaze==+cpu"])
def test_an_empty_version_removes_nothing(fetch, sources_home, requirement):
    write(sources_home, {"glaze-1.0/a.c": "", "glaze-2.0/a.c": ""})
    assert "no version follows" in fetch("--remove", "glaze==1.0", requirement, status=2).stderr
    assert names_in(sources_home) == ["glaze-1.0", "glaze-2.0"]


def test_a_wheel_that_was_installed_as_a_file_leads_to_its_repository(site, index, fetched_state, repository):
    wheel = {"url": "file:///gone/glaze-1.0-py3-none-any.whl", "archive_info": {}}
    install(site, fields=IN_FORGE, direct_url_json=json.dumps(wheel))
    assert (fetched_state(), index.asked) == ("tagged", [])


def test_each_commit_of_a_fork_has_its_own_source(site, fetched_state, repository):
    for revision, state in (("HEAD~2", "built"), ("HEAD", "latest"), ("HEAD~2", "built")):
        commit = git(repository, "rev-parse", revision).strip()
        install(site, direct_url_json=json.dumps({"url": FORGE, "vcs_info": {"commit_id": commit}}))
        assert fetched_state() == state


def test_it_says_what_a_source_lacks(site, index, fetch):
    install(site)
    build = {
        ".gitmodules": '[submodule "clay"]\n\tpath = deps/clay\n[submodule "sand"]\n\tpath = deps/sand\n',
        "deps/sand/sand.h": "",
        "CMakeLists.txt": "FetchContent_Declare(silica GIT_REPOSITORY ../silica)",
        "tests/CMakeLists.txt": "FetchContent_Declare(checks URL ../checks.zip)",
        "subprojects/flux.wrap": "",
    }
    index.publish(archive({name: text for name, text in GLAZE_SOURCE.items() if not name.endswith(".c")} | build))
    assert (
        "It holds no native source, though the package is compiled. It lacks the submodules deps/clay. "
        "Its build may download flux, silica."
    ) in fetch("glaze").stderr
