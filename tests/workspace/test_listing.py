"""Which files are read."""

import contextlib
import os
import random
import shutil

import pytest
from bindnav.server.workspace.files.lister import Changes, Lister
from bindnav.server.workspace.reading import fingerprint_of
from bindnav.server.workspace.settings import Settings
from conftest import git, write

FOLDERS = ["a", "b", "src", "Out", "é", "a b"]
NAMES = ["m.cpp", "m.hpp", "x1.c", "X2.c", "keep.c", "é.py", "#n.py", "!n.py", "a b.py", "[k].py", "-.h", "b"]
GLOBS = [
    *FOLDERS,
    *NAMES,
    *"* * * ** ** *** *.c *.?pp ?.py ??.py x* *.[c-a]pp *.[!c]pp [a-b] [^a] x[[:digit:]].c [[:upper:]]* [[:no:]]*".split(),
    *r"\#n.py \!n.py \[k].py [[]k].py []-]* [+-9]* [a- m.cpp\ *.{c,py} a\ b out x**.c [\]a]".split(" "),
]


def listed(root, *other_roots, **settings):
    listing = Lister().update([str(each) for each in (root, *other_roots)], Settings(**settings), Changes())
    return sorted(os.path.relpath(path, root) for path in listing.files)


def empty(*names):
    return dict.fromkeys(names, "")


def random_path(rng, names):
    return "/".join([*rng.choices(FOLDERS, k=rng.randint(0, 3)), rng.choice(names)])


