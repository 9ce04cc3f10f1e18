import pytest
from bindnav.server.db import queries
from bindnav.server.db.jobs.job import Job
from bindnav.server.db.queries import Database, NotReady, Queries, lookup, query


class Shelves(Queries):
    """Each file holds a number."""

    def __init__(self, numbers):
        super().__init__(Database())
        self.numbers, self.ran = numbers, []
        self.db.set_ready([Job.PYTHON])

    def set(self, path, number):
        self.numbers[path] = number
        self.db.changed(Job.PYTHON, [path])
        self.ran.clear()

    @lookup(Job.PYTHON)
    def number(self, path):
        return self.numbers[path]

    @query
    def is_odd(self, path):
        self.ran.append(path)
        return self.number(path) % 2

    @query
    def count_odd(self):
        self.ran.append("count")
        return sum(map(self.is_odd, self.numbers))


@pytest.fixture
def shelves():
    made = Shelves({f"file{number}": number for number in range(20)})
    assert made.count_odd() == 10
    return made


def test_only_what_read_a_change_is_redone(shelves):
    shelves.set("file2", 3)
    assert (shelves.count_odd(), shelves.ran) == (11, ["file2", "count"])


def test_a_result_that_comes_out_the_same_stops_the_change(shelves):
    shelves.set("file2", 4)
    assert (shelves.count_odd(), shelves.ran) == (10, ["file2"])


def test_a_result_is_not_given_while_its_job_is_behind(shelves):
    shelves.ran.clear()
    shelves.db.set_ready([])
    with pytest.raises(NotReady):
        shelves.count_odd()
    shelves.db.set_ready([Job.PYTHON])
    assert (shelves.count_odd(), shelves.ran) == (10, [])


def test_a_result_that_was_freed_still_outdates_its_readers(shelves, monkeypatch):
    monkeypatch.setattr(queries, "QUERY_RESULTS", 0)
    for _ in range(3):
        shelves.db.free_unused()
        shelves.count_odd()
    assert len(shelves.db.results) == 1
    shelves.set("file2", 3)
    assert shelves.count_odd() == 11
