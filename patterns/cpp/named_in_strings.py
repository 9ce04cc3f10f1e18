"""The names in a function's strings that may be those of kernels or ops.

compile("auto p = &heat_rows<4>;");
module.get_function("heat_rows");
"""

from collections.abc import Iterator

from ..expression import pattern
from ..text import Span

_STRING = pattern(r'" [ ]*+ "')  # as masked
_NAME = r"(?P<name> [^\W\d]\w*+ (?: :: \w++ )*+ )"
_INSTANTIATION = pattern(rf"\b (?! std:: | \w+_cast | template ) {_NAME} (*SKIP) <")
_WHOLE = pattern(rf"(?: &? :: | & )? {_NAME} (?: \. \w++ )?")  # an op's overload follows a dot
# Backwards from a string, to the call that it is given to or the variable that it is put in
_ASKS_BY_NAME = pattern(r"""(?r)
    \b (?= \w*? [a-z] ) \w*? (?i: schema | call | kernel | function | compile | jit | expression | launch ) \w*
    \s*+ (?: (?: < [^;(){}]*? > \s*+ )? \( (?: [\w&.>\s-]++ , )* | = ) \s*+
""")
_FARTHEST_CALL = 200  # characters before the string


def names_in_strings(code: str, text: str, body: Span) -> Iterator[tuple[str, int]]:
    """Each with its offset. `code` is the `text` masked."""
    for string in _STRING.finditer(code, *body):
        start, end = string.start() + 1, string.end() - 1
        if whole := _WHOLE.fullmatch(text, start, end):
            if _ASKS_BY_NAME.match(code, max(body[0], start - _FARTHEST_CALL), start - 1):
                yield whole["name"], whole.start("name")
        elif text.find("<", start, end) >= 0:
            yield from ((found["name"], found.start()) for found in _INSTANTIATION.finditer(text, start, end))
