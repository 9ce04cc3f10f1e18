"""Going through a Cython file line by line: each statement is turned into Python, and what it declares is noted."""

from itertools import takewhile
from typing import Literal, NamedTuple

from ..expression import pattern
from ..limits import deeper
from .code import Code, Line, Token, cut, split
from .declarations import Declaration, Extern, Form, Parameter
from .declarators import Declarator, declarator
from .mask import mask
from .python_text import PythonText

_C_KEYWORDS = ("cdef", "cpdef", "ctypedef")
_MODIFIERS = (*_C_KEYWORDS, "public", "readonly", "api", "inline", "packed", "extern", "static")
_AGGREGATES = ("class", "struct", "union", "cppclass")
# The first words of the statements that need a look, outside a block of declarations. Most need none.
_FIRST_WORD = pattern(r"(?: c(?:p|type)?def | def | async | class | property | cimport | from | include | [A-Z]++ ) \b")
_UFUNC = "ufunc"  # as a decorator, it makes a universal function of NumPy's from a `cdef` one
_DECORATOR = pattern(r"@ \s*+ (?P<name> [\w.]*+ )")


class _Block(NamedTuple):
    """What the lines under a header are. `members` takes their declarations; a function's go nowhere."""

    indent: int
    holds: Literal["statements", "declarations", "enumerators", "types"]
    members: list[Declaration] | None
    modifiers: frozenset[str] = frozenset()
    extern: Extern | None = None
    is_class: bool = False


