"""The functions, classes and type aliases that a file defines."""

from collections.abc import Callable

from ..expression import pattern
from ..outline import Alias, Class, Function, Outline
from ..text import Span
from .brackets import Brackets
from .names import Name, name_before, tidy

_BOUNDARY = pattern(r"[{};(]")
_NAMESPACE = pattern(
    r"""(?r) \b (?: namespace \b \s*+ (?P<name> [\w:\s]*? ) (?: \w++\s*+\([^()]*+\) )? | extern \s*+ "\s*+" ) \s*"""
)
_CLASS = pattern(r"""
    \b (?: class | struct | union ) \s++ (?: \w++\s*+\([^{};]*?\)\s*+ | \[\[.*?\]\]\s*+ | \w++\s++ )*?
    (?P<name> \w++ (?: \s*+::\w++ )*+ ) \s*+ (?: < [^{};]*? > \s*+ )?? (?: final \s*+ )? (?: :(?!:)
    (?P<bases> [^{};]*+ ) )? \Z
""")
_TEMPLATE = pattern(r"\b template \s*+ (?=<)")
_NOT_A_NAME = pattern(r"""
    noexcept | throw | decltype | requires | alignas | if | for | while | switch | catch | __\w+__ | __declspec
""")
_ENDS_PARAMETERS = pattern(r"[\w\s&]*+ (?: :(?!:) | -> )")
_TRAILING_TYPE = pattern(r"[\w\s&]*+ -> (?P<type> .* )")
_SPECIFIERS = pattern(r"""
    \b (?: static | inline | virtual | constexpr | explicit | friend | extern (?:\s*"\s*")? | __\w+__
         | (?:public|private|protected)\s*:(?!:) | [A-Z][A-Z\d]*+_[A-Z\d_]++ (?!\w) ) | \[\[.*?\]\]
""")
_STATIC = pattern(r"\bstatic\b")
_NAMED_LAMBDA = pattern(r"auto \s*+ &*+ \s*+ (?P<name> \w++ ) \s*+ = \s*+ \[ [^\[\]]*+ \] \s*+ (?=\()")
_LAMBDA_BODY = pattern(r"(?P<rest> [^{};]{0,300}+ ) \{")
_ALIAS = pattern(r"""
      using \s++ (?P<name> \w++ ) \s*+ = (?P<type> [^;{}]{1,500}+ ) ;
    | typedef \s (?P<type> [^;{}()]{1,500}? ) \b (?P<name> \w++ ) \s*+ ;
""")
_LAST_WORD = pattern(r"(?r) \b (\w++) \s*+")
_ACCESS = pattern(r"\b (?: public | private | protected | virtual ) \b")
_LONGEST_HEADER = 6000


def outline(brackets: Brackets, span: Callable[[int, int], Span]) -> Outline:
    reader = _Reader(brackets, span)
    reader.block(0, len(brackets.code), "", False)
    reader.named_lambdas()
    aliases = [Alias(found["name"], found.start(), tidy(found["type"])) for found in _ALIAS.finditer(brackets.code)]
    return Outline(sorted(reader.functions, key=lambda function: function.opening), reader.classes, aliases)


def without_specifiers(type_: str) -> str:
    return tidy(_SPECIFIERS.sub("", type_))


