"""Enumerations that a project's own macro makes from a list, at run time and out of our sight.

KILN_DECLARE_ENUM("Glaze", "IntEnum", {"MATT", Glaze::Matt}, {"GLOSS", Glaze::Gloss});
"""

from collections.abc import Iterator

from ....patterns.expression import pattern
from ....patterns.text import Span
from ...facts import Binding, Escape, Fact, Host, Made, NativeClass, Text
from ...files import NativeFile

_LISTING = pattern(r"""
    \b (?= \w*? (?: ENUM | FLAGS ) ) [A-Z] [A-Z\d_]*+ \s*+ \( \s*+
    (?: [\w:]++ \s*+ , \s*+ )*+ " (?P<name> [ ]++ ) " (?: \s*+ , \s*+ (?: " [ ]*+ " | [\w:]++ ) )*+
    (?P<rows> (?: \s*+ , \s*+ \{ \s*+ " [ ]++ " \s*+ , [^{}]*+ \} )++ )
""")
_MEMBER = pattern(r"""\{ \s*+ " ([ ]++) """)
_FIRST_PLACE = 2_000_000  # apart from the other places of the same file


def listed_enums(file: NativeFile, convention: str) -> Iterator[Fact]:
    """The macro's use is read as it is written, since nothing that we know is left of it once it is expanded."""
    text, code = file.source.as_written

    def name_at(span: Span) -> Text:
        return file.name(text[slice(*span)], span)

    for number, found in enumerate(_LISTING.finditer(code) if "ENUM" in code or "FLAGS" in code else ()):
        name, class_ = name_at(found.span("name")), Made(_FIRST_PLACE + number)
        if name.value.isidentifier():
            yield from (
                NativeClass(class_, is_enum=True, python_base="enum.IntFlag"),
                Escape(class_, "makes it with a macro"),
            )
            yield Binding(name, "class", convention, (Host(),), value=class_, is_fallback=True)
            for member in _MEMBER.finditer(code, *found.span("rows")):
                yield Binding(name_at(member.span(1)), "constant", convention, (class_,))