class Translation:
    def __init__(self, text: str) -> None:
        masked = mask(text)
        self.python = PythonText(masked.text, masked.code)
        self.declarations: list[Declaration] = []
        self.includes: list[Token] = []
        self._text, self._code = text, Code(masked.code)
        self._blocks = [_Block(-1, "statements", self.declarations)]
        self._decorators: list[Line] = []
        self._undocumented: Declaration | None = None
        self._indent = 0
        for line in self._code.lines():
            self._line(line)

    @property
    def _block(self) -> _Block:
        return self._blocks[-1]

    def _line(self, line: Line) -> None:
        while line.indent <= self._block.indent:
            self._blocks.pop()
        self._indent, code = line.indent, self._code.text
        documented, self._undocumented = self._undocumented, None
        if code.startswith("@", line.start):
            self._decorators.append(line)
            return
        if code.startswith(('"', 'r"', 'u"'), line.start):
            if documented:
                documented.doc = code.index('"', line.start), code.rindex('"', line.start, line.end) + 1
        elif self._block.holds != "statements" or _FIRST_WORD.match(code, line.start):
            for tokens in split(self._code.tokens(line.start, line.end), ";"):
                while tokens:
                    deeper(len(self._blocks))
                    tokens = self._statement(tokens)
        self._decorators.clear()

    def _statement(self, tokens: list[Token]) -> list[Token]:
        """Returns what follows a header's colon on the same line."""
        match [token.text for token in tokens[:3]]:
            case ["pass"]:
                pass
            case ["cimport", *_] | ["from", *_]:
                self._import(tokens)
            case ["include", string] if string.startswith('"'):
                self.includes.append(Token(self._spelled(*tokens[1].inside), *tokens[1].inside))
                self.python.put(tokens[0].start, tokens[-1].end, "0")
            case ["IF" | "ELIF" | "ELSE" as word, *_] if tokens[-1].text == ":":
                self.python.put(tokens[0].start, tokens[0].end, word.lower())
            case ["DEF", _, "="]:
                self._variables(tokens[0].start, tokens[1:], frozenset())
            case ["def", *_] | ["async", "def", *_]:
                self._python_function(cut(tokens, "def")[1][1:], is_async=tokens[0].text == "async")
            case ["class", *_]:
                self._class(tokens[0].start, tokens, frozenset())
            case ["property", _, ":"] if self._block.is_class:
                self._property(tokens)
            case [first, *_] if first in _C_KEYWORDS or self._block.holds == "declarations":
                return self._c_statement(tokens)
            case _ if self._block.holds == "enumerators":
                self._enumerators(tokens)
            case _ if self._block.holds == "types":
                self.python.put(tokens[0].start, tokens[-1].end, "0")
            case _:
                pass
        return []

    def _import(self, tokens: list[Token]) -> None:
        for token in tokens:
            if token.text == "cimport":
                self.python.put(token.start, token.end, "import")

    def _c_statement(self, tokens: list[Token]) -> list[Token]:
        start, modifiers = tokens[0].start, self._block.modifiers
        leading = [token.text for token in takewhile(lambda token: token.text in _MODIFIERS, tokens)]
        own, modifiers = tokens[len(leading) :], modifiers.union(leading)
        head, rest = cut(own, ":", "=")
        first, has_block = head[0].text if head else "", bool(rest) and rest[0].text == ":"
        is_named_so = [token.text for token in head[1:2]] == ["("]  # `cpdef union(self, other):`
        if first == "from" and has_block:
            self._open_arm(start, rest[0], self._block._replace(holds="declarations", extern=self._extern(head)))
        elif first in ("", "nogil") and has_block:
            self._open_arm(start, rest[0], self._block._replace(holds="declarations", modifiers=modifiers))
        elif first in _AGGREGATES and not is_named_so and (has_block or len(cut(head, "(", "[")[0]) <= 2):
            self._class(start, own, modifiers)
        elif first in ("enum", "fused") and not is_named_so and has_block:
            self._enumeration(start, own, modifiers)
        elif (function := declarator(self._code, cut(head, ",")[0])) and function.parameters:
            self._c_function(start, function, own, modifiers)
        else:
            self._variables(start, own, modifiers)
            has_block = False
        return rest[1:] if has_block else []

    def _extern(self, head: list[Token]) -> Extern:
        strings = [self._spelled(*token.inside) for token in head if token.text.startswith('"')]
        has_namespace = any(token.text == "namespace" for token in head)
        namespace = strings.pop() if has_namespace and strings else ""
        return Extern(strings[0].strip("<>") if strings else "*", namespace)

    def _open_arm(self, start: int, colon: Token, block: _Block) -> None:
        """A block that is no scope, as `if 1:`."""
        self.python.put(start, colon.start, "if 1")
        self._blocks.append(block._replace(indent=self._indent))

    def _open_named_arm(self, start: int, name: Token, colon: Token, block: _Block) -> None:
        """The same as `if name:`, which defines the name."""
        self.python.put(start, name.start, "if")
        self.python.put(name.end, colon.start)
        self.python.note_type(Declarator(name))
        self._blocks.append(block._replace(indent=self._indent))

    def _class(self, start: int, tokens: list[Token], modifiers: frozenset[str]) -> None:
        (keyword, *head), rest = cut(tokens, ":")
        is_python_class = keyword.text == "class" and "ctypedef" not in modifiers and not self._block.extern
        if not head or not head[0].is_name or (not rest and not self._block.extern):  # `cdef class Pot`, ahead of it
            self.python.put(start, tokens[-1].end, "0")
            return
        name = _last_name(head[0])
        c_name = next((token.inside for token in head if token.text.startswith('"')), None)
        class_ = self._declare(
            Declarator(name, c_name=c_name), "class" if is_python_class else "struct", is_python_class
        )
        if not rest:
            self._bare_name(start, Declarator(name), tokens[-1].end)
            return
        class_.is_closed = "cdef" in modifiers
        bases = next((token for token in head if token.text == "("), None)
        items = self._code.items(bases) if bases else []
        class_.bases = tuple(item[0].text for item in items if not cut(item, "=")[1])
        class_.has_metaclass = any(item[0].text == "metaclass" for item in items)
        self.python.put(start, name.start, "class")
        self.python.put(name.end, bases.start if bases else rest[0].start)
        self.python.put(bases.end if bases else name.end, rest[0].start)
        holds = "statements" if keyword.text == "class" else "declarations"
        members = None if self._block.members is None else class_.members
        self._blocks.append(_Block(self._indent, holds, members, extern=self._block.extern, is_class=True))

    def _property(self, tokens: list[Token]) -> None:
        keyword, name, colon, *_ = tokens
        declared = self._declare(Declarator(name), "property", True)
        self._open_named_arm(keyword.start, name, colon, self._block._replace(members=declared.members))

    def _enumeration(self, start: int, tokens: list[Token], modifiers: frozenset[str]) -> None:
        """Also a fused type. An enumerator is seen outside its enumeration, so that is no scope."""
        (keyword, *head), (colon, *_) = cut(tokens, ":")
        name = next((token for token in head if token.is_name and token.text not in ("class", "struct")), None)
        block = self._block._replace(holds="enumerators" if keyword.text == "enum" else "types", modifiers=modifiers)
        if name is None:
            self._open_arm(start, colon, block)
            return
        is_visible = keyword.text == "enum" and "cpdef" in modifiers
        declared = self._declare(Declarator(name), "enum" if keyword.text == "enum" else "type", is_visible)
        self._open_named_arm(start, name, colon, block._replace(members=declared.members))

    def _enumerators(self, tokens: list[Token]) -> None:
        for item in split(tokens, ","):
            if declared := declarator(self._code, item):
                self._declare(declared, "enumerator", "cpdef" in self._block.modifiers)
                self._assignment(declared, item)
        self._commas_as_semicolons(tokens)

    def _variables(self, start: int, tokens: list[Token], modifiers: frozenset[str]) -> None:
        """`Pot *first = NULL, *second`, or a `ctypedef`."""
        items = split(tokens, ",")
        found = [declarator(self._code, item) for item in items]
        first = found[0] if found and all(found) else None
        if first is None:
            self.python.put(start, tokens[-1].end if tokens else start + len("cdef"), "0")
            return
        is_alias = "ctypedef" in modifiers
        is_visible = self._block.is_class and not modifiers.isdisjoint(("public", "readonly"))
        for declared, item in zip(filter(None, found), items, strict=True):
            typed = declared._replace(type=first.type, is_array=declared.is_array or first.is_array)
            variable = self._declare(typed, "type" if is_alias else "variable", is_visible)
            variable.is_read_only = "readonly" in modifiers
            self._assignment(typed, item, is_alias)
        self.python.begin_with(start, first.name)
        self._commas_as_semicolons(tokens)

    def _assignment(self, declared: Declarator, item: list[Token], is_alias: bool = False) -> None:
        value = cut(item, "=")[1]
        self.python.put(item[0].start, declared.name.start)
        self.python.put(declared.name.end, value[0].start if value else item[-1].end)
        self.python.note_type(declared, is_alias=is_alias)

    def _commas_as_semicolons(self, tokens: list[Token]) -> None:
        for token in tokens:
            if token.text == ",":
                self.python.put(token.start, token.end, ";")

    def _python_function(self, tokens: list[Token], is_async: bool) -> None:
        if (declared := declarator(self._code, tokens)) and declared.parameters:
            self._function(declared, tokens, is_visible=True, has_body=True).is_async = is_async
            if clauses := cut(cut(tokens, ":")[0], "except", "noexcept", "nogil")[1]:
                self.python.put(clauses[0].start, clauses[-1].end)

    def _c_function(self, start: int, declared: Declarator, tokens: list[Token], modifiers: frozenset[str]) -> None:
        assert declared.parameters
        name, bracket, colon = declared.name, declared.parameters, cut(tokens, ":")[1][:1]
        has_body = bool(colon) and name.start - start >= len("def ")
        self._function(declared, tokens, "cpdef" in modifiers, has_body)
        if has_body:
            self.python.put(start, name.start, "def")
            self.python.put(name.end, bracket.start)
            self.python.put(bracket.end, colon[0].start)
            self.python.note_type(declared)
            return
        # Without a body there is no room for a `def`. A call needs only the result's type, which the name is given.
        for decorator in self._decorators:
            self.python.put(decorator.start, decorator.end)
        parameters = filter(None, (declarator(self._code, item) for item in self._code.items(bracket)))
        self._bare_name(start, declared, tokens[-1].end, tuple(each.type or each.name for each in parameters))

    def _bare_name(self, start: int, declared: Declarator, end: int, mentions: tuple[Token, ...] = ()) -> None:
        self.python.begin_with(start, declared.name)
        self.python.put(declared.name.end, end)
        self.python.note_type(declared, mentions)

    def _function(self, declared: Declarator, tokens: list[Token], is_visible: bool, has_body: bool) -> Declaration:
        assert declared.parameters
        function = self._declare(declared, "function", is_visible)
        function.has_body = has_body
        function.type = function.type or self._annotated_result(cut(tokens, ":")[0])
        function.parameters = tuple(map(self._parameter, self._code.items(declared.parameters)))
        function.is_visible = is_visible or any(name.rpartition(".")[2] == _UFUNC for name in function.decorators)
        if has_body:
            self._blocks.append(_Block(self._indent, "statements", None))
        return function

    def _annotated_result(self, head: list[Token]) -> str:
        """`int` in `fire(clay) -> int`."""
        after_arrow = cut(head, ">")[1][1:]
        return self._spelled_from(cut(after_arrow, "except", "noexcept", "nogil")[0])

    def _parameter(self, item: list[Token]) -> Parameter:
        """`Pot pot not None = None`, or as in Python."""
        head, value = cut(item, "=")
        declared = declarator(self._code, head)
        if declared is None:
            if item[0].text == ".":  # C's `...`
                self.python.put(item[0].start, item[-1].end, "*_")
            return Parameter(self._spelled(item[0].start, item[-1].end), item[0].start)
        name, (_, annotation) = declared.name, cut(head, ":")
        annotation, _ = cut(annotation, "not", "or")
        stars = self._code.text[item[0].start : name.start].strip() if item[0].text == "*" else ""
        if not stars:
            self.python.put(item[0].start, name.start)
        self.python.put(name.end, annotation[0].start if annotation else head[-1].end)
        self.python.put(annotation[-1].end if annotation else head[-1].end, head[-1].end)
        if declared.type:
            self.python.note_type(declared)
        type_ = self._type_of(declared) or self._spelled_from(annotation[1:])
        return Parameter(stars + name.text, name.start, type_, self._spelled_from(value[1:]))

    def _declare(self, declared: Declarator, form: Form, is_visible: bool) -> Declaration:
        name, block = declared.name, self._block
        c_name = self._spelled(*declared.c_name) if declared.c_name else ""
        found = Declaration(name.text, name.start, form, is_visible, self._type_of(declared), block.extern, c_name)
        matches = (_DECORATOR.match(self._code.text, line.start) for line in self._decorators)
        found.decorators = tuple(decorator["name"] for decorator in matches if decorator)
        if block.members is not None:
            block.members.append(found)
        self._undocumented = found
        return found

    def _type_of(self, declared: Declarator) -> str:
        if declared.type is None:
            return ""
        is_view = declared.is_array and ":" in self._code.text[declared.type.end : declared.name.start]
        return declared.type.text + ("[:]" if is_view else "*" if declared.is_pointer or declared.is_array else "")

    def _spelled(self, start: int, end: int) -> str:
        return self._text[start:end]

    def _spelled_from(self, tokens: list[Token]) -> str:
        return self._spelled(tokens[0].start, tokens[-1].end) if tokens else ""


def _last_name(dotted: Token) -> Token:
    """`ndarray` in `ctypedef class numpy.ndarray`."""
    name = dotted.text.rpartition(".")[2]
    return Token(name, dotted.end - len(name), dotted.end)
