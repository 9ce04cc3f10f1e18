"""Reading `#define`s, and choosing the few that are worth expanding."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from ..expression import WORD, pattern
from ..record import Record
from .mask import Directive

# What follows `#define`: `JOIN(a, b) a##b`, or `PREFIX "kiln."`
_DEFINITION = pattern(r"\s*+ (?P<name> \w++ ) (?: \( (?P<parameters> [^()]*+ ) \) )? (?P<body> .* )")
_CALLED = pattern(r"\b (\w++) \s*+ \(")  # X(
# .def(name,   .attr("Cone" #number) =
_METHOD_CALL = pattern(r"""
    \. \s*+ (\w++) \s*+ \( \s*+ (?: "[^"]*+" \s*+ )? \#? (\w++) \s*+ (?: "[^"]*+" \s*+ )? (?: , | \) \s*+ =(?!=) )
""")
_GIVEN_MACRO = pattern(r"\$ \w++ ! \s*+ [({\[]")
_ROW = pattern(r"\{ \s*+ (?: \( [\w\s*]++ \) \s*+ )? \#")  # {#name, …   {(char*)#name, …
_WORDS_AND_STRINGS = pattern(r"""[\w\s\#,()"./:]*+""")  # JOIN(a##b, "kiln."), with no operator or statement
# `void name##_kernel(int n) {`, or all of that but the brace
_FUNCTION_HEAD = pattern(r"""
    (?: namespace \s*+ \{ \s*+ )?
    (?! (?: if | for | while | switch | do | return | else ) \b ) (?P<type_and_name> \w [^{};=]*? )
    \( (?: [^(){};]++ | \( [^(){};]*+ \) )*+ \) [\w\s]*+ (?: \{ | (?P<lacks_body> \Z ) )
""")
_ENDS_IN_DECLARED_NAME = pattern(
    r"(?r) (?: \w \s++ | [*&>)] \s*+ ) (?P<name> (?: \w++ | :: | \s*+ \#\# \s*+ )++ ) \s*+"
)
_OF_NAMESPACES = pattern(r"NAMESPACE | (?: ^ | _ ) NS (?: _ | $ )")  # KILN_NAMESPACE_BEGIN, END_NS
_LONGEST_SPELLING = 100  # characters; a longer body is code rather than a piece of a name


class Macro(Record, frozen=True):
    """The last of `parameters` ends in `...` in a variadic macro. None stands for an object-like macro."""

    name: str
    parameters: tuple[str, ...] | None
    body: str

    @property
    def words(self) -> list[str]:
        """Those in the body that may be other macros. The `X` of `#define QUOTE(X) #X` is not the macro `X`."""
        return [word for word in WORD.findall(self.body) if word not in (self.parameters or ())]

    @property
    def applies_parameter(self) -> bool:
        """`#define FOR_EACH_COLOUR(X) X(red) X(green)`"""
        # The plain searches spare most macros the expression.
        likely = {name for name in self.parameters or () if f"{name}(" in self.body or f"{name} (" in self.body}
        return bool(likely) and not likely.isdisjoint(_CALLED.findall(self.body))

    @property
    def applies_macro(self) -> bool:
        """The same in Rust: `($each:ident) => { $each!(red); }`"""
        return _GIVEN_MACRO.search(self.body) is not None

    def gives_parameter_to(self, methods: Container[str]) -> bool:
        """As the name of something: `#define DEF(name, f) m.def(name, f)`"""
        calls = _METHOD_CALL.findall(self.body) if self.parameters and "." in self.body else []
        return any(method in methods and first in (self.parameters or ()) for method, first in calls)

    @property
    def writes_row(self) -> bool:
        """`#define METHOD(name) {#name, shelf_##name, flags}`"""
        return _ROW.match(self.body) is not None

    @property
    def spells_name(self) -> bool:
        """`#define JOIN(a, b) a##b`, `#define PREFIX "kiln."`: what a binding macro builds its names with."""
        return 0 < len(self.body) < _LONGEST_SPELLING and _WORDS_AND_STRINGS.fullmatch(self.body) is not None

    @property
    def may_write_name(self) -> bool:
        """Whether it may write a string, a link of a chain, a table's row, a pasted name or a definition."""
        body = self.body
        is_string_or_link = body.startswith(('"', "."))
        is_row = body.startswith("{") and '"' in body
        pastes_outside_statement = "#" in body and not body.startswith(("do", "if", "case", "("))
        return is_string_or_link or is_row or pastes_outside_statement or self.defines_something

    @property
    def defines_something(self) -> bool:
        """Whether an outline is wrong without it: it writes a function's head, a kernel's mark or a namespace."""
        is_unbalanced = self.body.count("{") != self.body.count("}")
        is_of_namespace = is_unbalanced and _OF_NAMESPACES.search(self.name) is not None
        return is_of_namespace or "__global__" in self.body or self._writes_head

    @property
    def _writes_head(self) -> bool:
        """`#define KERNEL(name) void name(int n)`, with or without a body."""
        head = _FUNCTION_HEAD.match(self.body) if self.parameters else None
        if head is None:
            return False
        written = head["type_and_name"]
        if head["lacks_body"] is not None:  # which may as well be a call
            declared = _ENDS_IN_DECLARED_NAME.match(written)
            written = declared["name"] if declared else ""
        return not set(WORD.findall(written)).isdisjoint(self.parameters or ())


def read_macro(directive: Directive) -> Macro | None:
    """None for an `#undef`."""
    found = _DEFINITION.match(directive.text)
    if not found or directive.name != "define":
        return None
    return Macro(found["name"], _parameters(found["parameters"]), " ".join(found["body"].split()))


def _parameters(listed: str | None) -> tuple[str, ...] | None:
    if listed is None:
        return None
    names = "".join(listed.split())
    return tuple(names.split(",")) if names else ()


def leading_to(macros: Iterable[Macro], wanted: Callable[[Macro], bool], known: Iterable[str] = ()) -> set[Macro]:
    """The macros that are `wanted`, or that use such a macro or a `known` name, however indirectly."""
    users: dict[str, list[Macro]] = defaultdict(list)
    found: set[Macro] = set()
    for macro in macros:
        if wanted(macro):
            found.add(macro)
        else:
            for word in macro.words:
                users[word].append(macro)
    pending = [*known, *(macro.name for macro in found)]
    while pending:
        for macro in users.pop(pending.pop(), ()):
            found.add(macro)
            pending.append(macro.name)
    return found
