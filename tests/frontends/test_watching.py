"""The server follows the disk, whatever happens there."""

import queue
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from bindnav.server.navigator import Listener, Navigator
from bindnav.server.workspace.watching import inotify
from bindnav.server.workspace.watching.recursive import TreeWatches
from conftest import git, write
from lsp_client import PATIENCE

MODULE = 'PYBIND11_MODULE(_core, m) { m.def("fire", &f); }\n'
WRITER = """
import itertools, os, sys
for number in itertools.count():
    with open(sys.argv[1].format(number % 50), "a") as file:
        file.write("x\\n")
    if number % 1000 == 0:
        os.remove(file.name)
"""


class Served:
    """A server on a root whose `app.py` uses `_core.fire`."""

    def __init__(self, client, root):
        self.client, self.script = client, write(root, {"app.py": "import _core\n_core.fire()\n"}) / "app.py"
        client.start(root).notification("bindnav/status")

    def leads_to(self, *files):
        expected = [f'{file}: PYBIND11_MODULE(_core, m) {{ m.def("«fire»' for file in files]
        self.client.until("definition", self.script, "_core.fi│re", expected)

    def follows_changes_in(self, folder):
        """Twice, since the first change may be found by the look that follows each new watch."""
        for name in ("first.cpp", "second.cpp"):
            write(folder, {name: MODULE})
            self.leads_to(name)
            (folder / name).unlink()
            self.leads_to()


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def test_a_root_that_is_a_link_and_is_then_pointed_elsewhere(launch, root, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(root)
    served = Served(launch(), link)
    served.follows_changes_in(root)
    other = shutil.copytree(root, tmp_path / "other")
    (tmp_path / "new link").symlink_to(other)
    (tmp_path / "new link").replace(link)
    served.follows_changes_in(other)


def test_a_folder_and_a_file_that_are_linked_in_before_they_exist(launch, root, tmp_path):
    (root / "native").symlink_to(tmp_path / "outside")
    (root / "linked.cpp").symlink_to(tmp_path / "alone.cpp")
    served = Served(launch(), root)
    served.follows_changes_in(tmp_path / "outside/src")
    for text, files in ((MODULE, ["linked.cpp"]), ("", [])):
        write(tmp_path, {"alone.cpp": text})
        served.leads_to(*files)
    write(tmp_path, {"outside/m.cpp": MODULE})
    served.leads_to("m.cpp")
    (root / "native").unlink()
    served.leads_to()


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda root: root.rename(root.with_name("old"))])
def test_a_root_that_is_removed_and_cloned_again(launch, root, tmp_path, remove):
    served = Served(launch(), write(root, {"src/m.cpp": MODULE}))
    served.leads_to("m.cpp")
    copy = shutil.copytree(root, tmp_path / "copy", ignore=lambda *_: ["m.cpp"])
    remove(root)
    shutil.copytree(copy, root)
    served.follows_changes_in(root / "src")


def test_an_extra_root_that_appears_later(launch, root, tmp_path):
    served = Served(launch(), write(root, {"bindnav.toml": 'extra-roots = ["../deps/kiln"]'}))
    assert "which is not a folder" in served.client.notification("window/showMessage")["message"]
    served.follows_changes_in(root)
    served.follows_changes_in(tmp_path / "deps/kiln/src")


def test_git_decides_anew_when_its_index_or_a_rule_above_the_root_changes(launch, root, tmp_path):
    git(tmp_path, "init", "-q")
    served = Served(launch(), write(root, {"src/m.cpp": MODULE}))
    served.leads_to("m.cpp")
    write(tmp_path, {".gitignore": "src/"})
    served.leads_to()
    git(root, "add", "-f", "src/m.cpp")
    served.leads_to("m.cpp")
    write(tmp_path, {"root/new.cpp": MODULE, "rules": "new.cpp"})
    served.leads_to("new.cpp", "m.cpp")
    git(root, "config", "core.excludesFile", str(tmp_path / "rules"))
    served.leads_to("m.cpp")


def test_a_source_that_is_rewritten_all_the_time_starves_no_diagnostics(launch, kiln):
    client = launch().start(kiln, capabilities={"textDocument": {"publishDiagnostics": {}}})
    stop = threading.Event()

    def rewrite():
        while not stop.wait(0.4):
            write(kiln, {"made.py": f"x = {time.monotonic()}"})

    client.notification("bindnav/status")
    threading.Thread(target=rewrite).start()
    try:
        client.edit(kiln / "studio.py", "from kiln import _core\n_core.fires()\n")
        for _ in range(50):
            message = client.wait_for(lambda _: True)
            if message["method"] == "textDocument/publishDiagnostics":
                break
        assert message["params"]["diagnostics"]
    finally:
        stop.set()


def test_the_unsaved_text_of_a_links_target_counts(launch, root, tmp_path):
    (root / "linked.cpp").symlink_to(write(tmp_path, {"far.cpp": MODULE}) / "far.cpp")
    served = Served(launch(), root)
    served.leads_to("linked.cpp")
    served.client.edit(tmp_path / "far.cpp", "")
    served.leads_to()


def test_ignored_folders_take_no_watches(launch, root):
    write(root, {f"{folder}/{number}/a.c": "" for folder in ("out", ".hidden") for number in range(50)})
    served = Served(launch(), write(root, {".gitignore": "out/", "src/a.c": ""}))
    served.follows_changes_in(root / "src")
    descriptors = Path(f"/proc/{served.client.process.pid}/fdinfo").iterdir()
    assert sum(file.read_text().count("inotify wd:") for file in descriptors) == 2


@pytest.mark.parametrize("file", ["train.log", "out/{}.o", "made{}.py", "made{}.h"])
def test_no_stream_of_events_starves_a_request(launch, root, file):
    write(root, {f"src/{number}/a.c": "" for number in range(500)} | {".gitignore": "out/", "out/a": ""})
    with subprocess.Popen([sys.executable, "-c", WRITER, root / file]) as writer:
        try:
            served = Served(launch(), root)
            served.follows_changes_in(root / "src/new")
            assert writer.poll() is None
        finally:
            writer.kill()


def test_without_watches_the_server_says_so_and_looks_at_each_save(root, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(28, "inotify watch limit reached")

    class Idle(Listener, threading.Event):
        idle = threading.Event.set

    monkeypatch.setattr(inotify.InotifyFD, "add_callback", refuse)
    navigator = Navigator([str(write(root, {"a/a.c": "", "b/b.c": ""}))])
    navigator.listener = Idle()
    navigator.keep_up()
    assert navigator.listener.wait(PATIENCE)
    write(root, {"b/m.cpp": MODULE})
    navigator.document_saved()
    found = navigator.definition("_core.fire").result(PATIENCE)
    navigator.close()
    assert (len(found), caplog.text.count("cannot be watched")) == (1, 1)


def test_the_watches_of_other_systems_report_paths_as_they_are_listed(root, tmp_path):
    write(tmp_path, {"root/ignored/a.c": "", "root/src/a.c": "", "outside/a.c": ""})
    (root / "linked").symlink_to(tmp_path / "outside")
    reported = queue.Queue()
    watches = TreeWatches(lambda path, _: reported.put(path), lambda: reported.put("lost"))
    for folder in (root, root / "linked", root / "src"):
        watches.add(str(folder))
    write(tmp_path, {"root/ignored/b.c": "", "root/src/b.c": "", "outside/b.c": ""})
    found = set()
    while len(found) < 2:
        found.add(reported.get(timeout=PATIENCE))
    watches.stop()
    assert found == {str(root / "src/b.c"), str(root / "linked/b.c")}
