"""A change that cannot be followed to its tests."""

from typing import NamedTuple


class LostChange(NamedTuple):
    path: str
    line: int | None  # from 0, or None for the whole file
    cause: str  # as the end of a sentence: "it is outside any function"
    tests: int = 0  # how many files of tests it was widened to