class _Reader:
    def __init__(self, brackets: Brackets, span: Callable[[int, int], Span]) -> None:
        self.brackets, self.code, self.span = brackets, brackets.code, span
        self.functions: list[Function] = []
        self.classes: list[Class] = []

    def block(self, at: int, end: int, scope: str, private: bool, in_class: bool = False) -> None:
        """Read each header, which is what stands before a brace, and enter the namespaces and classes."""
        header = at
        parentheses: list[int] = []
        while at < end and (found := _BOUNDARY.search(self.code, at, end)):
            brace = found.start()
            at = self.brackets.closing.get(brace, brace) + 1
            if found[0] == "(":
                parentheses.append(brace)
                continue
            if found[0] == "{":
                header = self.brackets.skip_space(header, brace)
                self._braced(max(header, brace - _LONGEST_HEADER), brace, parentheses, scope, private, in_class)
            header, parentheses = at, []

    def _braced(
        self, header: int, brace: int, parentheses: list[int], scope: str, private: bool, in_class: bool
    ) -> None:
        text, body = self.code[header:brace], (brace, self.brackets.closing[brace])
        if ("namespace" in text or "extern" in text) and (namespace := _NAMESPACE.match(text)):
            name = "".join((namespace["name"] or "").split()[:1])
            self.block(brace + 1, body[1], f"{scope}{name}::" if name else scope, private or namespace["name"] == "")
            return
        template, header = self._template(header, brace)
        if ("class" in text or "struct" in text or "union" in text) and (
            found := _CLASS.search(self.code, header, brace)
        ):
            name = scope + tidy(found["name"])
            listed = self.brackets.split(*found.span("bases")) if found["bases"] else []
            bases = tuple(tidy(_ACCESS.sub("", self.code[start:end])) for start, end in listed)
            self.classes.append(Class(name, body, bases, template))
            self.block(brace + 1, body[1], name + "::", private, in_class=True)
        elif function := self._function(header, body, parentheses, scope, private, in_class, template):
            self.functions.append(function)

    def _template(self, header: int, brace: int) -> tuple[tuple[str, ...], int]:
        """The names of the template's parameters, and where the header goes on."""
        names: tuple[str, ...] = ()
        while (found := _TEMPLATE.search(self.code, header, brace)) and (
            end := self.brackets.template_end(found.end())
        ):
            declared = (self.code[a:b].partition("=")[0] for a, b in self.brackets.split(found.end() + 1, end - 1))
            names, header = tuple(word[1] if (word := _LAST_WORD.match(text)) else "" for text in declared), end
        return names, header

    def _function(
        self,
        header: int,
        body: Span,
        parentheses: list[int],
        scope: str,
        private: bool,
        in_class: bool,
        template: tuple[str, ...],
    ) -> Function | None:
        code, closing = self.code, self.brackets.closing
        chosen: tuple[int, Name] | None = None
        for opening in parentheses:
            name = name_before(self.brackets, opening) if opening > header else None
            if chosen and self.brackets.trim(opening) == closing[chosen[0]] + 1 and chosen[1].last.isupper():
                macro: Name = chosen[1]
                start, end = chosen[0] + 1, closing[chosen[0]]
                first = self.brackets.skip_space(start)
                chosen = opening, macro._replace(text=f"{macro.last}({tidy(code[start:end])})", span=(first, end))
            elif name and not _NOT_A_NAME.fullmatch(name.last):
                chosen = opening, name
            if _ENDS_PARAMETERS.match(code, closing[opening] + 1, body[0]):
                break
        if chosen is None:
            return None
        opening, name = chosen
        before, after = code[header : name.start], code[closing[opening] + 1 : body[0]]
        if "=" in before or "=" in after:
            return None
        trailing = _TRAILING_TYPE.match(after) if "->" in after else None
        return Function(
            scope + name.text,
            self.span(*name.span),
            opening,
            body,
            without_specifiers(trailing["type"] if trailing else before),
            tidy(code[opening + 1 : closing[opening]]),
            private or (not in_class and "static" in before and _STATIC.search(before) is not None),
            template,
            tidy(code[slice(*name.template)]) if name.template else "",
            'extern "' in before,
            "::" in name.text,
        )

    def named_lambdas(self) -> None:
        for found in _NAMED_LAMBDA.finditer(self.code):
            opening = found.end()
            closing = self.brackets.closing[opening]
            if rest := _LAMBDA_BODY.match(self.code, closing + 1):
                body = rest.end() - 1, self.brackets.closing[rest.end() - 1]
                returns, parameters = tidy(rest["rest"].partition("->")[2]), tidy(self.code[opening + 1 : closing])
                span = self.span(*found.span("name"))
                self.functions.append(Function(found["name"], span, opening, body, returns, parameters, True))
