import itertools
import os
import threading
import time

import pytest
from bindnav.server.db.jobs.job import Job
from bindnav.server.db.queries import Database
from bindnav.server.db.queue import Priority
from bindnav.server.navigator import Navigator, Outdated
from bindnav.server.python.resolver.values import PythonFunction
from sample import PATIENCE


@pytest.fixture
def project(sample):
    return sample("""
        --- app.py
        x = 1
        --- other.py
        y = 2
    """)


class Endless:
    """A question that looks things up until it is let go."""

    def __init__(self):
        self.begun, self.let_go, self.attempts = threading.Event(), threading.Event(), 0

    def __call__(self, project):
        self.attempts += 1
        self.begun.set()
        while not self.let_go.wait(0.001):
            project.store.require(Job.LISTING)
        return "done"


def begin(project, *arguments):
    question = Endless()
    future = project.navigator.ask(question, *arguments)
    assert question.begun.wait(PATIENCE)
    return question, future


@pytest.mark.parametrize("priority", [Priority.ASKED, Priority.DECORATION, Priority.BACKGROUND])
def test_the_users_question_overtakes_a_long_one_which_then_goes_on(project, priority):
    question, future = begin(project, priority)
    assert project.text(project.path("app.py")).startswith("x = 1")
    assert not future.done()
    question.let_go.set()
    assert future.result(PATIENCE) == "done"


def test_waiting_questions_are_answered_by_priority_and_then_in_order(project):
    question, _ = begin(project, Priority.ASKED)
    order = []
    asked = [(Priority.BACKGROUND, "last"), (Priority.DECORATION, "first"), (Priority.DECORATION, "second")]
    futures = [project.navigator.ask(lambda _, name=name: order.append(name), priority) for priority, name in asked]
    question.let_go.set()
    for future in futures:
        future.result(PATIENCE)
    assert (order, question.attempts) == (["first", "second", "last"], 1)


def test_a_cancelled_question_is_stopped(project):
    _, future = begin(project, Priority.ASKED)
    assert future.cancel()
    assert project.navigator.ask(lambda _: "next", Priority.BACKGROUND).result(PATIENCE) == "next"


def test_only_an_edit_to_its_own_document_outdates_a_question(project):
    question, future = begin(project, Priority.ASKED, project.path("app.py"))
    project.navigator.set_document(project.path("other.py"), "y = 3")
    project.navigator.set_document(project.path("app.py"), project.files["app.py"])  # opened as it is saved
    project.navigator.disk_changed()
    assert not question.let_go.wait(0.1)
    assert (future.done(), question.attempts) == (False, 1)
    project.navigator.set_document(project.path("app.py"), "x = 2")
    with pytest.raises(Outdated):
        future.result(PATIENCE)


def test_a_question_that_fails_costs_only_itself(project):
    with pytest.raises(ZeroDivisionError):
        project.about_project(lambda _: 1 / 0)
    assert project.about_project(lambda _: "next") == "next"


@pytest.mark.parametrize("new", ["import os\n\n\ndef load():\n    return fire\n", None])
def test_a_file_that_proves_newer_than_the_snapshot_is_taken_in_before_the_answer(sample, new):
    """Remembered results hold offsets in the old text."""
    project = sample("""
        --- kiln.py
        def load():
            return fire
        --- app.py
        from kiln import load
        load()
    """)
    kiln = project.path("kiln.py")

    def name_of_function(each):
        (call,) = each.sources.module(project.path("app.py")).body.calls.values()
        values = each.resolver.evaluate(project.path("app.py"), call.function)
        return [each.resolver.scope(value).name for value in values if isinstance(value, PythonFunction)]

    assert project.about_project(name_of_function) == ["load"]
    project.about_project(lambda each: each.sources.release(kiln))
    os.remove(kiln)
    if new:
        project.write("kiln.py", new)
    assert project.about_project(name_of_function) == (["load"] if new else [])


def test_a_file_that_never_rests_does_not_hold_up_the_answer(project):
    def rewrite_and_read(each):
        each.store.require(Job.LISTING)
        project.write("other.py", "#" * next(sizes))
        each.sources.release(project.path("other.py"))
        return each.sources.text(project.path("other.py"))

    sizes = itertools.count(20)
    assert project.about_project(rewrite_and_read).startswith("#")


def test_closing_cancels_what_waits_for_the_uses(tmp_path):
    navigator = Navigator([str(tmp_path)])
    navigator.ask(Endless())
    waiting = [navigator.dump(), navigator.dump()]
    navigator.close()
    assert [future.cancelled() for future in (*waiting, navigator.dump())] == [True] * 3


def test_a_question_after_an_edit_overtakes_a_long_one(project):
    question, future = begin(project, Priority.ASKED)
    project.navigator.set_document(project.path("app.py"), "x = 2")
    assert project.text(project.path("app.py")) == "x = 2"
    question.let_go.set()
    assert future.result(PATIENCE) == "done"


def test_no_stream_of_edits_and_questions_starves_a_long_one(project):
    def long_and_forgetful(each):
        for _ in range(30):
            each.store.require(Job.PYTHON, Job.BINDINGS)
            time.sleep(0.01)

    future, deadline = project.navigator.ask(long_and_forgetful), time.monotonic() + PATIENCE
    while not future.done() and time.monotonic() < deadline:
        project.navigator.set_document(project.path("app.py"), f"x = {time.monotonic()}")
        project.navigator.set_document(project.path("module.cpp"), f"// {time.monotonic()}")
        project.navigator.ask(lambda _: None)
        time.sleep(0.002)
    assert future.done()


def test_a_question_that_is_a_little_slow_overtakes_a_long_one(project):
    def a_little_slow(each):
        for _ in range(20):
            each.store.require(Job.LISTING)
            time.sleep(0.01)
        return "first"

    question, future = begin(project, Priority.ASKED)
    assert project.about_project(a_little_slow) == "first"
    question.let_go.set()
    assert future.result(PATIENCE) == "done"


def test_linking_the_native_bindings_does_not_wait_for_python_to_be_read(sample, monkeypatch):
    project = sample("""
        --- setup.py
        setup(ext_modules=[Extension("kiln._core", ["module.cpp"])])
        --- module.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("fire", &fire); }
    """)
    awaited, require = set(), Database.require
    monkeypatch.setattr(Database, "require", lambda db, job: (awaited.add(job), require(db, job)))
    project.navigator.ask(lambda each: each.linker.prepare()).result(PATIENCE)
    assert Job.BINDINGS in awaited
    assert Job.PYTHON not in awaited
