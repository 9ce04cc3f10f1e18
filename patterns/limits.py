"""What one file may cost. A file past a limit is skipped with a warning; docs/limits.md lists them."""

FILE_BYTES = 16 * 2**20
BRACKET_DEPTH = 500
PYTHON_DEPTH = 150
MACRO_DEPTH = 100
MACRO_TOKENS = 300_000
PATTERN_SECONDS = 2.0


class UnusableFile(Exception):
    """The file cannot be read as source. The message gives the cause and leaves the path to the caller."""
