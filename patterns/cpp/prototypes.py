"""What a header declares: functions with or without bodies, classes and their members, enumerations and variables.

A generator of bindings reads the same. An outline has only what is defined.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..expression import WORD, Match, pattern
from ..text import Span
from .brackets import Brackets
from .names import Name, name_before, tidy
from .outline import without_specifiers

_BOUNDARY = pattern(r"[;{(] | \Z")
_ACCESS = pattern(r"\b (?P<access> public | protected | private ) \s*+ :(?!:)")
_TEMPLATE = pattern(r"\b template \s*+ (?=<)")
_NAMESPACE = pattern(r'(?r) \b (?: namespace \b \s*+ (?P<name> [\w:]*+ ) | extern \s*+ "\s*+" ) \s*+')
_CLASS = pattern(r"""
    \b (?P<key> class | struct | union | enum ) \b (?: \s++ (?P<scoped> class | struct ) \b )? \s*+
    (?: \w++ \s*+ \( [^(){};]*+ \) \s*+ | \w++ \s++ (?! final \b | : | \Z ) )*+          # KILN_API, MARK(x)
    (?P<name> \w++ )? \s*+ (?P<specialised> < [^{};]*? > \s*+ )?? (?: \w++ \s*+ )?          # Shelf final
    (?: :(?!:) (?P<bases> [^{};()]*+ ) )? \Z
""")
_NO_DECLARATION = pattern(r"\b (?: typedef | using | friend | static_assert | return ) \b | = \s*+ delete \b")
_FORWARD = pattern(r"\s*+ (?: class | struct | union | enum ) \s++ (?: [A-Z\d_]++ \s++ )? \w++ \s*+")
_TYPEDEF_NAME = pattern(r"\s*+ (?P<name> \w++ ) \s*+ [;,]")  # after `typedef struct {…}`
_MACRO_CALL = pattern(
    r"\b (?: [A-Z][A-Z\d]*+ _ [A-Z\d_]++ | __attribute__ ) \s*+ (?P<group> \( (?: [^()]++ | (?&group) )*+ \) )"
)
_ENDS_HEAD = pattern(r"(?<! operator [\s=!<>+*/|&-]* ) = | \) [\w\s]*+ :(?!:)")  # an initialiser, also a constructor's
_DECLARATOR = pattern(r"(?r) \b (?!\d) (?P<name> \w++ ) \s*+ (?: \[ [^\[\]]*+ \] \s*+ )*+ (?: : \s*+ \d++ \s*+ )?")
_BASE = pattern(r"\b (?: public | virtual | [A-Z\d]++ _ [A-Z\d_]++ ) \b")
_NO_NAMES = frozenset("void int char long short float double bool unsigned noexcept throw decltype alignas".split())

Kind = Literal["namespace", "class", "enum", "enumerator", "function", "variable"]


class Declaration(NamedTuple):
    kind: Kind
    name: str  # empty for a class, an enumeration or a namespace that has none
    span: Span  # of the name
    lead: str = ""  # what stands before the name: `KILN_API static Pot*`
    parameters: str = ""  # of a function; or an enumerator's value
    bases: tuple[str, ...] = ()
    members: tuple["Declaration", ...] = ()
    is_public: bool = True
    is_template: bool = False
    is_scoped: bool = False  # `enum class`

    @property
    def type(self) -> str:
        """Of a variable, or of a function's result."""
        return without_specifiers(_MACRO_CALL.sub("", self.lead))


def declarations(brackets: Brackets, start: int = 0, end: int | None = None) -> list[Declaration]:
    """The last needs no semicolon, as in a macro's argument."""
    return list(_Reader(brackets, "", True).read(start, len(brackets.code) if end is None else end))


