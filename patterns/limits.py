"""What one file may cost. A file past a limit is skipped with a warning; docs/limits.md lists them."""

import sys

FILE_BYTES = 16 * 2**20
NOTEBOOK_BYTES = 256 * 2**20  # with its outputs
BRACKET_DEPTH = 500
PYTHON_DEPTH = 1000  # each call in a chain of methods counts twice
MACRO_DEPTH = 100
MACRO_TOKENS = 1_000_000
PATTERN_SECONDS = 2.0

# Reading a level of Python's syntax takes up to five calls, and a step of inference about ten.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * PYTHON_DEPTH))


class UnusableFile(Exception):
    """The file cannot be read as source. The message gives the cause and leaves the path to the caller."""


class TransientError(UnusableFile):
    """The cause may not lie in the file, as with a failing disk or a busy machine, so another try may succeed."""


def deeper(depth: int) -> int:
    """The depth inside one more bracket."""
    if depth >= BRACKET_DEPTH:
        raise UnusableFile(f"its brackets nest deeper than the limit of {BRACKET_DEPTH}")
    return depth + 1
