"""What stands before the cursor in Python that is being typed, and so may not parse."""

from typing import NamedTuple

from ....patterns.expression import pattern
from ....patterns.languages import code_of
from ....patterns.python.nodes import Expression
from ....patterns.python.summary import Summary
from ...project import Project
from ...python.resolver.values import Values

# Backwards over `kiln.shelves[0].top()`
_OPERAND = pattern(r"""(?r)
    (?<! [\w.)\]"'] ) [^\W\d] \w*
    (?: \s* \. [ \t]* [^\W\d] \w* | (?P<group> [(\[{] (?: [^()\[\]{}]++ | (?&group) )*+ [)\]}] ) )*
""")
_MEMBER = pattern(r"(?r) \s* \. (?: [^\W\d] \w* )?")
_SIGN = pattern(r"(?r) [()\[\]{},]")
_KEYWORD = pattern(r"\s*+ (?P<name> \w++ ) \s*+ = (?! = )")
_BEGINNING = pattern(r"\s*+ \w*+")
_HEADER = pattern(r"(?r) \b (?: def | class ) [ ]+")
_FARTHEST = 20_000  # characters from the cursor back to the bracket of its call


class OpenCall(NamedTuple):
    """The call whose arguments the cursor is among."""

    callee: Values
    number: int  # of the argument that it is in
    keywords: tuple[str, ...]  # of the arguments before that
    keyword: str  # of that one, if it has one yet
    may_begin_keyword: bool


class Unfinished:
    def __init__(self, project: Project, path: str, offset: int) -> None:
        self._project, self._path, self._offset = project, path, offset
        self._text = project.sources.text(path)
        self._code = code_of(path, self._text)

    def receiver(self) -> Values | None:
        """Of `shelf.` or `shelf.si`. None if the cursor is after no dot."""
        member = _MEMBER.match(self._code, max(0, self._offset - _FARTHEST), self._offset)
        return self._operand_before(member.start()) if member else None

    def call(self) -> OpenCall | None:
        code, depth, commas = self._code, 0, list[int]()
        for sign in _SIGN.finditer(code, max(0, self._offset - _FARTHEST), self._offset):
            if sign[0] == ",":
                commas += [] if depth else [sign.end()]
            elif sign[0] in ")]}":
                depth += 1
            elif depth:
                depth -= 1
            elif sign[0] == "(" and _OPERAND.match(code, 0, sign.start()):
                return self._open_call(sign.start(), commas[::-1])
            else:  # the cursor is in a list or a tuple, which may be an argument
                commas.clear()
        return None

    def _open_call(self, opening: int, commas: list[int]) -> OpenCall:
        *earlier, start = opening + 1, *commas
        keywords = (found["name"] for at in earlier if (found := _KEYWORD.match(self._code, at)))
        own = _KEYWORD.match(self._code, start, self._offset)
        line = self._text[max(start, self._text.rfind("\n", 0, self._offset)) : self._offset]
        is_beginning = _BEGINNING.fullmatch(self._code, start, self._offset) is not None and "#" not in line
        callee = self._operand_before(opening)
        return OpenCall(callee, len(earlier), tuple(keywords), own["name"] if own else "", is_beginning)

    def _operand_before(self, end: int) -> Values:
        """Nothing if it is a guess."""
        found = _OPERAND.match(self._code, max(0, end - _FARTHEST), end)
        if found is None or _HEADER.match(self._code, 0, found.start()):
            return ()
        resolver = self._project.resolver
        resolver.inference.guessed = False
        values = resolver.any_of(self._path, _parsed_alone(self._text, *found.span()))
        return () if resolver.inference.guessed else values


def _parsed_alone(text: str, start: int, end: int) -> list[Expression]:
    """With the offsets that it has in the text."""
    padded = f"({' ' * (start - 1)}{text[start:end]})" if start else text[:end]
    return Summary(padded).module.body.expressions[-1:]
