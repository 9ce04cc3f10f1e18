"""Modules that a tool generates from files which we do not read. Knowing of them keeps namesakes from answering.

%module kiln                           // kiln.i, for SWIG
python module _kiln                    ! kiln.pyf, for f2py
"""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ..facts import Unread
from ..files import TextFile
from ..provider import Provider

_SWIG_MODULE = pattern(r"""(?m) ^ [ \t]*+ %module \s*+ (?: \( [^()]*+ \) \s*+ )? "? (?P<name> \w++ )""")
_F2PY_MODULE = pattern(r"(?m) ^ [ \t]*+ python [ ]++ module [ ]++ (?P<name> \w++ )")


def scan(file: TextFile) -> Iterator[Unread]:
    for found in _SWIG_MODULE.finditer(file.text):
        yield from (Unread(found["name"], "SWIG"), Unread(f"_{found['name']}", "SWIG"))
    yield from (Unread(found["name"], "f2py") for found in _F2PY_MODULE.finditer(file.text))


PROVIDER = Provider(
    "generated",
    markers=("%module", "python module"),
    scan=scan,
    names=("*.i", "*.swg", "*.pyf", "*.pyf.src", "*.pyf.in"),
)