def random_rules(rng):
    def rule():
        glob = "/".join(rng.choices(GLOBS, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + glob + rng.choice(["", "", "", "/", " ", "\r"])

    return "\n".join(rule() for _ in range(rng.randint(1, 7)))


def try_to_write(root, name, text=""):
    with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # `b` names files and folders
        write(root, {name: text})


def listed_by_git(root):
    names = git(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0")
    return sorted(name for name in names if name.endswith((".c", "pp", ".h", ".py")))


@pytest.mark.parametrize("seed", range(10))
def test_the_files_are_those_that_git_lists(tmp_path, git_home, seed):
    rng, hidden_somewhere = random.Random(seed), False
    for number in range(20):
        top = write(tmp_path / str(number), empty("root/m.cpp"))
        write(git_home, {"ignore": ""})
        git(top, "init", "-q")
        git(top, "config", "core.ignoreCase", rng.choice(["false", "false", "true"]))
        for _ in range(50):
            try_to_write(top / "root", random_path(rng, NAMES))
        everything = listed(top / "root")
        git(top / "root", "--literal-pathspecs", "add", "-f", "--", *rng.sample(everything, 4))
        for _ in range(5):
            try_to_write(top / "root", random_path(rng, [".gitignore"]), random_rules(rng))
        # The one exception, that rules from above never hide a whole root, has its own test.
        for file in (top / ".gitignore", top / ".git/info/exclude", git_home / "ignore"):
            write(file.parent, {file.name: random_rules(rng) + "\n!/root\n!/root/?"})
        for root in (top, top / "root"):
            assert listed(root) == listed_by_git(root), f"in {root}"
        hidden_somewhere |= listed(top / "root") != everything
    assert hidden_somewhere


@pytest.mark.parametrize("seed", range(10))
def test_after_any_changes_the_listing_equals_a_fresh_one(tmp_path, seed):
    rng, root, lister = random.Random(seed), write(tmp_path / "root", empty("m.cpp")), Lister()
    outside = write(tmp_path / "outside", empty("far.c", "inner/farther.c"))
    git(root, "init", "-q")
    kept, sizes = lister.update([str(root)], Settings(), Changes()), set()
    for step in range(120):
        action = rng.choice(["file"] * 5 + ["rules", "rules", "remove", "move", "link", "track", "environment"])
        name = random_path(
            rng, {"file": NAMES, "rules": [".gitignore"], "environment": ["pyvenv.cfg"]}.get(action, FOLDERS)
        )
        path, changed = root / name, {str(root / name)}
        if os.path.realpath(path) != str(path):
            continue
        with contextlib.suppress(OSError):
            if action == "remove":
                shutil.rmtree(path)
            elif action == "move":
                changed.add(str(path.rename(root / rng.choice(FOLDERS))))
            elif action == "link":
                path.symlink_to(rng.choice([outside, outside / "inner", root / "a", tmp_path]))
            elif action == "track":
                git(root, "add", "-f", rng.choice([".", "m.cpp"]))
                changed = set()
            else:
                write(root, {name: random_rules(rng)})
        # A watch reports a path as it is listed, and polling finds the rest.
        changed |= {
            through + each[len(real) :]
            for each in changed
            for real, through in kept.links.items()
            if each.startswith(real + "/")
        }
        changed |= {polled for polled, fingerprint in kept.polled if fingerprint_of(polled) != fingerprint}
        kept = lister.update([str(root)], Settings(), Changes(changed))
        assert list(kept.files.items()) == list(Lister().update([str(root)], Settings(), Changes()).files.items()), step
        sizes.add(len(kept.files))
    assert len(sizes) > 3


def test_a_new_file_costs_its_own_folder(tmp_path, monkeypatch):
    write(tmp_path, empty("a/one.c", "a/deep/two.c", "b/three.c"))
    lister, scanned, scandir = Lister(), [], os.scandir
    lister.update([str(tmp_path)], Settings(), Changes())
    monkeypatch.setattr(os, "scandir", lambda path: scanned.append(path) or scandir(path))
    write(tmp_path, empty("a/new.c"))
    assert len(lister.update([str(tmp_path)], Settings(), Changes({str(tmp_path / "a/new.c")})).files) == 4
    assert scanned == [str(tmp_path / "a")]


def test_the_exceptions_to_gits_rules(tmp_path):
    read = ["csrc/generated/table.cpp", "out/wanted/a.c", "src/a.c", "third_party/dep/a.c"]
    passed_over = [
        "build/lib.linux/kiln/a.py",
        "env/pyvenv.cfg",
        "env/a.py",
        "node_modules/a.c",
        ".tox/a.py",
        "old/a.c",
    ]
    write(
        tmp_path, empty(*read, *passed_over, "out/a.c", "a.txt") | {".gitignore": "generated/\nthird_party/dep\nout/"}
    )
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", *passed_over)
    assert listed(tmp_path, include=("out/wanted",), exclude=("old",)) == read


def test_a_backward_range_in_exclude(tmp_path):
    assert listed(write(tmp_path, empty("m.cpp", "m.hpp")), exclude=("*.[c-a]pp", "[", "\\")) == ["m.hpp"]


def test_twenty_thousand_rules(tmp_path):
    rules = "\n".join(f"**/out{number}/*.c\n*{number}_gen*.c" for number in range(10_000))
    assert listed(write(tmp_path, empty("a/out9999/m.c", "m9999_gen.c", "m.c") | {".gitignore": rules})) == ["m.c"]


@pytest.mark.parametrize("rule", ["*", "work", "work/*", "/work/kiln/", "kiln", "work/kiln/*", "work/**"])
def test_rules_from_above_never_hide_a_root(tmp_path, rule):
    write(tmp_path, empty("work/kiln/src/m.c") | {".gitignore": rule})
    git(tmp_path, "init", "-q")
    assert listed(tmp_path / "work/kiln") == ["src/m.c"]


def test_rules_from_above_never_touch_a_library(tmp_path, git_home):
    write(tmp_path, empty("app/a.py", "app/a.c", "one/b.c", "two/c.h", "app/d.h") | {".gitignore": "*.c"})
    write(git_home, {"ignore": "*.h"})
    git(tmp_path, "init", "-q")
    git(tmp_path / "two", "init", "-q")
    assert listed(tmp_path / "app", extra_roots=("../one", "../two")) == ["../one/b.c", "../two/c.h", "a.py"]


def test_a_linked_work_tree_and_an_ignored_submodule(tmp_path):
    main = write(tmp_path / "main", empty("kept.c", "libs/dep/inner.c") | {".gitignore": "*.c\nlibs/"})
    for repository in (main / "libs/dep", main):
        git(repository, "init", "-q")
        git(repository, "add", "-f", "--no-warn-embedded-repo", ".")
        git(repository, "commit", "-qm", "all")
    git(main, "worktree", "add", "-q", "../other")
    write(tmp_path, empty("other/new.c", "other/mine.h") | {"main/.git/info/exclude": "mine.h"})
    assert (listed(main), listed(tmp_path / "other")) == (["kept.c", "libs/dep/inner.c"], ["kept.c"])


def test_a_repository_cannot_make_git_run_a_program(tmp_path):
    root = write(tmp_path / "root", empty("kept.c") | {".gitignore": "*.c"})
    git(root, "init", "-q")
    git(root, "add", "-f", "kept.c")
    git(root, "config", "core.fsmonitor", f"touch {tmp_path / 'ran'}; false")
    assert (listed(root), (tmp_path / "ran").exists()) == (["kept.c"], False)


def test_without_git_a_warning_says_what_is_left_out(tmp_path, monkeypatch, caplog):
    write(tmp_path, empty("kept.c", "m.h") | {".gitignore": "*.c"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "-f", "kept.c")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert listed(tmp_path) == ["m.h"]
    assert "tracked files that match an ignore rule are left out, because git failed" in caplog.text


def test_a_file_system_on_which_every_inode_is_0(tmp_path, monkeypatch):
    root, stat = write(tmp_path / "root", empty("a/one.c", "b/two.c", "../outside/three.c")), os.stat
    (root / "linked").symlink_to(tmp_path / "outside")
    (tmp_path / "outside/loop").symlink_to(tmp_path / "outside")

    def without_inode(*arguments, **options):
        mode, _, *rest = stat(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", without_inode)
    assert listed(root) == ["a/one.c", "b/two.c", "linked/three.c"]


def test_roots_inside_one_another_list_each_file_once(tmp_path):
    root = write(tmp_path / "root", empty("a.c", "sub/b.c"))
    (tmp_path / "alias").symlink_to(root / "sub")
    assert listed(root, root / "sub") == listed(root, tmp_path / "alias") == ["a.c", "sub/b.c"]


def test_a_link_counts_unless_its_target_is_read_anyway(tmp_path):
    root = write(tmp_path / "root", empty("z/m.c", "out/made.c", ".store/s.c", "../far.c") | {".gitignore": "out/"})
    links = {"a": "z", "twin.c": "z/m.c", "made.c": "out/made.c", "src": ".store", "x.c": "../far.c", "y.c": "../far.c"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert listed(root) == ["made.c", "src/s.c", "x.c", "z/m.c"]


def test_an_empty_git_folder_is_no_repository(tmp_path):
    write(tmp_path, empty("src/old.c", "src/m.c", "src/.git/nothing") | {".gitignore": "old.c"})
    assert listed(tmp_path) == ["src/m.c"]


def test_a_folder_that_cannot_be_read_is_reported(sample, monkeypatch, caplog):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    project = sample("--- locked/app.py")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert list(project.navigator.status().result().skipped) == [project.path("locked")]
    assert "locked: skipped, because the folder cannot be read: Permission denied" in caplog.text
