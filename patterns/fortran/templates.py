"""Templates such as `kiln.pyf.src`, in which a routine is written out once for each value of its placeholders.

! <real=s,d>
subroutine <real>fire(clay)
end subroutine <real>fire
"""

from collections.abc import Iterator, Mapping

from ..cpp.macros import Macro
from ..expression import pattern
from ..text import Span
from ..written import Piece, Written, copied

_RULE = pattern(r"< \s*+ (?P<name> \w++ ) \s*+ =(?!=) (?P<values> [^<>\n]*+ ) >")
_PLACEHOLDER = pattern(r"< (?: \s*+ (?P<name> \w++ ) \s*+ (?: =(?!=) [^<>\n]*+ )? | (?P<values> \w*+ , [\w,\\]*+ ) ) >")
_ROUTINE = pattern(r"""(?im)
    ^ (?! [ \t]*+ (?: ! | end ) | [c*] \s ) [^\n!]*? \b (?: subroutine | function ) [ \t]++ (?P<name> \w*+ < [^\n(]*+ )
    .*? (?: ^ [ \t]*+ end [ \t]*+ (?: subroutine | function | $ ) [^\n]*+ \n? | \Z )
""")
_EARLIER_VALUE = pattern(r"\\ (\d)")  # \0
_BUILT_IN = {"prefix": "s,d,c,z", "_c": "s,d,c,z"}


def rules_in(text: str) -> list[Macro]:
    """Those outside its routines, which also hold in the files that this one includes."""
    return [Macro(name, None, values) for name, values in _rules_in(_ROUTINE.sub("", text)).items()]


def _rules_in(text: str) -> dict[str, str]:
    return {rule["name"]: rule["values"] for rule in _RULE.finditer(text)}


def written_out(text: str, shared: Mapping[str, Macro]) -> Written:
    rules = _BUILT_IN | {name: macro.body for name, macro in shared.items()}
    return Written(_pieces(text, rules)) if _PLACEHOLDER.search(text) else Written.unchanged(text)


def _pieces(text: str, rules: dict[str, str]) -> Iterator[Piece]:
    done = 0
    for routine in _ROUTINE.finditer(text):
        own = _rules_in(routine[0])  # they hold further on only if no rule has had that name
        rules = own | rules | _rules_in(text[done : routine.start()])
        in_force = rules | own
        yield copied(text, done, routine.start())
        done = routine.end()
        found = _PLACEHOLDER.finditer(text, *routine.span())
        values = {each.span(): _values(each["values"] or in_force.get(each["name"], "")) for each in found}
        in_name = (own for (start, _), own in values.items() if routine.start("name") <= start < routine.end("name"))
        for number in range(max(map(len, in_name), default=0) or 1):
            yield from _one_copy(
                text, routine.span(), {span: own[number] for span, own in values.items() if own[number:]}
            )
    yield copied(text, done, len(text))


def _one_copy(text: str, routine: Span, values: dict[Span, str]) -> Iterator[Piece]:
    done, end = routine
    for span, value in values.items():
        yield from (copied(text, done, span[0]), Piece(value, span))
        done = span[1]
    yield from (copied(text, done, end), Piece("\n", (end, end)))


def _values(listed: str) -> list[str]:
    values = [value.strip() for value in listed.split(",")] if listed else []
    repeats = ((value, _EARLIER_VALUE.fullmatch(value)) for value in values)
    return [values[int(found[1]) % len(values)] if found else value for value, found in repeats]