class _Reader:
    """Of one block, which is the body of `class_` if that is given."""

    def __init__(self, brackets: Brackets, class_: str, is_public: bool) -> None:
        self._brackets, self._code, self._class, self._is_public = brackets, brackets.code, class_, is_public

    def read(self, start: int, end: int) -> Iterator[Declaration]:
        at, parentheses = start, list[int]()
        while at <= end and (found := _BOUNDARY.search(self._code, at, end)):
            boundary = found.start()
            at = self._brackets.closing.get(boundary, boundary) + 1
            if found[0] == "(":
                parentheses.append(boundary)
                continue
            start, is_template = self._after_labels(start, boundary)
            own = self._statement(start, boundary, [each for each in parentheses if each > start])
            yield from (
                each._replace(is_public=self._is_public, is_template=is_template or each.is_template) for each in own
            )
            start, parentheses = at, []

    def _after_labels(self, start: int, end: int) -> tuple[int, bool]:
        """The offset after `public:` and `template <…>`, and whether there is the latter."""
        for label in _ACCESS.finditer(self._code, start, end):
            start, self._is_public = label.end(), label["access"] == "public"
        template = _TEMPLATE.search(self._code, start, end)
        after = self._brackets.template_end(template.end()) if template else None
        return self._brackets.skip_space(after or start, end), template is not None

    def _statement(self, start: int, end: int, parentheses: list[int]) -> list[Declaration]:
        code, has_body = self._code, self._code.startswith("{", end)
        if has_body and (namespace := _NAMESPACE.match(code, start, end)):
            return self._namespace(namespace, end)
        if has_body and (head := _CLASS.search(code, start, end)) and "=" not in code[start : head.start()]:
            return [] if head["specialised"] else [self._class_or_enum(head, start)]
        if _NO_DECLARATION.search(code, start, end) or _FORWARD.fullmatch(code, start, end):
            return []
        rest = _ENDS_HEAD.search(code, start, end)
        head_end = rest.end() if rest else end
        if callee := self._callee([each for each in parentheses if each < head_end], start):
            name, opening = callee
            lead, parameters = code[start : name.start], code[opening + 1 : self._brackets.closing[opening]]
            function = Declaration("function", name.last, name.span, lead, " ".join(parameters.split()))
            has_macro_as_type = _MACRO_CALL.sub("", lead).strip() and not name.last.isupper()  # KILN_BOOL is_hot()
            is_declaration = function.type or has_macro_as_type or name.last == self._class
            return [function] if is_declaration and name.text == name.last else []
        return [] if "(" in _MACRO_CALL.sub("", code[start:head_end]) else list(self._variables(start, end))

    def _namespace(self, head: Match, brace: int) -> list[Declaration]:
        """An `extern "C"` block is none."""
        members = declarations(self._brackets, brace + 1, self._brackets.closing[brace])
        for name in reversed(head["name"].split("::")) if head["name"] is not None else ():
            members = [Declaration("namespace", name, head.span("name"), members=tuple(members))]
        return members

    def _class_or_enum(self, head: Match, start: int) -> Declaration:
        brace, closing = head.end(), self._brackets.closing[head.end()]
        alias = _TYPEDEF_NAME.match(self._code, closing + 1) if "typedef" in self._code[start : head.start()] else None
        named = alias or head
        name, span = (named["name"], named.span("name")) if named["name"] else ("", head.span("key"))
        lead = self._code[start : head.start("name") if head["name"] else brace]
        if head["key"] == "enum":
            members = tuple(self._enumerators(brace))
            return Declaration("enum", name, span, lead, members=members, is_scoped=bool(head["scoped"]))
        listed = self._brackets.split(*head.span("bases")) if head["bases"] else []
        bases = tuple(tidy(_BASE.sub("", self._code[first:last])) for first, last in listed)
        reader = _Reader(self._brackets, head["name"] or "", is_public=head["key"] != "class")
        return Declaration("class", name, span, lead, bases=bases, members=tuple(reader.read(brace + 1, closing)))

    def _enumerators(self, brace: int) -> Iterator[Declaration]:
        for start, end in self._brackets.arguments(brace):
            if name := WORD.match(self._code, start, end):
                value = self._code[name.end() : end].partition("=")[2]
                yield Declaration("enumerator", name[0], name.span(), parameters=" ".join(value.split()))

    def _callee(self, parentheses: list[int], start: int) -> tuple[Name, int] | None:
        """A function's name, and where its parameters open. A name in capitals is a macro, if any other is there."""
        named = ((name_before(self._brackets, opening), opening) for opening in parentheses)
        found = [(name, at) for name, at in named if name and name.start >= start and not name.last.startswith("__")]
        found = [(name, at) for name, at in found if name.last not in _NO_NAMES]
        plain = [(name, at) for name, at in found if not name.last.isupper() or name.last == self._class]
        return next(iter(plain or found[-1:]), None)

    def _variables(self, start: int, end: int) -> Iterator[Declaration]:
        """`int slots = 3, *free;` gives two, of one type."""
        lead = ""
        for first, last in self._brackets.split(start, end):
            initialiser = self._code.find("=", first, last)
            if declarator := _DECLARATOR.match(self._code, first, last if initialiser < 0 else initialiser):
                lead = lead or self._code[first : declarator.start()]
                variable = Declaration("variable", declarator["name"], declarator.span("name"), lead)
                yield from [variable] if variable.type and variable.name not in _NO_NAMES else []
