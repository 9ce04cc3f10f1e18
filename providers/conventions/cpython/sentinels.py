"""Tables that Python reads up to a row of zeros, and that have none.

static PyMethodDef methods[] = {{"fire", fire, METH_O}};
"""

from collections.abc import Iterator

from ....patterns.expression import occurrences, pattern
from ....patterns.text import Span
from ...facts import Flaw, Text
from ...files import NativeFile

_OPEN_ARRAY = pattern(r"(?r) \[ \s* \] \s* =? \s*")  # one with a length is filled with zeros
_HAS_CONTENT = pattern(
    r"""\{ \s*+ (?: \. \w++ \s*+ = \s*+ )? (?: \( [\w\s*]++ \) \s*+ )? (?: " | Py_ (?! slot_end ) [a-z] )"""
)
_GIVES_FUNCTIONS = pattern(r"(?r) (?: PyModule_AddFunctions | Py_InitModule \d? ) \s* \( [^(),]+ , \s*")


def in_table(file: NativeFile, name: Span, brace: int, is_in_slot: bool) -> Iterator[Flaw]:
    """One that no slot is given may be read by its length."""
    source, rows = file.source, file.source.arguments(brace)
    if not (rows and _OPEN_ARRAY.match(source.code, name[1], brace) and _HAS_CONTENT.match(source.code, *rows[-1])):
        return
    start, end = rows[-1]
    is_one_row = source.brackets.closing[start] == end - 1
    is_given = is_in_slot or any(
        _GIVES_FUNCTIONS.match(source.code, 0, at) for at in occurrences(source.code, source[name])
    )
    if is_given and is_one_row and not source.includes_within((brace, source.brackets.closing[brace])):
        sentinel = "{0, NULL}" if "Py_" in source[start, end].partition(",")[0] else "{NULL}"
        message = f"`{source[name]}` does not end in `{sentinel}`, so Python reads past its end; add that row"
        last = file.marks.at(source.span(start, end))
        yield Flaw(
            "missing-sentinel",
            message,
            file.marks.at(source.span(*name)),
            Text("its last row", last),
            Text(f", {sentinel}", last),
        )
