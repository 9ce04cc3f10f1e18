import contextlib
import os
import pickle
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from bindnav.providers import scanning
from bindnav.providers.macros import MacroTable
from bindnav.server.db.cache import Cache, Row
from bindnav.server.db.jobs import scanner, workers
from bindnav.server.db.jobs.job import Job
from bindnav.server.features import jumps

FIRE = "src/module.cpp:17:10: kiln._core.fire\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(bindnav, kiln, encoding, newline):
    (kiln / "bindnav.toml").write_text("exclude = []\n")
    for file in filter(os.path.isfile, kiln.rglob("*")):
        comment = "// glaçure \f" if file.suffix in (".cpp", ".h") else "# glaçure"
        file.write_bytes((file.read_text() + comment).replace("\n", newline).encode(encoding))
    assert bindnav("definition", "studio.py:10:18", cwd=kiln).stdout == FIRE


def test_a_hostile_tree_gives_the_same_answer(bindnav, kiln):
    (kiln / "loop").symlink_to(kiln)
    (kiln / "src/up").symlink_to("..")
    (kiln / "self").symlink_to("self")
    (kiln / "dangling.cpp").symlink_to("gone.cpp")
    (kiln / "twin.cpp").symlink_to("src/module.cpp")
    (kiln / "folder.py").mkdir()
    (kiln / os.fsdecode(b"caf\xe9.cpp")).write_text("int f() {}")
    os.mkfifo(kiln / "pipe.cpp")
    os.mkfifo(kiln / ".gitignore")
    (kiln / "line.py").write_text("import kiln\nx = [" + "kiln.Pot, " * 20_000 + "]")
    (kiln / "open.cpp").write_text('PYBIND11_MODULE(other, m) { m.def("unclosed, /* { (')
    assert bindnav("definition", "kiln.fire", cwd=kiln).stdout == FIRE
    assert bindnav("references", "kiln.fire", cwd=kiln).stdout.count("\n") == 2


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("big.cpp", " " * 17 * 2**20, "limit of 16 MB"),
        ("deep.cpp", "PyMethodDef " + "{" * 10**6, "limit of 500"),
        ("deep.py", "Library(" + "(" * 5000 + ")" * 5001, "limit of 1,000"),
        (
            "bomb.cpp",
            '#define M0 m.def("x", f);\n' + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(50)) + "M50",
            "limit of 1,000,000 tokens",
        ),
        ("slow.cpp", "a" * 5000, "limit of 2 s"),
    ],
    ids=lambda value: value[:10],
)
def test_a_file_past_a_limit_is_skipped_with_one_warning(bindnav, kiln, name, text, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    (kiln / name).write_text(text)
    (kiln / "bindnav.toml").write_text(
        "[[patterns]]\nname = 'slow'\nnative = '(?P<name>(a|aa)+)\\1\\2[^a]'\npython = '(?P<name>never)'"
        * (name == "slow.cpp")
    )
    done = bindnav("implementation", "studio.py:9:27", cwd=kiln, status=1, preexec_fn=cap)
    (warning,) = [line for line in done.stderr.splitlines() if line.startswith(f"bindnav: {kiln / name}")]
    assert limit in warning
    assert bindnav("definition", "kiln.fire", cwd=kiln).stdout == FIRE


def test_a_failing_provider_costs_its_own_bindings_in_that_file(sample, monkeypatch, caplog):
    first, *rest = scanning.NATIVE
    monkeypatch.setattr(scanning, "NATIVE", (first._replace(scan=lambda file: 1 / 0), *rest))
    sample("""
        --- module.cpp
        PyMethodDef rows[] = {};
        PYBIND11_MODULE(_core, m) { m.def("«fire»", &f); }
        --- app.py
        from _core import fi│re
    """).check(jumps.definition)
    assert "module.cpp: its cpython bindings are left out" in caplog.text


def damage_rows(database):
    with sqlite3.connect(database) as connection:
        connection.execute("UPDATE results SET data = x'c1c1'")
    connection.close()


def make_foreign(database):
    database.unlink()
    with sqlite3.connect(database) as connection:
        connection.execute("CREATE TABLE results (other)")
    connection.close()


@pytest.mark.parametrize(
    "damage",
    [
        damage_rows,
        make_foreign,
        lambda file: file.write_bytes(b"junk" * 999),
        lambda file: os.truncate(file, 5000),
        lambda file: (file.unlink(), file.mkdir()),
    ],
)
def test_a_damaged_cache(bindnav, kiln, cache_home, damage):
    bindnav("definition", "kiln.fire", cwd=kiln)
    damage(*cache_home.glob("*.sqlite"))
    assert bindnav("definition", "kiln.fire", cwd=kiln).stdout == FIRE


def test_a_cache_whose_header_forbids_writing_is_rebuilt(bindnav, kiln, cache_home):
    bindnav("definition", "kiln.fire", cwd=kiln)
    (database,) = cache_home.glob("*.sqlite")
    with database.open("r+b") as file:
        file.seek(18)  # the version of SQLite that may write it
        file.write(b"\x09")
    done = bindnav("references", "kiln.fire", cwd=kiln)
    assert (done.returncode, done.stderr, database.read_bytes()[18]) == (0, "", 2)


def test_a_cache_that_cannot_be_written(bindnav, kiln):
    done = bindnav("definition", "kiln.fire", cwd=kiln, env=os.environ | {"XDG_CACHE_HOME": str(kiln / "studio.py")})
    assert (done.stdout, done.stderr.count("the cache cannot be used")) == (FIRE, 1)
    full = bindnav(
        "definition", "kiln.fire", cwd=kiln, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert full.stdout == FIRE


def test_old_caches_are_pruned(bindnav, kiln, cache_home):
    cache_home.mkdir(parents=True)
    for name, age in (("old", 90), ("recent", 2)):
        (cache_home / f"{name}.sqlite").touch()
        os.utime(cache_home / f"{name}.sqlite", (time.time() - age * 86400,) * 2)
    bindnav("definition", "kiln.fire", cwd=kiln)
    assert [(cache_home / f"{name}.sqlite").exists() for name in ("old", "recent")] == [False, True]


KILLED_IN_A_WRITE = """
import itertools, os, signal, sqlite3, sys
from bindnav.server.frontends.cli import main

connect, inserts = sqlite3.connect, itertools.count(1)

def die_in_a_batch(statement):
    if statement.startswith("INSERT") and next(inserts) == 100:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(die_in_a_batch)
    return connection

sqlite3.connect = traced
main()
"""


def test_processes_share_a_cache_in_which_one_was_killed_while_writing(kiln, cache_home):
    for number in range(600):
        (kiln / f"m{number}.cpp").write_text(f'PYBIND11_MODULE(m{number}, m) {{ m.def("f", &f); }}')
    arguments = ["dump", "--brief", kiln]
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, *arguments]).returncode == -signal.SIGKILL
    with contextlib.closing(sqlite3.connect(*cache_home.glob("*.sqlite"))) as database:
        ((written,),) = database.execute("SELECT count(*) FROM results")
    assert 50 < written < 99, "some batches are whole, and the one that was begun is lost"
    others = [
        subprocess.Popen([sys.executable, "-m", "bindnav.server", *arguments], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert [output.count(b'"function"') for output in {process.communicate()[0] for process in others}] == [601]


def test_a_worker_that_dies_loses_nothing(kiln):
    pool, request = workers.Workers(2, scanner.__name__), scanner.Request(str(kiln / "src/module.cpp"), "module.cpp")
    scan = scanner.Scanner(Job.BINDINGS, MacroTable())
    batches = pool.run(scan, [[request] * 40] * 10)
    results = next(batches)
    next(child for child in psutil.Process().children() if workers.__name__ in child.cmdline()).kill()
    results += [result for batch in batches for result in batch]
    pool.stop()
    assert results == [(request, scan(request))] * 400


def test_a_library_is_read_once_for_all_workspaces(sample, kiln, monkeypatch):
    def user(macro):
        return sample(f"""
            --- bindnav.toml
            extra-roots = ["{kiln}"]
            --- own.h
            #define {macro}(name) m.def(#name, &name);
            --- app.py
            from kiln._core import fi│re
        """)

    assert user("BIND").ask(jumps.implementation)
    read = []
    monkeypatch.setattr(
        scanner, "read_text", lambda path: read.append(os.path.basename(path)) or Path(path).read_text()
    )
    assert user("EXPORT").ask(jumps.implementation)
    assert set(read) == {"own.h"}


def test_opening_an_ignored_copy_adds_no_bindings(sample):
    project = sample("""
        --- .gitignore
        old/
        --- src/module.cpp
        PYBIND11_MODULE(_core, m) { m.def("«fire»", &fire); }
        --- old/module.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- old/app.py
        import _core
        _core.fi│re()
    """)
    for name in ("old/module.cpp", "old/app.py"):
        project.navigator.set_document(project.path(name), project.files[name])
    project.check(jumps.definition)


class Trap:
    """Unpickling it makes a folder."""

    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def test_a_cache_from_elsewhere_is_only_ever_read_as_data(bindnav, kiln, cache_home, tmp_path):
    expected = bindnav("dump", kiln).stdout
    with contextlib.closing(sqlite3.connect(*cache_home.glob("*.sqlite"))) as database:
        keys = database.execute("SELECT key, variant FROM results").fetchall()
    with contextlib.closing(Cache()) as cache:
        cache.put(Row(key, variant, pickle.dumps(Trap(tmp_path / "ran"))) for key, variant in keys)
    assert (bindnav("dump", kiln).stdout, (tmp_path / "ran").exists()) == (expected, False)


def test_rows_are_pruned_by_their_last_use_and_their_number(monkeypatch):
    with contextlib.closing(Cache()) as cache:
        cache.put([Row(1, 0, b"used"), Row(2, 0, b"unused"), *(Row(3, variant, b"") for variant in range(5))])
        assert [row.variant for row in cache.variants(3)] == [4, 3, 2]
        now = time.time()
        for days in (20, 40):
            monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
            assert cache.variants(1)
            cache.prune()
        assert (bool(cache.variants(1)), cache.variants(2)) == (True, [])
