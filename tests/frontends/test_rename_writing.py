"""`rename --write` changes all files or none, and never leaves a part of one."""

import errno
import os
import signal
import subprocess
import sys

import pytest
from bindnav.server.navigator import Navigator, NotWritten, write_all
from conftest import write

USER = "import kiln\n" + "kiln.fire()\n" * 3 + f"# {'.' * 150_000}\n"  # more than a buffer holds
USERS = [f"user{number}.py" for number in range(4)]
# The command line, which sends itself a signal just before the given one of its operations on the users' files.
SIGNALLED = """
import os, runpy, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # a background job inherits these two as ignored
signal.signal(signal.SIGINT, signal.default_int_handler)
number, left = int(sys.argv.pop(1)), int(sys.argv.pop(1))

def count(frame, event, function):
    global left
    is_writing = event == "c_call" and frame.f_code.co_filename.endswith("rewriting.py")
    if is_writing and function.__name__ in ("write", "truncate", "replace") and not isinstance(function.__self__, str):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), number)

sys.setprofile(count)
runpy.run_module("bindnav.server", run_name="__main__")
"""


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def rename_with_signal(kiln, number, operation):
    arguments = [str(int(number)), str(operation), "rename", "kiln.fire", "go", "--write"]
    return subprocess.run([sys.executable, "-c", SIGNALLED, *arguments], cwd=kiln, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGUSR1", "SIGALRM"])
def test_a_signal_waits_until_every_file_is_written(kiln, name):
    before = contents(write(kiln, dict.fromkeys(USERS, USER)))
    done = rename_with_signal(kiln, signal.Signals[name], 10)
    assert done.returncode == (130 if name == "SIGINT" else -signal.Signals[name])
    assert "changed 16 places in 7 files" in done.stderr
    assert {(kiln / user).read_text() for user in USERS} == {USER.replace("fire", "go")}
    assert contents(kiln).keys() == before.keys()


@pytest.mark.parametrize("operation", [7, 8, 12, 14])
def test_a_kill_leaves_each_file_whole(kiln, tmp_path, operation):
    write(kiln, dict.fromkeys(USERS, USER))
    os.link(kiln / USERS[0], tmp_path / "elsewhere.py")
    assert rename_with_signal(kiln, signal.SIGKILL, operation).returncode == -signal.SIGKILL
    assert {(kiln / user).read_text() for user in USERS} <= {USER, USER.replace("fire", "go")}


def test_modes_and_links_stay(bindnav, kiln, tmp_path):
    write(tmp_path, {"kiln/script.py": USER, "target.py": USER, "other_name.py": USER})
    (kiln / "script.py").chmod(0o751)
    os.utime(kiln / "script.py", (0, 0))
    (kiln / "soft.py").symlink_to(tmp_path / "target.py")
    os.link(tmp_path / "other_name.py", kiln / "hard.py")
    before = contents(kiln)
    bindnav("rename", "kiln.fire", "go", "--write", cwd=kiln)
    changed = (kiln / "script.py", tmp_path / "target.py", tmp_path / "other_name.py")
    assert {path.read_text() for path in changed} == {USER.replace("fire", "go")}
    assert (kiln / "script.py").stat().st_mode & 0o777 == 0o751
    assert (kiln / "script.py").stat().st_mtime > 0  # or a build would not notice
    assert (kiln / "soft.py").is_symlink()
    assert (kiln / "hard.py").samefile(tmp_path / "other_name.py")
    assert contents(kiln).keys() == before.keys()


@pytest.fixture
def rewrites(kiln):
    navigator = Navigator([str(kiln)])
    yield navigator.rename("kiln.fire", "bake").result().rewrites
    navigator.close()


def fail(monkeypatch, function, calls, code):
    """Those calls of a function of `os` fail that have these numbers, counted from 1."""
    real, numbers = getattr(os, function), iter(range(1, 100))

    def failing(*arguments):
        if next(numbers) in calls:
            raise OSError(code, os.strerror(code))
        return real(*arguments)

    monkeypatch.setattr(os, function, failing)


def test_no_file_is_written_if_one_has_changed(kiln, rewrites):
    before = contents(write(kiln, {"studio.py": "# emptied"}))
    with pytest.raises(NotWritten, match=r"studio\.py: it has changed since it was read; no file is changed"):
        write_all(rewrites)
    assert contents(kiln) == before


@pytest.mark.parametrize(("function", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EBUSY)])
def test_a_failure_at_the_last_file_leaves_all_as_they_were(kiln, rewrites, monkeypatch, function, code):
    before = contents(kiln)
    fail(monkeypatch, function, [3], code)
    with pytest.raises(NotWritten, match=rf"studio\.py: it cannot be written: {os.strerror(code)}; no file is changed"):
        write_all(rewrites)
    assert contents(kiln) == before


def test_a_file_that_cannot_be_restored_is_named(kiln, rewrites, monkeypatch):
    fail(monkeypatch, "replace", range(2, 100), errno.EROFS)
    with pytest.raises(NotWritten, match=r"module\.cpp: .*; these could not be restored: \S*__init__\.py$"):
        write_all(rewrites)


def test_the_diff_is_a_patch_for_what_is_written(bindnav, tmp_path):
    rust = "#[pymodule]\nmod kiln {\n    #[cfg(unix)]\n    #[pyfunction]\n    fn fire() {}\n" + "\n" * 9
    rust += "    #[cfg(windows)]\n    #[pyfunction]\n    fn fire() {}\n}\n"
    files = {
        "lib.rs": rust,
        "app.py": "import kiln\n" + "".join("pass\n" * gap + "kiln.fire, kiln.fire\n" for gap in range(9)),
    }
    patched, written = write(tmp_path / "patched", files), write(tmp_path / "written", files)
    diff = bindnav("rename", "kiln.fire", "go", "--write", cwd=written).stdout
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=patched, check=True)
    assert [(patched / name).read_text() for name in files] == [(written / name).read_text() for name in files]
    assert "@@ -14,5 +15,6 @@" in diff
