"""The rows of a table that a loop goes through.

static struct { const char* name; int value; } heats[] = {{"WARM", 600}, {"HOT", 1280}};
for (i = 0; i < 2; i++) add(module, heats[i].name, heats[i].value);
"""

from ..patterns.expression import WORD, pattern
from ..patterns.text import Span
from .files import NativeFile

_CELL = pattern(r"""
    (?: \( [\w\s*]++ \) \s*+ )?                                             # (char*)
    (?P<table> \w++ ) \s*+ (?: \[ [^\[\]]++ \] \s*+ \. | -> ) \s*+ \w++     # table[i].name   row->name
""")


def rows_read_by(file: NativeFile, part: Span) -> list[int]:
    """The opening brace of each row of the table that a loop reads with `table[i].name` or `row->name`."""
    code, (use, end) = file.source.code, part
    cell = _CELL.fullmatch(code, use, end)
    value = _latest_value(file, cell["table"], use) if cell else None
    if value is not None and not code.startswith("{", value):  # row = &table[0]
        table = WORD.search(code, *file.source.brackets.expression(value))
        value = _latest_value(file, table[0], use) if table else None
    if value is None or not code.startswith("{", value):
        return []
    return [row for row, _ in file.source.arguments(value) if code[row] == "{"]


def _latest_value(file: NativeFile, name: str, use: int) -> int | None:
    """Where the value begins in the last `name = value` before `use`."""
    history = file.handles.variables.history(name, None)
    ends = [assignment.end for assignment in history if assignment.sign == "=" and assignment.end < use]
    return file.source.brackets.skip_space(ends[-1]) if ends else None
